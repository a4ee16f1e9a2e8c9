#include "core/files/decoded_pixels.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/base/limits.hpp"
#include "core/base/pixel_format.hpp"
#include "core/files/convert.hpp"

namespace rangeline {
namespace {

using BufferOwner = std::shared_ptr<void>;

/// Codecs write whole blocks and vectors, beyond the picture's edges.
FrameLayout roomy_layout(AVCodecContext& codec, const AVFrame& frame, PixelFormat format) {
  Size size{frame.width, frame.height};
  int stride_alignment[AV_NUM_DATA_POINTERS];
  avcodec_align_dimensions2(&codec, &size.width, &size.height, stride_alignment);
  size.width = (size.width + 127) / 128 * 128;
  FrameLayout layout{.format = format, .size = size};
  std::size_t offset = 0;
  for (std::size_t plane = 0; plane < plane_count(format); ++plane) {
    const auto [row_bytes, rows] = plane_extent(format, size, plane);
    layout.planes.at(plane) = {offset, row_bytes};
    offset += row_bytes * (rows + 1);
  }
  return layout;
}

bool place_in_pool(AVCodecContext& codec, AVFrame& frame, PixelFormat format) {
  const FrameLayout layout = roomy_layout(codec, frame, format);
  const auto& pool = *static_cast<const FramePool*>(codec.opaque);
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes() + 128);
  auto owner = std::make_unique<BufferOwner>(buffer.owner);
  const auto release = [](void* held, std::uint8_t*) { delete static_cast<BufferOwner*>(held); };
  frame.buf[0] =
      av_buffer_create(buffer.bytes.data(), buffer.bytes.size(), release, owner.get(), 0);
  if (frame.buf[0] == nullptr) return false;
  std::ignore = owner.release();  // It is libav's now.
  for (std::size_t plane = 0; plane < plane_count(format); ++plane) {
    frame.data[plane] = buffer.bytes.data() + layout.planes.at(plane).offset_bytes;
    frame.linesize[plane] = static_cast<int>(layout.planes.at(plane).stride_bytes);
  }
  frame.extended_data = frame.data;
  frame.opaque = frame.buf[0]->data;  // The mark by which pooled_layout() knows it.
  return true;
}

/// Nothing unless the frame lies the right way up in a buffer from place_in_pool().
std::optional<FrameLayout> pooled_layout(const AVFrame& frame) {
  const auto format = av::from_libav(static_cast<AVPixelFormat>(frame.format));
  if (!format || frame.buf[0] == nullptr || frame.opaque != frame.buf[0]->data) return std::nullopt;
  FrameLayout layout = av::layout_like(frame, *format);
  for (std::size_t plane = 0; plane < plane_count(*format); ++plane) {
    if (frame.linesize[plane] <= 0) return std::nullopt;
    layout.planes.at(plane) = {static_cast<std::size_t>(frame.data[plane] - frame.buf[0]->data),
                               static_cast<std::size_t>(frame.linesize[plane])};
  }
  return layout;
}

/// Grey or RGB of more than 8 bits. libswscale would scale it by its nominal depth, and 10 bits in
/// a 16-bit file would go black.
Frame from_deep_samples(const AVFrame& frame, const AVPixFmtDescriptor& format,
                        const FramePool& pool) {
  const std::size_t pixels = static_cast<std::size_t>(frame.width) * frame.height;
  const int channels = format.nb_components < 3 ? 1 : 3;
  std::vector<std::uint16_t> samples(channels * pixels);
  const std::uint8_t* planes[] = {frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  for (int channel = 0; channel < channels; ++channel) {
    for (int y = 0; y < frame.height; ++y) {
      av_read_image_line(&samples[channel * pixels + y * frame.width], planes, frame.linesize,
                         &format, 0, y, channel, frame.width, 0);
    }
  }
  // Each channel equals the next if the whole equals itself shifted by one.
  const bool grey = std::equal(samples.begin() + pixels, samples.end(), samples.begin());
  FrameLayout layout = av::layout_like(frame, grey ? PixelFormat::grey16 : PixelFormat::rgb);
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  const int depth = format.comp[0].depth;
  if (grey) {
    layout.grey16_bits = depth;
    std::memcpy(buffer.bytes.data(), samples.data(), buffer.bytes.size());
  } else {
    const unsigned white = (1U << (depth == 16 ? bits_in_use(samples) : depth)) - 1;
    for (std::size_t i = 0; i < buffer.bytes.size(); ++i) {
      const unsigned sample = samples[i % 3 * pixels + i / 3];
      buffer.bytes[i] = static_cast<std::uint8_t>((sample * 255 + white / 2) / white);
    }
  }
  return {layout, buffer.bytes, buffer.owner};
}

}  // namespace

int decode_into_pool(AVCodecContext* codec, AVFrame* frame, int flags) noexcept {
  if (std::max(codec->width, codec->height) > limits::side_px) return AVERROR(EINVAL);
  const auto format = av::from_libav(static_cast<AVPixelFormat>(frame->format));
  if (!format || (codec->codec->capabilities & AV_CODEC_CAP_DR1) == 0) {
    return avcodec_default_get_buffer2(codec, frame, flags);
  }
  try {
    return place_in_pool(*codec, *frame, *format) ? 0 : AVERROR(ENOMEM);
  } catch (const std::exception&) {
    return AVERROR(ENOMEM);
  }
}

Frame to_frame(av::FramePtr decoded, Scaler& scaler, const FramePool& pool) {
  if (const auto layout = pooled_layout(*decoded)) {
    const std::span<const std::uint8_t> bytes(decoded->buf[0]->data, decoded->buf[0]->size);
    // Holding libav's reference, not just the memory, keeps the codec from drawing over it.
    return {*layout, bytes, std::shared_ptr<AVFrame>(std::move(decoded))};
  }
  const auto theirs = static_cast<AVPixelFormat>(decoded->format);
  if (const auto ours = av::from_libav(theirs)) return scaler.convert(*decoded, *ours, pool);

  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(theirs);
  const bool rgb = (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
  const bool grey = !rgb && format.nb_components < 3;
  if ((rgb || grey) && format.comp[0].depth > 8 && format.comp[0].depth <= 16) {
    return from_deep_samples(*decoded, format, pool);
  }
  if (rgb || grey)
    return scaler.convert(*decoded, rgb ? PixelFormat::bgr : PixelFormat::grey8, pool);
  const bool quarter_chroma = format.log2_chroma_w > 0 && format.log2_chroma_h > 0;
  return scaler.convert(*decoded, quarter_chroma ? PixelFormat::yuv420 : PixelFormat::yuv444, pool);
}

}  // namespace rangeline
