#pragma once

#include <filesystem>

#include "rangeline/ranger.hpp"
#include "tests/accuracy/grading/table.hpp"

/// Measures whether the detector gives the same answer for pictures that are nearly the same.
namespace rangeline::accuracy {

/// Makes several small changes to a picture, such as compressing, scaling or tinting it. Each
/// change's figure is the share of scan lines with a point, in percent of that share in the
/// original. "loses half" is 100 if any of these is below 50, and otherwise 0. Returns no figures
/// if hardly any stripe is found in the original.
Figures grade_changes(Ranger& ranger, const Frame& picture);

/// Applies grade_changes() to each photo of a stripe in a labels file, and to every tenth frame of
/// the file's sequences.
Table grade_steadiness(const std::filesystem::path& labels);

/// Gives a row for each sequence in a labels file. A dropout is a frame that has less than half as
/// many points as each of its two neighbours.
Table grade_sequences(const std::filesystem::path& labels);

}  // namespace rangeline::accuracy
