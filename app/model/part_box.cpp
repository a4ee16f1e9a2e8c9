#include "app/model/part_box.hpp"

#include <cmath>

#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

/// Positions are rounded to 0.1 mm, which keeps the rig file tidy.
constexpr double tool_places_per_m = 1e4;

double tidy_place_m(double place_m) {
  return std::round(place_m * tool_places_per_m) / tool_places_per_m + 0.0;
}

Tool::Window tidy_window(double a_m, double b_m) {
  const double least_m = tidy_place_m(std::min(a_m, b_m));
  return {{least_m, tidy_place_m(std::max({a_m, b_m, least_m + 1 / tool_places_per_m}))}};
}

}  // namespace

PartBox box_of(const Part& part) {
  PartBox box;
  box.belt_from_part = Eigen::Translation2d(part.centre_m[0], part.centre_m[1]) *
                       Eigen::Rotation2Dd(std::atan2(part.x_axis[1], part.x_axis[0]));
  const Eigen::Isometry2d part_from_belt = box.belt_from_part.inverse();
  for (const auto& [x_m, y_m] : part.outline_m)
    box.size_m = box.size_m.cwiseMax(2 * (part_from_belt * Eigen::Vector2d(x_m, y_m)).cwiseAbs());
  return box;
}

void anchor_new_tool(Tool& tool, const Eigen::Vector2d& part_size_m) {
  // The ends are shares of the part's length.
  const auto window = [&](double from, double to) {
    return tidy_window(from * part_size_m.x(), to * part_size_m.x());
  };
  tool.anchor = {.cut = Tool::Anchor::Cut::along};
  switch (tool.kind) {
    case Tool::Kind::width: tool.windows = {window(-0.65, 0.65)}; break;
    case Tool::Kind::step:
    case Tool::Kind::angle: tool.windows = {window(-0.4, -0.15), window(0.15, 0.4)}; break;
    default: tool.windows = {window(-0.4, 0.4)};
  }
}

void place_tool(Tool& tool, std::size_t window, const Eigen::Vector2d& from_m,
                const Eigen::Vector2d& to_m) {
  if (tool.is_surface_tool()) {
    if (spec_of(tool.kind).max_windows > 0)
      tool.windows = {tidy_window(from_m.x(), to_m.x()), tidy_window(from_m.y(), to_m.y())};
    return;
  }
  if (!tool.anchor || window >= tool.windows.size()) return;
  // The first window sets the section, and the others lie on it.
  if (window == 0) {
    const Eigen::Vector2d drag_m = (to_m - from_m).cwiseAbs();
    const Eigen::Vector2d middle_m = (from_m + to_m) / 2;
    tool.anchor = drag_m.x() >= drag_m.y()
                      ? Tool::Anchor{Tool::Anchor::Cut::along, tidy_place_m(middle_m.y())}
                      : Tool::Anchor{Tool::Anchor::Cut::across, tidy_place_m(middle_m.x())};
  }
  const int axis = tool.anchor->cut == Tool::Anchor::Cut::along ? 0 : 1;
  tool.windows[window] = tidy_window(from_m[axis], to_m[axis]);
}

std::vector<std::vector<Eigen::Vector2d>> shapes_of(const Tool& tool) {
  std::vector<std::vector<Eigen::Vector2d>> shapes;
  if (tool.is_surface_tool() && tool.windows.size() == 2) {
    const Interval x = tool.windows[0].span;
    const Interval y = tool.windows[1].span;
    shapes.push_back({{x.min, y.min}, {x.max, y.min}, {x.max, y.max}, {x.min, y.max}});
  }
  if (!tool.anchor) return shapes;
  const auto on_section = [anchor = *tool.anchor](double place_m) {
    return anchor.cut == Tool::Anchor::Cut::along ? Eigen::Vector2d(place_m, anchor.offset_m)
                                                  : Eigen::Vector2d(anchor.offset_m, place_m);
  };
  for (const Tool::Window& window : tool.windows)
    shapes.push_back({on_section(window.span.min), on_section(window.span.max)});
  return shapes;
}

}  // namespace rangeline::ui
