// The actions that a request may ask for. The table at the end is the whole list: a request can
// reach nothing else. No field holds a file, a source or a text for a device. A name is only ever
// matched against the names of the settings, the lasers or the camera's controls.

#include <fmt/core.h>

#include "app/model/actions.hpp"
#include "app/web/api/action_fields.hpp"
#include "app/web/api/api.hpp"
#include "app/web/api/calibration_api.hpp"
#include "app/web/api/state_parts.hpp"
#include "core/base/text.hpp"
#include "core/settings/lighting.hpp"

namespace rangeline::web {
namespace {

using ui::Session;
using Fields = const ActionFields&;

/// The model reports a failure as a notice, which every viewer would see and no script would. If
/// the newest notice is a warning or an error from after `start`, this throws it as an Error
/// instead.
void throw_new_complaint(Session& session, std::chrono::steady_clock::time_point start) {
  const std::vector<ui::Notice> notices = session.notices.current();
  if (notices.empty() || notices.back().posted < start ||
      notices.back().severity == ui::Severity::info)
    return;
  session.notices.dismiss(notices.back().text);
  throw Error(notices.back().text);
}

/// Runs an action that returns whether it has succeeded, and throws the model's reason if not.
void throw_on_failure(Session& session, const std::function<bool()>& succeeds) {
  const auto start = std::chrono::steady_clock::now();
  if (succeeds()) return;
  throw_new_complaint(session, start);
  throw Error("this is not possible at present");
}

/// Runs an action that may leave the rig as it is even if it succeeds. If the rig is unchanged and
/// the model has given a reason, that is thrown.
void throw_if_refused(Session& session, const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  const Rig before = session.rig();
  action();
  if (session.rig() == before) throw_new_complaint(session, start);
}

/// Runs an action that starts a background task. The model ignores it while the last such task is
/// still running, and the request is then refused.
void start_task(Session& session, const std::function<void()>& action) {
  const std::size_t running = session.tasks.labels().size();
  action();
  if (session.tasks.labels().size() == running)
    throw Error("the last one is still under way. Try again in a moment.");
}

void require_present_frame(const Session& session) {
  if (const auto problem = present_problem(session))
    throw Error("this needs a present frame. " + problem->text);
}

/// Returns the laser that the request names. If it names none, it means all of them.
std::optional<std::size_t> laser_in(const Session& session, Fields fields) {
  if (!fields.has("laser")) return std::nullopt;
  const std::vector<std::string> names = ui::laser_names_of(session.rig());
  return fields.choice("laser", std::vector<std::string_view>(names.begin(), names.end()));
}

/// Makes the model's tuning commands apply to the laser that the request names, or to all.
void choose_lasers_to_tune(Session& session, Fields fields) {
  const std::optional<std::size_t> laser = laser_in(session, fields);
  session.view.tunes_all_lasers = session.view.guards_all_lasers = !laser;
  if (laser) ui::select_laser(session, *laser);
}

ui::PixelAt pixel_in(const Session& session, Fields fields) {
  require_present_frame(session);
  const Size size = session.shown()->result().shot.lit.size();
  return {static_cast<int>(std::lround(fields.number("x", 0, size.width - 1))),
          static_cast<int>(std::lround(fields.number("y", 0, size.height - 1)))};
}

/// Makes an edit. It joins the last undo step if that came from the same drag.
void edit_rig(Session& session, const Rig& rig, const std::string& drag = "") {
  if (rig == session.rig()) return;
  if (std::exchange(session.view.drag, drag) != drag || drag.empty()) session.end_edit();
  const Rig before = session.rig();
  throw_on_failure(session, [&] {
    session.adjust(rig);
    return session.rig() != before;
  });
  if (drag.empty()) session.end_edit();
}

void act_set(Session& session, Fields fields) {
  const SettingSpec& spec = setting_spec(abridged(fields.text("name")));
  const std::optional<std::size_t> laser = laser_in(session, fields);
  const std::string prefix = laser ? session.rig().lasers[*laser].name + "." : "";
  Rig rig = session.rig();
  ui::edit_setting(rig, prefix + std::string(spec.name), fields.setting_value("value"));
  edit_rig(session, rig, fields.has("drag") ? fields.setting_value("drag") : "");
}

void act_use_shared(Session& session, Fields fields) {
  const SettingSpec& spec = setting_spec(abridged(fields.text("name")));
  const std::optional<std::size_t> laser = laser_in(session, fields);
  if (!laser) throw Error("the field 'laser' is missing");
  ui::select_laser(session, *laser);
  throw_if_refused(session, [&] { ui::use_shared_setting(session, spec.name); });
}

void act_control(Session& session, Fields fields) {
  const std::vector<Control> controls = offered_controls(session);
  std::vector<std::string_view> names;
  for (const Control& control : controls) names.emplace_back(control.name);
  const Control& control = controls.at(fields.choice("name", names));
  if (const std::string_view reason = why_control_is_locked(control); !reason.empty())
    throw Error(std::string(reason));
  const bool is_button = control.kind == Control::Kind::button;
  const std::int64_t value =
      fields.integer("value", is_button ? 1 : control.min, is_button ? 1 : control.max);
  session.view.controls.expire();
  throw_on_failure(session, [&] {
    return ui::set_camera_control(session, control.name, std::to_string(value));
  });
}

void act_auto_exposure(Session& session, Fields fields) {
  const bool on = fields.flag("on");
  if (offered_controls(session).empty()) throw Error("this source has no exposure to set");
  CameraSettings camera = session.camera();
  if (exposure_of(camera).automatic == on) return;
  camera.exposure = on ? "auto" : "camera";
  session.view.controls.expire();
  throw_on_failure(session, [&] {
    session.reopen_with(camera);
    return exposure_of(session.camera()).automatic == on;
  });
}

void act_view(Session& session, Fields fields) {
  ui::ViewState& view = session.view;
  const auto chosen = [&]<typename Enum>(const char* key, const auto& words, Enum now) {
    return fields.has(key) ? static_cast<Enum>(fields.choice(key, words)) : now;
  };
  // All fields are read first, so that a bad one changes nothing.
  const ui::PictureMode mode = chosen("mode", mode_names, view.mode);
  const ui::Unit unit = chosen("unit", ui::unit_names, view.unit);
  const ui::Page tab = chosen("tab", tab_names, view.page);
  if (tab != view.page && (tab == ui::Page::scan || tab == ui::Page::belt))
    throw Error("the page has no such tab");
  const std::optional<std::size_t> laser = laser_in(session, fields);
  view.mode = mode;
  view.unit = unit;
  view.page = tab;
  if (laser) ui::select_laser(session, *laser);
}

void act_select(Session& session, Fields fields) {
  constexpr double most_lines = 1e6;
  constexpr double most_reach_px = 1e4;
  if (fields.has("line"))
    return ui::select_line(session, static_cast<int>(fields.number("line", 0, most_lines)));
  const double reach_px = fields.has("reach_px") ? fields.number("reach_px", 0, most_reach_px) : 0;
  ui::select_at(session, pixel_in(session, fields), static_cast<float>(reach_px));
}

void act_auto(Session& session, Fields fields) {
  require_present_frame(session);
  choose_lasers_to_tune(session, fields);
  start_task(session, [&] { ui::tune_automatically(session); });
}

void act_take_colour(Session& session, Fields fields) {
  const ui::PixelAt pixel = pixel_in(session, fields);
  choose_lasers_to_tune(session, fields);
  start_task(session, [&] { ui::take_colour(session, pixel); });
}

void act_reset(Session& session, Fields fields) {
  choose_lasers_to_tune(session, fields);
  throw_if_refused(session, [&] { ui::reset_settings(session); });
}

void act_undo(Session& session, Fields /*none*/) {
  throw_if_refused(session, [&] { session.undo(); });
}

void act_redo(Session& session, Fields /*none*/) {
  throw_if_refused(session, [&] { session.redo(); });
}

void act_background(Session& session, Fields fields) {
  if (!fields.flag("on")) return session.set_background(std::nullopt);
  require_present_frame(session);
  ui::take_background(session);
}

void act_zero(Session& session, Fields fields) {
  const bool on = fields.flag("on");
  const auto is_as_asked = [&] { return session.laser_rig().measuring.zero.has_value() == on; };
  if (is_as_asked()) return;
  if (on) require_present_frame(session);
  throw_on_failure(session, [&] {
    ui::toggle_zero(session);
    return is_as_asked();
  });
}

void act_average(Session& session, Fields fields) {
  Rig rig = session.rig();
  rig.measuring.average_frames =
      static_cast<int>(fields.integer("frames", 1, Measuring::most_averaged));
  edit_rig(session, rig);
}

void act_snapshot(Session& session, Fields /*none*/) {
  require_present_frame(session);
  start_task(session, [&] { ui::take_snapshot(session); });
}

void act_record(Session& session, Fields fields) {
  const bool on = fields.flag("on");
  const auto is_as_asked = [&] { return session.outputs.recording().has_value() == on; };
  if (is_as_asked()) return;
  throw_on_failure(session, [&] {
    ui::toggle_recording(session);
    return is_as_asked();
  });
}

void act_save(Session& session, Fields /*none*/) {
  if (const auto reason = session.why_no_saving()) throw Error(*reason);
  throw_if_refused(session, [&] { session.save(); });
}

struct PageAction {
  std::string_view name;
  std::string_view fields;
  void (*perform)(Session&, Fields);
};

constexpr std::array page_actions{
    PageAction{"set", "name value laser drag", act_set},
    PageAction{"use_shared", "name laser", act_use_shared},
    PageAction{"control", "name value", act_control},
    PageAction{"auto_exposure", "on", act_auto_exposure},
    PageAction{"auto", "laser", act_auto},
    PageAction{"take_colour", "x y laser", act_take_colour},
    PageAction{"reset", "laser", act_reset},
    PageAction{"background", "on", act_background},
    PageAction{"zero", "on", act_zero},
    PageAction{"average", "frames", act_average},
    PageAction{"undo", "", act_undo},
    PageAction{"redo", "", act_redo},
    PageAction{"snapshot", "", act_snapshot},
    PageAction{"record", "on", act_record},
    PageAction{"save", "", act_save},
    PageAction{"view", "mode unit tab laser", act_view},
    PageAction{"select", "line x y reach_px", act_select},
    PageAction{
        "dismiss", "text",
        [](Session& session, Fields fields) { session.notices.dismiss(fields.text("text")); }},
};

}  // namespace

void perform_action(Session& session, const Json& request) {
  const auto named = request.find("action");
  if (named == request.end() || !named->is_string())
    throw Error(R"(A request must be a JSON object such as {"action": "undo"}.)");
  const auto& name = named->get_ref<const std::string&>();
  if (name.starts_with("calibration.")) return perform_calibration_action(session, request);
  std::vector<std::string_view> names;
  for (const PageAction& action : page_actions) {
    if (action.name == name)
      return in_context(name,
                        [&] { action.perform(session, ActionFields(request, action.fields)); });
    names.push_back(action.name);
  }
  throw Error(fmt::format("There is no action {}.{}", in_quotes(abridged(name)),
                          did_you_mean(abridged(name), names)));
}

}  // namespace rangeline::web
