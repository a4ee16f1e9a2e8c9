#include "app/model/sweep_text.hpp"

#include <fmt/format.h>

#include <cctype>

#include "app/model/value_format.hpp"

namespace rangeline::ui {
namespace {

/// Formats a count with commas between the thousands.
std::string grouped_digits(std::size_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", grouped_digits(count / 1000), count % 1000);
}

std::string count_with_noun(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped_digits(count), noun, count == 1 ? "" : "s");
}

std::string volume_text(double volume_m3, Unit unit) {
  if (unit == Unit::mm) unit = Unit::cm;
  const double volume = volume_m3 * std::pow(in_unit(1, unit), 3);
  return fmt::format("{} {}³", number_text(volume, decimals_for(volume / 500)), name_of(unit));
}

}  // namespace

std::string run_text(const SweepStatus& status) {
  switch (status.state) {
    case RunState::none: return "Press New scan to turn the table and scan one revolution.";
    case RunState::collecting:
      return status.is_preview ? "Collecting a preview from the frames that are played."
                               : "Scanning…";
    case RunState::complete:
      return status.is_preview ? "The preview is complete." : "The run is complete.";
    case RunState::stopped: return "The run was stopped.";
    case RunState::rig_changed:
      return "The run has ended, because the rig's geometry or motion has changed. Its points are "
             "kept.";
    case RunState::source_closed:
      return "The run has ended, because its source was closed. Its points are kept.";
    case RunState::full: break;
  }
  const SweepCollector::Limits limits;
  return fmt::format(
      "The run has ended, because the window holds at most {} and {}. 'rangeline sweep' has no "
      "such limit.",
      count_with_noun(limits.points, "point"), count_with_noun(limits.scans, "frame"));
}

std::string size_text(const SweepStatus& status) {
  return fmt::format("{} from {}{}", count_with_noun(status.points, "point"),
                     count_with_noun(status.revision.scans, "frame"),
                     status.runs > 1 ? " in " + count_with_noun(status.runs, "run") : "");
}

std::string progress_text(const JobProgress& progress) {
  std::string text = fmt::format("{}: {}%", progress.stage, progress.percent);
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

Unit unit_for_object(Unit chosen, double size_m) {
  return ValueFormat(true, chosen).for_size(size_m).unit();
}

std::vector<ReportRow> report_rows(const SweepOutcome& outcome, Unit unit) {
  constexpr double resolution_m = 0.00001;
  const SweepReport& report = outcome.joined->report;
  const auto fine_length = [&](double length_m) {
    return length_text(length_m, unit_for_object(unit, length_m), resolution_m);
  };
  std::vector<ReportRow> rows;
  rows.push_back({"Gap",
                  report.gap_before_m && report.gap_after_m
                      ? fmt::format("{} → {}", fine_length(*report.gap_before_m),
                                    fine_length(*report.gap_after_m))
                      : "no surface was seen twice",
                  "The RMS distance between the surfaces that different lasers, runs or "
                  "revolutions saw, before and after refining the motion."});
  rows.push_back({"Points kept", grouped_digits(outcome.joined->cloud.points.size()),
                  fmt::format("Removed: {} of the table, {} of the background, and {}.",
                              count_with_noun(report.table_points, "point"),
                              grouped_digits(report.background_points),
                              count_with_noun(report.stray_points, "stray point"))});
  if (!outcome.mesh) return rows;
  const Mesh& mesh = *outcome.mesh;
  rows.push_back({"Filled in",
                  fmt::format("{:.1f}% (underside {:.1f}%)", 100 * mesh.filled_share,
                              100 * mesh.underside_share),
                  "The shares of the mesh's area that no laser saw, and that rest on the table. "
                  "The view hatches them in amber."});
  rows.push_back(
      {"Volume",
       volume_text(mesh.volume_m3, unit_for_object(unit, outcome.mesh_display->bounds.reach_m())),
       "The volume that the mesh encloses."});
  rows.push_back({"Triangles",
                  fmt::format("{} of {}", grouped_digits(mesh.triangles.size()),
                              fine_length(mesh.resolution_m)),
                  "The number of triangles, and the spacing of their vertices."});
  return rows;
}

}  // namespace rangeline::ui
