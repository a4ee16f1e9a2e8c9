// Decides which part of the frame to search, and in which direction. Only what the region and the
// scan lines touch is searched and, with a calibration, only the laser's side of the horizon.
#include "core/engine/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/engine/kernel_params.hpp"
#include "core/engine/weights.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"
#include "core/settings/scan_lines.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

using kernel::StepRange;

/// This many more steps are read on both sides of the searched steps, for a wide stripe's flanks.
constexpr int flank_steps = 128;

constexpr StepRange no_steps{0, -1};

int divide_up(int value, int by) { return (value + by - 1) / by; }

/// Whether a pixel lies on the side of the horizon where the laser can appear. The horizon is where
/// the stripe would be seen on an infinitely distant target.
bool laser_can_be_at(const Rig& rig, const kernel::Geometry& geometry,
                     const Eigen::Vector2d& pixel) {
  if (geometry.model == kernel::MODEL_ANGULAR) {
    const double px =
        geometry.nearer[0] * pixel.x() + geometry.nearer[1] * pixel.y() - geometry.zero_px;
    const double side =
        (geometry.nearer[0] == 0 ? pixel.x() - geometry.cx : pixel.y() - geometry.cy) /
        geometry.half_side_px;
    // The polynomial of AngularModel::sides_px, by Horner's rule.
    double bend_px = 0;
    for (int i = 3; i >= 0; --i)
      bend_px = side * (bend_px + geometry.sides_px[i] +
                        geometry.sides_px[4 + i] * px / geometry.half_side_px);
    const auto infinity_px = [&](int i) { return -geometry.fit[i][1] / geometry.fit[i][0]; };
    return px >= std::min({0.0F, infinity_px(0), infinity_px(1)}) - past_infinity_px - bend_px;
  }
  if (geometry.model == kernel::MODEL_NONE) return true;
  const Lens& lens = *rig.lens;
  const Eigen::Vector3d pinhole((pixel.x() - lens.cx_px) / lens.fx_px,
                                (pixel.y() - lens.cy_px) / lens.fy_px, 1);
  const Eigen::Vector3d plane = Eigen::Vector3f(geometry.plane).cast<double>();
  const double per_px = std::hypot(plane.x() / lens.fx_px, plane.y() / lens.fy_px);
  return inverse_depth(plane, bow_per_m_of(rig), unproject(lens, pixel).value_or(pinhole)) >=
         -past_infinity_px * per_px;
}

/// Returns the part of `range` in which `holds(step)` is true, by bisection. The predicate must
/// change at most once within the range.
template <typename Test>
StepRange steps_where(StepRange range, const Test& holds) {
  const bool at_first = holds(range.first);
  if (at_first == holds(range.last)) return at_first ? range : no_steps;
  StepRange bracket = range;
  while (bracket.last - bracket.first > 1) {
    const int middle = (bracket.first + bracket.last) / 2;
    (holds(middle) == at_first ? bracket.first : bracket.last) = middle;
  }
  return at_first ? StepRange{range.first, bracket.first} : StepRange{bracket.last, range.last};
}

/// Converts two corners from (x, y) to (line, step). In the result, x is the line and y the step.
template <typename Corners>
kernel::Box to_line_and_step(const Corners& box, bool by_rows) {
  return by_rows ? kernel::Box{box.y0, box.x0, box.y1, box.x1}
                 : kernel::Box{box.x0, box.y0, box.x1, box.y1};
}

/// Returns the lines and steps to search: the region, limited to the steps that the scan lines
/// reach plus a margin. All of the region's lines are searched even if the scan lines are few,
/// because the detector judges each seed by its neighbours.
kernel::Box searched_box(const kernel::Params& params, const std::vector<Segment>& segments) {
  kernel::Box box = to_line_and_step(params.roi, params.by_rows != 0);
  if (params.dot != 0) return box;
  StepRange touched{params.steps, -1};
  for (const Segment& segment : segments) {
    const kernel::Box ends = to_line_and_step(segment, params.by_rows != 0);
    touched = {std::min({touched.first, ends.y0, ends.y1}),
               std::max({touched.last, ends.y0, ends.y1})};
  }
  box.y0 = std::max(box.y0, touched.first - kernel::STRIP_LINES);
  box.y1 = std::min(box.y1, touched.last + kernel::STRIP_LINES);
  return box;
}

