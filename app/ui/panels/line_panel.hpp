#pragma once

#include <vector>

#include "app/ui/model/session.hpp"

namespace rangeline::ui {

/// The selected line's candidates on the frame that is shown, the chosen and the strongest first.
std::vector<Candidate> candidates_of_line(const Session& session);

/// The red, green and blue that the selected line passes, around its candidates.
void draw_cross_section(const Session& session);

/// Those candidates, and what became of each.
void draw_verdicts(const Session& session);

}  // namespace rangeline::ui
