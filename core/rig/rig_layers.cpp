#include "core/rig/rig_layers.hpp"

#include "core/rig/rig_check.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline {

CameraSettings laid_over(const CameraSettings& top, CameraSettings base) {
  if (top.size) base.size = top.size;
  if (top.frames_per_s) base.frames_per_s = top.frames_per_s;
  if (top.pixel_format) base.pixel_format = top.pixel_format;
  if (top.bit_depth) base.bit_depth = top.bit_depth;
  if (top.as_stored) base.as_stored = top.as_stored;
  if (top.strobe) {
    base.strobe = top.strobe;
    base.strobe_from_file = top.strobe_from_file;
  }
  if (top.exposure) base.exposure = top.exposure;
  for (const auto& [name, value] : top.controls) base.controls[name] = value;
  return base;
}

Rig laid_over(const Rig& top, const Rig& base) {
  Rig rig = base;
  if (top.image_size) rig.image_size = top.image_size;
  if (top.lens) rig.lens = top.lens;
  if (top.calibrated()) {
    rig.laser_plane = top.laser_plane;
    rig.angular = top.angular;
  }
  if (top.calibrated() || top.practice) rig.practice = top.practice;
  if (top.mounting) rig.mounting = top.mounting;
  rig.settings = laid_over(top.settings, base.settings);
  rig.camera = laid_over(top.camera, base.camera);

  const Measuring& measuring = top.measuring;
  if (!measuring.tools.empty()) rig.measuring.tools = measuring.tools;
  if (measuring.average_frames != Measuring{}.average_frames)
    rig.measuring.average_frames = measuring.average_frames;
  // A zero is valid only for the calibration and mounting with which it was set.
  if (measuring.zero || !same_geometry(rig, base)) rig.measuring.zero = measuring.zero;
  return rig;
}

}  // namespace rangeline
