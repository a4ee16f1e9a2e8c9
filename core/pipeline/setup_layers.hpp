#pragma once

#include <optional>
#include <string>

#include "core/interfaces/frame_source.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {

/// Lays the options over the rig file, and both over whatever set-up a source brings.
class SetupLayers {
 public:
  /// Reads the rig file and the background, once. Throws Error.
  explicit SetupLayers(const PipelineOptions& options);

  /// What to ask of a camera.
  [[nodiscard]] CameraSettings camera() const { return camera_request(over_defaults_); }
  /// How to open a source for these layers, as far as that is known before it brings its own.
  [[nodiscard]] SourceOptions source_options() const { return source_options_for(over_defaults_); }

  /// The set-up for frames that came with `own`, which may be null. It is the same pointer for as
  /// long as `own` is. Throws Error if the layers add up to an impossible rig.
  SharedSetup over(const SharedSetup& own);

 private:
  [[nodiscard]] Rig rig_over(const Rig& base, const Warn& warn) const;

  PipelineOptions options_;
  std::string rig_text_;
  std::optional<Frame> background_;
  Rig over_defaults_;
  SharedSetup own_;
  SharedSetup layered_;
};

}  // namespace rangeline
