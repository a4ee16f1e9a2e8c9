#include "core/sources/strobe/light_change.hpp"
#include <algorithm>
#include "core/image/pixel_reader.hpp"
#include "core/registration/frame_fit.hpp"

namespace rangeline {
namespace {

/// What the other frame has this near may only have moved otherwise than the rest.
constexpr int slack_px = 2;
/// What has just come into view cannot be compared.
constexpr int border_px = 8;
constexpr float gain_slack = 1.03F;

/// A frame's levels along a line, and beside it.
class Profile {
 public:
  Profile(const Frame& frame, const PixelReader& pixels, float gain, const Eigen::Vector2f& start,
          const Eigen::Vector2f& step, int count)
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

  [[nodiscard]] Eigen::Array4f beside(int index) const {
    return Eigen::Array4i(-slack_px, -1, 1, slack_px).unaryExpr([&](int aside) {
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

/// In levels, or `highest` if there is none above that.
float highest_new_ridge(const Profile& own, const Profile& other, float highest) {
  const auto count = static_cast<int>(own.levels.size());
  const auto change = [&](int at) {
    at = std::clamp(at, 0, count - 1);
    return own.levels[at] - other.levels[at];
  };
  for (int i = slack_px; i < count - slack_px; ++i) {
    // The cheapest tests come first, and nearly all places fail them.
    if (own.levels[i] - gain_slack * other.levels[i] <= highest) continue;
    float flanks = 255;
    for (const int away : {6, 20, 64})
      flanks = std::min(flanks, std::max({change(i - away), change(i + away), 0.0F}));
    const auto above = [&](float behind) { return own.levels[i] - gain_slack * behind - flanks; };
    const float along = other.levels.segment<2 * slack_px + 1>(i - slack_px).maxCoeff();
    if (above(along) > highest)
      highest = std::max(highest, above(std::max(along, other.beside(i).maxCoeff())));
  }
  return highest;
}

/// highest_new_ridge() for frames under a flickering lamp, whose levels cannot be compared. The
/// lamp's bands are wide and a stripe is narrow, so each frame's ridges are measured against its
/// own flanks. A line that shines by itself has a ridge in both frames, if of another height.
float highest_lone_ridge(const Profile& own, const Profile& other, float highest) {
  constexpr float shared_ridge_share = 0.2F;
  const auto count = static_cast<int>(own.levels.size());
  const auto flanks = [&](const Profile& profile, int at, int away) {
    return Eigen::Array2f(profile.levels[std::max(at - away, 0)],
                          profile.levels[std::min(at + away, count - 1)]);
  };
  for (int i = slack_px; i < count - slack_px; ++i) {
    for (const int away : {6, 12}) {
      const float height = own.levels[i] - flanks(own, i, away).maxCoeff();
      if (height <= highest) continue;
      const float others_height =
          std::max(other.levels[i], other.beside(i).maxCoeff()) - flanks(other, i, away).mean();
      if (others_height < shared_ridge_share * height) highest = height;
    }
  }
  return highest;
}

/// A frame that motion has blurred less than the other has new valleys as well as new ridges.
bool has_new_valley(const Profile& own, const Profile& other, float depth) {
  for (int i = slack_px; i < own.levels.size() - slack_px; ++i) {
    const float above = gain_slack * own.levels[i] + depth;
    if (other.levels[i] > above &&
        other.levels.segment<2 * slack_px + 1>(i - slack_px).minCoeff() > above &&
        other.beside(i).minCoeff() > above)
      return true;
  }
  return false;
}

/// The highest ridge that each frame has and the other has not.
struct NewRidges {
  float now = 0;
  float before = 0;

  [[nodiscard]] int sign(float ratio, float margin) const {
    return now > ratio * before + margin ? 1 : before > ratio * now + margin ? -1 : 0;
  }
};

struct FramePair {
  const Frame& before;
  const Frame& now;
  FrameFit fit = fit_frames(now, before);
  PixelReader before_pixels{before};
  PixelReader now_pixels{now};

  [[nodiscard]] bool flickers() const { return fit.flicker > 0; }

  /// Those of two profiles, or those `so_far` where they are higher.
  [[nodiscard]] NewRidges new_ridges(const Profile& is, const Profile& was,
                                     const NewRidges& so_far = {}) const {
    const auto highest = flickers() ? highest_lone_ridge : highest_new_ridge;
    return {highest(is, was, so_far.now), highest(was, is, so_far.before)};
  }

  /// On the row (axis 0) or the column (axis 1) that lies `across` pixels from the edge.
  [[nodiscard]] std::pair<Profile, Profile> profiles(int axis, int across) const {
    const int count = (axis == 0 ? now.size().width : now.size().height) - 2 * border_px;
    const Eigen::Vector2f step = Eigen::Vector2f::Unit(axis);
    const Eigen::Vector2f start = border_px * step + static_cast<float>(across) * step.reverse();
    // The dimmer frame is brought up, so that both clip alike.
    const float gain = flickers() ? 1 : fit.gain.mean();
    return {{now, now_pixels, std::max(1 / gain, 1.0F), start, step, count},
            {before, before_pixels, std::max(gain, 1.0F), moved_by(fit.motion, start),
             step + fit.motion.col(axis), count}};
  }

  [[nodiscard]] int vote(int axis, int across) const {
    const auto [is, was] = profiles(axis, across);
    const NewRidges ridges = new_ridges(is, was);
    if (flickers()) return ridges.sign(1.3F, 6);
    const int sign = ridges.sign(1.3F, 3);
    constexpr float valley_share = 0.35F;
    const bool is_sharper = sign > 0
                                ? has_new_valley(is, was, valley_share * ridges.now)
                                : sign < 0 && has_new_valley(was, is, valley_share * ridges.before);
    return is_sharper ? 0 : sign;
  }
};

}  // namespace

LightChange light_change(const Frame& before, const Frame& now) {
  const auto [width, height] = now.size();
  if (before.size() != now.size() || std::min(width, height) <= 2 * border_px) return {};
  const FramePair pair{before, now};
  LightChange change{.same_scene = pair.fit.share_changed < 0.25};

  // Motion makes new ridges in both frames alike; a stripe makes one on many lines of one frame.
  constexpr int lines = 24;
  int lead = 0;
  for (const int axis : {1, 0}) {
    int rises = 0;
    int falls = 0;
    for (int line = 0; line < lines; ++line) {
      const int sign = pair.vote(axis, (2 * line + 1) * (axis == 0 ? height : width) / (2 * lines));
      rises += sign > 0 ? 1 : 0;
      falls += sign < 0 ? 1 : 0;
    }
    lead += rises - falls;
    if (std::max(rises, falls) < 3 * std::min(rises, falls) + 5) continue;
    change.sign = change.leaning = rises > falls ? 1 : -1;
    return change;
  }

  constexpr int dot_px = 3;
  NewRidges highest;
  for (int row = border_px; row < height - border_px; row += dot_px) {
    const auto [is, was] = pair.profiles(0, row);
    highest = pair.new_ridges(is, was, highest);
  }
  change.sign = highest.sign(2, 15);
  change.leaning = change.sign != 0 || std::abs(lead) < 3 ? highest.sign(1.3F, 6)
                   : lead > 0                             ? 1
                                                          : -1;
  return change;
}

}  // namespace rangeline
