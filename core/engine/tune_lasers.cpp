// Tunes a rig of several lasers. If they are on together, the whole rig ranges the shots, so that
// the rules that tell stripes apart also decide which points each laser is tuned on.
#include <algorithm>
#include <cmath>

#include "core/engine/tuning_trial.hpp"
#include "core/image/pixel_format.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/turns.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline {
namespace {

/// A hue in degrees for each of a rig's lasers, or nothing for a mono laser.
using LaserHues = std::vector<std::optional<double>>;

/// Two trials count as equally good if their scores differ by less than this share.
constexpr double tied_score_share = 0.1;

/// What the lasers find with one choice of their colours.
struct ColourTrial {
  LaserHues hues_deg;
  int changed_lasers = 0;  ///< How many of the hues differ from the rig's.
  double seen = 0;         ///< The number of points, with a contested line counting half.
  double in_range = 0;
};

/// Keeps the trials whose score is about as high as the best.
void keep_best(std::vector<ColourTrial>& trials, double ColourTrial::*score) {
  const double best = std::ranges::max(trials, {}, score).*score;
  std::erase_if(trials, [&](const ColourTrial& trial) {
    return trial.*score < (1 - tied_score_share) * best;
  });
}

/// Tunes lasers that are all on in every shot.
class JointTuner {
 public:
  JointTuner(std::span<const Shot> shots, const Rig& rig, const std::optional<Frame>& background,
             std::string_view device)
      : shots_(shots), rig_(rig), background_(background), ranger_({}, device), inspector_(device) {
    ranger_.set_background(background);
    for (const Laser& laser : rig.lasers)
      own_hues_deg_.push_back(settings_of_laser(rig, laser).laser_hue_deg);
  }

