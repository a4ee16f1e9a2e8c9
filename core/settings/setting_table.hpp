#pragma once

#include <span>
#include <string>
#include <string_view>

#include "rangeline/settings.hpp"

namespace rangeline {

/// The single declaration of a setting. Its command-line option, its key under `detection:` in the
/// rig file and its widget are all generated from this. Values pass as text, through
/// Settings::set() and Settings::get().
struct SettingSpec {
  std::string_view name;
  std::string_view syntax;  ///< Such as "MIN:MAX", or the choices as in "best|nearest|farthest".
  std::string_view unit;
  std::string_view help;
  Interval bounds;  ///< The allowed range of the setting's numbers, if it has any.
  /// Each detector has its own value, and `set` and `get` use the selected detector's.
  bool per_detector;
  void (*set)(Settings&, const SettingSpec&, std::string_view text);
  std::string (*get)(const Settings&);
};

/// Returns every setting, in the order in which to apply them: `detector` comes before the settings
/// that are kept for each detector.
std::span<const SettingSpec> setting_specs();

/// Finds a setting by name. If there is none, throws an Error that suggests a similar name.
const SettingSpec& setting_spec(std::string_view name);

/// Parses `text` into the setting, and marks it as explicitly given. Throws Error.
void set_explicitly(Settings& settings, const SettingSpec& spec, std::string_view text);

/// Whether a setting was explicitly given, or differs from its default.
bool is_given(const Settings& settings, const SettingSpec& spec);

/// Whether a setting holds for a whole scan, so that one laser cannot have its own value.
inline bool is_shared_by_lasers(const SettingSpec& spec) {
  return spec.name == "coordinates" || spec.name == "memory";
}

/// Returns `base`, overridden by those settings of `top` that are given.
Settings laid_over(const Settings& top, Settings base);

/// Returns the hues that pass the colour gate: the user's window if there is one, or else the
/// detector's default window around the laser's hue.
Interval hue_window_deg(const Settings& settings);

}  // namespace rangeline
