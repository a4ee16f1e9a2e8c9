#include "core/settings/scan_lines.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Divides the frame into `count` equal bands, and returns the middle column or row of each. A
/// count of 0, or one above the number of columns or rows, gives all of them.
std::vector<Segment> parallel_lines(int count, Size size, bool rows) {
  const int extent = rows ? size.height : size.width;
  count = count == 0 ? extent : std::min(count, extent);
  std::vector<Segment> segments;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto at = static_cast<int>((2 * i + 1) * extent / (2 * count));
    segments.push_back(rows ? Segment{0, at, size.width - 1, at}
                            : Segment{at, 0, at, size.height - 1});
  }
  return segments;
}

/// Returns lines at equal angles from the fan's apex. Each ends level with the end of the axis, or
/// at the frame's border if that comes first.
std::vector<Segment> fan_lines(const ScanLines& lines, Size size) {
  const Segment axis = fan_axis(lines, size);
  const double axis_length_px = std::hypot(axis.x1 - axis.x0, axis.y1 - axis.y0);
  const double heading_rad = std::atan2(axis.y1 - axis.y0, axis.x1 - axis.x0);
  const auto distance_to_border = [](int from, double per_px, int extent) {
    const double distance_px = (per_px > 0 ? extent - 1 - from : from) / std::abs(per_px);
    return distance_px > 0 ? distance_px : HUGE_VAL;
  };
  std::vector<Segment> segments;
  for (int i = 0; i < lines.count; ++i) {
    const double share = lines.count == 1 ? 0 : 0.5 - static_cast<double>(i) / (lines.count - 1);
    const double angle_rad = share * lines.fan_deg * std::numbers::pi / 180;
    const double dx = std::cos(heading_rad + angle_rad);
    const double dy = std::sin(heading_rad + angle_rad);
    const double length_px = std::min(
        {axis_length_px / std::cos(angle_rad), distance_to_border(axis.x0, dx, size.width),
         distance_to_border(axis.y0, dy, size.height), axis_length_px + size.width + size.height});
    segments.push_back({axis.x0, axis.y0, axis.x0 + static_cast<int>(std::lround(length_px * dx)),
                        axis.y0 + static_cast<int>(std::lround(length_px * dy))});
  }
  return segments;
}

constexpr std::array<std::string_view, 5> line_kinds{"auto", "columns", "rows", "fan", "segments"};

Segment parse_segment(std::string_view text) {
  const auto ends = split(text, ',');
  if (ends.size() != 4) throw Error(in_quotes(text) + " is not a segment X0,Y0,X1,Y1");
  const auto at = [&](std::size_t i) {
    return static_cast<int>(parse_integer(ends[i], -limits::side_px, limits::side_px));
  };
  return {at(0), at(1), at(2), at(3)};
}

std::string segment_text(const Segment& segment) {
  return ":" + std::to_string(segment.x0) + "," + std::to_string(segment.y0) + "," +
         std::to_string(segment.x1) + "," + std::to_string(segment.y1);
}

int parse_line_count(std::string_view text) {
  return static_cast<int>(parse_integer(text, 1, limits::scan_lines));
}

}  // namespace

Segment fan_axis(const ScanLines& lines, Size size) {
  return lines.fan_axis.value_or(Segment{size.width / 2, 0, size.width / 2, size.height / 2});
}

std::vector<Segment> segments_of(const ScanLines& lines, Size size) {
  switch (lines.kind) {
    case ScanLines::Kind::fan: return fan_lines(lines, size);
    case ScanLines::Kind::segments: return lines.segments;
    default: return parallel_lines(lines.count, size, lines.kind == ScanLines::Kind::rows);
  }
}

ScanLines parse_scan_lines(std::string_view text) {
  if (std::ranges::count(text, ':') > limits::scan_lines) {
    throw Error("there are more than the limit of " + std::to_string(limits::scan_lines) +
                " scan lines");
  }
  const auto parts = split(text, ':');
  const auto expect = [&](bool well_formed, std::string_view form) {
    if (!well_formed) throw Error(in_quotes(text) + " is not of the form " + std::string(form));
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
        throw Error("a fan spans more than 0 and less than 180 degrees, not " +
                    std::string(parts[2]));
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
      if (lines.count != 0) text += ":" + std::to_string(lines.count);
      break;
    case ScanLines::Kind::fan:
      text += ":" + std::to_string(lines.count) + ":" + to_text(lines.fan_deg);
      if (lines.fan_axis) text += segment_text(*lines.fan_axis);
      break;
    case ScanLines::Kind::segments:
      for (const Segment& segment : lines.segments) text += segment_text(segment);
      break;
  }
  return text;
}

}  // namespace rangeline
