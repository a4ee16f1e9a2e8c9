#include "core/settings/setting_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/settings/scan_lines.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

using Spec = const SettingSpec&;
using Text = std::string_view;

/// Parses a number, or a length if the setting is in metres, and checks it against the bounds.
double parse_bounded(Spec spec, Text text) {
  const double value = spec.unit == "m" ? parse_length_m(text) : parse_number(text);
  if (value < spec.bounds.min || value > spec.bounds.max) {
    throw Error(in_quotes(text) + " is outside " + to_text(spec.bounds.min) + " to " +
                to_text(spec.bounds.max) + (spec.unit.empty() ? "" : " ") + std::string(spec.unit));
  }
  return value;
}

/// Parses MIN:MAX, in either order. If the syntax has MAX in brackets, it defaults to the upper
/// bound.
Interval parse_interval(Spec spec, Text text) {
  const auto ends = split(text, ':');
  if (ends.size() > 2 || (ends.size() == 1 && spec.syntax.find('[') == Text::npos)) {
    throw Error(in_quotes(text) + " is not of the form " + std::string(spec.syntax));
  }
  return {parse_bounded(spec, ends[0]),
          ends.size() == 2 ? parse_bounded(spec, ends[1]) : spec.bounds.max};
}

Interval parse_ordered_interval(Spec spec, Text text) {
  const Interval interval = parse_interval(spec, text);
  if (interval.min > interval.max)
    throw Error(in_quotes(text) + " must give the smaller value first");
  return interval;
}

/// Returns nothing if `text` is the word `off`, which switches the setting off. Otherwise parses
/// it.
template <typename Value>
std::optional<Value> parse_unless(Text off, Value (*parse)(Spec, Text), Spec spec, Text text) {
  if (to_lower(trim(text)) == off) return std::nullopt;
  return parse(spec, text);
}

std::string interval_text(const Interval& interval) {
  return to_text(interval.min) + ":" + to_text(interval.max);
}

std::string interval_text(const std::optional<Interval>& interval, Text off) {
  return interval ? interval_text(*interval) : std::string(off);
}

Region parse_region(Spec spec, Text text) {
  const auto parts = split(text, ',');
  if (parts.size() != 4)
    throw Error(in_quotes(text) + " is not of the form " + std::string(spec.syntax));
  const auto at = [&](std::size_t i, int min) {
    return static_cast<int>(parse_integer(parts[i], min, limits::side_px));
  };
  return {at(0, 0), at(1, 0), at(2, 1), at(3, 1)};
}

std::string region_text(const Settings& settings) {
  const auto& roi = settings.roi;
  return roi ? std::to_string(roi->x) + "," + std::to_string(roi->y) + "," +
                   std::to_string(roi->width) + "," + std::to_string(roi->height)
             : "all";
}

constexpr std::array<Text, 4> laser_names{"red", "green", "blue", "mono"};
constexpr std::array<std::optional<double>, 4> laser_hues_deg{0.0, 120.0, 240.0, std::nullopt};

void set_laser(Settings& settings, Spec spec, Text text) {
  const bool is_hue = text.find_first_of("0123456789") != Text::npos;
  settings.laser_hue_deg =
      is_hue ? parse_bounded(spec, text) : laser_hues_deg.at(parse_choice(text, laser_names));
}

std::string laser_text(const Settings& settings) {
  for (std::size_t i = 0; i < laser_names.size(); ++i) {
    if (settings.laser_hue_deg == laser_hues_deg.at(i)) return std::string(laser_names.at(i));
  }
  return to_text(settings.laser_hue_deg.value_or(0));
}

/// Declares a setting whose value is one of the words in `syntax`. The words must be in the order
/// of the member's enumeration.
template <auto member, const Text& syntax>
constexpr SettingSpec choice_setting(Text name, Text help) {
  return {name,
          syntax,
          "",
          help,
          {},
          false,
          [](Settings& s, Spec, Text text) {
            using Enum = std::remove_reference_t<decltype(s.*member)>;
            s.*member = static_cast<Enum>(parse_choice(text, split(syntax, '|')));
          },
          [](const Settings& s) {
            return std::string(split(syntax, '|').at(static_cast<std::size_t>(s.*member)));
          }};
}

constexpr Text detector_words = "stripe|classic";
constexpr Text shape_words = "line|dot";
constexpr Text peak_words = "best|nearest|farthest";
constexpr Text coordinates_words = "camera|robot|fixed";

