#include "app/web/api/calibration_api.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/model/calibration/guidance.hpp"
#include "app/model/calibration/report_text.hpp"
#include "app/web/api/state_parts.hpp"
#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

using nlohmann::json;
using ui::CalibrationAction;
using ui::CalibrationField;
using ui::CalibrationMethod;

/// The page's fields hold a length, a count or a laser's name.
constexpr std::size_t most_calibration_text_bytes = 64;

/// The other methods need a file, poses, or every frame of a motion that the page cannot start.
constexpr std::array methods_on_page{CalibrationMethod::board, CalibrationMethod::floor,
                                     CalibrationMethod::wall, CalibrationMethod::blocks};

/// The buttons that a request may press. Practising would change the source, and saving is an
/// action of the whole page.
constexpr std::array<std::pair<std::string_view, CalibrationAction>, 6> calibration_requests{
    {{"calibration.start", CalibrationAction::start},
     {"calibration.capture", CalibrationAction::capture},
     {"calibration.fit", CalibrationAction::fit},
     {"calibration.use", CalibrationAction::use},
     {"calibration.resume", CalibrationAction::resume},
     {"calibration.discard", CalibrationAction::discard}}};

std::string_view method_name(CalibrationMethod method) {
  return ui::calibration_method_names.at(static_cast<std::size_t>(method));
}

std::string_view calibration_tone_name(ui::CalibrationTone tone) {
  constexpr std::array<std::string_view, 6> names{"plain", "muted",   "prompt",
                                                  "good",  "warning", "danger"};
  return names.at(static_cast<std::size_t>(tone));
}

/// Returns the form's fields that the page may show and set, after the choice of the method.
std::vector<CalibrationField> fields_on_page(const ui::CalibrationForm& form, const Rig& rig) {
  CalibrationField method{.key = "method",
                          .kind = CalibrationField::Kind::choice,
                          .value = std::string(method_name(form.method()))};
  for (const CalibrationMethod offered : methods_on_page)
    method.choices.emplace_back(method_name(offered));
  std::vector<CalibrationField> fields{method};
  for (const CalibrationField& field : form.fields(rig)) {
    if (field.kind == CalibrationField::Kind::text || field.kind == CalibrationField::Kind::choice)
      fields.push_back(field);
  }
  return fields;
}

json calibration_json(const CalibrationField& field) {
  return {{"key", field.key},         {"label", field.label},
          {"help", field.help},       {"placeholder", field.placeholder},
          {"choices", field.choices}, {"value", field.value}};
}

json calibration_json(const ui::CalibrationMessage& message) {
  return {{"text", message.text}, {"tone", calibration_tone_name(message.tone)}};
}

json calibration_json(const calib::Coverage::Need& need) {
  return {{"label", need.label}, {"share", need.share}, {"hint", need.hint}};
}

json calibration_json(const calib::Pixel& pixel) {
  constexpr double steps_per_px = 10;
  return json::array({std::round(pixel.x() * steps_per_px) / steps_per_px,
                      std::round(pixel.y() * steps_per_px) / steps_per_px});
}

json calibration_json(const calib::Mark& mark) { return calibration_json(mark.pixel); }

json calibration_json(const ui::ReportSection::Line& line) {
  return {{"label", line.label},
          {"text", line.text},
          {"help", line.help},
          {"tone", calibration_tone_name(line.tone)}};
}

template <typename Item>
json calibration_json(const std::vector<Item>& items) {
  json list = json::array();
  for (const Item& item : items) list.push_back(calibration_json(item));
  return list;
}

