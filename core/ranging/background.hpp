#pragma once

#include "core/compute/device.hpp"
#include "rangeline/frame.hpp"

namespace rangeline {

/// A laser-off frame on the device, in one format whatever it came in.
struct Background {
  Background(const Device& device, const Frame& frame);

  Size size;
  cl::Buffer pixels;
};

}  // namespace rangeline
