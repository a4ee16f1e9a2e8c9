#pragma once

#include <opencv2/core.hpp>

#include "core/media/jpeg/jpeg.hpp"

namespace rangeline::bench {

/// 4:2:2, with the standard Huffman tables.
Jpeg webcam_jpeg(const cv::Mat& bgr);

/// By libjpeg-turbo alone, with its quicker way of spreading colour.
void decode_to_bgr(const std::vector<std::uint8_t>& bytes, cv::Mat& bgr);

}  // namespace rangeline::bench
