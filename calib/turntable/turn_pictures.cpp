#include "calib/turntable/turn_pictures.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "calib/board/board_picture.hpp"
#include "core/media/convert.hpp"

namespace rangeline::calib {
namespace {

constexpr int last_level_scale = 1 << (TurnPicture::level_count - 1);

int reduction_of(Size frame_size) {
  constexpr int longest_side_px = 1000;
  return 1 + (std::max(frame_size.width, frame_size.height) - 1) / longest_side_px;
}

/// The weights of blue, green and red. Two channels are used, so that marks of most colours show.
cv::Matx13f channel_weights(std::optional<double> laser_hue_deg) {
  if (!laser_hue_deg) return {0.2F, 0.5F, 0.3F};
  if (*laser_hue_deg < 60 || *laser_hue_deg > 300) return {0.35F, 0.65F, 0};
  return *laser_hue_deg < 180 ? cv::Matx13f(0.35F, 0, 0.65F) : cv::Matx13f(0, 0.4F, 0.6F);
}

cv::Mat1f local_mean(const cv::Mat& values) {
  constexpr int window_px = 9;
  cv::Mat1f means;
  cv::blur(values, means, {window_px, window_px});
  return means;
}

/// The offset of a parabola's vertex from the middle one of three samples.
double vertex_offset(double before, double middle, double after) {
  const double curvature = before - 2 * middle + after;
  return curvature < 0 ? (before - after) / (2 * curvature) : 0;
}

}  // namespace

int TurnPicture::search_level() const {
  constexpr int longest_side_px = 500;
  return std::max(levels[0].cols, levels[0].rows) > longest_side_px ? 1 : 0;
}

double TurnPicture::distance_to_stripe_px(const Pixel& pixel) const {
  const Pixel at = pixel / last_level_scale;
  return stripe_distance_px(std::clamp(cvRound(at.y()), 0, stripe_distance_px.rows - 1),
                            std::clamp(cvRound(at.x()), 0, stripe_distance_px.cols - 1));
}

bool TurnPicture::is_dark(const TurnPicture* earlier) const {
  constexpr double most_of_picture = 0.9;
  constexpr int black_level = 10;
  constexpr int mark_level = 40;
  constexpr int glow_px = 24;
  if (level_below(levels.back(), most_of_picture) >= black_level) return false;
  if (earlier != nullptr && level_below(earlier->levels.back(), most_of_picture) > mark_level)
    return true;
  return cv::countNonZero((levels.back() > mark_level) & (stripe_distance_px > glow_px)) == 0;
}

TurnPicture turn_picture(const Frame& frame, std::optional<double> laser_hue_deg,
                         std::span<const LaserObservation> stripes) {
  const Frame bgr = to_bgr(frame);
  cv::Mat1b grey;
  cv::transform(as_mat(bgr), grey, channel_weights(laser_hue_deg));
  grey = without_stripe(grey, stripes);

  TurnPicture picture;
  const int reduction = reduction_of(frame.size());
  const cv::Size size = grey.size() / reduction;
  cv::resize(grey(cv::Rect({}, size * reduction)), picture.levels[0], size, 0, 0, cv::INTER_AREA);
  // The blur makes bilinear interpolation accurate at sharp edges.
  constexpr double blur_sigma_px = 0.8;
  cv::GaussianBlur(picture.levels[0], picture.levels[0], {}, blur_sigma_px);
  for (std::size_t i = 1; i < picture.levels.size(); ++i)
    cv::pyrDown(picture.levels[i - 1], picture.levels[i]);

  cv::Mat1b unlit(picture.levels.back().size(), 1);
  const double scale = 1.0 / (reduction * last_level_scale);
  for (const LaserObservation& stripe : stripes) {
    for (std::size_t i = 0; i < stripe.points.size(); ++i) {
      cv::circle(unlit,
                 {cvRound(scale * stripe.points[i].x()), cvRound(scale * stripe.points[i].y())},
                 cvFloor(scale * stripe.widths_px[i] / 2), 0, cv::FILLED);
    }
  }
  cv::Mat1f distances;
  cv::distanceTransform(unlit, distances, cv::DIST_L2, cv::DIST_MASK_3);
  cv::Mat1f(cv::min(distances, 255)).convertTo(picture.stripe_distance_px, CV_8U, last_level_scale);
  return picture;
}

Lens turn_picture_lens(Lens lens, Size frame_size) {
  const double reduction = reduction_of(frame_size);
  lens.fx_px /= reduction;
  lens.fy_px /= reduction;
  lens.cx_px = (lens.cx_px + 0.5) / reduction - 0.5;
  lens.cy_px = (lens.cy_px + 0.5) / reduction - 0.5;
  return lens;
}

cv::Mat1b changed_texture(const TurnPicture& a, const TurnPicture& b) {
  const int level = a.search_level();
  cv::Mat1f first;
  cv::Mat1f second;
  a.levels.at(level).convertTo(first, CV_32F, 1, -128);
  b.levels.at(level).convertTo(second, CV_32F, 1, -128);
  const cv::Mat1f first_mean = local_mean(first);
  const cv::Mat1f second_mean = local_mean(second);
  const cv::Mat1f first_variance(local_mean(first.mul(first)) - first_mean.mul(first_mean));
  const cv::Mat1f second_variance(local_mean(second.mul(second)) - second_mean.mul(second_mean));
  const cv::Mat1f covariance(local_mean(first.mul(second)) - first_mean.mul(second_mean));

  // This is the variance that no gain and no offset can explain, in squared grey levels.
  cv::Mat1f unexplained(first.size());
  cv::Mat1f variance(first.size());
  const auto count = static_cast<int>(first.total());
  for (int i = 0; i < count; ++i) {
    const float shared = std::max(covariance(i), 0.0F);
    const auto [less, more] = std::minmax({first_variance(i), second_variance(i)});
    variance(i) = more;
    unexplained(i) = more - shared * shared / std::max(less, 0.01F);
  }
  constexpr double steps_per_unit = 64;
  constexpr double least_noise = 0.15;
  cv::Mat1b quantised;
  unexplained.convertTo(quantised, CV_8U, steps_per_unit);
  const double noise = std::max(level_below(quantised, 0.25) / steps_per_unit, least_noise);

  constexpr double least_times_noise = 6;
  constexpr double least_share = 0.08;
  constexpr int stripe_margin_px = 7;
  cv::Mat1b stripe_distance;
  cv::resize(cv::min(a.stripe_distance_px, b.stripe_distance_px), stripe_distance, first.size());
  return cv::Mat1b((unexplained > least_times_noise * noise) &
                   (unexplained > least_share * variance) &
                   (stripe_distance > (stripe_margin_px << level)));
}

bool is_still(const TurnPicture& a, const TurnPicture& b) {
  constexpr int pixels_of_a_small_mark = 100;
  return cv::countNonZero(changed_texture(a, b)) < pixels_of_a_small_mark;
}

std::vector<cv::Point> corners_in(const cv::Mat1b& picture, const cv::Mat1b& mask, int most) {
  constexpr int border_px = 10;
  constexpr int window_px = 9;
  constexpr double spacing_px = 7;
  // A corner's strength goes with the square of its contrast, and wood grain is faint.
  constexpr double least_strength_share = 3e-4;
  if (std::min(picture.cols, picture.rows) <= 2 * border_px) return {};
  cv::Mat1b allowed;
  cv::resize(mask, allowed, picture.size(), 0, 0, cv::INTER_NEAREST);
  const cv::Point border(border_px, border_px);
  const cv::Rect area =
      cv::boundingRect(allowed) & cv::Rect(border, cv::Point(picture.size()) - border);
  if (area.empty()) return {};
  std::vector<cv::Point> corners;
  cv::goodFeaturesToTrack(picture(area), corners, most, least_strength_share, spacing_px,
                          allowed(area), window_px);
  for (cv::Point& corner : corners) corner += area.tl();
  return corners;
}

std::vector<WindowMatch> match_window(const cv::Mat1b& window, const cv::Mat1b& picture,
                                      cv::Point centre, int reach_px, double least_correlation) {
  const cv::Point half(window.cols / 2, window.rows / 2);
  const cv::Point reach = half + cv::Point(reach_px, reach_px);
  const cv::Rect area =
      cv::Rect(centre - reach, centre + reach + cv::Point(1, 1)) & cv::Rect({}, picture.size());
  if (area.width < window.cols || area.height < window.rows) return {};
  cv::Mat1f scores;
  cv::matchTemplate(picture(area), window, scores, cv::TM_CCOEFF_NORMED);
  cv::Mat1f highest;
  cv::dilate(scores, highest, cv::Mat1b::ones(5, 5));
  const cv::Point origin = area.tl() + half - centre;
  std::vector<WindowMatch> matches;
  for (int y = 1; y + 1 < scores.rows; ++y) {
    for (int x = 1; x + 1 < scores.cols; ++x) {
      const float score = scores(y, x);
      if (score < least_correlation || score < highest(y, x)) continue;
      matches.push_back({{origin.x + x + vertex_offset(scores(y, x - 1), score, scores(y, x + 1)),
                          origin.y + y + vertex_offset(scores(y - 1, x), score, scores(y + 1, x))},
                         score});
    }
  }
  constexpr double penalty_at_reach = 0.1;
  std::ranges::sort(matches, std::greater(), [&](const WindowMatch& match) {
    return match.correlation - penalty_at_reach * match.shift.norm() / reach_px;
  });
  return matches;
}

}  // namespace rangeline::calib
