#include <fmt/format.h>

#include "app/model/axes.hpp"
#include "app/model/readouts.hpp"
#include "app/web/api/api.hpp"
#include "app/web/api/state_parts.hpp"
#include "core/base/text.hpp"
#include "core/settings/lighting.hpp"
#include "core/sinks/laser_colours.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::web {
namespace {

constexpr std::array<std::string_view, 10> widget_names{"text",    "words",  "number",  "interval",
                                                        "lengths", "length", "seconds", "hue",
                                                        "lines",   "region"};
constexpr std::array<std::string_view, 4> control_kind_names{"integer", "boolean", "menu",
                                                             "button"};

Json control_state(const Control& control) {
  Json choices = Json::array();
  for (const Control::Choice& choice : control.choices)
    choices.push_back({{"value", choice.value}, {"name", choice.name}});
  const bool counts_tenths_of_ms =
      control.name.starts_with("exposure") && control.name.ends_with("absolute");
  return {{"name", control.name},
          {"label", control.label},
          {"kind", word_of(control.kind, control_kind_names)},
          {"value", control.value},
          {"min", control.min},
          {"max", control.max},
          {"step", std::max<std::int64_t>(control.step, 1)},
          {"logarithmic", ui::has_logarithmic_slider(control)},
          {"typed", ui::is_too_wide_for_slider(control)},
          {"ms_per_step", counts_tenths_of_ms ? Json(0.1) : Json()},
          {"choices", choices},
          {"sets_exposure", is_exposure_control(control.name)},
          {"disabled", why_control_is_locked(control)}};
}

Json gate_state(const ui::Session& session) {
  const Settings settings = session.laser_rig().settings;
  return {{"hue_deg", ends_json(hue_window_deg(settings))},
          {"saturation", ends_json(settings.gate().saturation)},
          {"band_start_deg", ui::HueBand::around(settings.laser_hue_deg.value_or(0)).start_deg},
          {"judges", ui::name_of(ui::colour_judged_by(settings.detector))},
          {"mono", ui::is_mono(session)}};
}

Json palette_state() {
  constexpr int range_steps = 32;
  const auto css = [](const std::array<std::uint8_t, 3>& rgb) {
    return fmt::format("#{:02x}", fmt::join(rgb, ""));
  };
  Json palette;
  for (int i = 0; i <= range_steps; ++i)
    palette["ranges"].push_back(css(range_colour(1.0 * i / range_steps)));
  for (const auto& rgb : laser_colours) palette["lasers"].push_back(css(rgb));
  return palette;
}

}  // namespace

Json setting_state(const ui::Session& session, const SettingSpec& spec, const std::string& value) {
  const ui::SettingWidget widget = ui::widget_of(spec);
  Json choices = Json::array();
  for (const std::string_view word : widget.words) {
    const bool is_lines = widget.kind == ui::SettingWidget::Kind::lines;
    choices.push_back(
        {{"name", word},
         {"value", is_lines ? ui::starting_lines(session, word) : std::string(word)}});
  }
  const bool is_own =
      session.has_several_lasers() &&
      session.rig().lasers.at(session.laser()).settings.contains(std::string(spec.name));
  return {{"name", spec.name},
          {"label", ui::setting_label(spec)},
          {"help", spec.help},
          {"syntax", spec.syntax},
          {"unit", spec.unit},
          {"value", value},
          {"widget", word_of(widget.kind, widget_names)},
          {"min", widget.bounds.min},
          {"max", widget.bounds.max},
          {"step", widget.step},
          {"choices", choices},
          {"shared", is_shared_by_lasers(spec)},
          {"own", is_own},
          {"disabled", ui::why_disabled(session, spec)}};
}

std::vector<Control> offered_controls(ui::Session& session) {
  const CameraControls* const controls =
      session.player() != nullptr ? session.player()->pipeline().source().controls() : nullptr;
  if (controls == nullptr) return {};
  session.attempt([&] { session.view.controls.refresh_if_due(*controls); }, ui::Severity::warning);
  std::vector<Control> offered = session.view.controls.list();
  std::erase_if(offered,
                [](const Control& control) { return control.kind == Control::Kind::text; });
  return offered;
}

std::string_view why_control_is_locked(const Control& control) {
  if (control.read_only) return "The camera does not let this control be set.";
  // Setting the exposure takes the camera out of its own automatic mode.
  if (control.inactive && !is_exposure_control(control.name))
    return "One of the camera's automatic modes is setting this control.";
  return {};
}

Json setup_state(ui::Session& session) {
  const Rig rig = session.laser_rig();
  Json settings = Json::array();
  for (const SettingSpec& spec : setting_specs())
    settings.push_back(setting_state(session, spec, spec.get(rig.settings)));
  Json controls = Json::array();
  for (const Control& control : offered_controls(session))
    controls.push_back(control_state(control));
  const ui::RigDocument& document = session.document();
  return {{"settings", settings},
          {"controls", controls},
          {"auto_exposure", exposure_of(session.camera()).automatic},
          {"gate", gate_state(session)},
          {"lasers", session.has_several_lasers() ? ui::laser_names_of(session.rig())
                                                  : std::vector<std::string>()},
          {"laser", session.laser()},
          {"units", ui::unit_names},
          {"length", axis_json({true, session.view.unit}, {})},
          {"calibrated", rig.calibrated()},
          {"average_frames", rig.measuring.average_frames},
          {"zero", rig.measuring.zero.has_value()},
          {"background", session.background().has_value()},
          {"can_undo", document.can_undo()},
          {"can_redo", document.can_redo()},
          {"unsaved", document.unsaved()},
          {"why_no_saving", or_null(session.why_no_saving())},
          {"palette", palette_state()}};
}

}  // namespace rangeline::web
