#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/rig.hpp"

/// Edits of one laser of a rig. They work on a rig with a list of lasers and on one without, whose
/// only laser has the index 0. None of them checks the resulting rig.
namespace rangeline::ui {

std::vector<std::string> laser_names_of(const Rig& rig);

/// Returns the index of the laser whose stripe a tool measures, or nothing if the rig lacks it.
std::optional<std::size_t> laser_of_tool(const Rig& rig, const Tool& tool);

/// Calls Rig::set(). If that changes a laser's colour, its `hue` window is reset to automatic,
/// since a window for the old colour would shut out the new one.
void edit_setting(Rig& rig, std::string_view name, std::string_view text);

/// Returns the member in which the rig keeps a laser's zero.
std::optional<Zero>& zero_of_laser(Rig& rig, std::size_t laser);

/// Clears each zero of `rig` whose lens, mounting, coordinates or laser plane differ from those of
/// `before`, which is the rig as it was before an edit.
void clear_invalid_zeros(Rig& rig, const Rig& before);

/// Appends a laser that has the shared settings, no plane, and a name that is not in `taken`.
void add_laser(Rig& rig, std::vector<std::string> taken);
/// Renames a laser of the list, in its tools too.
void rename_laser(Rig& rig, std::size_t laser, const std::string& name);
/// Removes a laser of the list, and its tools. If it is the only laser, nothing changes.
void remove_laser(Rig& rig, std::size_t laser);

/// The lasers that --only leaves out. A session neither ranges nor edits them, but it saves them.
class UnusedLasers {
 public:
  UnusedLasers() = default;
  /// `only` names the lasers of `whole` that are in use. No names mean all of them.
  UnusedLasers(Rig whole, const std::vector<std::string>& only);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Returns the rig with these lasers and their tools back in their places. They lose a zero or
  /// a setting that the rig's lens and mounting no longer support.
  [[nodiscard]] Rig restored_to(Rig rig) const;

 private:
  Rig whole_;
  std::vector<std::string> names_;
  std::string first_in_use_;
};

}  // namespace rangeline::ui
