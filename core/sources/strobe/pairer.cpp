// A *sign* is 1 if the laser's light came on since the previous frame, -1 if it went off, and
// otherwise 0. A *transition* is the first frame of such a change. A *held* laser stays on and off
// for two frames or more at a time, instead of alternating with every frame.

#include "core/sources/strobe/pairer.hpp"

#include <algorithm>
#include <utility>

namespace rangeline {
namespace {

/// A laser that stays on or off for longer than this is not blinking.
constexpr int longest_hold_frames = 8;

}  // namespace

std::optional<Shot> Pairer::take(const Frame& frame, std::optional<bool> likely_lit) {
  if (recent_.empty()) blinked_at_ = frame.stamp.time;
  if (!recent_.empty() && recent_.front().size() != frame.size()) recent_.clear();
  ++frames_;
  recent_.push_front(frame);
  if (recent_.size() > 3) recent_.pop_back();
  if (recent_.size() == 1) {
    unpaired_ = true;
    sign_ = seen_sign_ = 0;
    follow_rhythm(false);
    return std::nullopt;
  }

  const Frame& previous = recent_[1];
  LightChange change = light_change(previous, frame);
  const bool is_unbroken = change.same_scene && frame.stamp.sequence == previous.stamp.sequence + 1;
  // The previous frame completed a pair. If this frame shows another scene, as in a folder of
  // photographed pairs, comparing the two says nothing about the laser.
  if (!held_ && !unpaired_ && !change.same_scene) change = {};
  const int previous_sign = sign_;
  same_sign_frames_ =
      change.sign == std::exchange(seen_sign_, change.sign) ? same_sign_frames_ + 1 : 1;
  // A laser comes on or goes off within two frames. A change that lasts longer is a moving object.
  sign_ = same_sign_frames_ > 2 ? 0 : change.sign;
  follow_rhythm(is_unbroken);
  // The light has begun to come on, so remember the dark frames before it.
  if (sign_ > 0 && (same_sign_frames_ == 1 || !held_)) {
    dark_ = previous;
    earlier_dark_ = previous_sign == 0 && recent_.size() == 3 ? recent_[2] : previous;
  }
  return held_ ? pair_held(previous_sign) : pair_alternating(change, likely_lit);
}

/// Tracks the intervals between transitions, to decide whether the laser is held and whether it is
/// blinking at all. Moving objects sometimes look like a transition, but not at regular intervals.
/// `is_unbroken` says that no frame was dropped before this one, and that the scene is the same.
void Pairer::follow_rhythm(bool is_unbroken) {
  ++frames_since_transition_;
  unbroken_since_transition_ = unbroken_since_transition_ && is_unbroken;
  // The light has changed the same way in two successive frames, so the first of them was half lit.
  if (sign_ != 0 && same_sign_frames_ == 2 && is_unbroken) held_ = true;
  if (sign_ == 0 || sign_ == transition_sign_) return;

  const std::int64_t gap = std::exchange(frames_since_transition_, 0);
  if (unbroken_since_transition_ && gap <= longest_hold_frames) {
    // Transitions that are two frames apart show a held laser. A longer gap must occur twice, since
    // an alternating laser gives a gap of three if two of its changes are missed.
    if (gap == 2 || (gap > 2 && gap == transition_gaps_[0])) held_ = true;
    if (gap == 1 && transition_gaps_ == std::array<std::int64_t, 2>{1, 1}) held_ = false;
  }
  const bool is_regular = gap <= longest_hold_frames && transition_sign_ != 0 &&
                          (std::abs(gap - transition_gaps_[0]) <= 1 || gap == transition_gaps_[1]);
  if (is_regular && was_regular_) count_as_blinking();
  was_regular_ = is_regular;
  transition_gaps_ = {gap, transition_gaps_[0]};
  transition_sign_ = sign_;
  unbroken_since_transition_ = is_unbroken;
}

/// Pairs the frames of a laser that changes with every frame. Normally every second frame completes
/// a shot. If the pictures do not show which frame is lit, it goes by `likely_lit`, then by weaker
/// evidence in the pictures, and finally by the order of the last clear pair.
std::optional<Shot> Pairer::pair_alternating(const LightChange& change,
                                             std::optional<bool> likely_lit) {
  const Frame& frame = recent_[0];
  const Frame& previous = recent_[1];
  const bool had_unpaired = std::exchange(unpaired_, false);
  if (!had_unpaired && !(sign_ > 0 && options_.reuse_dark_frames)) {
    unpaired_ = true;
    return std::nullopt;
  }
  if (sign_ != 0) lit_first_ = sign_ < 0;
  // The previous frame was lit, and the dark frame that should have followed it was dropped.
  if (sign_ == 0 && transition_sign_ > 0 && frames_since_transition_ == 1) {
    unpaired_ = true;
    return Shot(previous, dark_);
  }
  const bool lit_now =
      sign_ != 0
          ? sign_ > 0
          : likely_lit.value_or(change.likely_sign == 0 ? !lit_first_ : change.likely_sign > 0);
  return lit_now ? Shot(frame, previous) : Shot(previous, frame);
}

/// Pairs the frames of a held laser. It returns a cycle's shot one frame after the light has begun
/// to come on.
///
/// A cycle is dark, half lit, lit, half lit. If the stripe is horizontal, a half-lit frame looks
/// either fully lit or fully dark, so the cycle seems to be dark, dark, lit, lit.
///
/// Two frames that look equally lit may still differ on a few lines, such as those of a thin pole.
/// A rolling shutter reads from the top down, so the earlier frame may lack a part of the stripe
/// that lies above the rest, and the later frame a part that lies below. Near obstacles matter
/// most, so the choice is the frame that is sure to be lit on the side where they show.
std::optional<Shot> Pairer::pair_held(int previous_sign) {
  const Frame& frame = recent_[0];
  const Frame& previous = recent_[1];
  const bool had_unpaired = std::exchange(unpaired_, true);
  const bool light_comes_now = transition_sign_ > 0 && frames_since_transition_ == 0;
  if (light_comes_now) return std::nullopt;
  // If the light is already going off again, the number of frames since it came on is
  // `transition_gaps_[0]`.
  const bool light_came_in_previous_frame =
      previous_sign > 0 &&
      (transition_sign_ > 0 ? frames_since_transition_ : transition_gaps_[0]) == 1;
  if (light_came_in_previous_frame) {
    // If this happens at the very start, the first frame was half lit and cannot serve as a dark
    // frame.
    if (sign_ < 0 && frames_ == 3) return std::nullopt;
    unpaired_ = false;
    if (sign_ > 0 || (sign_ == 0 && !options_.nearer_is_down)) return Shot(frame, dark_);
    return Shot(previous, options_.nearer_is_down ? earlier_dark_ : dark_);
  }
  // Once a transition is overdue, pair any two frames. A dead laser then gives empty scans, instead
  // of no scans.
  const std::int64_t longest_gap =
      std::clamp<std::int64_t>(std::ranges::max(transition_gaps_), 3, longest_hold_frames);
  if (frames_since_transition_ <= longest_gap || !had_unpaired) return std::nullopt;
  unpaired_ = false;
  return Shot(frame, previous);
}

std::optional<Shot> Pairer::finish() {
  // The first lit frame of a held laser may be only half lit, so it is not used.
  if (!has_unpaired_frame() || sign_ <= 0 || held_) return std::nullopt;
  unpaired_ = false;
  return Shot(recent_.front(), dark_);
}

}  // namespace rangeline
