// The part of Decoder that handles pixel memory. It makes libav decode straight into a FramePool's
// buffers where the kernels can read the format, and converts all other formats.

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

/// Returns a layout with enough padding to decode `frame` into. Codecs write whole blocks and SIMD
/// vectors, which reach beyond the picture's edges.
FrameLayout padded_layout(AVCodecContext& codec, const AVFrame& frame, PixelFormat format) {
  Size size{frame.width, frame.height};
  int stride_alignment[AV_NUM_DATA_POINTERS];
  avcodec_align_dimensions2(&codec, &size.width, &size.height, stride_alignment);
  size.width = av::round_up_for_simd(size.width);
  FrameLayout layout{.format = format, .size = size};
  std::size_t offset = 0;
  for (std::size_t plane = 0; plane < plane_count(format); ++plane) {
    const auto [row_bytes, rows] = plane_extent(format, size, plane);
    layout.planes.at(plane) = {offset, row_bytes};
    offset += row_bytes * (rows + 1);
  }
  return layout;
}

/// Points the planes of `frame` into a buffer from the pool, which libav then keeps alive by
/// reference counting. Returns false if libav is out of memory.
bool place_in_pool(AVCodecContext& codec, AVFrame& frame, PixelFormat format,
                   const FramePool& pool) {
  const FrameLayout layout = padded_layout(codec, frame, format);

  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes() + av::simd_alignment);
  auto owner = std::make_unique<BufferOwner>(buffer.owner);
  const auto release = [](void* held, std::uint8_t*) { delete static_cast<BufferOwner*>(held); };
  frame.buf[0] = av_buffer_create(buffer.bytes.data(), static_cast<int>(buffer.bytes.size()),
                                  release, owner.get(), 0);
  if (frame.buf[0] == nullptr) return false;
  std::ignore = owner.release();  // libav now owns it, and will call `release`.
  for (std::size_t plane = 0; plane < plane_count(format); ++plane) {
    frame.data[plane] = buffer.bytes.data() + layout.planes.at(plane).offset_bytes;
    frame.linesize[plane] = static_cast<int>(layout.planes.at(plane).stride_bytes);
  }
  frame.extended_data = frame.data;
  frame.opaque = frame.buf[0]->data;  // pooled_layout() recognises the buffer by this.
  return true;
}

/// Returns the layout of a frame within its buffer from place_in_pool(). Returns nothing if the
/// frame is in another buffer, or if its rows are stored bottom up.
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

/// Converts grey or RGB of 9 to 16 bits. Grey keeps its depth, and colour is scaled to 8 bits.
/// libswscale is of no use here: it scales by the nominal depth, which would turn 10-bit data in a
/// 16-bit file almost black.
Frame from_high_bit_depth(const AVFrame& frame, const AVPixFmtDescriptor& format,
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
  // When a reference picture is missing, the H.264 and HEVC decoders invent one and report no
  // error. The only sign is that they ask for a second buffer for the same packet.
  if (codec->codec_id == AV_CODEC_ID_H264 || codec->codec_id == AV_CODEC_ID_HEVC) {
    const std::int64_t packet = av::packet_number(*frame);
    if (self.last_buffered_packet_.exchange(packet) == packet) self.note_lost_reference(packet);
  }
  // With AV_EF_EXPLODE the TIFF decoder reports damage, but also rejects every unknown tag. So the
  // flag is set only here, when the tags have been parsed.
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
  if (auto standard_range = av::from_high_dynamic_range(*decoded, pool_))
    return std::move(*standard_range);
  if (const auto layout = pooled_layout(*decoded)) {
    const std::span<const std::uint8_t> bytes(decoded->buf[0]->data, decoded->buf[0]->size);
    // The Frame holds libav's reference to the buffer, so that the codec does not reuse the memory.
    return {*layout, bytes, std::shared_ptr<AVFrame>(std::move(decoded))};
  }
  const auto libav_format = static_cast<AVPixelFormat>(decoded->format);
  if (const auto own_format = av::from_libav(libav_format))
    return scaler_.convert(*decoded, *own_format, pool_);

  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(libav_format);
  const bool rgb = (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
  const bool grey = !rgb && format.nb_components < 3;
  if ((rgb || grey) && (format.flags & AV_PIX_FMT_FLAG_BAYER) == 0 && format.comp[0].depth > 8 &&
      format.comp[0].depth <= 16) {
    return from_high_bit_depth(*decoded, format, options_.bit_depth, pool_);
  }
  if (rgb || grey)
    return scaler_.convert(*decoded, rgb ? PixelFormat::bgr : PixelFormat::grey8, pool_);
  const bool quarter_chroma = format.log2_chroma_w > 0 && format.log2_chroma_h > 0;
  return scaler_.convert(*decoded, quarter_chroma ? PixelFormat::yuv420 : PixelFormat::yuv444,
                         pool_);
}

}  // namespace rangeline
