// The words that output files use for Status and Guard, in the order of those enumerations.
#include <array>

#include "rangeline/scan.hpp"

namespace rangeline {

std::string_view name_of(Status status) {
  static constexpr std::array<std::string_view, 7> names{
      "ok", "no_laser", "ambiguous", "too_near", "too_far", "out_of_height", "drop"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Guard verdict) {
  static constexpr std::array<std::string_view, 3> names{"clear", "stop", "blind"};
  return names.at(static_cast<std::size_t>(verdict));
}

}  // namespace rangeline
