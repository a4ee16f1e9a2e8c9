#include "core/rig/rig_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/settings/lighting.hpp"
#include "core/settings/setting_table.hpp"
#include "core/settings/tool_text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Written so that NaN fails too.
void require_within(std::string_view key, double value, double min, double max) {
  if (value >= min && value <= max) return;
  throw Error(std::string(key) + " is " + to_text(value) + ", but must be from " + to_text(min) +
              " to " + to_text(max));
}

void require_covariance(std::string_view key, std::span<const double> values, std::size_t side) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    require_within(key, values[i], i % (side + 1) == 0 ? 0 : -1e9, 1e9);
  }
}

void check_lens(const Lens& lens, const std::optional<Size>& image_size) {
  require_within("camera_matrix: fx", lens.fx_px, 1, 1e7);
  require_within("camera_matrix: fy", lens.fy_px, 1, 1e7);
  // A cropped or tilted sensor may have its principal point outside the frame, but not far.
  const Size size = image_size.value_or(Size{100'000, 100'000});
  require_within("camera_matrix: cx", lens.cx_px, -2.0 * size.width, 3.0 * size.width);
  require_within("camera_matrix: cy", lens.cy_px, -2.0 * size.height, 3.0 * size.height);
  for (const double k : lens.distortion) require_within("distortion_coefficients", k, -1e6, 1e6);
}

void check_plane(const LaserPlane& plane) {
  const auto [x, y, z] = plane.normal;
  const double length = std::hypot(x, y, z);
  // A normal of another length leaves open whether distance_m was scaled with it.
  if (!(std::abs(length - 1) <= 0.02)) {
    throw Error("laser_plane: normal has length " + to_text(std::round(length * 1e4) / 1e4) +
                ", but must have length 1");
  }
  if (!(std::abs(plane.distance_m) >= 1e-5 && std::abs(plane.distance_m) <= 100)) {
    throw Error("laser_plane: distance_m is " + to_text(plane.distance_m) +
                ", but the plane must pass the lens at 0.00001 to 100 m");
  }
  if (std::hypot(x, y) < 1e-3) {
    throw Error(
        "laser_plane: normal points along the optical axis, so range cannot move the stripe");
  }
  require_within("laser_plane: bow", plane.bow, -1, 1);
  require_covariance("laser_plane: covariance", plane.covariance, 3);
  require_within("laser_plane: range_error", plane.range_error, 0, 10);
  require_within("laser_plane: width_error", plane.width_error, 0, 10);
}

void check_angular(const AngularModel& model) {
  require_within("angular: baseline_m", model.baseline_m, 1e-5, 100);
  require_within("angular: offset_m", model.offset_m, -100, 100);
  require_within("angular: zero_px", model.zero_px, -1e6, 1e6);
  require_within("angular: focal_error", model.focal_error, 0, 10);
  require_within("angular: sides_error_px", model.sides_error_px, 0, 1e4);
  for (const double term : model.sides_px) require_within("angular: sides_px", term, -1e4, 1e4);
  if (model.fits.empty() || model.fits.size() > 2) {
    throw Error("angular: fits has " + std::to_string(model.fits.size()) +
                " entries, but needs one or two");
  }
  for (const AngularModel::Fit& fit : model.fits) {
    require_within("angular: rad_per_px", fit.rad_per_px, 1e-8, 0.1);
    require_within("angular: offset_rad", fit.offset_rad, -3.2, 3.2);
    require_covariance("angular: covariance", fit.covariance, 2);
  }
}

void check_mounting(const Mounting& mounting) {
  require_within("mounting: x_m", mounting.x_m, -1000, 1000);
  require_within("mounting: y_m", mounting.y_m, -1000, 1000);
  require_within("mounting: height_m", mounting.height_m, -1000, 1000);
  require_within("mounting: roll_deg", mounting.roll_deg, -360, 360);
  require_within("mounting: pitch_deg", mounting.pitch_deg, -360, 360);
  require_within("mounting: yaw_deg", mounting.yaw_deg, -360, 360);
}

