#pragma once

#include "app/model/calibration/field.hpp"
#include "app/model/units.hpp"
#include "app/ui/panels/tab.hpp"
#include "calib/guide/board_coach.hpp"
#include "calib/model/report.hpp"

/// The parts of the Calibrate tab: a field, the progress of a capture, and the report on a fit.
namespace rangeline::ui {

ImU32 colour_of(CalibrationTone tone);

/// Draws a field's row, in which the user edits `value`. Returns true when Enter is pressed in it.
bool edit_calibration_field(const CalibrationField& field, std::string& value);

/// Draws a progress bar for each kind of pose that a board calibration needs.
void draw_coverage_bars(const std::vector<calib::Coverage::Need>& needs);

/// Draws over the picture: the board's detected corners or circles, a shade on the parts of the
/// picture that no board has covered yet, and the advice on the next pose.
void draw_board_overlay(const calib::BoardProgress& progress, const PictureCanvas& canvas);

/// Draws a calibration's report, except for its verdict.
void draw_report_details(const calib::Report& report, Unit unit);

}  // namespace rangeline::ui
