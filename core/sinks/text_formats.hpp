#pragma once

#include <string>

#include "core/sinks/text_buffer.hpp"
#include "rangeline/pipeline.hpp"

/// The text of a scan in the three text outputs. docs/outputs.md lists their fields.
namespace rangeline {

std::string csv_header(bool with_guard);
/// Appends a row for each scan line of each laser.
void add_csv_rows(TextBuffer& text, const Scan& scan, bool with_guard);
/// Appends one JSON object, on one line.
void add_json_line(TextBuffer& text, const Result& result);
/// Appends one line of key=value pairs.
void add_summary_line(TextBuffer& text, const Result& result);

}  // namespace rangeline