/// Each entry gives the name, syntax, unit, help, bounds, `per_detector`, parser and formatter.
constexpr std::array all_settings{
    SettingSpec{"laser",
                "red|green|blue|mono|HUE",
                "deg",
                "The laser's colour. With mono, or with a grey source, colour is not tested.",
                {0, 360},
                false,
                set_laser,
                laser_text},
    choice_setting<&Settings::detector, detector_words>(
        "detector", "Stripe looks for added light; classic thresholds each pixel's own colour."),
    choice_setting<&Settings::shape, shape_words>(
        "shape", "A line laser, or a pointer with one spot a frame."),
    choice_setting<&Settings::peak, peak_words>(
        "peak", "Which stripe to take where a line crosses several."),
    SettingSpec{"lines",
                "auto|columns[:N]|rows[:N]|fan:N:DEGREES",
                "",
                "The scan lines, which should cross the stripe. N is their count.",
                {1, limits::scan_lines},
                false,
                [](Settings& s, Spec, Text text) { s.lines = parse_scan_lines(text); },
                [](const Settings& s) { return to_text(s.lines); }},
    SettingSpec{
        "hue",
        "MIN:MAX",
        "deg",
        "The hues that count as laser; may wrap through 0. 'auto' follows the laser's colour.",
        {0, 360},
        true,
        [](Settings& s, Spec spec, Text text) {
          s.gate().hue_deg = parse_unless("auto", parse_interval, spec, text);
        },
        [](const Settings& s) { return interval_text(s.gate().hue_deg, "auto"); }},
    SettingSpec{"saturation",
                "MIN[:MAX]",
                "",
                "The HLS saturation that counts as laser, 0 to 1.",
                {0, 1},
                true,
                [](Settings& s, Spec spec, Text text) {
                  s.gate().saturation = parse_ordered_interval(spec, text);
                },
                [](const Settings& s) { return interval_text(s.gate().saturation); }},
    SettingSpec{"lightness",
                "MIN[:MAX]",
                "",
                "The HLS lightness that counts as laser, 0 to 1.",
                {0, 1},
                true,
                [](Settings& s, Spec spec, Text text) {
                  s.gate().lightness = parse_ordered_interval(spec, text);
                },
                [](const Settings& s) { return interval_text(s.gate().lightness); }},
    SettingSpec{
        "width",
        "MIN[:MAX]",
        "px",
        "The stripe's full width at half height, along the scan line.",
        {0, 128},
        false,
        [](Settings& s, Spec spec, Text text) { s.width_px = parse_ordered_interval(spec, text); },
        [](const Settings& s) { return interval_text(s.width_px); }},
    SettingSpec{
        "sensitivity",
        "FACTOR",
        "",
        "Above 1, less certain stripes are accepted, and some may be false; below 1, fewer are.",
        {0.25, 4},
        false,
        [](Settings& s, Spec spec, Text text) { s.sensitivity = parse_bounded(spec, text); },
        [](const Settings& s) { return to_text(s.sensitivity); }},
    SettingSpec{
        "smoothing",
        "N",
        "lines",
        "How many lines to each side help to smooth a point on the same surface; 0 for none.",
        {0, 8},
        false,
        [](Settings& s, Spec spec, Text text) {
          s.smoothing_lines =
              static_cast<int>(parse_integer(text, 0, std::lround(spec.bounds.max)));
        },
        [](const Settings& s) { return std::to_string(s.smoothing_lines); }},
    SettingSpec{"roi",
                "X,Y,W,H",
                "px",
                "The part of the frame to search, or 'all'.",
                {0, limits::side_px},
                false,
                [](Settings& s, Spec spec, Text text) {
                  s.roi = parse_unless("all", parse_region, spec, text);
                },
                region_text},
    SettingSpec{"range",
                "NEAR:FAR",
                "m",
                "The ranges to report, or 'all'. A stripe outside them is too_near or too_far.",
                {0, 10'000},
                false,
                [](Settings& s, Spec spec, Text text) {
                  s.range_m = parse_unless("all", parse_ordered_interval, spec, text);
                },
                [](const Settings& s) { return interval_text(s.range_m, "all"); }},
    SettingSpec{
        "height",
        "MIN:MAX",
        "m",
        "The heights above the ground that count as obstacles, or 'all'. Needs the mounting.",
        {-1000, 1000},
        false,
        [](Settings& s, Spec spec, Text text) {
          s.height_m = parse_unless("all", parse_ordered_interval, spec, text);
        },
        [](const Settings& s) { return interval_text(s.height_m, "all"); }},
    SettingSpec{"drop",
                "LENGTH",
                "m",
                "A point this far below the ground is a drop, such as a stair; or 'off'. Needs the "
                "mounting.",
                {0.001, 1000},
                false,
                [](Settings& s, Spec spec, Text text) {
                  s.drop_m = parse_unless("off", parse_bounded, spec, text);
                },
                [](const Settings& s) { return s.drop_m ? to_text(*s.drop_m) : "off"; }},
    choice_setting<&Settings::coordinates, coordinates_words>(
        "coordinates",
        "With robot, x is forward, y left and z up, and ranges are along the ground; that needs "
        "the "
        "mounting. With fixed, each scan's points are moved by its pose."),
    SettingSpec{
        "guard",
        "LENGTH",
        "m",
        "Gives each scan a verdict: stop for an obstacle within this length or a drop, blind if "
        "too little of the stripe is seen or frames are missing, and otherwise clear. Or 'off'.",
        {0.001, 1000},
        false,
        [](Settings& s, Spec spec, Text text) {
          s.guard_m = parse_unless("off", parse_bounded, spec, text);
        },
        [](const Settings& s) { return s.guard_m ? to_text(*s.guard_m) : "off"; }},
    SettingSpec{"memory",
                "SECONDS",
                "s",
                "With poses, how long the guard and the view from above remember points; 0 for not "
                "at all.",
                {0, 600},
                false,
                [](Settings& s, Spec spec, Text text) { s.memory_s = parse_bounded(spec, text); },
                [](const Settings& s) { return to_text(s.memory_s); }},
};

/// Returns the setting's bit in ExplicitSettings. A `per_detector` setting has a bit for each of
/// the two detectors.
std::uint64_t explicit_bit(Spec spec, Detector detector) {
  static_assert(2 * all_settings.size() <= 64);
  const auto index =
      std::ranges::find(all_settings, spec.name, &SettingSpec::name) - all_settings.begin();
  return std::uint64_t{1} << (2 * index + (spec.per_detector ? static_cast<int>(detector) : 0));
}

}  // namespace

