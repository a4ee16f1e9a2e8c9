#include "core/files/rig_keys.hpp"

#include "core/ranging/setting_table.hpp"

namespace rangeline {

std::vector<std::string_view> rig_keys(std::string_view section) {
  if (section.empty()) {
    return {"rangeline_rig",
            "image_width",
            "image_height",
            "camera_name",
            "camera_matrix",
            "distortion_model",
            "distortion_coefficients",
            "rectification_matrix",
            "projection_matrix",
            "laser_plane",
            "angular",
            "mounting",
            "detection",
            "camera"};
  }
  if (section.ends_with("_matrix") || section == "distortion_coefficients") {
    return {"rows", "cols", "data"};
  }
  if (section == "laser_plane") return {"normal", "distance_m", "covariance"};
  if (section == "angular") return {"baseline_m", "offset_m", "zero_px", "nearer_is", "fits"};
  if (section == "fits") return {"rad_per_px", "offset_rad", "covariance"};
  if (section == "mounting") return {"x_m", "y_m", "height_m", "roll_deg", "pitch_deg", "yaw_deg"};
  if (section == "camera") return {"size", "fps", "pixel_format", "controls"};
  if (section == "lines") return {"fan", "degrees", "axis"};

  std::vector<std::string_view> keys;
  const bool one_detector = section == "stripe" || section == "classic";
  if (section == "detection") keys = {"stripe", "classic"};
  for (const SettingSpec& spec : setting_specs()) {
    if (section == "detection" || (one_detector && spec.per_detector)) keys.push_back(spec.name);
  }
  return keys;
}

}  // namespace rangeline
