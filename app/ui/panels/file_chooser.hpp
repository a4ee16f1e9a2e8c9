#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rangeline::ui {

/// A list of a folder, and a field for a name.
class FileChooser {
 public:
  enum class Purpose : std::uint8_t { source, rig, new_rig };

  FileChooser(Purpose purpose, const std::filesystem::path& suggestion);

  /// Gives the name once the user has confirmed it.
  std::optional<std::string> draw();

 private:
  struct Entry {
    std::string name;
    bool is_folder = false;
  };
  bool draw_entries();
  [[nodiscard]] std::string chosen() const;
  void enter(const std::filesystem::path& folder);

  Purpose purpose_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string typed_;
};

}  // namespace rangeline::ui
