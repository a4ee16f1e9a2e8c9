#include <fmt/format.h>

#include "app/model/value_format.hpp"
#include "app/ui/calibration/calibration_form.hpp"
#include "app/ui/calibration/calibration_views.hpp"
#include "app/ui/calibration/distance_check_section.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "calib/guide/guide.hpp"
#include "core/base/text.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::ui {
namespace {

/// The Calibrate tab. It leads through three stages: the form, capturing, and the result with a
/// check against a known distance. A calib::Guide does the capturing and fitting on its own thread.
class CalibrationTab final : public Tab {
 public:
  explicit CalibrationTab(Session& session) : Tab(session, "Calibrate"), guide_(session.waker()) {}

  void observe(const Result& result) override {
    // Captures from two sources must not mix, and a fit holds only for the source that it came
    // from.
    if (started_on_ && started_on_ != session_.source().name) start_over();
    frame_size_ = result.shot.lit.size();
    frame_time_s_ = std::chrono::duration<double>(result.shot.lit.stamp.time).count();
    guide_.see(result.shot);
    const Rig& rig = result.setup->rig;
    check_.observe(result);
    // Start a pending practice once its scene shows. It uses the default settings, because the
    // user's own, such as a region, are not meant for the simulator.
    if (practice_ && session_.source().name == practice_->practice_source()) {
      const CalibrationForm form = *std::exchange(practice_, std::nullopt);
      start(form, form.keeps_geometry() ? rig : Rig{});
    }
  }

  void draw_column() override {
    state_ = guide_.state();
    if (is_of_travel()) {
      const TravelCapture& travel = session_.travel;
      state_ = {.frames = travel.scans(),
                .fitting = travel.fitting(),
                .report = travel.report(),
                .problem = travel.problem()};
    }
    if (state_.report) {
      draw_result(*state_.report);
    } else if (state_.fitting) {
      heading("Fitting…");
      paragraph("This takes a few seconds at most.", colour::muted);
    } else if (!capturing_) {
      draw_start();
    } else if (form_.method() == CalibrationMethod::board) {
      draw_board_capture("Board", "Hold the board still in one pose after another.");
    } else if (form_.method() == CalibrationMethod::hand_eye) {
      draw_board_capture("Hand-eye",
                         "Stop the arm in one pose after another, with the board in view.");
    } else if (form_.method() == CalibrationMethod::turntable) {
      draw_turntable_capture();
    } else if (is_of_travel()) {
      heading(fmt::format("Travel: {} frames", state_.frames));
      paragraph(
          "Let the object pass under the stripe, once or several times, with the belt at a steady "
          "speed. Then press Fit.",
          colour::muted, Font::small);
      draw_capture_buttons(state_.frames, true);
    } else if (form_.method() == CalibrationMethod::floor) {
      heading("Floor");
      paragraph(
          "Aim the laser at open floor. The fit starts by itself, but on a still picture you must "
          "press Fit.",
          colour::muted, Font::small);
      draw_capture_buttons(state_.frames, true);
      if (state_.floor_needs_rolling)
        callout("Roll the robot half a metre, to show that the stripe is not on a wall.",
                colour::accent);
    } else {
      draw_length_capture();
    }
  }

  void draw_over_picture(const PictureCanvas& canvas) override {
    if (state_.board && !state_.report && !state_.fitting)
      draw_board_overlay(*state_.board, canvas);
  }

 private:
  /// The travel is calibrated from every scan, and so by the session instead of the guide.
  [[nodiscard]] bool is_of_travel() const { return form_.method() == CalibrationMethod::travel; }

  void draw_start() {
    form_.draw(session_.rig());
    callout(input_error_.empty() ? state_.problem : input_error_, colour::danger);
    if (form_.method() == CalibrationMethod::table) {
      if (button("Fit", "Fits the angular model to the table.", -1, Look::primary)) {
        start(form_, session_.rig());
      }
    } else {
      const float width = equal_width(2);
      if (button("Start", "Calibrates on the present source.", width, Look::primary)) {
        start(form_, session_.rig());
      }
      ImGui::SameLine();
      if (button("Practise", "Switches to a simulated scene, and calibrates on that scene.", width))
        practise();
    }
    if (form_.method() == CalibrationMethod::board ||
        form_.method() == CalibrationMethod::hand_eye) {
      paragraph("'rangeline board --out board.pdf' makes a board to print.", colour::muted,
                Font::small);
    }
    if (form_.method() == CalibrationMethod::hand_eye) {
      draw_poses(session_);
    } else if (session_.rig().calibrated()) {
      check_.draw(session_, practice_wall_m());
    }
  }

