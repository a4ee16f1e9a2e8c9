// What is drawn over the picture: the scan lines, the search region, the points, their range labels
// and the colour legend.

#include <bit>

#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

constexpr ImU32 outline = IM_COL32(0, 0, 0, 170);

void draw_segment(const PictureCanvas& canvas, const Segment& line, ImU32 ink, float width = 1) {
  canvas.draw.AddLine(canvas.at(line.x0, line.y0), canvas.at(line.x1, line.y1), ink, px(width));
}

/// Draws the scan lines. Where they are dense, only every n-th line is drawn. n is a power of two,
/// so that zooming in adds lines without moving those already shown. A fan or a list of segments
/// (`drawn_by_user`) is drawn more strongly than plain rows or columns.
void draw_scan_lines(const PictureCanvas& canvas, const std::vector<Segment>& lines,
                     bool drawn_by_user) {
  float length = 0;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Segment& a = lines[i - 1];
    const Segment& b = lines[i];
    length += static_cast<float>(std::hypot(a.x1 - b.x1, a.y1 - b.y1));
  }
  const float spacing = std::max(0.01F, length * canvas.zoom / static_cast<float>(lines.size()));
  const auto stride = std::bit_ceil(static_cast<std::size_t>(std::ceil(px(20) / spacing)));
  for (std::size_t i = lines.size() / 2 % stride; i < lines.size(); i += stride) {
    if (drawn_by_user) draw_segment(canvas, lines[i], faded(outline, 0.5F), 3);
    draw_segment(canvas, lines[i],
                 IM_COL32(255, 255, 255,
                          drawn_by_user ? 150
                          : stride > 1  ? 28
                                        : 70));
  }
  if (!drawn_by_user) return;
  for (const Segment& outermost : {lines.front(), lines.back()})
    draw_segment(canvas, outermost, colour::accent, 2);
}

/// Dims the frame outside the search region, and outlines the region.
void draw_outside_region(const PictureCanvas& canvas, const Region& roi) {
  const int width = canvas.frame_size.width;
  const int height = canvas.frame_size.height;
  const auto corner = [&](int x, int y) {
    return canvas.at(std::min(x, width) - 0.5, std::min(y, height) - 0.5);
  };
  const int right = roi.x + roi.width;
  const int bottom = roi.y + roi.height;
  const ImU32 veil = faded(colour::backdrop, 0.6F);
  canvas.draw.AddRectFilled(corner(0, 0), corner(width, roi.y), veil);
  canvas.draw.AddRectFilled(corner(0, bottom), corner(width, height), veil);
  canvas.draw.AddRectFilled(corner(0, roi.y), corner(roi.x, bottom), veil);
  canvas.draw.AddRectFilled(corner(right, roi.y), corner(width, bottom), veil);
  canvas.draw.AddRect(corner(roi.x, roi.y), corner(right, bottom), colour::text, 0, 0, px(1));
}

void draw_crosshair(const PictureCanvas& canvas) {
  const ImVec2 centre =
      canvas.at((canvas.frame_size.width - 1) / 2.0, (canvas.frame_size.height - 1) / 2.0);
  const Box middle{std::floor(centre.x), std::floor(centre.y), std::floor(centre.x) + px(1),
                   std::floor(centre.y) + px(1)};
  const float gap = px(3);
  const float arm = px(10);
  for (const Box& bar :
       {Box{middle.left - arm, middle.top, middle.left - gap, middle.bottom},
        Box{middle.right + gap, middle.top, middle.right + arm, middle.bottom},
        Box{middle.left, middle.top - arm, middle.right, middle.top - gap},
        Box{middle.left, middle.bottom + gap, middle.right, middle.bottom + arm}}) {
    paint_box(bar.grown(px(1)), faded(outline, 0.55F));
    paint_box(bar, colour::text);
  }
}

void draw_ring(const PictureCanvas& canvas, const Point& point, float radius, ImU32 ink) {
  if (std::isnan(point.u_px)) return;
  canvas.draw.AddCircle(canvas.at(point.u_px, point.v_px), radius, outline, 0, px(4));
  canvas.draw.AddCircle(canvas.at(point.u_px, point.v_px), radius, ink, 0, px(2));
}

/// Draws the points as dots, thinned so that the stripe stays visible between them. Zooming in
/// reveals every point. The dots of a laser that is not selected are smaller.
void draw_points(const PictureCanvas& canvas, const Scan& scan, std::size_t laser, bool selected,
                 const RangeColours& range_colours, LabelPlacer& placer) {
  constexpr int corners = 10;
  const float radius = selected && range_colours.by_laser() ? px(5) / 2 : px(2);
  const ImVec2 min = canvas.draw.GetClipRectMin();
  const ImVec2 max = canvas.draw.GetClipRectMax();
  const float spacing = px(8);
  // Draw one dot per interval of a fixed screen grid, so that dots do not crawl along a moving
  // stripe. A jump in depth within an interval gets another dot.
  const bool rows = scans_rows(scan);
  std::optional<ImVec2> last;
  for (const Point& point : scan.points) {
    const ImVec2 at = canvas.at(point.u_px, point.v_px);
    if (!Box{min.x, min.y, max.x, max.y}.contains(at.x, at.y)) continue;
    const ImVec2 slot{std::floor((rows ? at.y : at.x) / spacing), rows ? at.x : at.y};
    if (last && slot.x == last->x && std::abs(slot.y - last->y) < spacing / 2) continue;
    last = slot;
    canvas.draw.AddCircleFilled(at, radius + px(8) / 10, outline, corners);
    canvas.draw.AddCircleFilled(at, radius, range_colours.of(point, laser), corners);
    placer.reserve({at.x, at.y, at.x, at.y});
  }
}

}  // namespace

