#include "tests/bench/engine/baseline.hpp"

#include <algorithm>
#include <atomic>
#include <opencv2/imgproc.hpp>

namespace rangeline::bench {
namespace {

/// The pixels in a band of rows: few enough for its intermediate images to stay in the cache.
constexpr int band_px = 20 * 1920;

float centroid(int moment, int count) {
  return count == 0 ? -1 : static_cast<float>(moment) / static_cast<float>(count);
}

/// Adds a band's mask to each column's count and first moment. It runs in memory order so that the
/// compiler vectorises it. Read as signed bytes, the mask is 0 or -1, which avoids a branch.
void add_to_columns(const cv::Mat& mask, int top, int* __restrict counts, int* __restrict moments) {
  for (int y = 0, width = mask.cols; y < mask.rows; ++y) {
    const auto* __restrict row = mask.ptr<std::int8_t>(y);
    for (int x = 0; x < width; ++x) {
      counts[x] -= row[x];
      moments[x] += (top + y) & row[x];
    }
  }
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

cv::Mat as_mat(const Frame& frame) {
  const PixelFormat format = frame.layout().format;
  const int channels = format == PixelFormat::bgr ? 3 : format == PixelFormat::yuyv ? 2 : 1;
  return {frame.size().height, frame.size().width, CV_8UC(channels),
          const_cast<std::uint8_t*>(frame.bytes().data()), frame.layout().planes[0].stride_bytes};
}

template <typename Image>
void Baseline::Thresholds<Image>::apply(const Image& input, bool with_green) {
  if (input.channels() == 1) return cv::inRange(input, cv::Scalar(200), cv::Scalar(255), red);
  if (input.channels() == 2) cv::cvtColor(input, bgr, cv::COLOR_YUV2BGR_YUYV);
  cv::cvtColor(input.channels() == 2 ? bgr : input, hls, cv::COLOR_BGR2HLS);
  // Red wraps through hue 0, so it takes two ranges.
  cv::inRange(hls, cv::Scalar(0, 0, 170), cv::Scalar(21, 255, 255), below);
  cv::inRange(hls, cv::Scalar(120, 0, 170), cv::Scalar(180, 255, 255), above);
  cv::bitwise_or(below, above, red);
  if (with_green) cv::inRange(hls, cv::Scalar(40, 0, 170), cv::Scalar(80, 255, 255), green);
}

Baseline::Baseline(ScanLines::Kind kind, std::vector<Segment> segments, std::vector<Stripe> stripes)
    : kind_(kind),
      segments_(std::move(segments)),
      stripes_(std::move(stripes)),
      has_green_(std::ranges::any_of(stripes_, &Stripe::is_green)),
      thread_states_(cv::getNumThreads()),
      centroids_(segments_.size() * stripes_.size()) {}

void Baseline::add_to_stripes(const Masks& masks, const cv::Range& band, ThreadState& state) const {
  for (std::size_t first = 0; const Stripe& stripe : stripes_) {
    if (const cv::Range rows = band & stripe.rows; !rows.empty()) {
      add_to_columns(masks.of(stripe).rowRange(rows - band.start), rows.start, &state.counts[first],
                     &state.moments[first]);
    }
    first += segments_.size();
  }
}

template <typename MasksOf>
const Baseline::Centroids& Baseline::centroids(cv::Size size, const MasksOf& masks_of) {
  const bool columns = kind_ == ScanLines::Kind::columns;
  const bool rows = kind_ == ScanLines::Kind::rows;
  const int band_rows = band_px / size.width;
  if (!columns && !rows) mask_.create(size, CV_8U);
  std::atomic<int> next_top = 0;
  const auto take_bands = [&](ThreadState& state) {
    state.counts.assign(centroids_.size(), 0);
    state.moments.assign(centroids_.size(), 0);
    for (int top = 0; (top = next_top.fetch_add(band_rows)) < size.height;) {
      const cv::Range band(top, std::min(top + band_rows, size.height));
      const Masks masks = masks_of(state, band);
      const cv::Mat& mask = masks.red;
      if (columns) add_to_stripes(masks, band, state);
      for (int y = 0; rows && y < mask.rows; ++y) centroids_[top + y] = row_centroid(mask, y);
      if (!columns && !rows) mask.copyTo(mask_.rowRange(band));
    }
  };
  cv::parallel_for_({0, static_cast<int>(thread_states_.size())}, [&](const cv::Range& some) {
    for (int i = some.start; i < some.end; ++i) take_bands(thread_states_[i]);
  });
  for (std::size_t x = 0; columns && x < centroids_.size(); ++x) {
    int count = 0;
    int moment = 0;
    for (const ThreadState& state : thread_states_) {
      count += state.counts[x];
      moment += state.moments[x];
    }
    centroids_[x] = centroid(moment, count);
  }
  if (columns || rows) return centroids_;
  cv::parallel_for_({0, static_cast<int>(segments_.size())}, [&](const cv::Range& lines) {
    for (int i = lines.start; i < lines.end; ++i)
      centroids_[i] = segment_centroid(mask_, segments_[i]);
  });
  return centroids_;
}

const Baseline::Centroids& Baseline::in_bands(const cv::Mat& image) {
  return centroids(image.size(), [&](ThreadState& state, const cv::Range& band) {
    state.thresholds.apply(image.rowRange(band), has_green_);
    return Masks{state.thresholds.red, state.thresholds.green};
  });
}

const Baseline::Centroids& Baseline::on_umat(const cv::Mat& image) {
  image.copyTo(device_input_);
  on_device_.apply(device_input_, has_green_);
  const Masks whole{on_device_.red.getMat(cv::ACCESS_READ),
                    on_device_.green.getMat(cv::ACCESS_READ)};
  return centroids(image.size(), [&](ThreadState&, const cv::Range& band) {
    return Masks{whole.red.rowRange(band), has_green_ ? whole.green.rowRange(band) : cv::Mat()};
  });
}

Baseline::Centroids Baseline::unoptimised(const cv::Mat& image) const {
  Thresholds<cv::Mat> thresholds;
  thresholds.apply(image, has_green_);
  const Masks masks{thresholds.red, thresholds.green};
  Centroids all;
  for (const Stripe& stripe : stripes_) {
    cv::Mat mask = cv::Mat::zeros(image.size(), CV_8U);
    masks.of(stripe).rowRange(stripe.rows).copyTo(mask.rowRange(stripe.rows));
    for (const Segment& segment : segments_) all.push_back(segment_centroid(mask, segment));
  }
  return all;
}

}  // namespace rangeline::bench
