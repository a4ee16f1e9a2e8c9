// A *candidate* is a cycle, rotated so that a frame's step is its number modulo the cycle's length.
// A *window* is a run of frames that is a little longer than the cycle, so that it shows the cycle
// repeat.

#include "core/sources/strobe/find_cycle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace rangeline {
namespace {

using Evidence = std::span<const FrameEvidence>;

int step_of(const Cycle& candidate, const FrameEvidence& frame) {
  return candidate[frame.sequence % std::ssize(candidate)];
}

Cycle rotated(Cycle cycle, std::ptrdiff_t first) {
  std::ranges::rotate(cycle, cycle.begin() + first);
  return cycle;
}

void add_rotations(const Cycle& cycle, std::vector<Cycle>& candidates) {
  for (std::ptrdiff_t first = 0; first < std::ssize(cycle); ++first) {
    if (std::ranges::count(candidates, rotated(cycle, first)) == 0)
      candidates.push_back(rotated(cycle, first));
  }
}

/// Returns the candidates, in groups that have the same pattern of lit and dark frames.
std::vector<std::vector<Cycle>> candidates_by_pattern(const StrobePlan& plan) {
  if (!plan.cycle.empty()) {
    std::vector<Cycle> stated;
    add_rotations(plan.cycle, stated);
    return {stated};
  }
  std::vector<Cycle> with_one_dark;
  std::vector<Cycle> with_dark_after_each;
  std::vector<Cycle> without_dark;
  Cycle order(plan.lasers.size());
  std::iota(order.begin(), order.end(), 0);
  for (bool is_new = true; is_new; is_new = std::ranges::next_permutation(order).found) {
    add_rotations(order, without_dark);
    Cycle cycle = order;
    cycle.push_back(dark_step);
    add_rotations(cycle, with_one_dark);
    cycle.clear();
    for (const int laser : order) cycle.insert(cycle.end(), {laser, dark_step});
    add_rotations(cycle, with_dark_after_each);
  }
  return {with_one_dark, with_dark_after_each, without_dark};
}

/// Matches candidates against the frames.
class CycleMatcher {
 public:
  /// `is_stated` says that the user gave the cycle, so the frames need not show that the lasers
  /// differ. With `allows_hidden`, a laser's frame may lack a stripe, but each stripe that does
  /// show must be identified as that laser's.
  CycleMatcher(Evidence frames, bool is_stated, bool allows_hidden)
      : frames_(frames), is_stated_(is_stated), allows_hidden_(allows_hidden) {}

  /// Returns the index of the first frame of each window that follows the candidate.
  [[nodiscard]] std::vector<std::size_t> windows_of(const Cycle& candidate) const {
    std::vector<std::size_t> firsts;
    const std::size_t length = window_length(candidate);
    for (std::size_t first = 0; first + length <= frames_.size(); ++first) {
      if (follows(frames_.subspan(first, length), candidate)) firsts.push_back(first);
    }
    return firsts;
  }

  /// Returns how many frames lie in a window that follows any of the candidates.
  [[nodiscard]] std::size_t frames_covered_by(const std::vector<Cycle>& candidates) const {
    std::vector<int> covered(frames_.size());
    for (const Cycle& candidate : candidates) {
      for (const std::size_t first : windows_of(candidate))
        std::ranges::fill(std::span(covered).subspan(first, window_length(candidate)), 1);
    }
    return std::ranges::count(covered, 1);
  }

 private:
  [[nodiscard]] std::size_t window_length(const Cycle& candidate) const {
    const std::size_t beyond_cycle = has_single_dark_step(candidate) ? 1 : 2;
    return std::clamp(frames_.size(), candidate.size(), candidate.size() + beyond_cycle);
  }

