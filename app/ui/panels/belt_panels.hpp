#pragma once

#include <span>

#include "app/model/belt_actions.hpp"
#include "app/model/part_text.hpp"
#include "app/ui/panels/panels.hpp"

/// Declares the panels of the Belt tab. Each group is defined in the file that its comment names.
namespace rangeline::ui {

// map_canvas.cpp

/// Places belt coordinates on the screen, to scale. The newest scans are at the right.
struct MapCanvas {
  Box area;
  BeltPlace centre_m;  ///< The place in the middle of `area`.
  double m_per_px;

  [[nodiscard]] ImVec2 at(const BeltPlace& place_m) const;
  [[nodiscard]] BeltPlace place_at(ImVec2 screen) const;
  /// Returns the rectangle that a map covers.
  [[nodiscard]] Box box_of(const HeightMap& map) const;
};

/// Returns green for a pass, red for a failure and amber for a part that is cut off.
ImU32 part_colour(const Part& part);

/// Draws a polyline with a dark edge, so that it stands out from every colour of the map.
void paint_edged_line(std::span<const ImVec2> points, bool closed, ImU32 ink, float thickness);

/// Outlines a part, and returns the rectangle around it. The
/// outline of a part that is cut off is dashed.
Box paint_part(const MapCanvas& canvas, const Part& part, bool selected);

// belt_view.cpp

/// The scrolling height map, which takes the picture's place in the Belt tab. It shows the parts
/// and the colour scale, and handles the mouse there.
class BeltView {
 public:
  void draw(Session& session, const Box& area);

 private:
  void draw_map(Session& session, const Box& box);
  void follow_mouse(Session& session, const MapCanvas& canvas);

  Texture map_;
  float zoom_ = 1;     ///< At 1, the belt's width fills the view.
  BeltPlace pan_m_{};  ///< How far the view has been dragged.
  /// The part that was under the mouse when its button went down. It may have moved on since.
  SharedPart pressed_part_;
};

/// Draws the verdict that holds now, in place of the readouts.
void draw_present_verdict(const Session& session, const Box& box);

// part_panel.cpp

/// Shows one part's own map with the tools' places on it, and a table of its values.
class PartPanel {
 public:
  void draw(Session& session);

 private:
  void draw_map(Session& session, const SharedPart& inspected);

  Texture map_;
  std::shared_ptr<const Picture> picture_;
  std::weak_ptr<const InspectedPart> pictured_;  ///< The part and the scale of `picture_`.
  Interval pictured_heights_m_;
};

}  // namespace rangeline::ui
