#pragma once

#include <string>
#include <vector>

#include "calib/job.hpp"
#include "calib/laser_finder.hpp"
#include "calib/report.hpp"

namespace rangeline::calib {

/// The laser on a wall that is square to the camera, at a distance read from a tape.
struct WallView {
  std::string name;
  Size size;
  double distance_m = 0;
  LaserSighting laser;
};

/// A stripe and the job's camera file give the laser's plane; all else gives the angular model.
Report calibrate_wall(std::vector<WallView> views, Job job);

/// A distance that a tape can have measured. Throws Error.
double parse_distance_m(std::string_view text);

}  // namespace rangeline::calib
