#pragma once

#include <filesystem>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Grades the precision of stripe centres on real photos, with a row for each flat surface that the
/// labels file marks. A sheet of light meets a flat surface in a straight line, which the lens
/// bends only gently. The residuals from a cubic fit are therefore the errors of the centres.
Table grade_flats(const std::filesystem::path& labels);

}  // namespace rangeline::accuracy
