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
/// possible causes to the help.
struct Banner {
  enum class Tone : std::uint8_t { neutral, info, good, warning, danger, prompt };

  std::string text;
  Tone tone = Tone::neutral;
  std::string help;  ///< Possible causes and remedies, in words that suit the web page too.
  std::function<void(Session&)> on_click;  ///< Only the window calls it. It may be empty.
  std::string window_hint;  ///< The click or key to use in the window. It ends the tooltip.
};

/// Returns the banners that apply now, in the order in which they are shown.
std::vector<Banner> banners_of(const Session& session);

/// Returns the heading to show above Session::ranging_problem().
std::string_view problem_title(const Session& session);

}  // namespace rangeline::ui
