#include <Eigen/Geometry>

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

/// Returns the rig to pass to top_view_of(). Several lasers have no plane in common, so theirs has
/// none, and the map then has the camera's axes.
Rig map_rig_of(const Session& session) {
  Rig rig = session.gauge().rig();
  if (session.rig().laser_count() > 1) rig.laser_plane.reset();
  return rig;
}

/// Takes a position in a scan's coordinates to (across, ahead) on the map.
using MapTransform = Eigen::Transform<float, 3, Eigen::AffineCompact>;

/// Returns the transform that top_view_of() applies to this scan, so that the other lasers' points
/// and the trail can be put on the same map. It is affine, so four points determine it.
MapTransform map_transform_of(const Scan& scan, const Rig& rig) {
  Scan corners{.points = std::vector(4, Point{.x_m = 0, .y_m = 0, .z_m = 0}), .lines = scan.lines};
  corners.points[0].x_m = corners.points[1].y_m = corners.points[2].z_m = 1;
  MapTransform transform;
  for (const MapPoint& corner : top_view_of(corners, rig))
    transform.matrix().col(corner.line) =
        Eigen::Vector3d(corner.across, corner.ahead, 0).cast<float>();
  transform.linear().colwise() -= Eigen::Vector3f(transform.translation());
  return transform;
}

/// One laser's present points.
struct LaserMap {
  Scan scan;
  std::vector<MapPoint> points;
};

/// Returns each laser's points on one map.
std::vector<LaserMap> laser_maps_of(const Session& session, const Scan& selected) {
  std::vector<LaserMap> maps;
  for (std::size_t laser = 0; laser < session.rig().laser_count(); ++laser) {
    Scan scan = session.reading(laser);
    scan.lines = selected.lines;  // The scan lines decide the map's direction.
    std::vector<MapPoint> points = top_view_of(scan, map_rig_of(session));
    maps.push_back({std::move(scan), std::move(points)});
  }
  return maps;
}

/// Returns the remembered points, with their positions on the map.
std::vector<Trail::Dot> trail_on_map(const Session& session, const Scan& selected) {
  const Rig rig = map_rig_of(session);
  std::vector<Trail::Dot> dots = session.trail().seen_from(selected.stamp, rig);
  const MapTransform to_map = map_transform_of(selected, rig);
  for (Trail::Dot& dot : dots) dot.position_m = to_map * dot.position_m;
  return dots;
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

/// The part of the map that is worth showing.
struct MapExtent {
  std::optional<Interval> across;
  std::optional<Interval> ahead;
};

/// Encloses the camera and the present points. The trail counts only as far from the camera as
/// those reach, so that a long drive does not shrink the robot's surroundings to a dot.
MapExtent map_extent_of(std::span<const LaserMap> maps, std::span<const Trail::Dot> trail,
                        const MapPoint& camera) {
  MapExtent extent;
  double reach_m = 0;
  for (const LaserMap& map : maps) {
    for (const MapPoint& point : map.points) {
      include(extent.across, point.across);
      include(extent.ahead, point.ahead);
      reach_m =
          std::max(reach_m, std::hypot(point.across - camera.across, point.ahead - camera.ahead));
    }
  }
  if (!extent.across) return extent;
  include(extent.across, camera.across);
  include(extent.ahead, camera.ahead);
  for (const Trail::Dot& dot : trail) {
    if (std::hypot(dot.position_m.x() - camera.across, dot.position_m.y() - camera.ahead) > reach_m)
      continue;
    include(extent.across, dot.position_m.x());
    include(extent.ahead, dot.position_m.y());
  }
  return extent;
}

}  // namespace

void TopView::draw(const Session& session, const RangeColours& range_colours) {
  const Rig& rig = session.gauge().rig();
  const Scan scan = session.reading();
  const std::vector<LaserMap> maps = laser_maps_of(session, scan);
  const std::vector<Trail::Dot> trail = trail_on_map(session, scan);
  // This is the camera's place on the map. A mounting's x points ahead, and its y to the left.
  const MapPoint origin =
      rig.mounting ? MapPoint{0, -rig.mounting->y_m, rig.mounting->x_m} : MapPoint{};
  const auto [across, ahead] = map_extent_of(maps, trail, origin);

  // Without a mounting the map is the laser plane, which is vertical if the scan lines are rows.
  const bool from_above = rig.mounting || !scans_rows(scan);
  const Box box = plot_title(
      from_above ? "From above" : "From the side",
      !rig.calibrated()                 ? ""
      : rig.mounting || maps.size() > 1 ? "distance ahead"
                                        : "distance ahead, along the light",
      "The points to scale, on the ground if the rig has a mounting. Otherwise they are in the "
      "laser's sheet of light or, with several lasers, in the camera's axes. The white dot is the "
      "camera. Grey or faint points lie outside the chosen range or height. With poses, earlier "
      "points stay and fade: the floor in grey, and obstacles in colour.");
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
