#include "core/files/scaler.hpp"

extern "C" {
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include "core/base/pixel_format.hpp"
#include "core/files/libav.hpp"

namespace rangeline {

Frame Scaler::convert(const AVFrame& source, PixelFormat format, const FramePool& pool) {
  const FrameLayout as_yuv = av::layout_like(source, PixelFormat::yuv444);
  if (!context_ || source.format != source_format_ || as_yuv != source_layout_ ||
      format != format_) {
    prepare(source.format, as_yuv, format);
  }
  // libswscale writes whole vectors: aligned rows and a spare one keep that inside the buffer.
  FrameLayout layout = av::layout_like(source, format);
  const std::size_t stride_bytes = (layout.planes[0].stride_bytes + 127) / 128 * 128;
  layout.planes = FrameLayout::packed(format, layout.size, stride_bytes).planes;
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes() + 2 * stride_bytes);
  Frame frame(layout, buffer.bytes, buffer.owner);
  const av::FramePtr target = av::view_of(frame);
  av::check(sws_scale(context_.get(), source.data, source.linesize, 0, source.height, target->data,
                      target->linesize),
            "cannot convert a frame");
  return frame;
}

void Scaler::prepare(int source_format, const FrameLayout& as_yuv, PixelFormat format) {
  const std::shared_ptr<SwsContext> context(sws_alloc_context(), sws_freeContext);
  const int source_full = as_yuv.yuv_range == YuvRange::full ? 1 : 0;
  const int target_full = is_yuv(format) ? source_full : 1;
  // The ranges must be set before the context starts: they decide which routine it picks.
  const std::pair<const char*, int> options[] = {
      {"srcw", as_yuv.size.width},
      {"srch", as_yuv.size.height},
      {"dstw", as_yuv.size.width},
      {"dsth", as_yuv.size.height},
      {"src_format", source_format},
      {"dst_format", av::to_libav(format)},
      {"src_range", source_full},
      {"dst_range", target_full},
      {"sws_flags", SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_BITEXACT}};
  for (const auto& [name, value] : options) av_opt_set_int(context.get(), name, value, 0);
  av::check(sws_init_context(context.get(), nullptr, nullptr), "cannot convert this pixel format");
  if (!is_yuv(format) && !is_grey(format)) {
    constexpr int unchanged = 1 << 16;
    const int* const matrix =
        sws_getCoefficients(as_yuv.yuv_matrix == YuvMatrix::bt709 ? SWS_CS_ITU709 : SWS_CS_ITU601);
    sws_setColorspaceDetails(context.get(), matrix, source_full, matrix, target_full, 0, unchanged,
                             unchanged);
  }
  context_ = context;
  source_format_ = source_format;
  source_layout_ = as_yuv;
  format_ = format;
}

}  // namespace rangeline
