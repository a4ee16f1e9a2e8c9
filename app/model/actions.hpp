#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/model/session.hpp"
#include "core/sources/camera/cameras.hpp"

/// The actions that keys and widgets trigger. No action throws: a failure becomes a notice.
namespace rangeline::ui {

/// Selects the laser that the readouts, the plots and the edits apply to.
void select_laser(Session& session, std::size_t laser);
/// Returns the selected laser's name, or an empty text if the rig has only one laser.
std::string selected_laser_name(const Session& session);
/// The choice, for the open tab, between editing all lasers and editing only the selected one.
bool& edits_all_lasers(ViewState& view);

/// Sets a detection setting from text, as its command-line option does: for the selected laser, or
/// for all of them. Calls made before the next Session::end_edit() form one undo step, so a slider
/// can call this throughout a drag.
void set_setting(Session& session, std::string_view name, std::string_view text);
/// Removes the selected laser's own value of a setting, so that the shared value applies to it.
void use_shared_setting(Session& session, std::string_view name);
/// Restores the default detection settings. It keeps the laser's colour and shape, which describe
/// the hardware, and the guard with its heights, memory and coordinates, on which a robot relies.
void reset_settings(Session& session);
/// Starts a background task that tunes the settings on the shown frame, as `rangeline tune` does.
void tune_automatically(Session& session);
/// Starts a background task that sets the laser's hue from the stripe near `pixel`.
void take_colour(Session& session, PixelAt pixel);
/// Makes the shown frame the background, which is subtracted from all frames.
void take_background(Session& session);
/// Returns true if detection ignores colour, because the source is grey or the laser is `mono`.
bool is_mono(const Session& session);

void toggle_pause(Session& session);
void step_frames(Session& session, int frames);
/// Takes the present reading as the zero that the readouts count from, or clears the zero.
void toggle_zero(Session& session);
/// Starts or ends a comparison. The shown frame's rig and background are kept as a reference, and
/// each frame shown is also ranged with them, to show which points later edits gain and lose.
void toggle_comparison(Session& session);
/// Opens the Measure tab, and switches between the large profile and the picture.
void toggle_large_profile(Session& session);
/// Starts a new measuring tool. It is added to the rig once add_tool_window() has given it enough
/// windows, which are the intervals of the profile that the tool looks at.
void begin_tool(Session& session, Tool::Kind kind);
void add_tool_window(Session& session, const Tool::Window& window);
void select_line(Session& session, int line);
/// Selects the scan line nearest to a pixel, and the laser whose point is nearest if one lies
/// within `reach_px` of it.
void select_at(Session& session, PixelAt pixel, float reach_px);

/// Returns a path in `folder` that holds the local time, such as "rangeline-2031-05-17-140322". A
/// number is appended if a file with that name and one of the `endings` exists.
std::string unused_file_stem(const std::filesystem::path& folder,
                             std::initializer_list<std::string_view> endings);
/// These three write under new names that hold the date and time. `folder` counts from
/// Session::output_folder(). Only one snapshot and one recording are under way at a time.
void take_snapshot(Session& session, const std::filesystem::path& folder = {});
void start_recording(Session& session, const std::filesystem::path& folder = {});
void toggle_recording(Session& session, const std::filesystem::path& folder = {});

/// Opens files that were dropped on the window or chosen in a dialog. A YAML file is loaded as the
/// rig, and the other files together become the source.
void open_files(Session& session, const std::vector<std::string>& names);
bool is_rig_file(const std::filesystem::path& path);

void set_camera_mode(Session& session, const CameraMode& mode);
/// Returns false if the source has no controls, or the camera refuses the value.
bool set_camera_control(Session& session, std::string_view name, std::string_view value);

/// The title holds the source's name, the frame number while paused, and "*" if the rig is unsaved.
std::string window_title(const Session& session);
/// The source's name without its folder.
std::string short_source_name(const Session& session);

/// A keyboard shortcut. Both press_key() and the dialog that lists the keys use this table entry.
struct Shortcut {
  /// Characters, or names such as "Space", "Left" and "Ctrl+S", separated by spaces.
  std::string_view keys;
  std::string_view help;
  /// `which_key` is the index in `keys` of the key that was pressed.
  void (*act)(Session& session, int which_key);
};

std::span<const Shortcut> shortcuts();

/// Carries out a key's shortcut. While a dialog is open, only the dialog's own keys work.
void press_key(Session& session, std::string_view key);

}  // namespace rangeline::ui
