// Implements `--exposure` by writing a camera's exposure and gain controls.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <mutex>
#include <span>
#include <utility>

#include "core/sources/exposure/metering.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/controls.hpp"

namespace rangeline {
namespace {

/// The unit of V4L2's absolute exposure control.
constexpr double ms_per_step = 0.1;
/// Drivers do not give the unit of their gain, so its whole range is taken to amplify by this
/// factor.
constexpr double most_gain = 8;

constexpr std::array<std::string_view, 3> exposure_names{"exposure_time_absolute",
                                                         "exposure_absolute", "exposure"};
constexpr std::array<std::string_view, 2> gain_names{"gain", "analogue_gain"};

std::string no_exposure_control(const SourceInfo& source) {
  return source.name + " has no exposure control, so --exposure does nothing.";
}

/// Returns whether the control is in units of time. A bare sensor's "exposure" counts rows instead.
bool is_in_time_units(const Control& exposure) { return exposure.name != "exposure"; }

/// Returns the first of the named controls that exists and is a writable integer.
std::optional<Control> control_named(const std::vector<Control>& controls,
                                     std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(controls, name, &Control::name);
    if (found != controls.end() && found->kind == Control::Kind::integer && !found->read_only)
      return *found;
  }
  return std::nullopt;
}

/// Returns the longest exposure that keeps the frame rate, in the control's steps. For a bare
/// sensor, the control's maximum is already the duration of a frame.
double longest_exposure(const Control& exposure, const SourceInfo& source) {
  // A strobed laser must switch while no row is being exposed, which needs part of each frame time.
  const double share_of_frame = source.strobed ? 0.5 : 0.9;
  const auto most = static_cast<double>(exposure.max);
  if (!is_in_time_units(exposure)) return share_of_frame * most;
  return std::min(most, share_of_frame * 1000 / ms_per_step /
                            (source.frames_per_s > 0 ? source.frames_per_s : 30));
}

/// Adjusts a source's exposure and gain from each scan, as an ExposureLoop decides.
class AutoExposure {
 public:
  AutoExposure(CameraControls& controls, const SourceInfo& source, Control exposure,
               std::optional<Control> gain, Warn warn)
      : controls_(controls),
        is_live_(source.live),
        exposure_(std::move(exposure)),
        gain_(std::move(gain)),
        warn_(std::move(warn)),
        shortest_steps_(std::max(static_cast<double>(exposure_.min), 1.0)),
        longest_steps_(std::max(longest_exposure(exposure_, source), shortest_steps_)) {}

  /// The exposure time that was set last, if that is known.
  [[nodiscard]] std::optional<std::chrono::microseconds> time() const {
    if (!loop_ || !is_in_time_units(exposure_)) return std::nullopt;
    return std::chrono::microseconds(100 * steps_);
  }

  void steer(const Shot& shot, const Scan& scan) {
    // Skip this scan if the last change is still being written to the camera.
    if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    if (!loop_) return start_loop();
    const std::int64_t first = shot.lit.stamp.sequence;
    std::int64_t last = first;
    for (const Turn& turn : shot.turns) last = std::max(last, turn.frame.stamp.sequence);
    const std::optional<double> total_exposure =
        loop_->next(first, measure_exposure(shot, scan), last - first);
    if (total_exposure) write(*total_exposure);
  }

 private:
  /// Starts the loop at the exposure that the camera had chosen for itself.
  void start_loop() {
    const double total_exposure =
        std::clamp(static_cast<double>(exposure_.value), shortest_steps_, longest_steps_);
    loop_.emplace(total_exposure,
                  Interval{shortest_steps_, longest_steps_ * (gain_ ? most_gain : 1)});
    write(total_exposure);
  }

  /// Splits the total exposure into an exposure time and a gain. Gain adds noise, so it is raised
  /// only once the time is at its limit. Writing a control takes milliseconds, so another thread
  /// does it.
  void write(double total_exposure) {
    steps_ = std::llround(std::min(total_exposure, longest_steps_));
    const double gain_share =
        (std::max(total_exposure / longest_steps_, 1.0) - 1) / (most_gain - 1);
    writing_ = std::async(std::launch::async, [this, steps = steps_, gain_share] {
      try {
        controls_.set(exposure_.name, std::to_string(steps));
        if (!gain_) return;
        const auto range = static_cast<double>(gain_->max - gain_->min);
        controls_.set(gain_->name, std::to_string(gain_->min + std::llround(gain_share * range)));
      } catch (const Error& error) {
        if (!std::exchange(has_failed_, true))
          warn_(fmt::format("--exposure auto: {}.", error.what()));
      }
    });
    if (!is_live_) writing_.wait();
  }

