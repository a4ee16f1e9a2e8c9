#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::bench {

cv::Mat as_mat(const Frame& frame);

/// What a careful user would write with OpenCV instead: cvtColor to HLS, inRange, and a centroid on
/// each line. Its buffers are reused.
class Baseline {
 public:
  /// Each line's centroid, in steps along it; -1 without one.
  using Centroids = std::vector<float>;

  Baseline(ScanLines::Kind kind, std::vector<Segment> segments);

  /// All steps in turn on a band of rows that stays in the cache, and the bands on all cores.
  const Centroids& in_bands(const cv::Mat& image);
  /// With the conversion and the thresholds on OpenCV's OpenCL path.
  const Centroids& on_umat(const cv::Mat& image);
  /// As a first draft would have it, to check the others by.
  [[nodiscard]] Centroids plainly(const cv::Mat& image) const;

 private:
  template <typename Image>
  struct Thresholds {
    Image bgr, hls, below, above;
    void apply(const Image& input, Image& mask);
  };
  /// A thread's own.
  struct Share {
    Thresholds<cv::Mat> thresholds;
    cv::Mat mask;
    std::vector<int> counts;
    std::vector<int> moments;
  };

  /// `mask_of(share, rows)` gives the mask of a band.
  template <typename MaskOf>
  const Centroids& centroids(cv::Size size, const MaskOf& mask_of);

  ScanLines::Kind kind_;
  std::vector<Segment> segments_;
  std::vector<Share> shares_;
  cv::Mat mask_;  ///< Of the whole frame, which only slanted lines need.
  Thresholds<cv::UMat> on_device_;
  cv::UMat device_input_;
  cv::UMat device_mask_;
  Centroids centroids_;
};

}  // namespace rangeline::bench
