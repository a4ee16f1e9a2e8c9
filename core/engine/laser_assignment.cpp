#include "core/engine/laser_assignment.hpp"

#include <algorithm>
#include <cmath>

#include "core/engine/sightings.hpp"

namespace rangeline {
namespace {

/// Two centres on a scan line are the same stripe if they are closer than this plus half its width.
constexpr float same_stripe_px = 1.5F;
/// Two stripes may run into each other where they are closer than this plus their width.
constexpr float crossing_px = 2;
/// A run that shifts by less than this for each pixel that it advances cannot be the stripe of a
/// laser that is sought in the other direction. It is a slant of 35°.
constexpr float max_own_slope = 0.7F;
/// A run needs this many sightings for its slope to count.
constexpr std::size_t min_sloped_sightings = 6;

bool is_seen(const Point& point) { return !std::isnan(point.u_px); }
bool searches_rows(const Plan& plan) { return plan.searches.front().params.by_rows != 0; }

bool on_same_stripe(const Point& a, const Point& b) {
  const float tolerance_px = same_stripe_px + std::max(a.width_px, b.width_px) / 2;
  return std::abs(a.u_px - b.u_px) < tolerance_px && std::abs(a.v_px - b.v_px) < tolerance_px;
}

/// A quick test of whether any point lies in or near the part of the picture that a plan searches.
bool any_is_searched_by(const Plan& plan, std::span<const Point> points) {
  const SearchPlan& search = plan.searches.front();
  const bool rows = search.params.by_rows != 0;
  return std::ranges::any_of(points, [&](const Point& point) {
    if (!is_seen(point)) return false;
    const int strip =
        std::clamp(static_cast<int>(rows ? point.v_px : point.u_px) / kernel::STRIP_LINES, 0,
                   search.params.strips - 1);
    const auto step = static_cast<int>(rows ? point.u_px : point.v_px);
    // A range holds for the middle of its strip, and the horizon may be slanted.
    const kernel::StepRange range = search.step_ranges[strip];
    return step >= range.first - kernel::STRIP_LINES && step <= range.last + kernel::STRIP_LINES;
  });
}

const Point& any_candidate(const Sighting& sighting) {
  return **std::ranges::find_if(sighting.candidates,
                                [](const Point* found) { return found != nullptr; });
}

/// Assigns the candidates of a group of lasers that have the same scan lines. Usually that is all
/// of them. Only within a group can the stripes on a line be compared with each other.
class GroupAssigner {
 public:
  GroupAssigner(std::span<const LaserCandidates> lasers, LaserSet group, std::size_t member,
                const Frame& frame)
      : lasers_(lasers), group_(group), plan_(*lasers[member].plan), frame_(frame) {
    for (std::size_t a = 0; a < lasers.size(); ++a) {
      reaches_.emplace_back(*lasers[a].plan);
      for (std::size_t b = 0; b < lasers.size(); ++b)
        alike_.at(a)[b] =
            !differ_in_colour(lasers[a].plan->rig, lasers[b].plan->rig, frame.layout());
    }
  }

  void assign(std::span<LaserOutcome> outcomes) {
    // Most rigs keep their stripes apart, and then few lines or none need sightings.
    const bool needs_all_lines = any_stripe_has_rival();
    const bool has_several_colours =
        std::ranges::any_of(std::span(alike_).first(lasers_.size()),
                            [&](LaserSet alike) { return alike.count() < lasers_.size(); });
    if (needs_all_lines || has_several_colours) find_sightings(needs_all_lines);
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      if (!group_[laser]) continue;
      const LaserCandidates& own = lasers_[laser];
      const bool has_sightings = !sightings_.all.empty();
      for (std::size_t line = 0; line < own.best.size(); ++line) {
        if (has_sightings && !sightings_.on_line(line).empty()) {
          choose_point(laser, line, outcomes[laser]);
        } else if (own.runners_up[line].laser != 0 && is_seen(own.best[line])) {
          outcomes[laser].scan.points[line] = {.status = Status::ambiguous};
        }
      }
    }
  }

