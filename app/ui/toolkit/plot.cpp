#include "app/ui/toolkit/plot.hpp"

#include "app/model/axes.hpp"
#include "app/model/units.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
std::string Axis::label(double number, int decimals) const {
  if (period > 0) number -= period * std::floor(number / period);
  const std::string digits = number_text(directions.magnitude(number), decimals);
  const std::string word(directions.word_for(number, digits));
  return digits + unit + (word.empty() ? "" : " " + word);
}

Box Plot::area_within(const Box& box, float gutter) {
  return {box.left + px(gutter), box.top, box.right, box.bottom - px(17)};
}

Plot::Plot(const char* id, const Box& box, const Axis& x, const Axis& y, float gutter)
    : area_(area_within(box, gutter)), x_(x.shown), y_(y.shown) {
  paint_box(area_, colour::inset, px(3));
  draw_grid(box, x, true);
  draw_grid(box, y, false);
  ImGui::SetCursorScreenPos(top_left(area_));
  ImGui::InvisibleButton(id, {std::max(1.0F, area_.width()), std::max(1.0F, area_.height())});
  ImGui::GetWindowDrawList()->PushClipRect(top_left(area_), bottom_right(area_), true);
}

Plot::~Plot() { ImGui::GetWindowDrawList()->PopClipRect(); }

ImVec2 Plot::at(double x, double y) const {
  return {area_.left + area_.width() * static_cast<float>((x - x_.min) / length_of(x_)),
          area_.bottom - area_.height() * static_cast<float>((y - y_.min) / length_of(y_))};
}

double Plot::x_at(float screen_x) const {
  return x_.min + length_of(x_) * std::clamp((screen_x - area_.left) / area_.width(), 0.0F, 1.0F);
}

double Plot::y_at(float screen_y) const {
  return y_.min +
         length_of(y_) * std::clamp((area_.bottom - screen_y) / area_.height(), 0.0F, 1.0F);
}

void Plot::vertical(double x, ImU32 ink) const {
  const float left = std::floor(at(x, 0).x);
  paint_box({left, area_.top, left + px(1), area_.bottom}, ink);
}

void Plot::horizontal(double y, ImU32 ink) const {
  const float top = std::floor(at(0, y).y);
  paint_box({area_.left, top, area_.right, top + px(1)}, ink);
}

/// Draws one axis's grid lines at round numbers, and their labels where there is room.
void Plot::draw_grid(const Box& box, const Axis& axis, bool is_x) const {
  const double low = std::min(axis.shown.min, axis.shown.max) * axis.per_value;
  const double high = std::max(axis.shown.min, axis.shown.max) * axis.per_value;
  constexpr int max_grid_lines = 200;  // Bounds the loop if an axis is degenerate.
  const double most_lines = std::max(2.5F, is_x ? area_.width() / px(62) : area_.height() / px(24));
  const double step = axis.step > 0 ? axis.step : round_step((high - low) / most_lines);
  const double first = std::ceil(low / step);
  const auto label_at = [&](double number) { return axis.label(number, decimals_for(step)); };
  // The outermost labels are the widest. Only as many grid lines are labelled as they leave room
  // for.
  const float widest = std::max(text_size(label_at(first * step), Font::small).x,
                                text_size(label_at(std::floor(high / step) * step), Font::small).x);
  const double lines_per_label =
      std::ceil((widest + px(10)) / (area_.width() * step / (high - low)));
  for (int line = 0; line < max_grid_lines && (first + line) * step <= high; ++line) {
    const double number = (first + line) * step;
    const double value = number / axis.per_value;
    const std::string label = label_at(number);
    const ImVec2 size = text_size(label, Font::small);
    if (is_x) {
      vertical(value, colour::grid);
      const float x = at(value, 0).x;
      if (std::fmod(first + line, lines_per_label) != 0) continue;
      if (x + size.x / 2 > box.right + px(8)) continue;
      paint_text({x, box.bottom}, {0.5F, 1}, label, colour::muted);
    } else {
      horizontal(value, colour::grid);
      const float y = std::max(area_.top + px(4), std::min(at(0, value).y, area_.bottom - px(4)));
      const float right = std::max(area_.left - px(6), box.left - px(5) + size.x);
      paint_text({right, y}, {1, 0.5F}, label, colour::muted);
    }
  }
}

void Plot::curve(std::span<const ImVec2> points, ImU32 ink) {
  const auto known = [](ImVec2 point) { return std::isfinite(point.y); };
  for (auto from = std::ranges::find_if(points, known); from != points.end();) {
    const auto to = std::find_if_not(from, points.end(), known);
    if (to - from == 1) paint_dot(*from, px(3) / 2, ink);
    for (auto point = from + 1; point < to; ++point) {
      ImGui::GetWindowDrawList()->AddLine(point[-1], *point, ink, px(12) / 10);
    }
    from = std::find_if(to, points.end(), known);
  }
}

void Plot::show_empty_message(std::string_view text) const {
  paint_chip({area_.centre_x(), area_.centre_y()}, {0.5F, 0.5F}, text, colour::muted,
             colour::inset);
}

Box plot_title(std::string_view title, std::string_view figures, std::string_view help) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight()});
  const Box box = item_box();
  tooltip(help);
  const Box name = paint_text(top_left(box), {0, 0}, title, colour::text, Font::strong);
  paint_text({box.right, box.centre_y()}, {1, 0.5F},
             shortened(figures, box.right - name.right - px(8), Font::small), colour::text);
  return free_box();
}

}  // namespace rangeline::ui
