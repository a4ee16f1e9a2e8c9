#include "app/model/viewport.hpp"

#include <cmath>

namespace rangeline::ui {

void Viewport::set_area(const Box& area) {
  if (area.width() >= 1 && area.height() >= 1) area_ = area;
  keep_in_view();
}

void Viewport::set_frame(Size frame) {
  if (frame != frame_) magnification_ = 1;
  frame_ = frame;
  keep_in_view();
}

float Viewport::fitting_zoom() const {
  return std::min(area_.width() / static_cast<float>(frame_.width),
                  area_.height() / static_cast<float>(frame_.height));
}

float Viewport::zoom() const { return magnification_ * fitting_zoom(); }

void Viewport::zoom_by(float factor, Position anchor) {
  constexpr float fewest_rows_in_view = 12;
  const float most = std::max(1.0F, area_.height() / fewest_rows_in_view / fitting_zoom());
  const Position held = to_frame(anchor);
  magnification_ = std::min(magnification_ * factor, most);
  if (magnification_ < 1.01F) magnification_ = 1;  // Snap to a fit despite rounding errors.
  const Position moved = to_screen(held);
  pan_by({anchor.x - moved.x, anchor.y - moved.y});
}

void Viewport::pan_by(Position shift) {
  centre_ = {centre_.x - shift.x / zoom(), centre_.y - shift.y / zoom()};
  keep_in_view();
}

/// Limits the pan so that the frame fills the area, or is centred where it is too small to.
void Viewport::keep_in_view() {
  const auto limited = [&](float centre, int frame_px, float area_px) {
    const float middle = static_cast<float>(frame_px - 1) / 2;
    const float max_pan_px = std::max(0.0F, static_cast<float>(frame_px) - area_px / zoom()) / 2;
    return std::clamp(centre, middle - max_pan_px, middle + max_pan_px);
  };
  centre_ = {limited(centre_.x, frame_.width, area_.width()),
             limited(centre_.y, frame_.height, area_.height())};
}

Viewport::Position Viewport::to_screen(Position pixel) const {
  return {area_.centre_x() + (pixel.x - centre_.x) * zoom(),
          area_.centre_y() + (pixel.y - centre_.y) * zoom()};
}

Viewport::Position Viewport::to_frame(Position screen) const {
  return {centre_.x + (screen.x - area_.centre_x()) / zoom(),
          centre_.y + (screen.y - area_.centre_y()) / zoom()};
}

Box Viewport::to_screen(const Region& region) const {
  const Position corner =
      to_screen(Position{static_cast<float>(region.x) - 0.5F, static_cast<float>(region.y) - 0.5F});
  return {corner.x, corner.y, corner.x + static_cast<float>(region.width) * zoom(),
          corner.y + static_cast<float>(region.height) * zoom()};
}

Region Viewport::region_in_view() const {
  const auto pixel = [](float at, int count) {
    return std::clamp(static_cast<int>(std::lround(at)), 0, count - 1);
  };
  const Position first = to_frame({area_.left, area_.top});
  const Position last = to_frame({area_.right, area_.bottom});
  const int x = pixel(first.x, frame_.width);
  const int y = pixel(first.y, frame_.height);
  return {x, y, pixel(last.x, frame_.width) - x + 1, pixel(last.y, frame_.height) - y + 1};
}

Size Viewport::render_size() const {
  const auto scaled = [&](int side_px) {
    const float side = static_cast<float>(side_px) * std::min(zoom(), 1.0F);
    return std::max(1, static_cast<int>(std::lround(side)));
  };
  const Region region = region_in_view();
  return {scaled(region.width), scaled(region.height)};
}

}  // namespace rangeline::ui
