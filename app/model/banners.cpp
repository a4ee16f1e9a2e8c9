#include "app/model/banners.hpp"

#include <fmt/format.h>

#include <cctype>

#include "app/model/actions.hpp"
#include "core/engine/laser_evidence.hpp"
#include "core/gauge/scan_queries.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline::ui {
namespace {

using Tone = Banner::Tone;

/// A few clipped points are normal on near or shiny surfaces, and do not deserve a warning.
constexpr double max_clipped_fraction = 0.25;

/// Stripes that cross are ambiguous on a few lines, and no setting changes that.
constexpr double max_contested_fraction = 0.03;
/// Stripes of distinct colours are also ambiguous wherever they overlap. Only when that is so on
/// many lines is the likelier cause a picture that does not show their colours.
constexpr double max_contested_fraction_with_own_colour = 0.25;

std::function<void(Session&)> tunes_laser(std::size_t laser) {
  return [laser](Session& session) {
    select_laser(session, laser);
    session.view.page = Page::tune;
  };
}

std::function<void(Session&)> opens_tab(Page page) {
  return [page](Session& session) { session.view.page = page; };
}

Banner guard_banner(const Session& session, Guard verdict) {
  constexpr std::array tones{Tone::good, Tone::danger, Tone::warning};
  constexpr std::array meanings{
      "The stripe is seen, and nothing is within the guard's length.",
      "There is an obstacle within the guard's length, or a drop.",
      "Too little of the stripe is seen, or the frames are late, missing or paused."};
  const auto index = static_cast<std::size_t>(verdict);
  std::string text = fmt::format("Guard: {}", name_of(verdict));
  const auto names_with = [&](Guard own) {
    return fmt::format("{}", fmt::join(session.lasers_with_verdict(own), ", "));
  };
  if (session.has_several_lasers() && verdict != Guard::clear && !names_with(verdict).empty()) {
    text += fmt::format(" ({})", names_with(verdict));
    if (verdict == Guard::stop && !names_with(Guard::blind).empty())
      text += fmt::format(", blind ({})", names_with(Guard::blind));
  }
  return {text, tones.at(index), meanings.at(index), opens_tab(Page::rig)};
}

Banner background_banner(const Result& result) {
  if (result.shot.dark) {
    return {
        "Background not used", Tone::neutral,
        "The strobe's dark frames are subtracted instead. Clear the background in the Tune tab."};
  }
  if (!result.scan.background_fits) {
    return {"Background not subtracted: it does not match this frame", Tone::warning,
            "The camera may have moved, or the scene or its lighting may have changed. Take the "
            "background again in the Tune tab.",
            opens_tab(Page::tune)};
  }
  return {"Background subtracted", Tone::neutral, "Clear the background in the Tune tab."};
}

/// Adds the banners on the state of the source and the rig.
void add_source_banners(const Session& session, std::vector<Banner>& banners) {
  if (session.source().kind == SourceKind::simulator) {
    banners.push_back(
        {session.lacks_camera() ? "Simulated scene: no camera could be opened" : "Simulated scene",
         Tone::info, "These pictures are rendered, and not from a camera.", opens_tab(Page::source),
         "Click to choose a source."});
  }
  if (session.simulates_driving() && session.shown() != nullptr && !session.has_poses()) {
    banners.push_back({"Click to use the robot's true poses", Tone::prompt,
                       "With poses, the view from above remembers what the robot has passed. This "
                       "is --poses sim.",
                       [](Session& clicked) { clicked.use_poses("sim"); }});
  }
  if (const auto& unused = session.document().unused_lasers().names(); !unused.empty()) {
    banners.push_back({fmt::format("Not in use: {}", fmt::join(unused, ", ")), Tone::neutral,
                       "--only, or a 3D scan with one laser, leaves these lasers out. Saving the "
                       "rig keeps them."});
  }
  if (!session.rig().calibrated()) {
    banners.push_back({"Not calibrated: pixels only", Tone::warning,
                       "Distances need a calibrated rig, which the Calibrate tab makes.",
                       opens_tab(Page::calibrate), "Click to calibrate."});
  }
  if (const auto recording = session.outputs.recording()) {
    banners.push_back({"Recording: " + to_text(*recording), Tone::danger,
                       "The frames and the rig are being written to this file.", nullptr,
                       "Press r to stop."});
  }
  if (session.source().live && !session.playback().playing && !session.ranging_problem()) {
    banners.push_back({"Paused: not live", Tone::warning,
                       "The picture and its ranges are not the present ones.", nullptr,
                       "Press Space to resume."});
  }
  if (session.player() != nullptr && session.player()->pipeline().source().health().not_blinking) {
    banners.push_back({"No blinking laser is seen", Tone::danger,
                       "The frames do not alternate between lit and dark, so nothing can be "
                       "ranged. The laser may be off, stuck on or out of view."});
  } else if (session.source().strobed) {
    banners.push_back(
        {"Strobe", Tone::neutral, "Only the light that a lit frame adds to a dark one is ranged."});
  }
}

/// Whether the shown frame is in colour, and no other laser has a colour like this one's.
bool has_own_colour(const Inspection& shown, std::size_t laser) {
  const Result& own = shown.by_laser->at(laser);
  return std::ranges::all_of(*shown.by_laser, [&](const Result& other) {
    return &other == &own ||
           differ_in_colour(own.setup->rig, other.setup->rig, own.shot.lit.layout());
  });
}

/// Adds the banners on stripes that are missing or cannot be told apart, for a list of lasers.
void add_laser_banners(const Inspection& shown, std::vector<Banner>& banners) {
  const std::vector<ScanPart>& parts = shown.result().scan.parts;
  std::vector<std::string> contested;
  std::vector<std::string> counts;
  bool all_are_distinct = true;
  for (std::size_t laser = 0; parts.size() > 1 && laser < parts.size(); ++laser) {
    const ScanPart& part = parts[laser];
    const double seen = share_seen(shown.by_laser->at(laser).scan);
    const auto lines = static_cast<double>(part.lines->size());
    const bool is_distinct = has_own_colour(shown, laser);
    const double max_fraction =
        is_distinct ? max_contested_fraction_with_own_colour : max_contested_fraction;
    if (part.contested_lines > max_fraction * seen * lines) {
      all_are_distinct = all_are_distinct && is_distinct;
      contested.push_back(part.laser);
      counts.push_back(fmt::format("{} lines of {}", part.contested_lines, part.laser));
    } else if (seen == 0 && !(shown.hint && shown.hint_laser == laser)) {
      banners.push_back({part.laser + ": no stripe is found", Tone::warning,
                         "The laser may be off or out of view, or its colour or range may be set "
                         "wrongly.",
                         tunes_laser(laser), "Click to tune it."});
    }
  }
  if (contested.empty()) return;
  banners.push_back(
      {fmt::format("{}: ambiguous. Narrow the range, {} or switch the lasers in turn",
                   fmt::join(contested, ", "),
                   all_are_distinct ? "shorten the exposure" : "use different colours"),
       Tone::warning,
       fmt::format("On {}, the stripe could be another laser's, so no range is given.",
                   fmt::join(counts, " and ")),
       opens_tab(Page::tune), "Click to set the range."});
}

Banner missing_pose_banner(const Session& session) {
  const std::int64_t count = session.player()->pipeline().statistics().without_pose;
  return {"No pose for this frame", Tone::warning,
          fmt::format(
              "Frames without a pose so far: {}. The poses may have a gap or have ended, or their "
              "clock may differ from the source's.",
              count),
          opens_tab(Page::source), "Click to choose the poses and the clock offset."};
}

/// Adds the banners on the frame that is shown.
void add_frame_banners(const Session& session, std::vector<Banner>& banners) {
  const Inspection& shown = *session.shown();
  if (shown.result().lacks_pose) banners.push_back(missing_pose_banner(session));
  add_laser_banners(shown, banners);
  // A wall or a drop looks the same as a wrong mounting, so the banner does not blame the rig.
  if (const auto& warning = shown.result().floor_warning) {
    banners.push_back({"The stripe is not where the floor should be", Tone::warning, *warning,
                       opens_tab(Page::calibrate)});
  }
  if (std::string hint = shown.hint.value_or(""); !hint.empty()) {
    if (const std::vector<ScanPart>& parts = shown.result().scan.parts; parts.size() > 1) {
      hint = parts.at(shown.hint_laser).laser + ": " + hint;
    } else {
      hint[0] = static_cast<char>(std::toupper(hint[0]));
    }
    banners.push_back({hint, Tone::warning,
                       "Ranging this frame again without that limit finds the stripe.",
                       tunes_laser(shown.hint_laser), "Click to tune."});
  }
  if (shown.comparison) {
    banners.push_back(
        {fmt::format("Compared with the reference settings: {} points gained, {} lost",
                     shown.comparison->gained.size(), shown.comparison->lost.size()),
         Tone::neutral, "Gained points are green, and lost points are amber.", toggle_comparison,
         "Click to stop comparing."});
  }
  if (shown.result().setup->background) banners.push_back(background_banner(shown.result()));
}

}  // namespace

