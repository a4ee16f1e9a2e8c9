#include "app/model/profile_reading.hpp"

#include "app/model/readouts.hpp"
#include "core/gauge/scan_queries.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::ui {

ProfileReading read_profile(Session& session) {
  const std::vector<Tool>& tools = session.rig().measuring.tools;
  std::vector<SteadyRounding>& roundings = session.view.roundings.tools;
  roundings.resize(tools.size());
  ProfileReading reading{.outcomes = std::vector<ToolOutcome>(tools.size())};
  for (std::size_t laser = 0; laser < session.rig().laser_count(); ++laser) {
    const Scan scan = session.reading(laser);
    const Rig& ranged_with = session.gauge(laser).rig();
    Profile profile = profile_of(scan, ranged_with);
    for (std::size_t i = 0; i < tools.size(); ++i) {
      if (laser_of_tool(session.rig(), tools[i]) != laser) continue;
      ToolOutcome& outcome = reading.outcomes[i];
      const std::optional<ToolReading> reported = session.reported.of(tools[i]);
      outcome.measurement = reported ? reported->measurement : measure(tools[i], profile);
      outcome.passed = passes(tools[i], outcome.measurement, ranged_with);
      outcome.text = tool_value_text(tools[i], outcome.measurement, session.rig().of_laser(laser),
                                     scans_rows(scan), session.view.unit, &roundings[i]);
    }
    if (laser == session.laser()) reading.profile = std::move(profile);
  }
  return reading;
}

std::string profile_title(const Session& session) {
  const Rig rig = session.laser_rig();
  const LevelReference reference = level_reference_of(rig);
  const char* const title = reference == LevelReference::bed      ? "Height"
                            : reference == LevelReference::pixels ? "Stripe in pixels"
                                                                  : "Distance along the light";
  return with_laser_name(session, title) + (rig.measuring.zero ? ", from zero" : "");
}

bool is_on_profile(const Session& session, const Tool& tool) {
  return !needs_parts(tool) && laser_of_tool(session.rig(), tool) == session.laser();
}

Interval across_of(const Tool::Window& window, const Profile& profile) {
  if (!window.in_pixels || profile.points.empty()) return window.span;
  const auto at = [&](double pixel) {
    return std::ranges::min(
               profile.points, {},
               [&](const SectionPoint& point) { return std::abs(point.pixel - pixel); })
        .at.x();
  };
  return {at(window.span.min), at(window.span.max)};
}

}  // namespace rangeline::ui
