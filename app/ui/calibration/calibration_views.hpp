#pragma once

#include "app/ui/model/units.hpp"
#include "app/ui/panels/tab.hpp"
#include "calib/guide/board_coach.hpp"
#include "calib/report.hpp"

/// The parts of the calibration tab that only show.
namespace rangeline::ui {

void draw_needs(const calib::Coverage& coverage);
/// The marks that are seen now, the parts of the picture that no board has been in, and the hint.
void draw_board_overlay(const calib::BoardProgress& progress, const PictureCanvas& canvas);

/// All but the verdict.
void draw_report_details(const calib::Report& report, Unit unit);

}  // namespace rangeline::ui