 private:
  /// Makes sightings of the candidates and decides their owners. Unless `on_all_lines` is set, that
  /// is done only on the lines where two searches have found the same stripe.
  void find_sightings(bool on_all_lines) {
    if (on_all_lines) sightings_.all.reserve(group_.count() * plan_.segments->size());
    sightings_.line_starts.reserve(plan_.segments->size() + 1);
    for (std::size_t line = 0; line < plan_.segments->size(); ++line) {
      if (on_all_lines || searches_coincide(line)) add_line(line);
      sightings_.line_starts.push_back(sightings_.all.size());
    }
    rule_out_by_slope();
    decide_owners(sightings_, group_);
  }

  /// Whether any candidate lies in the search area of another laser that could have made it: one of
  /// a similar colour, or one outside this group.
  [[nodiscard]] bool any_stripe_has_rival() const {
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      for (std::size_t rival = 0; group_[laser] && rival < lasers_.size(); ++rival) {
        if (rival == laser || (group_[rival] && !alike_.at(laser)[rival])) continue;
        if (any_is_searched_by(*lasers_[rival].plan, lasers_[laser].best) ||
            any_is_searched_by(*lasers_[rival].plan, lasers_[laser].runners_up))
          return true;
      }
    }
    return false;
  }

  /// Whether the searches of two lasers have found the same stripe on a line.
  [[nodiscard]] bool searches_coincide(std::size_t line) const {
    std::array<const Point*, 2 * Laser::most> found{};
    std::size_t count = 0;
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      if (!group_[laser]) continue;
      const std::span of_others(found.data(), count);
      for (const Point* point : {&lasers_[laser].best[line], &lasers_[laser].runners_up[line]}) {
        if (!is_seen(*point)) continue;
        if (std::ranges::any_of(of_others,
                                [&](const Point* other) { return on_same_stripe(*point, *other); }))
          return true;
        found.at(count++) = point;
      }
    }
    return false;
  }

  void add_line(std::size_t line) {
    const std::size_t first = sightings_.all.size();
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      if (!group_[laser]) continue;
      for (const Point* point : {&lasers_[laser].best[line], &lasers_[laser].runners_up[line]}) {
        if (is_seen(*point)) add_candidate(*point, laser, first);
      }
    }
    for (std::size_t i = first; i < sightings_.all.size(); ++i) set_fits(i);
  }

  /// Adds a candidate to the sighting of the same stripe, from index `first` on, or to a new one.
  void add_candidate(const Point& point, std::size_t laser, std::size_t first) {
    for (Sighting& sighting : std::span(sightings_.all).subspan(first)) {
      if (sighting.candidates.at(laser) == nullptr &&
          on_same_stripe(point, any_candidate(sighting))) {
        sighting.candidates.at(laser) = &point;
        return;
      }
    }
    Sighting& added = sightings_.all.emplace_back();
    added.candidates.at(laser) = &point;
    added.step = searches_rows(plan_) ? point.u_px : point.v_px;
  }

  /// Returns the lasers whose colour a sighting may have. `finder` is a laser whose search found
  /// it. Each search finds only stripes of about its laser's colour, so the pixels are read in only
  /// two cases: searches for two colours found the sighting, or its core is clipped to white, so
  /// that the search of a laser outside this group may have found it too.
  LaserSet lasers_by_colour(const Sighting& sighting, std::size_t finder) const {
    const Point& point = *sighting.candidates.at(finder);
    LaserSet in_question = alike_.at(finder);
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      if (sighting.candidates.at(laser) != nullptr || (point.clipped && !group_[laser]))
        in_question |= alike_.at(laser);
    }
    if (in_question == alike_.at(finder)) return in_question;
    const Eigen::Vector3f added = light_added_across(
        SearchedFrame(frame_, lasers_[finder].plan->searches.front().params), point);
    LaserSet coloured;
    LaserSet mono;
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      const Rig& rig = lasers_[laser].plan->rig;
      mono[laser] = !rig.settings.laser_hue_deg;
      coloured[laser] = in_question[laser] && !mono[laser] && has_colour_of(rig, added);
    }
    return coloured.any() ? coloured | mono : in_question;
  }

  void set_fits(std::size_t index) {
    Sighting& sighting = sightings_.all[index];
    std::size_t finder = 0;
    while (sighting.candidates.at(finder) == nullptr) ++finder;
    const Point& point = *sighting.candidates.at(finder);
    const std::optional<Eigen::Vector3d> ray = reaches_[finder].ray_of(point);
    const LaserSet by_colour = lasers_by_colour(sighting, finder);
    for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
      if (!by_colour[laser]) continue;
      sighting.fits.at(laser) = reaches_[laser].fit(point, ray);
      if (laser != finder && ray &&
          reaches_[finder].meets(reaches_[laser], *ray, crossing_px + point.width_px))
        sighting.at_crossing = true;
    }
  }

  /// Rules out the lasers that are sought in the other direction, for runs that are within
  /// 35° of perpendicular to this group's scan lines. That tells the two arms of a cross-hair
  /// apart.
  void rule_out_by_slope() {
    const bool rows = searches_rows(plan_);
    const auto is_crosswise = [&](const LaserCandidates& laser) {
      return searches_rows(*laser.plan) != rows;
    };
    if (std::ranges::none_of(lasers_, is_crosswise)) return;
    for (const StripeRun& run : link_into_runs(sightings_)) {
      const Point& first = any_candidate(*run.front());
      const Point& last = any_candidate(*run.back());
      const float advance_px = std::abs(rows ? last.v_px - first.v_px : last.u_px - first.u_px);
      if (run.size() < min_sloped_sightings ||
          std::abs(run.back()->step - run.front()->step) > max_own_slope * advance_px)
        continue;
      for (Sighting* sighting : run) {
        for (std::size_t laser = 0; laser < lasers_.size(); ++laser) {
          if (is_crosswise(lasers_[laser])) sighting->fits.at(laser) = Fit::impossible;
        }
      }
    }
  }

  /// Gives a laser the better of its two candidates that is not another laser's.
  void choose_point(std::size_t laser, std::size_t line, LaserOutcome& outcome) {
    const Point& best = lasers_[laser].best[line];
    const Point& runner_up = lasers_[laser].runners_up[line];
    if (!is_seen(best)) return;
    Point& point = outcome.scan.points[line];
    const auto owners_of = [&](const Point& candidate) {
      for (const Sighting& sighting : sightings_.on_line(line)) {
        if (sighting.candidates.at(laser) == &candidate) return sighting.owners;
      }
      return LaserSet();
    };
    const bool may_own_best = owners_of(best)[laser];
    const Point& candidate = may_own_best ? best : runner_up;
    const LaserSet owners = owners_of(candidate);
    if (!owners[laser]) {
      point = {};
    } else if (owners.count() > 1) {
      point = {.status = Status::ambiguous};
      outcome.contested.emplace_back(line, candidate);
      if (may_own_best && owners_of(runner_up)[laser])
        outcome.contested.emplace_back(line, runner_up);
    } else if (may_own_best && runner_up.laser != 0 && owners_of(runner_up)[laser]) {
      point = {.status = Status::ambiguous};
    } else {
      point = candidate;
      point.laser = 0;
    }
  }

  std::span<const LaserCandidates> lasers_;
  LaserSet group_;
  const Plan& plan_;  ///< Of one of the group's lasers.
  const Frame& frame_;
  std::vector<LaserReach> reaches_;
  /// For each laser, the lasers whose colour does not tell them from it, itself included.
  std::array<LaserSet, Laser::most> alike_{};
  Sightings sightings_;
};

}  // namespace

std::vector<LaserOutcome> assign_to_lasers(std::span<const LaserCandidates> lasers,
                                           const Frame& frame) {
  std::vector<LaserOutcome> outcomes;
  for (const LaserCandidates& laser : lasers) {
    outcomes.push_back(
        {{frame.stamp, {laser.best.begin(), laser.best.end()}, laser.plan->segments}});
  }
  if (frame.stamp.fault != FrameFault::none) {
    for (LaserOutcome& outcome : outcomes) std::ranges::fill(outcome.scan.points, Point{});
    return outcomes;
  }
  if (lasers.size() == 1) return outcomes;
  LaserSet assigned;
  for (std::size_t first = 0; first < lasers.size(); ++first) {
    if (assigned[first]) continue;
    LaserSet group;
    group[first] = true;
    for (std::size_t laser = first + 1; laser < lasers.size(); ++laser)
      group[laser] = *lasers[laser].plan->segments == *lasers[first].plan->segments;
    GroupAssigner(lasers, group, first, frame).assign(outcomes);
    assigned |= group;
  }
  return outcomes;
}

}  // namespace rangeline
