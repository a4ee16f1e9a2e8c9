#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/measuring.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

enum class DistortionModel { plumb_bob, rational_polynomial, equidistant };

/// A camera's intrinsics, as OpenCV and ROS define them.
struct Lens {
  double fx_px = 0;
  double fy_px = 0;
  double cx_px = 0;
  double cy_px = 0;
  DistortionModel model = DistortionModel::plumb_bob;
  /// k1 k2 p1 p2 k3 k4 k5 k6, or k1 k2 k3 k4 for `equidistant`; the unused ones are 0.
  std::array<double, 8> distortion{};
  friend bool operator==(const Lens&, const Lens&) = default;
};

/// The sheet of light: normal · p = distance_m, in the optical frame (right, down, forward).
struct LaserPlane {
  std::array<double, 3> normal{};
  double distance_m = 0;
  /// What calibration leaves uncertain: the covariance of normal / distance_m, by rows, in 1/m².
  std::array<double, 9> covariance{};
  /// Blocks give true heights, but leave ranges and lengths along the stripe open by these shares.
  double range_error = 0;
  double width_error = 0;
  /// A line that is drawn as an arc leaves the plane: normal · p = distance_m + bow · s² / z, where
  /// s is how far p lies to the side of the optical axis, along the stripe.
  double bow = 0;
  friend bool operator==(const LaserPlane&, const LaserPlane&) = default;
};

enum class Direction { up, down, left, right };

/// z = baseline / tan(rad_per_px · p + offset_rad) + offset, where p counts pixels from `zero_px`
/// in the direction `nearer_is`. It needs no lens.
struct AngularModel {
  struct Fit {
    double rad_per_px = 0;
    double offset_rad = 0;
    /// The covariance of (rad_per_px, offset_rad), by rows.
    std::array<double, 4> covariance{};
    friend bool operator==(const Fit&, const Fit&) = default;
  };
  double baseline_m = 0;
  double offset_m = 0;
  double zero_px = 0;
  Direction nearer_is = Direction::up;
  /// One or two. The first holds beyond the p at which they agree, the second short of it.
  std::vector<Fit> fits;
  /// Where the focal length is only a guess: its standard deviation, as a share. Ranges then count
  /// within the sheet of light, as a tape does, and so depend on the guess only towards the sides.
  double focal_error = 0;
  /// What the stripe's slant and bend add to p: the sum over i from 1 to 4 of sⁱ (aᵢ + bᵢ p / h),
  /// with a₁ to a₄ and then b₁ to b₄. h is half the stripe's side of the frame, and s is the
  /// distance from the middle in those.
  std::array<double, 8> sides_px{};
  double sides_error_px = 0;  ///< What that leaves uncertain at the ends. 0 if nobody measured it.
  friend bool operator==(const AngularModel&, const AngularModel&) = default;
};

/// The camera's pose on its robot, whose frame is x forward, y left, z up from the ground. With
/// all angles 0 the camera is upright and looks forward; a positive pitch looks down.
struct Mounting {
  double x_m = 0;
  double y_m = 0;
  double height_m = 0;
  double roll_deg = 0;
  double pitch_deg = 0;
  double yaw_deg = 0;
  friend bool operator==(const Mounting&, const Mounting&) = default;
};

/// What to ask of a camera, and how to read files. What is left out is chosen when they open.
struct CameraSettings {
  std::optional<Size> size;
  std::optional<double> frames_per_s;
  std::optional<std::string> pixel_format;      ///< "yuyv", "mjpeg", ...
  std::map<std::string, std::string> controls;  ///< Values by name, as `devices` lists them.
  std::optional<int> bit_depth;   ///< How many of the low bits of 16-bit samples are in use.
  std::optional<bool> as_stored;  ///< Whether to ignore EXIF and video tags that turn a picture.
  /// As --strobe takes it: "off", "external", "serial:DEVICE:dtr" or "gpio:CHIP:LINE".
  std::optional<std::string> strobe;
  std::optional<std::string> exposure;  ///< "camera", "auto" or milliseconds.
  /// What `strobe` was when it was read from a rig file. A file may come from anyone, so while
  /// `strobe` is still this, its texts are sent only if they are a known controller's. Reset it to
  /// trust the file.
  std::optional<std::string> strobe_from_file;

  /// Compares the settings, and not where they came from.
  friend bool operator==(const CameraSettings& a, const CameraSettings& b) {
    const auto settings = [](const CameraSettings& c) {
      return std::tie(c.size, c.frames_per_s, c.pixel_format, c.controls, c.bit_depth, c.as_stored,
                      c.strobe, c.exposure);
    };
    return settings(a) == settings(b);
  }
};

/// One set-up of camera and laser. Every part is optional: an empty rig gives pixel positions.
struct Rig {
  std::optional<Size> image_size;  ///< The frame size that the geometry holds for.
  std::optional<Lens> lens;
  std::optional<LaserPlane> laser_plane;  ///< Needs `lens`.
  std::optional<AngularModel> angular;    ///< In place of `laser_plane`.
  std::optional<Mounting> mounting;
  Settings settings;
  CameraSettings camera;
  Measuring measuring;
  /// It was calibrated on the simulator, so it is refused for a camera or a stream.
  bool practice = false;

  /// Whether the rig gives distances.
  [[nodiscard]] bool calibrated() const { return laser_plane || angular; }

  friend bool operator==(const Rig&, const Rig&) = default;
};

/// Reads a rig file. Throws Error with the file's name and the cause.
Rig load_rig(const std::filesystem::path& path, const Warn& warn = print_warning);

/// Writes a rig file atomically. Keys in an existing file that rangeline does not know are kept.
void save_rig(const Rig& rig, const std::filesystem::path& path);

/// The rig for frames of another size that show the same view: scaled, and not cropped. Throws an
/// Error if the rig has no size, or one of another shape.
Rig scaled_rig(Rig rig, Size size);

}  // namespace rangeline
