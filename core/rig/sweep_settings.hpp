#pragma once

#include <optional>
#include <string_view>

#include "rangeline/rig.hpp"

/// Parses and checks SweepSettings, for the rig file, the command line and Python alike. Each
/// function throws Error.
namespace rangeline {

/// Parses "on" or "off". YAML's other words for them, true and false or yes and no, are taken too.
bool parse_on_off(std::string_view text);

/// Parses a length, or "auto", which gives nothing.
std::optional<double> parse_resolution_m(std::string_view text);

void check_sweep_settings(const SweepSettings& settings);

}  // namespace rangeline
