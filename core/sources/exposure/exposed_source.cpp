// Implements `--exposure` by writing a camera's exposure and gain controls.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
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

/// Returns whether the control is in units of time. A bare sensor's "exposure" counts rows instead.
bool is_in_time_units(const Control& exposure) { return exposure.name != "exposure"; }

/// Returns the first of the named controls that exists and is a writable integer.
std::optional<Control> control_named(const std::vector<Control>& controls,
                                     std::initializer_list<std::string_view> names) {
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

/// Wraps a source, and adjusts its exposure and gain from each scan as an ExposureLoop decides.
class AutoExposureSource final : public SourceWrapper {
 public:
  AutoExposureSource(std::unique_ptr<FrameSource> source, Control exposure,
                     std::optional<Control> gain, Warn warn)
      : SourceWrapper(std::move(source)),
        exposure_(std::move(exposure)),
        gain_(std::move(gain)),
        warn_(std::move(warn)),
        shortest_steps_(std::max(static_cast<double>(exposure_.min), 1.0)),
        longest_steps_(std::max(longest_exposure(exposure_, info()), shortest_steps_)) {}

  std::optional<Shot> next_shot() override {
    std::optional<Shot> shot = inner().next_shot();
    if (shot && loop_ && is_in_time_units(exposure_))
      shot->exposure = std::chrono::microseconds(100 * steps_);
    return shot;
  }

  void steer_exposure(const Shot& shot, const Scan& scan) override {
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
        controls()->set(exposure_.name, std::to_string(steps));
        if (!gain_) return;
        const auto range = static_cast<double>(gain_->max - gain_->min);
        controls()->set(gain_->name, std::to_string(gain_->min + std::llround(gain_share * range)));
      } catch (const Error& error) {
        if (!std::exchange(has_failed_, true))
          warn_(fmt::format("--exposure auto: {}.", error.what()));
      }
    });
    if (!info().live) writing_.wait();
  }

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

}  // namespace

std::unique_ptr<FrameSource> with_exposure_control(std::unique_ptr<FrameSource> source,
                                                   const ExposureChoice& choice, const Warn& warn) {
  const SourceInfo info = source->info();
  CameraControls* const controls = source->controls();
  // The exposure of a file cannot be changed, so the option is ignored there without a warning.
  if ((!choice.automatic && !choice.fixed_ms) || (controls == nullptr && !info.live)) return source;
  const std::vector<Control> all = controls == nullptr ? std::vector<Control>() : controls->list();
  const auto exposure =
      control_named(all, {"exposure_time_absolute", "exposure_absolute", "exposure"});
  if (!exposure) {
    warn(info.name + " has no exposure control, so --exposure does nothing.");
  } else if (choice.automatic) {
    return std::make_unique<AutoExposureSource>(
        std::move(source), *exposure, control_named(all, {"gain", "analogue_gain"}), warn);
  } else if (!is_in_time_units(*exposure)) {
    warn(info.name + " sets its exposure in sensor rows, not in time: use --control exposure=N.");
  } else {
    const std::int64_t wanted = std::llround(*choice.fixed_ms / ms_per_step);
    const std::int64_t steps = std::clamp<std::int64_t>(wanted, exposure->min, exposure->max);
    controls->set(exposure->name, std::to_string(steps));
    if (steps != wanted)
      warn(fmt::format("{} cannot expose for {:g} ms; the closest is {:g} ms.", info.name,
                       *choice.fixed_ms, static_cast<double>(steps) * ms_per_step));
  }
  return source;
}

}  // namespace rangeline
