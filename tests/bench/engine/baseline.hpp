#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::bench {

/// What a user would write with OpenCV instead: cvtColor to HLS, inRange, and a centroid on each
/// line. Its buffers are reused, and every step runs on OpenCV's threads.
class Baseline {
 public:
  Baseline(ScanLines::Kind kind, std::vector<Segment> segments);

  /// Each line's centroid, in steps along it; NaN without one.
  const std::vector<float>& on_mat(const Frame& frame);
  /// With the conversion and the thresholds on OpenCV's OpenCL path.
  const std::vector<float>& on_umat(const Frame& frame);

 private:
  template <typename Image>
  struct Images {
    Image input, bgr, hls, below, above, mask;
    void threshold();
  };
  const std::vector<float>& centroids(const cv::Mat& mask);

  ScanLines::Kind kind_;
  std::vector<Segment> segments_;
  Images<cv::Mat> host_;
  Images<cv::UMat> device_;
  std::vector<float> centroids_;
};

}  // namespace rangeline::bench