std::vector<Banner> banners_of(const Session& session) {
  const ViewState& view = session.view;
  std::vector<Banner> banners;
  if (const auto verdict = session.guard()) banners.push_back(guard_banner(session, *verdict));
  add_source_banners(session, banners);
  if (session.shown() != nullptr && !session.ranging_problem()) add_frame_banners(session, banners);
  if (view.page == Page::belt && session.belt.status().state == BeltState::repeating &&
      session.belt.status().counts.total() > 0) {
    banners.push_back({"Played before: not counted again", Tone::neutral,
                       "These frames come before the last one that was counted. Reset the counts "
                       "to count them."});
  }
  if (view.page == Page::tune && is_mono(session)) {
    banners.push_back(
        {"Mono: no colour gate", Tone::neutral,
         "The source is grey or the laser is set to mono, so hue and saturation are ignored."});
  }
  // Clipping is mentioned only while tuning, or if there is a camera whose exposure can be changed.
  const bool adjusting = view.page == Page::tune || session.source().kind == SourceKind::camera;
  if (const double clipped = adjusting ? share_clipped(session.reading()) : 0;
      clipped > max_clipped_fraction) {
    banners.push_back({number_text(100 * clipped, 0) + "% of the stripe clips", Tone::warning,
                       "The stripe's core saturates the sensor, which reduces accuracy. Shorten "
                       "the exposure, lower the gain or dim the laser."});
  }
  if (view.mouse_mode != MouseMode::select_line) {
    banners.push_back({view.mouse_mode == MouseMode::take_colour ? "Click on the stripe"
                                                                 : "Drag out the region to search",
                       Tone::prompt, "", nullptr, "Esc cancels."});
  }
  for (const std::string& task : session.tasks.labels()) banners.push_back({task + "…"});
  return banners;
}

std::string_view problem_title(const Session& session) {
  // A frozen picture or a failed inspection is a problem too, but the source is not lost then.
  const bool lost = session.player() != nullptr && !session.playback().failure &&
                    session.player()->pipeline().source().health().lost;
  if (!lost) return "Not ranging";
  return session.source().kind == SourceKind::camera ? "Camera lost" : "Source lost";
}

}  // namespace rangeline::ui
