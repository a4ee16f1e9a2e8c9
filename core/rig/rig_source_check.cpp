// Checks that a rig may be used with the frames of a source.
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/rig/rig_check.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// The frame sizes that cameras commonly deliver, in landscape.
constexpr std::array<Size, 27> common_sizes{
    {{160, 120},  {176, 144},   {320, 180},   {320, 240},   {352, 288},   {424, 240},  {640, 360},
     {640, 400},  {640, 480},   {720, 480},   {720, 576},   {800, 600},   {848, 480},  {960, 540},
     {960, 720},  {1024, 576},  {1024, 768},  {1280, 720},  {1280, 800},  {1280, 960}, {1280, 1024},
     {1600, 900}, {1600, 1200}, {1920, 1080}, {1920, 1200}, {2560, 1440}, {3840, 2160}}};

/// Returns the principal point's offset from the frame's centre: the greater of its horizontal
/// offset as a fraction of the width, and its vertical offset as a fraction of the height.
double off_centre(const Lens& lens, Size size) {
  return std::max(std::abs(lens.cx_px / size.width - 0.5),
                  std::abs(lens.cy_px / size.height - 0.5));
}

}  // namespace

bool is_centred_in(const Lens& lens, Size frame_size) {
  // A real lens's principal point often lies 3% off the centre, but hardly ever 15%.
  constexpr double usual_offset = 0.03;
  constexpr double max_offset = 0.15;
  const double offset = off_centre(lens, frame_size);
  const auto fits_better = [&](Size other) {
    if (frame_size.height > frame_size.width) std::swap(other.width, other.height);
    return off_centre(lens, other) < offset;
  };
  return offset <= usual_offset ||
         (offset <= max_offset && std::ranges::none_of(common_sizes, fits_better));
}

void FrameSizeLock::check(const Rig& rig, Size frame_size, std::string_view rig_name,
                          std::string_view source_name) {
  check_frame_size(rig, frame_size, rig_name, source_name);
  if (!rig.calibrated() || rig.image_size) return;
  if (!size_ || rig.lens != lens_ || rig.angular != angular_) {
    size_ = frame_size;
    lens_ = rig.lens;
    angular_ = rig.angular;
  }
  if (size_ == frame_size) return;
  throw Error(std::string(rig_name) + " has ranged frames of " + to_text(*size_) + ", but " +
              std::string(source_name) + " now delivers " + to_text(frame_size) +
              ".\nAdd the calibrated size to the rig, as image_width and image_height.");
}

void refuse_practice_rig(const Rig& rig, std::string_view rig_name, std::string_view source_name) {
  if (!rig.practice) return;
  throw Error(std::string(rig_name) +
              " was calibrated on the simulator, for practice, and would give wrong ranges on " +
              std::string(source_name) + ".\nCalibrate on the real camera.");
}

void check_frame_size(const Rig& rig, Size frame_size, std::string_view rig_name,
                      std::string_view source_name) {
  if (!rig.calibrated() || rig.image_size == frame_size) return;
  if (!rig.image_size) {
    if (!rig.lens || is_centred_in(*rig.lens, frame_size)) return;
    throw Error(std::string(rig_name) + " has its lens's centre at (" +
                to_text(std::round(rig.lens->cx_px)) + ", " + to_text(std::round(rig.lens->cy_px)) +
                "), which does not fit the " + to_text(frame_size) + " that " +
                std::string(source_name) +
                " delivers.\nUse frames of the calibrated size, and add that size to the rig "
                "as image_width and image_height.");
  }
  if (*rig.image_size == Size{frame_size.height, frame_size.width}) {
    throw Error(std::string(rig_name) + " was calibrated at " + to_text(*rig.image_size) +
                ", but " + std::string(source_name) + " delivers " + to_text(frame_size) +
                ".\nIf an EXIF or video tag has rotated the picture, give --orientation stored.");
  }
  throw Error(
      std::string(rig_name) + " was calibrated at " + to_text(*rig.image_size) + ", but " +
      std::string(source_name) + " delivers " + to_text(frame_size) +
      ".\nUse frames of that size (a camera takes --size " + to_text(*rig.image_size) +
      "), or calibrate at the new size." +
      (rig.image_size->width * frame_size.height == frame_size.width * rig.image_size->height
           ? " If both sizes show the same view, without cropping, give --scaled " +
                 to_text(frame_size) + "."
           : ""));
}

}  // namespace rangeline
