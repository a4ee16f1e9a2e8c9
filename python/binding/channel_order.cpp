#include "python/binding/channel_order.hpp"

#include <cmath>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/turns.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "python/binding/warnings.hpp"

namespace rangeline::python {
namespace {

bool has_channel_order(const Frame& frame) {
  return frame.layout().format == PixelFormat::bgr || frame.layout().format == PixelFormat::rgb;
}

Frame swapped(const Frame& frame) {
  if (!has_channel_order(frame)) return frame;
  FrameLayout layout = frame.layout();
  layout.format = layout.format == PixelFormat::bgr ? PixelFormat::rgb : PixelFormat::bgr;
  return reinterpreted(frame, layout);
}

/// Returns the first laser whose colour tells red from blue.
std::optional<std::size_t> telling_laser(const Rig& rig) {
  // Green is the middle channel in either order.
  constexpr double green_deg = 120;
  constexpr double green_reach_deg = 30;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const std::optional<double> hue_deg = rig.lasers.empty()
                                              ? rig.settings.laser_hue_deg
                                              : settings_of_laser(rig, rig.lasers[i]).laser_hue_deg;
    if (hue_deg && std::abs(*hue_deg - green_deg) >= green_reach_deg) return i;
  }
  return std::nullopt;
}

}  // namespace

bool says_rgb(const std::optional<std::string>& order) {
  constexpr std::array<std::string_view, 2> orders{"bgr", "rgb"};
  return order && in_context("order", [&] { return parse_choice(*order, orders); }) == 1;
}

void erase_as_swapped(Scan& scan) {
  for (Point& point : scan.points) point = {.laser = point.laser};
  if (scan.guard) scan.guard = Guard::blind;
  for (ScanPart& part : scan.parts) part.guard = scan.guard;
}

void warn_of_rgb() {
  issue_warning(
      "this array looks like RGB, not BGR: the laser shows only with red and blue swapped, so "
      "the scan has no points. Give order='rgb', or order='bgr' if it is BGR.");
}

Shot with_red_and_blue_swapped(const Shot& shot) {
  Shot other(swapped(shot.lit), shot.dark ? std::optional(swapped(*shot.dark)) : std::nullopt);
  for (const Turn& turn : shot.turns) other.turns.push_back({turn.laser, swapped(turn.frame)});
  return other;
}

bool ChannelOrderCheck::looks_swapped(const Shot& shot, const Scan& scan, Ranger& ranger) {
  const std::optional<std::size_t> laser = telling_laser(ranger.rig());
  if (!has_channel_order(shot.lit) || !laser) return false;
  const auto share_lit = [&](const Scan& found, const Shot& in) {
    return share_of_added_light(found.of_laser(*laser),
                                shot_of_laser(in, ranger.rig(), *laser).lit);
  };

  const double lit_as_given = share_lit(scan, shot);
  constexpr double convincing_share = 0.5;
  if (lit_as_given >= convincing_share) return was_swapped_ = false;
  // Without this limit, every frame would be ranged twice while the laser is off or mostly hidden.
  constexpr int shots_between_checks = 16;
  if (doubtful_shots_++ % shots_between_checks != 0 && !was_swapped_ &&
      2 * lit_as_given >= share_seen(scan.of_laser(*laser)))
    return false;

  const Shot other = with_red_and_blue_swapped(shot);
  const double lit_if_swapped = share_lit(ranger.measure(other), other);
  constexpr double least_share = 0.15;
  return was_swapped_ = lit_if_swapped > least_share + 2 * lit_as_given;
}

}  // namespace rangeline::python
