// Estimates global motion by block matching. Each of 24 patches is matched by its sum of absolute
// differences (SAD) and refined by one Lucas-Kanade step. A robust affine fit then combines them.
#include "core/registration/motion.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/image/pixel_format.hpp"
#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

constexpr int patch_px = 16;
constexpr int patches_across = 6;
constexpr int patches_down = 4;

template <int side>
using PixelSquare = std::array<std::array<std::uint8_t, side>, side>;
/// A matching cost for each whole shift, indexed by (dx + reach_px, dy + reach_px).
template <int reach_px>
using ShiftCosts = Eigen::Array<float, 2 * reach_px + 1, 2 * reach_px + 1>;
/// The part of the second frame in which a patch is sought.
template <int reach_px>
using SearchWindow = PixelSquare<patch_px + 2 * reach_px>;

/// Reads squares of a frame's luma, or of its green for RGB, as 8-bit levels scaled by a gain.
class BrightnessReader {
 public:
  BrightnessReader(const Frame& frame, float gain)
      : bytes_(frame.bytes().data()), is_16_bit_(frame.layout().format == PixelFormat::grey16) {
    const FrameLayout& layout = frame.layout();
    channel_ = sample_channel(layout, is_yuv(layout.format) || is_grey(layout.format) ? 0 : 1);
    scale_ = is_16_bit_ ? std::ldexp(gain, 8 - layout.grey16_bits) : gain;
  }

  template <int side>
  [[nodiscard]] PixelSquare<side> square_at(int left, int top) const {
    const std::uint8_t* const corner = bytes_ + channel_.at(left, top);
    const std::ptrdiff_t stride = channel_.stride;
    const std::ptrdiff_t pitch = channel_.pitch;
    for (int y = 0; y < side; ++y) {
      for (const int x : {0, side - 1}) __builtin_prefetch(corner + y * stride + x * pitch);
    }
    PixelSquare<side> square;
    for (int y = 0; y < side; ++y) {
      // Gathering the row in a loop of its own lets the compiler vectorise the scaling.
      std::array<std::uint16_t, side> row;
      const std::uint8_t* const first = corner + y * stride;
      if (is_16_bit_) {
        std::memcpy(row.data(), first, sizeof row);
      } else {
#pragma GCC unroll 8
        for (int x = 0; x < side; ++x) row[x] = first[x * pitch];
      }
      for (int x = 0; x < side; ++x)
        square[y][x] = static_cast<std::uint8_t>(
            std::min(static_cast<int>(static_cast<float>(row[x]) * scale_), 255));
    }
    return square;
  }

 private:
  const std::uint8_t* bytes_;
  bool is_16_bit_;
  SampleChannel channel_;
  float scale_ = 0;
};

/// How far one patch has moved.
struct PatchMatch {
  Eigen::Vector3f position;  ///< (x, y, 1), in frame widths from the frame's centre.
  Eigen::Vector2f shift_px;
  /// The weight of `shift_px`, as an inverse covariance. It is 0 along an edge, because an edge
  /// looks the same after a shift along itself.
  Eigen::Matrix2f information;
};

/// Returns the SAD for every whole shift. Only every second row is compared, for speed.
template <int reach_px>
ShiftCosts<reach_px> sad_costs(const PixelSquare<patch_px>& patch,
                               const SearchWindow<reach_px>& window) {
  ShiftCosts<reach_px> costs;
  for (int dy = 0; dy <= 2 * reach_px; ++dy) {
    for (int dx = 0; dx <= 2 * reach_px; ++dx) {
      int sum = 0;
#pragma GCC unroll 8
      for (int y = 0; y < patch_px; y += 2) {
        // Compilers turn this loop into a single SAD instruction.
        for (int x = 0; x < patch_px; ++x) sum += std::abs(patch[y][x] - window[y + dy][x + dx]);
      }
      costs(dx, dy) = static_cast<float>(sum);
    }
  }
  return costs;
}

