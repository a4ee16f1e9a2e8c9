#pragma once

#include <algorithm>
#include <utility>

#include "core/image/pixel_reader.hpp"
#include "core/registration/frame_fit.hpp"

/// Compares two frames along single rows and columns, to find the narrow bright ridges that one has
/// and the other lacks. Such a ridge is called *new*.
namespace rangeline {

/// The registration may be this far off locally. A ridge is not new if the other frame has it
/// within this distance.
inline constexpr int registration_slack_px = 2;
/// This border is left out, because what it shows may be outside the other frame.
inline constexpr int uncompared_border_px = 8;
/// A level must exceed the other frame's by this factor, which allows for errors in the fitted
/// gain.
inline constexpr float gain_slack = 1.03F;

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

/// Calls `visit(index, height)` at each place where `own` has a new ridge that is more than `least`
/// levels high. `visit` returns the value of `least` for the places that follow.
///
/// The height is measured above the other frame's brightest level nearby. Any brightening of the
/// flanks is subtracted, so that a broad change of light does not count.
template <typename Visit>
void visit_ridges_in_steady_light(const LevelProfile& own, const LevelProfile& other, float least,
                                  const Visit& visit) {
  const auto count = static_cast<int>(own.levels.size());
  const auto change = [&](int at) {
    at = std::clamp(at, 0, count - 1);
    return own.levels[at] - other.levels[at];
  };
  for (int i = registration_slack_px; i < count - registration_slack_px; ++i) {
    // The cheapest tests come first, and nearly all places fail them.
    if (own.levels[i] - gain_slack * other.levels[i] <= least) continue;
    float flanks = 255;
    // Three distances to the flanks suit stripes of different widths.
    for (const int flank_px : {6, 20, 64})
      flanks = std::min(flanks, std::max({change(i - flank_px), change(i + flank_px), 0.0F}));
    const auto above = [&](float behind) { return own.levels[i] - gain_slack * behind - flanks; };
    const float along =
        other.levels.segment<2 * registration_slack_px + 1>(i - registration_slack_px).maxCoeff();
    if (above(along) <= least) continue;
    const float height = above(std::max(along, other.beside(i).maxCoeff()));
    if (height > least) least = visit(i, height);
  }
}

/// Replaces visit_ridges_in_steady_light() under a flickering lamp, where the two frames' levels
/// cannot be compared. The lamp's bands are wide and a stripe is narrow, so each frame's ridges are
/// measured against that frame's own flanks. A luminous line, such as a sign, has a ridge in both
/// frames, although the heights may differ.
template <typename Visit>
void visit_ridges_in_flicker(const LevelProfile& own, const LevelProfile& other, float least,
                             const Visit& visit) {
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
      if (height <= least) continue;
      const float others_height =
          std::max(other.levels[i], other.beside(i).maxCoeff()) - flanks(other, i, flank_px).mean();
      if (others_height < shared_ridge_share * height) least = visit(i, height);
    }
  }
}

/// Two frames of the same size, and the registration between them.
struct RegisteredFrames {
  const Frame& before;
  const Frame& now;
  FrameFit fit = fit_frames(now, before);
  PixelReader before_pixels{before};
  PixelReader now_pixels{now};

  [[nodiscard]] bool flickers() const { return fit.flicker > 0; }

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

  /// Visits the new ridges of `own` by the method that suits the light.
  template <typename Visit>
  void visit_new_ridges(const LevelProfile& own, const LevelProfile& other, float least,
                        const Visit& visit) const {
    if (flickers()) return visit_ridges_in_flicker(own, other, least, visit);
    visit_ridges_in_steady_light(own, other, least, visit);
  }
};

}  // namespace rangeline