/// Completes `params` for a search in one direction, and finds each strip's range of steps.
SearchPlan plan_search(const Rig& rig, kernel::Params params, const std::vector<Segment>& segments,
                       bool by_rows) {
  using namespace kernel;
  params.by_rows = by_rows;
  params.lines = by_rows ? params.pixels.height : params.pixels.width;
  params.steps = by_rows ? params.pixels.width : params.pixels.height;
  params.every_line =
      segments == segments_of({.kind = by_rows ? ScanLines::Kind::rows : ScanLines::Kind::columns},
                              {params.pixels.width, params.pixels.height}) &&
      params.second_pass == 0;
  params.strips = divide_up(params.lines, STRIP_LINES * TILE_STRIPS) * TILE_STRIPS;
  const Geometry& geometry = params.geometry;
  const float* nearer = geometry.model == MODEL_PLANE ? geometry.plane : geometry.nearer;
  params.nearer_step = nearer[by_rows ? 0 : 1] > 0 ? 1 : -1;

  const Box box = searched_box(params, segments);
  std::vector<StepRange> step_ranges(params.strips, no_steps);
  StepRange searched_steps{params.steps - 1, 0};
  for (int strip = box.x0 / STRIP_LINES; strip <= box.x1 / STRIP_LINES && box.y0 <= box.y1;
       ++strip) {
    const double line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2.0;
    const StepRange range = steps_where({box.y0, box.y1}, [&](double step) {
      return laser_can_be_at(rig, geometry,
                             by_rows ? Eigen::Vector2d(step, line) : Eigen::Vector2d(line, step));
    });
    step_ranges[strip] = range;
    if (range.first <= range.last)
      searched_steps = {std::min(searched_steps.first, range.first),
                        std::max(searched_steps.last, range.last)};
  }
  params.first_tile = box.x0 / (STRIP_LINES * TILE_STRIPS);
  params.end_tile = box.x1 / (STRIP_LINES * TILE_STRIPS) + 1;
  params.first_step =
      std::max(std::min(searched_steps.first, searched_steps.last) - flank_steps, 0) / BAND_STEPS *
      BAND_STEPS;
  params.end_step = std::min(searched_steps.last + 1 + flank_steps, params.steps);
  params.bands = divide_up(params.end_step - params.first_step, BAND_STEPS);
  return {params, std::move(step_ranges)};
}

/// Returns an entry for each search that the scan lines need: true for rows, and false for columns.
std::vector<bool> search_directions(const Rig& rig, const ScanLines& lines, Size size) {
  using Kind = ScanLines::Kind;
  if (lines.kind != Kind::fan && lines.kind != Kind::segments) return {lines.kind == Kind::rows};
  if (const auto direction = direction_by_geometry(rig)) return {direction == Kind::rows};
  if (lines.kind == Kind::fan) {
    const Segment axis = fan_axis(lines, size);
    return {std::abs(axis.x1 - axis.x0) > std::abs(axis.y1 - axis.y0)};
  }
  if (rig.settings.detector == Detector::classic || rig.settings.shape == Shape::dot)
    return {false};
  return {false, true};
}

/// A pointer gives one point for each frame. Until its spot is found, its scan line is the middle
/// column or row of the region.
Segment pointer_scan_line(const kernel::Box& roi, bool by_rows) {
  const int x = (roi.x0 + roi.x1) / 2;
  const int y = (roi.y0 + roi.y1) / 2;
  return by_rows ? Segment{roi.x0, y, roi.x1, y} : Segment{x, roi.y0, x, roi.y1};
}

}  // namespace

std::optional<ScanLines::Kind> direction_by_geometry(const Rig& rig) {
  if (!rig.calibrated()) return std::nullopt;
  const bool sideways =
      rig.angular
          ? rig.angular->nearer_is == Direction::left || rig.angular->nearer_is == Direction::right
          : std::abs(rig.laser_plane->normal[0]) > std::abs(rig.laser_plane->normal[1]);
  return sideways ? ScanLines::Kind::rows : ScanLines::Kind::columns;
}

Plan make_plan(const Rig& rig, const ScanLines& lines, const FrameLayout& layout,
               const std::optional<FrameLayout>& dark_layout, OtherLasers others) {
  if (!rig.lasers.empty()) throw Error("this works on one laser at a time, but the rig has a list");
  check_frame_size(rig, layout.size, "the rig", "the source");
  if (dark_layout && dark_layout->size != layout.size) {
    throw Error("the background is " + to_text(dark_layout->size) + ", but the frames are " +
                to_text(layout.size));
  }
  kernel::Params params = kernel_params(rig, layout);
  if (params.roi.x0 > params.roi.x1 || params.roi.y0 > params.roi.y1) {
    throw Error("roi " + rig.settings.get("roi") + " lies outside the frame of " +
                to_text(layout.size));
  }
  const std::vector<bool> directions = search_directions(rig, lines, layout.size);
  std::vector<Segment> segments =
      params.dot != 0 ? std::vector{pointer_scan_line(params.roi, directions.front())}
                      : segments_of(lines, layout.size);
  params.scan_lines = static_cast<int>(segments.size());
  params.reports_runner_up = others != OtherLasers::none;
  params.stripes_may_cross = others == OtherLasers::crossing;
  params.has_dark = dark_layout.has_value();
  if (dark_layout) params.dark_pixels = kernel_pixels(*dark_layout);

  Plan plan{.layout = layout,
            .dark_layout = dark_layout,
            .weights = trained_weights(rig.settings.shape),
            .others = others,
            .rig = rig};
  for (const bool by_rows : directions) {
    plan.searches.push_back(plan_search(rig, params, segments, by_rows));
    params.second_pass = 1;
  }
  // The shadow checks assume a single stripe. A user who asks for the nearest or the farthest
  // stripe expects several.
  plan.checks_shadows =
      rig.calibrated() && params.classic == 0 && params.dot == 0 &&
      rig.settings.peak == Peak::best && layout.mosaic == Mosaic::none &&
      (lines.kind == ScanLines::Kind::columns || lines.kind == ScanLines::Kind::rows);
  const bool reads_only_searched_steps =
      params.classic == 0 && params.dot == 0 && !dark_layout && layout.mosaic == Mosaic::none;
  if (const kernel::Params& last = plan.searches.back().params;
      reads_only_searched_steps && last.by_rows == 0)
    plan.rows = {last.first_step, last.end_step};
  plan.segments = std::make_shared<const std::vector<Segment>>(std::move(segments));
  return plan;
}

}  // namespace rangeline
