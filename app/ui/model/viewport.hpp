#pragma once

#include "app/ui/model/box.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::ui {

/// Zoom and pan: which part of a frame shows where on the screen. It starts out fitting the frame.
class Viewport {
 public:
  struct Position {
    float x = 0;
    float y = 0;
  };

  void set_area(const Box& area);
  /// Another size starts afresh.
  void set_frame(Size frame);

  void fit() {
    magnification_ = 1;
    keep_in_view();
  }
  /// What lies under `anchor` stays there.
  void zoom_by(float factor, Position anchor);
  void zoom_by(float factor) { zoom_by(factor, {area_.centre_x(), area_.centre_y()}); }
  void pan_by(Position shift);

  [[nodiscard]] bool fitted() const { return magnification_ == 1; }
  /// Screen pixels for each of the frame's.
  [[nodiscard]] float zoom() const;
  /// (0, 0) is the centre of the frame's top left pixel.
  [[nodiscard]] Position to_screen(Position pixel) const;
  [[nodiscard]] Position to_frame(Position screen) const;
  [[nodiscard]] Box to_screen(const Region& region) const;

  [[nodiscard]] Box frame_on_screen() const {
    return to_screen(Region{0, 0, frame_.width, frame_.height});
  }

  /// The pixels that can be seen, and the size to render them at, which is never an enlargement.
  [[nodiscard]] Region region_in_view() const;
  [[nodiscard]] Size render_size() const;

 private:
  [[nodiscard]] float fitting_zoom() const;
  void keep_in_view();

  Box area_{0, 0, 640, 360};
  Size frame_{1, 1};
  float magnification_ = 1;
  Position centre_;  ///< The place in the frame that lies in the middle of the area.
};

}  // namespace rangeline::ui
