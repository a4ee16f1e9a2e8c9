#pragma once

#include <span>
#include <string_view>

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// A key's one declaration: `?` lists these, and press_key() obeys them.
struct Shortcut {
  /// Characters, or names such as "Space", "Left" and "Ctrl+S", separated by spaces.
  std::string_view keys;
  std::string_view help;
  void (*act)(Session& session, int which_key);
};

std::span<const Shortcut> shortcuts();

/// A dialog keeps the keys to itself, and Esc closes it.
void press_key(Session& session, std::string_view key);

}  // namespace rangeline::ui
