#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/pipeline/pipeline_options.hpp"
#include "core/sources/frame_source.hpp"

namespace rangeline {

/// Lays the options over the rig file, and both over whatever set-up a source brings.
class SetupLayers {
 public:
  /// Reads the rig file and the background, once. Throws Error.
  explicit SetupLayers(const PipelineOptions& options);

  /// What to ask of a camera.
  [[nodiscard]] CameraSettings camera() const { return camera_request(over_defaults_); }

  /// The set-up for frames that came with `own`, which may be null. It is the same pointer for as
  /// long as `own` is. Throws Error if the layers add up to an impossible rig.
  std::shared_ptr<const Setup> over(const std::shared_ptr<const Setup>& own);

 private:
  [[nodiscard]] Rig rig_over(const Rig& base, const Warn& warn) const;

  PipelineOptions options_;
  std::string rig_text_;
  std::optional<Frame> background_;
  Rig over_defaults_;
  std::shared_ptr<const Setup> own_;
  std::shared_ptr<const Setup> layered_;
};

}  // namespace rangeline
