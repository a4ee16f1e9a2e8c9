#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/support/program.hpp"

namespace rangeline::testing {

/// An X server of the test's own, on a display that was free, with a screen of 1280×720.
class Desktop {
 public:
  using Rgb = std::array<int, 3>;

  Desktop();
  ~Desktop();

  /// The words that run a program on this display, in `folder`.
  [[nodiscard]] std::vector<std::string> command(const std::string& folder,
                                                 const std::vector<std::string>& words) const;
  /// Its standard output. The words are separated by spaces.
  std::string xdotool(const std::string& words) const;

  /// The screen's pixels, by rows.
  [[nodiscard]] std::vector<std::vector<Rgb>> screenshot() const;

 private:
  TempFolder files_;
  Process server_;
  std::string display_;
};

}  // namespace rangeline::testing
