#include "app/model/belt_actions.hpp"

#include <fmt/format.h>

#include "app/model/banners.hpp"
#include "app/model/part_box.hpp"
#include "app/model/part_text.hpp"
#include "app/model/tool_edits.hpp"
#include "core/base/text.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {
namespace {

constexpr std::string_view why_belt_is_unseen =
    "The stripe, the frames or their poses are missing.";

bool is_live_but_paused(const Session& session) {
  return session.source().live && !session.playback().playing;
}

ToolUnit unit_of_part_setting(const Session& session, const PartSettingSpec& spec) {
  return tool_unit(spec.key.ends_with("_m2") ? "m2" : "m", session.view.unit);
}

}  // namespace

bool has_belt_page(const Session& session) {
  const Rig& rig = session.rig();
  return session.view.page == Page::belt || rig.measuring.parts.enabled || rig.motion.step_m ||
         rig.motion.speed_m_per_s || std::ranges::any_of(rig.measuring.tools, needs_parts);
}

std::optional<BeltObstacle> belt_obstacle(const Session& session) {
  const Rig& rig = session.rig();
  const auto opens = [](Page page) {
    return [page](Session& clicked) { clicked.view.page = page; };
  };
  if (!session.gets_parts()) {
    return BeltObstacle{"This command does not inspect parts",
                        "To inspect them, run 'rangeline measure --parts --serve'."};
  }
  if (!rig.calibrated()) {
    return BeltObstacle{"The rig is not calibrated",
                        "Heights need a calibrated rig. Calibrate one with Blocks or Board, or "
                        "load one in the Rig tab.",
                        "Calibrate", opens(Page::calibrate)};
  }
  if (rig.motion.turntable) {
    return BeltObstacle{
        "The rig has a turntable",
        "Parts are inspected on a belt or a rail. Under Motion, choose a step instead."};
  }
  if (session.player() != nullptr && !session.player()->pipeline().has_poses()) {
    if (session.poses() == "off")
      return BeltObstacle{"Poses are switched off",
                          "The map needs to know how far the belt has moved.", "Switch them on",
                          [](Session& clicked) { clicked.use_poses({}); }};
    return BeltObstacle{"The belt's motion is not known",
                        "Enter its step or its speed under Motion, or calibrate its travel. An "
                        "encoder's poses are chosen in the Source tab.",
                        "Calibrate", opens(Page::calibrate)};
  }
  if (!rig.measuring.parts.enabled) {
    return BeltObstacle{"Parts are not being inspected",
                        "Inspection finds each part as it passes, and gives it one verdict.",
                        "Inspect parts", [](Session& clicked) { inspect_parts(clicked, true); }};
  }
  if (const auto& failure = session.belt.status().failure)
    return BeltObstacle{"The parts cannot be inspected", *failure, "Reset and try again",
                        reset_part_counts};
  return std::nullopt;
}

bool is_belt_stale(const Session& session) {
  return session.ranging_problem() || is_live_but_paused(session) ||
         session.belt.status().state == BeltState::blind;
}

PresentVerdict present_verdict(const Session& session) {
  const BeltStatus& status = session.belt.status();
  const auto none = [](std::string_view note, bool is_fault) {
    return PresentVerdict{nullptr, "No verdict", std::string(note), is_fault};
  };
  if (session.ranging_problem()) return none(fmt::format("{}.", problem_title(session)), true);
  if (const auto obstacle = belt_obstacle(session))
    return none(obstacle->title + ".", status.failure.has_value());
  if (is_live_but_paused(session)) return none("The source is paused.", true);
  if (status.state == BeltState::blind) return none(why_belt_is_unseen, true);
  if (!status.latest) return none("Waiting for the next part.", false);
  const Part& part = status.latest->part;
  return {status.latest, fmt::format("{}: {}", part_name(part), verdict_word(part)),
          verdict_reason(*status.latest)};
}

SharedPart shown_part(const Session& session) {
  const BeltViewState& view = session.view.belt;
  if (view.selected_part) return view.selected_part;
  return view.follows_rejects ? session.belt.status().latest_reject : present_verdict(session).part;
}

void select_part(Session& session, const SharedPart& part) {
  session.view.belt.selected_part = part;
}

void set_typed_motion(Session& session, const RigMotion& motion) {
  Rig rig = session.rig();
  const bool has_new_step = motion.step_m != rig.motion.step_m;
  rig.motion = motion;
  if (has_new_step) rig.motion.travel_error = 0;
  session.apply(rig);
}

void inspect_parts(Session& session, bool enabled) {
  Rig rig = session.rig();
  rig.measuring.parts.enabled = enabled;
  session.apply(rig);
}

void reset_part_counts(Session& session) {
  session.belt.collector.reset_counts();
  select_part(session, nullptr);
}

std::string part_setting_text(const Session& session, const PartSettingSpec& spec) {
  const ToolUnit unit = unit_of_part_setting(session, spec);
  const std::optional<double> value = spec.get(session.rig().measuring.parts);
  return value ? unit.after(unit.digits(*value)) : "";
}

void set_part_setting(Session& session, const PartSettingSpec& spec, std::string_view typed) {
  session.attempt(
      [&] {
        Rig rig = session.rig();
        std::string text = unit_of_part_setting(session, spec).completed(typed);
        if (const auto usual = spec.get({}); text.empty()) text = usual ? to_text(*usual) : "auto";
        spec.set(rig.measuring.parts, text);
        session.apply(rig);
      },
      Severity::warning);
}

void add_part_tool(Session& session, Tool::Kind kind) {
  const Eigen::Vector2d usual_size_m(0.04, 0.02);
  Tool tool = named_tool(session, kind);
  if (!tool.is_surface_tool()) {
    const SharedPart shown = shown_part(session);
    anchor_new_tool(tool, shown ? box_of(shown->part).size_m : usual_size_m);
  }
  Rig rig = session.rig();
  rig.measuring.tools.push_back(tool);
  session.apply(rig);
  session.view.belt.tool = rig.measuring.tools.size() - 1;
  session.view.belt.window = 0;
}

const Tool* selected_part_tool(const Session& session) {
  const std::vector<Tool>& tools = session.rig().measuring.tools;
  const std::optional<std::size_t>& index = session.view.belt.tool;
  return index && *index < tools.size() ? &tools[*index] : nullptr;
}

void ask_to_save_map(Session& session) {
  session.attempt(
      [&] {
        HeightMap map =
            session.belt.collector.stretch(session.rig().measuring.parts.max_length_m).map;
        if (map.heights_m.empty()) throw Error("There is no height map to save yet.");
        session.belt.map_to_save = std::make_shared<const HeightMap>(std::move(map));
        session.view.dialog = Dialog::save_map;
      },
      Severity::warning);
}

std::optional<std::string> fault_of_map_name(const std::filesystem::path& file) {
  const std::string ending = to_lower(file.extension().string());
  if (ending == ".tiff" || ending == ".tif" || ending == ".png") return std::nullopt;
  return "The name of a height map must end in .tiff, .tif or .png.";
}

void save_map_as(Session& session, const std::filesystem::path& file) {
  session.close_dialog();
  const auto map = std::exchange(session.belt.map_to_save, nullptr);
  if (!map) return;
  session.tasks.start("Saving the map", [&session, map, file]() -> Tasks::Completion {
    save_height_map(*map, file);
    return [&session, file] { session.notify("Saved " + file.string()); };
  });
}

}  // namespace rangeline::ui
