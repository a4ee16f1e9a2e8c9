#pragma once

#include <array>
#include <vector>

/// How the surface crosses a cube whose corners are each inside or outside the object. Bit `a` of a
/// corner's number is its coordinate on axis `a`.
namespace rangeline::meshing {

/// The place where the surface crosses the edge between two corners. If the two are the same, it is
/// that corner itself.
struct CubePoint {
  int inside = 0;
  int outside = 0;
  friend bool operator==(const CubePoint&, const CubePoint&) = default;
};

/// A polygon that runs counter-clockwise as seen from outside the object.
struct CubePolygon {
  std::vector<CubePoint> points;
  /// The points from which it may be cut into a fan of triangles. Such a fan touches the cube's
  /// faces only along its rim, so it can cross neither itself nor the next cube's triangles.
  std::vector<int> apexes;
};

struct CubeCase {
  std::vector<CubePolygon> surface;
  CubePolygon floor;  ///< The part of the cube's lowest face that is inside. It may be empty.
};

/// Bit `c` of `inside_corners` says whether corner `c` is inside. Where a face has two inside
/// corners on a diagonal, they are always joined, so the two cubes at a face agree.
const CubeCase& cube_case(unsigned inside_corners);

}  // namespace rangeline::meshing
