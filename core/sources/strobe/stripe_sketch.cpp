#include "core/sources/strobe/stripe_sketch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <tuple>

#include "core/base/averages.hpp"
#include "core/sources/strobe/level_profile.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {
namespace {

/// Lines 0 to 31 are rows, and lines 32 to 63 are columns.
constexpr int sketch_lines_per_axis = 32;
/// Two ridges on one line that are closer than this are the same ridge.
constexpr float same_ridge_px = 6;
/// A ridge is left out if it is lower than this fraction of a comparable one.
constexpr float faint_ridge_share = 0.25F;

/// Returns the height that a ridge needs to stand out from the noise of two profiles.
float least_ridge_height(const LevelProfile& own, const LevelProfile& other) {
  constexpr float least_levels = 5;
  constexpr float noise_multiple = 4;
  constexpr int sample_step_px = 4;
  // Differences between neighbouring samples leave out a broad change of light.
  const Eigen::ArrayXf change = own.levels - other.levels;
  std::vector<double> noise{0};
  for (int i = sample_step_px; i < change.size(); i += sample_step_px)
    noise.push_back(std::abs(change[i] - change[i - sample_step_px]));
  return std::max(least_levels, noise_multiple * static_cast<float>(median(std::move(noise))));
}

/// Whether a profile falls away on both sides of a place. An edge that has moved between two frames
/// also adds a narrow band of light, but falls away on one side only.
bool is_crest(const LevelProfile& profile, int index, float height) {
  constexpr float least_height_share = 0.5F;
  const auto level = [&](int at) {
    return profile.levels[std::clamp<Eigen::Index>(at, 0, profile.levels.size() - 1)];
  };
  return std::ranges::any_of(std::array{4, 8, 16, 32}, [&](int flank_px) {
    return level(index) - std::max(level(index - flank_px), level(index + flank_px)) >=
           least_height_share * height;
  });
}

/// Sums the light that `pair.now` adds across a ridge. The sum includes the flanks, which keep
/// their colour even if the core is saturated.
Eigen::Vector3f light_added_at(const RegisteredFrames& pair, const Eigen::Vector2f& pixel,
                               int axis) {
  constexpr int reach_px = 8;
  const auto rgb_at = [&](const PixelReader& pixels, const Eigen::Vector2f& at) {
    return pixels.rgb(
        std::clamp(static_cast<int>(std::lround(at.x())), 0, pair.now.size().width - 1),
        std::clamp(static_cast<int>(std::lround(at.y())), 0, pair.now.size().height - 1));
  };
  Eigen::Array3f sum = Eigen::Array3f::Zero();
  for (int away = -reach_px; away <= reach_px; ++away) {
    const Eigen::Vector2f at = pixel + static_cast<float>(away) * Eigen::Vector2f::Unit(axis);
    sum += rgb_at(pair.now_pixels, at) -
           (pair.fit.gain * rgb_at(pair.before_pixels, moved_by(pair.fit.motion, at))).min(255);
  }
  return sum;
}

/// Returns the highest new ridges of `pair.now` on one line.
StripeSketch sketch_line(const RegisteredFrames& pair, int line) {
  const int axis = line / sketch_lines_per_axis;
  const int extent_px = axis == 0 ? pair.now.size().height : pair.now.size().width;
  const int across =
      (2 * (line % sketch_lines_per_axis) + 1) * extent_px / (2 * sketch_lines_per_axis);
  const auto [own, other] = pair.profiles(axis, across);
  const float least = least_ridge_height(own, other);

  StripeSketch ridges;
  float last_px = -INFINITY;
  pair.visit_new_ridges(own, other, least, [&](int index, float height) {
    if (!is_crest(own, index, height)) return least;
    Eigen::Vector2f pixel;
    pixel[axis] = static_cast<float>(index + uncompared_border_px);
    pixel[1 - axis] = static_cast<float>(across);
    const SketchPoint point{line, pixel, height, Eigen::Vector3f::Zero()};
    if (pixel[axis] - std::exchange(last_px, pixel[axis]) > same_ridge_px) ridges.push_back(point);
    if (height > ridges.back().height) ridges.back() = point;
    return least;
  });
  std::ranges::sort(ridges, std::greater(), &SketchPoint::height);
  // Each laser of a rig may cross the line.
  while (ridges.size() > Laser::most ||
         (!ridges.empty() && ridges.back().height < faint_ridge_share * ridges.front().height))
    ridges.pop_back();
  for (SketchPoint& ridge : ridges) ridge.added_rgb = light_added_at(pair, ridge.pixel, axis);
  return ridges;
}

}  // namespace

StripeSketch sketch_new_light(const Frame& frame, const Frame& other) {
  const auto [width, height] = frame.size();
  if (other.size() != frame.size() || std::min(width, height) <= 2 * uncompared_border_px)
    return {};
  const RegisteredFrames pair{other, frame};
  StripeSketch sketch;
  for (int line = 0; line < 2 * sketch_lines_per_axis; ++line)
    std::ranges::copy(sketch_line(pair, line), std::back_inserter(sketch));
  return sketch;
}

StripeSketch common_points(const StripeSketch& a, const StripeSketch& b) {
  StripeSketch common;
  for (const SketchPoint& point : a) {
    const auto same = std::ranges::find_if(b, [&](const SketchPoint& other) {
      return other.line == point.line && (other.pixel - point.pixel).norm() <= same_ridge_px;
    });
    if (same != b.end()) common.push_back(same->height < point.height ? *same : point);
  }
  return common;
}

StripeSketch without_stray_points(const StripeSketch& sketch, Size frame_size) {
  constexpr std::size_t least_points = 5;
  // A stripe that is steeper than this against the rows is followed on the columns instead.
  constexpr float steepest_slope = 1.2F;
  StripeSketch kept;
  std::ranges::copy_if(sketch, std::back_inserter(kept), [&](const SketchPoint& point) {
    const int axis = point.line / sketch_lines_per_axis;
    const float pitch_px = static_cast<float>(axis == 0 ? frame_size.height : frame_size.width) /
                           sketch_lines_per_axis;
    return std::ranges::any_of(sketch, [&](const SketchPoint& other) {
      return std::abs(other.line - point.line) == 1 && other.line / sketch_lines_per_axis == axis &&
             std::abs(other.pixel[axis] - point.pixel[axis]) <= steepest_slope * pitch_px;
    });
  });
  if (kept.size() < least_points) return {};
  std::ranges::sort(kept, std::greater(), &SketchPoint::height);
  const float least_height = faint_ridge_share * kept[least_points - 1].height;
  std::erase_if(kept, [&](const SketchPoint& point) { return point.height < least_height; });
  return kept;
}

float strength_of(const StripeSketch& stripe) {
  float sum = 0;
  for (const SketchPoint& point : stripe) sum += point.height;
  return sum;
}

float stripe_distance_px(const StripeSketch& a, const StripeSketch& b) {
  const auto& [shorter, longer] = a.size() <= b.size() ? std::tie(a, b) : std::tie(b, a);
  if (shorter.empty()) return INFINITY;
  std::vector<double> distances_px;
  for (const SketchPoint& point : shorter) {
    float nearest_px = INFINITY;
    for (const SketchPoint& other : longer)
      nearest_px = std::min(nearest_px, (other.pixel - point.pixel).norm());
    distances_px.push_back(nearest_px);
  }
  return static_cast<float>(median(std::move(distances_px)));
}

}  // namespace rangeline
