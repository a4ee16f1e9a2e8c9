#include "app/model/readouts.hpp"

#include <fmt/core.h>

#include "app/model/axes.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

/// Says why the middle scan line has no reading. Without a scan there is nothing to say.
std::string middle_line_status(const Scan& scan) {
  return scan.points.empty() ? "" : status_words(scan.points[scan.points.size() / 2].status);
}

/// Shows a point's range, or without a calibration its position in pixels, less any zero. If there
/// is no point, `why_missing` is the note.
Readout point_readout(const Session& session, std::string name, const Scan& scan,
                      const std::optional<Point>& point, std::string why_missing,
                      SteadyRounding& rounding) {
  const bool calibrated = session.rig().calibrated();
  const ValueFormat format = value_format_of(session);
  Readout readout{.name = std::move(name),
                  .unit = std::string(format.unit_name()),
                  .note = std::move(why_missing)};
  readout.help =
      calibrated
          ? "± is one standard deviation of a single frame's range, including the calibration's "
            "error. The range is rounded to match."
          : "The laser's position along the scan line. With a calibrated rig, this is a distance.";
  if (!point) return readout;

  const Rig& rig = session.gauge().rig();
  const bool rows = scans_rows(scan);
  const double zero = zero_of_point(rig, scan, *point);
  const double value = calibrated ? point->range_m : value_of(*point, false, rows);
  const ValueText text = format.for_size(std::abs(value - zero))
                             .parts(value - zero, calibrated ? point->sigma_m : point->sigma_px,
                                    range_directions(rig, rows), &rounding);
  readout.digits = text.digits;
  if (!text.unit.empty()) readout.unit = text.unit;
  readout.note =
      text.direction.empty() ? text.sigma : fmt::format("{}, {}", text.direction, text.sigma);
  if (std::isnan(zero)) readout.note = "no zero on this line";
  return readout;
}

Readout found_readout(const Scan& scan) {
  Readout readout{
      .name = "Found", .unit = "%", .help = "The fraction of the scan lines that find the laser."};
  if (scan.points.empty()) return readout;
  readout.digits = number_text(100 * share_found(scan), 0);
  readout.note = fmt::format("of {} lines", scan.points.size());
  return readout;
}

}  // namespace

std::vector<Readout> readouts_of(Session& session, const Scan& scan) {
  const Rig rig = session.laser_rig();
  const bool pointer = rig.settings.shape == Shape::dot;
  const std::string from_zero = rig.measuring.zero ? ", from zero" : "";
  const bool calibrated = session.rig().calibrated();
  Roundings& roundings = session.view.roundings;
  std::vector readouts{point_readout(session, (pointer ? "Pointer" : "Centre") + from_zero, scan,
                                     calibrated ? scan.centre() : centre_point(scan),
                                     middle_line_status(scan), roundings.centre)};
  if (pointer) return readouts;
  readouts.push_back(calibrated
                         ? point_readout(session, "Nearest" + from_zero, scan, scan.nearest(),
                                         scan.points.empty() ? "" : "no line has a range",
                                         roundings.nearest)
                         : found_readout(scan));
  return readouts;
}

std::string laser_summary(const Session& session, std::size_t laser) {
  const Scan scan = session.reading(laser);
  if (scan.points.empty()) return "—";
  if (!session.rig().calibrated()) return number_text(100 * share_found(scan), 0) + "%";
  const auto nearest = scan.nearest();
  if (!nearest) return "—";
  return value_format_of(session)
      .for_size(nearest->range_m)
      .text(nearest->range_m, nearest->sigma_m);
}

std::string range_label(const Result& result, const Point& point, Unit unit) {
  const Rig& rig = result.setup->rig;
  const double value_m = point.range_m - zero_of_point(rig, result.scan, point);
  return ValueFormat(true, unit)
      .for_size(std::abs(value_m))
      .text(value_m, point.sigma_m, range_directions(rig, scans_rows(result.scan)));
}

std::pair<std::string, std::string> scale_labels(const Interval& scale_m, Unit unit) {
  const double resolution_m = length_of(scale_m) / 10;
  unit = ValueFormat(true, unit).for_size(scale_m.max).unit();
  return {length_text(scale_m.min, unit, resolution_m),
          length_text(scale_m.max, unit, resolution_m)};
}

std::string point_text(const Scan& scan, int line, Unit unit) {
  const Point& point = scan.points.at(line);
  if (point.status != Status::ok && point.status != Status::too_near)
    return status_words(point.status);
  const bool ranged = !std::isnan(point.range_m);
  const ValueFormat format = ValueFormat(ranged, unit).for_size(point.range_m);
  return (point.status == Status::ok ? "" : status_words(point.status) + " ") +
         (ranged ? format.text(point.range_m, point.sigma_m)
                 : format.text(value_of(point, false, scans_rows(scan)), point.sigma_px));
}

std::string line_title(const Session& session) {
  const bool pointer = session.laser_rig().settings.shape == Shape::dot;
  return with_laser_name(session,
                         pointer ? "Pointer" : fmt::format("Line {}", session.selected_line()));
}

std::string spread_text(const RunningStatistics& spread, const ValueFormat& format,
                        const Directions& directions, SteadyRounding* rounding) {
  const double mean = spread.count > 0 ? spread.mean : Point::unknown;
  const double sigma = spread.deviation();
  return fmt::format("mean {}    σ {}", format.parts(mean, sigma, directions, rounding).joined(),
                     format.parts(sigma, sigma, {}, rounding).joined());
}

}  // namespace rangeline::ui
