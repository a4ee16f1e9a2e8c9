#pragma once

#include <string>
#include <utility>
#include <vector>

#include "app/model/actions.hpp"
#include "app/model/value_format.hpp"

/// The texts of the readouts and of the labels on the picture.
namespace rangeline::ui {

inline ValueFormat value_format_of(const Session& session) {
  return {session.rig().calibrated(), session.view.unit};
}

/// Appends the selected laser's name to a panel's title, if the rig has several lasers.
inline std::string with_laser_name(const Session& session, const std::string& title) {
  return session.has_several_lasers() ? title + ": " + selected_laser_name(session) : title;
}

/// The texts of one large readout.
struct Readout {
  std::string name;
  std::string digits = "—";
  std::string unit;
  std::string note;  ///< The line below the digits.
  std::string_view help;
};

/// Returns the range at the centre of the selected laser's reading, and the nearest range. Without
/// a calibration they give the stripe's position in pixels, and the fraction of the scan lines that
/// find it. A pointer has only the first.
std::vector<Readout> readouts_of(Session& session, const Scan& scan);

/// Gives a laser's nearest range or, without a calibration, the share of its lines that find it.
std::string laser_summary(const Session& session, std::size_t laser);

/// Gives the range of one of the result's points, less any zero.
std::string range_label(const Result& result, const Point& point, Unit unit);
/// Gives the texts for the near and the far end of the points' colour scale.
std::pair<std::string, std::string> scale_labels(const Interval& scale_m, Unit unit);
/// Gives a scan line's range or position, with its status unless that is `ok`.
std::string point_text(const Scan& scan, int line, Unit unit);

/// Names the selected scan line, as in "Line 640".
std::string line_title(const Session& session);
/// Gives the mean and the standard deviation of a scan line's history.
std::string spread_text(const RunningStatistics& spread, const ValueFormat& format,
                        const Directions& directions, SteadyRounding* rounding);

}  // namespace rangeline::ui
