#include <fmt/format.h>

#include "app/ui/calibration/calibration_form.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "calib/guide/distance_check.hpp"
#include "calib/guide/guide.hpp"
#include "core/base/text.hpp"
#include "core/sim/scenes.hpp"

namespace rangeline::ui {
namespace {

double typed_distance_m(std::string_view text, Unit unit) {
  return calib::parse_distance_m(with_unit(text, unit));
}

/// Shows a calib::Guide: the form, then the capture, then the result and a check of it.
class CalibrationTab final : public Tab {
 public:
  explicit CalibrationTab(Session& session) : Tab(session, "Calibrate"), guide_(session.waker()) {}

  void observe(const Result& result) override {
    // Views of two sources must not mix, and a result holds only for the source that gave it.
    if (started_on_ && started_on_ != session_.source().name) start_over();
    frame_size_ = result.shot.lit.size();
    frame_time_s_ = std::chrono::duration<double>(result.shot.lit.stamp.time).count();
    guide_.see(result.shot);
    check_.see(result.scan, result.setup->rig);
    // With default settings: the user's own, such as a region, are not meant for the simulator.
    if (practice_ && session_.source().name == practice_->practice_source()) {
      const CalibrationForm form = *std::exchange(practice_, std::nullopt);
      start(form, form.way() == Way::floor ? result.setup->rig : Rig{});
    }
  }

