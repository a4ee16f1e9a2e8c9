// The profile, the selected scan line, and the tools' results on a scan or on a belt's parts.

#include "app/model/axes.hpp"
#include "app/model/belt_actions.hpp"
#include "app/model/part_text.hpp"
#include "app/model/profile_reading.hpp"
#include "app/model/readouts.hpp"
#include "app/web/api/state_parts.hpp"
#include "core/gauge/scan_queries.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline::web {
namespace {

constexpr std::size_t most_profile_points = 640;

Json profile_state(const ui::Session& session, const Profile& profile, const Scan& reading) {
  std::vector<double> across;
  std::vector<double> levels;
  std::vector<double> ranges_m;
  Eigen::Vector2d largest = Eigen::Vector2d::Zero();
  const std::size_t stride =
      (profile.points.size() + most_profile_points - 1) / most_profile_points;
  for (std::size_t i = 0; i < profile.points.size(); i += stride) {
    const SectionPoint& point = profile.points[i];
    across.push_back(to_millionths(point.at.x()));
    levels.push_back(to_millionths(point.at.y()));
    ranges_m.push_back(to_millionths(reading.points.at(point.line).range_m));
    largest = largest.cwiseMax(point.at.cwiseAbs());
  }
  const Rig rig = session.laser_rig();
  const bool rows = scans_rows(reading);
  const ui::ValueFormat format = ui::value_format_of(session);
  return {{"title", ui::profile_title(session)},
          {"resolution", format.resolution()},
          {"x_axis", axis_json(format.for_size(largest.x()), ui::across_directions(rig, rows))},
          {"y_axis", axis_json(format.for_size(largest.y()), ui::level_directions(rig, rows))},
          {"across", across},
          {"level", levels},
          {"range_m", ranges_m}};
}

Json line_state(ui::Session& session, const Scan& reading) {
  const int line = session.selected_line();
  if (line >= std::ssize(reading.points)) return nullptr;
  const LineHistory history = session.gauge().history(line);
  std::vector<double> times_s;
  std::vector<double> values;
  for (const LineHistory::Sample& sample : history.samples) {
    times_s.push_back(to_hundredths(sample.time_s));
    values.push_back(to_millionths(sample.value));
  }
  const ui::ValueFormat format =
      ui::value_format_of(session).for_size(ui::largest_of(history.spread.extremes));
  const ui::Directions directions =
      ui::range_directions(session.gauge().rig(), scans_rows(reading));
  return {
      {"index", line},
      {"title", ui::line_title(session)},
      {"text", ui::point_text(reading, line, session.view.unit)},
      {"spread", ui::spread_text(history.spread, format, directions, &session.view.roundings.line)},
      {"resolution", format.resolution()},
      {"y_axis", axis_json(format, directions)},
      {"time_s", times_s},
      {"value", values}};
}

Json tool_state(const ui::Session& session, const Tool& tool, const ui::ToolOutcome& outcome,
                const Profile& profile) {
  const std::optional<Measurement>& measured = outcome.measurement;
  Json windows = Json::array();
  Json sketch = Json::array();
  if (ui::is_on_profile(session, tool) && !profile.points.empty()) {
    for (const Tool::Window& window : tool.windows)
      windows.push_back(ends_json(ui::across_of(window, profile)));
    for (const Eigen::Vector2d& place : measured.value_or(Measurement{}).sketch)
      sketch.push_back({to_millionths(place.x()), to_millionths(place.y())});
  }
  return {
      {"name", tool.name},
      {"value", measured ? Json(measured->value) : Json()},
      {"sigma", measured ? Json(measured->sigma) : Json()},
      {"unit", unit_of(tool, session.rig())},
      {"passed", or_null(outcome.passed)},
      {"verdict", !outcome.passed   ? ""
                  : *outcome.passed ? "pass"
                                    : "fail"},
      {"text", outcome.text.joined()},
      {"sigma_text", outcome.text.sigma},
      {"limits", session.rig().calibrated() ? ui::limits_in_words(tool, session.view.unit) : ""},
      {"windows", windows},
      {"sketch", sketch}};
}

Json part_state(const ui::SharedPart& inspected, ui::Unit unit) {
  if (!inspected) return nullptr;
  const Part& part = inspected->part;
  Json tools = Json::array();
  for (const ui::PartRow& row : ui::part_rows(*inspected, unit)) {
    const PartValue& measured = *std::ranges::find(part.values, row.name, &PartValue::name);
    tools.push_back({{"name", row.name},
                     {"value", or_null(measured.value)},
                     {"unit", measured.unit},
                     {"passed", or_null(row.passed)},
                     {"verdict", row.verdict},
                     {"text", row.value.joined()},
                     {"sigma_text", row.value.sigma},
                     {"limits", row.limits}});
  }
  return {{"number", part.number},
          {"name", ui::part_name(part)},
          {"verdict", ui::verdict_word(part)},
          {"reason", ui::verdict_reason(*inspected)},
          {"tools", tools}};
}

}  // namespace

void add_measuring_state(ui::Session& session, bool fresh, Json& state) {
  const std::vector<Tool>& tools = session.rig().measuring.tools;
  const ui::ProfileReading reading =
      fresh ? ui::read_profile(session)
            : ui::ProfileReading{.outcomes = std::vector<ui::ToolOutcome>(tools.size())};
  Json& results = state["tools"] = Json::array();
  for (std::size_t i = 0; i < tools.size(); ++i) {
    if (!needs_parts(tools[i]))
      results.push_back(tool_state(session, tools[i], reading.outcomes[i], reading.profile));
  }
  if (!fresh) return;
  const Scan scan = session.reading();
  state["line"] = line_state(session, scan);
  if (session.laser_rig().settings.shape == Shape::line)
    state["profile"] = profile_state(session, reading.profile, scan);
}

Json belt_state(const ui::Session& session, bool fresh) {
  if (!session.rig().measuring.parts.enabled || !session.gets_parts()) return nullptr;
  const ui::BeltStatus& status = session.belt.status();
  const ui::PresentVerdict verdict =
      fresh ? ui::present_verdict(session)
            : ui::PresentVerdict{nullptr, "No verdict", "There is no present frame.", true};
  const ui::PartCounts& counts = status.counts;
  return {{"title", verdict.title},
          {"note", verdict.note},
          {"fault", verdict.is_fault},
          {"counts",
           {{"parts", counts.total()},
            {"passed", counts.passed},
            {"failed", counts.failed},
            {"cut_off", counts.cut_off}}},
          {"latest", part_state(verdict.part, session.view.unit)},
          {"last_reject", part_state(fresh ? status.latest_reject : nullptr, session.view.unit)}};
}

}  // namespace rangeline::web
