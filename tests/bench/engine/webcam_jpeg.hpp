#pragma once

#include <opencv2/core.hpp>

#include "core/media/jpeg/jpeg.hpp"

namespace rangeline::bench {

/// Compresses a picture as a webcam does: 4:2:2, with the standard Huffman tables.
Jpeg webcam_jpeg(const cv::Mat& bgr);

/// Decodes a JPEG for the OpenCV baseline, with libjpeg-turbo's faster, simple chroma upsampling.
void decode_to_bgr(const std::vector<std::uint8_t>& bytes, cv::Mat& bgr);

}  // namespace rangeline::bench
