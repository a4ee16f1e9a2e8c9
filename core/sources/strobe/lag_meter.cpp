#include "core/sources/strobe/lag_meter.hpp"

#include <algorithm>
#include <utility>

#include "core/sources/strobe/light_change.hpp"
#include "core/sources/strobe/stripe_sketch.hpp"

namespace rangeline {
namespace {

/// Whether a frame has a new stripe from near its top to near its bottom.
bool has_new_stripe_in_all_rows(const Frame& frame, const Frame& before) {
  constexpr float least_share_of_rows = 0.9F;
  const StripeSketch stripe = without_stray_points(sketch_new_light(frame, before), frame.size());
  if (stripe.empty()) return false;
  const auto [top, bottom] =
      std::ranges::minmax(stripe, {}, [](const SketchPoint& point) { return point.pixel.y(); });
  return bottom.pixel.y() - top.pixel.y() >=
         least_share_of_rows * static_cast<float>(frame.size().height);
}

}  // namespace

void NewestFrameNumber::take(const Frame& frame) {
  last_taken_ = frame.stamp.sequence;
  if (live_) least_surplus_ = std::min(least_surplus_, camera_.health().captured - last_taken_);
}

std::int64_t NewestFrameNumber::get() const {
  return live_ ? std::max(camera_.health().captured - least_surplus_, last_taken_) : last_taken_;
}

LaserSet LagMeter::next_command(std::int64_t newest_frame) {
  if (!flashed_at_ && --dark_frames_left_ > 0) return {};
  while (!options_.lasers[laser_]) laser_ = (laser_ + 1) % Laser::most;
  if (!flashed_at_) flashed_at_ = newest_frame;
  return LaserSet().set(laser_);
}

std::optional<SwitchingLag> LagMeter::take(const Frame& frame) {
  const std::optional<Frame> previous = std::exchange(previous_, frame);
  if (!previous || !flashed_at_ || frame.stamp.sequence <= *flashed_at_) return std::nullopt;
  const std::int64_t lag = frame.stamp.sequence - *flashed_at_;
  const bool rises = light_change(*previous, frame).sign > 0;
  if (rises && lag <= longest_lag_frames) {
    rose_twice_ = rise_.has_value();
    if (!rise_) {
      // If frames were dropped, the light may have risen in any of them.
      rise_ = {.first_affected =
                   std::max<std::int64_t>(previous->stamp.sequence + 1 - *flashed_at_, 1)};
      rose_in_all_rows_ = options_.has_exact_timing && has_new_stripe_in_all_rows(frame, *previous);
    }
    rise_->first_settled = lag;
    return std::nullopt;
  }
  if (rise_) {
    const SwitchingLag rise = *rise_;
    if (rose_twice_ || rose_in_all_rows_) return finish_flash(rise);
    return finish_flash(
        {std::max<std::int64_t>(rise.first_affected - 1, 1), rise.first_settled + 1});
  }
  if (lag >= longest_lag_frames) {
    // This flash may yet show, and must not be taken for the next one. So the lasers stay off for a
    // while, and two flashes in a row must then agree.
    flashed_at_.reset();
    dark_frames_left_ = longest_lag_frames;
    options_.confirms = true;
    unconfirmed_.reset();
    laser_ = (laser_ + 1) % Laser::most;
  }
  return std::nullopt;
}

std::optional<SwitchingLag> LagMeter::finish_flash(const SwitchingLag& lag) {
  if (!options_.confirms) return lag;
  const std::optional<SwitchingLag> earlier = std::exchange(unconfirmed_, lag);
  if (earlier && std::abs(earlier->first_settled - lag.first_settled) <= 1) {
    return SwitchingLag{std::min(earlier->first_affected, lag.first_affected),
                        std::max(earlier->first_settled, lag.first_settled)};
  }
  flashed_at_.reset();
  rise_.reset();
  dark_frames_left_ = static_cast<int>(lag.first_settled) + 2;
  return std::nullopt;
}

}  // namespace rangeline
