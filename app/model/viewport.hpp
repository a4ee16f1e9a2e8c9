#pragma once

#include "app/model/box.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/settings.hpp"

namespace rangeline::ui {

/// Maps between the frame's pixels and the screen, with zoom and pan. At first the whole frame is
/// fitted into the area.
class Viewport {
 public:
  struct Position {
    float x = 0;
    float y = 0;
  };

  /// Sets the part of the screen in which the frame is shown.
  void set_area(const Box& area);
  /// Sets the frame's size. A change of size resets the zoom.
  void set_frame(Size frame);

  void fit() {
    magnification_ = 1;
    keep_in_view();
  }
  /// Zooms so that the point under `anchor`, a position on the screen, does not move.
  void zoom_by(float factor, Position anchor);
  void zoom_by(float factor) { zoom_by(factor, {area_.centre_x(), area_.centre_y()}); }
  void pan_by(Position shift);

  [[nodiscard]] bool fitted() const { return magnification_ == 1; }
  /// Returns the number of screen pixels per pixel of the frame.
  [[nodiscard]] float zoom() const;
  /// (0, 0) is the centre of the frame's top left pixel.
  [[nodiscard]] Position to_screen(Position pixel) const;
  [[nodiscard]] Position to_frame(Position screen) const;
  [[nodiscard]] Box to_screen(const Region& region) const;

  [[nodiscard]] Box frame_on_screen() const {
    return to_screen(Region{0, 0, frame_.width, frame_.height});
  }

  /// The part of the frame that is visible, and the size to render it at. That size is never larger
  /// than the region, because the graphics card does any enlarging.
  [[nodiscard]] Region region_in_view() const;
  [[nodiscard]] Size render_size() const;

 private:
  [[nodiscard]] float fitting_zoom() const;
  void keep_in_view();

  Box area_{0, 0, 640, 360};
  Size frame_{1, 1};
  float magnification_ = 1;  ///< Relative to the zoom at which the whole frame just fits.
  Position centre_;          ///< The place in the frame that lies in the middle of the area.
};

}  // namespace rangeline::ui
