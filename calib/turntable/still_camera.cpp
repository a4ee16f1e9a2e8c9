#include "calib/turntable/still_camera.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace rangeline::calib {
namespace {

/// In pixels of the search level.
constexpr double same_shift_px = 0.25;

/// A corner of the first picture, and how far it has moved in another.
struct CornerShift {
  cv::Point corner;
  Pixel shift;
};

std::vector<CornerShift> corner_shifts(const cv::Mat1b& first, const cv::Mat1b& other,
                                       const std::vector<cv::Point>& corners, int reach_px) {
  constexpr double least_correlation = 0.9;
  const cv::Point half(6, 6);
  std::vector<CornerShift> shifts;
  for (const cv::Point corner : corners) {
    const cv::Mat1b window = first(cv::Rect(corner - half, corner + half + cv::Point(1, 1)));
    const auto matches = match_window(window, other, corner, reach_px, least_correlation);
    if (!matches.empty()) shifts.push_back({corner, matches.front().shift});
  }
  return shifts;
}

/// The corners whose shift is near `shift`. The tolerance grows by `share` of its length.
std::vector<cv::Point> corners_shifted_by(const std::vector<CornerShift>& shifts,
                                          const Pixel& shift, double share) {
  std::vector<cv::Point> corners;
  for (const CornerShift& each : shifts) {
    if ((each.shift - shift).norm() < same_shift_px + share * shift.norm())
      corners.push_back(each.corner);
  }
  return corners;
}

/// Returns the largest group of corners with one shift, if it clearly outnumbers those that stay.
std::vector<cv::Point> corners_that_shift_together(const std::vector<CornerShift>& shifts,
                                                   double share) {
  constexpr std::size_t least_corners = 8;
  std::vector<cv::Point> largest;
  for (const CornerShift& each : shifts) {
    if (each.shift.norm() < 2 * same_shift_px) continue;
    std::vector<cv::Point> group = corners_shifted_by(shifts, each.shift, share);
    if (group.size() > largest.size()) largest = std::move(group);
  }
  const std::size_t staying = corners_shifted_by(shifts, Pixel::Zero(), 0).size();
  if (largest.size() < std::max(least_corners, 2 * staying)) largest.clear();
  return largest;
}

}  // namespace

void require_still_camera(const TurnPictures& pictures) {
  constexpr std::size_t pictures_checked = 8;
  constexpr int most_corners = 80;
  const std::vector<TurnPicture>& list = pictures.list;
  const int level = list.front().search_level();
  const cv::Mat1b& first = list.front().levels.at(level);
  const int reach_px = first.cols / 20;

  // The background's corners are those that stay in place while the table begins to turn.
  const std::size_t begun = std::min(std::max<std::size_t>(2, list.size() / 16), list.size() - 1);
  std::vector<cv::Point> background =
      corners_in(first, cv::Mat1b(~changed_texture(list.front(), list[begun])), most_corners);
  for (const std::size_t early : {begun / 2, begun}) {
    background = corners_shifted_by(
        corner_shifts(first, list[early].levels.at(level), background, 2), Pixel::Zero(), 0);
  }
  // If the camera shakes from the start, hardly any do. It then shows as a shift that corners all
  // over the picture share, in most pictures. Marks that turn do not shift so alike.
  const std::vector<cv::Point> all = corners_in(first, cv::Mat1b(1, 1, 1), most_corners);
  std::size_t shaken = 0;
  for (std::size_t k = 1; k <= pictures_checked; ++k) {
    const TurnPicture& later = list[begun + (list.size() - 1 - begun) * k / pictures_checked];
    const cv::Mat1b& other = later.levels.at(level);
    const auto knocked =
        corners_that_shift_together(corner_shifts(first, other, background, reach_px), 0.3);
    const auto shifted =
        corners_that_shift_together(corner_shifts(first, other, all, reach_px), 0.02);
    if (!shifted.empty() && 2 * cv::boundingRect(shifted).width > first.cols) ++shaken;
    if (2 * knocked.size() > background.size() || 2 * shaken > pictures_checked) {
      throw Refusal(fmt::format(
          "the camera moves, since the background has shifted by frame {}. Fix the camera, so that "
          "only the table turns.",
          later.number));
    }
  }
}

}  // namespace rangeline::calib