void draw_marks(const Session& session, const PictureCanvas& canvas,
                const RangeColours& range_colours, LabelPlacer& placer) {
  const Result& result = session.shown()->laser_result();
  const std::size_t laser = session.shown()->request.laser;
  const Scan& scan = result.scan;
  const Settings& settings = result.setup->rig.settings;
  if (settings.roi) draw_outside_region(canvas, *settings.roi);
  const int selected = session.selected_line();
  if (settings.shape == Shape::dot) {
    for (const Point& point : scan.points)
      draw_ring(canvas, point, px(9), range_colours.of(point, laser));
  } else if (scan.lines && selected < std::ssize(*scan.lines)) {
    draw_scan_lines(canvas, *scan.lines, settings.lines.kind >= ScanLines::Kind::fan);
    draw_segment(canvas, scan.lines->at(selected), faded(colour::accent, 0.8F));
  }
  draw_crosshair(canvas);
  const std::vector<Result>& by_laser = *session.shown()->by_laser;
  for (std::size_t other = 0; other < by_laser.size(); ++other) {
    if (other != laser)
      draw_points(canvas, by_laser[other].scan, other, false, range_colours, placer);
  }
  draw_points(canvas, scan, laser, true, range_colours, placer);
  if (const auto& comparison = session.shown()->comparison) {
    for (const Point& point : comparison->gained)
      paint_dot(canvas.at(point.u_px, point.v_px), px(2), colour::good);
    // Lost points are larger than gained ones, so that they differ in more than colour.
    for (const Point& point : comparison->lost) {
      const ImVec2 at = canvas.at(point.u_px, point.v_px);
      paint_box(Box{at.x, at.y, at.x, at.y}.grown(px(4)), faded(colour::warning, 0.8F));
    }
  }
  if (const auto nearest = scan.nearest(); nearest && settings.shape == Shape::line) {
    draw_ring(canvas, *nearest, px(5), colour::text);
  }
}

Box draw_legend(const Session& session, const Box& area, const RangeColours& range_colours) {
  const Result& result = session.shown()->result();
  if (range_colours.by_laser()) return draw_laser_legend(laser_names_of(result.setup->rig), area);
  if (!range_colours.scale_m() || !result.setup->rig.calibrated()) return {};
  const auto [near, far] = scale_labels(*range_colours.scale_m(), session.view.unit);
  return draw_colour_scale(near, far, area);
}

Box draw_colour_scale(const std::string& low, const std::string& high, const Box& area) {
  const float bar_width = px(110);
  const float width = text_size(low + high, Font::small).x + bar_width + px(28);
  const Box box{area.right - width, area.bottom - px(22), area.right, area.bottom};
  paint_box(box, colour::shade, px(4));
  paint_text({box.right - px(7), box.centre_y()}, {1, 0.5F}, high, colour::text);
  const float left =
      paint_text({box.left + px(7), box.centre_y()}, {0, 0.5F}, low, colour::text).right + px(7);
  constexpr int steps = 10;
  for (int i = 0; i < steps; ++i) {
    const ImU32 from = RangeColours::at_fraction(1.0 * i / steps);
    const ImU32 to = RangeColours::at_fraction((i + 1.0) / steps);
    const auto x = [&](int step) { return left + bar_width * static_cast<float>(step) / steps; };
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
        {x(i), box.centre_y() - px(3)}, {x(i + 1), box.centre_y() + px(3)}, from, to, to, from);
  }
  return box;
}

void draw_range_labels(const Session& session, const PictureCanvas& canvas,
                       const RangeColours& range_colours, LabelPlacer& placer) {
  const Result& result = session.shown()->laser_result();
  const std::size_t laser = session.shown()->request.laser;
  const Scan& scan = result.scan;
  const bool beside = scans_rows(scan);
  const auto label = [&](const Point& point, const std::string& prefix) {
    const std::string text = prefix + range_label(result, point, session.view.unit);
    const ImVec2 at = canvas.at(point.u_px, point.v_px);
    const ImVec2 size = chip_size(text);
    if (const auto box = placer.place(at.x, at.y, size.x, size.y, beside)) {
      const ImVec2 foot{std::clamp(at.x, box->left, box->right),
                        std::clamp(at.y, box->top, box->bottom)};
      canvas.draw.AddLine(at, foot, range_colours.of(point, laser), px(1));
      paint_chip(top_left(*box), {0, 0}, text);
    }
  };
  const auto nearest = scan.nearest();
  if (!nearest) return;
  label(*nearest, scan.points.size() > 1 ? "nearest: " : "");
  if (scan.points.size() <= 1) return;

  // Divide the screen into fixed slots along the stripe, and label the first point of each slot if
  // it lies near the slot's start. The labels then stay put from frame to frame.
  const float slot_size = px(beside ? 60 : 120);
  const Point& middle = scan.points[scan.points.size() / 2];
  const ImVec2 centre = canvas.at(canvas.frame_size.width / 2.0, canvas.frame_size.height / 2.0);
  std::optional<long> last_slot;
  if (middle.status == Status::ok) label(middle, "");
  for (const Point& point : scan.points) {
    if (point.status != Status::ok) continue;
    const ImVec2 at = canvas.at(point.u_px, point.v_px);
    const float slots = (beside ? at.y - centre.y : at.x - centre.x) / slot_size;
    const long slot = std::lround(std::floor(slots));
    const bool taken = slot == 0 && middle.status == Status::ok;
    if (slot == last_slot || taken || slots - std::floor(slots) > 0.3F) continue;
    last_slot = slot;
    const float from_nearest = std::hypot(point.u_px - nearest->u_px, point.v_px - nearest->v_px);
    if (from_nearest * canvas.zoom > slot_size / 2) label(point, "");
  }
}

}  // namespace rangeline::ui
