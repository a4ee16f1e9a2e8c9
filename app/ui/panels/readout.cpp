#include <fmt/core.h>

#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

/// The texts of one large readout.
struct Readout {
  std::string name;
  std::string digits = "—";
  std::string unit;
  std::string note;  ///< The line below the digits.
  std::string_view help;
};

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

void paint_readout(const Readout& readout, const Box& box, ImU32 ink) {
  const bool known = readout.digits != "—";
  paint_text(top_left(box), {0, 0}, readout.name, colour::muted);
  const float room = box.width() - text_size(readout.unit).x - px(6);
  const Font face = text_size(readout.digits, Font::large).x <= room ? Font::large : Font::medium;
  const float baseline = box.top + px(51);
  const Box digits = paint_text({box.left, baseline - font_ascent(face)}, {0, 0}, readout.digits,
                                known ? ink : colour::muted, face);
  paint_text({digits.right + px(5), baseline - font_ascent(Font::body)}, {0, 0}, readout.unit,
             colour::muted, Font::body);
  paint_text({box.left, box.bottom}, {0, 1}, readout.note, colour::muted);
  ImGui::SetCursorScreenPos(top_left(box));
  ImGui::Dummy({box.width(), box.height()});
  tooltip(readout.help);
}

}  // namespace

void Readouts::draw(const Session& session, const Box& box) {
  const Scan scan = session.reading();
  const ImU32 ink = laser_ink_or(session, colour::text);
  const bool pointer = session.laser_rig().settings.shape == Shape::dot;
  const std::string from_zero = session.laser_rig().measuring.zero ? ", from zero" : "";
  const bool calibrated = session.rig().calibrated();
  const Box left{box.left, box.top, pointer ? box.right : box.centre_x(), box.bottom};
  paint_readout(point_readout(session, (pointer ? "Pointer" : "Centre") + from_zero, scan,
                              calibrated ? scan.centre() : centre_point(scan),
                              middle_line_status(scan), centre_rounding_),
                left, ink);
  if (pointer) return;
  paint_readout(calibrated ? point_readout(session, "Nearest" + from_zero, scan, scan.nearest(),
                                           scan.points.empty() ? "" : "no line has a range",
                                           nearest_rounding_)
                           : found_readout(scan),
                {left.right + px(4), box.top, box.right + px(6), box.bottom}, ink);
}

}  // namespace rangeline::ui
