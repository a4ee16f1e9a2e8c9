#include "core/sources/strobe/cycle_judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rangeline {

Judgement CycleJudge::judge(std::span<const FrameEvidence> frames, bool follows_dark_frame) const {
  bool are_all_identified = true;
  for (std::size_t i = 0; i < cycle_.size(); ++i) {
    const FrameEvidence& frame = frames[i];
    const int step = cycle_[i];
    if (frame.size != frames.front().size) return doubt(frame, step, "has another size");
    if (frame.contradicts(step)) {
      return doubt(frame, step,
                   step == dark_step                        ? "has a stripe"
                   : frame.is_named && frame.possible.any() ? "is named otherwise"
                   : frame.lit ? "has a stripe whose colour or place rules that out"
                               : "is named as dark");
    }
    if (step != dark_step && !frame.is_identified()) are_all_identified = false;
  }
  if (are_all_identified || follows_dark_frame) return {Judgement::Kind::proven};

  Judgement judgement;
  for (std::size_t i = 0; i < cycle_.size(); ++i) {
    const FrameEvidence& frame = frames[i];
    const int step = cycle_[i];
    const std::optional<int> resembled = laser_resembled_by(frame);
    if (resembled && resembled != step && !frame.is_identified())
      return doubt(frame, step,
                   fmt::format("has its stripe where {} had", in_quotes(lasers_[*resembled])));
    if (step == dark_step) continue;
    if (!frame.lit && !frame.stripe.empty() && last_.at(step).stripe.empty())
      return doubt(frame, step, "has the same stripe as its neighbour");
    if (frame.lit && (resembled == step || frame.is_identified()))
      judgement.kind = Judgement::Kind::proven;
  }
  return judgement;
}

void CycleJudge::accept(std::span<const FrameEvidence> frames) {
  for (std::size_t i = 0; i < cycle_.size(); ++i) {
    if (cycle_[i] == dark_step || !frames[i].lit || frames[i].stripe.empty()) continue;
    LastStripe& last = last_.at(cycle_[i]);
    last = {frames[i].stripe,
            last.stripe.empty() ? 0 : stripe_distance_px(last.stripe, frames[i].stripe)};
  }
}

std::optional<int> CycleJudge::laser_resembled_by(const FrameEvidence& frame) const {
  // A stripe matches a laser's last stripe if it is at most this far from it, plus twice the
  // distance by which that stripe last moved.
  constexpr float still_px = 4;
  // The other lasers' stripes must be this many times as far away. Otherwise two stripes that pass
  // each other would be taken for each other.
  constexpr float clear_ratio = 3;
  std::array<float, Laser::most> distances_px{};
  std::ranges::transform(last_, distances_px.begin(), [&](const LastStripe& last) {
    return stripe_distance_px(last.stripe, frame.stripe);
  });
  const auto nearest =
      static_cast<int>(std::ranges::min_element(distances_px) - distances_px.begin());
  const float distance_px = distances_px.at(nearest);
  if (distance_px > still_px + 2 * last_.at(nearest).moved_px) return std::nullopt;
  for (int other = 0; other < std::ssize(last_); ++other) {
    const float least_px =
        clear_ratio * std::max({distance_px, still_px, last_.at(other).moved_px});
    if (other != nearest && distances_px.at(other) < least_px) return std::nullopt;
  }
  return nearest;
}

Judgement CycleJudge::doubt(const FrameEvidence& frame, int step, std::string_view what) const {
  return {Judgement::Kind::doubtful,
          fmt::format("frame {} should {}, but {}", frame.sequence,
                      step == dark_step ? "be dark" : "show " + in_quotes(lasers_[step]), what)};
}

}  // namespace rangeline
