// Estimates global motion by block matching. Each of 24 patches is matched by its sum of absolute
// differences (SAD) and refined by one Lucas-Kanade step. A robust affine fit then combines them.
#include "core/registration/motion.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <type_traits>

#include "core/image/pixel_format.hpp"
#include "core/image/pixel_reader.hpp"
#include "core/registration/patch_match.hpp"

namespace rangeline {
namespace {

constexpr int patches_across = 6;
constexpr int patches_down = 4;
constexpr int patch_count = patches_across * patches_down;

/// Reads squares of a frame's luma, or of its green for RGB, as 8-bit levels scaled by a gain.
class BrightnessReader {
 public:
  BrightnessReader(const Frame& frame, float gain)
      : bytes_(frame.bytes().data()), is_16_bit_(frame.layout().format == PixelFormat::grey16) {
    const FrameLayout& layout = frame.layout();
    channel_ = sample_channel(layout, is_yuv(layout.format) || is_grey(layout.format) ? 0 : 1);
    scale_ = is_16_bit_ ? std::ldexp(gain, 8 - layout.grey16_bits) : gain;
  }

  /// Starts to load `width` pixels of a row into the cache.
  [[gnu::always_inline]] void prefetch(int x, int y, int width) const {
    constexpr int cache_line_bytes = 64;
    const std::uint8_t* const row = bytes_ + channel_.at(x, y);
    const int last = (width - 1) * channel_.pitch;
    for (int byte = 0; byte < last; byte += cache_line_bytes) __builtin_prefetch(row + byte);
    __builtin_prefetch(row + last);
  }

  template <int side>
  [[nodiscard]] PixelSquare<side> square_at(const Eigen::Vector2i& corner) const {
    const std::uint8_t* const first = bytes_ + channel_.at(corner.x(), corner.y());
    const std::ptrdiff_t stride = channel_.stride;
    const std::ptrdiff_t pitch = channel_.pitch;
    if (is_16_bit_) {
      std::array<std::uint16_t, std::size_t{side} * side> levels;
      for (int y = 0; y < side; ++y)
        std::memcpy(&levels[y * side], first + y * stride, side * sizeof levels[0]);
      return scaled<side>(levels, scale_);
    }
    PixelSquare<side> square;
    for (int y = 0; y < side; ++y) {
      const std::uint8_t* const row = first + y * stride;
      std::uint8_t* const levels = &square[y * side];
      // A pitch that is known to the compiler saves an addition for each pixel.
      const auto gather = [&](auto row_pitch) {
#pragma GCC unroll 48
        for (int x = 0; x < side; ++x) levels[x] = row[x * row_pitch];
      };
      switch (pitch) {
        case 1: std::memcpy(levels, row, side); break;
        case 2: gather(std::integral_constant<int, 2>()); break;
        case 3: gather(std::integral_constant<int, 3>()); break;
        default: gather(pitch);
      }
    }
    return scale_ == 1 ? square : scaled<side>(square, scale_);
  }

 private:
  template <int side>
  static PixelSquare<side> scaled(const auto& levels, float scale) {
    PixelSquare<side> square;
    for (std::size_t i = 0; i < square.size(); ++i) {
      square[i] = static_cast<std::uint8_t>(
          std::min(static_cast<int>(static_cast<float>(levels[i]) * scale), 255));
    }
    return square;
  }

