#include "app/model/calibration/guidance.hpp"
#include "app/ui/calibration/calibration_views.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

/// The Calibrate tab, which draws the session's Calibration.
class CalibrationTab final : public Tab {
 public:
  explicit CalibrationTab(Session& session)
      : Tab(session, "Calibrate"), calibration_(session.calibration()) {
    calibration_.pause_in_other_tabs();
  }

  void draw_column() override {
    if (std::exchange(drawn_stage_, calibration_.stage()) != calibration_.stage()) refusal_.clear();
    const CalibrationGuidance guidance = calibration_guidance(calibration_);
    switch (drawn_stage_) {
      case CalibrationStage::form: draw_form(guidance); break;
      case CalibrationStage::capturing: draw_capture(guidance); break;
      case CalibrationStage::result: draw_result(guidance); break;
      case CalibrationStage::fitting:
        heading(guidance.heading);
        paragraph(guidance.task, colour::muted);
        break;
    }
    // The action waits until the column is drawn, since it may change the stage.
    if (const auto action = std::exchange(pressed_, std::nullopt)) {
      attempt([&] { calibration_.perform(*action); });
      session_.waker()();
    }
  }

  void draw_over_picture(const PictureCanvas& canvas) override {
    if (const auto* board = board_overlay(calibration_)) draw_board_overlay(*board, canvas);
  }

 private:
  void draw_form(const CalibrationGuidance& guidance) {
    constexpr auto first_for_motion = static_cast<std::size_t>(CalibrationMethod::turntable);
    draw_methods("method", 0, first_for_motion);
    draw_methods("motion method", first_for_motion, calibration_method_names.size());
    draw_small_print(guidance.task);
    for (const CalibrationField& field : calibration_.form().fields(session_.rig()))
      draw_field(field);
    draw_problem(guidance);
    draw_buttons();
    draw_small_print(guidance.note);
    if (calibration_.method() == CalibrationMethod::hand_eye) draw_poses(session_);
    draw_check();
  }

  void draw_capture(const CalibrationGuidance& guidance) {
    heading(guidance.heading);
    draw_small_print(guidance.task);
    draw_coverage_bars(guidance.needs);
    const auto length = calibration_.length_field();
    if (length && draw_field(*length)) pressed_ = CalibrationAction::capture;
    draw_buttons();
    draw_problem(guidance);
    callout(guidance.hint.text, colour_of(guidance.hint.tone));
    draw_small_print(guidance.note);
    if (!length) return;
    for (const calib::CapturedView& view : calibration_.progress().views)
      value_row(view.name, captured_view_text(calibration_, view));
  }

  void draw_result(const CalibrationGuidance& guidance) {
    heading(guidance.heading);
    callout(guidance.hint.text, colour_of(guidance.hint.tone));
    draw_small_print(guidance.note);
    draw_problem(guidance);
    draw_buttons();
    draw_check();
    draw_report_details(calibration_.progress().report.value(), session_.view.unit);
  }

  /// Draws a row with the methods from `first` up to `end`.
  void draw_methods(const char* id, std::size_t first, std::size_t end) {
    const auto present = static_cast<std::size_t>(calibration_.method());
    const auto own =
        present >= first && present < end ? std::optional(present - first) : std::nullopt;
    const auto names = std::span(calibration_method_names).subspan(first, end - first);
    if (const auto clicked = segmented(id, names, own)) {
      CalibrationForm form = calibration_.form();
      form.set_method(static_cast<CalibrationMethod>(first + *clicked));
      attempt([&] { calibration_.set_form(form); });
    }
  }

  /// Returns true when Enter is pressed in the field.
  bool draw_field(const CalibrationField& field) {
    std::string value = field.value;
    const bool entered = edit_calibration_field(field, value);
    if (value != field.value) attempt([&] { calibration_.set_field(field.key, value); });
    return entered;
  }

  void draw_buttons() {
    const std::vector<CalibrationButton> buttons = calibration_buttons(calibration_);
    const auto sharing = std::ranges::count(buttons, false, &CalibrationButton::fills_row);
    const float width = equal_width(static_cast<int>(sharing));
    for (const CalibrationButton& offered : buttons) {
      ImGui::BeginDisabled(!offered.is_enabled);
      if (button(std::string(offered.label), offered.help, offered.fills_row ? -1 : width,
                 offered.is_primary ? Look::primary : Look::plain))
        pressed_ = offered.action;
      ImGui::EndDisabled();
      if (!offered.fills_row && &offered != &buttons.back()) ImGui::SameLine();
    }
  }

  void draw_check() {
    const auto known = calibration_.check_field();
    if (!known) return;
    heading("Check");
    draw_field(*known);
    for (const CalibrationMessage& outcome : calibration_.check_outcomes())
      callout(outcome.text, colour_of(outcome.tone));
  }

  void draw_problem(const CalibrationGuidance& guidance) const {
    callout(refusal_.empty() ? guidance.problem : refusal_, colour::danger);
  }

  static void draw_small_print(const std::string& text) {
    if (!text.empty()) paragraph(text, colour::muted, Font::small);
  }

  /// Runs `action`, and keeps the message of any Error to show in the tab.
  void attempt(const std::function<void()>& action) {
    refusal_.clear();
    try {
      action();
    } catch (const Error& error) {
      refusal_ = error.what();
    }
  }

  Calibration& calibration_;
  CalibrationStage drawn_stage_ = CalibrationStage::form;
  std::optional<CalibrationAction> pressed_;
  std::string refusal_;  ///< Why the user's last action was refused.
};

}  // namespace

std::unique_ptr<Tab> make_calibration_tab(Session& session) {
  return std::make_unique<CalibrationTab>(session);
}

}  // namespace rangeline::ui
