#pragma once

#include <string>
#include <string_view>

#include "rangeline/settings.hpp"

namespace rangeline {

/// Reads auto, columns[:N], rows[:N], fan:N:DEGREES[:X0,Y0,X1,Y1] or
/// segments:X0,Y0,X1,Y1[:X0,Y0,X1,Y1...]. Throws Error.
ScanLines parse_scan_lines(std::string_view text);

std::string to_text(const ScanLines& lines);

}  // namespace rangeline
