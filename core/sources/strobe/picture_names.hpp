#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// Reads what the names of pictures, such as 000_left.png and 000_off.png, say about the lasers.
namespace rangeline {

struct NamedStep {
  /// The index of the laser that the name mentions, or `dark_step` for "off" or "dark".
  std::optional<int> step;
  /// The path without that word and without its extension. The pictures of one cycle often share
  /// it. If the name has no such word, this is the whole path.
  std::string rest;
};

/// Returns an entry for each picture, or none if the names mention fewer than two lasers.
std::vector<NamedStep> steps_named_by(const std::vector<std::filesystem::path>& pictures,
                                      const std::vector<std::string>& lasers);

/// Brings together the pictures whose names differ only in the laser, such as left_7.png and
/// right_7.png. Otherwise the order stays as it is.
std::vector<std::filesystem::path> in_order_of_cycles(
    const std::vector<std::filesystem::path>& pictures, const std::vector<std::string>& lasers);

}  // namespace rangeline
