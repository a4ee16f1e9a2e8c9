#include <fmt/format.h>

#include "app/model/sweep_actions.hpp"
#include "app/model/sweep_text.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

/// The 3D tab's column: the runs of a scan, the settings of its mesh, and the report.
class ScanTab final : public Tab {
 public:
  explicit ScanTab(Session& session) : Tab(session, "3D") {}

  void draw_column() override {
    draw_run_state();
    draw_run_buttons();
    draw_laser_choice();
    heading("Mesh");
    draw_settings();
    draw_job();
    draw_report();
  }

 private:
  [[nodiscard]] bool has_points() const { return session_.sweep.status().points > 0; }

  void draw_run_state() const {
    const SweepStatus& status = session_.sweep.status();
    const auto why_not = session_.why_no_run();
    if (why_not && !has_points()) return paragraph(*why_not, colour::muted, Font::small);
    if (status.state == RunState::collecting && status.run_share) {
      progress_bar(*status.run_share, size_text(status), equal_width(1));
    } else {
      ImGui::AlignTextToFramePadding();
      paragraph(size_text(status));
    }
    const bool was_cut_short =
        status.state == RunState::full || status.state == RunState::rig_changed;
    paragraph(run_text(status), was_cut_short ? colour::warning : colour::muted, Font::small);
  }

  void draw_run_buttons() {
    const SweepStatus& status = session_.sweep.status();
    const float third = equal_width(3);
    const bool cannot_run = session_.why_no_run().has_value();
    const bool is_running = status.state == RunState::collecting && !status.is_preview;
    if (is_running) {
      if (button("Stop", "End the run, and keep its points.", third, Look::alarm))
        stop_run(session_);
    } else {
      const std::string_view what =
          session_.can_turn_table() ? "Turn the table through one revolution"
          : session_.source().live  ? "Collect the frames from now on"
                                    : "Play the source once from its start";
      ImGui::BeginDisabled(cannot_run);
      if (button("New scan", fmt::format("{}, in place of the present scan (n).", what), third,
                 has_points() ? Look::plain : Look::primary))
        start_new_scan(session_);
      ImGui::EndDisabled();
    }
    ImGui::SameLine();
    ImGui::BeginDisabled(cannot_run || is_running || !has_points());
    if (button("Add run",
               "Add a run from the present source, as with another laser or exposure. The table "
               "may start at any angle, but the object must stay in its place on the table.",
               third))
      add_run(session_);
    ImGui::EndDisabled();
    ImGui::SameLine();
    ImGui::BeginDisabled(!has_points());
    if (button("Clear", "Discard the scan and its mesh.", third)) clear_scan(session_);
    ImGui::EndDisabled();
  }

  void draw_laser_choice() {
    if (!session_.has_several_lasers()) return;
    const std::vector<std::string> names = laser_names_of(session_.document().whole_rig());
    std::vector<std::string_view> choices{"all"};
    choices.insert(choices.end(), names.begin(), names.end());
    std::optional<std::string>& laser = session_.view.run_laser;
    const auto found = std::ranges::find(names, laser);
    row("Lasers",
        "The lasers that are on in the next run. Choose one for a file that shows only that "
        "laser.\nNAME=SOURCE");
    if (const auto chosen =
            segmented("lasers", choices, found == names.end() ? 0 : found - names.begin() + 1))
      laser = chosen == 0 ? std::nullopt : std::optional(names.at(*chosen - 1));
  }

  void draw_settings() {
    Rig rig = session_.rig();
    SweepSettings& settings = rig.sweep;
    ImGui::Checkbox("Refine", &settings.refine);
    tooltip(
        "Correct the turntable's axis, its step and each run's starting angle, until the lasers "
        "and the runs agree.");
    ImGui::SameLine();
    ImGui::Checkbox("Clean", &settings.clean);
    tooltip("Remove the table, the background and stray points.");

    const Unit unit = unit_for_object(session_.view.unit, settings.resolution_m.value_or(0));
    row("Resolution",
        "The spacing of the mesh's vertices. Leave it empty to have it chosen from the points.");
    const std::string shown =
        settings.resolution_m
            ? fmt::format("{:.4g} {}", in_unit(*settings.resolution_m, unit), name_of(unit))
            : "";
    if (const auto typed = text_field("resolution", shown, "auto")) {
      const std::string_view text = trim(*typed);
      session_.attempt(
          [&] {
            settings.resolution_m = text.empty() || text == "auto"
                                        ? std::nullopt
                                        : std::optional(parse_length_m(with_unit(text, unit)));
          },
          Severity::warning);
    }
    if (rig != session_.rig()) session_.apply(rig);
  }

  void draw_job() {
    const float third = equal_width(3);
    if (const auto& progress = session_.sweep.progress()) {
      progress_bar(progress->percent / 100.0, progress_text(*progress),
                   2 * third + ImGui::GetStyle().ItemSpacing.x);
      ImGui::SameLine();
      if (button("Cancel", "The scan is kept.", third)) session_.sweep.cancel_job();
      return;
    }
    const bool is_current = session_.sweep.has_current_mesh(session_.rig().sweep);
    ImGui::BeginDisabled(!has_points());
    ImGui::BeginDisabled(is_current);
    if (button("Make mesh", "Join the scans, and fit a closed surface to them (m).", third,
               has_points() && !is_current ? Look::primary : Look::plain))
      start_meshing(session_);
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (button("Save mesh", "Save the mesh as STL or PLY. It is made first if need be (e).", third,
               is_current && session_.sweep.unsaved() ? Look::primary : Look::plain))
      session_.view.dialog = Dialog::save_mesh;
    ImGui::SameLine();
    if (button("Save cloud", "Save the joined points as PLY, with colours and normals.", third))
      session_.view.dialog = Dialog::save_cloud;
    ImGui::EndDisabled();
  }

  void draw_report() {
    const SweepOutcome& outcome = session_.sweep.outcome();
    if (!outcome.joined) {
      ImGui::Dummy({0, px(2)});
      paragraph(
          "In the view, a drag orbits, a drag with the right button or Shift pans, the wheel "
          "zooms, "
          "and a double click resets.",
          colour::muted, Font::small);
      return;
    }
    if (outcome.revision != session_.sweep.status().revision ||
        (outcome.mesh && outcome.settings != session_.rig().sweep))
      callout("The scan or the settings have changed since this was made.", colour::warning);
    for (const ReportRow& line : report_rows(outcome, session_.view.unit))
      value_row(line.label, line.value, line.help);
    if (refined_turntable(session_) &&
        button("Use the refined turntable",
               "Put the corrected axis and step into the rig, for the scans that follow.", -1))
      take_refined_turntable(session_);
    for (const std::string& note : outcome.joined->report.notes)
      paragraph(note, colour::muted, Font::small);
  }
};

}  // namespace

std::unique_ptr<Tab> make_scan_tab(Session& session) { return std::make_unique<ScanTab>(session); }

}  // namespace rangeline::ui
