#pragma once

#include <string>
#include <vector>

#include "app/model/calibration/calibration.hpp"

/// What the Calibrate tab says and offers at each stage.
namespace rangeline::ui {

struct CalibrationButton {
  CalibrationAction action;
  std::string_view label;
  std::string_view help;
  bool is_primary = false;  ///< Whether it is the likely next step.
  bool is_enabled = true;
  bool fills_row = false;  ///< Otherwise it shares a row with the buttons that follow it.
};

/// Returns the buttons of the present stage, in their order.
std::vector<CalibrationButton> calibration_buttons(const Calibration& calibration);

struct CalibrationGuidance {
  std::string heading;
  std::string task;                          ///< What the user is to do during this stage.
  std::vector<calib::Coverage::Need> needs;  ///< Each is shown as a progress bar.
  CalibrationMessage hint;                   ///< What to do right now, or the result's verdict.
  std::string problem;                       ///< Why the last step failed.
  std::string note;                          ///< A remark in small print.
};

CalibrationGuidance calibration_guidance(const Calibration& calibration);

/// Returns the board's progress while it is to be drawn over the picture, and otherwise null.
const calib::BoardProgress* board_overlay(const Calibration& calibration);

/// Describes a captured view in a few words: its length, or whether it shows a stripe.
std::string captured_view_text(const Calibration& calibration, const calib::CapturedView& view);

}  // namespace rangeline::ui
