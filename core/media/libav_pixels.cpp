// Translates between rangeline's frames and libav's, and converts pixel formats with libswscale.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/image/pixel_format.hpp"
#include "core/media/libav.hpp"

namespace rangeline::av {
namespace {

struct FormatPair {
  PixelFormat own_format;
  AVPixelFormat libav_format;
  bool full_range = false;
};

/// to_libav() takes the first match, so libav's deprecated full-range (YUVJ) formats come last.
constexpr std::array format_pairs{
    FormatPair{PixelFormat::bgr, AV_PIX_FMT_BGR24},
    FormatPair{PixelFormat::rgb, AV_PIX_FMT_RGB24},
    FormatPair{PixelFormat::grey8, AV_PIX_FMT_GRAY8},
    FormatPair{PixelFormat::grey16, AV_PIX_FMT_GRAY16},
    FormatPair{PixelFormat::yuyv, AV_PIX_FMT_YUYV422},
    FormatPair{PixelFormat::uyvy, AV_PIX_FMT_UYVY422},
    FormatPair{PixelFormat::nv12, AV_PIX_FMT_NV12},
    FormatPair{PixelFormat::yuv420, AV_PIX_FMT_YUV420P},
    FormatPair{PixelFormat::yuv422, AV_PIX_FMT_YUV422P},
    FormatPair{PixelFormat::yuv444, AV_PIX_FMT_YUV444P},
    FormatPair{PixelFormat::yuv420, AV_PIX_FMT_YUVJ420P, true},
    FormatPair{PixelFormat::yuv422, AV_PIX_FMT_YUVJ422P, true},
    FormatPair{PixelFormat::yuv444, AV_PIX_FMT_YUVJ444P, true},
};

/// Makes a libswscale context. `as_yuv` gives the size, and the matrix and range of a YUV source.
std::shared_ptr<SwsContext> make_scaler(int source_format, const FrameLayout& as_yuv,
                                        PixelFormat format) {
  std::shared_ptr<SwsContext> context(sws_alloc_context(), sws_freeContext);
  const int source_full = as_yuv.yuv_range == YuvRange::full ? 1 : 0;
  const int target_full = is_yuv(format) ? source_full : 1;
  // The ranges must be set before sws_init_context(), because they decide which routine it picks.
  const auto [width, height] = as_yuv.size;
  const std::string options = fmt::format(
      "srcw={0}:srch={1}:dstw={0}:dsth={1}:src_format={2}:dst_format={3}:"
      "src_range={4}:dst_range={5}:sws_flags=bilinear+accurate_rnd+full_chroma_int+bitexact",
      width, height, source_format, int{to_libav(format)}, source_full, target_full);
  av_set_options_string(context.get(), options.c_str(), "=", ":");
  check(sws_init_context(context.get(), nullptr, nullptr), "cannot convert this pixel format");
  if (!is_yuv(format) && !is_grey(format)) set_yuv_source(*context, as_yuv);
  return context;
}

}  // namespace

void set_yuv_source(SwsContext& context, const FrameLayout& source) {
  constexpr int unchanged = 1 << 16;  // A contrast and saturation of 1, in 16.16 fixed point.
  const int* const matrix =
      sws_getCoefficients(source.yuv_matrix == YuvMatrix::bt709 ? SWS_CS_ITU709 : SWS_CS_ITU601);
  const int source_full = source.yuv_range == YuvRange::full ? 1 : 0;
  sws_setColorspaceDetails(&context, matrix, source_full, matrix, 1, 0, unchanged, unchanged);
}

AVPixelFormat to_libav(PixelFormat format) {
  return std::ranges::find(format_pairs, format, &FormatPair::own_format)->libav_format;
}

std::optional<PixelFormat> from_libav(AVPixelFormat format) {
  const auto* const pair = std::ranges::find(format_pairs, format, &FormatPair::libav_format);
  if (pair == format_pairs.end()) return std::nullopt;
  return pair->own_format;
}

FrameLayout layout_like(const AVFrame& frame, PixelFormat format) {
  FrameLayout layout = FrameLayout::packed(format, {frame.width, frame.height});
  if (!is_yuv(format)) return layout;
  const bool full_range = frame.color_range == AVCOL_RANGE_JPEG ||
                          std::ranges::any_of(format_pairs, [&](const FormatPair& pair) {
                            return pair.libav_format == frame.format && pair.full_range;
                          });
  // BT.2020 is nearer to BT.709 than to BT.601. Untagged video is BT.601, as ffmpeg takes it.
  const bool bt709 = frame.colorspace == AVCOL_SPC_BT709 ||
                     frame.colorspace == AVCOL_SPC_BT2020_NCL ||
                     frame.colorspace == AVCOL_SPC_SMPTE240M;
  layout.yuv_range = full_range ? YuvRange::full : YuvRange::limited;
  layout.yuv_matrix = bt709 ? YuvMatrix::bt709 : YuvMatrix::bt601;
  return layout;
}

FramePtr view_of(const Frame& frame) {
  const FrameLayout& layout = frame.layout();
  FramePtr view = make_frame();
  view->format = to_libav(layout.format);
  view->width = layout.size.width;
  view->height = layout.size.height;
  const bool limited = is_yuv(layout.format) && layout.yuv_range == YuvRange::limited;
  view->color_range = limited ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  if (is_yuv(layout.format)) {
    view->colorspace = layout.yuv_matrix == YuvMatrix::bt709 ? AVCOL_SPC_BT709 : AVCOL_SPC_BT470BG;
  }
  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    const auto [offset, stride] = layout.planes.at(plane);
    view->data[plane] = const_cast<std::uint8_t*>(frame.bytes().data()) + offset;
    view->linesize[plane] = static_cast<int>(stride);
  }
  return view;
}

