#pragma once

#include "calib/turntable/table_top.hpp"

namespace rangeline::calib {

/// Puts the turntable into a copy of `rig`, and completes the report with its figures and a
/// verdict. Any advice that the report has by then makes it Rough. Throws a Refusal if the fit is
/// too poor.
/// `commanded_step_deg` is as in TurntableOptions.
void report_turntable(const MeasuredTurn& turn, const TableTop& top, const Rig& rig,
                      std::optional<double> commanded_step_deg, Report& report);

}  // namespace rangeline::calib
