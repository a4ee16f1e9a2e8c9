#include "python/binding/channel_order.hpp"

#include <cmath>

#include "core/image/pixel_format.hpp"
#include "core/scan/stripe_evidence.hpp"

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

}  // namespace

Shot with_red_and_blue_swapped(const Shot& shot) {
  return {swapped(shot.lit), shot.dark ? std::optional(swapped(*shot.dark)) : std::nullopt};
}

bool ChannelOrderCheck::looks_swapped(const Shot& shot, const Scan& scan, Ranger& ranger) {
  // Green is the middle channel in either order.
  constexpr double green_deg = 120;
  constexpr double green_reach_deg = 30;
  const std::optional<double> hue_deg = ranger.rig().settings.laser_hue_deg;
  if (!has_channel_order(shot.lit) || !hue_deg || std::abs(*hue_deg - green_deg) < green_reach_deg)
    return false;

  const double lit_as_given = share_of_added_light(scan, shot.lit);
  constexpr double convincing_share = 0.5;
  if (lit_as_given >= convincing_share) return was_swapped_ = false;
  // Without this limit, every frame would be ranged twice while the laser is off or mostly hidden.
  constexpr int shots_between_checks = 16;
  if (doubtful_shots_++ % shots_between_checks != 0 && !was_swapped_ &&
      2 * lit_as_given >= share_seen(scan))
    return false;

  const Shot other = with_red_and_blue_swapped(shot);
  const double lit_if_swapped = share_of_added_light(ranger.measure(other), other.lit);
  constexpr double least_share = 0.15;
  return was_swapped_ = lit_if_swapped > least_share + 2 * lit_as_given;
}

}  // namespace rangeline::python
