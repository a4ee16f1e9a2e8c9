#include "calib/files/camera_distortion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace rangeline::calib {
namespace {

bool contains_any(const std::string& text, KeyNames parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

/// Whether any key names a fisheye model. Throws an Error if a key names an unsupported model.
/// Unknown values are ignored, because such keys may also hold the camera's make.
bool any_key_says_fisheye(const CameraKeys& keys) {
  bool fisheye = false;
  for (const KeyValue& entry : keys.all()) {
    const std::string key = normalised_key(entry.key);
    if (key == "xi" && entry.words.size() == 1 && number_or(&entry, 0) != 0)
      throw Error("it has an xi: omnidirectional lenses are not supported");
    if (!key.ends_with("model") && !key.ends_with("type") && key != "lens" && key != "projection")
      continue;
    std::string model;
    for (const std::string& word : entry.words) model += normalised_key(word);
    if (contains_any(model, {"omni", "equirect", "sphere", "scaramuzza", "division", "inverse",
                             "ftheta", "fisheye624"}) ||
        std::ranges::count(KeyNames{"mei", "ds", "ucm", "eucm", "fov"}, model) > 0) {
      throw Error(
          fmt::format("{}: '{}' is not supported. Calibrate the lens as plumb_bob or equidistant, "
                      "or leave out --camera",
                      entry.key, abridged(entry.words[0])));
    }
    fisheye |= contains_any(model, {"fisheye", "equi", "kannala"}) || model == "kb4";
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
    keys.refuse_misspellings_of({"distortion_model"});
    return false;
  }
  constexpr std::array<std::string_view, 7> models{
      "plumb_bob", "rational_polynomial", "radtan",           "none",
      "pinhole",   "brown_conrady",       "radial-tangential"};
  in_context(entry->key, [&] { return parse_choice(entry->words[0], models); });
  return false;
}

/// Throws an Error if some unknown key seems to hold distortion coefficients, which must not be
/// silently ignored.
void refuse_unread_distortion(const CameraKeys& keys) {
  for (const KeyValue& entry : keys.all()) {
    const std::string name = normalised_key(entry.parent) + " " + normalised_key(entry.key);
    const bool named_so = (contains_any(name, {"dist", "radial", "tangent", "coef"}) &&
                           !contains_any(name, {"distance"})) ||
                          std::ranges::count(KeyNames{"kc", "k2", "k3", "p1", "p2", "kappa"},
                                             normalised_key(entry.key)) > 0;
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

/// Returns the distortion coefficients in OpenCV's order, or none if the file has none.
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
    keys.refuse_misspellings_of(
        {"distortion_coefficients", "dist_coeffs", "distCoeffs", "distortion"});
    refuse_unread_distortion(keys);
    return {};
  }
  std::vector<double> coefficients;
  const KeyNames pinhole_names{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
  const KeyNames fisheye_names{"k1", "k2", "k3", "k4"};
  // In most programs, k1 to k4 without p1 and p2 mean a fisheye.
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

}  // namespace

bool read_distortion(const CameraKeys& keys, Lens& lens) {
  const bool fisheye = says_fisheye(keys);
  const std::vector<double> coefficients = coefficients_in(keys, fisheye);
  set_distortion(lens, coefficients, fisheye);
  return !coefficients.empty();
}

}  // namespace rangeline::calib
