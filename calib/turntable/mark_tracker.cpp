#include "calib/turntable/mark_tracker.hpp"

#include <numbers>
#include <utility>

#include "calib/turntable/mark_search.hpp"
#include "core/base/angles.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

constexpr double full_turn_rad = 2 * std::numbers::pi;
/// How far a match may lie from the projection of its point, in pixels of the first level.
constexpr double most_match_error_px = 2;
/// A track with this many matches has proved itself, and is sought again after it was lost.
constexpr std::size_t lasting_matches = 5;

/// The pictures that have an angle, by how much it differs from that of `picture`.
std::vector<std::size_t> pictures_by_angle(const MarkBundle& bundle, std::size_t picture,
                                           double least_rad) {
  const auto apart_rad = [&](std::size_t other) {
    return std::abs(bundle.angles_rad.at(other) - bundle.angles_rad.at(picture));
  };
  std::vector<std::size_t> others;
  for (const auto& entry : bundle.angles_rad) {
    if (entry.first != picture && apart_rad(entry.first) >= least_rad)
      others.push_back(entry.first);
  }
  std::ranges::sort(others, {}, apart_rad);
  return others;
}

}  // namespace

std::vector<FrameAngle> frame_angles(const TurnPictures& pictures, const MarkBundle& bundle) {
  std::vector<FrameAngle> angles;
  for (const auto& [picture, angle_rad] : bundle.angles_rad)
    angles.push_back({pictures.list[picture].number, angle_rad * deg_per_rad});
  return angles;
}

MarkTracker::MarkTracker(const TurnPictures& pictures, const FirstGuess& guess)
    : pictures_(&pictures), guess_(guess), bundle_{guess.axis} {
  const auto [before, middle, after] = guess.pictures;
  for (std::size_t i = 0; i < 3; ++i) bundle_.angles_rad[guess.pictures[i]] = guess.angles_rad[i];
  ends_ = {End{-1, before, before, middle}, End{1, after, after, middle}};
  step_rad_ = (guess.angles_rad[2] - guess.angles_rad[0]) /
              static_cast<double>(pictures.list[after].number - pictures.list[before].number);
  add_tracks(middle);
}

double MarkTracker::turn_between(std::size_t from, std::size_t to) const {
  return step_rad_ * static_cast<double>(pictures_->list[to].number - pictures_->list[from].number);
}

double MarkTracker::support() const {
  std::size_t matches = 0;
  for (const MarkTrack& track : bundle_.tracks) {
    if (track.matches.size() >= std::min(lasting_matches, tried_)) matches += track.matches.size();
  }
  return static_cast<double>(matches) / static_cast<double>(tried_);
}

double MarkTracker::found_share() const {
  return static_cast<double>(bundle_.angles_rad.size()) / static_cast<double>(tried_);
}

/// Seeks the marks in a picture at about this angle, and adds the picture if enough are found.
bool MarkTracker::add_picture(std::size_t picture, double angle_rad, std::size_t least_marks) {
  struct Found {
    MarkTrack* track;
    Patch patch;
    PatchMatch match;
  };
  const Eigen::Vector3d up = bundle_.axis.direction();
  std::vector<Found> found;
  std::vector<double> corrections_rad;
  for (MarkTrack& track : bundle_.tracks) {
    const Patch before = track.patch;
    const auto match = find_mark(bundle_, track, pictures_->list[picture], angle_rad);
    if (!match) continue;
    found.push_back({&track, std::exchange(track.patch, before), *match});
    const Eigen::Vector3d point = bundle_.axis.to_optical(track.point, angle_rad);
    const Eigen::Vector3d velocity = up.cross(point - bundle_.axis.origin());
    const Eigen::Vector2d flow =
        (velocity.head<2>() - point.hnormalized() * velocity.z()) / point.z();
    corrections_rad.push_back(flow.dot(match->position - point.hnormalized()) / flow.squaredNorm());
  }
  // Each mark's offset along its path gives a correction of the angle.
  angle_rad += median(corrections_rad);
  std::erase_if(found, [&](const Found& mark) {
    const Eigen::Vector2d expected =
        bundle_.axis.to_optical(mark.track->point, angle_rad).hnormalized();
    return !(pictures_->lens.fx_px * (mark.match.position - expected).norm() < most_match_error_px);
  });
  if (found.size() < least_marks) return false;
  bundle_.angles_rad[picture] = angle_rad;
  for (const auto& [track, patch, match] : found) {
    track->patch = patch;
    track->matches[picture] = match;
    if (track->matches.size() <= 2 * lasting_matches) triangulate(bundle_, *track);
  }
  return true;
}