  [[nodiscard]] bool follows(Evidence window, const Cycle& candidate) const {
    if (window.back().sequence - window.front().sequence >= std::ssize(window)) return false;
    for (const FrameEvidence& frame : window) {
      const int step = step_of(candidate, frame);
      if (frame.contradicts(step)) return false;
      if (step == dark_step) continue;
      if (allows_hidden_ ? frame.lit && !frame.is_identified() : !frame.lit) return false;
    }
    if (std::ranges::none_of(window, &FrameEvidence::lit)) return false;
    return is_stated_ || allows_hidden_ || shows_different_lasers(window, candidate);
  }

  /// Whether the frames of different lasers are identified as such, or else have their stripes in
  /// different places. If no dark frame marks the cycle, each stripe must also come back to its
  /// place.
  static bool shows_different_lasers(Evidence window, const Cycle& candidate) {
    constexpr float least_distance_px = 8;
    constexpr float least_distance_ratio = 2;
    const std::size_t steps = candidate.size();
    const bool is_marked = has_single_dark_step(candidate);
    if (is_marked && window.size() > steps) return true;
    for (std::size_t i = 0; i < steps; ++i) {
      if (!window[i].lit) continue;
      const float moved_px = i + steps < window.size()
                                 ? stripe_distance_px(window[i].stripe, window[i + steps].stripe)
                                 : 0;
      for (std::size_t other = 0; other < steps; ++other) {
        if (other == i || !window[other].lit ||
            (window[i].possible & window[other].possible).none())
          continue;
        if (stripe_distance_px(window[i].stripe, window[other].stripe) <
            std::max(least_distance_px, least_distance_ratio * moved_px))
          return false;
      }
    }
    return true;
  }

  Evidence frames_;
  bool is_stated_;
  bool allows_hidden_;
};

/// Returns how many frames alternate between lit and dark, as when the lasers blink together. It
/// returns 0 if the lit frames are identified as those of different lasers.
std::size_t frames_in_pairs(Evidence frames) {
  LaserSet identified;
  std::vector<FrameEvidence> anonymous(frames.begin(), frames.end());
  for (FrameEvidence& frame : anonymous) {
    if (frame.is_identified()) identified |= frame.possible;
    frame.possible.set();
  }
  if (identified.count() > 1) return 0;
  // Two pairs are needed, since lit, dark, lit also occurs in left,off,right.
  return CycleMatcher(anonymous, true, false)
      .frames_covered_by({{0, dark_step, 0, dark_step}, {dark_step, 0, dark_step, 0}});
}

/// Lists the candidate's lasers in the order in which they come after its single dark frame, or
/// else from frame 0 on. Each is given as its index in the order that the user stated, or else in
/// the rig's order. So the list that sorts first is the one nearest to that order.
std::vector<std::ptrdiff_t> places_in_expected_order(const Cycle& candidate,
                                                     const StrobePlan& plan) {
  const auto from_anchor = [](const Cycle& cycle) {
    Cycle lasers = has_single_dark_step(cycle)
                       ? rotated(cycle, std::ranges::find(cycle, dark_step) - cycle.begin())
                       : cycle;
    std::erase(lasers, dark_step);
    return lasers;
  };
  const Cycle stated = from_anchor(plan.cycle);
  std::vector<std::ptrdiff_t> places;
  for (const int laser : from_anchor(candidate))
    places.push_back(stated.empty() ? laser : std::ranges::find(stated, laser) - stated.begin());
  return places;
}

/// Returns the step at which a scan should start. On a turntable, that is where the scene changes.
/// Otherwise it is the step of the source's first frame.
std::ptrdiff_t starting_step(Evidence frames, std::size_t steps) {
  std::vector<float> changes(steps);
  std::vector<float> counts(steps);
  for (const FrameEvidence& frame : frames.subspan(1)) {
    const std::size_t step = static_cast<std::size_t>(frame.sequence) % steps;
    changes[step] += (frame.scene_change - changes[step]) / ++counts[step];
  }
  const auto greatest = std::ranges::max_element(changes);
  const auto comparable = std::ranges::count_if(
      changes, [&](float change) { return !is_clearly_greater_change(*greatest, change); });
  return comparable <= 1 && frames.size() > steps ? greatest - changes.begin() : 0;
}

/// Chooses among candidates of one pattern, of which at least one must match.
FoundCycle best_of(const std::vector<Cycle>& candidates, const CycleMatcher& matcher,
                   Evidence frames, const StrobePlan& plan) {
  struct Ranked {
    std::size_t first_window = 0;
    std::size_t windows_missed = 0;
    std::vector<std::ptrdiff_t> places;
    Cycle cycle;
  };
  std::vector<Ranked> ranking;
  for (const Cycle& candidate : candidates) {
    const std::vector<std::size_t> windows = matcher.windows_of(candidate);
    if (windows.empty()) continue;
    ranking.push_back({windows.front(), frames.size() - windows.size(),
                       places_in_expected_order(candidate, plan), candidate});
  }
  // The candidate that matches earliest wins. One that only matches later may describe the frames
  // after a lost one, which are shifted against the cycle.
  const auto by_pictures = [](const Ranked& r) {
    return std::tie(r.first_window, r.windows_missed);
  };
  std::ranges::sort(ranking, {}, [&](const Ranked& r) {
    return std::tuple_cat(by_pictures(r), std::tie(r.places));
  });
  const Ranked& best = ranking.front();
  const bool is_unique = ranking.size() == 1 || by_pictures(ranking[1]) != by_pictures(best);
  const Evidence from_window = frames.subspan(best.first_window);

  FoundCycle found;
  if (!is_unique || std::ranges::none_of(from_window, &FrameEvidence::is_identified)) {
    found.basis = has_single_dark_step(best.cycle) ? FoundCycle::Basis::dark_frame
                                                   : FoundCycle::Basis::first_frame;
  }
  if (found.basis == FoundCycle::Basis::first_frame && plan.cycle.empty() &&
      std::ranges::any_of(frames.first(best.first_window), &FrameEvidence::lit)) {
    throw Error(
        "the lasers take turns, but the first frames do not keep to the cycle, and nothing else "
        "shows which laser is which");
  }
  // `start` is a frame of the source's very first cycle, extrapolated back from the first matching
  // window. It is wrong if a frame was lost before that window without a gap in the numbers.
  found.start = starting_step(from_window, best.cycle.size());
  found.cycle = rotated(best.cycle, found.start);
  return found;
}

}  // namespace

