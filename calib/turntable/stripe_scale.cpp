// The scale of a turn from the places where its marks cross a laser's stripe.
#include <span>

#include "calib/turntable/turn_stripes.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// The stripe at a place along it: its position across the picture as x / z or y / z, and 1 / z.
using StripeSample = Eigen::Vector2d;

/// A stripe that moves further than this between two frames has jumped to another surface.
constexpr double most_stripe_move_px = 15;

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
    placed.push_back({&stripe, angle_rad});
  }
  return placed;
}

/// Returns the logarithm of the unit's length if the point crosses the stripe between two frames.
std::optional<double> crossing_between(const UnitAxis& axis, const Eigen::Vector3d& point,
                                       const StripeAtAngle& first, const StripeAtAngle& second,
                                       double focal_px) {
  constexpr double substep_rad = 1.5 * rad_per_deg;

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

/// Whether two stripes take the same course in some places.
bool are_alike(const TurnStripe& a, const TurnStripe& b, double focal_px) {
  constexpr std::size_t samples = 20;
  std::size_t alike = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const Eigen::Vector3f& point = a.points_m[i * a.points_m.size() / samples];
    const auto other = stripe_at(b, point[a.along] / point.z(), focal_px);
    if (other &&
        std::abs(other->x() - point[1 - a.along] / point.z()) * focal_px < most_stripe_move_px)
      ++alike;
  }
  return alike >= samples / 4;
}

using StripePair = std::pair<StripeAtAngle, StripeAtAngle>;

/// Pairs each stripe with the next of the same course. Doubtful stripes of other lasers may lie
/// between.
void add_stripe_pairs(const std::vector<StripeAtAngle>& placed, double focal_px,
                      std::vector<StripePair>& pairs) {
  constexpr double most_gap_rad = 20 * rad_per_deg;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    for (std::size_t j = i + 1; j < std::min(placed.size(), i + 1 + Laser::most); ++j) {
      if (placed[i].stripe->is_doubtful &&
          !are_alike(*placed[i].stripe, *placed[j].stripe, focal_px))
        continue;
      const double gap_rad = std::abs(placed[j].angle_rad - placed[i].angle_rad);
      if (gap_rad > 0 && gap_rad < most_gap_rad) pairs.emplace_back(placed[i], placed[j]);
      break;
    }
  }
}

/// A large patch on a curved surface lies a little beneath it, so the patches of the coarser
/// pyramid levels are used only while there are few crossings.
std::vector<double> crossing_logarithms(const MarkBundle& bundle,
                                        const std::vector<StripePair>& pairs, double focal_px) {
  constexpr std::size_t few_crossings = 20;
  constexpr std::size_t most_tracks = 400;
  std::vector<double> logarithms;
  for (int level = 0; level < TurnPicture::level_count && logarithms.size() < few_crossings;
       ++level) {
    for (std::size_t k = 0; k < bundle.tracks.size(); k += 1 + bundle.tracks.size() / most_tracks) {
      const MarkTrack& track = bundle.tracks[k];
      if (track.patch.level() != level) continue;
      std::vector<double> angles_rad;
      for (const auto& entry : track.matches)
        angles_rad.push_back(bundle.angles_rad.at(entry.first));
      std::ranges::sort(angles_rad);
      for (const auto& [first, second] : pairs) {
        if (!is_in_view_near(angles_rad, second.angle_rad)) continue;
        const auto found = crossing_between(bundle.axis, track.point, first, second, focal_px);
        if (found && std::isfinite(*found)) logarithms.push_back(*found);
      }
    }
  }
  return logarithms;
}

/// Averages the densest cluster. The rest are marks that were hidden, or that passed before a
/// stripe on the background. A doubtful stripe also gives a false cluster under another laser's
/// plane. That lies beyond the line in which the planes meet, so the nearer of two clusters is
/// preferred.
std::optional<StripeScale> agreed_scale(std::vector<double> logarithms, bool has_doubtful_stripes) {
  constexpr double cluster_width = 0.02;
  constexpr std::size_t least_crossings = 3;
  const double least_share = has_doubtful_stripes ? 0.25 : 0.4;
  std::ranges::sort(logarithms);
  std::span<const double> densest;
  for (auto first = logarithms.begin(); first != logarithms.end(); ++first) {
    const std::span<const double> cluster(
        first, std::upper_bound(first, logarithms.end(), *first + cluster_width));
    const bool is_farther =
        has_doubtful_stripes && !densest.empty() && *first > densest.back() + cluster_width &&
        static_cast<double>(densest.size()) >= least_share * static_cast<double>(logarithms.size());
    if (is_farther) break;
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
    std::vector<StripePair> pairs;
    for (std::size_t laser = 0; laser < Laser::most; ++laser)
      add_stripe_pairs(stripes_at_angles(bundle, pictures, stripes, laser, timing),
                       pictures.lens.fx_px, pairs);
    const std::optional<StripeScale> scale =
        agreed_scale(crossing_logarithms(bundle, pairs, pictures.lens.fx_px),
                     std::ranges::any_of(stripes, &TurnStripe::is_doubtful));
    if (scale && (!best || scale->error < best->error)) best = scale;
    if (are_all_in_pictures) break;
  }
  return best;
}

}  // namespace rangeline::calib
