#include "calib/turntable/mark_search.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/angles.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

double own_inverse_depth(const MarkBundle& bundle, const MarkTrack& track) {
  return 1 / bundle.axis.to_optical(track.point, bundle.angles_rad.at(track.own_picture)).z();
}

TableTurn turn_from_own(const MarkBundle& bundle, const MarkTrack& track, double angle_rad) {
  return bundle.axis.turn(angle_rad - bundle.angles_rad.at(track.own_picture));
}

struct DepthPeak {
  Patch patch;
  double inverse_depth;
  double correlation;
};

/// Walks along the patch's epipolar line in steps of about a pixel, once for a level surface and
/// once for an upright one, and returns the best local maxima of the correlation.
std::vector<DepthPeak> depths_that_fit(Patch patch, const UnitAxis& axis, const TableTurn& turn,
                                       const TurnPicture& picture, double focal_px) {
  constexpr double least_correlation = 0.6;
  constexpr std::size_t most_peaks = 5;
  constexpr double farthest = 50;
  constexpr double nearest = 0.15;
  constexpr double most_step_share = 0.05;
  const Eigen::Vector3d ray = patch.ray();
  const Eigen::Vector3d up = axis.direction();
  const double pixel_step = (1 << patch.level()) / (focal_px * turn.translation.norm());
  std::vector<DepthPeak> peaks;
  for (const Eigen::Vector3d& normal : {up, Eigen::Vector3d(ray - ray.dot(up) * up)}) {
    patch.set_normal(normal);
    double before = 0;
    bool rising = false;
    double last = 0;
    for (double now = 1 / farthest; now < 1 / nearest;) {
      const double correlation =
          axis.can_carry(ray / now) ? patch.correlation(picture, turn, now).value_or(0) : 0;
      if (rising && correlation < before && before > least_correlation)
        peaks.push_back({patch, last, before});
      rising = correlation >= before;
      before = correlation;
      last = now;
      now += std::min(pixel_step, most_step_share * now);
    }
  }
  std::ranges::sort(peaks, std::greater(), &DepthPeak::correlation);
  if (peaks.size() > most_peaks) peaks.erase(peaks.begin() + most_peaks, peaks.end());
  return peaks;
}

/// Follows each depth at which the patch fits through the other pictures, and keeps the one that
/// fits in most of them. In a repeating pattern the false ones run off their paths.
std::optional<MarkTrack> track_from(const Patch& patch, const TurnPictures& pictures,
                                    const MarkBundle& bundle, std::size_t own,
                                    std::span<const std::size_t> others) {
  constexpr double most_error_px = 1.5;
  constexpr double cost_per_px = 0.1;
  const double own_rad = bundle.angles_rad.at(own);
  const double focal_px = pictures.lens.fx_px;
  const TurnPicture& first = pictures.list[others.front()];
  const TableTurn turn = bundle.axis.turn(bundle.angles_rad.at(others.front()) - own_rad);
  std::optional<MarkTrack> best;
  double best_score = 0;
  for (const DepthPeak& peak : depths_that_fit(patch, bundle.axis, turn, first, focal_px)) {
    MarkTrack track{peak.patch,
                    own,
                    bundle.axis.to_table(patch.ray() / peak.inverse_depth, own_rad),
                    {{own, patch.own_match()}}};
    double score = 0;
    for (const std::size_t other : others) {
      const auto match =
          find_mark(bundle, track, pictures.list[other], bundle.angles_rad.at(other));
      if (!match) break;
      MarkTrack longer = track;
      longer.matches[other] = *match;
      triangulate(bundle, longer);
      const double error_px = focal_px * bundle.residual(longer, other).norm();
      if (!(error_px < most_error_px)) break;
      track = std::move(longer);
      score += match->correlation - cost_per_px * error_px;
    }
    if (track.matches.size() < 3 || score <= best_score) continue;
    best = std::move(track);
    best_score = score;
  }
  return best;
}

}  // namespace

