#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/support/program.hpp"

namespace rangeline::testing {

/// A private virtual X server (Xvfb) with a 1280×720 screen, on a display number that was free.
class Desktop {
 public:
  using Rgb = std::array<int, 3>;

  Desktop();
  ~Desktop();

  /// Returns the command line that runs `words` on this display, with `folder` as its directory.
  [[nodiscard]] std::vector<std::string> command(const std::string& folder,
                                                 const std::vector<std::string>& words) const;
  /// Runs xdotool with these space-separated arguments, and returns its standard output.
  std::string xdotool(const std::string& words) const;

  /// Returns the screen's pixels, row by row.
  [[nodiscard]] std::vector<std::vector<Rgb>> screenshot() const;

 private:
  TempFolder files_;
  Process server_;
  std::string display_;
};

}  // namespace rangeline::testing
