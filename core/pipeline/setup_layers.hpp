#pragma once

#include <optional>
#include <string>

#include "core/interfaces/frame_source.hpp"
#include "rangeline/pipeline.hpp"

namespace rangeline {

/// Builds the set-up to range with from its layers, in the order that PipelineOptions describes.
/// The lowest layer is the source's own set-up, which a recording may change at any frame.
class SetupLayers {
 public:
  /// Reads the rig file and the background, once. Throws Error.
  explicit SetupLayers(const PipelineOptions& options);

  /// These two say how to open the source. It is not open yet, so its own set-up plays no part.
  [[nodiscard]] CameraSettings camera() const { return camera_request(over_defaults_); }
  [[nodiscard]] SourceOptions source_options() const;

  /// Lays the options over the source's `own` set-up, which may be null. It returns the same
  /// pointer for as long as `own` stays the same. Throws Error if the result is an impossible rig.
  SharedSetup over(const SharedSetup& own);
  /// Adds a top layer with these tools, average and part settings. The zero is not replaced.
  void set_measuring(const Measuring& measuring);

 private:
  [[nodiscard]] Rig rig_over(const Rig& base, const Warn& warn) const;
  /// Applies settings such as "left.range". That has to wait until the source has brought its
  /// lasers.
  void set_own_settings_of_lasers(Rig& rig) const;

  PipelineOptions options_;
  std::string rig_text_;
  std::optional<Frame> background_;
  std::optional<Measuring> measuring_;
  Rig over_defaults_;    ///< The options laid over an empty rig.
  SharedSetup own_;      ///< The latest argument of over().
  SharedSetup layered_;  ///< The latest result of over().
};

}  // namespace rangeline
