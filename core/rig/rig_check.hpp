#pragma once

#include <string_view>

#include "rangeline/rig.hpp"

namespace rangeline {

/// Throws an Error that names the first missing or impossible value by its key in the rig file.
void check_rig(const Rig& rig);

/// Whether a lens that names no frame size can be for this one: its centre lies near the middle of
/// such a frame, and fits none of the sizes that cameras commonly deliver better.
bool is_centred_in(const Lens& lens, Size frame_size);

/// Throws an Error, in these names, if the rig's geometry holds for frames of another size.
void check_frame_size(const Rig& rig, Size frame_size, std::string_view rig_name,
                      std::string_view source_name);

/// Ties a calibrated rig that names no frame size to the first size that it ranges, since its
/// geometry cannot hold for two.
class FrameSizeLock {
 public:
  /// check_frame_size(), which also throws if the same geometry has ranged frames of another size.
  void check(const Rig& rig, Size frame_size, std::string_view rig_name,
             std::string_view source_name);

 private:
  std::optional<Size> size_;
  std::optional<Lens> lens_;
  std::optional<AngularModel> angular_;
};

/// Throws an Error if the rig was calibrated on the simulator. Call it for a camera or a stream.
void refuse_practice_rig(const Rig& rig, std::string_view rig_name, std::string_view source_name);

/// The settings without those that need a mounting or a calibration.
inline Settings unmounted(Settings settings) {
  settings.height_m.reset();
  settings.drop_m.reset();
  settings.guard_m.reset();
  settings.coordinates = Coordinates::camera;
  return settings;
}

/// Whether both make the same ranges of the same picture.
inline bool same_geometry(const Rig& a, const Rig& b) {
  return a.lens == b.lens && a.laser_plane == b.laser_plane && a.angular == b.angular &&
         a.mounting == b.mounting;
}

}  // namespace rangeline