  void draw_column() override {
    state_ = guide_.state();
    if (state_.report) {
      draw_result(*state_.report);
    } else if (state_.fitting) {
      heading("Fitting…");
      paragraph("This takes a few seconds at most.", colour::muted);
    } else if (!capturing_) {
      draw_start();
    } else if (form_.way() == Way::board) {
      draw_board_capture();
    } else if (form_.way() == Way::floor) {
      heading("Floor");
      paragraph("Aim the laser at open floor. It fits by itself; on a still picture, press Fit.",
                colour::muted, Font::small);
      draw_capture_buttons(state_.floor_frames, true);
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
  void draw_start() {
    form_.draw(session_.rig());
    callout(mistake_.empty() ? state_.problem : mistake_, colour::danger);
    if (form_.way() == Way::table) {
      if (button("Fit", "Fits the angular model to the table.", -1, Look::primary)) {
        start(form_, session_.rig());
      }
    } else {
      const float width = share_of_row(2);
      if (button("Start", "Calibrates on the present source.", width, Look::primary)) {
        start(form_, session_.rig());
      }
      ImGui::SameLine();
      if (button("Practise", "Changes to a simulated scene, and starts on that.", width))
        practise();
    }
    if (form_.way() == Way::board) {
      paragraph("'rangeline board --out board.pdf' makes a board to print.", colour::muted,
                Font::small);
    }
    if (session_.rig().calibrated()) draw_check();
  }

  void draw_board_capture() {
    const calib::BoardProgress progress = state_.board.value_or(calib::BoardProgress{});
    heading(
        fmt::format("Board: {}{}", progress.captured, progress.captured == 1 ? " view" : " views"));
    paragraph(
        "Hold the board still in one pose after another. Each new pose is captured by itself.",
        colour::muted, Font::small);
    draw_needs(progress.coverage);
    draw_capture_buttons(progress.captured, progress.ready);
    callout(progress.hint, progress.ready ? colour::good : colour::accent);
  }

  void draw_length_capture() {
    constexpr std::size_t enough = 5;
    const bool blocks = form_.way() == Way::blocks;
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
    row(blocks ? "Height" : "Distance",
        blocks ? "0 is the bare bed." : "From the tape's zero to the wall.");
    const bool entered = text_input("length", typed_length_, hint.c_str());
    if (button("Capture", "Takes the present picture.", -1,
               captured_m.size() < enough ? Look::primary : Look::plain) ||
        entered) {
      attempt([&] {
        const bool typed = !trim(typed_length_).empty();
        if (!typed && !simulated_m)
          throw Error(blocks ? "Give the block's height."
                             : "Hold the wall still, and give its distance.");
        guide_.capture(!typed   ? *simulated_m
                       : blocks ? calib::parse_block_height_m(with_unit(typed_length_, unit))
                                : typed_distance_m(typed_length_, unit));
        typed_length_.clear();
      });
    }
    draw_capture_buttons(captured_m.size(), captured_m.size() >= enough);
    for (std::size_t i = 0; i < captured_m.size(); ++i)
      fact(fmt::format("{} {}", blocks ? "block" : "wall", i + 1),
           length_text(captured_m[i], unit, blocks ? 1e-5 : 1e-3));
  }

  void draw_capture_buttons(std::size_t captured, bool enough) {
    const float width = share_of_row(3);
    ImGui::BeginDisabled(captured == 0);
    if (button("Fit", "Fits what has been captured.", width,
               enough ? Look::primary : Look::plain)) {
      guide_.fit();
    }
    ImGui::SameLine();
    if (button("Drop last", "Forgets the last capture.", width)) guide_.drop_last();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (button("Cancel", "Forgets all captures. The rig stays as it is.", width)) start_over();
    callout(mistake_.empty() ? state_.problem : mistake_, colour::danger);
  }

  void draw_result(const calib::Report& report) {
    constexpr std::array tints{colour::danger, colour::warning, colour::good};
    heading("Result");
    callout(report.verdict, tints[static_cast<std::size_t>(report.grade)]);
    if (report.rig && report.rig->practice)
      paragraph("This was practice: it holds for the simulator, and for no camera.", colour::muted,
                Font::small);
    const bool in_use =
        report.rig && calib::with_calibration(session_.rig(), *report.rig) == session_.rig();
    if (in_use) {
      if (button("Save the rig", "Writes it to the rig file.", -1, Look::primary)) session_.save();
    } else if (report.rig &&
               button("Use this calibration", "Ranges with it from now on. That can be undone.", -1,
                      Look::primary)) {
      session_.apply(calib::with_calibration(session_.rig(), *report.rig));
    }
    const float width = share_of_row(2);
    if (button(capturing_ ? "Capture more" : "Back", "Goes on from where you were.", width)) {
      guide_.resume();
    }
    ImGui::SameLine();
    if (button("Start over", "Forgets this result. A rig that is in use stays.", width))
      start_over();
    if (in_use && form_.way() <= Way::table) draw_check();
    draw_report_details(report, session_.view.unit);
  }

  void draw_check() {
    const Unit unit = session_.view.unit;
    heading("Check");
    const std::optional<double> simulated_m = practice_wall_m();
    const std::string hint =
        simulated_m ? "simulated: " + length_text(*simulated_m, unit) : "such as 1m";
    row("Known", "Face a wall or a box squarely, and give its distance by tape.");
    text_input("known", known_distance_, hint.c_str());
    const bool typed = !trim(known_distance_).empty();
    if (!typed && !simulated_m) return callout("Give a distance to compare with.", colour::muted);
    try {
      const double known_m = typed ? typed_distance_m(known_distance_, unit) : *simulated_m;
      const auto outcome = check_.against(known_m);
      if (!outcome)
        return callout("There is no range in the middle of the picture.", colour::muted);
      callout(fmt::format("{}{}, off by {}%", outcome->agrees ? "Agrees: " : "Differs: ",
                          length_text(outcome->measured_m, unit),
                          number_text(100 * outcome->error_m / known_m, 2)),
              outcome->agrees ? colour::good : colour::warning);
    } catch (const Error& error) {
      callout(error.what(), colour::muted);
    }
  }

  void start(const CalibrationForm& form, const Rig& rig) {
    attempt([&] {
      const Warn tell = [&](const std::string& message) { session_.tell(message); };
      calib::Job job = form.job(rig, session_.device(), tell);
      if (form.way() == Way::table) {
        job.rig.practice = false;
      } else if (const Player* const player = session_.player()) {
        calib::note_source(player->pipeline().source(), job.rig, tell);
        job.rig.practice |= form.way() == Way::floor && rig.practice;
        started_on_ = session_.source().name;
      }
      switch (form.way()) {
        case Way::board: guide_.begin_board(form.board(), job); break;
        case Way::wall: guide_.begin_wall(job); break;
        case Way::blocks: guide_.begin_blocks(job); break;
        case Way::floor: guide_.begin_floor(form.floor_reference(), job); break;
        case Way::table: guide_.fit_table(form.table(), form.table_layout(frame_size_), job); break;
      }
      capturing_ = form.way() != Way::table;
    });
  }

  void practise() {
    practice_ = form_.for_practice(session_.rig());
    session_.open({practice_->practice_source()});
  }

  void start_over() {
    guide_.reset();
    started_on_.reset();
    capturing_ = false;
    mistake_.clear();
  }

  /// Keeps an Error from `action` to show it.
  void attempt(const std::function<void()>& action) {
    mistake_.clear();
    try {
      action();
    } catch (const Error& error) {
      mistake_ = error.what();
    }
  }

  /// Where the simulator's wall stands, if that is what the window shows.
  [[nodiscard]] std::optional<double> practice_wall_m() const {
    const std::string& source = session_.source().name;
    if (source != "sim:wall" && source != "sim:pointer") return std::nullopt;
    return sim::practice_distance_m(frame_time_s_);
  }

  CalibrationForm form_;
  std::optional<CalibrationForm> practice_;  ///< Until its scene shows.
  std::optional<std::string> started_on_;    ///< The source of the captures.
  calib::Guide guide_;
  calib::GuideState state_;
  calib::DistanceCheck check_;
  bool capturing_ = false;
  std::optional<Size> frame_size_;
  double frame_time_s_ = 0;
  std::string typed_length_;
  std::string known_distance_;
  std::string mistake_;
};

}  // namespace

std::unique_ptr<Tab> make_calibration_tab(Session& session) {
  return std::make_unique<CalibrationTab>(session);
}

}  // namespace rangeline::ui
