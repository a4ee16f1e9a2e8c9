#pragma once

#include <cstdint>
#include <filesystem>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// A row for each kind of simulated scene: the mean over three seeds from `first_seed`.
Table grade_simulator(std::uint64_t first_seed);

/// A row for each of ten seeds of `clutter`, every other one as a JPEG.
Table grade_clutter(std::uint64_t first_seed);

/// A row for each of thirty seeds of `room`.
Table grade_rooms(std::uint64_t first_seed);

/// A row for each folder in `folder` with a frame, rig.yaml and truth.csv, as `rangeline simulate`
/// writes them for one frame. One that is named after a colour, or mono, has that laser.
Table grade_scenes(const std::filesystem::path& folder);

}  // namespace rangeline::accuracy
