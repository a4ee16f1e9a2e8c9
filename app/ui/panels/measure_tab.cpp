#include <fmt/format.h>

#include "app/model/actions.hpp"
#include "app/ui/panels/profile_plot.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

/// The Measure tab. Its lower panel shows the profile with the measuring tools on it, and its
/// column lists the tools' results and edits their names and limits.
class MeasureTab final : public Tab {
 public:
  MeasureTab(Session& session, const RangeColours& range_colours)
      : Tab(session, "Measure", true), range_colours_(range_colours) {}

  void draw_lower_panel() override {
    const ProfileReading reading = read_profile(session_);
    const Profile& profile = reading.profile;
    outcomes_ = reading.outcomes;
    card("profile", free_box(), [&] {
      const Box whole = free_box();
      plot_.draw(session_, profile, range_colours_, true_scale_ ? "true to scale" : "stretched",
                 true_scale_,
                 [&](const Plot& plot) { tools_.draw(session_, plot, profile, outcomes_); });
      if (!session_.view.large_profile) return;
      // These messages normally lie over the picture, which the large profile has replaced.
      LabelPlacer placer(whole, 0);
      draw_ranging_problem(session_, whole);
      draw_notices(session_, whole.grown(-px(24)), placer);
    });
  }

  void draw_column() override {
    draw_reading_options(session_);
    row("Profile", "");
    const float half = equal_width(2);
    if (button("Large", "Show the profile in place of the picture (p).", half,
               session_.view.large_profile ? Look::active : Look::plain))
      toggle_large_profile(session_);
    ImGui::SameLine();
    if (button("To scale",
               "Use one scale for both axes, so that angles are true. Otherwise heights are "
               "stretched to fill the plot.",
               half, true_scale_ ? Look::active : Look::plain))
      true_scale_ = !true_scale_;
    const Rig rig = session_.laser_rig();
    if (level_reference_of(rig) == LevelReference::light)
      callout(why_levels_are_not_heights(rig), colour::warning);
    constexpr double max_trusted_width_error = 0.05;  // One sigma, as a fraction of the width.
    if (width_error_of(rig) > max_trusted_width_error)
      callout(
          "The scale along the stripe was not calibrated, so widths, angles and radii are only "
          "estimates.",
          colour::warning);

    draw_kinds();
    for (std::size_t i = 0; i < std::min(outcomes_.size(), session_.rig().measuring.tools.size());
         ++i) {
      if (needs_parts(session_.rig().measuring.tools[i])) continue;
      ImGui::PushID(static_cast<int>(i));
      draw_result(i);
      if (tools_.selected == i && !draw_tool_fields(session_, i)) tools_.selected.reset();
      ImGui::PopID();
    }
    draw_belt_link();
  }

 private:
  /// Draws a button for each kind of tool, which starts a new tool of that kind.
  void draw_kinds() {
    const float quarter = equal_width(4);
    for (std::size_t i = 0; i < profile_tool_count; ++i) {
      if (i % 4 != 0) ImGui::SameLine();
      const auto kind = static_cast<Tool::Kind>(i);
      const bool begun = session_.view.new_tool && session_.view.new_tool->kind == kind;
      if (button(std::string(tool_specs.at(i).name),
                 std::string(tool_specs.at(i).help) + " Click, then drag on the profile.", quarter,
                 begun ? Look::active : Look::plain))
        begin_tool(session_, kind);
    }
  }

  void draw_result(std::size_t index) {
    const Tool& tool = session_.rig().measuring.tools[index];
    const ToolOutcome& outcome = outcomes_[index];
    const std::size_t laser = laser_of_tool(session_.rig(), tool).value_or(0);
    const std::optional<bool> passed = outcome.passed;
    const ImU32 ink = verdict_colour(passed);
    if (ImGui::InvisibleButton("tool", {equal_width(1), px(22)})) {
      tools_.selected = tools_.selected == index ? std::nullopt : std::optional(index);
      select_laser(session_, laser);
    }
    tooltip(to_text(tool) + "\nClick to edit it.");
    const Box box = item_box();
    paint_box(box, faded(ink, tools_.selected == index ? 0.3F : 0.12F), px(5));
    if (session_.has_several_lasers())
      paint_box({box.left - px(6), box.top, box.left - px(3), box.bottom},
                colour::lasers.at(laser));
    const Box value = paint_text({box.left + px(190), box.centre_y()}, {1, 0.5F},
                                 outcome.text.joined(), ink, Font::strong);
    paint_text({box.left + px(7), box.centre_y()}, {0, 0.5F},
               shortened(tool.name, value.left - box.left - px(13)), colour::text, Font::body);
    paint_text({value.right + px(6), box.centre_y()}, {0, 0.5F}, outcome.text.sigma, colour::muted);
    if (passed)
      paint_text({box.right - px(7), box.centre_y()}, {1, 0.5F}, *passed ? "pass" : "fail", ink,
                 Font::strong);
  }

  /// Points to the Belt tab, which has the tools that cannot measure a single profile.
  void draw_belt_link() {
    const auto count = std::ranges::count_if(session_.rig().measuring.tools, needs_parts);
    if (button(count == 0 ? "Parts on a belt…" : fmt::format("Tools for whole parts: {}…", count),
               "Surface tools and anchored tools measure whole parts as they pass on a belt (F8).",
               -1))
      session_.view.page = Page::belt;
  }

  const RangeColours& range_colours_;
  ProfilePlot plot_;
  ProfileTools tools_;
  bool true_scale_ = true;
  std::vector<ToolOutcome> outcomes_;  ///< One for each of the rig's tools.
};

}  // namespace

std::unique_ptr<Tab> make_measure_tab(Session& session, const RangeColours& range_colours) {
  return std::make_unique<MeasureTab>(session, range_colours);
}

void draw_reading_options(Session& session) {
  row("Unit", "The unit of the lengths in this window (u). Files are always in metres.");
  if (const auto unit = segmented("unit", unit_names, static_cast<std::size_t>(session.view.unit)))
    session.view.unit = static_cast<Unit>(*unit);

  constexpr std::array counts{1, 4, 16, Measuring::most_averaged};
  constexpr std::array<std::string_view, 4> count_names{"off", "4", "16", "64 frames"};
  row("Average",
      "Average over several frames, to steady the readouts, plots and tools on a still scene. "
      "Points that move are not averaged.");
  const auto current =
      std::ranges::find(counts, session.rig().measuring.average_frames) - counts.begin();
  if (const auto count = segmented("average", count_names, current)) {
    Rig rig = session.rig();
    rig.measuring.average_frames = counts.at(*count);
    session.apply(rig);
  }

  constexpr std::string_view zero_help =
      "Measure relative to the present scene (z). Each scan line then counts from its present "
      "range, and the profile from its longest straight part.";
  const bool has_zero = session.laser_rig().measuring.zero.has_value();
  row("Zero", zero_help);
  if (button(has_zero ? "Clear zero" : "Set zero", zero_help, equal_width(1),
             has_zero ? Look::active : Look::plain))
    toggle_zero(session);
}

}  // namespace rangeline::ui
