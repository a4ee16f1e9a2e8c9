#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <vector>

#include "calib/model/laser_finder.hpp"

/// The grey pictures in which the marks on a turntable are tracked, and comparisons between them.
namespace rangeline::calib {

/// One frame of a turn, with the stripes painted over. A large frame is reduced.
struct TurnPicture {
  static constexpr int level_count = 3;

  std::int64_t number = 0;  ///< The frame's number, by which the table's step is counted.
  std::array<cv::Mat1b, level_count> levels;  ///< A Gaussian pyramid.
  /// For each pixel of the last level, its distance from a stripe in pixels of the first level.
  cv::Mat1b stripe_distance_px;

  /// The first level that is small enough for an exhaustive search.
  [[nodiscard]] int search_level() const;
  /// `pixel` is a position in the first level.
  [[nodiscard]] double distance_to_stripe_px(const Pixel& pixel) const;
  /// Whether the picture shows nothing but the laser's light. It may be compared with an earlier
  /// picture that was not dark.
  [[nodiscard]] bool is_dark(const TurnPicture* earlier) const;
};

/// The pictures of a turn in their order, and the lens of their first level.
struct TurnPictures {
  Lens lens;
  std::vector<TurnPicture> list;
};

/// Makes a picture from the colour channels that a laser of this hue lights least.
TurnPicture turn_picture(const Frame& frame, std::optional<double> laser_hue_deg,
                         std::span<const LaserObservation> stripes);

/// Converts the lens of frames of this size to that of their turn_picture().
Lens turn_picture_lens(Lens lens, Size frame_size);

/// A mask, at the search level, of the places whose texture differs between two pictures. A change
/// of brightness does not count, and neither does anything near a stripe.
cv::Mat1b changed_texture(const TurnPicture& a, const TurnPicture& b);

/// Whether nothing has moved between two pictures.
bool is_still(const TurnPicture& a, const TurnPicture& b);

/// The strongest corners of a picture within a mask of any size, away from the picture's border.
std::vector<cv::Point> corners_in(const cv::Mat1b& picture, const cv::Mat1b& mask, int most);

/// A place at which a window of one picture fits into another.
struct WindowMatch {
  Pixel shift;
  double correlation = 0;
};

/// Returns the local maxima of the normalised cross-correlation within `reach_px` of `centre` that
/// reach `least_correlation`. The best comes first, and of nearly equal ones the nearest.
std::vector<WindowMatch> match_window(const cv::Mat1b& window, const cv::Mat1b& picture,
                                      cv::Point centre, int reach_px, double least_correlation);

}  // namespace rangeline::calib