/// Starts new tracks in a picture, unless it has enough.
void MarkTracker::add_tracks(std::size_t picture) {
  constexpr std::size_t enough_in_view = 120;
  constexpr std::size_t most_compared = 4;
  constexpr double least_baseline_rad = 2 * rad_per_deg;
  const std::size_t in_view = bundle_.tracks_in(picture).size();
  if (in_view >= enough_in_view) return;
  std::vector<std::size_t> others = pictures_by_angle(bundle_, picture, least_baseline_rad);
  if (others.size() < 2) others = pictures_by_angle(bundle_, picture, 0);
  others.resize(std::min(others.size(), most_compared));
  const int corners = in_view == 0 ? 100 : 50;
  for (MarkTrack& track : new_tracks(*pictures_, bundle_, picture, others, corners))
    bundle_.tracks.push_back(std::move(track));
}

void MarkTracker::refine(int most_steps) {
  adjust_marks(bundle_, most_steps);
  remove_misfits(bundle_);
  refined_at_ = bundle_.angles_rad.size();
  const double step_deg = fit_step(frame_angles(*pictures_, bundle_)).step_deg;
  if (step_deg != 0) step_rad_ = step_deg * rad_per_deg;
}

/// Extends the tracked range of pictures by one picture at its start or its end. Returns false if
/// no picture is left there.
bool MarkTracker::advance(End& end) {
  constexpr double spacing_rad = 2.4 * rad_per_deg;
  constexpr double least_pictures = 24;
  constexpr double seed_spacing_rad = 8 * rad_per_deg;
  constexpr double least_reach_rad = 35 * rad_per_deg;
  constexpr std::size_t least_marks = 2;
  const std::size_t last = pictures_->list.size() - 1;
  const std::size_t outermost = end.direction > 0 ? last : 0;
  if (end.tried == outermost || bundle_.tracks.empty()) return false;
  const double least_turn_rad =
      std::min(spacing_rad, std::abs(turn_between(0, last)) / least_pictures);
  std::size_t picture = end.tried + end.direction;
  while (picture != outermost && std::abs(turn_between(end.tried, picture)) < least_turn_rad)
    picture += end.direction;
  end.tried = picture;
  ++tried_;

  const double last_rad = bundle_.angles_rad.at(end.found);
  const double expected_rad = last_rad + turn_between(end.found, picture);
  const std::vector<const MarkTrack*> seen = bundle_.tracks_in(end.found);
  if (!add_picture(picture, expected_rad, std::max(least_marks, seen.size() / 2))) {
    // The table may have paused or jumped, or many of the marks may have gone out of view.
    const bool is_near = std::abs(expected_rad - last_rad) < least_reach_rad;
    std::vector<AnglePeak> peaks =
        angles_that_fit(bundle_, seen, pictures_->list[picture], expected_rad, least_reach_rad);
    if (!is_near) {
      const auto paused =
          angles_that_fit(bundle_, seen, pictures_->list[picture], last_rad, least_reach_rad);
      if (!paused.empty() && (peaks.empty() || paused[0].marks > peaks[0].marks)) peaks = paused;
    }
    if ((peaks.empty() ||
         !add_picture(picture, peaks[0].angle_rad, std::max(least_marks + 1, seen.size() / 3))) &&
        !(is_near && add_picture(picture, expected_rad, std::max(least_marks, seen.size() / 8))))
      return true;
  }
  end.found = picture;

  // A short track that is in view at neither end of the range cannot grow, and is dropped.
  std::erase_if(bundle_.tracks, [&](const MarkTrack& track) {
    return track.matches.size() < lasting_matches &&
           std::ranges::none_of(ends_, [&](const End& each) {
             return track.matches.contains(each.found) || track.own_picture == each.seeded;
           });
  });
  // The bundle is adjusted whenever the number of its pictures has grown by a quarter.
  if (4 * bundle_.angles_rad.size() >= 5 * refined_at_) refine(6);
  if (std::abs(bundle_.angles_rad.at(picture) - bundle_.angles_rad.at(end.seeded)) >=
          seed_spacing_rad ||
      2 * bundle_.tracks_in(picture).size() < seen.size()) {
    add_tracks(picture);
    end.seeded = picture;
  }
  return true;
}

