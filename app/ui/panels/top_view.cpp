#include "app/model/top_map.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "app/ui/toolkit/widgets.hpp"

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

/// Renders the trail into a transparent picture that covers the plot. Drawing one picture costs the
/// same however many points it holds. The floor is small and grey, and obstacles are larger and in
/// colour.
std::shared_ptr<const Picture> render_trail(std::span<const Trail::Dot> dots, const Plot& plot,
                                            bool by_laser) {
  const Box& area = plot.area();
  const Size size{std::max(1, static_cast<int>(area.width())),
                  std::max(1, static_cast<int>(area.height()))};
  auto picture = std::make_shared<Picture>(
      Picture{size, std::vector<std::uint8_t>(std::size_t{4} * size.width * size.height)});
  for (const Trail::Dot& dot : dots) {
    const ImVec2 at = plot.at(dot.position_m.x(), dot.position_m.y());
    if (!area.contains(at.x, at.y)) continue;
    const bool is_floor = dot.kind == Trail::Kind::floor;
    const ImU32 solid = is_floor                        ? colour::muted
                        : dot.kind == Trail::Kind::drop ? colour::danger
                        : by_laser                      ? colour::lasers.at(dot.laser)
                                                        : colour::warning;
    const ImU32 ink =
        faded(solid, is_floor ? std::lerp(0.3F, 0.05F, dot.age) : std::lerp(1.0F, 0.35F, dot.age));
    const auto side = static_cast<int>(px(is_floor ? 2 : 3));
    const int left = static_cast<int>(at.x - area.left) - side / 2;
    const int top = static_cast<int>(at.y - area.top) - side / 2;
    for (int y = std::max(top, 0); y < std::min(top + side, size.height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + side, size.width); ++x) {
        // The most opaque dot wins: an obstacle over the floor, and a new point over an old one.
        std::uint8_t* const pixel =
            &picture->rgba[4 * (static_cast<std::size_t>(y) * size.width + x)];
        if (ink >> IM_COL32_A_SHIFT <= pixel[3]) continue;
        for (int channel = 0; channel < 4; ++channel)
          pixel[channel] = static_cast<std::uint8_t>(ink >> (8 * channel));
      }
    }
  }
  return picture;
}

}  // namespace

void TopView::draw(const Session& session, const RangeColours& range_colours) {
  const auto [maps, trail, origin, extent, from_above, title, caption] = top_map_of(session);
  const Box box = plot_title(
      title, std::string(caption),
      "The points to scale, on the ground if the rig has a mounting. Otherwise they are in the "
      "laser's sheet of light or, with several lasers, in the camera's axes. The white dot is the "
      "camera. Grey or faint points lie outside the chosen range or height. With poses, earlier "
      "points stay and fade: the floor in grey, and obstacles in colour.");
  if (!session.gauge().rig().calibrated()) {
    callout("A view from above needs a calibrated rig. The profile shows the stripe in pixels.",
            colour::muted);
    return;
  }
  const float gutter = session.view.unit == Unit::m ? 44 : 58;
  const Box area = Plot::area_within(box, gutter);
  const Interval x = across_.follow(extent.across, 0.05);
  const Interval y = ahead_.follow(extent.ahead, 0.05);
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
  draw_free_space(plot, maps[session.laser()].points, camera);
  if (!trail.empty())
    trail_.paint(render_trail(trail, plot, range_colours.by_laser()), plot.area());
  for (std::size_t i = 1; i <= maps.size(); ++i) {
    const std::size_t laser = (session.laser() + i) % maps.size();  // The selected one is on top.
    const std::vector<Point>& points = maps[laser].scan.points;
    for (const MapPoint& point : maps[laser].points) {
      const ImVec2 at = plot.at(point.across, point.ahead);
      if (laser == session.laser() && point.line == session.selected_line())
        draw.AddLine(camera, at, faded(colour::accent, 0.7F), px(1));
      paint_dot(at, px(points.size() < 200 ? 2 : 1), range_colours.of(points[point.line], laser));
    }
  }
  draw.AddCircleFilled(camera, px(4), colour::text);
}

}  // namespace rangeline::ui
