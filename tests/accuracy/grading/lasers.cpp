#include "tests/accuracy/grading/lasers.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "core/base/text.hpp"
#include "core/sim/scene_parts.hpp"
#include "rangeline/ranger.hpp"
#include "tests/accuracy/grading/rendered.hpp"
#include "tests/support/grade.hpp"

namespace rangeline::accuracy {
namespace {

struct TrialRig {
  std::string name;
  std::vector<Laser> lasers;
  std::function<void(sim::Scene&)> change = [](sim::Scene&) {};
};

std::vector<TrialRig> trial_rigs() {
  using sim::laser_at;
  using sim::parallel_sheet;
  static constexpr double baseline_m = 0.1;
  const auto above_and_below = [](double crossing_m, std::string_view lower_colour) {
    return std::vector{laser_at("upper", {0, -baseline_m}, crossing_m),
                       laser_at("lower", {0, baseline_m}, crossing_m, lower_colour)};
  };
  const auto left_and_right = [](std::string_view colour) {
    return std::vector{laser_at("left", {-baseline_m, 0}, parallel_sheet, colour),
                       laser_at("right", {baseline_m, 0}, parallel_sheet, colour)};
  };
  // Sheets that are toed in by 3° cross at 1.9 m, so the scenes have surfaces on both sides of the
  // crossing.
  const double toed_in_m = baseline_m / std::tan(3 * rad_per_deg);
  const std::vector<Laser> parallel = above_and_below(parallel_sheet, "red");
  const std::vector<Laser> upright_green = left_and_right("green");
  return {{"one colour, above and below", parallel},
          {"one colour, left and right", left_and_right("red")},
          {"one colour, toed in, no range", above_and_below(toed_in_m, "red")},
          // The range holds the whole scene, and ends before the sheets cross. From 10 cm above the
          // lens, the middle of the upper sheet would enter a gap in the room's sofa. Its flanks
          // would then draw a stripe that the ground truth lacks.
          {"one colour, toed in, with a range",
           {laser_at("upper", {0, -0.15}, 5), laser_at("lower", {0, 0.15}, 5)},
           [](sim::Scene& scene) { scene.rig.set("range", "30cm:4m"); }},
          {"one colour, one a third as bright", parallel,
           [](sim::Scene& scene) { scene.lasers[1].power /= 3; }},
          {"two colours, opposite sides", above_and_below(toed_in_m, "green")},
          {"two colours, same side",
           {laser_at("near", {0, -0.06}), laser_at("far", {0, -0.12}, parallel_sheet, "green")}},
          {"red and blue", above_and_below(toed_in_m, "blue")},
          {"two colours, white cores", above_and_below(toed_in_m, "green"),
           [](sim::Scene& scene) { scene.lasers[0].power = scene.lasers[1].power = 25; }},
          {"cross-hair of one colour",
           {laser_at("level", {0, -baseline_m}), laser_at("upright", {baseline_m, 0})}},
          {"four lasers", {parallel[0], parallel[1], upright_green[0], upright_green[1]}}};
}

/// The counts of one laser's scan lines, over any number of frames.
struct LaserTally {
  testing::Grade together;
  testing::Grade alone;
  double ambiguous = 0;
  double on_another_stripe = 0;

  /// `scan` has the points of the laser `own`, and `truths` has the stripe of each laser.
  void add_together(const Scan& scan, std::span<const sim::Truth> truths, std::size_t own) {
    together.add(scan, truths[own]);
    for (std::size_t line = 0; line < scan.points.size(); ++line) {
      const Point& point = scan.points[line];
      const Eigen::Vector2d pixel(point.u_px, point.v_px);
      const auto lies_on = [&](const sim::Truth& truth) {
        const auto closest = truth.closest_to(pixel);
        return closest && (closest->pixel - pixel).norm() <= testing::Grade::right_within_px;
      };
      if (point.status == Status::ambiguous) {
        const auto crossing = truths[own].crossing_of(scan.lines->at(line));
        ambiguous += crossing && crossing->graded;
      } else if (point.status == Status::ok || point.status == Status::too_near) {
        on_another_stripe += !lies_on(truths[own]) && std::ranges::any_of(truths, lies_on);
      }
    }
  }

  /// A laser without a line that should have a point has no figures for those lines.
  [[nodiscard]] Figures figures() const {
    Figures figures{{"wrong", 100 * together.wrong / together.lines},
                    {"wrong laser", 100 * on_another_stripe / together.lines}};
    if (together.graded > 0) {
      figures["found"] = 100 * together.found() / together.graded;
      figures["ambiguous"] = 100 * ambiguous / together.graded;
    }
    if (alone.lines > 0) figures["wrong alone"] = 100 * alone.wrong / alone.lines;
    if (alone.graded > 0) figures["found alone"] = 100 * alone.found() / alone.graded;
    return figures;
  }
};

/// Ranges one frame with all lasers on, and optionally one with each alone, and adds them to the
/// tallies.
void tally_scene(Ranger& ranger, sim::Scene scene, bool grades_alone,
                 std::span<LaserTally> tallies) {
  const int jpeg_quality = scene.seed % 2 == 0 ? 80 : 0;
  // Each seed takes another moment of the scene, so that the moving things stand elsewhere.
  constexpr std::uint64_t frames_between_seeds = 47;
  const auto frame = static_cast<std::int64_t>(scene.seed * frames_between_seeds);
  sim::Simulator simulator(std::move(scene));
  std::vector<sim::Truth> truths(tallies.size());
  for (std::size_t i = 0; i < tallies.size(); ++i) truths[i] = simulator.truth(frame, i);

  ranger.configure(simulator.rig());
  const Scan scan = ranger.measure(webcam_frame(simulator, frame, jpeg_quality));
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    tallies[i].add_together(scan.of_laser(i), truths, i);
    if (!grades_alone) continue;
    ranger.configure(simulator.rig().of_laser(i));
    const Frame alone =
        webcam_frame(simulator, frame, jpeg_quality, {.lasers_on = sim::LasersOn().set(i)});
    tallies[i].alone.add(ranger.measure(alone), truths[i]);
  }
}

Figures worst_of_lasers(std::span<const LaserTally> tallies) {
  Figures worst;
  for (const LaserTally& tally : tallies) {
    for (const auto& [figure, value] : tally.figures()) {
      double& held = worst.try_emplace(figure, value).first->second;
      held = figure.starts_with("found") ? std::min(held, value) : std::max(held, value);
    }
  }
  return worst;
}

}  // namespace

Table grade_lasers(const LasersTrial& trial) {
  Ranger ranger;
  Table table;
  for (const std::string& scene_name : trial.scenes) {
    for (const TrialRig& rig : trial_rigs()) {
      if (rig.name.find(trial.rig_filter) == std::string::npos) continue;
      std::vector<LaserTally> tallies(rig.lasers.size());
      for (int i = 0; i < trial.seeds; ++i) {
        sim::Scene scene =
            sim::make_scene(scene_name, sim::default_size, trial.first_seed + i, rig.lasers);
        rig.change(scene);
        tally_scene(ranger, std::move(scene), trial.grades_alone, tallies);
      }
      table.rows.emplace_back(rig.name + ": " + scene_name, worst_of_lasers(tallies));
    }
  }
  if (table.rows.empty()) throw Error("no rig has " + in_quotes(trial.rig_filter) + " in its name");
  return table;
}

}  // namespace rangeline::accuracy
