#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "rangeline/rig.hpp"

namespace rangeline::ui {

/// The rig being edited: its history, its file, and whether it differs from what was saved.
class RigDocument {
 public:
  explicit RigDocument(const Rig& rig, std::optional<std::filesystem::path> file = {})
      : rig_(rig), saved_(rig), file_(std::move(file)) {}

  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] const std::optional<std::filesystem::path>& file() const { return file_; }
  [[nodiscard]] bool unsaved() const { return rig_ != saved_; }

  /// All edits up to the next settle() are undone as one, so that a drag is a single step.
  void edit(const Rig& rig);
  void settle() { editing_ = false; }

  /// The camera's settings mirror a device, so undoing leaves them alone.
  void set_camera(const CameraSettings& camera) { rig_.camera = camera; }

  [[nodiscard]] bool can_undo() const { return !past_.empty(); }
  [[nodiscard]] bool can_redo() const { return !future_.empty(); }
  void undo() { travel(past_, future_); }
  void redo() { travel(future_, past_); }

  /// Throws Error, and then nothing has changed.
  void save_as(const std::filesystem::path& file);

 private:
  void travel(std::vector<Rig>& from, std::vector<Rig>& to);

  Rig rig_;
  Rig saved_;
  std::optional<std::filesystem::path> file_;
  std::vector<Rig> past_;
  std::vector<Rig> future_;
  bool editing_ = false;
};

}  // namespace rangeline::ui
