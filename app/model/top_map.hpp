#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "app/model/session.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {

/// One laser's present points.
struct LaserMap {
  Scan scan;
  std::vector<MapPoint> points;
};

/// The part of the map that is worth showing.
struct MapExtent {
  std::optional<Interval> across;
  std::optional<Interval> ahead;
};

/// What the view from above shows, in metres.
struct TopMap {
  std::vector<LaserMap> lasers;
  std::vector<Trail::Dot> trail;  ///< The remembered points, with x across and y ahead.
  MapPoint camera;
  MapExtent extent;
  /// Without a mounting the map is the laser plane, which is vertical if the scan lines are rows.
  bool from_above = true;
  std::string_view title;
  std::string_view caption;  ///< Says what the upright axis measures.
};

TopMap top_map_of(const Session& session);

}  // namespace rangeline::ui
