#pragma once

#include <array>
#include <string_view>
#include <vector>

/// The words of the rig file, for both reading and writing it.
namespace rangeline {

/// The keys that belong in a section, named by its own key: "" is the top of the file. Empty for a
/// section whose keys are free, and for one that rangeline does not know.
std::vector<std::string_view> rig_keys(std::string_view section);

/// In the order of their enumerations.
inline constexpr std::array<std::string_view, 3> distortion_model_words{
    "plumb_bob", "rational_polynomial", "equidistant"};
inline constexpr std::array<std::size_t, 3> distortion_counts{5, 8, 4};
inline constexpr std::array<std::string_view, 4> direction_words{"up", "down", "left", "right"};

}  // namespace rangeline
