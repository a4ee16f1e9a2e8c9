#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/model/session.hpp"

namespace rangeline::ui {

/// Chooses a file from a folder's listing, or by a typed name.
class FileChooser {
 public:
  enum class Purpose : std::uint8_t { source, rig, new_rig, poses, new_mesh, new_cloud, new_map };

  FileChooser(Purpose purpose, const std::filesystem::path& suggestion);

  /// Draws the chooser, and returns the path or source name once the user has confirmed it.
  std::optional<std::string> draw();

 private:
  struct Entry {
    std::string name;
    bool is_folder = false;
  };
  bool draw_entries();
  [[nodiscard]] bool is_saving() const;
  /// Returns what the file will hold, if it is for the 3D scan.
  [[nodiscard]] std::optional<SweepProduct> product() const;
  /// Whether the file's format follows from the ending of its name.
  [[nodiscard]] bool has_format() const { return product() || purpose_ == Purpose::new_map; }
  /// Says why a file with a format cannot have this name, or returns nothing if it can.
  [[nodiscard]] std::optional<std::string> fault_of(const std::string& name) const;
  [[nodiscard]] bool lists(const std::string& name) const;
  [[nodiscard]] std::string chosen() const;
  void enter(const std::filesystem::path& folder);

  Purpose purpose_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string typed_;
};

/// Draws the modal dialog that ViewState::dialog selects.
class Dialogs {
 public:
  void draw(Session& session);

 private:
  void draw_chooser(Session& session, FileChooser::Purpose purpose);

  Dialog open_ = Dialog::none;
  std::optional<FileChooser> chooser_;
};

}  // namespace rangeline::ui
