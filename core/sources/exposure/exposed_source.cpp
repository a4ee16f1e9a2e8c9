#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <utility>
#include "core/sources/exposure/metering.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/controls.hpp"

namespace rangeline {
namespace {

/// The unit of V4L2's absolute exposure. A bare sensor's "exposure" counts its own rows instead.
constexpr double ms_per_step = 0.1;
/// Drivers do not say what their gain means. This stands for its whole range.
constexpr double most_gain = 8;

bool counts_time(const Control& exposure) { return exposure.name != "exposure"; }

std::optional<Control> control_named(const std::vector<Control>& controls,
                                     std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(controls, name, &Control::name);
    if (found != controls.end() && found->kind == Control::Kind::integer && !found->read_only)
      return *found;
  }
  return std::nullopt;
}

/// In the control's steps. A bare sensor's range ends with its frame by itself.
double longest_exposure(const Control& exposure, const SourceInfo& source) {
  // With a strobe, the laser needs a part of each frame's time to change in.
  const double share_of_frame = source.strobed ? 0.5 : 0.9;
  const auto most = static_cast<double>(exposure.max);
  if (!counts_time(exposure)) return share_of_frame * most;
  return std::min(most, share_of_frame * 1000 / ms_per_step /
                            (source.frames_per_s > 0 ? source.frames_per_s : 30));
}

class AutoExposed final : public SourceWrapper {
 public:
  AutoExposed(std::unique_ptr<FrameSource> source, Control exposure, std::optional<Control> gain,
              Warn warn)
      : SourceWrapper(std::move(source)),
        exposure_(std::move(exposure)),
        gain_(std::move(gain)),
        warn_(std::move(warn)),
        shortest_(std::max(static_cast<double>(exposure_.min), 1.0)),
        longest_(std::max(longest_exposure(exposure_, info()), shortest_)) {}

  std::optional<Shot> next_shot() override {
    std::optional<Shot> shot = inner().next_shot();
    if (shot && loop_ && counts_time(exposure_))
      shot->exposure = std::chrono::microseconds(100 * steps_);
    return shot;
  }

  void steer_exposure(const Shot& shot, const Scan& scan) override {
    if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    if (!loop_) return take_over();
    const std::optional<double> light = loop_->next(shot.lit.stamp.sequence, meter(shot.lit, scan));
    if (light) write(*light);
  }

 private:
  /// The camera's own automatic has had its say until now.
  void take_over() {
    const double light = std::clamp(static_cast<double>(exposure_.value), shortest_, longest_);
    loop_.emplace(light, Interval{shortest_, longest_ * (gain_ ? most_gain : 1)});
    write(light);
  }

  /// Gain adds noise, so it comes last. A write takes a camera milliseconds, so it is done aside.
  void write(double light) {
    steps_ = std::llround(std::min(light, longest_));
    const double gain_share = (std::max(light / longest_, 1.0) - 1) / (most_gain - 1);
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
  const double shortest_;
  const double longest_;
  std::optional<ExposureLoop> loop_;
  std::int64_t steps_ = 0;
  bool has_failed_ = false;
  std::future<void> writing_;  // Last, so that it ends before the rest goes.
};

}  // namespace

std::unique_ptr<FrameSource> exposed(std::unique_ptr<FrameSource> source,
                                     const ExposureChoice& choice, const Warn& warn) {
  const SourceInfo info = source->info();
  CameraControls* const controls = source->controls();
  // A file's exposure is history.
  if ((!choice.automatic && !choice.fixed_ms) || (controls == nullptr && !info.live)) return source;
  const std::vector<Control> all = controls == nullptr ? std::vector<Control>() : controls->list();
  const auto exposure =
      control_named(all, {"exposure_time_absolute", "exposure_absolute", "exposure"});
  if (!exposure) {
    warn(info.name + " has no exposure control, so --exposure does nothing.");
  } else if (choice.automatic) {
    return std::make_unique<AutoExposed>(std::move(source), *exposure,
                                         control_named(all, {"gain", "analogue_gain"}), warn);
  } else if (!counts_time(*exposure)) {
    warn(info.name + " does not count its exposure in time: use --control exposure=N.");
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
