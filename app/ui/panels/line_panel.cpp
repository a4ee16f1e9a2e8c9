// The Tune tab's two panels on the selected scan line: its pixels, and its candidates.

#include <fmt/core.h>

#include <tuple>

#include "app/model/axes.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/image/pixel_format.hpp"

namespace rangeline::ui {
namespace {

ImU32 ink_of(const Candidate& candidate) {
  return candidate.verdict == Verdict::chosen ? colour::good : colour::warning;
}

/// Returns the interval of steps along the line that surrounds the candidates, or the whole line if
/// it has none.
Interval steps_to_show(const std::vector<Candidate>& candidates, std::size_t samples) {
  const auto last = std::max(1.0, static_cast<double>(samples) - 1);
  std::optional<Interval> steps;
  for (const Candidate& candidate : candidates) {
    // Round to 20 steps, so that the plot holds still while the stripe jitters.
    const double block = 20 * std::round(candidate.step / 20);
    include(steps, std::max(0.0, block - 60));
    include(steps, std::min(last, block + 60));
  }
  return steps.value_or(Interval{0, last});
}

}  // namespace

std::vector<Candidate> candidates_of_line(const Session& session) {
  const Inspection* shown = session.shown();
  std::vector<Candidate> own;
  if (shown == nullptr || !shown->candidates || !shown->request.line) return own;
  std::ranges::copy_if(*shown->candidates, std::back_inserter(own),
                       [&](const Candidate& each) { return each.line == *shown->request.line; });
  std::ranges::sort(own, {}, [](const Candidate& each) {
    return std::tuple(each.verdict != Verdict::chosen, -each.probability, -each.intensity);
  });
  return own;
}

void draw_cross_section(const Session& session) {
  const bool pointer = session.laser_rig().settings.shape == Shape::dot;
  const Box box = plot_title(
      with_laser_name(session, pointer
                                   ? "Pixels across the spot"
                                   : fmt::format("Pixels along line {}", session.selected_line())),
      "",
      "The red, green and blue levels of the pixels on the scan line. A curve that is "
      "flat at 100% has clipped. Click on the picture to choose the line.");
  const Inspection* shown = session.shown();
  const auto candidates = candidates_of_line(session);
  const std::size_t samples = shown != nullptr ? shown->cross_section.size() : 0;
  const Interval steps = steps_to_show(candidates, samples);
  const Plot plot("section", box, {steps, " px"}, {{-0.04, 1.04}, "%", 100, 50}, 38);
  if (samples == 0) return;

  for (const Candidate& candidate : candidates) {
    paint_box({plot.at(candidate.step - candidate.width_px / 2, 0).x, plot.area().top,
               plot.at(candidate.step + candidate.width_px / 2, 0).x + 1, plot.area().bottom},
              faded(ink_of(candidate), 0.2F));
  }
  const bool grey = is_mono(shown->result().shot.lit.layout());
  constexpr std::array inks{colour::danger, colour::good, colour::accent};
  constexpr std::array<std::string_view, 3> names{"R", "G", "B"};
  for (int channel = grey ? 0 : 2; channel >= 0; --channel) {
    std::vector<ImVec2> points;
    for (auto step = static_cast<std::size_t>(steps.min);
         step < samples && static_cast<double>(step) <= steps.max; ++step) {
      points.push_back(
          plot.at(static_cast<double>(step), shown->cross_section[step].rgb.at(channel)));
    }
    Plot::curve(points, grey ? colour::text : inks.at(channel));
    if (grey) break;
    paint_text({box.right - px(12) * static_cast<float>(3 - channel), box.top + px(3)}, {0, 0},
               names.at(channel), inks.at(channel));
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    paint_text({plot.at(candidates[i].step, 0).x, plot.area().bottom}, {0.5F, 1},
               std::to_string(i + 1), ink_of(candidates[i]));
  }
}

void draw_candidate_list(const Session& session) {
  plot_title(
      "Candidates", "",
      "The places on the scan line that might be the laser. Each has the model's probability and "
      "why it was chosen or rejected, then its width and its height above the background, and then "
      "the hue, lightness and saturation that the colour gate judged.");
  const auto candidates = candidates_of_line(session);
  if (candidates.empty()) paragraph("Nothing stands out on this line.", colour::muted, Font::small);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(1)});
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& each = candidates[i];
    const std::string probability =
        std::isnan(each.probability) ? "" : fmt::format("{:.0f}%  ", 100 * each.probability);
    paragraph(fmt::format("{}  {}{}", i + 1, probability, describe(each.verdict)), ink_of(each),
              Font::small);
    const ColourOf judged =
        colour_judged_by(session.shown()->laser_result().setup->rig.settings.detector);
    paragraph(fmt::format("     {:.1f} px wide, {:.0f}% above background", each.width_px,
                          100 * each.intensity),
              colour::muted, Font::small);
    paragraph("     " + (each.washed_out ? fmt::format("{}: too bright for a hue", name_of(judged))
                                         : hls_text(each.colour, judged)),
              colour::muted, Font::small);
    ImGui::Dummy({0, px(2)});
  }
  ImGui::PopStyleVar();
}

}  // namespace rangeline::ui