/// Refines the best whole shift, whose index is (dx, dy), by one Lucas-Kanade step. The caller
/// fills in the match's position.
template <int reach_px>
PatchMatch refine_match(const PixelSquare<patch_px>& patch, const SearchWindow<reach_px>& window,
                        int dx, int dy) {
  // Sum the outer products of (x gradient, y gradient, difference, 1). The gradients are central
  // differences summed over both frames, so they are 4 times too large, and the difference is
  // scaled to match.
  Eigen::Matrix4f moments = Eigen::Matrix4f::Zero();
  for (int y = 1; y < patch_px - 1; ++y) {
    for (int x = 1; x < patch_px - 1; ++x) {
      const auto sum_of_both = [&](int u, int v) { return patch[v][u] + window[v + dy][u + dx]; };
      const Eigen::Vector4f terms = Eigen::Vector4i(sum_of_both(x + 1, y) - sum_of_both(x - 1, y),
                                                    sum_of_both(x, y + 1) - sum_of_both(x, y - 1),
                                                    4 * (patch[y][x] - window[y + dy][x + dx]), 1)
                                        .cast<float>();
      moments.noalias() += terms * terms.transpose();
    }
  }
  // Subtract the means, so that an offset in brightness does not look like a shift.
  const Eigen::Matrix4f centred = moments - moments.col(3) * moments.row(3) / moments(3, 3);
  const Eigen::Matrix2f structure_tensor = centred.topLeftCorner<2, 2>();
  const Eigen::Vector2f right_side = centred.block<2, 1>(0, 2);
  // Damping, as a share of the gradients' energy, keeps the step finite along an edge.
  constexpr float damping = 0.01F;
  const Eigen::Vector2f step =
      (structure_tensor + Eigen::Matrix2f::Identity() * (1 + damping * structure_tensor.trace()))
          .ldlt()
          .solve(right_side);
  const float residual = std::max(centred(2, 2) - step.dot(right_side), 0.0F);
  // No match counts as better than an error of one level in each pixel, which is 4² here.
  constexpr float min_squared_error = 16;
  const float misfit = residual + min_squared_error * moments(3, 3);
  // Noise has gradients too, whose energy is an eighth of the residual in these units. On a plain
  // wall they would give weight to a random shift, so they are subtracted with a safety factor.
  constexpr float noise_safety_factor = 1.6F;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix2f> axes;
  axes.computeDirect(structure_tensor);
  const Eigen::Vector2f above_noise =
      (axes.eigenvalues().array() - noise_safety_factor * residual / 8).max(0);
  const Eigen::Matrix2f signal_tensor =
      axes.eigenvectors() * above_noise.asDiagonal() * axes.eigenvectors().transpose();
  return {{},
          Eigen::Vector2f(dx - reach_px, dy - reach_px) + step.cwiseMax(-1).cwiseMin(1),
          signal_tensor / (misfit + damping * structure_tensor.trace())};
}

/// Fits an affine motion to the patches' shifts by iteratively reweighted least squares, starting
/// from the translation `start_px`. Geman-McClure weights with a shrinking scale discount patches
/// that disagree, such as those on a moving object. The result is in the units of PatchMatch.
Motion affine_fit(const std::vector<PatchMatch>& matches, const Eigen::Vector2f& start_px) {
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
      Eigen::Matrix<float, 2, 6> jacobian = Eigen::Matrix<float, 2, 6>::Zero();
      jacobian.block<1, 3>(0, 0) = jacobian.block<1, 3>(1, 3) = position.transpose();
      const Eigen::Vector2f error_px = shift_px - jacobian * values;
      const float misfit = error_px.dot(match_information * error_px) /
                           (match_information.trace() + 1e-6F) /
                           (outlier_scale_px * outlier_scale_px);
      const Eigen::Matrix<float, 6, 2> weighted =
          jacobian.transpose() * match_information / ((1 + misfit) * (1 + misfit));
      information += weighted * jacobian;
      right_side += weighted * shift_px;
    }
    values = information.ldlt().solve(right_side);
  }
  return Motion::Map(values.data());
}

}  // namespace

template <int reach_px>
Motion motion_between(const Frame& from, const Frame& to, float gain) {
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
  ShiftCosts<reach_px> total_costs = ShiftCosts<reach_px>::Zero();
  std::vector<PatchMatch> matches;
  for (int i = 0; i < patches_across * patches_down; ++i) {
    // The patches are staggered, so that one vertical edge cannot run through a column of them.
    const int left = (width - window_px) *
                     (i % patches_across * patches_down + i / patches_across) /
                     (patches_across * patches_down - 1);
    const int top =
        (height - window_px) * (2 * (i / patches_across) + i % 2) / (2 * patches_down - 1);
    const auto patch = first.square_at<patch_px>(left + reach_px, top + reach_px);
    const auto window = second.square_at<window_px>(left, top);
    // A small penalty on a shift's length makes the shortest of equally good shifts win.
    constexpr float relative_penalty_per_px = 0.002F;
    constexpr float penalty_per_px = 0.1F;
    const ShiftCosts<reach_px> costs =
        sad_costs<reach_px>(patch, window) * (1 + relative_penalty_per_px * distance) +
        penalty_per_px * distance;
    int dx = 0;
    int dy = 0;
    // The best shift of all patches together starts the affine fit. Each patch's costs are
    // normalised, so that neither a patch of high contrast nor a blank patch dominates the total.
    constexpr float mean_cost_weight = 0.2F;
    constexpr float noise_cost = 100;
    total_costs +=
        costs / (costs.minCoeff(&dx, &dy) + mean_cost_weight * costs.mean() + noise_cost);
    matches.push_back(refine_match<reach_px>(patch, window, dx, dy));
    matches.back().position =
        ((Eigen::Vector2f(left + window_px / 2, top + window_px / 2) - middle) / width)
            .homogeneous();
  }
  int dx = 0;
  int dy = 0;
  total_costs.minCoeff(&dx, &dy);
  Motion motion = affine_fit(matches, {dx - reach_px, dy - reach_px});
  // Convert from frame widths around the centre to pixel coordinates.
  motion.leftCols<2>() /= static_cast<float>(width);
  motion.col(2) -= motion.leftCols<2>() * middle;
  return motion;
}

template Motion motion_between<8>(const Frame&, const Frame&, float);
template Motion motion_between<16>(const Frame&, const Frame&, float);

}  // namespace rangeline
