#include "core/sources/exposure/metering.hpp"
#include <algorithm>
#include <cmath>
#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

constexpr double clipping_level = 250;
constexpr double wanted_level = 215;
/// Within these nothing is changed, so that the loop comes to rest.
constexpr Interval good_levels{185, 242};
/// A camera's usual curve. Its errors cost a step, not the goal.
constexpr double camera_gamma = 2.2;
/// Where the picture cannot tell how far off the light is.
constexpr double blind_factor = 4;
constexpr int longest_lag_frames = 5;

double factor_for(double stripe, double share_clipped) {
  if (stripe >= clipping_level) return 1 / std::lerp(1.5, blind_factor, share_clipped);
  if (stripe >= good_levels.min && stripe <= good_levels.max) return 1;
  return std::min(std::pow(wanted_level / std::max(stripe, 1.0), camera_gamma), 20.0);
}

}  // namespace

Metering meter(const Frame& lit, const Scan& scan) {
  const PixelReader pixels(lit);
  const auto [width, height] = lit.size();
  Metering seen;
  constexpr int places = 256;
  for (int i = 0; i < places; ++i) {
    const Eigen::Vector2i place = spread_place(i, places, lit.size());
    seen.room += pixels.level(place.x(), place.y()) / places;
  }
  std::vector<double> peaks;
  const std::size_t stride = scan.points.size() / places + 1;
  for (std::size_t i = 0; i < scan.points.size(); i += stride) {
    const Point& point = scan.points[i];
    if (std::isnan(point.u_px)) continue;
    double& peak = peaks.emplace_back(0);
    for (const int corner : {0, 1, 2, 3}) {
      const int x = std::clamp(static_cast<int>(point.u_px) + corner % 2, 0, width - 1);
      const int y = std::clamp(static_cast<int>(point.v_px) + corner / 2, 0, height - 1);
      peak = std::max<double>(peak, pixels.rgb(x, y).maxCoeff());
    }
  }
  // A few stray points must not set the exposure.
  if (peaks.size() <= scan.points.size() / stride / 30) return seen;
  std::ranges::sort(peaks);
  seen.stripe = peaks[peaks.size() * 9 / 10];
  seen.share_clipped =
      static_cast<double>(peaks.end() - std::ranges::lower_bound(peaks, clipping_level)) /
      static_cast<double>(peaks.size());
  return seen;
}

std::optional<double> ExposureLoop::next(std::int64_t frame, const Metering& seen) {
  if (is_waiting(frame, seen)) return std::nullopt;
  change_.reset();
  scans_without_stripe_ = seen.stripe ? 0 : scans_without_stripe_ + 1;
  const double factor =
      seen.stripe ? factor_for(*seen.stripe, seen.share_clipped) : search_factor(seen);
  const double light = std::clamp(light_ * factor, allowed_.min, allowed_.max);
  if (light == light_) return std::nullopt;
  change_ = {frame, seen, light / light_};
  return light_ = light;
}

bool ExposureLoop::is_waiting(std::int64_t frame, const Metering& seen) const {
  if (!change_ || frame < change_->frame || frame > change_->frame + longest_lag_frames)
    return false;
  const double expected = std::log(change_->factor) / camera_gamma;
  const auto has_moved = [&](double before, double now) {
    return std::log((now + 2) / (before + 2)) / expected > std::min(0.4, 0.05 / std::abs(expected));
  };
  // In a dark room only the stripe shows the change.
  const Metering& before = change_->before;
  const bool by_stripe = before.room < 10 && before.stripe && seen.stripe;
  return !(by_stripe ? has_moved(*before.stripe, *seen.stripe) : has_moved(before.room, seen.room));
}

/// To and fro between a room that is nearly black and one that would drown a stripe.
double ExposureLoop::search_factor(const Metering& seen) {
  if (scans_without_stripe_ == 1) {
    searching_up_ = seen.room < 100;
    return 1;
  }
  if (seen.room > 130 || light_ >= allowed_.max) searching_up_ = false;
  if ((seen.room < 15 && light_ <= allowed_.max / 100) || light_ <= allowed_.min)
    searching_up_ = true;
  return searching_up_ ? blind_factor : 1 / blind_factor;
}

}  // namespace rangeline
