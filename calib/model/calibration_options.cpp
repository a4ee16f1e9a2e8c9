#include "calib/model/calibration_options.hpp"

#include <fmt/format.h>

#include "calib/model/report.hpp"
#include "core/base/text.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/camera/focus_lock.hpp"

namespace rangeline::calib {
namespace {

double parse_length_within(std::string_view text, std::string_view what, double least_m,
                           double most_m) {
  const double length_m = parse_length_m(text);
  if (length_m >= least_m && length_m <= most_m) return length_m;
  throw Error(fmt::format("'{}' is not a {} from {:g} to {:g} m. Give its unit, as in 60mm", text,
                          what, least_m, most_m));
}

}  // namespace

const Lens& CameraFile::lens_for(Size picture) const {
  if (size && *size != picture) {
    throw Refusal(
        fmt::format("{} is for pictures of {}, but these are {}. Take them at that size, or "
                    "calibrate without it.",
                    origin, to_text(*size), to_text(picture)));
  }
  if (!size && !is_centred_in(lens, picture)) {
    throw Refusal(fmt::format(
        "{} has its centre at ({:g}, {:g}), so it does not seem to be for pictures of {}. "
        "If it is, add image_width and image_height to it.",
        origin, lens.cx_px, lens.cy_px, to_text(picture)));
  }
  return lens;
}

CalibrationOptions with_known_lens(CalibrationOptions options) {
  const Rig& rig = options.rig;
  if (!rig.lens) return options;
  if (!options.camera) options.camera = CameraFile{"the rig", *rig.lens, rig.image_size};
  if (rig.calibrated() && options.camera->lens != *rig.lens) {
    throw Error(fmt::format(
        "{} has another lens than the rig, whose lasers are calibrated only for its own. Leave "
        "--camera out, or first run 'rangeline calibrate board' with it.",
        options.camera->origin));
  }
  return options;
}

void prepare_source_for_calibration(SourceHandle& source, Rig& rig, const Warn& warn) {
  rig.practice = source.info().kind == SourceKind::simulator;
  if (source.controls() == nullptr) return;
  hold_focus(*source.controls(), warn);
  keep_focus(*source.controls(), rig.camera);
}

double parse_distance_m(std::string_view text) {
  return parse_length_within(text, "distance", 0.005, 1000);
}
double parse_baseline_m(std::string_view text) {
  return parse_length_within(text, "baseline", 0.001, 2);
}
double parse_tape_offset_m(std::string_view text) {
  return parse_length_within(text, "length", -2, 2);
}
double parse_lens_height_m(std::string_view text) {
  return parse_length_within(text, "height", 0.005, 10);
}
double parse_board_height_m(std::string_view text) {
  return parse_length_within(text, "height", 0, 0.5);
}
double parse_block_height_m(std::string_view text) {
  return parse_length_within(text, "height", 0, 0.99);
}
double parse_block_width_m(std::string_view text) {
  return parse_length_within(text, "width", 0.0001, 2);
}

}  // namespace rangeline::calib
