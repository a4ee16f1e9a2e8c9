#include "core/registration/motion.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include <Eigen/Geometry>
#include "core/image/pixel_format.hpp"
#include "core/image/pixel_reader.hpp"

namespace rangeline {
namespace {

constexpr int patch_px = 16;

constexpr int patches_across = 6;
constexpr int patches_down = 4;

template <int side>
using Square = std::array<std::array<std::uint8_t, side>, side>;
template <int reach_px>
using Costs = Eigen::Array<float, 2 * reach_px + 1, 2 * reach_px + 1>;
template <int reach_px>
using Window = Square<patch_px + 2 * reach_px>;

/// A frame's luma or green.
class Brightness {
 public:
  Brightness(const Frame& frame, float gain)
      : bytes_(frame.bytes().data()), deep_(frame.layout().format == PixelFormat::grey16) {
    const FrameLayout& layout = frame.layout();
    channel_ = sample_channel(layout, is_yuv(layout.format) || is_grey(layout.format) ? 0 : 1);
    scale_ = deep_ ? std::ldexp(gain, 8 - layout.grey16_bits) : gain;
  }

  template <int side>
  [[nodiscard]] Square<side> square_at(int left, int top) const {
    const std::uint8_t* const corner = bytes_ + channel_.at(left, top);
    const std::ptrdiff_t stride = channel_.stride;
    const std::ptrdiff_t pitch = channel_.pitch;
    for (int y = 0; y < side; ++y) {
      for (const int x : {0, side - 1}) __builtin_prefetch(corner + y * stride + x * pitch);
    }
    Square<side> square;
    for (int y = 0; y < side; ++y) {
      // Apart from the scaling, which compilers then do by vectors.
      std::array<std::uint16_t, side> row;
      const std::uint8_t* const first = corner + y * stride;
      if (deep_) {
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
  bool deep_;
  SampleChannel channel_;
  float scale_ = 0;
};

struct PatchMatch {
  Eigen::Vector3f place;  ///< From the frame's middle in its widths, and 1.
  Eigen::Vector2f shift_px;
  Eigen::Matrix2f information;  ///< An edge tells nothing of a move along itself.
};

template <int reach_px>
Costs<reach_px> costs_of(const Square<patch_px>& patch, const Window<reach_px>& window) {
  Costs<reach_px> costs;
  for (int dy = 0; dy <= 2 * reach_px; ++dy) {
    for (int dx = 0; dx <= 2 * reach_px; ++dx) {
      int sum = 0;
#pragma GCC unroll 8
      for (int y = 0; y < patch_px; y += 2) {
        // Compilers make one instruction of this.
        for (int x = 0; x < patch_px; ++x) sum += std::abs(patch[y][x] - window[y + dy][x + dx]);
      }
      costs(dx, dy) = static_cast<float>(sum);
    }
  }
  return costs;
}

/// To a fraction of a pixel, by Lucas and Kanade's step from the best whole shift.
template <int reach_px>
PatchMatch refined(const Square<patch_px>& patch, const Window<reach_px>& window, int dx, int dy) {
  Eigen::Matrix4f raw = Eigen::Matrix4f::Zero();
  for (int y = 1; y < patch_px - 1; ++y) {
    for (int x = 1; x < patch_px - 1; ++x) {
      const auto both = [&](int u, int v) { return patch[v][u] + window[v + dy][u + dx]; };
      const Eigen::Vector4f terms =
          Eigen::Vector4i(both(x + 1, y) - both(x - 1, y), both(x, y + 1) - both(x, y - 1),
                          4 * (patch[y][x] - window[y + dy][x + dx]), 1)
              .cast<float>();
      raw.noalias() += terms * terms.transpose();
    }
  }
  // Less their means, so that a change of brightness moves nothing.
  const Eigen::Matrix4f centred = raw - raw.col(3) * raw.row(3) / raw(3, 3);
  const Eigen::Matrix2f slopes = centred.topLeftCorner<2, 2>();
  const Eigen::Vector2f pull = centred.block<2, 1>(0, 2);
  const Eigen::Vector2f step =
      (slopes + Eigen::Matrix2f::Identity() * (1 + 0.01F * slopes.trace())).ldlt().solve(pull);
  const float residual = std::max(centred(2, 2) - step.dot(pull), 0.0F);
  const float misfit = residual + 16 * raw(3, 3);
  // Noise has slopes too, an eighth as large as the residual in these units. On a plain wall they
  // would vouch for whatever shift the noise happens to favour.
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix2f> axes;
  axes.computeDirect(slopes);
  const Eigen::Vector2f above_noise = (axes.eigenvalues().array() - 1.6F * residual / 8).max(0);
  const Eigen::Matrix2f true_slopes =
      axes.eigenvectors() * above_noise.asDiagonal() * axes.eigenvectors().transpose();
  return {{},
          Eigen::Vector2f(dx - reach_px, dy - reach_px) + step.cwiseMax(-1).cwiseMin(1),
          true_slopes / (misfit + 0.01F * slopes.trace())};
}

/// Patches that go their own way lose their say.
Motion affine_fit(const std::vector<PatchMatch>& matches, const Eigen::Vector2f& start_px) {
  using Unknowns = Eigen::Vector<float, 6>;
  Unknowns values;
  values << 0, 0, start_px.x(), 0, 0, start_px.y();
  for (const float leeway_px : {2.0F, 1.0F, 0.5F, 0.5F}) {
    // Where nothing tells otherwise, the picture has only shifted.
    Eigen::Matrix<float, 6, 6> information =
        Unknowns(0.02F, 0.02F, 0.001F, 0.02F, 0.02F, 0.001F).asDiagonal();
    Unknowns pull = Unknowns::Zero();
    for (const auto& [place, shift_px, own] : matches) {
      Eigen::Matrix<float, 2, 6> slopes = Eigen::Matrix<float, 2, 6>::Zero();
      slopes.block<1, 3>(0, 0) = slopes.block<1, 3>(1, 3) = place.transpose();
      const Eigen::Vector2f miss = shift_px - slopes * values;
      const float misfit = miss.dot(own * miss) / (own.trace() + 1e-6F) / (leeway_px * leeway_px);
      const Eigen::Matrix<float, 6, 2> weighted =
          slopes.transpose() * own / ((1 + misfit) * (1 + misfit));
      information += weighted * slopes;
      pull += weighted * shift_px;
    }
    values = information.ldlt().solve(pull);
  }
  return Motion::Map(values.data());
}

}  // namespace

template <int reach_px>
Motion motion_between(const Frame& from, const Frame& to, float gain) {
  constexpr int window_px = patch_px + 2 * reach_px;
  const auto [width, height] = from.size();
  const bool raw = from.layout().mosaic != Mosaic::none || to.layout().mosaic != Mosaic::none;
  if (raw || std::min(width, height) < 2 * window_px) return Motion::Zero();
  const Brightness first(from, 1);
  const Brightness second(to, gain);
  const Eigen::Vector2f middle(width / 2, height / 2);
  Costs<reach_px> distance;
  for (int i = 0; i < distance.size(); ++i)
    distance(i) = static_cast<float>(std::abs(i % distance.rows() - reach_px) +
                                     std::abs(i / distance.rows() - reach_px));
  Costs<reach_px> all = Costs<reach_px>::Zero();
  std::vector<PatchMatch> matches;
  for (int i = 0; i < patches_across * patches_down; ++i) {
    // Staggered, so that no two rows of patches share an upright edge.
    const int left = (width - window_px) *
                     (i % patches_across * patches_down + i / patches_across) /
                     (patches_across * patches_down - 1);
    const int top =
        (height - window_px) * (2 * (i / patches_across) + i % 2) / (2 * patches_down - 1);
    const auto patch = first.square_at<patch_px>(left + reach_px, top + reach_px);
    const auto window = second.square_at<window_px>(left, top);
    // Of shifts that are equally good, the least is meant.
    const Costs<reach_px> costs =
        costs_of<reach_px>(patch, window) * (1 + 0.002F * distance) + 0.1F * distance;
    int dx = 0;
    int dy = 0;
    all += costs / (costs.minCoeff(&dx, &dy) + 0.2F * costs.mean() + 100);
    matches.push_back(refined<reach_px>(patch, window, dx, dy));
    matches.back().place =
        ((Eigen::Vector2f(left + window_px / 2, top + window_px / 2) - middle) / width)
            .homogeneous();
  }
  int dx = 0;
  int dy = 0;
  all.minCoeff(&dx, &dy);
  Motion motion = affine_fit(matches, {dx - reach_px, dy - reach_px});
  motion.leftCols<2>() /= static_cast<float>(width);
  motion.col(2) -= motion.leftCols<2>() * middle;
  return motion;
}

template Motion motion_between<8>(const Frame&, const Frame&, float);
template Motion motion_between<16>(const Frame&, const Frame&, float);

}  // namespace rangeline
