#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

/// Finds one patch of a frame in a window of another frame. The loops over pixels have fixed
/// lengths and run over contiguous integers, so that compilers vectorise them for any processor.
namespace rangeline {

inline constexpr int patch_px = 16;

/// A square of 8-bit levels, row after row.
template <int side>
using PixelSquare = std::array<std::uint8_t, std::size_t{side} * side>;
using Patch = PixelSquare<patch_px>;
/// The part of the second frame in which a patch is sought.
template <int reach_px>
using SearchWindow = PixelSquare<patch_px + 2 * reach_px>;
/// A matching cost for each whole shift, indexed by (dx + reach_px, dy + reach_px).
template <int reach_px>
using ShiftCosts = Eigen::Array<float, 2 * reach_px + 1, 2 * reach_px + 1>;
template <int reach_px>
using ShiftSums = Eigen::Array<int, 2 * reach_px + 1, 2 * reach_px + 1>;

/// How far one patch has moved.
struct PatchMatch {
  Eigen::Vector3f position;  ///< (x, y, 1), in frame widths from the frame's centre.
  Eigen::Vector2f shift_px;
  /// The weight of `shift_px`, as an inverse covariance. It is 0 along an edge, because an edge
  /// looks the same after a shift along itself.
  Eigen::Matrix2f information;
};

/// Returns `rows` rows of a patch's width, which lie `stride` bytes apart, without the gaps.
template <int rows>
auto packed_rows(const std::uint8_t* first, std::ptrdiff_t stride) {
  alignas(patch_px) std::array<std::uint8_t, std::size_t{rows} * patch_px> packed;
#pragma GCC unroll 16
  for (std::ptrdiff_t y = 0; y < rows; ++y)
    std::memcpy(&packed[y * patch_px], first + y * stride, patch_px);
  return packed;
}

/// Sets the sums of absolute differences (SAD) for all the shifts whose first index is `dx`. Only
/// every second row is compared, for speed.
template <int reach_px>
void set_sads(const Patch& patch, const SearchWindow<reach_px>& window, int dx,
              ShiftSums<reach_px>& sums) {
  constexpr int window_px = patch_px + 2 * reach_px;
  const auto compared = packed_rows<patch_px / 2>(patch.data(), 2 * patch_px);
  for (int parity = 0; parity < 2; ++parity) {
    // Once the rows are packed, each sum is one loop of SAD instructions, with one reduction.
    const auto rows = packed_rows<window_px / 2>(&window[parity * window_px + dx], 2 * window_px);
    const std::uint8_t* shifted = rows.data();
    for (int dy = parity; dy <= 2 * reach_px; dy += 2, shifted += patch_px) {
      int sum = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < compared.size(); ++i) sum += std::abs(compared[i] - shifted[i]);
      sums(dx, dy) = sum;
    }
  }
}

/// Refines a whole shift by one Lucas-Kanade step. `found` is the part of the second frame at that
/// shift. The caller fills in the match's position.
PatchMatch refine_match(const Patch& patch, const Patch& found, const Eigen::Vector2f& shift_px);

}  // namespace rangeline
