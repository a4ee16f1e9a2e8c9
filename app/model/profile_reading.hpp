#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/model/session.hpp"
#include "app/model/value_format.hpp"

/// The profile that is shown, and the measuring tools' results on it.
namespace rangeline::ui {

/// A measuring tool's result on the present profile.
struct ToolOutcome {
  std::optional<Measurement> measurement;
  ValueText text;
  std::optional<bool> passed;  ///< It is unset if the tool has no limits.
};

struct ProfileReading {
  Profile profile;                    ///< The selected laser's.
  std::vector<ToolOutcome> outcomes;  ///< One for each of the rig's tools, on that tool's laser.
};

ProfileReading read_profile(Session& session);

/// Says what the selected laser's profile measures, as in "Height, from zero".
std::string profile_title(const Session& session);

/// Whether a tool's windows lie on the profile that is shown, and not on a part or another laser's.
bool is_on_profile(const Session& session, const Tool& tool);

/// Returns a window's interval on the horizontal axis. A window that is stored in pixels is mapped
/// through the profile's points nearest to its ends.
Interval across_of(const Tool::Window& window, const Profile& profile);

}  // namespace rangeline::ui