void MarkTracker::follow_briefly() {
  constexpr std::size_t least_pictures = 9;
  constexpr std::size_t most_pictures = 17;
  constexpr double enough_rad = 45 * rad_per_deg;
  while (tried_ < least_pictures || (tried_ < most_pictures && bundle_.span_rad() < enough_rad)) {
    const bool went_back = advance(ends_[0]);
    if (!advance(ends_[1]) && !went_back) break;
  }
  resolve_depth_reversal(bundle_);
  refine(10);
}

/// Marks on an object go out of view, so the angles drift along the turn. When the first marks come
/// round again, this finds by how much, and spreads that over all angles.
void MarkTracker::close_the_turn() {
  constexpr double most_gap_rad = 30 * rad_per_deg;
  constexpr double most_drift_rad = 12 * rad_per_deg;
  constexpr double least_marks = 4;
  if (bundle_.span_rad() < full_turn_rad - most_gap_rad) return;
  const std::size_t first = ends_[0].found;
  const double first_rad = bundle_.angles_rad.at(first);
  const auto [again, again_rad] =
      *std::ranges::min_element(bundle_.angles_rad, {}, [&](const auto& entry) {
        return std::abs(std::abs(entry.second - first_rad) - full_turn_rad);
      });
  const std::vector<const MarkTrack*> seen = bundle_.tracks_in(first);
  const auto closed = std::ranges::count_if(
      seen, [&, again = again](const MarkTrack* track) { return track->matches.contains(again); });
  // If a quarter of the first marks were already found again, no drift is left to correct.
  if (4 * closed > std::ssize(seen)) return;
  const auto peaks =
      angles_that_fit(bundle_, seen, pictures_->list[again], again_rad, most_drift_rad);
  if (peaks.empty() || peaks[0].marks < least_marks) return;
  const double stretch = (peaks[0].angle_rad - first_rad) / (again_rad - first_rad);
  for (auto& entry : bundle_.angles_rad)
    entry.second = first_rad + stretch * (entry.second - first_rad);
  for (MarkTrack& track : bundle_.tracks) triangulate(bundle_, track);
  add_picture(again, bundle_.angles_rad.at(again), 0);
  adjust_marks(bundle_, 10);
}

/// Searches for every mark in every picture under the present axis, and replaces its matches.
void MarkTracker::rematch_all_marks() {
  for (MarkTrack& track : bundle_.tracks) {
    track.matches = {{track.own_picture, track.patch.own_match()}};
    // The slant is known best from the widest baselines, so it is not updated from near pictures.
    const Patch patch = track.patch;
    for (const auto& [picture, angle_rad] : bundle_.angles_rad) {
      if (picture == track.own_picture) continue;
      const auto match = find_mark(bundle_, track, pictures_->list[picture], angle_rad);
      track.patch = patch;
      if (match && match->shift_px * (1 << patch.level()) < most_match_error_px)
        track.matches[picture] = *match;
    }
  }
  std::erase_if(bundle_.tracks, [&](const MarkTrack& track) {
    return track.matches.size() < std::min(lasting_matches, bundle_.angles_rad.size());
  });
}

void MarkTracker::follow_to_the_ends() {
  for (End& end : ends_) {
    while (advance(end)) {
    }
  }
  refine(10);
  close_the_turn();
  rematch_all_marks();
  refine(10);
  adjust_marks(bundle_, 20);
  std::erase_if(bundle_.angles_rad, [&](const auto& entry) {
    return !bundle_.tracks.empty() &&
           std::ranges::none_of(bundle_.tracks, [&](const MarkTrack& track) {
             return track.matches.contains(entry.first) || track.own_picture == entry.first;
           });
  });
}

}  // namespace rangeline::calib
