#pragma once

#include <filesystem>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Grades ranging with a strobe on a moving camera. From each photo in a folder, none of which may
/// show a laser, it makes two pairs of frames: one without a laser, and one with a stripe drawn
/// into the lit frame. The dark frame is shifted by up to `most_shift_px` along each axis.
Table grade_strobed(const std::filesystem::path& folder, double most_shift_px);

}  // namespace rangeline::accuracy
