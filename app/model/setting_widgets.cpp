#include "app/model/setting_widgets.hpp"

#include <fmt/core.h>

#include <cctype>

#include "app/model/actions.hpp"
#include "core/base/text.hpp"

namespace rangeline::ui {
namespace {

// The sliders for lengths span only what rigs commonly measure.
constexpr Interval common_ranges_m{0.01, 50};
constexpr Interval common_heights_m{-0.5, 2.5};

/// Returns the lower-case words of a syntax such as "red|green|HUE". A word in capitals stands for
/// a number.
std::vector<std::string_view> words_of_syntax(std::string_view syntax) {
  std::vector<std::string_view> words = split(syntax, '|');
  std::erase_if(words, [](std::string_view word) { return std::isupper(word.front()) != 0; });
  return words;
}

}  // namespace

SettingWidget widget_of(const SettingSpec& spec) {
  using Kind = SettingWidget::Kind;
  if (spec.name == "hue") return {Kind::hue, spec.bounds, 1};
  if (spec.name == "lines")
    return {Kind::lines, spec.bounds, 0, {"auto", "columns", "rows", "fan"}};
  if (spec.name == "roi") return {Kind::region};
  if (spec.syntax == "LENGTH") return {Kind::length};
  if (spec.unit == "s") return {Kind::seconds};
  if (spec.unit == "m") {
    return spec.bounds.min < 0 ? SettingWidget{Kind::lengths, common_heights_m, 0.01}
                               : SettingWidget{Kind::lengths, common_ranges_m, 0};
  }
  if (spec.syntax.starts_with("MIN"))
    return {Kind::interval, spec.bounds, spec.bounds.max <= 1 ? 0.01 : 0.5};
  if (spec.syntax.find('|') != std::string_view::npos)
    return {.kind = Kind::words, .words = words_of_syntax(spec.syntax)};
  if (spec.syntax == "N") return {Kind::number, spec.bounds, 1};
  if (spec.syntax == "FACTOR") return {Kind::number, spec.bounds, spec.bounds.min > 0 ? 0 : 0.01};
  return {};
}

std::string setting_label(const SettingSpec& spec) {
  std::string label(spec.name == "roi" ? "region" : spec.name);
  label[0] = static_cast<char>(std::toupper(label[0]));
  return label;
}

std::string_view why_disabled(const Session& session, const SettingSpec& spec) {
  const Rig rig = session.laser_rig();
  if ((spec.name == "hue" || spec.name == "saturation") && is_mono(session)) {
    return "This has no effect, because a grey source or a mono laser has no colour gate.";
  }
  if (spec.unit == "m" && !rig.calibrated()) return "This needs a calibrated rig.";
  if ((spec.name == "height" || spec.name == "drop") && !rig.mounting)
    return "This needs the camera's mounting. Calibrate on the floor, or give it in the rig.";
  if ((spec.name == "lines" || spec.name == "smoothing") && rig.settings.shape == Shape::dot) {
    return "A pointer has one spot, and no scan lines.";
  }
  return {};
}

Interval read_interval(std::string_view text) {
  const auto ends = split(text, ':');
  return {parse_number(ends.front()), parse_number(ends.back())};
}

std::string starting_lines(const Session& session, std::string_view kind) {
  if (kind != "fan") return std::string(kind);
  if (session.shown() == nullptr) return "fan:64:90";
  const Size frame = session.shown()->result().shot.lit.size();
  return fmt::format("fan:64:90:{0},0,{0},{1}", frame.width / 2, frame.height - 1);
}

}  // namespace rangeline::ui
