#include "app/cli/measure_request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/cli/run_report.hpp"
#include "app/cli/window_support.hpp"
#include "app/model/command_run.hpp"
#include "core/base/text.hpp"
#include "core/gauge/tools.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/settings/part_settings.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {
namespace {

/// If lengths along the stripe may be off by more than this share, the user is warned.
constexpr double max_trusted_width_error = 0.05;

void apply_measure_request(const MeasureRequest& request, Measuring& measuring) {
  if (!request.tools.empty()) measuring.tools = request.tools;
  measuring.average_frames = request.average_frames.value_or(measuring.average_frames);
  measuring.parts.enabled = request.parts.value_or(measuring.parts.enabled);
  for (const PartSettingSpec& spec : part_setting_specs()) {
    const auto given = request.part_settings.find(spec.option);
    if (given != request.part_settings.end()) spec.set(measuring.parts, given->second);
  }
  if (measuring.tools.empty()) {
    throw Error(std::string("there is no tool. Give one, as in --tool ") +
                (measuring.parts.enabled ? "h=top" : "h=step:300px:500px:650px:700px") +
                (build_has_window ? ", or make some in the window." : "."));
  }
  for (const auto& [name, text] : request.limits) {
    const auto tool = std::ranges::find(measuring.tools, name, &Tool::name);
    if (tool == measuring.tools.end()) throw Error("--limit: there is no tool " + in_quotes(name));
    in_context("--limit", [&, ends = text] { set_limit(*tool, ends); });
  }
}

void check_can_measure_scans(const MeasureRequest& request, const Rig& rig) {
  check_tools_for_scans(rig.measuring);
  if (request.part_columns) throw Error("--part-columns needs --parts");
  if (!request.part_settings.empty())
    throw Error(std::string(request.part_settings.begin()->first) + " needs --parts");
  for (const Tool& tool : rig.measuring.tools) {
    if (!rig.calibrated() && !std::ranges::all_of(tool.windows, &Tool::Window::in_pixels))
      throw Error("without a calibrated rig, the windows of " + in_quotes(tool.name) +
                  " must be in px");
  }
}

void check_can_measure_parts(const MeasureRequest& request, const Rig& rig, bool has_poses,
                             const PipelineOptions& options) {
  const auto fail = [&](const std::string& cause) {
    throw Error(request.parts ? cause
                              : cause +
                                    "\nThe rig says to measure parts. To measure each scan "
                                    "instead, give --no-parts.");
  };
  if (request.average_frames > 1)
    fail(
        "--average has no use with parts, since each is measured once, from all its scans. Leave "
        "it out.");
  if (!rig.calibrated())
    fail(
        "measuring parts needs distances. Give a calibrated rig with --rig, or make one with "
        "'rangeline calibrate blocks'.");
  const std::string ways_to_give_travel =
      " Give the rig's move from one frame to the next as --step X,Y,Z, give an encoder's readings "
      "as --poses FILE, or run 'rangeline calibrate travel'.";
  if (options.poses == "off")
    fail("measuring parts needs the belt's motion, but --poses off ignores it.");
  if (rig.motion.turntable && !options.poses)
    fail("measuring parts needs a straight travel, but the motion is a turntable's." +
         ways_to_give_travel);
  if (!has_poses)
    fail("measuring parts needs the belt's motion, and the rig has none." + ways_to_give_travel);
}

void check_tools_fit(const Rig& rig) {
  check_limit_units(rig);
  for (const Tool& tool : rig.measuring.tools) {
    if (!tool.laser.empty())
      in_context("the tool " + in_quotes(tool.name), [&] { laser_index(rig, tool.laser); });
  }
}

/// Whether a PLC finds the same tools in the same registers, and in the same units.
bool same_plc_registers(const Rig& a, const Rig& b) {
  return std::ranges::equal(a.measuring.tools, b.measuring.tools,
                            [&](const Tool& of_a, const Tool& of_b) {
                              return of_a.name == of_b.name && of_a.kind == of_b.kind &&
                                     unit_of(of_a, a) == unit_of(of_b, b);
                            });
}

/// Any of these changes would make the PartInspector start again. That would cut off a part, and
/// shift the belt's coordinates, in which a PLC follows the earlier parts to its ejector.
void check_edit_during_inspection(const Rig& before, const Rig& after, const FrameLayout& frames) {
  const auto require_same = [](bool is_same, std::string_view what) {
    if (is_same) return;
    throw Error(fmt::format(
        "The {} cannot change while parts are being inspected, since their places on the belt "
        "would shift. Make the change with 'rangeline scan --serve', and save the rig.",
        what));
  };
  require_same(same_geometry(before, after), "calibration");
  require_same(before.motion == after.motion, "motion");
  require_same(before.settings.coordinates == after.settings.coordinates, "coordinates");
  require_same(ui::planned_scan_lines(before, frames) == ui::planned_scan_lines(after, frames),
               "scan lines");
  for (std::size_t laser = 0; laser < after.laser_count(); ++laser) {
    const Rig old_rig = before.of_laser(laser);
    const Rig new_rig = after.of_laser(laser);
    require_same(old_rig.measuring.zero == new_rig.measuring.zero, "zero");
    require_same(old_rig.settings.shape == new_rig.settings.shape, "laser's shape");
  }
}

}  // namespace

void check_edit_during_measure(const MeasureRequest& request, const Rig& before, const Rig& after,
                               const FrameLayout& frames) {
  if (after.measuring.tools.empty()) throw Error("'rangeline measure' needs at least one tool.");
  if (after.measuring.parts.enabled != before.measuring.parts.enabled)
    throw Error("To change between parts and scans, start again with --parts or --no-parts.");
  if (request.modbus && !same_plc_registers(before, after)) {
    throw Error(
        "The tools' names, kinds, order and units cannot change while --modbus serves them, since "
        "the PLC would misread its registers. A first calibration changes the units from pixels, "
        "so make it without --modbus, and save the rig.");
  }
  if (after.measuring.parts.enabled) {
    check_edit_during_inspection(before, after, frames);
  } else {
    check_can_measure_scans(request, after);
  }
  check_tools_fit(after);
}

Rig rig_to_measure_with(const MeasureRequest& request, const Pipeline& pipeline,
                        const PipelineOptions& options) {
  Rig rig = pipeline.setup()->rig;
  try {
    apply_measure_request(request, rig.measuring);
    check_measuring(rig.measuring);
    if (rig.measuring.parts.enabled) {
      check_can_measure_parts(request, rig, pipeline.has_poses(), options);
    } else {
      check_can_measure_scans(request, rig);
    }
    check_tools_fit(rig);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  state_limit_units(rig);
  return rig;
}

void warn_of_weak_calibration(const Rig& rig) {
  const bool of_parts = rig.measuring.parts.enabled;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const Rig single = rig.of_laser(i);
    if (single.measuring.tools.empty()) continue;
    const std::string subject = message_prefix_of_laser(rig, i);
    // A belt's bed is found from the stripe and the travel.
    if (!of_parts && level_reference_of(single) == LevelReference::light) {
      print_message(
          subject +
          "the rig does not know its bed, so heights are measured along the sheet of light, and "
          "are too large if the sheet slants. Run 'rangeline calibrate floor' or 'rangeline "
          "calibrate blocks'.");
    }
    if (width_error_of(single) > max_trusted_width_error) {
      print_message(subject + "the rig's scale along the stripe is a guess, and so are widths, " +
                    (of_parts ? "areas, volumes, " : "") +
                    "angles and radii. Give 'rangeline calibrate blocks' a --block-width.");
    }
  }
}

}  // namespace rangeline