  const std::uint8_t* bytes_;
  bool is_16_bit_;
  SampleChannel channel_;
  float scale_ = 0;
};

/// Returns the top left of a patch's search window. The patches are staggered, so that one vertical
/// edge cannot run through a column of them.
Eigen::Vector2i window_corner(int index, int window_px, Size size) {
  const int column = index % patches_across;
  const int row = index / patches_across;
  return {(size.width - window_px) * (column * patches_down + row) / (patch_count - 1),
          (size.height - window_px) * (2 * row + index % 2) / (2 * patches_down - 1)};
}

/// Requests the rows from `row` up to `end` of the window at `corner`, and a share of its patch.
/// GCC deletes calls of a function that only prefetches, unless it inlines them first.
template <int reach_px>
[[gnu::always_inline]] inline void prefetch_rows(const BrightnessReader& first,
                                                 const BrightnessReader& second,
                                                 const Eigen::Vector2i& corner, int row, int end) {
  constexpr int window_px = patch_px + 2 * reach_px;
  for (; row < end && row < window_px; ++row) {
    second.prefetch(corner.x(), corner.y() + row, window_px);
    if (row % 2 == 0 && row < 2 * patch_px)
      first.prefetch(corner.x() + reach_px, corner.y() + reach_px + row / 2, patch_px);
  }
}

/// Returns the indices of the first of the least costs. This is several times as fast as Eigen's
/// minCoeff() with indices, which is not vectorised.
template <int reach_px>
Eigen::Vector2i cheapest_shift(const ShiftCosts<reach_px>& costs) {
  const auto index = static_cast<int>(
      std::find(costs.data(), costs.data() + costs.size() - 1, costs.minCoeff()) - costs.data());
  return {index % (2 * reach_px + 1), index / (2 * reach_px + 1)};
}

/// Fits an affine motion to the patches' shifts by iteratively reweighted least squares, starting
/// from the translation `start_px`. Geman-McClure weights with a shrinking scale discount patches
/// that disagree, such as those on a moving object. The result is in the units of PatchMatch.
Motion affine_fit(std::span<const PatchMatch> matches, const Eigen::Vector2f& start_px) {
  using Unknowns = Eigen::Vector<float, 6>;
  Unknowns values;
  values << 0, 0, start_px.x(), 0, 0, start_px.y();
  for (const float outlier_scale_px : {2.0F, 1.0F, 0.5F, 0.5F}) {
    // A weak prior pulls every term towards 0. It acts more on rotation, scale and shear than on
    // translation, so a picture with little texture is taken only to have shifted.
    constexpr float linear_prior = 0.02F;
    constexpr float shift_prior = 0.001F;
    Eigen::Matrix<float, 6, 6> information =
        Unknowns(linear_prior, linear_prior, shift_prior, linear_prior, linear_prior, shift_prior)
            .asDiagonal();
    Unknowns right_side = Unknowns::Zero();
    for (const auto& [position, shift_px, match_information] : matches) {
      const Eigen::Vector2f error_px = shift_px - Motion::Map(values.data()) * position;
      const float misfit = error_px.dot(match_information * error_px) /
                           (match_information.trace() + 1e-6F) /
                           (outlier_scale_px * outlier_scale_px);
      const Eigen::Matrix2f weight = match_information / ((1 + misfit) * (1 + misfit));
      const Eigen::Matrix3f outer = position * position.transpose();
      // The solver reads only the lower triangle.
      information.topLeftCorner<3, 3>() += weight(0, 0) * outer;
      information.bottomLeftCorner<3, 3>() += weight(1, 0) * outer;
      information.bottomRightCorner<3, 3>() += weight(1, 1) * outer;
      Motion::Map(right_side.data()) += weight * shift_px * position.transpose();
    }
    values = information.ldlt().solve(right_side);
  }
  return Motion::Map(values.data());
}

}  // namespace

template <int reach_px>
Motion motion_between(const Frame& from, const Frame& to, float gain, Addresses read_next) {
  constexpr int window_px = patch_px + 2 * reach_px;
  const auto [width, height] = from.size();
  const bool is_mosaic = from.layout().mosaic != Mosaic::none || to.layout().mosaic != Mosaic::none;
  if (is_mosaic || std::min(width, height) < 2 * window_px) return Motion::Zero();
  const BrightnessReader first(from, 1);
  const BrightnessReader second(to, gain);
  const Eigen::Vector2f middle(width / 2, height / 2);
  // The city-block length of each shift, in pixels.
  ShiftCosts<reach_px> distance;
  for (int i = 0; i < distance.size(); ++i)
    distance(i) = static_cast<float>(std::abs(i % distance.rows() - reach_px) +
                                     std::abs(i / distance.rows() - reach_px));
  // A small penalty on a shift's length makes the shortest of equally good shifts win.
  constexpr float relative_penalty_per_px = 0.002F;
  constexpr float penalty_per_px = 0.1F;
  const ShiftCosts<reach_px> penalty_factors = 1 + relative_penalty_per_px * distance;
  const ShiftCosts<reach_px> penalties = penalty_per_px * distance;
  ShiftCosts<reach_px> total_costs = ShiftCosts<reach_px>::Zero();
  const Eigen::Vector2i reach(reach_px, reach_px);
  prefetch_rows<reach_px>(first, second, window_corner(0, window_px, from.size()), 0, window_px);
  const std::size_t extras_per_step = read_next.size() / (patch_count * (2 * reach_px + 1)) + 1;
  std::size_t extra = 0;
  std::array<PatchMatch, patch_count> matches;
  for (int i = 0; i < patch_count; ++i) {
    const Eigen::Vector2i corner = window_corner(i, window_px, from.size());
    const Eigen::Vector2i next =
        window_corner(std::min(i + 1, patch_count - 1), window_px, from.size());
    const Patch patch = first.square_at<patch_px>(corner + reach);
    const SearchWindow<reach_px> window = second.square_at<window_px>(corner);
    ShiftSums<reach_px> sums;
    for (int dx = 0; dx <= 2 * reach_px; ++dx) {
      // A new frame is in no cache. A processor can wait for only about a dozen cache lines at
      // once, so the next patch is requested a few rows at a time, while this one is matched.
      prefetch_rows<reach_px>(first, second, next, 2 * dx, 2 * dx + 2);
      for (std::size_t k = 0; k < extras_per_step && extra < read_next.size(); ++k)
        __builtin_prefetch(read_next[extra++]);
      set_sads<reach_px>(patch, window, dx, sums);
    }
    const ShiftCosts<reach_px> costs = sums.template cast<float>() * penalty_factors + penalties;
    const Eigen::Vector2i best = cheapest_shift<reach_px>(costs);
    // The best shift of all patches together starts the affine fit. Each patch's costs are
    // normalised, so that neither a patch of high contrast nor a blank patch dominates the total.
    constexpr float mean_cost_weight = 0.2F;
    constexpr float noise_cost = 100;
    total_costs +=
        costs * (1 / (costs(best.x(), best.y()) + mean_cost_weight * costs.mean() + noise_cost));
    matches[i] = refine_match(
        patch, packed_rows<patch_px>(&window[best.y() * window_px + best.x()], window_px),
        (best - reach).cast<float>());
    matches[i].position =
        (((corner.array() + window_px / 2).matrix().cast<float>() - middle) / width).homogeneous();
  }
  const Eigen::Vector2i start_px = cheapest_shift<reach_px>(total_costs) - reach;
  Motion motion = affine_fit(matches, start_px.cast<float>());
  // Convert from frame widths around the centre to pixel coordinates.
  motion.leftCols<2>() /= static_cast<float>(width);
  motion.col(2) -= motion.leftCols<2>() * middle;
  return motion;
}

template Motion motion_between<8>(const Frame&, const Frame&, float, Addresses);
template Motion motion_between<16>(const Frame&, const Frame&, float, Addresses);

}  // namespace rangeline
