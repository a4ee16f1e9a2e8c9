#pragma once

#include <algorithm>
#include <optional>

#include "core/base/limits.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// The part of a sensor that the frames show, along one axis, as ROS's CameraInfo states it.
struct SensorWindow {
  double offset_px = 0;  ///< Where the window starts, in sensor pixels.
  double extent_px = 0;  ///< Its length in sensor pixels, before binning. 0 means the whole sensor.
  double binning = 0;    ///< Sensor pixels for each pixel of the frame. 0 means the same as 1.
};

/// Converts a lens and a size that describe the whole sensor so that they describe the cropped and
/// binned frames. An empty `size` is filled in only if both windows have an extent.
inline void crop_and_bin(const SensorWindow& across, const SensorWindow& down, Lens& lens,
                         std::optional<Size>& size) {
  const auto convert_axis = [](const SensorWindow& window, double& focal_px, double& centre_px,
                               int side_px) {
    const double bin = std::clamp(window.binning, 1.0, 64.0);
    const double extent_px = std::min<double>(window.extent_px, limits::side_px);
    focal_px /= bin;
    centre_px = (centre_px - window.offset_px - (bin - 1) / 2) / bin;
    return static_cast<int>((extent_px > 0 ? extent_px : side_px) / bin);
  };
  const Size sensor = size.value_or(Size{});
  const Size frames{convert_axis(across, lens.fx_px, lens.cx_px, sensor.width),
                    convert_axis(down, lens.fy_px, lens.cy_px, sensor.height)};
  if (size || (frames.width != 0 && frames.height != 0)) size = frames;
}

}  // namespace rangeline
