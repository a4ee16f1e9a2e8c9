#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::bench {

/// Wraps a BGR, YUYV or 8-bit grey frame as a cv::Mat, without a copy.
cv::Mat as_mat(const Frame& frame);

/// The method that the engine is timed against. It is what a careful user would write with OpenCV:
/// cvtColor to HLS, inRange, and the mask's centroid on each scan line. Its buffers are reused.
class Baseline {
 public:
  /// Each scan line's centroid, in steps along the line, or -1 if no pixel passed.
  using Centroids = std::vector<float>;

  Baseline(ScanLines::Kind kind, std::vector<Segment> segments);

  /// The fastest form. Each thread takes a band of rows, small enough to stay in the cache, through
  /// all the steps.
  const Centroids& in_bands(const cv::Mat& image);
  /// Runs the conversion and the thresholds through OpenCV's OpenCL path, cv::UMat.
  const Centroids& on_umat(const cv::Mat& image);
  /// The simplest form, on the whole frame at once. It gives the results that in_bands() must
  /// match.
  [[nodiscard]] Centroids unoptimised(const cv::Mat& image) const;

 private:
  /// Makes the mask of laser pixels, and keeps the intermediate images for reuse.
  template <typename Image>
  struct Thresholds {
    Image bgr, hls, below, above;
    void apply(const Image& input, Image& mask);
  };
  /// One thread's buffers, and its sums for each column.
  struct ThreadState {
    Thresholds<cv::Mat> thresholds;
    cv::Mat mask;
    std::vector<int> counts;
    std::vector<int> moments;
  };

  /// Computes the centroids band by band. `mask_of(state, rows)` must return the mask of a band.
  template <typename MaskOf>
  const Centroids& centroids(cv::Size size, const MaskOf& mask_of);

  ScanLines::Kind kind_;
  std::vector<Segment> segments_;
  std::vector<ThreadState> thread_states_;
  cv::Mat mask_;  ///< The whole frame's mask, which only fans and segments need.
  Thresholds<cv::UMat> on_device_;
  cv::UMat device_input_;
  cv::UMat device_mask_;
  Centroids centroids_;
};

}  // namespace rangeline::bench
