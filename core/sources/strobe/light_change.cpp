#include "core/sources/strobe/light_change.hpp"

#include <algorithm>

#include "core/image/pixel_reader.hpp"
#include "core/registration/frame_fit.hpp"

namespace rangeline {
namespace {

/// The registration may be this far off locally. A ridge is not new if the other frame has it
/// within this distance.
constexpr int registration_slack_px = 2;
/// This border is left out, because what it shows may be outside the other frame.
constexpr int uncompared_border_px = 8;
/// A level must exceed the other frame's by this factor, which allows for errors in the fitted
/// gain.
constexpr float gain_slack = 1.03F;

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

/// A frame's brightness along a straight line, multiplied by a gain and smoothed by a 1-2-1 filter.
class LevelProfile {
 public:
  LevelProfile(const Frame& frame, const PixelReader& pixels, float gain,
               const Eigen::Vector2f& start, const Eigen::Vector2f& step, int count)
      : pixels_(pixels),
        gain_(gain),
        start_(start.array() + 0.5F),
        step_(step),
        last_(frame.size().width - 1, frame.size().height - 1),
        mosaic_(frame.layout().mosaic != Mosaic::none) {
    Eigen::ArrayXf raw(count + 2);
    for (int i = -1; i <= count; ++i) raw[i + 1] = level(i, 0);
    levels = (raw.head(count) + 2 * raw.segment(1, count) + raw.tail(count)) / 4;
  }

  /// Returns the smoothed levels at one and at `registration_slack_px` pixels to either side of the
  /// line.
  [[nodiscard]] Eigen::Array4f beside(int index) const {
    return Eigen::Array4i(-registration_slack_px, -1, 1, registration_slack_px)
        .unaryExpr([&](int aside) {
          return (level(index - 1, aside) + 2 * level(index, aside) + level(index + 1, aside)) / 4;
        });
  }

  Eigen::ArrayXf levels;

 private:
  [[nodiscard]] float level(int along, int aside) const {
    const auto coordinate = [&](int axis) {
      const float at = start_[axis] + static_cast<float>(along) * step_[axis] +
                       static_cast<float>(aside) * step_[1 - axis];
      return std::clamp(static_cast<int>(at), 0, last_[axis]);
    };
    const int x = coordinate(0);
    const int y = coordinate(1);
    float sum = pixels_.level(x, y);
    // Averaging two neighbours evens out the colour filters of a Bayer mosaic.
    if (mosaic_) sum = (sum + pixels_.level(std::min(x + 1, last_.x()), y)) / 2;
    return std::min(gain_ * sum, 255.0F);
  }

