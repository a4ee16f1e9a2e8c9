#pragma once

#include <string>
#include <vector>

#include "app/model/sweep_document.hpp"
#include "app/model/units.hpp"

/// The texts that describe a 3D scan.
namespace rangeline::ui {

/// Says in a sentence or two what the run is doing, or why it has ended.
std::string run_text(const SweepStatus& status);
/// Gives, for example, "86,112 points from 240 frames in 2 runs".
std::string size_text(const SweepStatus& status);
/// Gives, for example, "Refining the axis: 23%".
std::string progress_text(const JobProgress& progress);

/// Returns the unit for lengths on an object of this size, which is never metres for a small one.
Unit unit_for_object(Unit chosen, double size_m);

struct ReportRow {
  std::string label;
  std::string value;
  std::string help;
};
/// Returns the figures on the joined cloud, which the outcome must have, and on its mesh.
std::vector<ReportRow> report_rows(const SweepOutcome& outcome, Unit unit);

}  // namespace rangeline::ui