/// Values that a program put in directly meet the same rules as typed ones.
void check_settings(const Settings& settings) {
  Settings scratch;
  for (const SettingSpec& spec : setting_specs()) scratch.set(spec.name, spec.get(settings));
}

/// The frame sizes that cameras commonly deliver, in landscape.
constexpr std::array<Size, 27> common_sizes{
    {{160, 120},  {176, 144},   {320, 180},   {320, 240},   {352, 288},   {424, 240},  {640, 360},
     {640, 400},  {640, 480},   {720, 480},   {720, 576},   {800, 600},   {848, 480},  {960, 540},
     {960, 720},  {1024, 576},  {1024, 768},  {1280, 720},  {1280, 800},  {1280, 960}, {1280, 1024},
     {1600, 900}, {1600, 1200}, {1920, 1080}, {1920, 1200}, {2560, 1440}, {3840, 2160}}};

/// How far the lens's centre lies from the middle of a frame, as a share of the frame's side.
double off_centre(const Lens& lens, Size size) {
  return std::max(std::abs(lens.cx_px / size.width - 0.5),
                  std::abs(lens.cy_px / size.height - 0.5));
}

}  // namespace

void check_rig(const Rig& rig) {
  if (rig.image_size) check_size(*rig.image_size);
  if (rig.lens) check_lens(*rig.lens, rig.image_size);
  if (rig.laser_plane && rig.angular)
    throw Error("laser_plane and angular are both given: keep one");
  if (rig.laser_plane && !rig.lens)
    throw Error("laser_plane needs a camera_matrix, which is missing");
  if (rig.laser_plane) check_plane(*rig.laser_plane);
  if (rig.angular) check_angular(*rig.angular);
  if (rig.mounting) check_mounting(*rig.mounting);
  check_settings(rig.settings);
  check_measuring(rig.measuring);
  in_context("camera: strobe", [&] { strobe_of(rig.camera); });
  in_context("camera: exposure", [&] { exposure_of(rig.camera); });
  if (rig.settings.guard_m && !rig.calibrated())
    throw Error(
        "guard needs distances: give a calibrated rig, or make one with 'rangeline calibrate'");
  if (rig.mounting) return;
  for (const char* name : {"height", "drop", "coordinates"}) {
    if (rig.settings.get(name) == Settings{}.get(name)) continue;
    throw Error(std::string(name) +
                " needs the camera's pose: add `mounting: {height_m: ..., pitch_deg: ...}` to the "
                "rig, or use 'rangeline calibrate floor'");
  }
}

bool is_centred_in(const Lens& lens, Size frame_size) {
  // The centre of a real lens often lies 3% off the middle, and hardly ever 15%.
  constexpr double usual_share = 0.03;
  constexpr double largest_share = 0.15;
  const double own = off_centre(lens, frame_size);
  const auto fits_better = [&](Size other) {
    if (frame_size.height > frame_size.width) std::swap(other.width, other.height);
    return off_centre(lens, other) < own;
  };
  return own <= usual_share ||
         (own <= largest_share && std::ranges::none_of(common_sizes, fits_better));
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
              ".\nAdd the size that it was calibrated at to it, as image_width and image_height.");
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
                " delivers.\nUse frames of the size that it was calibrated at, and add that to it "
                "as image_width and image_height.");
  }
  if (*rig.image_size == Size{frame_size.height, frame_size.width}) {
    throw Error(std::string(rig_name) + " was calibrated at " + to_text(*rig.image_size) +
                ", but " + std::string(source_name) + " delivers " + to_text(frame_size) +
                ".\nIf an EXIF or rotation tag has turned it, --orientation stored ignores that.");
  }
  throw Error(
      std::string(rig_name) + " was calibrated at " + to_text(*rig.image_size) + ", but " +
      std::string(source_name) + " delivers " + to_text(frame_size) +
      ".\nUse frames of that size (a camera takes --size " + to_text(*rig.image_size) +
      "), or calibrate at this one." +
      (rig.image_size->width * frame_size.height == frame_size.width * rig.image_size->height
           ? " If it shows the same view, and no crop of it, give --scaled " + to_text(frame_size) +
                 "."
           : ""));
}

}  // namespace rangeline
