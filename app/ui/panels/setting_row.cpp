// Builds a row of the window for each detection setting. widget_of() chooses the widget, and
// every edit goes through the same text form as the command line.

#include <fmt/core.h>

#include "app/model/actions.hpp"
#include "app/model/setting_widgets.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/settings/scan_lines.hpp"

namespace rangeline::ui {
namespace {

/// A setting's new value as text for Settings::set(), or nothing if the user did not change it.
using Edit = std::optional<std::string>;

Edit interval_edit(const std::optional<Interval>& moved) {
  return moved ? Edit(fmt::format("{}:{}", to_text(moved->min), to_text(moved->max)))
               : std::nullopt;
}

/// Offers the setting's words. If the setting holds a number instead, that is shown as an extra
/// choice, in degrees.
Edit words_widget(std::vector<std::string_view> words, const std::string& value) {
  const std::string other = value + "°";
  auto current = static_cast<std::size_t>(std::ranges::find(words, value) - words.begin());
  if (current == words.size()) words.push_back(other);
  const auto chosen = segmented("words", words, current);
  return chosen && chosen != current ? Edit(words[*chosen]) : std::nullopt;
}

Edit number_widget(const SettingSpec& spec, const SliderScale& scale, const std::string& value) {
  const bool is_integer = scale.step == 1;
  const double number = parse_number(value);
  const std::string caption = is_integer ? fmt::format("{} {}", value, spec.unit)
                                         : fmt::format("{:.2f}× {}", number, spec.unit);
  const auto moved = slider("number", number, scale, trim(caption));
  return moved ? Edit(to_text(*moved)) : std::nullopt;
}

Edit interval_widget(const SettingSpec& spec, const SliderScale& scale, const std::string& value) {
  const Interval interval = read_interval(value);
  const bool is_fraction = spec.bounds.max <= 1;
  const std::string caption =
      is_fraction ? fmt::format("{:.2f} – {:.2f}", interval.min, interval.max)
                  : fmt::format("{:.3g} – {:.3g} {}", interval.min, interval.max, spec.unit);
  return interval_edit(interval_slider("interval", interval, scale, caption));
}

/// A slider for an interval of ranges or heights. Dragging both handles to the ends sets "all".
Edit lengths_widget(const SliderScale& scale, const std::string& value, Unit unit) {
  const bool heights = scale.bounds.min < 0;
  const bool all = value == "all";
  const Interval lengths = all ? scale.bounds : read_interval(value);
  const std::string caption = all ? value
                              : heights
                                  ? fmt::format("{} to {}", height_text(lengths.min, unit, 0.01),
                                                height_text(lengths.max, unit, 0.01))
                                  : fmt::format("{} – {}", length_digits(lengths.min, unit, 0.01),
                                                length_text(lengths.max, unit, 0.01));
  const auto moved = interval_slider("lengths", lengths, scale, caption);
  return moved == scale.bounds ? "all" : interval_edit(moved);
}

Edit hue_widget(const Settings& settings) {
  const Interval window = hue_window_deg(settings);
  const bool automatic = !settings.gate().hue_deg;
  const Box room = free_box();
  paint_text({room.left + px(2), room.top + ImGui::GetFrameHeight() / 2}, {0, 0.5F},
             fmt::format("{:.0f}° – {:.0f}°", window.min, window.max),
             ImGui::GetColorU32(colour::text), Font::body);
  ImGui::SetCursorScreenPos({room.right - px(96), room.top});
  const bool follow =
      button("Follow laser", "Use the default hue window around the laser's colour.", px(96),
             automatic ? Look::active : Look::plain);
  const auto moved =
      hue_slider("band", window, HueBand::around(settings.laser_hue_deg.value_or(0)));
  return follow ? "auto" : interval_edit(moved);
}

Edit region_widget(Session& session, const std::string& value) {
  MouseMode& mouse_mode = session.view.mouse_mode;
  const bool drawing = mouse_mode == MouseMode::draw_region;
  if (button("Draw", "Drag out the region on the picture.", px(50),
             drawing ? Look::active : Look::plain)) {
    mouse_mode = drawing ? MouseMode::select_line : MouseMode::draw_region;
  }
  ImGui::SameLine();
  ImGui::SetNextItemWidth(equal_width(1));
  const Edit typed = text_field("region", value == "all" ? "" : value, "all");
  return typed && trim(*typed).empty() ? "all" : typed;
}

Edit lines_widget(const Session& session, std::span<const std::string_view> kinds) {
  const auto current = static_cast<std::size_t>(session.laser_rig().settings.lines.kind);
  const auto kind = segmented("kind", kinds, current);
  return kind && kind != current ? Edit(starting_lines(session, kinds[*kind])) : std::nullopt;
}

/// Draws the extra rows for the number of scan lines and, for a fan, its angle.
void draw_line_details(Session& session) {
  using Kind = ScanLines::Kind;
  ScanLines lines = session.laser_rig().settings.lines;
  if (lines.kind == Kind::automatic || lines.kind == Kind::segments || session.shown() == nullptr) {
    return;
  }
  const Size frame = session.shown()->result().shot.lit.size();
  const int every = lines.kind == Kind::rows ? frame.height : frame.width;
  const int count = lines.count == 0 ? every : lines.count;
  row("", "");
  if (const auto moved =
          slider("count", count, {{1, every + 0.001}, 0}, fmt::format("{} lines", count))) {
    lines.count = *moved >= every && lines.kind != Kind::fan ? 0 : static_cast<int>(*moved);
    set_setting(session, "lines", to_text(lines));
  }
  tooltip("The number of scan lines.");
  if (lines.kind != Kind::fan) return;
  row("", "");
  if (const auto moved =
          slider("angle", lines.fan_deg, {{1, 179}, 1}, fmt::format("{:g}°", lines.fan_deg))) {
    lines.fan_deg = *moved;
    set_setting(session, "lines", to_text(lines));
  }
  tooltip("The angle between the fan's outermost lines.");
}

Edit length_widget(const std::string& value, Unit unit) {
  const Edit typed =
      text_field("length", value == "off" ? "" : length_text(parse_number(value), unit), "off");
  return !typed ? typed : trim(*typed).empty() ? "off" : with_unit(*typed, unit);
}

Edit seconds_widget(const std::string& value) {
  const Edit typed = text_field("time", value + " s");
  return typed ? Edit(trim(std::string_view(*typed).substr(0, typed->find('s')))) : typed;
}

Edit widget_for(Session& session, const SettingSpec& spec, const std::string& value) {
  using Kind = SettingWidget::Kind;
  const SettingWidget widget = widget_of(spec);
  const SliderScale scale{widget.bounds, widget.step};
  switch (widget.kind) {
    case Kind::hue: return hue_widget(session.laser_rig().settings);
    case Kind::lines: return lines_widget(session, widget.words);
    case Kind::region: return region_widget(session, value);
    case Kind::length: return length_widget(value, session.view.unit);
    case Kind::seconds: return seconds_widget(value);
    case Kind::lengths: return lengths_widget(scale, value, session.view.unit);
    case Kind::interval: return interval_widget(spec, scale, value);
    case Kind::words: return words_widget(widget.words, value);
    case Kind::number: return number_widget(spec, scale, value);
    case Kind::text: break;
  }
  return text_field("text", value);
}

/// Returns the lasers, among those that an edit would change, that have their own value of a
/// setting.
std::vector<std::size_t> lasers_with_own(Session& session, const SettingSpec& spec) {
  std::vector<std::size_t> owners;
  const std::vector<Laser>& lasers = session.rig().lasers;
  for (std::size_t i = 0; session.has_several_lasers() && i < lasers.size(); ++i) {
    if ((i == session.laser() || edits_all_lasers(session.view)) &&
        lasers[i].settings.contains(std::string(spec.name)))
      owners.push_back(i);
  }
  return owners;
}

/// Starts a setting's row. A bar beside the label marks the lasers that have their own value, and a
/// click on the label gives the selected laser the shared value again.
void draw_setting_label(Session& session, const SettingSpec& spec, const std::string& label,
                        std::string help) {
  const std::vector<std::size_t> owners = lasers_with_own(session, spec);
  const Box place = free_box();
  float top = place.top;
  for (const std::size_t index : owners) {
    const float height = ImGui::GetFrameHeight() / static_cast<float>(owners.size());
    paint_box({place.left - px(6), top, place.left - px(3), top + height},
              colour::lasers.at(index));
    top += height;
    const Laser& laser = session.rig().lasers[index];
    help += fmt::format("\n\n{} has its own value, {}.", laser.name,
                        shortened(laser.settings.at(std::string(spec.name)), px(200), Font::small));
  }
  const bool reverts = !owners.empty() && !edits_all_lasers(session.view);
  if (reverts)
    help += fmt::format(" Click this label to use the shared value, {}.",
                        shortened(session.rig().settings.get(spec.name), px(200), Font::small));
  row(label, help);
  if (reverts && ImGui::IsItemClicked()) use_shared_setting(session, spec.name);
}

}  // namespace

void draw_setting(Session& session, const SettingSpec& spec) {
  const std::string label = setting_label(spec);
  const std::string value = session.laser_rig().settings.get(spec.name);
  const std::string_view reason = why_disabled(session, spec);
  const bool is_own =
      session.has_several_lasers() && !edits_all_lasers(session.view) && !is_shared_by_lasers(spec);
  const std::string option =
      is_own ? fmt::format("--set {}.{}=", selected_laser_name(session), spec.name)
             : fmt::format("--{} ", spec.name);
  const std::string help =
      fmt::format("{}\n\n{}", spec.help,
                  reason.empty() ? fmt::format("{}{}\nRight-click to type a value.", option,
                                               shortened(value, px(200), Font::small))
                                 : std::string(reason));
  // The hue comes first among the gate's three settings, so it carries their caption.
  if (spec.name == "hue") {
    paragraph(fmt::format("Colour gate: HLS of the {}",
                          name_of(colour_judged_by(session.laser_rig().settings.detector))),
              colour::muted, Font::small);
  }
  ImGui::PushID(label.c_str());
  ImGui::BeginDisabled(!reason.empty());
  draw_setting_label(session, spec, label, help);
  Edit edit = widget_for(session, spec, value);
  tooltip(help);
  if (const Edit typed = typed_value(value, spec.syntax)) edit = typed;
  if (edit) set_setting(session, spec.name, *edit);
  if (spec.name == "lines") draw_line_details(session);
  ImGui::EndDisabled();
  ImGui::PopID();
}

}  // namespace rangeline::ui