  void draw_board_capture(std::string_view method, std::string_view task) {
    const calib::BoardProgress progress = state_.board.value_or(calib::BoardProgress{});
    heading(fmt::format("{}: {}{}", method, progress.captured,
                        progress.captured == 1 ? " view" : " views"));
    paragraph(fmt::format("{} Each new pose is captured automatically.", task), colour::muted,
              Font::small);
    draw_coverage_bars(progress.coverage);
    draw_capture_buttons(progress.captured, progress.ready);
    callout(progress.hint, progress.ready ? colour::good : colour::accent);
  }

  void draw_turntable_capture() {
    constexpr double full_turn_deg = 360;
    constexpr double least_turn_deg = 90;
    heading(fmt::format("Turntable: {} frames", state_.frames));
    paragraph(
        "Let the table turn evenly, and keep the camera still. The fit starts by itself after a "
        "full turn. If the source ends sooner, press Fit.",
        colour::muted, Font::small);
    draw_coverage_bars({.needs = {{"Turn", std::min(state_.turned_deg / full_turn_deg, 1.0),
                                   "How much of a full turn has been seen."}}});
    draw_capture_buttons(state_.frames, state_.turned_deg >= least_turn_deg);
    if (!state_.problem.empty()) return;
    callout(state_.turned_deg > 0
                ? fmt::format("The table has turned by about {:.0f}°.", state_.turned_deg)
                : "Waiting for the table to turn. If it is plain, lay a printed sheet on it.",
            colour::accent);
  }

  /// Draws the capture stage of the wall and blocks methods, in which each capture has a typed
  /// length.
  void draw_length_capture() {
    constexpr std::size_t enough = 5;
    const bool blocks = form_.method() == CalibrationMethod::blocks;
    const Unit unit = blocks && session_.view.unit == Unit::m ? Unit::mm : session_.view.unit;
    const std::vector<double>& captured_m = state_.captured_m;
    heading(fmt::format("{}: {} captured", blocks ? "Blocks" : "Wall", captured_m.size()));
    paragraph(blocks
                  ? "Put one block under the stripe, with the bed in view on both sides. Take a "
                    "few heights, up to the greatest that you need."
                  : "Face the wall squarely, and measure to it from the same mark on the rig each "
                    "time. Take five distances, from the nearest that you need to the farthest.",
              colour::muted, Font::small);
    const std::optional<double> simulated_m = blocks && session_.source().name == "sim:blocks"
                                                  ? sim::practice_height_m(frame_time_s_)
                                                  : practice_wall_m();
    const std::string hint = simulated_m ? "simulated: " + length_text(*simulated_m, unit)
                             : blocks    ? "such as 5mm"
                                         : "such as 40cm";
    row(blocks ? "Height" : "Distance", blocks ? "The block's height. Type 0 for the bare bed."
                                               : "The distance from the tape's zero to the wall.");
    const bool entered = text_input("length", typed_length_, hint.c_str());
    if (button("Capture", "Captures the present picture with this length.", -1,
               captured_m.size() < enough ? Look::primary : Look::plain) ||
        entered) {
      attempt([&] {
        const bool typed = !trim(typed_length_).empty();
        if (!typed && !simulated_m)
          throw Error(
              blocks ? "Give the block's height."
                     : "Hold the rig still in front of the wall, and give the wall's distance.");
        guide_.capture(!typed   ? *simulated_m
                       : blocks ? calib::parse_block_height_m(with_unit(typed_length_, unit))
                                : calib::parse_distance_m(with_unit(typed_length_, unit)));
        typed_length_.clear();
      });
    }
    draw_capture_buttons(captured_m.size(), captured_m.size() >= enough);
    for (std::size_t i = 0; i < captured_m.size(); ++i)
      value_row(fmt::format("{} {}", blocks ? "block" : "wall", i + 1),
                length_text(captured_m[i], unit, blocks ? 1e-5 : 1e-3));
  }

  void draw_capture_buttons(std::size_t captured, bool enough) {
    // The floor, a turntable and the travel are watched over many frames, and have no single
    // captures.
    const bool can_drop = form_.method() != CalibrationMethod::floor &&
                          form_.method() != CalibrationMethod::turntable && !is_of_travel();
    const float width = equal_width(can_drop ? 3 : 2);
    ImGui::BeginDisabled(captured == 0);
    if (button("Fit", "Fits what has been captured.", width,
               enough ? Look::primary : Look::plain)) {
      is_of_travel() ? session_.travel.fit() : guide_.fit();
    }
    if (can_drop) {
      ImGui::SameLine();
      if (button("Drop last", "Forgets the last capture.", width)) guide_.drop_last();
    }
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (button("Cancel", "Forgets all captures. The rig stays as it is.", width)) start_over();
    callout(input_error_.empty() ? state_.problem : input_error_, colour::danger);
  }

