#pragma once

#include "rangeline/frame.hpp"

namespace rangeline {

/// One field of an interlaced frame: `top` holds rows 0, 2, 4 and so on.
enum class Field { top, bottom };

/// Deinterlaces a frame by keeping one field and interpolating the other field's rows from their
/// neighbours. The size stays the same. The two fields are exposed at different times, so together
/// they would show a moving stripe in two places, each on alternate rows.
Frame one_field(const Frame& interlaced, Field field, const FramePool& pool);

}  // namespace rangeline
