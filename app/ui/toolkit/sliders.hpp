#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/ui/model/hue_band.hpp"
#include "rangeline/settings.hpp"

/// Sliders fill the rest of their row, and give the new value while they are dragged.
namespace rangeline::ui {

struct Scale {
  Interval bounds;
  /// What values are rounded to; 0 makes the scale logarithmic, with two digits that count.
  double step = 0;

  [[nodiscard]] double share_of(double value) const;
  [[nodiscard]] double value_at(double share) const;
};

std::optional<double> slider(const char* id, double value, const Scale& scale,
                             std::string_view caption);
/// The handle that is closer to the mouse moves.
std::optional<Interval> interval_slider(const char* id, const Interval& value, const Scale& scale,
                                        std::string_view caption);
/// Each end of the window can be dragged, and the whole by its middle, through red too.
std::optional<Interval> hue_slider(const char* id, const Interval& window_deg, const HueBand& band);

/// Lets a right click on the last widget type its value.
std::optional<std::string> typed_value(const std::string& value, std::string_view syntax);

}  // namespace rangeline::ui
