#pragma once

#include <Eigen/Geometry>

#include "rangeline/parts.hpp"

namespace rangeline::ui {

/// The smallest rectangle around a part's outline. The positions of tools count from its centre: x
/// along its length, and y across.
struct PartBox {
  Eigen::Isometry2d belt_from_part = Eigen::Isometry2d::Identity();
  Eigen::Vector2d size_m = Eigen::Vector2d::Zero();  ///< The length and the breadth.
};
PartBox box_of(const Part& part);

/// Gives a new profile tool a section along the part's length, and windows that suit its kind on a
/// part of this size.
void anchor_new_tool(Tool& tool, const Eigen::Vector2d& part_size_m);

/// Places a tool by a drag between two positions in the part's frame. A surface tool gets that
/// rectangle as its region. For an anchored tool, the drag gives the section and one of the
/// windows.
void place_tool(Tool& tool, std::size_t window, const Eigen::Vector2d& from_m,
                const Eigen::Vector2d& to_m);

/// Returns where a tool looks, in the part's frame: the four corners of a region, or the two ends
/// of each window of a section. It is empty for a tool that has no place on the part.
std::vector<std::vector<Eigen::Vector2d>> shapes_of(const Tool& tool);

}  // namespace rangeline::ui
