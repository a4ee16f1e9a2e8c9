#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

/// Shades the wedge between the camera and each pair of neighbouring points. The light has crossed
/// that space, so it is known to be free. A gap is left where scan lines have no point.
void draw_free_space(const Plot& plot, std::span<const MapPoint> map, ImVec2 camera) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImDrawListFlags flags = draw.Flags;
  draw.Flags &= ~ImDrawListFlags_AntiAliasedFill;  // Anti-aliasing would show the wedges' seams.
  constexpr std::size_t max_wedges = 320;  // About one for each screen pixel of the plot's width.
  const std::size_t stride = map.size() / max_wedges + 1;
  for (std::size_t i = stride; i < map.size(); i += stride) {
    const MapPoint& a = map[i - stride];
    const MapPoint& b = map[i];
    if (b.line - a.line != static_cast<int>(stride)) continue;
    draw.AddTriangleFilled(camera, plot.at(a.across, a.ahead), plot.at(b.across, b.ahead),
                           faded(colour::accent, 0.08F));
  }
  draw.Flags = flags;
}

}  // namespace

void TopView::draw(const Session& session, const RangeColours& range_colours) {
  const Rig& rig = session.gauge.rig();
  const Scan scan = session.reading();
  const std::vector<MapPoint> map = top_view_of(scan, rig);
  // This is the camera's place on the map. A mounting's x points ahead, and its y to the left.
  const MapPoint origin =
      rig.mounting ? MapPoint{0, -rig.mounting->y_m, rig.mounting->x_m} : MapPoint{};
  std::optional<Interval> across;
  std::optional<Interval> ahead;
  for (const MapPoint& point : map) {
    include(across, point.across);
    include(across, origin.across);
    include(ahead, point.ahead);
    include(ahead, origin.ahead);
  }

  // Without a mounting the map is the laser plane, which is vertical if the scan lines are rows.
  const bool from_above = rig.mounting || !scans_rows(scan);
  const Box box = plot_title(from_above ? "From above" : "From the side",
                             !rig.calibrated() ? ""
                             : rig.mounting    ? "distance ahead"
                                               : "distance ahead, along the light",
                             "The points to scale, on the ground if the rig has a mounting, and "
                             "otherwise in the laser's sheet of light. The white dot is the "
                             "camera. Grey points lie outside the chosen range or height.");
  if (!rig.calibrated()) {
    callout("A view from above needs a calibrated rig. The profile shows the stripe in pixels.",
            colour::muted);
    return;
  }
  const float gutter = session.view.unit == Unit::m ? 44 : 58;
  const Box area = Plot::area_within(box, gutter);
  const Interval x = across_.follow(across, 0.05);
  const Interval y = ahead_.follow(ahead, 0.05);
  // Both axes get the same scale, in metres per screen pixel, so that shapes are not distorted.
  const double per_px = std::max(length_of(x) / area.width(), length_of(y) / area.height());
  const double half_width = per_px * area.width() / 2;
  const double half_height = per_px * area.height() / 2;

  const Unit unit = session.view.unit;
  const auto axis = [&](double centre, double half, const Directions& directions) {
    return Axis{.shown = {centre - half, centre + half},
                .unit = " " + std::string(name_of(unit)),
                .per_value = in_unit(1, unit),
                .step = round_step(in_unit(per_px * px(48), unit)),
                .directions = directions};
  };
  const Plot plot("top view", box,
                  axis(middle_of(x), half_width,
                       from_above ? Directions{"left", "right"} : Directions{"up", "down"}),
                  axis(y.min + half_height, half_height, {"behind"}), gutter);

  const ImVec2 camera = plot.at(origin.across, origin.ahead);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw_free_space(plot, map, camera);
  for (const MapPoint& point : map) {
    const ImVec2 at = plot.at(point.across, point.ahead);
    if (point.line == session.selected_line()) {
      draw.AddLine(camera, at, faded(colour::accent, 0.7F), px(1));
    }
    paint_dot(at, px(scan.points.size() < 200 ? 2 : 1), range_colours.of(scan.points[point.line]));
  }
  draw.AddCircleFilled(camera, px(4), colour::text);
}

}  // namespace rangeline::ui
