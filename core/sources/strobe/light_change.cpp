#include "core/sources/strobe/light_change.hpp"

#include <algorithm>

#include "core/sources/strobe/level_profile.hpp"

namespace rangeline {
namespace {

/// One frame's highest new ridge wins if it exceeds `ratio` times the other frame's, plus a margin
/// for noise.
struct RidgeThreshold {
  float ratio;
  float margin_levels;
};
/// A single profile's vote may be weak, since many must agree.
constexpr RidgeThreshold vote_threshold{1.3F, 3};
/// Under a flickering lamp the heights are less certain.
constexpr RidgeThreshold flicker_vote_threshold{1.3F, 6};
/// A dot is judged from one place in the whole frame, so it must stand out clearly.
constexpr RidgeThreshold dot_threshold{2, 15};
/// This is enough for a guess.
constexpr RidgeThreshold weak_dot_threshold{1.3F, 6};

/// Returns whether `own` has a valley at least `depth` levels deep that `other` lacks. A frame with
/// less motion blur than the other has new valleys as well as new ridges, but a laser only adds
/// light.
bool has_new_valley(const LevelProfile& own, const LevelProfile& other, float depth) {
  for (int i = registration_slack_px; i < own.levels.size() - registration_slack_px; ++i) {
    const float above = gain_slack * own.levels[i] + depth;
    if (other.levels[i] > above &&
        other.levels.segment<2 * registration_slack_px + 1>(i - registration_slack_px).minCoeff() >
            above &&
        other.beside(i).minCoeff() > above)
      return true;
  }
  return false;
}

/// For each of the two frames, the height of its highest ridge that the other frame lacks.
struct NewRidges {
  float now = 0;
  float before = 0;

  /// Returns 1 if the newer frame's ridge wins, -1 if the older frame's does, and otherwise 0.
  [[nodiscard]] int sign(RidgeThreshold threshold) const {
    const auto [ratio, margin] = threshold;
    return now > ratio * before + margin ? 1 : before > ratio * now + margin ? -1 : 0;
  }
};

/// Returns the new ridges of a pair of profiles, keeping the heights in `so_far` where those are
/// greater.
NewRidges highest_new_ridges(const RegisteredFrames& pair, const LevelProfile& now_profile,
                             const LevelProfile& before_profile, NewRidges so_far = {}) {
  pair.visit_new_ridges(now_profile, before_profile, so_far.now,
                        [&](int /*index*/, float height) { return so_far.now = height; });
  pair.visit_new_ridges(before_profile, now_profile, so_far.before,
                        [&](int /*index*/, float height) { return so_far.before = height; });
  return so_far;
}

/// Returns 1 if this line shows the laser coming on, -1 if going off, and 0 if it shows neither.
int vote_of_line(const RegisteredFrames& pair, int axis, int across) {
  const auto [now_profile, before_profile] = pair.profiles(axis, across);
  const NewRidges ridges = highest_new_ridges(pair, now_profile, before_profile);
  if (pair.flickers()) return ridges.sign(flicker_vote_threshold);
  const int sign = ridges.sign(vote_threshold);
  // A new valley of this fraction of the ridge's height means that the frame is merely sharper.
  constexpr float valley_share = 0.35F;
  const bool is_sharper =
      sign > 0
          ? has_new_valley(now_profile, before_profile, valley_share * ridges.now)
          : sign < 0 && has_new_valley(before_profile, now_profile, valley_share * ridges.before);
  return is_sharper ? 0 : sign;
}

}  // namespace

LightChange light_change(const Frame& before, const Frame& now) {
  const auto [width, height] = now.size();
  if (before.size() != now.size() || std::min(width, height) <= 2 * uncompared_border_px) return {};
  const RegisteredFrames pair{before, now};
  constexpr double most_changed_share = 0.25;  // Beyond this, the frames show different scenes.
  LightChange change{.same_scene = pair.fit.share_changed < most_changed_share};

  // Motion makes new ridges in both frames equally, whereas a stripe makes them on many lines of
  // one frame. So the majority must have `majority_ratio` times the other side's votes, plus a
  // margin.
  constexpr int lines = 24;
  constexpr int majority_ratio = 3;
  constexpr int majority_margin = 5;
  int vote_lead = 0;
  for (const int axis : {1, 0}) {
    int rises = 0;
    int falls = 0;
    for (int line = 0; line < lines; ++line) {
      const int sign =
          vote_of_line(pair, axis, (2 * line + 1) * (axis == 0 ? height : width) / (2 * lines));
      rises += sign > 0 ? 1 : 0;
      falls += sign < 0 ? 1 : 0;
    }
    vote_lead += rises - falls;
    if (std::max(rises, falls) < majority_ratio * std::min(rises, falls) + majority_margin)
      continue;
    change.sign = change.likely_sign = rises > falls ? 1 : -1;
    return change;
  }

  // The lines may have missed a dot. Search rows that are no further apart than a dot is wide.
  constexpr int dot_px = 3;
  NewRidges highest;
  for (int row = uncompared_border_px; row < height - uncompared_border_px; row += dot_px) {
    const auto [now_profile, before_profile] = pair.profiles(0, row);
    highest = highest_new_ridges(pair, now_profile, before_profile, highest);
  }
  change.sign = highest.sign(dot_threshold);
  // If there is no clear dot, a lead of this many votes is the better basis for a guess.
  constexpr int least_vote_lead = 3;
  if (change.sign == 0 && std::abs(vote_lead) >= least_vote_lead) {
    change.likely_sign = vote_lead > 0 ? 1 : -1;
  } else {
    change.likely_sign = highest.sign(weak_dot_threshold);
  }
  return change;
}

}  // namespace rangeline
