#include "core/media/convert.hpp"

#include <bit>
#include <numeric>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/base/text.hpp"
#include "core/image/deferred_rows.hpp"
#include "core/image/frame_internals.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/libav.hpp"

namespace rangeline {
namespace {

/// Scales `levels` linearly to 8 bits, so that `black` becomes 0 and `white` becomes 255.
Frame to_grey8(const cv::Mat& levels, double black, double white, const FramePool& pool) {
  Frame grey =
      pooled_frame(FrameLayout::packed(PixelFormat::grey8, {levels.cols, levels.rows}), pool);
  levels.convertTo(as_mat(grey), CV_8U, 255 / (white - black), -black * 255 / (white - black));
  return grey;
}

/// Returns whether any pixel in some rows of a YUV or RGB frame is not neutral grey.
bool has_colour_in(RowRange range, const FrameLayout& layout, std::span<const std::uint8_t> bytes) {
  const bool yuv = is_yuv(layout.format);
  const std::vector<ChannelBytes> channels = channels_of(layout.format);
  for (const auto [plane, first, step] : {channels.at(1), channels.at(2)}) {
    const auto [row_bytes, rows] = plane_extent(layout.format, layout.size, plane);
    const auto [offset, stride] = layout.planes.at(plane);
    const std::size_t subsampling = std::cmp_less(rows, layout.size.height) ? 2 : 1;
    const std::size_t end =
        range.end < layout.size.height ? std::max(range.end, 0) / subsampling : rows;
    for (std::size_t y = std::max(range.first, 0) / subsampling; y < end; ++y) {
      const std::uint8_t* const row = &bytes[offset + y * stride];
      for (std::size_t x = first; x < row_bytes; x += step) {
        // Encoders round neutral chroma to either side of 128.
        if (yuv ? row[x] < 127 || row[x] > 129 : row[x] != row[x - first + channels[0].first])
          return true;
      }
    }
  }
  return false;
}

/// The rows of a JPEG that are decoded already nearly always show colour, which saves decoding the
/// rest.
bool has_colour(const Frame& frame) {
  const RowRange at_hand = rows_at_hand(frame);
  if (has_colour_in(at_hand, frame.layout(), FrameInternals::stored_bytes(frame))) return true;
  return !at_hand.covers({0, frame.size().height}) &&
         has_colour_in({}, frame.layout(), frame.bytes());
}

/// Returns whether the chroma samples stay aligned with their pixels if each plane is transposed
/// and mirrored separately.
bool can_orient_planes_separately(const FrameLayout& layout) {
  if (layout.format == PixelFormat::yuv420)
    return layout.size.width % 2 == 0 && layout.size.height % 2 == 0;
  return !is_yuv(layout.format) || layout.format == PixelFormat::yuv444;
}

}  // namespace

cv::Mat as_mat(const Frame& frame, std::size_t plane) {
  const FrameLayout& layout = frame.layout();
  const auto [row_bytes, rows] = plane_extent(layout.format, layout.size, plane);
  const auto [offset, stride] = layout.planes.at(plane);
  const auto channels = static_cast<int>(plane == 0 ? channels_of(layout.format).front().step : 1);
  return {static_cast<int>(rows), plane == 0 ? layout.size.width : static_cast<int>(row_bytes),
          layout.format == PixelFormat::grey16 ? CV_16U : CV_8UC(channels),
          const_cast<std::uint8_t*>(frame.bytes().data()) + offset, stride};
}

Frame to_bgr(const Frame& frame, const FramePool& pool) {
  const FrameLayout& layout = frame.layout();
  if (layout.format == PixelFormat::bgr) return frame;
  const Frame source = layout.format == PixelFormat::grey16
                           ? to_grey8(as_mat(frame), 0, (1 << layout.grey16_bits) - 1, pool)
                           : frame;
  if (layout.mosaic == Mosaic::none)
    return av::Scaler().convert(*av::view_of(source), PixelFormat::bgr, pool);
  // OpenCV names a Bayer pattern by its second row, so RGGB is its "BG".
  constexpr std::array codes{cv::COLOR_BayerBG2BGR, cv::COLOR_BayerGB2BGR, cv::COLOR_BayerGR2BGR,
                             cv::COLOR_BayerRG2BGR};
  Frame bgr = pooled_frame(FrameLayout::packed(PixelFormat::bgr, layout.size), pool);
  cv::cvtColor(as_mat(source), as_mat(bgr), codes.at(red_corner(layout.mosaic)));
  return bgr;
}

int bits_in_use(const cv::Mat1w& samples) {
  const int margin = samples.rows > 4 ? 1 : 0;
  /// Counts the samples by the number of bits that they need.
  std::array<std::size_t, 17> count_by_bit_width{};
  std::size_t unequal_bytes_count = 0;
  std::size_t nonzero_low_byte_count = 0;
  for (int y = margin; y < samples.rows - margin; ++y) {
    for (const unsigned sample : std::span(samples[y], samples.cols)) {
      ++count_by_bit_width[std::bit_width(sample)];
      unequal_bytes_count += (sample >> 8) != (sample & 0xFF);
      nonzero_low_byte_count += (sample & 0xFF) != 0;
    }
  }
  // This many samples may be hot pixels, and are not allowed to decide the depth.
  const std::size_t outlier_count =
      std::min(samples.total() / 1000, 12 + samples.total() / 100'000);
  // In 8-bit data that was scaled up to 16 bits, the low byte repeats the high byte or is zero.
  // That shows even in a picture so dark that its values would fit into 12 bits.
  if (std::min(unequal_bytes_count, nonzero_low_byte_count) <= outlier_count) return 16;
  for (const int bits : {8, 10, 12}) {
    if (std::reduce(count_by_bit_width.begin() + bits + 1, count_by_bit_width.end()) <=
        outlier_count)
      return bits;
  }
  return 16;
}

Frame as_declared(const Frame& frame, Orientation tag, const CameraSettings& declared,
                  const FramePool& pool) {
  FrameLayout layout = frame.layout();
  std::optional<int> bits = declared.bit_depth;
  // The name of a raw format, such as "rggb10", gives the mosaic and may end in the bit depth.
  const std::string format = to_lower(declared.pixel_format.value_or(""));
  const auto* const mosaic = std::ranges::find(mosaic_names, format.substr(0, 4));
  if (is_grey(layout.format) && mosaic != mosaic_names.end())
    layout.mosaic = static_cast<Mosaic>(mosaic - mosaic_names.begin());
  if (layout.format == PixelFormat::grey16 && layout.grey16_bits == 16) {
    for (const int named : {10, 12}) {
      if (!bits && format.size() == 6 && format.ends_with(std::to_string(named))) bits = named;
    }
    layout.grey16_bits = bits ? *bits : bits_in_use(as_mat(frame));
  }
  return turn_upright(reinterpreted(frame, layout),
                      declared.as_stored == true ? Orientation{} : tag, pool);
}

Frame grey_if_colourless(const Frame& frame, const FramePool& pool) {
  const FrameLayout& layout = frame.layout();
  if (is_grey(layout.format) || has_colour(frame)) return frame;
  cv::Mat levels;
  cv::extractChannel(as_mat(frame), levels, static_cast<int>(channels_of(layout.format)[0].first));
  const bool limited = is_yuv(layout.format) && layout.yuv_range == YuvRange::limited;
  return to_grey8(levels, limited ? 16 : 0, limited ? 235 : 255, pool);
}

Frame turn_upright(const Frame& frame, Orientation orientation, const FramePool& pool) {
  if (orientation == Orientation{}) return frame;
  const Frame source = can_orient_planes_separately(frame.layout())
                           ? frame
                           : av::Scaler().convert(*av::view_of(frame), PixelFormat::yuv444, pool);
  FrameLayout layout = source.layout();
  if (orientation.transpose) std::swap(layout.size.width, layout.size.height);
  if (layout.mosaic != Mosaic::none) {
    // Follow the red pixel of the 2x2 Bayer tile. Bit 0 is its column, and bit 1 is its row.
    int red = red_corner(layout.mosaic);
    if (orientation.transpose) red = red >> 1 | (red & 1) << 1;
    if (orientation.mirror_x && layout.size.width % 2 == 0) red ^= 1;
    if (orientation.mirror_y && layout.size.height % 2 == 0) red ^= 2;
    layout.mosaic = static_cast<Mosaic>(red + 1);
  }
  Frame upright = pooled_frame(without_padding(layout), pool);
  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    const cv::Mat from = as_mat(source, plane);
    const cv::Mat to = as_mat(upright, plane);
    const auto [transpose, mirror_x, mirror_y] = orientation;
    if (transpose) cv::transpose(from, to);
    if (mirror_x || mirror_y)
      cv::flip(transpose ? to : from, to, !mirror_y ? 1 : mirror_x ? -1 : 0);
  }
  return upright;
}

}  // namespace rangeline
