#pragma once

#include <imgui.h>

#include <span>
#include <string>

#include "app/model/box.hpp"
#include "app/model/units.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::ui {

/// One axis of a Plot: the interval of the data that it shows, and how its labels are written.
struct Axis {
  Interval shown;        ///< From left to right, or from bottom to top. It may run backwards.
  std::string unit;      ///< Written after each number.
  double per_value = 1;  ///< Converts data to labels: 1000 shows metres as millimetres.
  double step = 0;       ///< The spacing of the grid lines, in the labels' unit. 0 means automatic.
  double period = 0;     ///< If not 0, the labels wrap around at this number, as angles do.
  Directions directions;  ///< Words that replace the labels' sign.

  /// Returns the label of a grid line, such as "2 m left". `number` is in the labels' unit.
  [[nodiscard]] std::string label(double number, int decimals) const;
};

/// Draws a grid with labelled axes, and maps data to the screen. While the object lives, drawing is
/// clipped to the grid, and ImGui::IsItemHovered() and its like refer to the grid.
class Plot {
 public:
  /// Returns the part of `box` that is left for the data once the labels have their room.
  static Box area_within(const Box& box, float gutter);

  /// `gutter` is the width of the labels at the left, in the design pixels that px() takes.
  Plot(const char* id, const Box& box, const Axis& x, const Axis& y, float gutter = 58);
  Plot(const Plot&) = delete;
  Plot& operator=(const Plot&) = delete;
  ~Plot();

  [[nodiscard]] const Box& area() const { return area_; }
  /// Converts data to a screen position. x_at() and y_at() convert back, limited to the grid.
  [[nodiscard]] ImVec2 at(double x, double y) const;
  [[nodiscard]] double x_at(float screen_x) const;
  [[nodiscard]] double y_at(float screen_y) const;

  void vertical(double x, ImU32 ink) const;
  void horizontal(double y, ImU32 ink) const;
  /// Draws a polyline through screen positions, with a gap wherever y is NaN.
  static void curve(std::span<const ImVec2> points, ImU32 ink);
  /// Writes a message in the middle of a plot that has no data.
  void show_empty_message(std::string_view text) const;

 private:
  void draw_grid(const Box& box, const Axis& axis, bool is_x) const;

  Box area_;
  Interval x_;
  Interval y_;
};

/// Draws a plot's title, with `figures` at its right and `help` as its tooltip. Returns the space
/// below the title.
Box plot_title(std::string_view title, std::string_view figures, std::string_view help);

}  // namespace rangeline::ui
