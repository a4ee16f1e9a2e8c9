#include "core/ranging/line_text.hpp"

#include <algorithm>
#include <array>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

constexpr std::array<std::string_view, 5> line_kinds{"auto", "columns", "rows", "fan", "segments"};

Segment parse_segment(std::string_view text) {
  const auto ends = split(text, ',');
  if (ends.size() != 4) throw Error(concat("'", text, "' is not a segment X0,Y0,X1,Y1"));
  const auto at = [&](std::size_t i) {
    return static_cast<int>(parse_integer(ends[i], -limits::side_px, limits::side_px));
  };
  return {at(0), at(1), at(2), at(3)};
}

std::string segment_text(const Segment& segment) {
  return concat(":", segment.x0, ",", segment.y0, ",", segment.x1, ",", segment.y1);
}

int parse_line_count(std::string_view text) {
  return static_cast<int>(parse_integer(text, 1, limits::scan_lines));
}

}  // namespace

ScanLines parse_scan_lines(std::string_view text) {
  if (std::ranges::count(text, ':') > limits::scan_lines) {
    throw Error(concat("there are more than the limit of ", limits::scan_lines, " scan lines"));
  }
  const auto parts = split(text, ':');
  const auto expect = [&](bool well_formed, std::string_view form) {
    if (!well_formed) throw Error(concat("'", text, "' is not of the form ", form));
  };
  ScanLines lines{.kind = static_cast<ScanLines::Kind>(parse_choice(parts[0], line_kinds))};
  switch (lines.kind) {
    case ScanLines::Kind::automatic: expect(parts.size() == 1, "auto"); break;
    case ScanLines::Kind::columns:
    case ScanLines::Kind::rows:
      expect(parts.size() <= 2, "columns[:N] or rows[:N]");
      if (parts.size() == 2) lines.count = parse_line_count(parts[1]);
      break;
    case ScanLines::Kind::fan:
      expect(parts.size() == 3 || parts.size() == 4, "fan:N:DEGREES[:X0,Y0,X1,Y1]");
      lines.count = parse_line_count(parts[1]);
      lines.fan_deg = parse_number(parts[2]);
      if (lines.fan_deg <= 0 || lines.fan_deg >= 180) {
        throw Error(concat("a fan spans more than 0 and less than 180 degrees, not ", parts[2]));
      }
      if (parts.size() == 4) {
        const Segment axis = parse_segment(parts[3]);
        if (axis.x0 == axis.x1 && axis.y0 == axis.y1) throw Error("the fan's axis has no length");
        lines.fan_axis = axis;
      }
      break;
    case ScanLines::Kind::segments:
      expect(parts.size() >= 2, "segments:X0,Y0,X1,Y1[:X0,Y0,X1,Y1...]");
      for (std::size_t i = 1; i < parts.size(); ++i)
        lines.segments.push_back(parse_segment(parts[i]));
      break;
  }
  return lines;
}

std::string to_text(const ScanLines& lines) {
  std::string text(line_kinds.at(static_cast<std::size_t>(lines.kind)));
  switch (lines.kind) {
    case ScanLines::Kind::automatic: break;
    case ScanLines::Kind::columns:
    case ScanLines::Kind::rows:
      if (lines.count != 0) text += concat(":", lines.count);
      break;
    case ScanLines::Kind::fan:
      text += concat(":", lines.count, ":", to_text(lines.fan_deg));
      if (lines.fan_axis) text += segment_text(*lines.fan_axis);
      break;
    case ScanLines::Kind::segments:
      for (const Segment& segment : lines.segments) text += segment_text(segment);
      break;
  }
  return text;
}

}  // namespace rangeline
