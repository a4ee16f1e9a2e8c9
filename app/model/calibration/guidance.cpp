#include "app/model/calibration/guidance.hpp"

#include <fmt/format.h>

#include "app/model/banners.hpp"
#include "app/model/calibration/report_text.hpp"

namespace rangeline::ui {
namespace {

constexpr std::size_t enough_lengths = 5;
constexpr double full_turn_deg = 360;
constexpr double least_turn_deg = 90;

/// The floor, a turntable and the travel are watched over many frames, and have no single captures.
bool has_single_captures(CalibrationMethod method) {
  return method != CalibrationMethod::floor && method != CalibrationMethod::turntable &&
         method != CalibrationMethod::travel;
}

std::size_t captured_count(const calib::GuideState& progress) {
  return progress.board ? progress.board->captured
                        : std::max(progress.views.size(), progress.frames);
}

bool has_enough_captures(const Calibration& calibration) {
  const calib::GuideState& progress = calibration.progress();
  if (progress.board) return progress.board->ready;
  if (calibration.method() == CalibrationMethod::turntable)
    return progress.turned_deg >= least_turn_deg;
  return !has_single_captures(calibration.method()) || progress.views.size() >= enough_lengths;
}

bool is_capture_paused(const Calibration& calibration) {
  return calibration.conflict() || calibration.session().ranging_problem();
}

std::vector<CalibrationButton> form_buttons(CalibrationMethod method) {
  if (method == CalibrationMethod::table)
    return {{CalibrationAction::start, "Fit", "Fits the angular model to the table.", true}};
  return {{CalibrationAction::start, "Start", "Calibrates on the present source.", true},
          {CalibrationAction::practise, "Practise",
           "Switches to a simulated scene, and calibrates on that scene."}};
}

std::vector<CalibrationButton> capture_buttons(const Calibration& calibration) {
  const bool has_some = captured_count(calibration.progress()) > 0;
  const bool enough = has_enough_captures(calibration);
  std::vector<CalibrationButton> buttons;
  if (calibration.length_field()) {
    buttons.push_back({.action = CalibrationAction::capture,
                       .label = "Capture",
                       .help = "Captures the present picture with this length.",
                       .is_primary = !enough,
                       .is_enabled = !is_capture_paused(calibration),
                       .fills_row = true});
  }
  buttons.push_back(
      {CalibrationAction::fit, "Fit", "Fits what has been captured.", enough, has_some});
  if (has_single_captures(calibration.method())) {
    buttons.push_back(
        {CalibrationAction::drop_last, "Drop last", "Forgets the last capture.", false, has_some});
  }
  buttons.push_back(
      {CalibrationAction::discard, "Cancel", "Forgets all captures. The rig stays as it is."});
  return buttons;
}

std::vector<CalibrationButton> result_buttons(const Calibration& calibration) {
  std::vector<CalibrationButton> buttons;
  if (calibration.is_in_use()) {
    buttons.push_back({.action = CalibrationAction::save,
                       .label = "Save the rig",
                       .help = "Writes the calibration to the rig file.",
                       .is_primary = true,
                       .fills_row = true});
  } else if (calibration.progress().report.value().rig) {
    buttons.push_back({.action = CalibrationAction::use,
                       .label = "Use this calibration",
                       .help = "Ranges with this calibration from now on. You can undo this.",
                       .is_primary = true,
                       .is_enabled = !calibration.conflict(),
                       .fills_row = true});
  }
  buttons.push_back({CalibrationAction::resume,
                     calibration.method() == CalibrationMethod::table ? "Back" : "Capture more",
                     "Returns to the step before the fit, and keeps what you entered."});
  buttons.push_back(
      {CalibrationAction::discard, "Start over",
       "Discards this result. If you are already using the calibration, it stays in use."});
  return buttons;
}

CalibrationGuidance board_guidance(std::string_view method, std::string_view task,
                                   const calib::GuideState& state) {
  const calib::BoardProgress board = state.board.value_or(calib::BoardProgress{});
  return {fmt::format("{}: {} {}", method, board.captured, board.captured == 1 ? "view" : "views"),
          fmt::format("{} Each new pose is captured automatically.", task),
          board.coverage.needs,
          {board.hint, board.ready    ? CalibrationTone::good
                       : board.is_new ? CalibrationTone::warning
                                      : CalibrationTone::prompt}};
}

CalibrationGuidance turntable_guidance(const calib::GuideState& state) {
  const std::string hint =
      state.turned_deg > 0
          ? fmt::format("The table has turned by about {:.0f}°.", state.turned_deg)
          : "Waiting for the table to turn. If it is plain, lay a printed sheet on it.";
  return {fmt::format("Turntable: {} frames", state.frames),
          "Let the table turn evenly, and keep the camera still. The fit starts by itself after a "
          "full turn. If the source ends sooner, press Fit.",
          {{"Turn", std::min(state.turned_deg / full_turn_deg, 1.0),
            "How much of a full turn has been seen."}},
          {state.problem.empty() ? hint : "", CalibrationTone::prompt}};
}

CalibrationGuidance capture_guidance(CalibrationMethod method, const calib::GuideState& state) {
  switch (method) {
    case CalibrationMethod::board:
      return board_guidance("Board", "Hold the board still in one pose after another.", state);
    case CalibrationMethod::hand_eye:
      return board_guidance(
          "Hand-eye", "Stop the arm in one pose after another, with the board in view.", state);
    case CalibrationMethod::turntable: return turntable_guidance(state);
    case CalibrationMethod::travel:
      return {fmt::format("Travel: {} frames", state.frames),
              "Let the object pass under the stripe, once or several times, with the belt at a "
              "steady speed. Then press Fit."};
    case CalibrationMethod::floor:
      return {
          .heading = "Floor",
          .task =
              "Aim the laser at open floor, or lay the board there. The fit starts by "
              "itself, but on a still picture you must press Fit.",
          .hint = {state.floor_needs_rolling
                       ? "Roll the robot half a metre, to show that the stripe is not on a wall."
                   : state.problem.empty() ? "Keep the rig still."
                                           : "",
                   state.floor_needs_rolling ? CalibrationTone::prompt : CalibrationTone::muted}};
    case CalibrationMethod::blocks:
      return {fmt::format("Blocks: {} captured", state.views.size()),
              "Put one block under the stripe, with the bed in view on both sides. Take a few "
              "heights, up to the greatest that you need."};
    case CalibrationMethod::wall:
    case CalibrationMethod::table: break;
  }
  return {fmt::format("Wall: {} captured", state.views.size()),
          "Face the wall squarely, and measure to it from the same mark on the rig each time. Take "
          "five distances, from the nearest that you need to the farthest."};
}

CalibrationGuidance result_guidance(const calib::Report& report) {
  constexpr std::array tones{CalibrationTone::danger, CalibrationTone::warning,
                             CalibrationTone::good};
  return {
      .heading = "Result",
      .hint = {in_words_of_form(report.verdict), tones.at(static_cast<std::size_t>(report.grade))},
      .note = report.rig && report.rig->practice
                  ? "This was practice. The calibration is valid only for the simulator."
                  : ""};
}

}  // namespace

std::vector<CalibrationButton> calibration_buttons(const Calibration& calibration) {
  switch (calibration.stage()) {
    case CalibrationStage::form: return form_buttons(calibration.method());
    case CalibrationStage::capturing: return capture_buttons(calibration);
    case CalibrationStage::result: return result_buttons(calibration);
    case CalibrationStage::fitting: break;
  }
  return {};
}

CalibrationGuidance calibration_guidance(const Calibration& calibration) {
  const calib::GuideState& progress = calibration.progress();
  const CalibrationMethod method = calibration.method();
  CalibrationGuidance guidance;
  switch (calibration.stage()) {
    case CalibrationStage::form:
      guidance.task = calibration.form().summary();
      if (method == CalibrationMethod::board || method == CalibrationMethod::hand_eye)
        guidance.note = "'rangeline board --out board.pdf' makes a board to print.";
      break;
    case CalibrationStage::capturing:
      guidance = capture_guidance(method, progress);
      if (is_capture_paused(calibration)) {
        guidance.hint = {
            calibration.conflict().value_or(fmt::format("{}. What has been captured is kept.",
                                                        problem_title(calibration.session()))),
            CalibrationTone::danger};
      } else if (calibration.ignores_new_settings()) {
        guidance.note =
            "The laser is still found with the settings from when you pressed Start. To calibrate "
            "with your changes, cancel and start again.";
      }
      break;
    case CalibrationStage::fitting:
      return {.heading = "Fitting…", .task = "This takes a few seconds at most."};
    case CalibrationStage::result:
      guidance = result_guidance(progress.report.value());
      guidance.problem = calibration.conflict().value_or("");
      return guidance;
  }
  guidance.problem = in_words_of_form(progress.problem);
  return guidance;
}

const calib::BoardProgress* board_overlay(const Calibration& calibration) {
  const auto& board = calibration.progress().board;
  const bool is_watching =
      calibration.stage() == CalibrationStage::capturing && !is_capture_paused(calibration);
  return board && is_watching ? &*board : nullptr;
}

std::string captured_view_text(const Calibration& calibration, const calib::CapturedView& view) {
  if (!view.length_m) return view.has_stripe ? "with a stripe" : "no stripe";
  const double resolution_m = calibration.method() == CalibrationMethod::blocks ? 1e-5 : 1e-3;
  return length_text(*view.length_m, calibration.capture_unit(), resolution_m);
}

}  // namespace rangeline::ui
