// Chooses among the first guesses of a turntable's motion by tracking the marks under each, and
// resolves the aliasing of the step that comes from marks which repeat around the axis.
#include "calib/turntable/mark_motion.hpp"

#include "calib/turntable/mark_search.hpp"
#include "core/base/angles.hpp"

namespace rangeline::calib {
namespace {

/// The searches in the order in which they are tried. The later ones are slower, or for rare cases.
/// Strides of 2 and 3 also suit a scanner that takes that many pictures at each angle.
std::vector<GuessSearch> guess_searches() {
  return {{.stride = 1},
          {.stride = 3},
          {.stride = 2},
          {.stride = 9},
          {.stride = 27},
          {.stride = 1, .extra_levels = 1},
          {.stride = 2, .extra_levels = 1},
          {.stride = 3, .extra_levels = 1},
          {.stride = 1, .sheared = true},
          {.stride = 1, .uneven = true},
          {.stride = 4, .uneven = true}};
}

std::optional<MarkTracker> best_tracker(const TurnPictures& pictures) {
  constexpr double least_support = 2.5;
  constexpr double convincing_support = 5;
  constexpr double convincing_share = 0.85;
  // A background that hardly moves fits any axis, so a short arc counts for less.
  const auto arc_share = [](const MarkTracker& tracker) {
    constexpr double convincing_arc_rad = 12 * rad_per_deg;
    return std::min(1.0, tracker.bundle().span_rad() / convincing_arc_rad);
  };
  std::optional<MarkTracker> best;
  double best_score = least_support;
  for (const GuessSearch& search : guess_searches()) {
    for (const FirstGuess& guess : first_guesses(pictures, search)) {
      MarkTracker tracker(pictures, guess);
      tracker.follow_briefly();
      const double score = tracker.support() * std::pow(arc_share(tracker), 2);
      if (score <= best_score) continue;
      best = std::move(tracker);
      best_score = score;
    }
    if (best && best_score >= convincing_support && arc_share(*best) == 1 &&
        best->found_share() >= convincing_share)
      break;
  }
  return best;
}

/// The guess that the table turns evenly by `step_rad` around a picture.
FirstGuess even_guess(const TurnPictures& pictures, const UnitAxis& axis, std::size_t middle,
                      double step_rad) {
  FirstGuess guess{axis, {middle - 1, middle, middle + 1}};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::int64_t frames = pictures.list[middle - 1 + i].number - pictures.list[middle].number;
    guess.angles_rad.at(i) = step_rad * static_cast<double>(frames);
  }
  return guess;
}

/// The marks in a picture that fit this step.
MarkBundle marks_for_step(const TurnPictures& pictures, const UnitAxis& axis, std::size_t middle,
                          double step_rad) {
  constexpr int most_corners = 200;
  const FirstGuess guess = even_guess(pictures, axis, middle, step_rad);
  MarkBundle bundle{axis};
  for (std::size_t i = 0; i < 3; ++i)
    bundle.angles_rad[guess.pictures.at(i)] = guess.angles_rad.at(i);
  bundle.tracks =
      new_tracks(pictures, bundle, middle, std::array{middle + 1, middle - 1}, most_corners);
  return bundle;
}

/// Whether a mark that fits the step of `own` clearly does not fit that of `other`. It must be
/// missing where the other step would take it, and must not fit that step at another depth either.
bool contradicts_step(const TurnPictures& pictures, const MarkTrack& track, const MarkBundle& own,
                      const MarkBundle& other) {
  constexpr double fitting_correlation = 0.95;
  constexpr double contradicting_correlation = 0.5;
  for (const std::size_t picture : {track.own_picture - 1, track.own_picture + 1}) {
    const auto correlation =
        mark_correlation(own, track, pictures.list[picture], other.angles_rad.at(picture));
    if (track.matches.at(picture).correlation < fitting_correlation ||
        correlation.value_or(1) > contradicting_correlation)
      return false;
  }
  const double same_mark = (Patch::radius << track.patch.level()) / pictures.lens.fx_px;
  return std::ranges::none_of(other.tracks, [&](const MarkTrack& each) {
    return (each.patch.ray() - track.patch.ray()).norm() < same_mark;
  });
}

/// Returns a table whose entry (i, j) counts the marks that fit step i and contradict step j.
Eigen::MatrixXi marks_against_steps(const TurnPictures& pictures, const UnitAxis& axis,
                                    const std::vector<double>& steps_rad) {
  constexpr std::size_t samples = 3;
  const auto count = std::ssize(steps_rad);
  Eigen::MatrixXi against = Eigen::MatrixXi::Zero(count, count);
  for (std::size_t k = 0; k < samples; ++k) {
    const std::size_t middle = 1 + (2 * k + 1) * (pictures.list.size() - 2) / (2 * samples);
    std::vector<MarkBundle> bundles;
    for (const double step_rad : steps_rad)
      bundles.push_back(marks_for_step(pictures, axis, middle, step_rad));
    for (Eigen::Index i = 0; i < count; ++i) {
      for (Eigen::Index j = 0; j < count; ++j) {
        for (const MarkTrack& track : bundles[i].tracks)
          against(i, j) += contradicts_step(pictures, track, bundles[i], bundles[j]) ? 1 : 0;
      }
    }
  }
  return against;
}

/// Marks that repeat around the axis, such as the ticks of a dial, fit several steps. Returns those
/// that no other mark contradicts, the smallest first. Returns none if the marks do not repeat.
std::vector<double> steps_of_repeating_marks(const TurnPictures& pictures,
                                             const MarkTracker& tracker) {
  constexpr double reach_rad = 40 * rad_per_deg;
  constexpr double least_turn_rad = 0.3 * rad_per_deg;
  constexpr std::size_t most_steps = 7;
  const MarkBundle& bundle = tracker.bundle();
  const std::size_t middle = tracker.guess().pictures[1];
  const double middle_rad = bundle.angles_rad.at(middle);
  const auto frames =
      static_cast<double>(pictures.list[middle + 1].number - pictures.list[middle].number);
  std::vector<double> steps_rad;
  for (const AnglePeak& peak : angles_that_fit(bundle, bundle.tracks_in(middle),
                                               pictures.list[middle + 1], middle_rad, reach_rad)) {
    if (std::abs(peak.angle_rad - middle_rad) > least_turn_rad)
      steps_rad.push_back((peak.angle_rad - middle_rad) / frames);
  }
  if (steps_rad.size() < 2) return {};
  std::ranges::sort(steps_rad, {}, [](double step_rad) { return std::abs(step_rad); });
  steps_rad.resize(std::min(steps_rad.size(), most_steps));

  constexpr int least_marks = 2;
  constexpr int least_majority = 3;
  const Eigen::MatrixXi against = marks_against_steps(pictures, bundle.axis, steps_rad);
  std::vector<double> unrefuted;
  for (Eigen::Index j = 0; j < against.cols(); ++j) {
    const Eigen::ArrayXi needed = least_majority * against.row(j).transpose().array() + least_marks;
    if ((against.col(j).array() < needed).all()) unrefuted.push_back(steps_rad[j]);
  }
  return unrefuted;
}

}  // namespace

std::optional<MarkMotion> find_mark_motion(const TurnPictures& pictures) {
  std::optional<MarkTracker> best = best_tracker(pictures);
  if (!best) return std::nullopt;
  MarkMotion motion{std::move(*best)};
  const std::vector<double> steps_rad = steps_of_repeating_marks(pictures, motion.tracker);
  if (steps_rad.size() > 1) motion.rival_step_deg = steps_rad[1] * deg_per_rad;
  constexpr double same_step_share = 0.3;
  if (!steps_rad.empty() &&
      std::abs(steps_rad[0] / motion.tracker.step_rad() - 1) > same_step_share) {
    motion.tracker = {pictures, even_guess(pictures, motion.tracker.bundle().axis,
                                           motion.tracker.guess().pictures[1], steps_rad[0])};
    motion.tracker.follow_briefly();
  }
  return motion;
}

}  // namespace rangeline::calib
