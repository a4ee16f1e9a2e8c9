#pragma once

#include "core/sinks/sink.hpp"

namespace rangeline {

/// A BGR copy of the frame, at its own size, with the scan drawn on it: some of the scan lines,
/// the points coloured by range, labels, a legend and a caption.
Frame annotate(const Result& result);

}  // namespace rangeline
