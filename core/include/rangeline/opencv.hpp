#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

namespace rangeline {

/// Wraps a `cv::Mat` as a Frame, without a copy. CV_8UC3 is read as BGR, CV_8UC2 as YUYV, and
/// CV_8UC1 and CV_16UC1 as grey. The Mat may be a region of a larger Mat. The frame shares the
/// Mat's pixels, so do not write to them while the frame is in use. Throws Error for any other
/// type.
///
/// This is a template so that neither this header nor the library depends on a version of OpenCV.
template <typename Mat>
Frame frame_from_mat(const Mat& mat) {
  constexpr int depth_8u = 0;
  constexpr int depth_16u = 2;
  if (mat.empty() || mat.dims != 2) throw Error("the cv::Mat is empty, or is not a picture");
  const bool has_bytes = mat.depth() == depth_8u && mat.channels() <= 3;
  if (!has_bytes && (mat.depth() != depth_16u || mat.channels() != 1)) {
    throw Error("the cv::Mat must be CV_8UC3, CV_8UC2, CV_8UC1 or CV_16UC1: convert it first");
  }
  constexpr std::array by_channels{PixelFormat::grey8, PixelFormat::yuyv, PixelFormat::bgr};
  const PixelFormat format = has_bytes
                                 ? by_channels.at(static_cast<std::size_t>(mat.channels() - 1))
                                 : PixelFormat::grey16;
  const std::size_t stride_bytes = mat.step[0];
  const std::size_t size_bytes = stride_bytes * static_cast<std::size_t>(mat.rows - 1) +
                                 mat.elemSize() * static_cast<std::size_t>(mat.cols);
  return Frame(FrameLayout::packed(format, {mat.cols, mat.rows}, stride_bytes),
               {mat.data, size_bytes}, std::make_shared<Mat>(mat));
}

}  // namespace rangeline
