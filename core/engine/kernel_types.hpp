#pragma once

#include <cstddef>

#include "rangeline/scan.hpp"

/// The types and constants that the host shares with the kernels, in a namespace of their own.
namespace rangeline::kernel {

#include "kernels/model.h"
// This must come second, since its structs use the model's sizes.
#include "kernels/layout.h"

// The host reads the device's output as an array of Point, and passes its own enumerations and
// Segments to the device unconverted, so the two sides' definitions must agree.
static_assert(sizeof(OutputPoint) == sizeof(Point) && offsetof(Point, clipped) == 1 &&
              offsetof(Point, laser) == 2);
static_assert(offsetof(OutputPoint, u_px) == offsetof(Point, u_px));
static_assert(offsetof(OutputPoint, probability) == offsetof(Point, probability));
static_assert(STATUS_OUT_OF_HEIGHT == static_cast<int>(Status::out_of_height));
static_assert(STATUS_DROP == static_cast<int>(Status::drop));
static_assert(PEAK_FARTHEST == static_cast<int>(Peak::farthest));
static_assert(sizeof(Box) == sizeof(Segment));

}  // namespace rangeline::kernel
