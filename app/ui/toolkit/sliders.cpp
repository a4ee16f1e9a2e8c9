// The sliders declared in widgets.hpp. Dear ImGui's own have neither two handles nor a hue band.

#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

/// The part of an interval slider that the mouse holds.
enum class Grip : std::uint8_t { low, high, whole };

/// The state of the drag in progress. One instance is enough, since there is only one mouse.
struct Drag {
  Grip grip = Grip::low;
  double start_fraction = 0;
  Interval start;
} drag;

/// The invisible button that takes a slider's input, and the painting that all sliders share.
/// Positions along it are fractions from 0 at the left to 1 at the right.
struct SliderRail {
  explicit SliderRail(const char* id) {
    ImGui::InvisibleButton(
        id, {std::max(1.0F, ImGui::GetContentRegionAvail().x), ImGui::GetFrameHeight()});
    box = item_box();
    // The frame of the release counts too, as the mouse may have moved since the frame before.
    held = (ImGui::IsItemActive() || ImGui::IsItemDeactivated()) && ImGui::IsMousePosValid();
  }

  [[nodiscard]] float x_of(double fraction) const {
    return box.left + px(2) + (box.width() - px(4)) * static_cast<float>(fraction);
  }
  [[nodiscard]] double mouse_fraction() const {
    return (ImGui::GetMousePos().x - x_of(0)) / (x_of(1) - x_of(0));
  }
  void paint_handle(double fraction, ImU32 ink) const {
    const float x = std::round(x_of(fraction));
    paint_box({x - px(2), box.top, x + px(2), box.bottom}, ImGui::GetColorU32(ink), px(2));
  }
  void paint_span(double from, double to, std::string_view caption, bool both_ends) const {
    const ImU32 fill = ImGui::IsItemHovered() ? colour::control_hovered : colour::control;
    paint_box(box, ImGui::GetColorU32(fill), px(5));
    paint_box({x_of(from), box.top, x_of(to), box.bottom},
              ImGui::GetColorU32(faded(colour::selected, 0.7F)));
    for (const double fraction : {both_ends ? from : to, to}) {
      const float x = std::round(x_of(fraction));
      // A handle shrinks to a stub under the caption, so that it does not hide the text.
      const bool under = std::abs(x - box.centre_x()) < text_size(caption).x / 2 + px(4);
      paint_box({x - px(2), under ? box.bottom - px(4) : box.top, x + px(2), box.bottom},
                ImGui::GetColorU32(colour::accent), px(2));
    }
    paint_text({box.centre_x(), box.centre_y()}, {0.5F, 0.5F}, caption,
               ImGui::GetColorU32(colour::text), Font::body);
  }

  Box box;
  bool held = false;
};

/// Paints the band of hues, dimmed outside the window, with a handle at each end of the window.
void paint_hues(const SliderRail& rail, const HueBand& band, const Interval& window_deg) {
  const float top = rail.box.top + px(3);
  const float bottom = rail.box.bottom - px(3);
  const auto hue = [&](double fraction) {
    return ImGui::GetColorU32(hls_colour(static_cast<float>(band.hue_at(fraction)), 0.55F, 0.85F));
  };
  for (int sixth = 0; sixth < 6; ++sixth) {
    const double from = sixth / 6.0;
    const double to = (sixth + 1) / 6.0;
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
        {rail.x_of(from), top}, {rail.x_of(to), bottom}, hue(from), hue(to), hue(to), hue(from));
  }
  const auto dim = [&](double from, double to) {
    paint_box({rail.x_of(from), top, rail.x_of(to), bottom}, faded(colour::card, 0.72F));
  };
  const double low = band.fraction_of(window_deg.min);
  const double high = low + span_deg(window_deg) / 360;
  dim(std::max(0.0, high - 1), low);
  dim(std::min(1.0, high), 1);
  rail.paint_handle(low, colour::text);
  rail.paint_handle(high > 1 ? high - 1 : high, colour::text);
}

}  // namespace

