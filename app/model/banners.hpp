#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "app/model/session.hpp"

namespace rangeline::ui {

/// A short message over the picture, which stays for as long as its condition holds. Its text
/// states what was observed. It names a cause only if the evidence shows that cause, and leaves
/// possible causes to the tooltip.
struct Banner {
  enum class Tone : std::uint8_t { neutral, info, good, warning, danger, prompt };

  std::string text;
  Tone tone = Tone::neutral;
  std::string help;                        ///< The tooltip.
  std::function<void(Session&)> on_click;  ///< May be empty.
};

/// Returns the banners that apply now, in the order in which they are shown.
std::vector<Banner> banners_of(const Session& session);

/// Returns the heading to show above Session::ranging_problem().
std::string_view problem_title(const Session& session);

}  // namespace rangeline::ui
