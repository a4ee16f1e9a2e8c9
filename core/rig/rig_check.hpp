#pragma once

#include <algorithm>
#include <string_view>

#include "rangeline/rig.hpp"

/// Checks that a rig's values are possible, and that the rig fits the frames of a source.
namespace rangeline {

/// Throws an Error that names the first missing or impossible value by its key in the rig file.
void check_rig(const Rig& rig);

/// Whether a lens that was stored without a frame size plausibly belongs to frames of this size.
/// Its principal point must lie very near the frame's centre, or fairly near it and no nearer to
/// the centre of any other common frame size.
bool is_centred_in(const Lens& lens, Size frame_size);

/// Throws an Error if the rig was calibrated for frames of another size. `rig_name` and
/// `source_name` appear in the message.
void check_frame_size(const Rig& rig, Size frame_size, std::string_view rig_name,
                      std::string_view source_name);

/// Locks a calibrated rig that has no `image_size` to the size of the first frame that it is used
/// on, since one calibration cannot be right for two sizes.
class FrameSizeLock {
 public:
  /// Calls check_frame_size(), and also throws an Error if the same calibration was used on frames
  /// of another size before.
  void check(const Rig& rig, Size frame_size, std::string_view rig_name,
             std::string_view source_name);

 private:
  std::optional<Size> size_;
  std::optional<Lens> lens_;
  std::optional<AngularModel> angular_;
};

/// Throws an Error if the rig was calibrated on the simulator. Call it for a camera or a stream.
void refuse_practice_rig(const Rig& rig, std::string_view rig_name, std::string_view source_name);

/// Returns the settings with those that need a mounting or a calibration switched off.
inline Settings without_metric_settings(Settings settings) {
  settings.height_m.reset();
  settings.drop_m.reset();
  settings.guard_m.reset();
  settings.coordinates = Coordinates::camera;
  return settings;
}

/// Whether two rigs have the same calibration and mounting.
inline bool same_geometry(const Rig& a, const Rig& b) {
  return a.lens == b.lens && a.laser_plane == b.laser_plane && a.angular == b.angular &&
         a.mounting == b.mounting &&
         std::ranges::equal(a.lasers, b.lasers, {}, &Laser::plane, &Laser::plane);
}

}  // namespace rangeline