json calibration_buttons_json(const ui::Calibration& calibration) {
  json buttons = json::array();
  for (const ui::CalibrationButton& button : ui::calibration_buttons(calibration)) {
    const auto add = [&](std::string_view action, bool is_enabled) {
      buttons.push_back({{"action", action},
                         {"label", button.label},
                         {"help", button.help},
                         {"primary", button.is_primary},
                         {"enabled", is_enabled},
                         {"fills_row", button.fills_row}});
    };
    for (const auto& [name, action] : calibration_requests) {
      if (action == button.action) add(name, button.is_enabled);
    }
    const ui::RigDocument& document = calibration.session().document();
    if (button.action == CalibrationAction::save)
      add("save", document.file() && document.unsaved());
  }
  // A phone has no Ctrl+Z.
  if (calibration.can_undo_use()) {
    buttons.push_back({{"action", "undo"},
                       {"label", "Undo"},
                       {"help", "Ranges with the earlier calibration again."},
                       {"primary", false},
                       {"enabled", true},
                       {"fills_row", false}});
  }
  return buttons;
}

json captured_views_json(const ui::Calibration& calibration) {
  json views = json::array();
  for (const calib::CapturedView& view : calibration.progress().views) {
    views.push_back({{"name", view.name},
                     {"text", ui::captured_view_text(calibration, view)},
                     {"has_stripe", view.has_stripe},
                     {"outline_px", calibration_json(view.outline)}});
  }
  return views;
}

json calibration_report_json(const calib::Report& report, ui::Unit unit) {
  constexpr std::array<std::string_view, 3> grades{"refused", "rough", "good"};
  json sections = json::array();
  for (const ui::ReportSection& section : ui::report_sections(report, unit)) {
    if (section.plotted != nullptr) continue;
    sections.push_back({{"title", section.title},
                        {"detail", section.is_detail},
                        {"lines", calibration_json(section.lines)}});
  }
  return {{"grade", grades.at(static_cast<std::size_t>(report.grade))}, {"sections", sections}};
}

/// Says whether the result is in use and saved. If it could not be saved, that is said before the
/// user starts.
ui::CalibrationMessage calibration_saving_message(const ui::Calibration& calibration) {
  const ui::Session& session = calibration.session();
  const bool in_use = calibration.is_in_use();
  if (const auto why = session.why_no_saving();
      why && (in_use || calibration.stage() == ui::CalibrationStage::form)) {
    return {(in_use ? "In use, but it cannot be saved. "
                    : "You will not be able to save the result. ") +
                *why,
            ui::CalibrationTone::warning};
  }
  if (!in_use) return {};
  if (session.document().unsaved())
    return {"In use, but not saved yet.", ui::CalibrationTone::prompt};
  return {"In use and saved.", ui::CalibrationTone::good};
}

std::string calibration_text(const json& value, std::string_view what) {
  if (!value.is_string() ||
      value.get_ref<const std::string&>().size() > most_calibration_text_bytes) {
    throw Error(fmt::format("{} must be a text of at most {} bytes.", in_quotes(abridged(what)),
                            most_calibration_text_bytes));
  }
  return value.get<std::string>();
}

/// Sets the form's fields from top to bottom, since a choice decides which fields follow it, and
/// takes those that it has set out of `values`.
void fill_calibration_form(ui::CalibrationForm& form, json& values, const Rig& rig) {
  for (std::size_t i = 0; i < fields_on_page(form, rig).size(); ++i) {
    const std::string key = fields_on_page(form, rig)[i].key;
    if (!values.contains(key)) continue;
    const std::string text = calibration_text(values[key], key);
    values.erase(key);
    if (key != "method") {
      form.set(key, text, rig);
      continue;
    }
    const auto* const method = std::ranges::find(methods_on_page, text, method_name);
    if (method == methods_on_page.end())
      throw Error(in_quotes(text) + " is not a method of the page: Board, Floor, Wall or Blocks.");
    form.set_method(*method);
  }
}

