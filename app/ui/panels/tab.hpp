#pragma once

#include <imgui.h>

#include <string_view>

#include "app/model/session.hpp"
#include "app/ui/panels/range_colours.hpp"

namespace rangeline::ui {

/// Where the frame lies on the screen, for drawing over it. Drawing is clipped to the picture
/// panel.
struct PictureCanvas {
  ImDrawList& draw;
  Size frame_size;
  ImVec2 origin;  ///< The screen position of the centre of the frame's top left pixel.
  float zoom;     ///< Screen pixels per pixel of the frame.

  [[nodiscard]] ImVec2 at(double u_px, double v_px) const {
    return {origin.x + zoom * static_cast<float>(u_px), origin.y + zoom * static_cast<float>(v_px)};
  }
};

/// A tab of the window. It fills the column beside the picture, and may have a lower panel below
/// the picture. Only the open tab is called, and always on the window's thread.
class Tab {
 public:
  Tab(Session& session, std::string_view name, bool lower_panel = false)
      : title(name), has_lower_panel(lower_panel), session_(session) {}
  virtual ~Tab() = default;

  /// Fills a scrolling column about px(310) wide. It must not throw, as that would close the
  /// window.
  virtual void draw_column() = 0;

  virtual void draw_lower_panel() {}

  virtual void draw_over_picture(const PictureCanvas& /*canvas*/) {}

  const std::string_view title;
  const bool has_lower_panel;

 protected:
  Session& session_;
};

std::unique_ptr<Tab> make_ranges_tab(Session& session, const RangeColours& range_colours);
std::unique_ptr<Tab> make_tune_tab(Session& session);
std::unique_ptr<Tab> make_source_tab(Session& session);
std::unique_ptr<Tab> make_rig_tab(Session& session);
std::unique_ptr<Tab> make_calibration_tab(Session& session);
std::unique_ptr<Tab> make_measure_tab(Session& session, const RangeColours& range_colours);
std::unique_ptr<Tab> make_scan_tab(Session& session);
std::unique_ptr<Tab> make_belt_tab(Session& session);

}  // namespace rangeline::ui
