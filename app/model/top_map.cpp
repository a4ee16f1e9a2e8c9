#include "app/model/top_map.hpp"

#include <Eigen/Geometry>

#include "app/model/axes.hpp"

namespace rangeline::ui {
namespace {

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

TopMap top_map_of(const Session& session) {
  const Rig& rig = session.gauge().rig();
  const Scan scan = session.reading();
  TopMap map{.lasers = laser_maps_of(session, scan),
             .trail = trail_on_map(session, scan),
             .from_above = rig.mounting || !scans_rows(scan)};
  // A mounting's x points ahead, and its y to the left.
  if (rig.mounting) map.camera = {0, -rig.mounting->y_m, rig.mounting->x_m};
  map.extent = map_extent_of(map.lasers, map.trail, map.camera);
  map.title = map.from_above ? "From above" : "From the side";
  if (rig.calibrated())
    map.caption = rig.mounting || map.lasers.size() > 1 ? "distance ahead"
                                                        : "distance ahead, along the light";
  return map;
}

}  // namespace rangeline::ui
