#pragma once

#include <optional>

#include "rangeline/scan.hpp"

/// Small questions about a scan. Without a calibrated rig a point's "value" is its position in
/// pixels along the scan line; with one it is its range in metres.
namespace rangeline::ui {

/// Whether the scan lines run more across the picture than down it.
bool scans_rows(const Scan& scan);

/// NaN unless the point is `ok`.
double value_of(const Point& point, bool calibrated, bool rows);

/// Scan::centre(), which needs ranges; without any, the `ok` point of the middle line.
std::optional<Point> centre_point(const Scan& scan);

/// The scan line that passes closest to a pixel.
int line_near(const Scan& scan, float u_px, float v_px);

/// Of all scan lines, those that are `ok`.
double share_found(const Scan& scan);
/// Of the `ok` points, those whose core saturates the sensor.
double share_clipped(const Scan& scan);

}  // namespace rangeline::ui
