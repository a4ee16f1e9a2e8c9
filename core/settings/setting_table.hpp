#pragma once

#include <span>
#include <string>
#include <string_view>

#include "rangeline/settings.hpp"

namespace rangeline {

/// A setting's one declaration. Its option, its key under `detection:` and its widget come from
/// here; values travel as text through Settings::set() and Settings::get().
struct SettingSpec {
  std::string_view name;
  std::string_view syntax;  ///< "MIN:MAX", or the choices as "best|nearest|farthest".
  std::string_view unit;
  std::string_view help;
  Interval bounds;    ///< Of its numbers, where it has any.
  bool per_detector;  ///< Each detector keeps a value of its own; set() reaches the one in use.
  void (*set)(Settings&, const SettingSpec&, std::string_view text);
  std::string (*get)(const Settings&);
};

/// Every setting, in the order in which to apply them: `detector` comes before its thresholds.
std::span<const SettingSpec> setting_specs();

/// Throws an Error with the nearest right name if there is no such setting.
const SettingSpec& setting_spec(std::string_view name);

/// Parses `text` into the setting, and marks it as explicitly given. Throws Error.
void set_explicitly(Settings& settings, const SettingSpec& spec, std::string_view text);

/// Returns `base` with those settings of `top` that were explicitly given or differ from their
/// defaults.
Settings laid_over(const Settings& top, Settings base);

/// The hue window in use: the gate's, or the detector's own around the laser's hue.
Interval hue_window_deg(const Settings& settings);

}  // namespace rangeline
