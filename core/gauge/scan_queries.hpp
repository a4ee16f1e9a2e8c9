#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

/// Small queries on a single scan, for the window's readouts and plots and for the measuring tools.
/// Scans and rigs are those of one laser, as from LaserSplitter.
namespace rangeline {

/// Whether the scan lines are closer to rows than to columns, which means an upright stripe.
bool scans_rows(const Scan& scan);

/// Returns the one number that is shown for a point: its range in metres if the rig is
/// `calibrated`, and otherwise its position along the scan line in pixels. `rows` is the result of
/// scans_rows(). Returns NaN unless the point is `ok`.
double value_of(const Point& point, bool calibrated, bool rows);

/// Returns the middle scan line's point if it is `ok`, and otherwise Scan::centre(). Unlike
/// Scan::centre(), this also works without a calibration.
std::optional<Point> centre_point(const Scan& scan);

/// Returns the index of the scan line that passes closest to a pixel.
int line_near(const Scan& scan, float u_px, float v_px);

/// Returns the share of the scan lines that have an `ok` point.
double share_found(const Scan& scan);
/// Returns the share of the `ok` points at which the stripe saturates the sensor.
double share_clipped(const Scan& scan);

/// A scan's point on a flat map, in metres.
struct MapPoint {
  int line = 0;
  double across = 0;  ///< Rightwards, or down the picture where the stripe is upright.
  double ahead = 0;
};

/// Returns every ranged point as seen from above. The points are projected onto the ground if the
/// rig has a mounting, and onto the laser plane if it has none.
std::vector<MapPoint> top_view_of(const Scan& scan, const Rig& rig);

/// Returns what the rig's zero subtracts from a scan line's value. That is 0 if no zero is set, and
/// NaN if the zero has no value for this line.
double zero_of_line(const Rig& rig, const Scan& scan, std::size_t line);
/// Returns zero_of_line() for the line of `point`, which must be one of the scan's points.
double zero_of_point(const Rig& rig, const Scan& scan, const Point& point);

/// Returns the `ok` points of `scan` for which `other` has no point at about the same pixel.
std::vector<Point> points_missing_from(const Scan& other, const Scan& scan);

}  // namespace rangeline