  const PixelReader& pixels_;
  float gain_;
  Eigen::Vector2f start_;
  Eigen::Vector2f step_;
  Eigen::Array2i last_;
  bool mosaic_;
};

/// Returns the height, in levels, of the highest ridge that `own` has and `other` lacks, or
/// `highest` if that is greater. The height is measured above the other frame's brightest level
/// nearby. Any brightening of the flanks is subtracted, so that a broad change of light does not
/// count.
float highest_new_ridge(const LevelProfile& own, const LevelProfile& other, float highest) {
  const auto count = static_cast<int>(own.levels.size());
  const auto change = [&](int at) {
    at = std::clamp(at, 0, count - 1);
    return own.levels[at] - other.levels[at];
  };
  for (int i = registration_slack_px; i < count - registration_slack_px; ++i) {
    // The cheapest tests come first, and nearly all places fail them.
    if (own.levels[i] - gain_slack * other.levels[i] <= highest) continue;
    float flanks = 255;
    // Three distances to the flanks suit stripes of different widths.
    for (const int flank_px : {6, 20, 64})
      flanks = std::min(flanks, std::max({change(i - flank_px), change(i + flank_px), 0.0F}));
    const auto above = [&](float behind) { return own.levels[i] - gain_slack * behind - flanks; };
    const float along =
        other.levels.segment<2 * registration_slack_px + 1>(i - registration_slack_px).maxCoeff();
    if (above(along) > highest)
      highest = std::max(highest, above(std::max(along, other.beside(i).maxCoeff())));
  }
  return highest;
}

/// Replaces highest_new_ridge() under a flickering lamp, where the two frames' levels cannot be
/// compared. The lamp's bands are wide and a stripe is narrow, so each frame's ridges are measured
/// against that frame's own flanks. A luminous line, such as a sign, has a ridge in both frames,
/// although the heights may differ.
float highest_new_ridge_in_flicker(const LevelProfile& own, const LevelProfile& other,
                                   float highest) {
  // A ridge is not new if the other frame has this fraction of its height at the same place.
  constexpr float shared_ridge_share = 0.2F;
  const auto count = static_cast<int>(own.levels.size());
  const auto flanks = [&](const LevelProfile& profile, int at, int flank_px) {
    return Eigen::Array2f(profile.levels[std::max(at - flank_px, 0)],
                          profile.levels[std::min(at + flank_px, count - 1)]);
  };
  for (int i = registration_slack_px; i < count - registration_slack_px; ++i) {
    for (const int flank_px : {6, 12}) {
      const float height = own.levels[i] - flanks(own, i, flank_px).maxCoeff();
      if (height <= highest) continue;
      const float others_height =
          std::max(other.levels[i], other.beside(i).maxCoeff()) - flanks(other, i, flank_px).mean();
      if (others_height < shared_ridge_share * height) highest = height;
    }
  }
  return highest;
}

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

/// Two successive frames, and the registration between them.
struct RegisteredFrames {
  const Frame& before;
  const Frame& now;
  FrameFit fit = fit_frames(now, before);
  PixelReader before_pixels{before};
  PixelReader now_pixels{now};

  [[nodiscard]] bool flickers() const { return fit.flicker > 0; }

  /// Returns the new ridges of a pair of profiles, keeping the heights in `so_far` where those are
  /// greater.
  [[nodiscard]] NewRidges new_ridges(const LevelProfile& now_profile,
                                     const LevelProfile& before_profile,
                                     const NewRidges& so_far = {}) const {
    const auto highest = flickers() ? highest_new_ridge_in_flicker : highest_new_ridge;
    return {highest(now_profile, before_profile, so_far.now),
            highest(before_profile, now_profile, so_far.before)};
  }

  /// Returns the profiles of `now` and `before` along the same line of the scene. In `now`, that
  /// line is the row (axis 0) or the column (axis 1) with the coordinate `across`.
  [[nodiscard]] std::pair<LevelProfile, LevelProfile> profiles(int axis, int across) const {
    const int count = (axis == 0 ? now.size().width : now.size().height) - 2 * uncompared_border_px;
    const Eigen::Vector2f step = Eigen::Vector2f::Unit(axis);
    const Eigen::Vector2f start =
        uncompared_border_px * step + static_cast<float>(across) * step.reverse();
    // The dimmer frame is scaled up, not the brighter one down, so that both saturate at the same
    // level.
    const float gain = flickers() ? 1 : fit.gain.mean();
    return {{now, now_pixels, std::max(1 / gain, 1.0F), start, step, count},
            {before, before_pixels, std::max(gain, 1.0F), moved_by(fit.motion, start),
             step + fit.motion.col(axis), count}};
  }

  /// Returns 1 if this line shows the laser coming on, -1 if going off, and 0 if it shows neither.
  [[nodiscard]] int vote(int axis, int across) const {
    const auto [now_profile, before_profile] = profiles(axis, across);
    const NewRidges ridges = new_ridges(now_profile, before_profile);
    if (flickers()) return ridges.sign(flicker_vote_threshold);
    const int sign = ridges.sign(vote_threshold);
    // A new valley of this fraction of the ridge's height means that the frame is merely sharper.
    constexpr float valley_share = 0.35F;
    const bool is_sharper =
        sign > 0
            ? has_new_valley(now_profile, before_profile, valley_share * ridges.now)
            : sign < 0 && has_new_valley(before_profile, now_profile, valley_share * ridges.before);
    return is_sharper ? 0 : sign;
  }
};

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
      const int sign = pair.vote(axis, (2 * line + 1) * (axis == 0 ? height : width) / (2 * lines));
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
    highest = pair.new_ridges(now_profile, before_profile, highest);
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