  std::vector<LaserTuning> tune_all() {
    const std::optional<LaserHues> hues_deg = choose_hues();
    std::vector<LaserTuning> outcomes(rig_.lasers.size());
    if (!hues_deg) {
      for (std::size_t i = 0; i < outcomes.size(); ++i) {
        outcomes[i].failure =
            "the stripes have other colours than the rig says, and nothing shows which is whose. "
            "Give its colour, as with --set " +
            rig_.lasers[i].name + ".laser=COLOUR.";
      }
      return outcomes;
    }
    Rig tuned = with_hues(*hues_deg);
    const std::vector<Scan> scans = range_shots(tuned, shots_);
    std::vector<Trial> trials;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const Trial& trial = trials.emplace_back(trial_on_own_stripe(tuned, i, scans));
      if (trial.points.size() < fewest_points(i, shots_.size())) {
        outcomes[i].failure = cause_of_failure(i, scans);
      } else {
        tuned.lasers[i].settings = own_settings(fitted_settings(trial), rig_.settings);
      }
    }
    const std::vector<Scan> final_scans = range_shots(tuned, shots_);
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (!outcomes[i].failure.empty()) continue;
      double share = 0;
      for (const Scan& scan : final_scans)
        share += share_seen(scan.of_laser(i)) / static_cast<double>(final_scans.size());
      outcomes[i].tuning =
          finished_tuning(trials[i], tuned.of_laser(i), rig_.of_laser(i).settings, share);
    }
    return outcomes;
  }

 private:
  [[nodiscard]] std::size_t fewest_points(std::size_t laser, std::size_t shots) const {
    const bool is_dot = settings_of_laser(rig_, rig_.lasers[laser]).shape == Shape::dot;
    return is_dot ? 1 : min_stripe_points_per_shot * shots;
  }

  /// Returns the rig with these hues, default thresholds, and every column or row as a scan line.
  [[nodiscard]] Rig with_hues(const LaserHues& hues_deg) const {
    Rig rig = rig_;
    for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
      Settings settings = with_default_thresholds(rig_.of_laser(i), hues_deg[i]).settings;
      if (settings.lines.kind != ScanLines::Kind::fan) settings.lines.count = 0;
      rig.lasers[i].settings = own_settings(settings, rig.settings);
    }
    return rig;
  }

  std::vector<Scan> range_shots(const Rig& rig, std::span<const Shot> shots) {
    // Fixed scan lines make the ranger forget the directions that it chose for other colours.
    ranger_.configure({.settings = {.lines = {.kind = ScanLines::Kind::columns}}});
    ranger_.configure(rig);
    std::vector<Scan> scans;
    for (const Shot& shot : shots) scans.push_back(ranger_.measure(shot));
    return scans;
  }

  /// Returns every combination in which each laser has its own hue or a primary colour.
  [[nodiscard]] std::vector<LaserHues> hue_combinations() const {
    std::vector<LaserHues> combinations{own_hues_deg_};
    for (std::size_t laser = 0; laser < own_hues_deg_.size(); ++laser) {
      for (LaserHues hues_deg : std::vector(combinations)) {
        for (const double primary_deg : {0.0, 120.0, 240.0}) {
          hues_deg[laser] = primary_deg;
          if (hues_deg[laser] != own_hues_deg_[laser]) combinations.push_back(hues_deg);
        }
      }
    }
    return combinations;
  }

  /// Ranges a few shots with these hues. The rig's own hues always give a trial. Other hues give
  /// one only if every laser then has a stripe, and each changed laser's stripe has its new colour.
  std::optional<ColourTrial> try_hues(const LaserHues& hues_deg, std::span<const Shot> shots) {
    const std::vector<Scan> scans = range_shots(with_hues(hues_deg), shots);
    ColourTrial trial{hues_deg};
    bool is_credible = true;
    for (std::size_t laser = 0; laser < hues_deg.size(); ++laser) {
      double seen = 0;
      bool has_new_colour = false;
      for (std::size_t i = 0; i < scans.size(); ++i) {
        const Scan own = scans[i].of_laser(laser);
        seen += share_seen(own) * static_cast<double>(own.points.size()) +
                scans[i].parts[laser].contested_lines / 2.0;
        trial.in_range += static_cast<double>(std::ranges::count_if(own.points, [](const Point& p) {
          return !std::isnan(p.range_m) && p.status != Status::too_near;
        }));
        has_new_colour = has_new_colour || confirms_guess(own, shots[i].lit, hues_deg[laser]);
      }
      const bool is_changed = hues_deg[laser] != own_hues_deg_[laser];
      is_credible = is_credible && (!is_changed || has_new_colour) &&
                    seen >= static_cast<double>(fewest_points(laser, shots.size()));
      trial.changed_lasers += is_changed ? 1 : 0;
      trial.seen += seen;
    }
    return is_credible || trial.changed_lasers == 0 ? std::optional(trial) : std::nullopt;
  }

  /// Takes the colours that find the most points. Of those it takes the ones that change the fewest
  /// lasers, and then the ones with the most points in range. Returns nothing if that leaves a tie.
  std::optional<LaserHues> choose_hues() {
    if (is_mono(shots_.front().lit.layout())) return LaserHues(own_hues_deg_.size());
    // Four lasers have 81 combinations or more, so they are tried on two shots only.
    std::vector<Shot> few{shots_.front()};
    if (shots_.size() > 1) few.push_back(shots_[shots_.size() / 2]);
    std::vector<ColourTrial> trials;
    for (const LaserHues& hues_deg : hue_combinations()) {
      if (auto trial = try_hues(hues_deg, few)) trials.push_back(std::move(*trial));
    }
    keep_best(trials, &ColourTrial::seen);
    const int fewest = std::ranges::min(trials, {}, &ColourTrial::changed_lasers).changed_lasers;
    std::erase_if(trials, [&](const ColourTrial& trial) { return trial.changed_lasers > fewest; });
    keep_best(trials, &ColourTrial::in_range);
    return trials.size() == 1 ? std::optional(trials.front().hues_deg) : std::nullopt;
  }

  /// Collects the candidates that lie where the whole rig found this laser's stripe. `scans` must
  /// be the ranger's latest, because the ranger is asked whether it scanned rows or columns.
  Trial trial_on_own_stripe(const Rig& rig, std::size_t laser, const std::vector<Scan>& scans) {
    constexpr float same_point_px = 1.5F;
    Rig single = rig.of_laser(laser);
    if (!single.calibrated()) single.settings.lines = ranger_.scan_lines(laser);
    Trial trial{single.settings};
    for (std::size_t i = 0; i < scans.size(); ++i) {
      std::vector<Point> unmatched = scans[i].of_laser(laser).points;
      inspector_.look_at(shots_[i], single, background_);
      for (const Candidate& candidate : inspector_.candidates()) {
        const bool is_stripe = candidate.verdict == Verdict::chosen ||
                               candidate.verdict == Verdict::outranked ||
                               candidate.verdict == Verdict::tied;
        if (!is_stripe || candidate.line >= std::ssize(unmatched)) continue;
        Point& point = unmatched[candidate.line];
        if (std::hypot(point.u_px - candidate.u_px, point.v_px - candidate.v_px) < same_point_px) {
          trial.add(candidate);
          point = {};
        }
      }
    }
    return trial;
  }

  [[nodiscard]] std::string cause_of_failure(std::size_t laser,
                                             const std::vector<Scan>& scans) const {
    std::size_t contested = 0;
    for (const Scan& scan : scans) contested += scan.parts[laser].contested_lines;
    if (contested >= fewest_points(laser, scans.size())) {
      return "its stripe cannot be told from another laser's. Switch the others off, and give "
             "--only " +
             rig_.lasers[laser].name + ".";
    }
    return "no stripe of its own was found. Check that it is on and in view, or lower the "
           "exposure. If it is off, name the lasers that are on with --only.";
  }

  std::span<const Shot> shots_;
  Rig rig_;
  std::optional<Frame> background_;
  LaserHues own_hues_deg_;
  Ranger ranger_;
  Inspector inspector_;
};

}  // namespace

std::vector<LaserTuning> tune_lasers(std::span<const Shot> shots, const Rig& rig,
                                     const std::optional<Frame>& background,
                                     std::string_view device) {
  if (shots.empty()) throw Error("there is no frame to tune on");
  if (rig.laser_count() > 1 && shots.front().turns.empty())
    return JointTuner(shots, rig, background, device).tune_all();
  // With a list of lasers, the rig's colour is preferred to the strongest one. A laser that is said
  // to be off may be on after all, and its stripe may be the stronger.
  const ColourChoice choice = rig.lasers.empty() ? ColourChoice::strongest : ColourChoice::rigs_own;
  std::vector<LaserTuning> outcomes(rig.laser_count());
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    std::vector<Shot> own;
    for (const Shot& shot : shots) own.push_back(shot_of_laser(shot, rig, i));
    try {
      outcomes[i].tuning = tune(own, rig.of_laser(i), background, device, choice);
    } catch (const Error& error) {
      outcomes[i].failure = error.what();
    }
  }
  return outcomes;
}

}  // namespace rangeline
