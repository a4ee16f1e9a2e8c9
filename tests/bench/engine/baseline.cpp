#include "tests/bench/engine/baseline.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

namespace rangeline::bench {
namespace {

cv::Mat as_mat(const Frame& frame) {
  const PixelFormat format = frame.layout().format;
  const int channels = format == PixelFormat::bgr ? 3 : format == PixelFormat::yuyv ? 2 : 1;
  return {frame.size().height, frame.size().width, CV_8UC(channels),
          const_cast<std::uint8_t*>(frame.bytes().data()), frame.layout().planes[0].stride_bytes};
}

float centroid(int moment, int count) {
  return count == 0 ? NAN : static_cast<float>(moment) / static_cast<float>(count);
}

/// In memory order, so that the compiler vectorises it.
void column_centroids(const cv::Mat& mask, const cv::Range& columns, float* centroids) {
  std::vector<int> counts(columns.size());
  std::vector<int> moments(columns.size());
  for (int y = 0; y < mask.rows; ++y) {
    const auto* __restrict row = mask.ptr<std::int8_t>(y) + columns.start;
    for (std::size_t x = 0; x < counts.size(); ++x) {
      counts[x] -= row[x];
      moments[x] += y & row[x];
    }
  }
  for (int x = 0; x < columns.size(); ++x)
    centroids[columns.start + x] = centroid(moments[x], counts[x]);
}

float row_centroid(const cv::Mat& mask, int y) {
  const auto* row = mask.ptr<std::int8_t>(y);
  int count = 0;
  int moment = 0;
  for (int x = 0; x < mask.cols; ++x) {
    count -= row[x];
    moment += x & row[x];
  }
  return centroid(moment, count);
}

float segment_centroid(const cv::Mat& mask, const Segment& segment) {
  cv::LineIterator pixel(mask, {segment.x0, segment.y0}, {segment.x1, segment.y1});
  int count = 0;
  int moment = 0;
  for (int step = 0; step < pixel.count; ++step, ++pixel) {
    count += **pixel & 1;
    moment += step * (**pixel & 1);
  }
  return centroid(moment, count);
}

}  // namespace

template <typename Image>
void Baseline::Images<Image>::threshold() {
  if (input.channels() == 1) {
    cv::inRange(input, cv::Scalar(200), cv::Scalar(255), mask);
    return;
  }
  if (input.channels() == 2) cv::cvtColor(input, bgr, cv::COLOR_YUV2BGR_YUYV);
  cv::cvtColor(input.channels() == 2 ? bgr : input, hls, cv::COLOR_BGR2HLS);
  // Red wraps through hue 0, so it takes two ranges.
  cv::inRange(hls, cv::Scalar(0, 0, 170), cv::Scalar(21, 255, 255), below);
  cv::inRange(hls, cv::Scalar(120, 0, 170), cv::Scalar(180, 255, 255), above);
  cv::bitwise_or(below, above, mask);
}

Baseline::Baseline(ScanLines::Kind kind, std::vector<Segment> segments)
    : kind_(kind), segments_(std::move(segments)), centroids_(segments_.size()) {}

const std::vector<float>& Baseline::on_mat(const Frame& frame) {
  host_.input = as_mat(frame);
  host_.threshold();
  return centroids(host_.mask);
}

const std::vector<float>& Baseline::on_umat(const Frame& frame) {
  as_mat(frame).copyTo(device_.input);
  device_.threshold();
  return centroids(device_.mask.getMat(cv::ACCESS_READ));
}

const std::vector<float>& Baseline::centroids(const cv::Mat& mask) {
  const auto some_lines = [&](const cv::Range& lines) {
    if (kind_ == ScanLines::Kind::columns) return column_centroids(mask, lines, centroids_.data());
    for (int i = lines.start; i < lines.end; ++i) {
      centroids_[i] = kind_ == ScanLines::Kind::rows ? row_centroid(mask, i)
                                                     : segment_centroid(mask, segments_[i]);
    }
  };
  cv::parallel_for_({0, static_cast<int>(segments_.size())}, some_lines, cv::getNumThreads());
  return centroids_;
}

}  // namespace rangeline::bench
