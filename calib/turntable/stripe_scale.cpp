// The scale of a turn from the places where its marks cross a laser's stripe.
#include <span>

#include "calib/turntable/turn_stripes.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// The stripe at a place along it: its position across the picture as x / z or y / z, and 1 / z.
using StripeSample = Eigen::Vector2d;

/// Fits a straight line to the stripe around a place. Returns nothing if the stripe has a gap, a
/// kink or a jump there. A dark mark hides the stripe, so a longer stretch is tried too.
std::optional<StripeSample> stripe_at(const TurnStripe& stripe, double place, double focal_px) {
  constexpr double most_error_px = 0.4;
  constexpr std::ptrdiff_t least_each_side = 3;
  const auto place_of = [&](const Eigen::Vector3f& point) {
    return point[stripe.along] / point.z();
  };
  const auto first_from = [&](double from) {
    return std::ranges::lower_bound(stripe.points_m, static_cast<float>(from), {}, place_of);
  };
  const auto middle = first_from(place);
  for (const double reach_px : {6.0, 16.0}) {
    const auto begin = first_from(place - reach_px / focal_px);
    const auto end = first_from(place + reach_px / focal_px);
    if (middle - begin < least_each_side || end - middle < least_each_side) continue;
    Eigen::Vector3d mean = Eigen::Vector3d::Zero();
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    for (auto point = begin; point != end; ++point) {
      const Eigen::Vector3d values(place_of(*point) - place,
                                   (*point)[1 - stripe.along] / point->z(), 1 / point->z());
      mean += values / static_cast<double>(end - begin);
      scatter += values * values.transpose() / static_cast<double>(end - begin);
    }
    scatter -= mean * mean.transpose();
    const Eigen::Vector2d slopes = scatter.col(0).tail<2>() / scatter(0, 0);
    const double error = std::sqrt(std::max(scatter(1, 1) - slopes.x() * scatter(0, 1), 0.0));
    if (error * focal_px < most_error_px * std::hypot(1, slopes.x()))
      return mean.tail<2>() - mean.x() * slopes;
  }
  return std::nullopt;
}

/// When a stripe was taken, if its frame is not one of the pictures: while the table turned on, or
/// while it stood as in the picture before or in the picture after.
enum class StripeTiming : std::uint8_t { turning, as_before, as_after };

struct StripeAtAngle {
  const TurnStripe* stripe;
  double angle_rad;
};

/// Returns one laser's stripes that lie between two pictures with an angle.
std::vector<StripeAtAngle> stripes_at_angles(const MarkBundle& bundle, const TurnPictures& pictures,
                                             const std::vector<TurnStripe>& stripes,
                                             std::size_t laser, StripeTiming timing) {
  const std::vector<TurnPicture>& list = pictures.list;
  std::vector<StripeAtAngle> placed;
  for (const TurnStripe& stripe : stripes) {
    auto picture = std::ranges::lower_bound(list, stripe.number, {}, &TurnPicture::number);
    if (stripe.laser != laser || picture == list.end()) continue;
    const auto after = bundle.angles_rad.lower_bound(picture - list.begin());
    if (after == bundle.angles_rad.end() || after == bundle.angles_rad.begin()) continue;
    const auto before = std::prev(after);
    if (timing == StripeTiming::as_before && picture->number > stripe.number) --picture;
    const std::int64_t number = timing == StripeTiming::turning ? stripe.number : picture->number;
    const std::int64_t first = list[before->first].number;
    const double share = static_cast<double>(number - first) /
                         static_cast<double>(list[after->first].number - first);
    const double angle_rad = std::lerp(before->second, after->second, share);
    if (placed.empty() || angle_rad != placed.back().angle_rad)
      placed.push_back({&stripe, angle_rad});
  }
  return placed;
}

/// Returns the logarithm of the unit's length if the point crosses the stripe between two frames.
std::optional<double> crossing_between(const UnitAxis& axis, const Eigen::Vector3d& point,
                                       const StripeAtAngle& first, const StripeAtAngle& second,
                                       double focal_px) {
  constexpr double substep_rad = 1.5 * rad_per_deg;
  constexpr double most_stripe_move_px = 15;
  const int along = first.stripe->along;
  const int steps =
      1 + static_cast<int>(std::abs(second.angle_rad - first.angle_rad) / substep_rad);
  std::optional<Eigen::Vector2d> before;  // The offset from the stripe, and the logarithm.
  for (int step = 0; step <= steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    const Eigen::Vector3d seen =
        axis.to_optical(point, std::lerp(first.angle_rad, second.angle_rad, share));
    const auto early = stripe_at(*first.stripe, seen[along] / seen.z(), focal_px);
    const auto late = early ? stripe_at(*second.stripe, seen[along] / seen.z(), focal_px) : early;
    if (!late || std::abs(late->x() - early->x()) * focal_px > most_stripe_move_px) {
      before.reset();
      continue;
    }
    const StripeSample stripe = *early + share * (*late - *early);
    const Eigen::Vector2d now(seen[1 - along] / seen.z() - stripe.x(),
                              -std::log(stripe.y() * seen.z()));
    if (before && (before->x() < 0) != (now.x() < 0))
      return std::lerp(before->y(), now.y(), before->x() / (before->x() - now.x()));
    before = now;
  }
  return std::nullopt;
}

