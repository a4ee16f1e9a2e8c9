#include "core/sweep/mesh/cube_cases.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rangeline::meshing {
namespace {

/// Returns the outline of the inside part of a face, counter-clockwise as seen from outside the
/// cube. It is convex.
std::vector<CubePoint> face_outline(unsigned inside_corners, int axis, int side) {
  const int first = side << axis;
  int u = 1 << (axis + 1) % 3;
  int v = 1 << (axis + 2) % 3;
  if (side == 0) std::swap(u, v);
  const std::array corners{first, first | u, first | u | v, first | v};
  const auto is_inside = [&](int corner) { return (inside_corners >> corner & 1U) != 0; };
  std::vector<CubePoint> outline;
  for (int i = 0; i < 4; ++i) {
    const int from = corners[i];
    const int to = corners[(i + 1) % 4];
    if (is_inside(from)) outline.push_back({from, from});
    if (is_inside(from) != is_inside(to))
      outline.push_back(is_inside(from) ? CubePoint{from, to} : CubePoint{to, from});
  }
  return outline;
}

/// A point can be an apex unless the polygon crosses one of the point's two faces twice.
std::vector<int> apexes_of(const std::vector<CubePoint>& points) {
  std::vector<int> apexes;
  for (int i = 0; i < std::ssize(points); ++i) {
    const auto shares_a_face = [&](const CubePoint& other) {
      const int corner = points[i].inside;
      const int differing_axes =
          (corner ^ points[i].outside) | (corner ^ other.inside) | (corner ^ other.outside);
      return differing_axes != 0b111;
    };
    // The point itself and its two neighbours always do.
    if (std::ranges::count_if(points, shares_a_face) == 3) apexes.push_back(i);
  }
  return apexes;
}

CubeCase derive_case(unsigned inside_corners) {
  // The surface and the faces' inside parts together bound a solid. So the surface's rim runs
  // against the outlines, wherever they cut across a face.
  std::vector<std::pair<CubePoint, CubePoint>> rim;
  for (int face = 0; face < 6; ++face) {
    const std::vector<CubePoint> outline = face_outline(inside_corners, face / 2, face % 2);
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const CubePoint from = outline[i];
      const CubePoint to = outline[(i + 1) % outline.size()];
      if (from.inside != from.outside && to.inside != to.outside) rim.emplace_back(to, from);
    }
  }

  CubeCase result{.floor = {.points = face_outline(inside_corners, 2, 0)}};
  result.floor.apexes.resize(result.floor.points.size());
  std::iota(result.floor.apexes.begin(), result.floor.apexes.end(), 0);
  while (!rim.empty()) {
    CubePolygon polygon;
    for (auto segment = rim.begin(); segment != rim.end();) {
      const CubePoint next = segment->second;
      polygon.points.push_back(next);
      rim.erase(segment);
      segment = std::ranges::find(rim, next, &std::pair<CubePoint, CubePoint>::first);
    }
    polygon.apexes = apexes_of(polygon.points);
    result.surface.push_back(std::move(polygon));
  }
  return result;
}

}  // namespace

const CubeCase& cube_case(unsigned inside_corners) {
  static const auto cases = [] {
    std::array<CubeCase, 256> all;
    for (unsigned corners = 0; corners < all.size(); ++corners) all[corners] = derive_case(corners);
    return all;
  }();
  return cases[inside_corners];
}

}  // namespace rangeline::meshing
