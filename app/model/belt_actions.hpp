#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "app/model/session.hpp"
#include "core/settings/part_settings.hpp"

/// What the Belt tab says, and the user's actions in it. No action throws: a failure becomes a
/// notice.
namespace rangeline::ui {

/// Whether the Belt tab is offered. It is hidden from those whose rig has nothing to do with a
/// belt.
bool has_belt_page(const Session& session);

/// What keeps parts from being inspected, and the way out.
struct BeltObstacle {
  std::string title;
  std::string text;
  std::string remedy_label;  ///< The label of a button for `remedy`. It is empty if there is none.
  std::function<void(Session&)> remedy;
};
std::optional<BeltObstacle> belt_obstacle(const Session& session);

/// Whether the map is not the belt as it is now, because the source, the laser or the poses are
/// lost, or because a live source is paused.
bool is_belt_stale(const Session& session);

/// The verdict that holds now.
struct PresentVerdict {
  SharedPart part;  ///< It is null if no verdict holds, so that an old one never looks fresh.
  std::string title;
  std::string note;
  bool is_fault = false;  ///< Parts may be passing unseen.
};
PresentVerdict present_verdict(const Session& session);

/// Returns the part whose values are shown, as ViewState::belt chooses it, or null.
SharedPart shown_part(const Session& session);
/// Keeps showing this part. Null goes back to showing each new one.
void select_part(Session& session, const SharedPart& part);

/// Gives the rig a motion that the user has typed. A typed step loses the calibrated one's
/// `travel_error`, as with --step.
void set_typed_motion(Session& session, const RigMotion& motion);

void inspect_parts(Session& session, bool enabled);
void reset_part_counts(Session& session);
/// Returns a part setting as it is typed. It is empty if the value is chosen automatically.
std::string part_setting_text(const Session& session, const PartSettingSpec& spec);
void set_part_setting(Session& session, const PartSettingSpec& spec, std::string_view typed);

/// Adds a tool and selects it. A profile tool is anchored, and is sized to the part that is shown.
void add_part_tool(Session& session, Tool::Kind kind);
/// Returns the tool that is being edited in the Belt tab, or null.
const Tool* selected_part_tool(const Session& session);

/// Keeps the map as it is now, and opens the dialog for its file's name.
void ask_to_save_map(Session& session);
/// Says why a height map cannot have this name, or returns nothing if it can.
std::optional<std::string> fault_of_map_name(const std::filesystem::path& file);
/// Closes the dialog, and saves the map that was kept in the background.
void save_map_as(Session& session, const std::filesystem::path& file);

}  // namespace rangeline::ui
