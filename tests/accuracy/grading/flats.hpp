#pragma once

#include <filesystem>

#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// A row for each flat surface of a labels file. A sheet of light meets one in a straight line,
/// which a lens bends gently, so what a cubic leaves of the stripe is the error of its centres.
Table grade_flats(const std::filesystem::path& labels);

}  // namespace rangeline::accuracy