double SliderScale::fraction_of(double value) const {
  if (length_of(bounds) <= 0) return 0;
  value = std::clamp(value, bounds.min, bounds.max);
  if (step == 0) return std::log(value / bounds.min) / std::log(bounds.max / bounds.min);
  return (value - bounds.min) / length_of(bounds);
}

double SliderScale::value_at(double fraction) const {
  if (fraction <= 0) return bounds.min;
  if (fraction >= 1) return bounds.max;
  const double value = step == 0 ? bounds.min * std::pow(bounds.max / bounds.min, fraction)
                                 : bounds.min + fraction * length_of(bounds);
  const double grain = step == 0 ? std::pow(10, std::floor(std::log10(value)) - 1) : step;
  // Dividing by an integer gives exactly the double that "0.57" parses to, whereas multiplying by
  // 0.01 may not. The value then stays short in the rig file.
  const double steps = std::round(value / grain);
  const double rounded = grain < 1 ? steps / std::round(1 / grain) : steps * grain;
  return std::clamp(rounded, bounds.min, bounds.max);
}

std::optional<double> slider(const char* id, double value, const SliderScale& scale,
                             std::string_view caption) {
  const SliderRail rail(id);
  rail.paint_span(0, scale.fraction_of(value), caption, false);
  const double moved = scale.value_at(rail.mouse_fraction());
  return rail.held && moved != value ? std::optional(moved) : std::nullopt;
}

std::optional<Interval> interval_slider(const char* id, const Interval& value,
                                        const SliderScale& scale, std::string_view caption) {
  const SliderRail rail(id);
  const Interval fractions{scale.fraction_of(value.min), scale.fraction_of(value.max)};
  rail.paint_span(fractions.min, fractions.max, caption, true);
  if (!rail.held) return std::nullopt;
  if (ImGui::IsItemActivated()) {
    drag.grip =
        rail.mouse_fraction() < middle_of(fractions) || fractions.min == 1 ? Grip::low : Grip::high;
  }
  const double at = scale.value_at(rail.mouse_fraction());
  const Interval moved = drag.grip == Grip::low ? Interval{std::min(at, value.max), value.max}
                                                : Interval{value.min, std::max(at, value.min)};
  return moved != value ? std::optional(moved) : std::nullopt;
}

std::optional<Interval> hue_slider(const char* id, const Interval& window_deg,
                                   const HueBand& band) {
  const SliderRail rail(id);
  paint_hues(rail, band, window_deg);
  if (!rail.held) return std::nullopt;
  const double fraction = rail.mouse_fraction();
  if (ImGui::IsItemActivated()) {
    const double hue_deg = band.hue_at(fraction);
    const double to_low = std::abs(std::remainder(hue_deg - window_deg.min, 360));
    const double to_high = std::abs(std::remainder(hue_deg - window_deg.max, 360));
    const bool inside = wrapped_deg(hue_deg - window_deg.min) < span_deg(window_deg);
    const bool on_handle = std::min(to_low, to_high) < std::min(10.0, span_deg(window_deg) / 4);
    const Grip nearer = to_low < to_high ? Grip::low : Grip::high;
    drag = {inside && !on_handle ? Grip::whole : nearer, fraction, window_deg};
  }
  Interval moved = drag.start;
  if (drag.grip == Grip::whole) {
    const double turn_deg = std::round(360 * (fraction - drag.start_fraction));
    if (span_deg(moved) < 360) {
      moved = {wrapped_deg(moved.min + turn_deg), wrapped_deg(moved.max + turn_deg)};
    }
  } else {
    (drag.grip == Grip::low ? moved.min : moved.max) =
        wrapped_deg(std::round(band.hue_at(fraction)));
  }
  return moved != window_deg ? std::optional(moved) : std::nullopt;
}

std::optional<std::string> typed_value(const std::string& value, std::string_view syntax) {
  if (!ImGui::BeginPopupContextItem()) return std::nullopt;
  paragraph(syntax, colour::muted, Font::small);
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(px(240));
  auto typed = text_field("value", value);
  if (ImGui::IsItemDeactivated()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return typed;
}

}  // namespace rangeline::ui
