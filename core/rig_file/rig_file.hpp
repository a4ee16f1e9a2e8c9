#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/error.hpp"
#include "rangeline/rig.hpp"

/// The rig file as text. load_rig() and save_rig() are in rangeline/rig.hpp.
namespace rangeline {

/// The keys that belong in a section, named by its own key: "" is the top of the file. Empty for a
/// section whose keys are free, and for one that rangeline does not know.
std::vector<std::string_view> rig_keys(std::string_view section);

/// In the order of their enumerations.
inline constexpr std::array<std::string_view, 3> distortion_model_words{
    "plumb_bob", "rational_polynomial", "equidistant"};
inline constexpr std::array<std::size_t, 3> distortion_counts{5, 8, 4};
inline constexpr std::array<std::string_view, 4> direction_words{"up", "down", "left", "right"};

/// The format that this release writes, and the newest that it reads.
inline constexpr int rig_format_version = 1;

/// `base` with what the text gives laid over it. Errors name `origin`, the line and the key. A key
/// that looks like a slip for a known one is an Error; other unknown keys are passed over.
/// The result is not checked as a whole, since more layers may follow: see parse_rig().
Rig lay_over_rig(const std::string& text, std::string_view origin, const Rig& base,
                 const Warn& warn);

/// lay_over_rig(), then check_rig().
Rig parse_rig(const std::string& text, std::string_view origin, const Rig& base = {});

/// Whether to write a setting of a section even though it is at its default.
using SpellOut = std::function<bool(std::string_view section, std::string_view name)>;

/// A rig file that parse_rig() reads back exactly. Without `spell_out` it has every setting, and so
/// means the same whatever the defaults of a later release.
std::string rig_to_text(const Rig& rig, const SpellOut& spell_out = {});

/// What save_rig() makes of a file that holds `old_text`, which may be empty. Settings that are at
/// their defaults are left out, unless the file names them already.
std::string update_rig_text(const std::string& old_text, std::string_view origin, const Rig& rig);

/// `fps`, `bit_depth` and `orientation` under `camera:`, and the options of those names.
double parse_frame_rate(std::string_view text);
int parse_bit_depth(std::string_view text);
bool parse_as_stored(std::string_view text);

}  // namespace rangeline
