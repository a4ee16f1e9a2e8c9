#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/model/session.hpp"
#include "calib/guide/distance_check.hpp"
#include "core/rig/laser_splitter.hpp"

namespace rangeline::ui {

/// The part of the Calibrate tab that compares the range in the middle of the picture with a
/// distance that the user measured.
class DistanceCheckSection {
 public:
  void observe(const Result& result);
  /// `simulated_m` is the true distance of the simulator's wall. It is used if none is typed.
  void draw(Session& session, std::optional<double> simulated_m);

 private:
  LaserSplitter splitter_;
  std::vector<calib::DistanceCheck> checks_{1};  ///< One for each laser.
  std::string known_distance_;
};

}  // namespace rangeline::ui
