#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/model/belt_collector.hpp"
#include "app/model/control_list.hpp"
#include "app/model/inspection_worker.hpp"
#include "app/model/orbit_camera.hpp"
#include "app/model/range_scale.hpp"
#include "app/model/units.hpp"
#include "app/model/viewport.hpp"

namespace rangeline::ui {

/// What the picture shows. The first four values match the Inspector's View.
enum class PictureMode : std::uint8_t { colour, grey, mask, response, focus };
/// What the mouse does on the picture.
enum class MouseMode : std::uint8_t { select_line, take_colour, draw_region };
enum class Dialog : std::uint8_t {
  none,
  keys,
  open_source,
  load_rig,
  save_rig,
  unsaved,
  open_poses,
  unsaved_scan,
  save_mesh,
  save_cloud,
  save_map
};
/// The tabs, from left to right.
enum class Page : std::uint8_t { ranges, tune, source, rig, calibrate, measure, scan, belt };
/// What the points' colours show in the 3D view. A mesh is plain unless this is `photo`.
enum class CloudColours : std::uint8_t { laser, sigma, photo };

/// The user's choices in the Belt tab.
struct BeltViewState {
  double length_m = 0.5;            ///< How much of the belt the map must hold to fill its view.
  SharedPart selected_part;         ///< The part that the user has clicked, or null.
  bool follows_rejects = false;     ///< Without a selected part, the last reject is shown.
  std::optional<std::size_t> tool;  ///< The index of the tool that is being edited.
  std::size_t window = 0;           ///< Which of its windows the next drag places.
};

/// How each live value was last rounded, so that it does not gain and lose a digit.
struct Roundings {
  SteadyRounding centre;
  SteadyRounding nearest;
  SteadyRounding line;
  std::vector<SteadyRounding> tools;
};

/// The user's choices of what to look at, and how. None of them changes a measurement.
struct ViewState {
  Page page = Page::ranges;
  PictureMode mode = PictureMode::colour;
  bool overlay = true;
  Unit unit = Unit::m;
  MouseMode mouse_mode = MouseMode::select_line;
  Dialog dialog = Dialog::none;
  Viewport viewport;
  std::size_t laser = 0;  ///< The selected laser. Session::laser() limits it to the rig's lasers.
  bool tunes_all_lasers = false;  ///< Edits in the Tune tab go to all lasers.
  /// The same for the Rig tab. It is on at first, so that a guard covers every laser.
  bool guards_all_lasers = true;
  std::optional<int> line;         ///< The selected scan line. If unset, it is the middle one.
  std::optional<PixelAt> hovered;  ///< The frame's pixel under the mouse.
  bool large_profile = false;      ///< The profile takes the picture's place in the Measure tab.
  std::optional<Tool> new_tool;    ///< A measuring tool whose windows are still being dragged out.
  SharedSetup reference_setup;  ///< What scans are compared with, or null. See toggle_comparison().
  OrbitCamera orbit;
  CloudColours cloud_colours = CloudColours::laser;
  std::optional<std::string> run_laser;  ///< The only laser of the 3D scan's next run, or all.
  BeltViewState belt;

  // These are kept from one frame to the next.
  Roundings roundings;
  RangeScale range_scale;  ///< The web page's.
  ControlList controls;
  std::string drag;  ///< What a browser calls the drag that made the last edit, if a drag did.
};

}  // namespace rangeline::ui
