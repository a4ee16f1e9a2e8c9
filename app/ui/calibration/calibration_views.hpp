#pragma once

#include "app/model/units.hpp"
#include "app/ui/panels/tab.hpp"
#include "calib/guide/board_coach.hpp"
#include "calib/model/report.hpp"

/// The read-only parts of the Calibrate tab: the progress of a capture, and the report on a fit.
namespace rangeline::ui {

/// Draws a progress bar for each kind of pose that a board calibration needs.
void draw_coverage_bars(const calib::Coverage& coverage);

/// Draws over the picture: the board's detected corners or circles, a shade on the parts of the
/// picture that no board has covered yet, and the advice on the next pose.
void draw_board_overlay(const calib::BoardProgress& progress, const PictureCanvas& canvas);

/// Draws a calibration's report, except for its verdict.
void draw_report_details(const calib::Report& report, Unit unit);

}  // namespace rangeline::ui
