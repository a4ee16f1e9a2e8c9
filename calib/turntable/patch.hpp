#pragma once

#include <memory>
#include <optional>

#include "calib/turntable/turn_pictures.hpp"
#include "calib/turntable/unit_axis.hpp"

namespace rangeline::calib {

/// Where a patch was found in a picture.
struct PatchMatch {
  Eigen::Vector2d position;  ///< As (x / z, y / z).
  /// Converts an error of `position` to standard deviations.
  Eigen::Matrix2d whitening;
  double correlation = 0;
  double shift_px = 0;  ///< From the predicted place.
};

/// A small, flat piece of a turning surface, as one picture shows it. It is always compared with
/// that picture, warped as the table's turn predicts, so its track does not drift. The slant of the
/// surface is estimated along the way.
class Patch {
 public:
  static constexpr int radius = 7;  ///< In pixels of its pyramid level.

  /// `corner` is a pixel of that level. Returns nothing if the patch would touch a stripe or the
  /// picture's border, or if it shows only a straight edge.
  static std::optional<Patch> at(const Lens& lens, const TurnPicture& picture, int level,
                                 cv::Point corner);

  [[nodiscard]] int level() const;
  /// The ray (x, y, 1) through its centre.
  [[nodiscard]] const Eigen::Vector3d& ray() const;
  /// Its place in its own picture.
  [[nodiscard]] PatchMatch own_match() const;

  /// The surface's unit normal, in the optical frame of its own picture and with either sign.
  [[nodiscard]] Eigen::Vector3d normal() const;
  void set_normal(const Eigen::Vector3d& normal);

  /// The normalised cross-correlation at the predicted place in another picture, from a quarter of
  /// the pixels. Returns nothing if the patch cannot be seen there.
  [[nodiscard]] std::optional<double> correlation(const TurnPicture& picture, const TableTurn& turn,
                                                  double inverse_depth) const;

  /// Finds the patch near its predicted place by the method of Lucas and Kanade, with a free gain
  /// and offset. A match also updates the normal.
  std::optional<PatchMatch> align(const TurnPicture& picture, const TableTurn& turn,
                                  double inverse_depth);

 private:
  struct Appearance;
  struct Warp;

  [[nodiscard]] std::optional<Warp> warp(const TurnPicture& picture, const TableTurn& turn,
                                         double inverse_depth) const;

  std::shared_ptr<const Appearance> appearance_;
  /// The relative change of the inverse depth from pixel to pixel, and its inverse covariance.
  Eigen::Vector2d slant_ = Eigen::Vector2d::Zero();
  Eigen::Matrix2d slant_information_ = Eigen::Matrix2d::Zero();
};

}  // namespace rangeline::calib
