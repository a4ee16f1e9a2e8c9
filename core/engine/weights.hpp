#pragma once

#include <span>

#include "rangeline/settings.hpp"

namespace rangeline {

/// Returns the trained networks' weights for a line laser or for a pointer, in the order that
/// kernels/model.h defines.
std::span<const float> trained_weights(Shape shape);

}  // namespace rangeline
