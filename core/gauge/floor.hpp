#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// Finds the floor in a scan, and from the floor the camera's pitch and roll. Scans and rigs are
/// those of one laser, as from LaserSplitter.
namespace rangeline {

/// A straight segment of the stripe, and what follows if that segment lies on the floor.
struct FloorObservation {
  Mounting mounting;      ///< Has the pitch and roll that put the segment on the ground.
  double distance_m = 0;  ///< Along the ground, from below the lens to the segment's line.
  double share = 0;       ///< The share of the scan lines whose points lie on the segment.
  double span = 0;        ///< The segment's length, as a share of the picture's side.
};

/// The angle between the ground planes of two mountings, as the camera sees them.
double tilt_between_deg(const Mounting& a, const Mounting& b);

/// Takes as the floor a straight segment of the stripe that has no other segment beyond it. Returns
/// nothing if there is no such segment. `guess` must have the lens's true height, and says which
/// way up the camera is. The rig must be calibrated.
std::optional<FloorObservation> find_floor(const Scan& scan, const Rig& rig, Size frame_size,
                                           const Mounting& guess);

/// Warns when a robot's camera has been tilted, which shows as a floor that is steadily not where
/// the rig's mounting says.
///
/// It stays silent where the stripe is no evidence of a tilt: if the laser does not meet the floor
/// in view, if it meets the floor almost below the lens, on a measuring bench or a turntable, and
/// once a scan's pose has shown that the mounting counts from an arm's flange.
class FloorWatch {
 public:
  /// Takes the next scan, with the rig that gave it.
  void see(const Scan& scan, const Rig& rig, Size frame_size);
  /// Whether see() may read the points of a scan with this stamp. Of the others it reads only the
  /// stamp.
  [[nodiscard]] bool is_due(const Stamp& stamp, const Rig& rig) const;
  /// The message for the user. It is set until the floor is seen in its place again.
  [[nodiscard]] const std::optional<std::string>& warning() const { return warning_; }

 private:
  /// A run of scans that agree with each other on a mounting other than the rig's.
  struct Mismatch {
    Mounting fitted;
    std::chrono::microseconds since;
    int scans = 0;
  };

  std::optional<Mounting> mounting_;  ///< The rig's mounting, to which the rest refers.
  std::optional<std::chrono::microseconds> last_check_;
  bool is_on_arm_ = false;
  bool floor_was_in_place_ = false;
  std::optional<Mismatch> mismatch_;
  std::optional<std::string> warning_;
};

}  // namespace rangeline
