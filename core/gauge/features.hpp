#pragma once

#include "core/gauge/profile_section.hpp"

/// Finds features in a profile relative to a base line: the top of a step, the highest point of a
/// part, and the lowest point of a groove. All lengths are in the profile's unit.
namespace rangeline {

/// A position on a profile, with its uncertainty.
struct FeaturePoint {
  Eigen::Vector2d at;
  double sigma = 0;  ///< One standard deviation, in the direction that is being measured.
};

/// Fits one line through two sections, such as the bed on both sides of a part. Returns nothing
/// unless each section lies on that line.
std::optional<Surface> surface_through(const ProfileSection& a, const ProfileSection& b);

/// A flat top and the base surface that its height is measured from.
struct Step {
  Surface base;
  FeaturePoint top;  ///< The middle of the flat top.
};

/// Fits a step. `bases` holds one or two sections: the base on one side of the top, or on both.
/// Returns nothing if the top or the base is not straight. The `step` tool and `calibrate blocks`
/// share this function, so that they agree on a block's height.
std::optional<Step> step_of(const ProfileSection& top, std::span<const ProfileSection> bases);

/// Returns the line through both ends of a section that has a part or a gap in its middle. Each end
/// is the median of its outermost few points. Returns nothing if there are too few points.
std::optional<FittedLine> chord_of(const ProfileSection& section);

/// Finds the point that lies farthest from `base`: above it if `side` is 1, and below it if `side`
/// is −1. To average out noise, the point is taken from a fitted flat, arc or V, whichever fits
/// best. Returns nothing if the extreme may lie where points are missing.
std::optional<FeaturePoint> extreme_of(const ProfileSection& section, const FittedLine& base,
                                       int side);

/// Returns each point's signed distance from `base`, after a running median over 2 ×
/// `radius_points` + 1 points has removed outliers.
std::vector<double> median_filtered_offsets(const ProfileSection& section, const FittedLine& base,
                                            std::size_t radius_points = 2);

}  // namespace rangeline
