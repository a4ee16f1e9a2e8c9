#include "core/media/shrinker.hpp"

#include "core/image/pixel_format.hpp"
#include "core/media/libav.hpp"

namespace rangeline {
namespace {

std::shared_ptr<SwsContext> make_shrinking_context(const FrameLayout& layout, Size size) {
  std::shared_ptr<SwsContext> context(
      sws_getContext(layout.size.width, layout.size.height, av::to_libav(layout.format), size.width,
                     size.height, AV_PIX_FMT_RGBA, SWS_AREA, nullptr, nullptr, nullptr),
      sws_freeContext);
  if (context && is_yuv(layout.format)) av::set_yuv_source(*context, layout);
  return context;
}

}  // namespace

std::optional<std::vector<std::uint8_t>> Shrinker::shrink(const Frame& frame, Size size) {
  const FrameLayout& layout = frame.layout();
  if (layout.mosaic != Mosaic::none || layout.format == PixelFormat::grey16) return std::nullopt;
  if (const std::pair wanted(layout, size); std::exchange(made_for_, wanted) != wanted)
    context_ = make_shrinking_context(layout, size);
  if (!context_) return std::nullopt;

  // libswscale writes whole SIMD vectors, which may reach beyond the last row.
  constexpr std::size_t spare_bytes = 256;
  const std::size_t size_bytes = std::size_t{4} * size.width * size.height;
  std::vector<std::uint8_t> rgba(size_bytes + spare_bytes);
  const std::array<std::uint8_t*, 4> planes{rgba.data()};
  const std::array<int, 4> strides{4 * size.width};
  const av::FramePtr source = av::view_of(frame);
  av::check(sws_scale(context_.get(), source->data, source->linesize, 0, source->height,
                      planes.data(), strides.data()),
            "cannot shrink a frame");
  rgba.resize(size_bytes);
  return rgba;
}

}  // namespace rangeline
