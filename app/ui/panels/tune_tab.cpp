#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

/// The Tune tab. Its column holds the detection settings, and its lower panel shows why the
/// detector chose or rejected each candidate.
class TuneTab final : public Tab {
 public:
  explicit TuneTab(Session& session) : Tab(session, "Tune", true) {}

  void draw_column() override {
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {ImGui::GetStyle().ItemSpacing.x, px(4)});
    draw_edit_scope(session_);
    draw_commands();
    ImGui::Dummy({0, px(2)});
    for (const SettingSpec& spec : setting_specs()) {
      // The others are in the Rig tab and the Ranges tab.
      if (spec.name != "drop" && spec.name != "guard" && !is_shared_by_lasers(spec))
        draw_setting(session_, spec);
    }
    ImGui::PopStyleVar();
  }

  void draw_lower_panel() override {
    const Box box = free_box();
    const float first = std::round(box.left + 0.31F * box.width());
    const float second = std::round(box.left + 0.70F * box.width());
    card("colours", {box.left, box.top, first, box.bottom}, [&] { colours_.draw(session_); });
    card("section", {first + px(8), box.top, second, box.bottom},
         [&] { draw_cross_section(session_); });
    card(
        "verdicts", {second + px(8), box.top, box.right, box.bottom},
        [&] { draw_candidate_list(session_); }, ImGuiWindowFlags_None);
  }

  /// Marks the selected line's rejected candidates, numbered as in the list of candidates.
  void draw_over_picture(const PictureCanvas& canvas) override {
    int number = 0;
    for (const Candidate& candidate : candidates_of_line(session_)) {
      const ImVec2 at = canvas.at(candidate.u_px, candidate.v_px);
      ++number;
      if (candidate.verdict == Verdict::chosen) continue;
      canvas.draw.AddCircle(at, px(4), colour::warning, 0, px(1));
      paint_chip({at.x + px(8), at.y}, {0, 0.5F}, std::to_string(number), colour::warning);
    }
  }

 private:
  void draw_commands() {
    const float third = equal_width(3);
    if (button("Auto", "Find the laser's colour, shape, direction and widths in this frame (a).",
               third, Look::primary)) {
      tune_automatically(session_);
    }
    ImGui::SameLine();
    MouseMode& mouse_mode = session_.view.mouse_mode;
    const bool taking = mouse_mode == MouseMode::take_colour;
    if (button("Take colour",
               "Press this and then click on the stripe, to set the laser's hue from it.", third,
               taking ? Look::active : Look::plain)) {
      mouse_mode = taking ? MouseMode::select_line : MouseMode::take_colour;
    }
    ImGui::SameLine();
    if (!session_.background()) {
      if (button("Background",
                 "Switch the laser off, then press this to subtract the present frame from all "
                 "others (b).",
                 third)) {
        take_background(session_);
      }
    } else if (button("Background", "Stop subtracting the background.", third, Look::active)) {
      session_.set_background(std::nullopt);
    }

    const float compare_width = equal_width(3);
    const float narrow = (equal_width(1) - compare_width) / 3 - ImGui::GetStyle().ItemSpacing.x;
    ImGui::BeginDisabled(!session_.document().can_undo());
    if (button("Undo", "Ctrl+Z", narrow)) session_.undo();
    ImGui::EndDisabled();
    ImGui::SameLine();
    ImGui::BeginDisabled(!session_.document().can_redo());
    if (button("Redo", "Ctrl+Y", narrow)) session_.redo();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (button("Reset",
               "Restore the default detection. The laser's colour and shape, and the guard, stay.",
               narrow)) {
      reset_settings(session_);
    }
    ImGui::SameLine();
    if (button("Compare",
               "Keep the present settings as a reference, and mark the points that later changes "
               "gain and lose (g).",
               compare_width, session_.view.reference_setup ? Look::active : Look::plain))
      toggle_comparison(session_);
  }

  ColourPlot colours_;
};

}  // namespace

std::unique_ptr<Tab> make_tune_tab(Session& session) { return std::make_unique<TuneTab>(session); }

}  // namespace rangeline::ui
