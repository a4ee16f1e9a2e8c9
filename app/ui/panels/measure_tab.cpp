#include <fmt/format.h>

#include "app/ui/model/actions.hpp"
#include "app/ui/panels/profile_plot.hpp"
#include "core/base/text.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

class MeasureTab final : public Tab {
 public:
  MeasureTab(Session& session, const RangeInk& ink) : Tab(session, "Measure", true), ink_(ink) {}

  void draw_strip() override {
    const Profile profile = profile_of(session_.reading(), session_.gauge.rig());
    outcomes_.clear();
    for (const Tool& tool : session_.rig().measuring.tools)
      outcomes_.push_back(measure(tool, profile));
    card("profile", free_box(), [&] {
      const Box whole = free_box();
      plot_.draw(session_, profile, ink_, true_scale_ ? "true to scale" : "stretched", true_scale_,
                 [&](const Plot& plot) { tools_.draw(session_, plot, profile, outcomes_); });
      if (!session_.view.large_profile) return;
      LabelPlacer placer(whole, 0);
      draw_trouble(session_, whole);
      draw_notices(session_, whole.grown(-px(24)), placer);
    });
  }

  void draw_column() override {
    draw_gauge_rows(session_);
    row("Profile", "");
    const float half = share_of_row(2);
    if (button("Large", "It takes the picture's place (p).", half,
               session_.view.large_profile ? Look::active : Look::plain))
      toggle_large_profile(session_);
    ImGui::SameLine();
    if (button("To scale", "Else heights are stretched to fill the plot.", half,
               true_scale_ ? Look::active : Look::plain))
      true_scale_ = !true_scale_;
    if (basis_of(session_.rig()) == Basis::light)
      callout(
          "The bed is not known, so these are lengths along the light, and not heights. Calibrate "
          "the floor, or with blocks.",
          colour::warning);
    if (width_error_of(session_.rig()) > 0.05)
      callout("The scale along the stripe is a guess, and so are widths, angles and radii.",
              colour::warning);

    draw_kinds();
    for (std::size_t i = 0; i < std::min(outcomes_.size(), session_.rig().measuring.tools.size());
         ++i) {
      ImGui::PushID(static_cast<int>(i));
      draw_result(i);
      if (tools_.selected == i) draw_fields(i);
      ImGui::PopID();
    }
  }

 private:
  void draw_kinds() {
    const float quarter = share_of_row(4);
    for (std::size_t i = 0; i < tool_specs.size(); ++i) {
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
    const std::optional<Measurement>& outcome = outcomes_[index];
    const std::optional<bool> passed = passes(tool, outcome, session_.gauge.rig());
    const ImU32 ink = verdict_colour(passed);
    if (ImGui::InvisibleButton("tool", {share_of_row(1), px(22)}))
      tools_.selected = tools_.selected == index ? std::nullopt : std::optional(index);
    tooltip(to_text(tool) + "\nClick to edit it.");
    const Box box = item_box();
    paint_box(box, faded(ink, tools_.selected == index ? 0.3F : 0.12F), px(5));
    paint_text({box.left + px(7), box.centre_y()}, {0, 0.5F}, shortened(tool.name, px(80)),
               colour::text, Font::body);
    paint_text({box.left + px(176), box.centre_y()}, {1, 0.5F},
               outcome_text(session_, tool, outcome), ink, Font::strong);
    if (outcome)
      paint_text({box.left + px(182), box.centre_y()}, {0, 0.5F},
                 "± " + outcome_text(session_, tool, Measurement{outcome->sigma}), colour::muted);
    if (passed)
      paint_text({box.right - px(7), box.centre_y()}, {1, 0.5F}, *passed ? "pass" : "fail", ink,
                 Font::strong);
  }

  void draw_fields(std::size_t index) {
    Rig rig = session_.rig();
    Tool& tool = rig.measuring.tools[index];
    row("Name", "");
    if (const auto typed = text_field("name", tool.name)) tool.name = trim(*typed);

    row("Limits", "The least and the greatest value that pass. Either may be left empty.");
    const bool is_length = unit_of(tool, rig) == "m";
    const Unit unit = session_.view.unit == Unit::m ? Unit::mm : session_.view.unit;
    const auto text_of = [&](double end) {
      return std::isinf(end) ? ""
             : is_length     ? fmt::format("{:.9g} {}", in_unit(end, unit), name_of(unit))
                             : to_text(end);
    };
    const bool fits = limit_fits(tool, rig);
    const Interval limit = tool.limit && fits ? *tool.limit : Interval{-HUGE_VAL, HUGE_VAL};
    std::array<std::string, 2> ends{text_of(limit.min), text_of(limit.max)};
    const float half = share_of_row(2);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (i > 0) ImGui::SameLine();
      ImGui::SetNextItemWidth(half);
      const char* const name = i == 0 ? "least" : "most";
      const auto typed = text_field(name, ends.at(i), name);
      if (!typed) continue;
      ends.at(i) =
          is_length && !trim(*typed).empty() ? with_unit(*typed, unit) : std::string(trim(*typed));
      session_.attempt(
          [&] {
            Rig changed = rig;
            Tool& limited = changed.measuring.tools.at(index);
            limited.limit.reset();
            if (!ends[0].empty() || !ends[1].empty()) set_limit(limited, ends[0] + ":" + ends[1]);
            state_limit_units(changed);
            tool = limited;
          },
          Severity::warning);
    }
    if (!fits)
      callout(
          "The limits are in another unit than this rig measures in, so the tool fails. Type them "
          "again.",
          colour::danger);
    if (button("Remove", "That can be undone.", -1)) {
      rig.measuring.tools.erase(rig.measuring.tools.begin() + static_cast<std::ptrdiff_t>(index));
      tools_.selected.reset();
    }
    if (rig != session_.rig()) session_.apply(rig);
  }

  const RangeInk& ink_;
  ProfilePlot plot_;
  ProfileTools tools_;
  bool true_scale_ = true;
  std::vector<std::optional<Measurement>> outcomes_;
};

}  // namespace

std::unique_ptr<Tab> make_measure_tab(Session& session, const RangeInk& ink) {
  return std::make_unique<MeasureTab>(session, ink);
}

void draw_gauge_rows(Session& session) {
  row("Unit", "The unit of the lengths in this window (u). Files are always in metres.");
  if (const auto unit = segmented("unit", unit_names, static_cast<std::size_t>(session.view.unit)))
    session.view.unit = static_cast<Unit>(*unit);

  constexpr std::array counts{1, 4, 16, Measuring::most_averaged};
  constexpr std::array<std::string_view, 4> count_names{"off", "4", "16", "64 frames"};
  row("Average",
      "Steadies the readouts, plots and tools of a scene that holds still. What moves is not "
      "averaged.");
  const auto current =
      std::ranges::find(counts, session.rig().measuring.average_frames) - counts.begin();
  if (const auto count = segmented("average", count_names, current)) {
    Rig rig = session.rig();
    rig.measuring.average_frames = counts.at(*count);
    session.apply(rig);
  }

  constexpr std::string_view zero_help =
      "Measure from what is there now (z): each line's range from its present one, and the profile "
      "from its longest straight part.";
  const bool has_zero = session.rig().measuring.zero.has_value();
  row("Zero", zero_help);
  if (button(has_zero ? "Clear zero" : "Set zero", zero_help, share_of_row(1),
             has_zero ? Look::active : Look::plain))
    toggle_zero(session);
}

}  // namespace rangeline::ui
