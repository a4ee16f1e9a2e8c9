#pragma once

#include <memory>

#include "rangeline/frame.hpp"

struct AVFrame;
struct SwsContext;

namespace rangeline {

/// Converts between pixel formats with libswscale, keeping its tables from one frame to the next.
class Scaler {
 public:
  /// `source` in another format, at the same size. YUV keeps its matrix and range.
  Frame convert(const AVFrame& source, PixelFormat format, const FramePool& pool);

 private:
  void prepare(int source_format, const FrameLayout& as_yuv, PixelFormat format);

  std::shared_ptr<SwsContext> context_;
  int source_format_ = 0;
  FrameLayout source_layout_;
  PixelFormat format_ = PixelFormat::bgr;
};

}  // namespace rangeline
