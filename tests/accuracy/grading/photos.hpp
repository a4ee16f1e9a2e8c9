#pragma once

#include <filesystem>

#include "rangeline/settings.hpp"
#include "tests/accuracy/grading/table.hpp"

namespace rangeline::accuracy {

/// Grades the detector on real photos, with a row for each. The argument is either a labels file,
/// whose format is in docs/measurements.md, or a folder of photos without a laser. A photo's label
/// sets the laser's colour, shape and direction, and `settings` gives the rest.
Table grade_photos(const std::filesystem::path& labels_or_folder, const Settings& settings = {});

/// Checks how well the points' probabilities are calibrated. It sorts the points of a labels file's
/// photos, with and without a laser, into bins by probability. Each row has a bin's mean
/// probability, and the share of its points that are really on a stripe.
Table grade_probabilities(const std::filesystem::path& labels);

}  // namespace rangeline::accuracy
