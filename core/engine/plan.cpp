#include "core/engine/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"
#include "core/rig/rig_check.hpp"
#include "core/settings/scan_lines.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

using kernel::Stretch;

/// A stripe this far beyond infinity is still reported, as too_far: calibration is not perfect.
constexpr double past_infinity_px = 4;
/// Steps to both sides of the searched ones that a wide stripe's flanks may need.
constexpr int flank_steps = 128;

constexpr Stretch no_stretch{0, -1};

int divide_up(int value, int by) { return (value + by - 1) / by; }

/// Whether the laser can appear at a pixel at all.
bool laser_can_be_at(const Rig& rig, const kernel::Geometry& geometry,
                     const Eigen::Vector2d& pixel) {
  if (geometry.model == kernel::MODEL_ANGULAR) {
    const double px =
        geometry.nearer[0] * pixel.x() + geometry.nearer[1] * pixel.y() - geometry.zero_px;
    const double side =
        (geometry.nearer[0] == 0 ? pixel.x() - geometry.cx : pixel.y() - geometry.cy) /
        geometry.half_side_px;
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

/// The part of `stretch` on which `can_be(step)` holds, given that it changes at most once.
template <typename Test>
Stretch narrowed(Stretch stretch, const Test& can_be) {
  const bool at_first = can_be(stretch.first);
  if (at_first == can_be(stretch.last)) return at_first ? stretch : no_stretch;
  Stretch change = stretch;
  while (change.last - change.first > 1) {
    const int middle = (change.first + change.last) / 2;
    (can_be(middle) == at_first ? change.first : change.last) = middle;
  }
  return at_first ? Stretch{stretch.first, change.first} : Stretch{change.last, stretch.last};
}

/// As (line, step) in place of (x, y).
template <typename Corners>
kernel::Box in_search_terms(const Corners& box, bool by_rows) {
  return by_rows ? kernel::Box{box.y0, box.x0, box.y1, box.x1}
                 : kernel::Box{box.x0, box.y0, box.x1, box.y1};
}

/// The lines and steps that the scan lines touch, with the strips that vouch for them.
kernel::Box searched_box(const kernel::Params& params, const std::vector<Segment>& segments) {
  kernel::Box box = in_search_terms(params.roi, params.by_rows != 0);
  if (params.dot != 0) return box;
  Stretch touched{params.steps, -1};
  for (const Segment& segment : segments) {
    const kernel::Box ends = in_search_terms(segment, params.by_rows != 0);
    touched = {std::min({touched.first, ends.y0, ends.y1}),
               std::max({touched.last, ends.y0, ends.y1})};
  }
  box.y0 = std::max(box.y0, touched.first - kernel::STRIP_LINES);
  box.y1 = std::min(box.y1, touched.last + kernel::STRIP_LINES);
  return box;
}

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
  std::vector<Stretch> stretches(params.strips, no_stretch);
  Stretch all{params.steps - 1, 0};
  for (int strip = box.x0 / STRIP_LINES; strip <= box.x1 / STRIP_LINES && box.y0 <= box.y1;
       ++strip) {
    const double line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2.0;
    const Stretch stretch = narrowed({box.y0, box.y1}, [&](double step) {
      return laser_can_be_at(rig, geometry,
                             by_rows ? Eigen::Vector2d(step, line) : Eigen::Vector2d(line, step));
    });
    stretches[strip] = stretch;
    if (stretch.first <= stretch.last)
      all = {std::min(all.first, stretch.first), std::max(all.last, stretch.last)};
  }
  params.first_tile = box.x0 / (STRIP_LINES * TILE_STRIPS);
  params.end_tile = box.x1 / (STRIP_LINES * TILE_STRIPS) + 1;
  params.first_step =
      std::max(std::min(all.first, all.last) - flank_steps, 0) / BAND_STEPS * BAND_STEPS;
  params.end_step = std::min(all.last + 1 + flank_steps, params.steps);
  params.bands = divide_up(params.end_step - params.first_step, BAND_STEPS);
  return {params, std::move(stretches)};
}

/// For each search that the scan lines need, whether it goes by rows.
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

/// A pointer has one point a frame; its scan line is the middle one of the region.
Segment pointer_segment(const kernel::Box& roi, bool by_rows) {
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
               const std::optional<FrameLayout>& dark_layout) {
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
  std::vector<Segment> segments = params.dot != 0
                                      ? std::vector{pointer_segment(params.roi, directions.front())}
                                      : segments_of(lines, layout.size);
  params.scan_lines = static_cast<int>(segments.size());
  params.has_dark = dark_layout.has_value();
  if (dark_layout) params.dark_pixels = kernel_pixels(*dark_layout);

  Plan plan{.layout = layout,
            .dark_layout = dark_layout,
            .weights = trained_weights(rig.settings.shape),
            .rig = rig};
  for (const bool by_rows : directions) {
    plan.searches.push_back(plan_search(rig, params, segments, by_rows));
    params.second_pass = 1;
  }
  // A user who asks for the nearest or the farthest of several stripes expects several.
  plan.checks_shadows =
      rig.calibrated() && params.classic == 0 && params.dot == 0 &&
      rig.settings.peak == Peak::best && layout.mosaic == Mosaic::none &&
      (lines.kind == ScanLines::Kind::columns || lines.kind == ScanLines::Kind::rows);
  const bool only_searched_steps =
      params.classic == 0 && params.dot == 0 && !dark_layout && layout.mosaic == Mosaic::none;
  if (const kernel::Params& last = plan.searches.back().params;
      only_searched_steps && last.by_rows == 0)
    plan.rows = {last.first_step, last.end_step};
  plan.segments = std::make_shared<const std::vector<Segment>>(std::move(segments));
  return plan;
}

}  // namespace rangeline
