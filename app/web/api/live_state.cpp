#include "app/model/actions.hpp"
#include "app/model/banners.hpp"
#include "app/model/readouts.hpp"
#include "app/model/status_line.hpp"
#include "app/web/api/api.hpp"
#include "app/web/api/calibration_api.hpp"
#include "app/web/api/state_parts.hpp"
#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

constexpr std::array<std::string_view, 6> tone_names{"neutral", "info",   "good",
                                                     "warning", "danger", "prompt"};
constexpr std::array<std::string_view, 3> severity_names{"info", "warning", "error"};

/// Whether a live frame is too old to show as the present one, or only stands in for a missing one.
bool is_shown_frame_old(const ui::Session& session) {
  constexpr double most_age_s = 1;
  constexpr double most_age_frames = 3;
  const SourceInfo& source = session.source();
  const Stamp& stamp = session.shown()->result().scan.stamp;
  if (!source.live) return false;
  if (stamp.fault == FrameFault::missing) return true;
  const std::chrono::duration<double> age = std::chrono::steady_clock::now() - stamp.arrival;
  return age.count() >
         most_age_s + (source.frames_per_s > 0 ? most_age_frames / source.frames_per_s : 0);
}

Json source_state(const ui::Session& session, bool fresh) {
  if (session.player() == nullptr) return nullptr;
  Statistics statistics = session.player()->pipeline().statistics();
  statistics.source.dropped = session.player()->dropped();
  const ui::StatusLine status = ui::status_line_of(session, statistics);
  Json figures = Json::array();
  for (const ui::StatusItem& item : status.figures)
    figures.push_back({{"text", item.text}, {"warns", item.warns}});
  return {{"name", without_secrets(ui::short_source_name(session))},
          {"text", without_secrets(status.source.text)},
          {"live", session.source().live},
          {"lost", or_null(statistics.source.lost)},
          {"frames", statistics.frames},
          {"frames_per_s", fresh ? Json(to_hundredths(statistics.frames_per_s)) : Json()},
          {"dropped", statistics.source.dropped},
          {"damaged", statistics.source.damaged},
          {"figures", std::move(figures)}};
}

Json banner_json(const ui::Banner& banner) {
  return {{"text", banner.text}, {"tone", word_of(banner.tone, tone_names)}, {"help", banner.help}};
}

/// Adds the banners and the guard's verdict, whose banner is the first.
void add_banner_state(const ui::Session& session, bool fresh, Json& state) {
  Json& banners = state["banners"] = Json::array();
  const auto verdict = session.guard();
  if (!fresh) {
    if (verdict) state["guard"] = name_of(Guard::blind);
    if (verdict)
      banners.push_back(
          banner_json({"Guard: blind", ui::Banner::Tone::warning, "There is no present frame."}));
    return;
  }
  if (verdict) state["guard"] = name_of(*verdict);
  // A prompt asks for a click that only the window can carry out.
  for (const ui::Banner& banner : ui::banners_of(session)) {
    if (banner.tone != ui::Banner::Tone::prompt || !banner.on_click)
      banners.push_back(banner_json(banner));
  }
}

Json readouts_state(ui::Session& session, const Scan& reading) {
  Json readouts = Json::array();
  for (const ui::Readout& readout : ui::readouts_of(session, reading)) {
    readouts.push_back({{"name", readout.name},
                        {"digits", readout.digits},
                        {"unit", readout.unit},
                        {"note", readout.note}});
  }
  return readouts;
}

}  // namespace

std::optional<Problem> present_problem(const ui::Session& session) {
  if (const auto& problem = session.ranging_problem())
    return Problem{std::string(ui::problem_title(session)), *problem};
  if (session.shown() == nullptr) return Problem{"No picture yet", "Waiting for the next frame."};
  if (is_shown_frame_old(session))
    return Problem{"No recent frame", "The last picture is too old for its ranges to hold."};
  return std::nullopt;
}

Json live_state(ui::Session& session) {
  const std::optional<Problem> problem = present_problem(session);
  const bool fresh = !problem;
  const ui::ViewState& view = session.view;
  Json state{{"fresh", fresh},
             {"source", source_state(session, fresh)},
             {"view",
              {{"mode", word_of(view.mode, mode_names)},
               {"unit", ui::name_of(view.unit)},
               {"tab", word_of(view.page, tab_names)},
               {"laser", session.laser()}}},
             {"recording", session.outputs.recording().has_value()},
             {"readouts", readouts_state(session, fresh ? session.reading() : Scan{})},
             {"lasers", Json::array()},
             {"notices", Json::array()},
             {"belt", belt_state(session, fresh)},
             {"calibration", calibration_state(session)}};
  // Every key is always there, so that a script need only test for null.
  for (const char* key : {"problem", "frame", "guard", "centre_m", "nearest_m", "overlay",
                          "top_view", "profile", "line", "candidates", "focus"})
    state[key] = nullptr;
  if (problem) state["problem"] = {{"title", problem->title}, {"text", problem->text}};
  if (fresh) add_scan_state(session, state);
  add_measuring_state(session, fresh, state);
  add_banner_state(session, fresh, state);
  for (const ui::Notice& notice : session.notices.current())
    state["notices"].push_back(
        {{"severity", word_of(notice.severity, severity_names)}, {"text", notice.text}});
  return state;
}

}  // namespace rangeline::web
