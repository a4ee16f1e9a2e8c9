#pragma once

#include <span>

namespace rangeline {

/// Returns the value that would have the index size / 2 after sorting, and reorders the values.
/// There must be at least one, and none may be NaN. On noisy values it is several times as fast as
/// std::nth_element, which mispredicts every second comparison.
float median_in_place(std::span<float> values);

}  // namespace rangeline
