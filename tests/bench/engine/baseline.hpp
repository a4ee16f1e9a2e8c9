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
  /// Each scan line's centroid, in steps along the line, or -1 if no pixel passed. With several
  /// stripes, it has all those of the first, then all those of the second, and so on.
  using Centroids = std::vector<float>;
  /// The rows in which one laser's stripe is sought, and its colour.
  struct Stripe {
    cv::Range rows;
    bool is_green = false;  ///< Otherwise it is red.
  };

  /// Only columns can have several stripes, or a green one. The frame is converted once for all.
  Baseline(ScanLines::Kind kind, std::vector<Segment> segments, std::vector<Stripe> stripes);

  /// The fastest form. Each thread takes a band of rows, small enough to stay in the cache, through
  /// all the steps.
  const Centroids& in_bands(const cv::Mat& image);
  /// Runs the conversion and the thresholds through OpenCV's OpenCL path, cv::UMat.
  const Centroids& on_umat(const cv::Mat& image);
  /// The simplest form, on the whole frame at once. It gives the results that in_bands() must
  /// match.
  [[nodiscard]] Centroids unoptimised(const cv::Mat& image) const;

 private:
  /// Makes the masks of laser pixels, and keeps the intermediate images for reuse.
  template <typename Image>
  struct Thresholds {
    Image bgr, hls, below, above;
    Image red, green;
    void apply(const Image& input, bool with_green);
  };
  struct Masks {
    cv::Mat red;
    cv::Mat green;  ///< Empty unless a stripe is green.
    [[nodiscard]] const cv::Mat& of(const Stripe& stripe) const {
      return stripe.is_green ? green : red;
    }
  };
  /// One thread's buffers, and its sums for each column of each stripe.
  struct ThreadState {
    Thresholds<cv::Mat> thresholds;
    std::vector<int> counts;
    std::vector<int> moments;
  };

  /// Computes the centroids band by band. `masks_of(state, rows)` must return a band's Masks.
  template <typename MasksOf>
  const Centroids& centroids(cv::Size size, const MasksOf& masks_of);

  void add_to_stripes(const Masks& masks, const cv::Range& band, ThreadState& state) const;

  ScanLines::Kind kind_;
  std::vector<Segment> segments_;
  std::vector<Stripe> stripes_;
  bool has_green_;
  std::vector<ThreadState> thread_states_;
  cv::Mat mask_;  ///< The whole frame's mask, which only fans and segments need.
  Thresholds<cv::UMat> on_device_;
  cv::UMat device_input_;
  Centroids centroids_;
};

}  // namespace rangeline::bench
