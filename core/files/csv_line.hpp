#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rangeline {

/// Replaces the no-break spaces and the Unicode minus sign that spreadsheets write.
std::string with_ascii_signs(std::string_view text);

/// Splits a line of CSV into trimmed cells without their quotes.
std::vector<std::string> split_csv_line(std::string_view line, char separator);

}  // namespace rangeline