std::span<const SettingSpec> setting_specs() { return all_settings; }

const SettingSpec& setting_spec(std::string_view name) {
  std::vector<std::string_view> names;
  for (const SettingSpec& spec : all_settings) {
    if (spec.name == name) return spec;
    names.push_back(spec.name);
  }
  throw Error("there is no setting " + in_quotes(name) + "." + did_you_mean(name, names));
}

void Settings::set(std::string_view name, std::string_view text) {
  const SettingSpec& spec = setting_spec(name);
  in_context(name, [&] { set_explicitly(*this, spec, text); });
}

void set_explicitly(Settings& settings, const SettingSpec& spec, std::string_view text) {
  spec.set(settings, spec, text);
  settings.explicit_settings.bits |= explicit_bit(spec, settings.detector);
}

bool is_given(const Settings& settings, const SettingSpec& spec) {
  const Settings defaults =
      spec.per_detector ? Settings{.detector = settings.detector} : Settings{};
  return (settings.explicit_settings.bits & explicit_bit(spec, settings.detector)) != 0 ||
         spec.get(settings) != spec.get(defaults);
}

Settings laid_over(const Settings& top, Settings base) {
  const auto copy_if_given = [&](Spec spec, const Settings& from) {
    if (is_given(from, spec)) base.set(spec.name, spec.get(from));
  };
  // A `per_detector` setting is reached only through the selected detector, so select each in turn.
  const Detector base_detector = base.detector;
  Settings selected = top;
  for (const Detector detector : {Detector::stripe, Detector::classic}) {
    selected.detector = base.detector = detector;
    for (Spec spec : all_settings) {
      if (spec.per_detector) copy_if_given(spec, selected);
    }
  }
  base.detector = base_detector;
  for (Spec spec : all_settings) {
    if (!spec.per_detector) copy_if_given(spec, top);
  }
  return base;
}

std::string Settings::get(std::string_view name) const { return setting_spec(name).get(*this); }

Interval hue_window_deg(const Settings& settings) {
  if (const auto& chosen = settings.gate().hue_deg) return *chosen;
  const double laser_deg = settings.laser_hue_deg.value_or(0);
  // Red lasers look magenta to many sensors, whose blue filters pass deep red, while orange is the
  // colour of lamplight and wood. So the window around red extends further towards blue.
  constexpr double red_tolerance_deg = 30;
  const bool red = std::abs(std::remainder(laser_deg, 360)) < red_tolerance_deg;
  // The `stripe` detector's model judges colour better than a window can, so its window is only a
  // coarse filter.
  const Interval below_and_above_deg = settings.detector == Detector::classic
                                           ? (red ? Interval{120, 42} : Interval{45, 45})
                                           : (red ? Interval{90, 28} : Interval{80, 80});
  return {std::fmod(laser_deg + 360 - below_and_above_deg.min, 360),
          std::fmod(laser_deg + below_and_above_deg.max, 360)};
}

}  // namespace rangeline