/// Whether a mark was in view near an angle. The stripe itself hides it as it crosses.
bool is_in_view_near(const std::vector<double>& sorted_angles_rad, double angle_rad) {
  constexpr double reach_rad = 20 * rad_per_deg;
  const auto next = std::ranges::lower_bound(sorted_angles_rad, angle_rad - reach_rad);
  return next != sorted_angles_rad.end() && *next < angle_rad + reach_rad;
}

std::vector<double> crossing_logarithms(const MarkBundle& bundle,
                                        const std::vector<StripeAtAngle>& placed, double focal_px) {
  constexpr double most_gap_rad = 20 * rad_per_deg;
  constexpr std::size_t most_tracks = 250;
  std::vector<double> logarithms;
  for (std::size_t k = 0; k < bundle.tracks.size(); k += 1 + bundle.tracks.size() / most_tracks) {
    const MarkTrack& track = bundle.tracks[k];
    std::vector<double> angles_rad;
    for (const auto& entry : track.matches) angles_rad.push_back(bundle.angles_rad.at(entry.first));
    std::ranges::sort(angles_rad);
    for (std::size_t i = 1; i < placed.size(); ++i) {
      if (std::abs(placed[i].angle_rad - placed[i - 1].angle_rad) > most_gap_rad ||
          !is_in_view_near(angles_rad, placed[i].angle_rad))
        continue;
      const auto found =
          crossing_between(bundle.axis, track.point, placed[i - 1], placed[i], focal_px);
      if (found && std::isfinite(*found)) logarithms.push_back(*found);
    }
  }
  return logarithms;
}

/// Averages the densest cluster. The rest are marks that were hidden, or that passed before a
/// stripe on the background.
std::optional<StripeScale> agreed_scale(std::vector<double> logarithms) {
  constexpr double cluster_width = 0.02;
  constexpr std::size_t least_crossings = 3;
  constexpr double least_share = 0.4;
  std::ranges::sort(logarithms);
  std::span<const double> densest;
  for (auto first = logarithms.begin(); first != logarithms.end(); ++first) {
    const std::span<const double> cluster(
        first, std::upper_bound(first, logarithms.end(), *first + cluster_width));
    if (cluster.size() > densest.size()) densest = cluster;
  }
  if (densest.size() < least_crossings ||
      static_cast<double>(densest.size()) < least_share * static_cast<double>(logarithms.size()))
    return std::nullopt;
  const double middle = densest[densest.size() / 2];
  std::vector<double> offsets;
  for (const double each : densest) offsets.push_back(each - middle);
  const double sigma = robust_sigma(offsets);
  std::erase_if(offsets, [&](double offset) { return std::abs(offset) > 3 * sigma; });
  return StripeScale{std::exp(middle + mean(offsets)),
                     sigma / std::sqrt(static_cast<double>(offsets.size())), offsets.size()};
}

}  // namespace

std::optional<StripeScale> scale_from_crossings(const MarkBundle& bundle,
                                                const TurnPictures& pictures,
                                                const std::vector<TurnStripe>& stripes) {
  const bool are_all_in_pictures = std::ranges::all_of(stripes, [&](const TurnStripe& stripe) {
    return std::ranges::binary_search(pictures.list, stripe.number, {}, &TurnPicture::number);
  });
  std::optional<StripeScale> best;
  for (const StripeTiming timing :
       {StripeTiming::turning, StripeTiming::as_before, StripeTiming::as_after}) {
    std::vector<double> logarithms;
    for (std::size_t laser = 0; laser < Laser::most; ++laser) {
      const auto placed = stripes_at_angles(bundle, pictures, stripes, laser, timing);
      std::ranges::copy(crossing_logarithms(bundle, placed, pictures.lens.fx_px),
                        std::back_inserter(logarithms));
    }
    const std::optional<StripeScale> scale = agreed_scale(logarithms);
    if (scale && (!best || scale->error < best->error)) best = scale;
    if (are_all_in_pictures) break;
  }
  return best;
}

}  // namespace rangeline::calib
