#pragma once

#include <string>
#include <vector>

#include "app/ui/model/units.hpp"
#include "app/ui/model/wake.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::ui {

/// What a self-contained tab may ask of the window. Call it from the window's thread only.
class Workbench {
 public:
  Workbench() = default;
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  virtual ~Workbench() = default;

  [[nodiscard]] virtual const Rig& rig() const = 0;
  /// Ranges with this rig from the next frame on. It can be undone, and counts as unsaved.
  virtual void apply(const Rig& rig) = 0;
  /// Changes to what the command line takes as SOURCE. A failure shows in the window.
  virtual void open(const std::vector<std::string>& source) = 0;
  /// As the user would name it: "sim:wall".
  [[nodiscard]] virtual std::string source_name() const = 0;
  /// Saves the rig, asking for a file if it has none yet.
  virtual void save() = 0;
  /// Shows a short message for a few seconds.
  virtual void tell(const std::string& message) = 0;
  [[nodiscard]] virtual Unit unit() const = 0;
  /// The window sleeps while nothing happens. Any thread may call this function to have it redrawn.
  [[nodiscard]] virtual Wake waker() const = 0;
};

}  // namespace rangeline::ui
