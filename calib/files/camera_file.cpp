#include <fmt/format.h>

#include <algorithm>

#include "calib/files/files.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/sensor_window.hpp"

namespace rangeline::calib {
namespace {

using Names = std::initializer_list<std::string_view>;

/// One spelling for camera_matrix, cameraMatrix and Camera_Matrix, and for fx and Camera.fx.
std::string plain_key(std::string_view key) {
  std::string plain = to_lower(key.substr(key.rfind('.') + 1));
  std::erase_if(plain, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return plain;
}

std::vector<double> numbers_of(const KeyValue& entry, std::initializer_list<std::size_t> counts) {
  std::vector<double> numbers;
  for (const std::string& word : entry.words)
    numbers.push_back(in_context(entry.key, [&] { return parse_number(word); }));
  if (std::ranges::count(counts, numbers.size()) == 0) {
    std::string allowed;
    for (const std::size_t count : counts)
      allowed += fmt::format("{}{}", allowed.empty() ? "" : " or ", count);
    throw Error(fmt::format("{} has {} numbers, but needs {}", entry.key, numbers.size(), allowed));
  }
  return numbers;
}

class CameraKeys {
 public:
  explicit CameraKeys(std::vector<KeyValue> keys) : keys_(std::move(keys)) {}

  /// The entry with the first of these names that the file gives a value. A `roi` has a size of its
  /// own.
  [[nodiscard]] const KeyValue* find(Names names, bool in_roi = false) const {
    for (const std::string_view name : names) {
      const std::string wanted = plain_key(name);
      for (const KeyValue& entry : keys_) {
        if (!entry.words.empty() && plain_key(entry.key) == wanted &&
            (plain_key(entry.parent) == "roi") == in_roi)
          return &entry;
      }
    }
    return nullptr;
  }

  [[nodiscard]] const std::vector<KeyValue>& all() const { return keys_; }

  /// Throws an Error if the file has another entry like this one, with other values.
  void refuse_rivals_of(const KeyValue& entry) const {
    std::string name = plain_key(entry.key);
    const std::string second = name.ends_with('1') ? name.substr(0, name.size() - 1) + '2' : name;
    for (const KeyValue& other : keys_) {
      const std::string key = plain_key(other.key);
      if ((key != name && key != second) || other.words.size() != entry.words.size() ||
          other.words == entry.words)
        continue;
      throw Error(fmt::format("it holds more than one camera, in '{}' and '{}'. Keep one of them",
                              trim(entry.parent + " " + entry.key),
                              trim(other.parent + " " + other.key)));
    }
  }

  /// As find(), but if the name is there without numbers, a slip for a matrix's `data` is refused.
  [[nodiscard]] const KeyValue* find_matrix(Names names) const {
    if (const KeyValue* entry = find(names)) return entry;
    for (const KeyValue& entry : keys_) {
      if (std::ranges::count(names, plain_key(entry.key), plain_key) == 0) continue;
      refuse_slips_for({"data"});
      break;
    }
    return nullptr;
  }

  /// The single number of an entry that must be there.
  [[nodiscard]] double number(Names names) const {
    const KeyValue* entry = find(names);
    if (entry == nullptr) throw Error(fmt::format("{} is missing", *names.begin()));
    return numbers_of(*entry, {1}).front();
  }

  /// Throws an Error if some key, though not one of these, looks like a slip for one.
  void refuse_slips_for(Names names) const {
    for (const KeyValue& entry : keys_) {
      const auto meant = nearest_word(entry.key, names);
      if (meant && plain_key(*meant) != plain_key(entry.key)) {
        throw Error(
            fmt::format("'{}' is not a known key.{}", entry.key, did_you_mean(entry.key, names)));
      }
    }
  }

 private:
  std::vector<KeyValue> keys_;
};

double number_or(const KeyValue* entry, double otherwise) {
  return entry == nullptr ? otherwise : numbers_of(*entry, {1}).front();
}

/// MATLAB counts pixels from 1, and gives a picture's height before its width.
bool is_matlab(const CameraKeys& keys) {
  return std::ranges::any_of(keys.all(), [](const KeyValue& entry) {
    return entry.key == "RadialDistortion" || entry.key == "IntrinsicMatrix" ||
           entry.key == "PrincipalPoint";
  });
}

Lens pinhole_in(const CameraKeys& keys) {
  if (const KeyValue* entry =
          keys.find_matrix({"camera_matrix", "intrinsic_matrix", "intrinsics", "intrinsic", "K",
                            "M", "mtx", "cam_matrix", "M1"})) {
    keys.refuse_rivals_of(*entry);
    std::vector<double> m = numbers_of(*entry, {9, 4});
    if (m.size() == 4) return {m[0], m[1], m[2], m[3]};
    if (m[6] != 0 || m[7] != 0)
      m = {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};  // By columns.
    if (m[8] == 1 && m[6] == 0 && m[7] == 0 && m[3] == 0 &&
        std::abs(m[1]) <= 0.005 * std::abs(m[0]))
      return {m[0], m[4], m[2], m[5]};
    throw Error(fmt::format("{} is not of the form [fx, 0, cx, 0, fy, cy, 0, 0, 1]", entry->key));
  }
  if (const KeyValue* centre = keys.find({"principal_point"});
      centre != nullptr && keys.find({"focal_length"}) != nullptr) {
    keys.refuse_rivals_of(*centre);
    const std::vector<double> focal = numbers_of(*keys.find({"focal_length"}), {2, 1});
    const std::vector<double> at = numbers_of(*centre, {2});
    return {focal.front(), focal.back(), at[0], at[1]};
  }
  const KeyValue* const any = keys.find({"fx", "fu", "fy", "cx", "cy"});
  if (any == nullptr) {
    keys.refuse_slips_for({"camera_matrix", "cameraMatrix", "intrinsics"});
    throw Error("there is no camera_matrix (nor K, M, intrinsic, or fx, fy, cx and cy)");
  }
  keys.refuse_rivals_of(*any);
  return {keys.number({"fx", "fu"}), keys.number({"fy", "fv"}),
          keys.number({"cx", "ppx", "u0", "cu"}), keys.number({"cy", "ppy", "v0", "cv"})};
}

bool holds_any(const std::string& text, Names parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

/// Programs name the lens's model under many keys, which may also hold a camera's make.
bool any_key_says_fisheye(const CameraKeys& keys) {
  bool fisheye = false;
  for (const KeyValue& entry : keys.all()) {
    const std::string key = plain_key(entry.key);
    if (key == "xi" && entry.words.size() == 1 && number_or(&entry, 0) != 0)
      throw Error("it has an xi: omnidirectional lenses are not supported");
    if (!key.ends_with("model") && !key.ends_with("type") && key != "lens" && key != "projection")
      continue;
    std::string model;
    for (const std::string& word : entry.words) model += plain_key(word);
    if (holds_any(model, {"omni", "equirect", "sphere", "scaramuzza", "division", "inverse",
                          "ftheta", "fisheye624"}) ||
        std::ranges::count(Names{"mei", "ds", "ucm", "eucm", "fov"}, model) > 0) {
      throw Error(
          fmt::format("{}: '{}' is not supported. Calibrate the lens as plumb_bob or equidistant, "
                      "or leave out --camera",
                      entry.key, abridged(entry.words[0])));
    }
    fisheye |= holds_any(model, {"fisheye", "equi", "kannala"}) || model == "kb4";
  }
  return fisheye;
}

bool says_fisheye(const CameraKeys& keys) {
  // OpenCV's sample program writes a flag, where others name the model.
  const KeyValue* flag = keys.find({"fisheye_model", "fisheye", "is_fisheye", "use_fisheye"});
  if (flag != nullptr && (flag->words[0] == "1" || to_lower(flag->words[0]) == "true")) return true;
  if (any_key_says_fisheye(keys)) return true;
  const KeyValue* entry = keys.find({"distortion_model", "Camera.type"});
  if (entry == nullptr) {
    keys.refuse_slips_for({"distortion_model"});
    return false;
  }
  constexpr std::array<std::string_view, 7> models{
      "plumb_bob", "rational_polynomial", "radtan",           "none",
      "pinhole",   "brown_conrady",       "radial-tangential"};
  in_context(entry->key, [&] { return parse_choice(entry->words[0], models); });
  return false;
}

void refuse_unread_distortion(const CameraKeys& keys) {
  for (const KeyValue& entry : keys.all()) {
    const std::string name = plain_key(entry.parent) + " " + plain_key(entry.key);
    const bool named_so =
        (holds_any(name, {"dist", "radial", "tangent", "coef"}) &&
         !holds_any(name, {"distance"})) ||
        std::ranges::count(Names{"kc", "k2", "k3", "p1", "p2", "kappa"}, plain_key(entry.key)) > 0;
    const bool has_terms = std::ranges::any_of(entry.words, [](const std::string& word) {
      const double value = std::strtod(word.c_str(), nullptr);
      return std::isfinite(value) && value != std::round(value);
    });
    if (named_so && has_terms && entry.words.size() != 9) {
      throw Error(
          fmt::format("'{}' seems to hold a distortion, in an order that is not known. Write it as "
                      "distortion_coefficients: [k1, k2, p1, p2, k3]",
                      entry.key));
    }
  }
}

/// In OpenCV's order, or none if the file says nothing about distortion.
std::vector<double> coefficients_in(const CameraKeys& keys, bool fisheye) {
  if (const KeyValue* entry =
          keys.find_matrix({"distortion_coefficients", "distortion_coeffs", "dist_coeffs",
                            "dist_coeff", "dist_coefs", "distortion_vector",
                            "distortion_parameters", "distortion", "dist", "coeffs", "D", "D1"})) {
    return numbers_of(*entry, {4, 5, 8, 12, 14});
  }
  if (const KeyValue* entry = keys.find({"radial_distortion"})) {
    const std::vector<double> k = numbers_of(*entry, {2, 3});
    const KeyValue* const tangential = keys.find({"tangential_distortion"});
    const std::vector<double> p =
        tangential == nullptr ? std::vector{0.0, 0.0} : numbers_of(*tangential, {2});
    return {k[0], k[1], p[0], p[1], k.size() > 2 ? k[2] : 0};
  }
  // In a stereo pair's file, K1 is a camera's matrix.
  if (const KeyValue* k1 = keys.find({"k1"}); k1 == nullptr || k1->words.size() != 1) {
    keys.refuse_slips_for({"distortion_coefficients", "dist_coeffs", "distCoeffs", "distortion"});
    refuse_unread_distortion(keys);
    return {};
  }
  std::vector<double> coefficients;
  const Names pinhole_names{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
  const Names fisheye_names{"k1", "k2", "k3", "k4"};
  // Four terms of k without any p are a fisheye's in most programs.
  if (!fisheye && keys.find({"k4"}) != nullptr && keys.find({"p1", "k5"}) == nullptr &&
      keys.number({"k4"}) != 0)
    throw Error(
        "it has k1 to k4 and no p1, as a fisheye does, but does not say so. Add distortion_model: "
        "equidistant, or p1: 0");
  for (const std::string_view name : fisheye ? fisheye_names : pinhole_names) {
    coefficients.push_back(keys.find({name}) == nullptr ? 0 : keys.number({name}));
  }
  return coefficients;
}

void set_distortion(Lens& lens, std::vector<double> coefficients, bool fisheye) {
  while (!coefficients.empty() && coefficients.back() == 0) coefficients.pop_back();
  if (coefficients.size() > (fisheye ? 4 : lens.distortion.size())) {
    throw Error(fmt::format("the distortion has {} terms, but {}", coefficients.size(),
                            fisheye ? "a fisheye has 4" : "8 are supported: no prism and no tilt"));
  }
  std::ranges::copy(coefficients, lens.distortion.begin());
  lens.model = fisheye                   ? DistortionModel::equidistant
               : coefficients.size() > 5 ? DistortionModel::rational_polynomial
                                         : DistortionModel::plumb_bob;
}

std::optional<Size> size_in(const CameraKeys& keys) {
  const auto size = [](double width, double height) {
    constexpr double most = 10.0 * limits::side_px;  // Fits an int, and is still refused.
    return Size{static_cast<int>(std::clamp(width, 0.0, most)),
                static_cast<int>(std::clamp(height, 0.0, most))};
  };
  if (keys.find({"image_width"}) != nullptr && keys.find({"image_height"}) != nullptr) {
    return size(keys.number({"image_width"}), keys.number({"image_height"}));
  }
  // A rig has a stripe's `width` too, as MIN:MAX.
  const KeyValue* width = keys.find({"width"});
  if (width != nullptr && width->words[0].find(':') == std::string::npos &&
      keys.find({"height"}) != nullptr) {
    return size(keys.number({"width"}), keys.number({"height"}));
  }
  if (const KeyValue* entry = keys.find({"image_size", "resolution", "camera_resolution"})) {
    const std::vector<double> sides = numbers_of(*entry, {2});
    return is_matlab(keys) ? size(sides[1], sides[0]) : size(sides[0], sides[1]);
  }
  // A matrix has these too.
  const KeyValue* const columns = keys.find({"cols"});
  if (columns != nullptr && number_or(columns, 0) > 16)
    return size(keys.number({"cols"}), keys.number({"rows"}));
  keys.refuse_slips_for({"image_width", "image_height"});
  return std::nullopt;
}

/// ROS states a lens for the whole sensor. This makes it that of the frames.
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
    const bool fisheye = says_fisheye(keys);
    const std::vector<double> coefficients = coefficients_in(keys, fisheye);
    set_distortion(file.lens, coefficients, fisheye);
    check_rig({.image_size = file.size, .lens = file.lens});
    if (file.lens.fx_px < 30)
      throw Error(fmt::format("a focal length of {:g} is not in pixels", file.lens.fx_px));
    if (coefficients.empty()) {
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
  // An .npz, an .npy or a pickle.
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x93NUMPY") || bytes.starts_with('\x80'))
    refuse_numpy(path.string());
  return parse_camera_file(decode_text(bytes, path.string()), path.string(), warn);
}

}  // namespace rangeline::calib
