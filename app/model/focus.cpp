#include "app/model/focus.hpp"

#include <bit>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace rangeline::ui {
namespace {

/// The patch is kept this small so that a DFT of every frame is affordable.
constexpr int max_patch_side_px = 256;

/// The band of spatial frequencies that counts as fine detail. Above it, sensor noise dominates.
constexpr double fine_from_cycles_per_px = 0.125;
constexpr double noise_from_cycles_per_px = 0.25;

/// Subtracts the mean and applies a Hann window. Without the window, the patch's edges would leak
/// into the high frequencies and count as detail.
cv::Mat1f windowed(const Picture& grey) {
  cv::Mat1f levels(grey.size.height, grey.size.width);
  std::size_t at = 0;
  for (float& level : levels) level = grey.rgba[4 * at++];
  levels -= cv::mean(levels);
  if (levels.rows < 2 || levels.cols < 2) return levels;
  cv::Mat1f window;
  cv::createHanningWindow(window, levels.size(), CV_32F);
  cv::multiply(levels, window, levels);
  return levels;
}

}  // namespace

Region focus_patch(const Region& in_view) {
  const auto room =
      static_cast<unsigned>(std::min({in_view.width, in_view.height, max_patch_side_px}));
  const auto side = static_cast<int>(std::bit_floor(room));
  return {in_view.x + (in_view.width - side) / 2, in_view.y + (in_view.height - side) / 2, side,
          side};
}

Focus measure_focus(const Picture& grey, const Region& patch) {
  cv::Mat2f waves;
  cv::dft(windowed(grey), waves, cv::DFT_COMPLEX_OUTPUT);
  const auto [width, height] = grey.size;
  // The spectrum is shown on a fixed scale, so that a brighter one always means more detail.
  const double unit = std::sqrt(width * height);
  const double full_scale = std::log1p(200);

  Focus focus{patch, {grey.size, {}}};
  focus.spectrum.rgba.reserve(grey.rgba.size());
  double fine = 0;
  double all = 0;
  for (int fy = -height / 2; fy < height - height / 2; ++fy) {
    for (int fx = -width / 2; fx < width - width / 2; ++fx) {
      const double magnitude = cv::norm(waves((fy + height) % height, (fx + width) % width));
      const double cycles_per_px = std::hypot(1.0 * fx / width, 1.0 * fy / height);
      if (cycles_per_px < noise_from_cycles_per_px) {
        all += magnitude;
        if (cycles_per_px > fine_from_cycles_per_px) fine += magnitude;
      }
      const auto level =
          cv::saturate_cast<std::uint8_t>(255 * std::log1p(magnitude / unit) / full_scale);
      focus.spectrum.rgba.insert(focus.spectrum.rgba.end(), {level, level, level, 255});
    }
  }
  focus.sharpness = all > 0 ? 100 * fine / all : 0;
  return focus;
}

}  // namespace rangeline::ui
