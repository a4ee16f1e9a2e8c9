#pragma once

#include "core/sim/exposure.hpp"

namespace rangeline::sim {

/// Fills `bytes`, which must hold the layout, with one noisy frame. Padding is left as it is.
void read_out(const Exposure& exposure, std::int64_t frame, const FrameLayout& layout,
              std::span<std::uint8_t> bytes);

}  // namespace rangeline::sim