std::optional<PatchMatch> find_mark(const MarkBundle& bundle, MarkTrack& track,
                                    const TurnPicture& picture, double angle_rad) {
  return track.patch.align(picture, turn_from_own(bundle, track, angle_rad),
                           own_inverse_depth(bundle, track));
}

std::optional<double> mark_correlation(const MarkBundle& bundle, const MarkTrack& track,
                                       const TurnPicture& picture, double angle_rad) {
  return track.patch.correlation(picture, turn_from_own(bundle, track, angle_rad),
                                 own_inverse_depth(bundle, track));
}

std::vector<MarkTrack> new_tracks(const TurnPictures& pictures, const MarkBundle& bundle,
                                  std::size_t picture, std::span<const std::size_t> others,
                                  int most) {
  const TurnPicture& own = pictures.list[picture];
  const cv::Mat1b changed = changed_texture(own, pictures.list[others.front()]);
  const double to_mask = 1.0 / (1 << own.search_level());
  std::vector<MarkTrack> tracks;
  for (int level = 0; level <= own.search_level() + 1; ++level) {
    cv::Mat1b vacant = changed.clone();
    for (const MarkTrack& track : bundle.tracks) {
      const auto match = track.matches.find(picture);
      if (match == track.matches.end() || track.patch.level() != level) continue;
      const Pixel at = to_mask * project(pictures.lens, match->second.position.homogeneous());
      cv::circle(vacant, {cvRound(at.x()), cvRound(at.y())},
                 cvCeil(to_mask * (Patch::radius << level)), 0, cv::FILLED);
    }
    for (const cv::Point corner : corners_in(own.levels.at(level), vacant, most >> level)) {
      const std::optional<Patch> patch = Patch::at(pictures.lens, own, level, corner);
      if (!patch) continue;
      if (auto track = track_from(*patch, pictures, bundle, picture, others))
        tracks.push_back(std::move(*track));
    }
  }
  return tracks;
}

std::vector<AnglePeak> angles_that_fit(const MarkBundle& bundle,
                                       std::span<const MarkTrack* const> tracks,
                                       const TurnPicture& picture, double around_rad,
                                       double reach_rad) {
  constexpr std::size_t most_tracks = 40;
  constexpr double spacing_rad = 0.25 * rad_per_deg;
  constexpr double least_correlation = 0.6;
  const int steps = static_cast<int>(reach_rad / spacing_rad);
  std::vector<AnglePeak> curve;
  for (int step = -steps; step <= steps; ++step) {
    AnglePeak& here = curve.emplace_back(AnglePeak{around_rad + step * spacing_rad});
    for (std::size_t i = 0; i < tracks.size(); i += 1 + tracks.size() / most_tracks) {
      const double correlation =
          mark_correlation(bundle, *tracks[i], picture, here.angle_rad).value_or(0);
      here.marks += std::max(correlation - least_correlation, 0.0) / (1 - least_correlation);
    }
  }
  const double best = std::ranges::max(curve, {}, &AnglePeak::marks).marks;
  constexpr int peak_steps = 4;
  std::vector<AnglePeak> peaks;
  for (int i = 1; i < 2 * steps; ++i) {
    const auto nearby = std::ranges::max_element(
        curve.begin() + std::max(i - peak_steps, 0),
        curve.begin() + std::min(i + peak_steps, 2 * steps) + 1, {}, &AnglePeak::marks);
    if (nearby == curve.begin() + i && nearby->marks > best / 2) peaks.push_back(*nearby);
  }
  constexpr double penalty_at_reach = 0.3;
  std::ranges::sort(peaks, std::greater(), [&](const AnglePeak& peak) {
    return peak.marks * (1 - penalty_at_reach * std::abs(peak.angle_rad - around_rad) / reach_rad);
  });
  return peaks;
}

}  // namespace rangeline::calib