/// Sets the fields that a request gives. If it is refused, it has set none.
void set_calibration_fields(ui::Calibration& calibration, json values) {
  if (!values.is_object()) throw Error(R"('fields' must be an object such as {"square": "25mm"}.)");
  const bool shows_form = calibration.stage() == ui::CalibrationStage::form;
  ui::CalibrationForm form = calibration.form();
  if (shows_form) fill_calibration_form(form, values, calibration.session().rig());
  // No stage has both of these fields.
  auto other = calibration.length_field();
  if (!other) other = calibration.check_field();
  for (const auto& item : values.items()) {
    if (!other || item.key() != other->key) {
      throw Error(fmt::format("The calibration has no field {} at this step.",
                              in_quotes(abridged(item.key()))));
    }
  }
  if (other && !values.empty())
    calibration.set_field(other->key, calibration_text(values[other->key], other->key));
  if (shows_form) calibration.set_form(form);
}

}  // namespace

json calibration_state(ui::Session& session) {
  constexpr std::array<std::string_view, 4> stages{"form", "capturing", "fitting", "result"};
  const ui::Calibration& calibration = session.calibration();
  const ui::CalibrationGuidance guidance = ui::calibration_guidance(calibration);
  json state{{"stage", stages.at(static_cast<std::size_t>(calibration.stage()))},
             {"method", method_name(calibration.method())},
             {"heading", guidance.heading},
             {"task", guidance.task},
             {"hint", calibration_json(guidance.hint)},
             {"needs", calibration_json(guidance.needs)},
             {"problem", guidance.problem},
             {"note", guidance.note},
             {"saving", calibration_json(calibration_saving_message(calibration))},
             {"buttons", calibration_buttons_json(calibration)},
             {"fields", json::array()},
             {"views", json::array()}};
  if (calibration.stage() == ui::CalibrationStage::form)
    state["fields"] = calibration_json(fields_on_page(calibration.form(), session.rig()));
  if (calibration.stage() == ui::CalibrationStage::capturing)
    state["views"] = captured_views_json(calibration);
  if (const auto length = calibration.length_field())
    state["fields"].push_back(calibration_json(*length));
  if (const ui::Inspection* const shown = session.shown()) {
    const Size size = shown->result().shot.lit.size();
    state["frame_px"] = {size.width, size.height};
  }
  if (const auto* const board = ui::board_overlay(calibration)) {
    state["board"] = {{"marks_px", calibration_json(board->marks)},
                      {"is_new", board->is_new},
                      {"columns", calib::Coverage::columns},
                      {"rows", calib::Coverage::rows},
                      {"covered", board->coverage.covered}};
  }
  if (const auto& report = calibration.progress().report)
    state["report"] = calibration_report_json(*report, session.view.unit);
  if (const auto known = calibration.check_field()) {
    // The outcomes hold ranges, which must not outlast their frame.
    const bool is_fresh = !present_problem(session);
    state["check"] = {
        {"field", calibration_json(*known)},
        {"outcomes", is_fresh ? calibration_json(calibration.check_outcomes()) : json::array()}};
  }
  return state;
}

void perform_calibration_action(ui::Session& session, const json& request) {
  if (!request.is_object()) throw Error("A request must be a JSON object.");
  ui::Calibration& calibration = session.calibration();
  const std::string name = calibration_text(request.value("action", json()), "action");
  if (name == "calibration.remove")
    return calibration.remove_view(calibration_text(request.value("view", json()), "view"));
  if (name == "calibration.set")
    return set_calibration_fields(calibration, request.value("fields", json()));
  for (const auto& [known, action] : calibration_requests) {
    if (name != known) continue;
    // The fields come with the button, so that it acts on just what the user sees.
    const ui::CalibrationForm before = calibration.form();
    if (request.contains("fields")) set_calibration_fields(calibration, request["fields"]);
    try {
      calibration.perform(action);
    } catch (const Error&) {
      if (calibration.stage() == ui::CalibrationStage::form) calibration.set_form(before);
      throw;
    }
    return;
  }
  throw Error(fmt::format("There is no action {}.", in_quotes(name)));
}

}  // namespace rangeline::web
