#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "app/model/actions.hpp"
#include "app/model/axes.hpp"
#include "app/model/box.hpp"
#include "app/model/readouts.hpp"
#include "app/model/session.hpp"
#include "app/model/value_format.hpp"
#include "app/ui/panels/range_colours.hpp"
#include "app/ui/panels/tab.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "core/settings/setting_table.hpp"

/// Declares the window's panels. Each group is defined in the file that its comment names.
namespace rangeline::ui {

/// The selected laser's colour, or `otherwise` if the rig has only one laser in use.
inline ImU32 laser_ink_or(const Session& session, ImU32 otherwise) {
  return session.rig().laser_count() > 1 ? colour::lasers.at(session.laser()) : otherwise;
}

/// Returns a plot's axis for values in this format.
inline Axis axis_of(const ValueFormat& format, const Interval& shown,
                    const Directions& directions) {
  return {.shown = shown,
          .unit = " " + std::string(format.unit_name()),
          .per_value = format.per_value(),
          .directions = directions};
}

/// The width, in design pixels, of a vertical axis's labels when they include a direction.
inline constexpr float worded_gutter = 92;

// messages.cpp

/// Draws the banners along the top of `area`, and keeps the range labels off them.
void draw_banners(Session& session, const Box& area, LabelPlacer& placer);

/// If there is a ranging problem, dims `area` and explains the problem in its middle.
void draw_ranging_problem(Session& session, const Box& area);

/// Draws the notices upwards from the bottom of `area`. A click dismisses a notice.
void draw_notices(Session& session, const Box& area, LabelPlacer& placer);

// colour_plot.cpp

/// Plots all scan lines' candidates by hue and saturation, with the colour gate as a draggable box.
class ColourPlot {
 public:
  void draw(Session& session);

 private:
  void follow_mouse(Session& session, const Plot& plot, const Box& gate);

  /// For the gate's left, right, lower and upper side: whether it is being dragged, and its value
  /// when the drag began.
  std::array<bool, 4> held_{};
  std::array<double, 4> at_press_{};
};

// measure_tab.cpp

/// Draws the rows for the unit, the averaging and the zero, which the Ranges tab has too.
void draw_reading_options(Session& session);

// tool_fields.cpp

/// Draws the editor of one of the rig's tools. Returns false if the user has removed the tool.
bool draw_tool_fields(Session& session, std::size_t index);

// header_bar.cpp

/// Draws the bar above the picture, with the source's name and the choice of view.
void draw_source_header(Session& session, const Box& box);

/// Draws the bar above the column, with the Snapshot, Record, Save and help buttons.
void draw_command_header(Session& session, const Box& box);

// laser_selector.cpp

/// The height of draw_laser_selector()'s rows. It is 0 for a rig of one laser.
float laser_selector_height(const Session& session);

/// Draws a button for each laser, with its colour, its name and its nearest range. A click selects
/// it.
void draw_laser_selector(Session& session, const Box& box);

/// Draws the choice between editing the selected laser and all lasers, if the rig has several.
void draw_edit_scope(Session& session);

/// Draws the lasers' colours and names in the bottom right corner of `area`, and returns their
/// rectangle.
Box draw_laser_legend(const std::vector<std::string>& names, const Box& area);

// rig_lasers.cpp

/// Draws the Rig tab's list of lasers.
void draw_laser_list(Session& session);

// rig_motion.cpp

/// Draws the Rig tab's editor of the turntable or the step.
void draw_motion(Session& session);

/// Draws the Source tab's choice of poses, and their clock offset.
void draw_poses(Session& session);

// line_panel.cpp

/// Returns the selected scan line's candidates: the chosen one first, then by falling probability.
std::vector<Candidate> candidates_of_line(const Session& session);

/// Plots the red, green and blue levels along the selected scan line, around its candidates.
void draw_cross_section(const Session& session);

/// Lists the selected scan line's candidates, and why each was chosen or rejected.
void draw_candidate_list(const Session& session);

// readout.cpp

/// Draws the large readouts that readouts_of() gives.
void draw_readouts(Session& session, const Box& box);

// setting_row.cpp

/// Draws a setting's label, tooltip and widget, which are all derived from its SettingSpec.
void draw_setting(Session& session, const SettingSpec& spec);

// transport.cpp

/// Draws the playback controls below the picture: play, step, timeline, speed and loop.
void draw_transport(Session& session);

// history_plot.cpp

/// Plots the selected scan line's reading over time, with its mean and standard deviation.
class HistoryPlot {
 public:
  void draw(Session& session);

 private:
  SteadyAxis values_;
};

// top_view.cpp

/// Plots the points and the camera as seen from above, to scale. With poses it also plots the
/// trail.
class TopView {
 public:
  void draw(const Session& session, const RangeColours& range_colours);

 private:
  SteadyAxis across_{{-1, 1}};
  SteadyAxis ahead_{{-0.2, 2}};
  Texture trail_;
};

// status_bar.cpp

/// The bar along the bottom of the window, which shows the source and how well ranging keeps up.
class StatusBar {
 public:
  void draw(const Session& session, const Box& box);

 private:
  Statistics statistics_;  ///< Refreshed slowly enough for the figures to be read.
  std::chrono::steady_clock::time_point next_reading_;
};

// overlay.cpp

/// Draws the scan lines, the search region, the points and the crosshair of the shown frame.
void draw_marks(const Session& session, const PictureCanvas& canvas,
                const RangeColours& range_colours, LabelPlacer& placer);

/// Draws the points' colour scale in the bottom right corner of `area`, and returns its rectangle.
Box draw_legend(const Session& session, const Box& area, const RangeColours& range_colours);

/// Draws the scale of RangeColours::at_fraction() there, with these texts at its ends.
Box draw_colour_scale(const std::string& low, const std::string& high, const Box& area);

/// Labels the nearest point, the centre point and as many others as there is room for.
void draw_range_labels(const Session& session, const PictureCanvas& canvas,
                       const RangeColours& range_colours, LabelPlacer& placer);

// fan_handles.cpp

/// The three handles by which a fan of scan lines is dragged: its apex, its reach and its spread.
class FanHandles {
 public:
  static void draw(const Session& session, const PictureCanvas& canvas);
  /// Drags a handle. The picture must be the widget added last. Returns true while a handle is
  /// held.
  bool follow_mouse(Session& session, const PictureCanvas& canvas);

 private:
  std::optional<std::size_t> held_;
};

// picture_panel.cpp

/// Draws the frame with everything that lies over it, and handles the mouse there.
class PicturePanel {
 public:
  void draw(Session& session, const Box& whole, const RangeColours& range_colours, Tab& tab);

 private:
  void draw_focus(const Session& session, const Box& box);
  void follow_mouse(Session& session, const Box& area);

  Texture picture_;
  Texture spectrum_;
  double best_sharpness_ = 0;  ///< The highest since the Focus view was opened or its patch moved.
  Region best_patch_;          ///< The patch that `best_sharpness_` was measured on.
  ImVec2 pressed_at_;
  FanHandles fan_;
};

}  // namespace rangeline::ui
