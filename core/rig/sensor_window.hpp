#pragma once

#include <algorithm>
#include <optional>

#include "core/base/limits.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// The part of a sensor that the frames show, along one axis, as ROS's CameraInfo states it.
struct SensorWindow {
  double offset_px = 0;
  double extent_px = 0;  ///< Before binning. 0 is the whole side.
  double binning = 0;    ///< How many of the sensor's pixels make one of the frame's. 0 means 1.
};

/// Turns the lens and the size of a whole sensor into those of the frames. A size that is not known
/// becomes known if both windows have an extent.
inline void crop_and_bin(const SensorWindow& across, const SensorWindow& down, Lens& lens,
                         std::optional<Size>& size) {
  const auto along = [](const SensorWindow& window, double& focal_px, double& centre_px,
                        int side_px) {
    const double bin = std::clamp(window.binning, 1.0, 64.0);
    const double extent_px = std::min<double>(window.extent_px, limits::side_px);
    focal_px /= bin;
    centre_px = (centre_px - window.offset_px - (bin - 1) / 2) / bin;
    return static_cast<int>((extent_px > 0 ? extent_px : side_px) / bin);
  };
  const Size sensor = size.value_or(Size{});
  const Size frames{along(across, lens.fx_px, lens.cx_px, sensor.width),
                    along(down, lens.fy_px, lens.cy_px, sensor.height)};
  if (size || (frames.width != 0 && frames.height != 0)) size = frames;
}

}  // namespace rangeline
