#pragma once

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "app/model/laser_edits.hpp"
#include "core/rig/lasers.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::ui {

/// The rig that is being edited, with its undo history, its file and the version last saved.
class RigDocument {
 public:
  explicit RigDocument(const Rig& rig, std::optional<std::filesystem::path> file = {},
                       UnusedLasers unused = {})
      : rig_(rig), saved_(rig), file_(std::move(file)), unused_(std::move(unused)) {}

  /// The rig without its unused lasers.
  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] const UnusedLasers& unused_lasers() const { return unused_; }
  /// The rig as it is saved, with its unused lasers.
  [[nodiscard]] Rig whole_rig() const { return unused_.restored_to(rig_); }
  [[nodiscard]] const std::optional<std::filesystem::path>& file() const { return file_; }
  [[nodiscard]] const std::optional<Rig>& saved() const { return saved_; }
  [[nodiscard]] bool unsaved() const { return rig_ != saved_; }

  /// Replaces the rig. All edits up to the next end_edit() form one undo step, such as a whole
  /// drag.
  void edit(const Rig& rig) {
    constexpr std::size_t most_steps = 200;
    if (rig == rig_) return;
    if (!editing_) {
      if (undo_stack_.size() == most_steps) undo_stack_.erase(undo_stack_.begin());
      undo_stack_.push_back(rig_);
      redo_stack_.clear();
    }
    editing_ = true;
    rig_ = rig;
  }
  void end_edit() { editing_ = false; }

  /// Changes the camera's settings outside the undo history. They mirror the state of a device,
  /// which undoing would not restore.
  void set_camera(const CameraSettings& camera) { rig_.camera = camera; }

  /// Puts only these lasers in use, or all if none is named. A change drops the undo history.
  void use_only(const std::vector<std::string>& lasers) {
    const Rig whole = whole_rig();
    RigDocument changed(with_only_lasers(whole, lasers), file_, {whole, lasers});
    if (changed.unused_.names() == unused_.names()) return;
    if (unsaved()) changed.saved_.reset();
    *this = std::move(changed);
  }

  [[nodiscard]] bool can_undo() const { return !undo_stack_.empty(); }
  [[nodiscard]] bool can_redo() const { return !redo_stack_.empty(); }
  void undo() { move_through_history(undo_stack_, redo_stack_); }
  void redo() { move_through_history(redo_stack_, undo_stack_); }

  /// Throws Error if the file cannot be written, and then the document is unchanged.
  void save_as(const std::filesystem::path& file) {
    save_rig(whole_rig(), file);
    saved_ = rig_;
    file_ = file;
  }
  /// Takes note that the caller has written the rig to its file.
  void mark_as_saved() { saved_ = rig_; }

 private:
  /// Makes the last rig in `from` the present one, and pushes the rig that it replaces onto `to`.
  void move_through_history(std::vector<Rig>& from, std::vector<Rig>& to) {
    if (from.empty()) return;
    from.back().camera = rig_.camera;
    to.push_back(std::exchange(rig_, std::move(from.back())));
    from.pop_back();
    end_edit();
  }

  Rig rig_;
  std::optional<Rig> saved_;  ///< Empty if it was saved while other lasers were in use.
  std::optional<std::filesystem::path> file_;
  UnusedLasers unused_;
  std::vector<Rig> undo_stack_;
  std::vector<Rig> redo_stack_;
  bool editing_ = false;
};

}  // namespace rangeline::ui
