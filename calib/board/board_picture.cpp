#include "calib/board/board_picture.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/media/convert.hpp"

namespace rangeline::calib {
namespace {

/// For each point of the stripes, the pixels of its scan line that it covers.
std::vector<cv::Rect> stripe_crossings(std::span<const LaserObservation> stripes, cv::Size size) {
  std::vector<cv::Rect> crossings;
  for (const LaserObservation& laser : stripes) {
    for (std::size_t i = 0; i < laser.widths_px.size(); ++i) {
      const int reach = cvCeil(0.7 * laser.widths_px[i]) + 1;
      const cv::Point centre(cvRound(laser.points[i].x()), cvRound(laser.points[i].y()));
      const cv::Point half = laser.upright ? cv::Point(reach, 0) : cv::Point(0, reach);
      crossings.push_back(cv::Rect(centre - half, centre + half + cv::Point(1, 1)) &
                          cv::Rect({}, size));
    }
  }
  return crossings;
}

}  // namespace

cv::Mat1b least_lit_channel(const Frame& frame, std::optional<double> laser_hue_deg) {
  const Frame bgr = to_bgr(frame);
  const cv::Mat pixels = as_mat(bgr);
  cv::Mat1b channel;
  if (!laser_hue_deg) {
    cv::cvtColor(pixels, channel, cv::COLOR_BGR2GRAY);
  } else {
    const bool bluish = *laser_hue_deg > 100 && *laser_hue_deg < 300;
    cv::extractChannel(pixels, channel, bluish ? 2 : 0);
  }
  return channel;
}

double level_below(const cv::Mat1b& picture, double share) {
  std::array<int, 256> counts{};
  for (const std::uint8_t level : picture) ++counts[level];
  double left = share * static_cast<double>(picture.total());
  int level = 0;
  while (level < 255 && (left -= counts[level]) > 0) ++level;
  return level;
}

cv::Mat1b reduced(const cv::Mat1b& picture, int side_px) {
  const double scale = std::min(1.0, 1.0 * side_px / std::max(picture.cols, picture.rows));
  cv::Mat1b small;
  cv::resize(picture, small, {cvCeil(picture.cols * scale), cvCeil(picture.rows * scale)}, 0, 0,
             cv::INTER_AREA);
  // The 96th percentile stands for the board's white, since the stripe and lamps are brighter.
  constexpr double white_level = 200;
  constexpr double most_gain = 20;
  const double gain =
      white_level / std::clamp(level_below(small, 0.96), white_level / most_gain, white_level);
  small *= gain;
  return small;
}

cv::Mat1b evenly_lit(const cv::Mat1b& picture) {
  cv::Mat1b surroundings;
  // The window covers several squares in a picture that is 640 px wide.
  constexpr int window_px = 61;
  cv::medianBlur(picture, surroundings, window_px);
  cv::Mat1b even;
  cv::divide(picture, cv::max(surroundings, 1), even, 128);
  return even;
}

cv::Mat1b without_stripe(const cv::Mat1b& picture, std::span<const LaserObservation> stripes) {
  cv::Mat1b bridged = picture.clone();
  for (const cv::Rect& covered : stripe_crossings(stripes, picture.size())) {
    cv::Mat1b crossing = bridged(covered);
    const int last = static_cast<int>(crossing.total()) - 1;
    for (int k = 1; k < last; ++k) {
      crossing(k) =
          static_cast<std::uint8_t>((crossing(0) * (last - k) + crossing(last) * k) / last);
    }
  }
  return bridged;
}

cv::Mat1f masked_for_refinement(const cv::Mat1b& picture,
                                std::span<const LaserObservation> stripes) {
  cv::Mat1f smooth;
  picture.convertTo(smooth, CV_32F);
  // The blur makes bilinear interpolation accurate at sharp edges.
  constexpr double blur_sigma_px = 0.8;
  cv::GaussianBlur(smooth, smooth, {}, blur_sigma_px);
  for (const cv::Rect& covered : stripe_crossings(stripes, picture.size())) {
    smooth(covered) = std::numeric_limits<float>::quiet_NaN();
  }
  return smooth;
}

}  // namespace rangeline::calib
