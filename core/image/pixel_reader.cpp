#include "core/image/pixel_reader.hpp"

#include <cmath>

#include "core/image/pixel_format.hpp"

namespace rangeline {
namespace {

/// The conversion of ITU-R BT.601 and BT.709, where kr, kg and kb are the weights of red, green and
/// blue in luma. In the limited range, luma spans 219 levels from 16, and chroma spans 224 levels.
ColourMatrix rgb_from_yuv(YuvMatrix matrix, YuvRange range) {
  const double kr = matrix == YuvMatrix::bt601 ? 0.299 : 0.2126;
  const double kb = matrix == YuvMatrix::bt601 ? 0.114 : 0.0722;
  const double kg = 1 - kr - kb;
  const bool limited = range == YuvRange::limited;
  const double luma_scale = limited ? 255.0 / 219 : 1;
  const double chroma_scale = 2 * (limited ? 255.0 / 224 : 1);
  ColourMatrix rows{
      {{luma_scale, 0, chroma_scale * (1 - kr), 0},
       {luma_scale, -chroma_scale * kb * (1 - kb) / kg, -chroma_scale * kr * (1 - kr) / kg, 0},
       {luma_scale, chroma_scale * (1 - kb), 0, 0}}};
  for (auto& row : rows) row[3] = -(limited ? 16 : 0) * row[0] - 128 * (row[1] + row[2]);
  return rows;
}

}  // namespace

ColourMatrix rgb_from_samples(const FrameLayout& layout) {
  if (is_yuv(layout.format)) return rgb_from_yuv(layout.yuv_matrix, layout.yuv_range);
  if (is_grey(layout.format)) {
    const bool two_bytes = layout.format == PixelFormat::grey16;
    const double low_byte_weight = two_bytes ? std::ldexp(1, 8 - layout.grey16_bits) : 1;
    const std::array<double, 4> grey{low_byte_weight, two_bytes ? 256 * low_byte_weight : 0, 0, 0};
    return {grey, grey, grey};
  }
  return {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

SampleChannel sample_channel(const FrameLayout& layout, std::size_t sample) {
  const PixelFormat format = layout.format;
  ChannelBytes bytes = channels_of(format).at(is_grey(format) ? 0 : sample);
  // The low and the high byte are two samples, which the colour matrix puts together.
  if (format == PixelFormat::grey16) bytes = {.first = sample % 2, .step = 2};
  const bool subsampled = sample > 0 && is_yuv(format) && format != PixelFormat::yuv444;
  const auto [offset, stride] = layout.planes.at(bytes.plane);
  return {.offset = static_cast<int>(offset + bytes.first),
          .stride = static_cast<int>(stride),
          .pitch = static_cast<int>(bytes.step),
          .x_shift = subsampled,
          .y_shift = subsampled && (format == PixelFormat::nv12 || format == PixelFormat::yuv420)};
}

PixelReader::PixelReader(const Frame& frame) : bytes_(frame.bytes().data()) {
  const ColourMatrix matrix = rgb_from_samples(frame.layout());
  for (int i = 0; i < 3; ++i) {
    channels_.at(i) = sample_channel(frame.layout(), i);
    to_rgb_.row(i) = Eigen::RowVector4d(matrix.at(i).data()).cast<float>();
  }
  to_level_ = to_rgb_.topRows<3>().colwise().mean();
  const PixelFormat format = frame.layout().format;
  is_plain_ = !is_yuv(format) && format != PixelFormat::grey16 &&
              std::ranges::all_of(channels_, [&](const SampleChannel& channel) {
                return channel.stride == channels_[0].stride && channel.pitch == channels_[0].pitch;
              });
}

PixelReader PixelReader::transposed() const {
  PixelReader reader = *this;
  for (SampleChannel& channel : reader.channels_) {
    std::swap(channel.stride, channel.pitch);
    std::swap(channel.x_shift, channel.y_shift);
  }
  return reader;
}

}  // namespace rangeline
