#pragma once

#include <cstdint>
#include <filesystem>

#include "core/sim/simulator.hpp"
#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Renders a frame and passes it through a 4:2:2 JPEG of this quality. With a quality of 0, the
/// frame stays uncompressed BGR.
Frame webcam_frame(sim::Simulator& simulator, std::int64_t frame, int jpeg_quality,
                   const sim::FrameConditions& conditions = {});

/// Grades the detector on several variants of the simulator's scenes. Each row is one variant's
/// mean over three seeds, from `first_seed` on.
Table grade_simulator(std::uint64_t first_seed);

/// Grades the scene `clutter`, with a row for each of ten seeds. Even seeds are compressed as JPEG.
Table grade_clutter(std::uint64_t first_seed);

/// Grades the scene `room`, with a row for each of thirty seeds.
Table grade_rooms(std::uint64_t first_seed);

/// Grades stored scenes, with a row for each subfolder of `folder`. A subfolder holds a frame,
/// rig.yaml and truth.csv, as `rangeline simulate` writes them for one frame. If it is named green,
/// blue or mono, that laser is sought.
Table grade_scenes(const std::filesystem::path& folder);

}  // namespace rangeline::accuracy