Orientation orientation_of(const AVStream& track) {
  std::array<std::int32_t, 9> matrix{};
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
  const std::span tags(track.codecpar->coded_side_data, track.codecpar->nb_coded_side_data);
#else
  const std::span tags(track.side_data, track.nb_side_data);
#endif
  const auto tag = std::ranges::find(tags, AV_PKT_DATA_DISPLAYMATRIX, &AVPacketSideData::type);
  if (tag == tags.end() || static_cast<std::size_t>(tag->size) < sizeof matrix) return {};
  std::memcpy(matrix.data(), tag->data, sizeof matrix);
  // A stored pixel (p, q) is shown at x = a·p + c·q, y = b·p + d·q.
  const auto [a, b, c, d] = std::array<std::int64_t, 4>{matrix[0], matrix[1], matrix[3], matrix[4]};
  if (std::abs(b) > std::abs(a)) return {.transpose = true, .mirror_x = c < 0, .mirror_y = b < 0};
  return {.transpose = false, .mirror_x = a < 0, .mirror_y = d < 0};
}

Frame Scaler::convert(const AVFrame& source, PixelFormat format, const FramePool& pool) {
  // Going through PixelFormat replaces a YUVJ format, of which libswscale warns, with its plain
  // twin.
  const auto known = from_libav(static_cast<AVPixelFormat>(source.format));
  const std::tuple conversion(known ? int{to_libav(*known)} : source.format,
                              layout_like(source, PixelFormat::yuv444), format);
  if (!context_ || conversion != made_for_) context_ = std::apply(make_scaler, conversion);
  made_for_ = conversion;
  // libswscale writes whole SIMD vectors. Aligned rows and spare rows keep those inside the buffer.
  FrameLayout layout = layout_like(source, format);
  const std::size_t stride_bytes = round_up_for_simd(layout.planes[0].stride_bytes);
  layout.planes = FrameLayout::packed(format, layout.size, stride_bytes).planes;
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes() + 2 * stride_bytes);
  Frame frame(layout, buffer.bytes, buffer.owner);
  const FramePtr target = view_of(frame);
  if (known == format) {
    // Only a copy is needed. libswscale would copy just half of each chroma row of NV12.
    av_image_copy(target->data, target->linesize, const_cast<const std::uint8_t**>(source.data),
                  source.linesize, to_libav(format), source.width, source.height);
    return frame;
  }
  check(sws_scale(context_.get(), source.data, source.linesize, 0, source.height, target->data,
                  target->linesize),
        "cannot convert a frame");
  return frame;
}

}  // namespace rangeline::av
