#include "calib/methods/scene_motion.hpp"

#include <opencv2/imgproc.hpp>

#include "core/media/convert.hpp"

namespace rangeline::calib {
namespace {

constexpr int tile_px = 12;
constexpr int tile_columns = 8;
constexpr int tile_rows = 6;

/// Returns a tile without the mean of each of its rows. That also removes a level stripe, and the
/// bands of a flickering lamp.
Eigen::ArrayXXf texture_in(const Thumbnail& thumbnail, int row, int column) {
  const Eigen::ArrayXXf tile = thumbnail.block(Eigen::Index{row} * tile_px,
                                               Eigen::Index{column} * tile_px, tile_px, tile_px);
  const Eigen::ArrayXXf level = tile.colwise() - tile.rowwise().mean();
  // Vignetting is a slope along the rows, and stays where it is when the camera moves.
  const Eigen::Array<float, 1, tile_px> ramp = Eigen::Array<float, 1, tile_px>::LinSpaced(-1, 1);
  const float slope = (level.rowwise() * ramp).sum() / (tile_px * ramp.square().sum());
  return level.rowwise() - slope * ramp;
}

}  // namespace

Thumbnail thumbnail_of(const Frame& frame) {
  const Frame bgr = to_bgr(frame);
  cv::Mat grey;
  cv::cvtColor(as_mat(bgr), grey, cv::COLOR_BGR2GRAY);
  grey.convertTo(grey, CV_32F);
  cv::resize(grey, grey, {tile_columns * tile_px, tile_rows * tile_px}, 0, 0, cv::INTER_AREA);
  using RowMajor = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return RowMajor::Map(grey.ptr<float>(), grey.rows, grey.cols);
}

bool camera_has_moved(const Thumbnail& before, const Thumbnail& after) {
  constexpr float least_contrast_levels = 1.5F;  // RMS. Less than that may be noise.
  constexpr float least_unchanged_correlation = 0.6F;
  constexpr int fewest_textured_tiles = 6;
  int textured = 0;
  Eigen::Array<int, tile_columns, 1> changed = Eigen::Array<int, tile_columns, 1>::Zero();
  for (int row = 0; row < tile_rows; ++row) {
    for (int column = 0; column < tile_columns; ++column) {
      const Eigen::ArrayXXf a = texture_in(before, row, column);
      const Eigen::ArrayXXf b = texture_in(after, row, column);
      const float contrast_a = std::sqrt(a.square().mean());
      const float contrast_b = std::sqrt(b.square().mean());
      if (std::min(contrast_a, contrast_b) < least_contrast_levels) continue;
      ++textured;
      if ((a * b).mean() < least_unchanged_correlation * contrast_a * contrast_b) ++changed[column];
    }
  }

  return textured >= fewest_textured_tiles && 3 * changed.sum() > textured &&
         2 * (changed > 0).count() > tile_columns;
}

}  // namespace rangeline::calib