  void draw_result(const calib::Report& report) {
    constexpr std::array tints{colour::danger, colour::warning, colour::good};
    heading("Result");
    callout(report.verdict, tints[static_cast<std::size_t>(report.grade)]);
    if (report.rig && report.rig->practice)
      paragraph("This was practice. The calibration is valid only for the simulator.",
                colour::muted, Font::small);
    const auto calibrated = [&] {
      return (is_of_travel() ? with_travel : calib::with_calibration)(session_.rig(), *report.rig);
    };
    const bool in_use = report.rig && calibrated() == session_.rig();
    if (in_use) {
      if (button("Save the rig", "Writes the calibration to the rig file.", -1, Look::primary))
        session_.save();
    } else if (report.rig && button("Use this calibration",
                                    "Ranges with this calibration from now on. You can undo this.",
                                    -1, Look::primary)) {
      session_.apply(calibrated());
    }
    const float width = equal_width(2);
    if (button(capturing_ ? "Capture more" : "Back",
               "Returns to the step before the fit, and keeps what you entered.", width)) {
      is_of_travel() ? session_.travel.resume() : guide_.resume();
    }
    ImGui::SameLine();
    if (button("Start over",
               "Discards this result. If you are already using the calibration, it stays in use.",
               width))
      start_over();
    if (in_use && form_.method() <= CalibrationMethod::table)
      check_.draw(session_, practice_wall_m());
    draw_report_details(report, session_.view.unit);
  }

  void start(const CalibrationForm& form, const Rig& rig) {
    attempt([&] {
      if (form.method() == CalibrationMethod::hand_eye && !session_.has_poses())
        throw Error("The source has no poses of the arm. Choose a file or a pipe of them below.");
      const Warn tell = [&](const std::string& message) { session_.notify(message); };
      calib::CalibrationOptions job = form.job(rig, session_.device(), tell);
      if (form.method() == CalibrationMethod::table) {
        job.rig.practice = false;
      } else if (const Player* const player = session_.player()) {
        calib::prepare_source_for_calibration(player->pipeline().source(), job.rig, tell);
        // A practice rig remains one if its geometry is kept.
        job.rig.practice |= form.keeps_geometry() && rig.practice;
        started_on_ = session_.source().name;
      }
      switch (form.method()) {
        case CalibrationMethod::board: guide_.begin_board(form.board(), job); break;
        case CalibrationMethod::wall: guide_.begin_wall(job); break;
        case CalibrationMethod::blocks: guide_.begin_blocks(job); break;
        case CalibrationMethod::floor: guide_.begin_floor(form.floor_reference(), job); break;
        case CalibrationMethod::turntable: guide_.begin_turntable(form.turntable(), job); break;
        case CalibrationMethod::hand_eye:
          guide_.begin_hand_eye(form.board(), job, session_.source().kind == SourceKind::images);
          break;
        case CalibrationMethod::travel: session_.travel.begin(job.rig, form.travel_object()); break;
        case CalibrationMethod::table:
          guide_.fit_table(form.table(), form.table_layout(frame_size_), job);
          break;
      }
      capturing_ = form.method() != CalibrationMethod::table;
    });
  }

  void practise() {
    practice_ = form_.for_practice(session_.rig());
    session_.open({practice_->practice_source()});
  }

  void start_over() {
    guide_.reset();
    session_.travel.reset();
    started_on_.reset();
    capturing_ = false;
    input_error_.clear();
  }

  /// Runs `action`, and keeps the message of any Error to show in the tab.
  void attempt(const std::function<void()>& action) {
    input_error_.clear();
    try {
      action();
    } catch (const Error& error) {
      input_error_ = error.what();
    }
  }

  /// Returns the true distance of the simulator's practice wall, if that scene is the source.
  [[nodiscard]] std::optional<double> practice_wall_m() const {
    const std::string& source = session_.source().name;
    if (source != "sim:wall" && source != "sim:pointer") return std::nullopt;
    return sim::practice_distance_m(frame_time_s_);
  }

  CalibrationForm form_;
  std::optional<CalibrationForm> practice_;  ///< A practice that waits for its scene to open.
  std::optional<std::string> started_on_;  ///< The name of the source that the captures came from.
  calib::Guide guide_;
  calib::GuideState state_;
  DistanceCheckSection check_;
  bool capturing_ = false;
  std::optional<Size> frame_size_;
  double frame_time_s_ = 0;
  std::string typed_length_;
  std::string input_error_;
};

}  // namespace

std::unique_ptr<Tab> make_calibration_tab(Session& session) {
  return std::make_unique<CalibrationTab>(session);
}

}  // namespace rangeline::ui
