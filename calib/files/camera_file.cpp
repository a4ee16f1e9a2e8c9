// Reads a lens from the camera files of many programs. Each value is looked up under all the names
// that it is known by. A file that could be read in more than one way is refused, because a wrong
// lens would still give plausible ranges.
#include <fmt/format.h>

#include <algorithm>

#include "calib/files/camera_distortion.hpp"
#include "calib/files/camera_keys.hpp"
#include "calib/files/files.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/sensor_window.hpp"

namespace rangeline::calib {
namespace {

/// MATLAB counts pixels from 1, and gives a picture's height before its width.
bool is_matlab(const CameraKeys& keys) {
  return std::ranges::any_of(keys.all(), [](const KeyValue& entry) {
    return entry.key == "RadialDistortion" || entry.key == "IntrinsicMatrix" ||
           entry.key == "PrincipalPoint";
  });
}

/// Reads the focal lengths and the principal point: from a matrix, from two pairs, or from four
/// keys.
Lens pinhole_in(const CameraKeys& keys) {
  if (const KeyValue* entry =
          keys.find_matrix({"camera_matrix", "intrinsic_matrix", "intrinsics", "intrinsic", "K",
                            "M", "mtx", "cam_matrix", "M1"})) {
    keys.refuse_second_camera(*entry);
    std::vector<double> m = numbers_of(*entry, {9, 4});
    if (m.size() == 4) return {m[0], m[1], m[2], m[3]};
    if (m[6] != 0 || m[7] != 0)
      m = {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};  // It was transposed.
    if (m[8] == 1 && m[6] == 0 && m[7] == 0 && m[3] == 0 &&
        std::abs(m[1]) <= 0.005 * std::abs(m[0]))
      return {m[0], m[4], m[2], m[5]};
    throw Error(fmt::format("{} is not of the form [fx, 0, cx, 0, fy, cy, 0, 0, 1]", entry->key));
  }
  if (const KeyValue* centre = keys.find({"principal_point"});
      centre != nullptr && keys.find({"focal_length"}) != nullptr) {
    keys.refuse_second_camera(*centre);
    const std::vector<double> focal = numbers_of(*keys.find({"focal_length"}), {2, 1});
    const std::vector<double> at = numbers_of(*centre, {2});
    return {focal.front(), focal.back(), at[0], at[1]};
  }
  const KeyValue* const any = keys.find({"fx", "fu", "fy", "cx", "cy"});
  if (any == nullptr) {
    keys.refuse_misspellings_of({"camera_matrix", "cameraMatrix", "intrinsics"});
    throw Error("there is no camera_matrix (nor K, M, intrinsic, or fx, fy, cx and cy)");
  }
  keys.refuse_second_camera(*any);
  return {keys.number({"fx", "fu"}), keys.number({"fy", "fv"}),
          keys.number({"cx", "ppx", "u0", "cu"}), keys.number({"cy", "ppy", "v0", "cv"})};
}

std::optional<Size> size_in(const CameraKeys& keys) {
  const auto size = [](double width, double height) {
    constexpr double most = 10.0 * limits::side_px;  // Fits an int, and check_rig() refuses it.
    return Size{static_cast<int>(std::clamp(width, 0.0, most)),
                static_cast<int>(std::clamp(height, 0.0, most))};
  };
  if (keys.find({"image_width"}) != nullptr && keys.find({"image_height"}) != nullptr) {
    return size(keys.number({"image_width"}), keys.number({"image_height"}));
  }
  // A rig file also has a `width`, which is the stripe's and is written as MIN:MAX.
  const KeyValue* width = keys.find({"width"});
  if (width != nullptr && width->words[0].find(':') == std::string::npos &&
      keys.find({"height"}) != nullptr) {
    return size(keys.number({"width"}), keys.number({"height"}));
  }
  if (const KeyValue* entry = keys.find({"image_size", "resolution", "camera_resolution"})) {
    const std::vector<double> sides = numbers_of(*entry, {2});
    return is_matlab(keys) ? size(sides[1], sides[0]) : size(sides[0], sides[1]);
  }
  // A matrix has `cols` and `rows` too, but they are small.
  const KeyValue* const columns = keys.find({"cols"});
  constexpr double most_matrix_columns = 16;
  if (columns != nullptr && number_or(columns, 0) > most_matrix_columns)
    return size(keys.number({"cols"}), keys.number({"rows"}));
  keys.refuse_misspellings_of({"image_width", "image_height"});
  return std::nullopt;
}

/// ROS gives the lens for the whole sensor. This applies its region of interest and its binning, so
/// that the lens and the size are those of the frames.
void apply_sensor_window(const CameraKeys& keys, CameraFile& file) {
  const auto window = [&](std::string_view offset, std::string_view extent,
                          std::string_view binning) {
    return SensorWindow{number_or(keys.find({offset}, true), 0),
                        number_or(keys.find({extent}, true), 0),
                        number_or(keys.find({binning}), 1)};
  };
  crop_and_bin(window("x_offset", "width", "binning_x"), window("y_offset", "height", "binning_y"),
               file.lens, file.size);
}

[[noreturn]] void refuse_numpy(std::string_view origin) {
  throw Error(fmt::format(
      "{} holds NumPy's own arrays, which only Python reads. Export them:\n"
      "  json.dump({{\"K\": mtx.tolist(), \"D\": dist.tolist()}}, open(\"camera.json\", \"w\"))",
      origin));
}

}  // namespace

CameraFile parse_camera_file(const std::string& text, std::string_view origin, const Warn& warn) {
  if (text.find("!!python/object/apply:numpy") != std::string::npos) refuse_numpy(origin);
  const CameraKeys keys(keys_of(text, origin));
  try {
    CameraFile file{std::string(origin), pinhole_in(keys), size_in(keys)};
    if (is_matlab(keys)) {
      file.lens.cx_px -= 1;
      file.lens.cy_px -= 1;
    }
    apply_sensor_window(keys, file);
    const bool has_distortion = read_distortion(keys, file.lens);
    check_rig({.image_size = file.size, .lens = file.lens});
    // A smaller focal length is in millimetres, or is normalised.
    constexpr double least_focal_px = 30;
    if (file.lens.fx_px < least_focal_px)
      throw Error(fmt::format("a focal length of {:g} is not in pixels", file.lens.fx_px));
    if (!has_distortion) {
      warn(fmt::format("{} has no distortion_coefficients: the lens is taken to have none.",
                       origin));
    }
    return file;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", origin, error.what()));
  }
}

CameraFile load_camera_file(const std::filesystem::path& path, const Warn& warn) {
  const std::string bytes = read_file(path, limits::text_file_bytes);
  // These are the signatures of an .npz file, an .npy file and a pickle.
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x93NUMPY") || bytes.starts_with('\x80'))
    refuse_numpy(path.string());
  return parse_camera_file(decode_text(bytes, path.string()), path.string(), warn);
}

}  // namespace rangeline::calib
