extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/base/limits.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "core/media/decoder.hpp"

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

bool place_in_pool(AVCodecContext& codec, AVFrame& frame, PixelFormat format,
                   const FramePool& pool) {
  const FrameLayout layout = roomy_layout(codec, frame, format);

  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes() + 128);
  auto owner = std::make_unique<BufferOwner>(buffer.owner);
  const auto release = [](void* held, std::uint8_t*) { delete static_cast<BufferOwner*>(held); };
  frame.buf[0] = av_buffer_create(buffer.bytes.data(), static_cast<int>(buffer.bytes.size()),
                                  release, owner.get(), 0);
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
                        std::optional<int> bit_depth, const FramePool& pool) {
  std::vector<cv::Mat> channels(format.nb_components < 3 ? 1 : 3);
  bool grey = true;
  for (int c = 0; c < std::ssize(channels); ++c) {
    channels[c] = av::samples_of(frame, c);
    grey = grey && cv::norm(channels[c], channels[0], cv::NORM_INF) == 0;
  }
  FrameLayout layout = av::layout_like(frame, grey ? PixelFormat::grey16 : PixelFormat::rgb);
  const int depth = format.comp[0].depth;
  if (grey) {
    layout.grey16_bits = depth;
    return pooled_frame(layout, pool, {channels[0].datastart, channels[0].dataend});
  }
  cv::Mat samples;
  cv::merge(channels, samples);
  Frame rgb = pooled_frame(layout, pool);
  const int bits = depth < 16 ? depth : bit_depth ? *bit_depth : bits_in_use(samples.reshape(1));
  samples.convertTo(as_mat(rgb), CV_8U, 255.0 / ((1 << bits) - 1));
  return rgb;
}

}  // namespace

int Decoder::get_buffer(AVCodecContext* codec, AVFrame* frame, int flags) noexcept {
  if (is_too_large({codec->width, codec->height})) return AVERROR(EINVAL);
  auto& self = *static_cast<Decoder*>(codec->opaque);
  // These two make up a picture that is missing from the stream, and flag nothing. It shows as a
  // second buffer for one packet.
  if (codec->codec_id == AV_CODEC_ID_H264 || codec->codec_id == AV_CODEC_ID_HEVC) {
    const std::int64_t packet = av::packet_number(*frame);
    if (self.last_buffered_.exchange(packet) == packet) self.suspect(packet);
  }
  // Told to fail, this decoder refuses every tag that it does not know, but by now it is past them.
  if (codec->codec_id == AV_CODEC_ID_TIFF) codec->err_recognition |= AV_EF_EXPLODE;
  const auto format = av::from_libav(static_cast<AVPixelFormat>(frame->format));
  if (!format || (codec->codec->capabilities & AV_CODEC_CAP_DR1) == 0) {
    return avcodec_default_get_buffer2(codec, frame, flags);
  }
  try {
    return place_in_pool(*codec, *frame, *format, self.pool_) ? 0 : AVERROR(ENOMEM);
  } catch (const std::exception&) {
    return AVERROR(ENOMEM);
  }
}

Frame Decoder::to_frame(av::FramePtr decoded) {
  if (auto ordinary = av::from_high_dynamic_range(*decoded, pool_)) return std::move(*ordinary);
  if (const auto layout = pooled_layout(*decoded)) {
    const std::span<const std::uint8_t> bytes(decoded->buf[0]->data, decoded->buf[0]->size);
    // Holding libav's reference, not just the memory, keeps the codec from drawing over it.
    return {*layout, bytes, std::shared_ptr<AVFrame>(std::move(decoded))};
  }
  const auto theirs = static_cast<AVPixelFormat>(decoded->format);
  if (const auto ours = av::from_libav(theirs)) return scaler_.convert(*decoded, *ours, pool_);

  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(theirs);
  const bool rgb = (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
  const bool grey = !rgb && format.nb_components < 3;
  if ((rgb || grey) && (format.flags & AV_PIX_FMT_FLAG_BAYER) == 0 && format.comp[0].depth > 8 &&
      format.comp[0].depth <= 16) {
    return from_deep_samples(*decoded, format, options_.bit_depth, pool_);
  }
  if (rgb || grey)
    return scaler_.convert(*decoded, rgb ? PixelFormat::bgr : PixelFormat::grey8, pool_);
  const bool quarter_chroma = format.log2_chroma_w > 0 && format.log2_chroma_h > 0;
  return scaler_.convert(*decoded, quarter_chroma ? PixelFormat::yuv420 : PixelFormat::yuv444,
                         pool_);
}

}  // namespace rangeline
