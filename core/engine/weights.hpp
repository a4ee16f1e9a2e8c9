#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rangeline/settings.hpp"

namespace rangeline {

/// Returns the trained networks' weights for a line laser or for a pointer, in the order that
/// kernels/model.h defines.
std::span<const float> trained_weights(Shape shape);

/// Returns the contents of the kernels' buffer of weights: the bits of `weights`, followed by the
/// packed 16-bit copy that kernels/model.h describes. Throws std::invalid_argument if a unit's
/// weights are so large that its fixed-point sum could overflow.
std::vector<std::uint32_t> device_weights(std::span<const float> weights);

}  // namespace rangeline
