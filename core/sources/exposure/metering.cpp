#include "core/sources/exposure/metering.hpp"

#include <algorithm>
#include <cmath>

#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

/// A stripe at or above this level counts as saturated.
constexpr double clipping_level = 250;
/// A correction aims the stripe at this level.
constexpr double wanted_level = 215;
/// The dead band: no correction is made within these levels, so that the loop settles.
constexpr Interval good_levels{185, 242};
/// The typical tone curve of a camera. If the real curve differs, the loop only needs more steps.
constexpr double camera_gamma = 2.2;
/// The step for when the size of the error is unknown, because the stripe is absent or wholly
/// saturated.
constexpr double coarse_factor = 4;
/// The step down for a stripe that only just saturates.
constexpr double slight_clipping_factor = 1.5;
/// The limit on a single step up, since the level of a very faint stripe is unreliable.
constexpr double largest_increase_factor = 20;
/// A change is assumed to have taken effect after this many frames, even if it does not show.
constexpr int longest_exposure_lag_frames = 5;

/// Returns the factor by which to multiply the total exposure, given the stripe's level.
double correction_factor(double stripe_level, double share_clipped) {
  if (stripe_level >= clipping_level)
    return 1 / std::lerp(slight_clipping_factor, coarse_factor, share_clipped);
  if (stripe_level >= good_levels.min && stripe_level <= good_levels.max) return 1;
  return std::min(std::pow(wanted_level / std::max(stripe_level, 1.0), camera_gamma),
                  largest_increase_factor);
}

/// Measures a frame and the stripe of one laser in it.
Metering measure_stripe(const Frame& lit, const Scan& scan) {
  const PixelReader pixels(lit);
  const auto [width, height] = lit.size();
  Metering metering;
  constexpr int sample_count = 256;
  for (int i = 0; i < sample_count; ++i) {
    const Eigen::Vector2i place = sample_position(i, sample_count, lit.size());
    metering.mean_level += pixels.level(place.x(), place.y()) / sample_count;
  }
  // For a sample of the stripe's points, take the brightest of the four pixels around the centre.
  std::vector<double> peaks;
  const std::size_t stride = scan.points.size() / sample_count + 1;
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
  constexpr std::size_t most_lines_per_point = 30;
  // A few false points must not set the exposure, so the stripe must be on more than 1 line in 30.
  if (peaks.size() <= scan.points.size() / stride / most_lines_per_point) return metering;
  std::ranges::sort(peaks);
  metering.stripe_level = peaks[peaks.size() * 9 / 10];
  metering.share_clipped =
      static_cast<double>(peaks.end() - std::ranges::lower_bound(peaks, clipping_level)) /
      static_cast<double>(peaks.size());
  return metering;
}

}  // namespace

Metering measure_exposure(const Shot& shot, const Scan& scan) {
  if (scan.parts.empty()) return measure_stripe(shot.lit, scan);
  Metering all = measure_stripe(shot.lit, {});
  for (std::size_t i = 0; i < scan.parts.size(); ++i) {
    const auto turn = std::ranges::find(shot.turns, scan.parts[i].laser, &Turn::laser);
    const Metering own =
        measure_stripe(turn == shot.turns.end() ? shot.lit : turn->frame, scan.of_laser(i));
    all.stripe_level = std::max(all.stripe_level, own.stripe_level);
    all.share_clipped = std::max(all.share_clipped, own.share_clipped);
  }
  return all;
}

std::optional<double> ExposureLoop::next(std::int64_t frame, const Metering& metering,
                                         std::int64_t later_frames) {
  if (is_change_pending(frame, metering)) return std::nullopt;
  change_.reset();
  scans_without_stripe_ = metering.stripe_level ? 0 : scans_without_stripe_ + 1;
  const double factor = metering.stripe_level
                            ? correction_factor(*metering.stripe_level, metering.share_clipped)
                            : search_factor(metering);
  const double total_exposure = std::clamp(total_exposure_ * factor, allowed_.min, allowed_.max);
  if (total_exposure == total_exposure_) return std::nullopt;
  change_ = {frame + later_frames, metering, total_exposure / total_exposure_};
  return total_exposure_ = total_exposure;
}

/// Returns whether the last change has yet to show in the frames.
bool ExposureLoop::is_change_pending(std::int64_t frame, const Metering& metering) const {
  if (!change_ || frame < change_->frame || frame > change_->frame + longest_exposure_lag_frames)
    return false;
  // The change has shown once a level has moved the right way by this fraction of the expected
  // amount, or by this logarithmic step (about 5%), whichever is less.
  constexpr double enough_share = 0.4;
  constexpr double enough_log_step = 0.05;
  // This is added to both levels, so that noise near black does not look like a large ratio.
  constexpr double noise_level = 2;
  const double expected = std::log(change_->factor) / camera_gamma;
  const auto has_moved = [&](double before, double now) {
    return std::log((now + noise_level) / (before + noise_level)) / expected >
           std::min(enough_share, enough_log_step / std::abs(expected));
  };
  // In a picture that is darker than this, only the stripe shows the change.
  constexpr double black_level = 10;
  const Metering& before = change_->before;
  const bool by_stripe =
      before.mean_level < black_level && before.stripe_level && metering.stripe_level;
  return !(by_stripe ? has_moved(*before.stripe_level, *metering.stripe_level)
                     : has_moved(before.mean_level, metering.mean_level));
}

/// Returns the next step of the search for a lost stripe. The search sweeps the exposure up until
/// the background would hide a stripe, then down until the picture is nearly black, and so on.
double ExposureLoop::search_factor(const Metering& metering) {
  // These are mean levels of the picture.
  constexpr double start_upwards_below = 100;
  constexpr double turn_down_above = 130;
  constexpr double turn_up_below = 15;
  // However dark the picture is, the sweep goes down to the greatest exposure divided by this.
  constexpr double least_sweep_ratio = 100;

  // A single scan without a stripe changes nothing yet.
  if (scans_without_stripe_ == 1) {
    searching_up_ = metering.mean_level < start_upwards_below;
    return 1;
  }
  if (metering.mean_level > turn_down_above || total_exposure_ >= allowed_.max)
    searching_up_ = false;
  if ((metering.mean_level < turn_up_below &&
       total_exposure_ <= allowed_.max / least_sweep_ratio) ||
      total_exposure_ <= allowed_.min)
    searching_up_ = true;
  return searching_up_ ? coarse_factor : 1 / coarse_factor;
}

}  // namespace rangeline
