#pragma once

#include <map>

#include "core/engine/device.hpp"

namespace rangeline::testing {

/// Returns the default device, with its kernels built in either shape.
inline const Device& device_with_shape(WorkShape shape,
                                       Instructions instructions = Instructions::native) {
  // Each is built when it is first needed, since some drivers compile for minutes. They are never
  // destroyed, because the OpenCL driver may be unloaded first at exit.
  static auto& devices = *new std::map<std::pair<WorkShape, Instructions>, Device>;
  return devices
      .try_emplace({shape, instructions}, devices_for("auto").front(), shape, instructions)
      .first->second;
}

}  // namespace rangeline::testing
