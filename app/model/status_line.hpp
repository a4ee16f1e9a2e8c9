#pragma once

#include <string>
#include <vector>

#include "app/model/session.hpp"

namespace rangeline::ui {

struct StatusItem {
  std::string text;
  std::string help;    ///< The tooltip, which holds the technical details.
  bool warns = false;  ///< The item is highlighted.
};

/// What the status bar says.
struct StatusLine {
  StatusItem source;                ///< The kind of source, its name and its mode.
  std::vector<StatusItem> figures;  ///< How well ranging keeps up, and where it runs.
};

/// The session must have a player.
StatusLine status_line_of(const Session& session, const Statistics& statistics);

}  // namespace rangeline::ui
