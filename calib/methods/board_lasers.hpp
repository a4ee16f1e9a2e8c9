#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calib/fit/laser_planes.hpp"

/// The lasers' part of a board calibration that may show several. The bundle must already have its
/// lens and its poses, and `lines` are the straight stripes on its boards.
namespace rangeline::calib {

/// Gives the boards the stripes of `count` lasers, fits their planes together with the lens, and
/// fills in the report: `rig` with its new list of lasers, and a report for each of them. Throws a
/// Refusal if the lines show fewer than `count` lasers.
void fit_lasers(Bundle& bundle, const std::vector<BoardLine>& lines,
                const std::vector<FoundLaser>& found, std::size_t count, const Rig& rig,
                Report& report);

/// If the lines show a further laser, returns sentences that name it and say how
/// to use it. `fitted` are the planes of the lasers that were asked for.
std::optional<std::string> further_line_text(const Bundle& bundle,
                                             const std::vector<BoardLine>& lines,
                                             const std::vector<FoundLaser>& found,
                                             const std::vector<Eigen::Vector3d>& fitted);

}  // namespace rangeline::calib