std::size_t frames_to_find_cycle(const StrobePlan& plan) {
  constexpr std::size_t cycles = 3;
  return cycles * (plan.cycle.empty() ? 2 * plan.lasers.size()
                                      : std::max<std::size_t>(plan.cycle.size(), 3));
}

std::optional<FoundCycle> find_cycle(Evidence frames, const StrobePlan& plan) {
  const bool is_stated = !plan.cycle.empty();
  const std::size_t in_pairs = is_stated ? 0 : frames_in_pairs(frames);
  const auto is_enough = [&](std::size_t covered) {
    return covered > 0 && 2 * covered >= frames.size();
  };
  for (const bool allows_hidden : {false, true}) {
    const CycleMatcher matcher(frames, is_stated, allows_hidden);
    std::vector<Cycle> best;
    std::size_t most_covered = 0;
    for (const std::vector<Cycle>& candidates : candidates_by_pattern(plan)) {
      const std::size_t covered = matcher.frames_covered_by(candidates);
      // A cycle with a dark frame after each laser also matches lit and dark pairs. It is kept even
      // if pairs cover more frames, because it has passed stricter tests.
      const bool alternates = candidates.front().size() == 2 * plan.lasers.size();
      if (covered <= most_covered || (covered < in_pairs && !alternates)) continue;
      best = candidates;
      most_covered = covered;
    }
    if (is_enough(most_covered)) return best_of(best, matcher, frames, plan);
    if (is_enough(in_pairs)) return FoundCycle{};
    // In so few frames, a dark frame cannot be told from a hidden stripe.
    if (frames.size() <= plan.lasers.size() + 1) break;
  }
  return std::nullopt;
}

}  // namespace rangeline
