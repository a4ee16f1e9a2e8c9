#include "core/pipeline/setup_layers.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/media/picture.hpp"
#include "core/pipeline/shot_poser.hpp"
#include "core/poses/rig_motion.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline {

SetupLayers::SetupLayers(const PipelineOptions& options) : options_(options) {
  for (const auto& [name, text] : options.settings)
    setting_spec(split_setting_name(name).second);  // It throws for a misspelt name.
  check_pose_options(options);
  if (options.rig_file) rig_text_ = read_text_file(*options.rig_file);
  over_defaults_ = rig_over({}, options.warn);
  if (options.background) background_ = read_picture(*options.background, {}, camera());
}

SourceOptions SetupLayers::source_options() const {
  Rig rig = over_defaults_;
  if (!rig.lasers.empty()) set_own_settings_of_lasers(rig);
  return source_options_for(rig);
}

SharedSetup SetupLayers::over(const SharedSetup& own) {
  if (layered_ && own == own_) return layered_;
  Setup setup = own ? *own : Setup{};
  // The constructor has given the rig file's warnings already.
  setup.rig = own ? rig_over(own->rig, [](const std::string&) {}) : over_defaults_;
  set_own_settings_of_lasers(setup.rig);
  setup.rig =
      in_context("--only", [&] { return with_only_lasers(setup.rig, options_.only_lasers); });
  setup.rig.motion = motion_with_options(setup.rig, options_);
  if (background_) setup.background = background_;
  if (measuring_) {
    measuring_->zero = setup.rig.measuring.zero;
    setup.rig.measuring = *measuring_;
  }
  try {
    check_rig(setup.rig);
  } catch (const Error& error) {
    if (!options_.rig_file) throw;
    throw Error(fmt::format("{}: {}", options_.rig_file->string(), error.what()));
  }
  own_ = own;
  layered_ = std::make_shared<const Setup>(std::move(setup));
  return layered_;
}

void SetupLayers::set_measuring(const Measuring& measuring) {
  measuring_ = measuring;
  layered_ = nullptr;
}

void SetupLayers::set_own_settings_of_lasers(Rig& rig) const {
  for (const SettingSpec& spec : setting_specs()) {
    for (const auto& [name, text] : options_.settings) {
      const auto [laser, setting] = split_setting_name(name);
      if (!laser.empty() && setting == spec.name) rig.set(name, text);
    }
  }
}

Rig SetupLayers::rig_over(const Rig& base, const Warn& warn) const {
  Rig rig = options_.rig_file ? overlay_rig_text(rig_text_, options_.rig_file->string(), base, warn)
                              : base;
  if (options_.rig) rig = laid_over(*options_.rig, rig);
  // If the user gave no rig, there is nothing to scale until the source has brought its own.
  if (options_.scaled_to && (options_.rig_file || rig.image_size))
    rig = in_context("--scaled", [&] { return scaled_rig(rig, *options_.scaled_to); });
  // The table's order puts `detector` before the thresholds that belong to a detector.
  for (const SettingSpec& spec : setting_specs()) {
    const auto given = options_.settings.find(std::string(spec.name));
    if (given != options_.settings.end()) rig.set(spec.name, given->second);
  }
  rig.camera = laid_over(options_.camera, rig.camera);
  return rig;
}

}  // namespace rangeline
