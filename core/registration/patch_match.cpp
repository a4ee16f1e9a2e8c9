#include "core/registration/patch_match.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>

namespace rangeline {
namespace {

/// A value for each pixel of a patch, without its first and last rows.
constexpr int inner_pixels = patch_px * (patch_px - 2);
using InnerValues = std::array<std::int16_t, inner_pixels>;

/// It is 0 in the first and last columns, which have no gradient, and otherwise 1.
constexpr InnerValues has_gradient = [] {
  InnerValues values{};
  for (int i = 0; i < inner_pixels; ++i) values.at(i) = (i + 1) % patch_px > 1 ? 1 : 0;
  return values;
}();

int sum_of_products(const InnerValues& a, const InnerValues& b) {
  int sum = 0;
#pragma GCC unroll 4
  for (int i = 0; i < inner_pixels; ++i) sum += a[i] * b[i];
  return sum;
}

/// Sums the outer products of (x gradient, y gradient, difference, 1). The gradients are central
/// differences summed over both frames, so they are 4 times too large, and the difference is
/// scaled to match.
Eigen::Matrix4f gradient_moments(const Patch& patch, const Patch& found) {
  std::array<InnerValues, 4> terms;
  const auto both = [&](int at) { return patch[at] + found[at]; };
  for (int i = 0; i < inner_pixels; ++i) {
    const int at = i + patch_px;
    const auto inside = [&](int value) {
      return static_cast<std::int16_t>(value * has_gradient[i]);
    };
    terms[0][i] = inside(both(at + 1) - both(at - 1));
    terms[1][i] = inside(both(at + patch_px) - both(at - patch_px));
    terms[2][i] = inside(4 * (patch[at] - found[at]));
  }
  terms[3] = has_gradient;
  Eigen::Matrix4f moments;
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b <= a; ++b)
      moments(a, b) = moments(b, a) = static_cast<float>(sum_of_products(terms[a], terms[b]));
  }
  return moments;
}

}  // namespace

PatchMatch refine_match(const Patch& patch, const Patch& found, const Eigen::Vector2f& shift_px) {
  const Eigen::Matrix4f moments = gradient_moments(patch, found);
  // Subtract the means, so that an offset in brightness does not look like a shift.
  const Eigen::Matrix4f centred = moments - moments.col(3) * moments.row(3) / moments(3, 3);
  const Eigen::Matrix2f structure_tensor = centred.topLeftCorner<2, 2>();
  const Eigen::Vector2f right_side = centred.block<2, 1>(0, 2);
  // Damping, as a share of the gradients' energy, keeps the step finite along an edge.
  constexpr float damping = 0.01F;
  const Eigen::Vector2f step =
      (structure_tensor + Eigen::Matrix2f::Identity() * (1 + damping * structure_tensor.trace()))
          .inverse() *
      right_side;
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
          shift_px + step.cwiseMax(-1).cwiseMin(1),
          signal_tensor / (misfit + damping * structure_tensor.trace())};
}

}  // namespace rangeline
