// The actions that change the detection: settings, Reset, Auto, Take colour and the background.

#include "app/model/actions.hpp"

#include <fmt/core.h>

#include <numeric>

#include "calib/model/laser_finder.hpp"
#include "core/base/text.hpp"
#include "core/engine/tune.hpp"
#include "core/image/pixel_format.hpp"
#include "core/rig/laser_changes.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline::ui {
namespace {

bool edits_one_laser(Session& session) {
  return session.has_several_lasers() && !edits_all_lasers(session.view);
}

/// Returns the lasers that the Tune tab's commands apply to.
std::vector<std::size_t> lasers_to_tune(const Session& session) {
  if (!session.view.tunes_all_lasers) return {session.laser()};
  std::vector<std::size_t> all(session.rig().laser_count());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Throws an Error if lasers were added, removed or renamed while a background task ran.
void require_same_lasers(const Rig& now, const Rig& before) {
  if (laser_names_of(now) != laser_names_of(before))
    throw Error("The rig's lasers changed meanwhile, so nothing was set. Try again.");
}

Settings default_settings_for(const Settings& settings) {
  return {.laser_hue_deg = settings.laser_hue_deg,
          .shape = settings.shape,
          .height_m = settings.height_m,
          .drop_m = settings.drop_m,
          .coordinates = settings.coordinates,
          .guard_m = settings.guard_m,
          .memory_s = settings.memory_s};
}

}  // namespace

void set_setting(Session& session, std::string_view name, std::string_view text) {
  session.attempt(
      [&] {
        Rig rig = session.rig();
        const bool is_own = edits_one_laser(session) && !is_shared_by_lasers(setting_spec(name));
        edit_setting(
            rig,
            is_own ? fmt::format("{}.{}", selected_laser_name(session), name) : std::string(name),
            text);
        session.adjust(rig);
      },
      Severity::warning);
}

void use_shared_setting(Session& session, std::string_view name) {
  Rig rig = session.rig();
  if (!rig.lasers.empty()) rig.lasers.at(session.laser()).settings.erase(std::string(name));
  session.apply(rig);
}

void reset_settings(Session& session) {
  Rig rig = session.rig();
  if (!edits_one_laser(session)) rig.settings = default_settings_for(rig.settings);
  for (const std::size_t laser : lasers_to_tune(session))
    set_laser_settings(rig, laser, default_settings_for(session.rig().of_laser(laser).settings));
  session.apply(rig);
}

void tune_automatically(Session& session) {
  const std::string label = "Tuning";
  if (session.shown() == nullptr || session.tasks.running(label)) return;
  session.tasks.start(
      label,
      [&session, shot = session.shown()->result().shot, lasers = lasers_to_tune(session),
       setup = Setup{session.rig(), session.background()},
       device = session.device()]() -> Tasks::Completion {
        return [&session, lasers, before = setup.rig,
                outcomes = tune_lasers({&shot, 1}, setup.rig, setup.background, device)] {
          Rig rig = session.rig();
          require_same_lasers(rig, before);
          for (const std::size_t laser : lasers) {
            if (rig.of_laser(laser).settings != before.of_laser(laser).settings)
              throw Error("A setting was changed while Auto ran, and is kept. Press Auto again.");
            const std::string name =
                session.has_several_lasers() ? rig.lasers[laser].name + ": " : "";
            if (const auto& tuning = outcomes.at(laser).tuning) {
              set_laser_settings(rig, laser, tuning->settings);
              session.notify(name + tuning->summary);
            } else {
              session.notices.post(Severity::error, name + outcomes.at(laser).failure);
            }
          }
          session.apply(rig);
        };
      });
}

void take_colour(Session& session, PixelAt pixel) {
  const std::string label = "Taking the colour";
  if (session.shown() == nullptr || session.tasks.running(label)) return;
  session.tasks.start(
      label,
      [&session, pixel, device = session.device(), lasers = lasers_to_tune(session),
       before = session.rig(), shot = session.shown()->laser_result().shot]() -> Tasks::Completion {
        return [&session, lasers, before,
                hue_deg = laser_hue_near(shot, pixel.x, pixel.y, device)] {
          if (!hue_deg) {
            session.notices.post(
                Severity::warning,
                "No coloured stripe was found there. Choose a place on the stripe itself.");
            return;
          }
          Rig rig = session.rig();
          require_same_lasers(rig, before);
          for (const std::size_t laser : lasers)
            set_laser_settings(rig, laser,
                               calib::with_hue(rig.of_laser(laser).settings, std::round(*hue_deg)));
          session.apply(rig);
          session.notify(fmt::format("The {} now {:.0f}°.",
                                     lasers.size() > 1 ? "lasers' hue is" : "laser's hue is",
                                     *hue_deg));
        };
      });
}

void take_background(Session& session) {
  if (session.shown() == nullptr) return;
  session.set_background(session.shown()->laser_result().shot.lit);
  session.notify(
      "This frame is now the background, which is subtracted from every frame. The laser should be "
      "off in it.");
}

bool is_mono(const Session& session) {
  return !session.laser_rig().settings.laser_hue_deg ||
         (session.shown() != nullptr && is_mono(session.shown()->result().shot.lit.layout()));
}

}  // namespace rangeline::ui