  CameraControls& controls_;
  const bool is_live_;
  const Control exposure_;
  const std::optional<Control> gain_;
  const Warn warn_;
  const double shortest_steps_;  ///< The limits of the exposure time, in the control's steps.
  const double longest_steps_;
  std::optional<ExposureLoop> loop_;
  std::int64_t steps_ = 0;
  bool has_failed_ = false;
  /// This is declared last, so that the write finishes before the other members are destroyed.
  std::future<void> writing_;
};

/// The stage that carries out a choice of exposure, which may change while frames are being read.
class ExposedSource final : public SourceWrapper {
 public:
  ExposedSource(std::unique_ptr<FrameSource> source, Warn warn)
      : SourceWrapper(std::move(source)), warn_(std::move(warn)) {}

  std::optional<Shot> next_shot() override {
    std::optional<Shot> shot = inner().next_shot();
    const std::scoped_lock lock(mutex_);
    if (shot && automatic_ && automatic_->time()) shot->exposure = automatic_->time();
    return shot;
  }

  void steer_exposure(const Shot& shot, const Scan& scan) override {
    const std::scoped_lock lock(mutex_);
    if (automatic_) automatic_->steer(shot, scan);
  }

  /// Says why the source cannot follow a choice, or returns nothing if it can.
  [[nodiscard]] std::optional<std::string> why_not(const ExposureChoice& choice) {
    const auto exposure = control_named(controls()->list(), exposure_names);
    if (!exposure) return no_exposure_control(info());
    if (!choice.fixed_ms || is_in_time_units(*exposure)) return std::nullopt;
    return info().name +
           " sets its exposure in sensor rows, not in time: use --control exposure=N.";
  }

  /// Call why_not() first. Throws Error.
  void choose(const ExposureChoice& choice) {
    const std::vector<Control> all = controls()->list();
    const std::optional<Control> exposure = control_named(all, exposure_names);
    if (!exposure) throw Error(no_exposure_control(info()));
    auto steering = choice.automatic
                        ? std::make_unique<AutoExposure>(*controls(), info(), *exposure,
                                                         control_named(all, gain_names), warn_)
                        : nullptr;
    {
      const std::scoped_lock lock(mutex_);
      automatic_.swap(steering);
    }
    steering.reset();  // This waits for the old loop's last write, so that it cannot come later.
    if (choice.fixed_ms) set_time(*exposure, *choice.fixed_ms);
    if (!choice.fixed_ms && !choice.automatic) leave_to_camera(*exposure, all);
  }

 private:
  void set_time(const Control& exposure, double time_ms) {
    const std::int64_t wanted = std::llround(time_ms / ms_per_step);
    const std::int64_t steps = std::clamp<std::int64_t>(wanted, exposure.min, exposure.max);
    controls()->set(exposure.name, std::to_string(steps));
    if (steps != wanted)
      warn_(fmt::format("{} cannot expose for {:g} ms; the closest is {:g} ms.", info().name,
                        time_ms, static_cast<double>(steps) * ms_per_step));
  }

  /// Restores the default of the camera's own automatic mode or, if it has none, of the exposure.
  void leave_to_camera(const Control& exposure, const std::vector<Control>& all) {
    const auto mode = std::ranges::find_if(all, [](const Control& control) {
      return control.name == "auto_exposure" || control.name == "exposure_auto";
    });
    const Control& control = mode != all.end() ? *mode : exposure;
    controls()->set(control.name, std::to_string(control.default_value));
  }

  const Warn warn_;
  std::mutex mutex_;
  std::unique_ptr<AutoExposure> automatic_;  ///< It is null unless the choice is "auto".
};

}  // namespace

bool is_exposure_control(std::string_view name) {
  return std::ranges::count(exposure_names, name) > 0;
}

std::unique_ptr<FrameSource> with_exposure_control(std::unique_ptr<FrameSource> source,
                                                   const ExposureChoice& choice, const Warn& warn) {
  const bool is_chosen = choice.automatic || choice.fixed_ms;
  if (source->controls() == nullptr) {
    // The exposure of a file cannot be changed, so the option is ignored there without a warning.
    if (is_chosen && source->info().live) warn(no_exposure_control(source->info()));
    return source;
  }
  auto exposed = std::make_unique<ExposedSource>(std::move(source), warn);
  if (!is_chosen) return exposed;
  if (const auto why = exposed->why_not(choice)) {
    warn(*why);
  } else {
    exposed->choose(choice);
  }
  return exposed;
}

void change_exposure(FrameSource& source, const ExposureChoice& choice) {
  for (auto* stage = dynamic_cast<SourceWrapper*>(&source); stage != nullptr;
       stage = dynamic_cast<SourceWrapper*>(&stage->inner())) {
    auto* const exposed = dynamic_cast<ExposedSource*>(stage);
    if (exposed == nullptr) continue;
    if (const auto why = exposed->why_not(choice)) throw Error(*why);
    return exposed->choose(choice);
  }
  throw Error(no_exposure_control(source.info()));
}

}  // namespace rangeline
