// RANSAC for the motion of a turntable. The motion has four degrees of freedom, and a corner in
// three pictures gives three constraints, so a sample needs only two corners. One motion must
// explain triples from all over the turn, which the false matches in a grid or a chessboard do not.
#include "calib/turntable/first_guess.hpp"

#include <Eigen/Cholesky>
#include <opencv2/core.hpp>

#include "calib/turntable/corner_triples.hpp"
#include "core/base/angles.hpp"

namespace rangeline::calib {
namespace {

struct GuessedMotion {
  UnitAxis axis;
  double step_rad = 0;
  double unevenness = 0;  ///< The share by which the step is larger after the middle picture.
  double score = 0;

  [[nodiscard]] std::array<double, 2> angles_rad(const PictureTriple& triple) const {
    return {triple.frames[0] * step_rad * (1 - unevenness),
            triple.frames[1] * step_rad * (1 + unevenness)};
  }
  [[nodiscard]] std::array<TableTurn, 2> turns(const PictureTriple& triple) const {
    const auto [back, on] = angles_rad(triple);
    return {axis.turn(back), axis.turn(on)};
  }
};

struct TripleMatch {
  const PictureTriple* triple;
  const MovingCorner* corner;
  const MatchPair* pair;
};

struct TripleError {
  Eigen::Vector4d residuals;
  double inverse_depth;
};

/// The reprojection error in both outer pictures, at the depth that fits them best.
TripleError triple_error(const std::array<TableTurn, 2>& turns, const Eigen::Vector3d& ray,
                         const MatchPair& pair) {
  Eigen::Vector4d at_infinity;
  Eigen::Vector4d slope;
  Eigen::Vector2d depths;
  for (Eigen::Index i = 0; i < 2; ++i) {
    const Eigen::Vector3d turned = turns[i].rotation * ray;
    at_infinity.segment<2>(2 * i) = turned.head<2>() - pair[i] * turned.z();
    slope.segment<2>(2 * i) = turns[i].translation.head<2>() - pair[i] * turns[i].translation.z();
    depths[i] = turned.z();
  }
  TripleError error{.inverse_depth = -at_infinity.dot(slope) / slope.squaredNorm()};
  error.residuals = at_infinity + error.inverse_depth * slope;
  for (Eigen::Index i = 0; i < 2; ++i)
    error.residuals.segment<2>(2 * i) /= depths[i] + error.inverse_depth * turns[i].translation.z();
  return error;
}

Eigen::VectorXd triple_residuals(const GuessedMotion& motion,
                                 const std::vector<TripleMatch>& matches) {
  Eigen::VectorXd residuals(4 * matches.size());
  std::array<TableTurn, 2> turns;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto [triple, corner, pair] = matches[i];
    if (i == 0 || triple != matches[i - 1].triple) turns = motion.turns(*triple);
    residuals.segment<4>(static_cast<Eigen::Index>(4 * i)) =
        triple_error(turns, corner->ray, *pair).residuals;
  }
  return residuals;
}

/// Levenberg-Marquardt. It is written out because it runs thousands of times on a few matches.
/// Returns the mean squared error of a match.
double refine_motion(GuessedMotion& motion, const std::vector<TripleMatch>& matches, bool uneven) {
  constexpr int most_steps = 14;
  constexpr double difference = 1e-6;
  const int unknowns = uneven ? 5 : 4;
  const auto changed = [&](const Eigen::VectorXd& by) {
    return GuessedMotion{motion.axis.rotated(by.head<3>()),
                         motion.step_rad * std::exp(std::clamp(by[3], -1.0, 1.0)),
                         uneven ? motion.unevenness + by[4] : 0};
  };
  Eigen::VectorXd residuals = triple_residuals(motion, matches);
  Eigen::MatrixXd slopes(residuals.size(), unknowns);
  double damping = 1e-3;
  for (int step = 0; step < most_steps; ++step) {
    for (int i = 0; i < unknowns; ++i) {
      const GuessedMotion nudged = changed(difference * Eigen::VectorXd::Unit(unknowns, i));
      slopes.col(i) = (triple_residuals(nudged, matches) - residuals) / difference;
    }
    Eigen::MatrixXd information = slopes.transpose().lazyProduct(slopes);
    information.diagonal().array() += damping * information.trace();
    const GuessedMotion trial =
        changed(-information.ldlt().solve(slopes.transpose().lazyProduct(residuals)));
    const Eigen::VectorXd trial_residuals = triple_residuals(trial, matches);
    const bool is_better = trial_residuals.squaredNorm() < residuals.squaredNorm();
    damping *= is_better ? 0.2 : 10;
    if (!is_better) continue;
    motion = trial;
    residuals = trial_residuals;
  }
  // The errors stay the same if the axis and the points are mirrored to behind the lens.
  const auto [triple, corner, pair] = matches.front();
  if (triple_error(motion.turns(*triple), corner->ray, *pair).inverse_depth < 0)
    motion.axis = UnitAxis::through(-motion.axis.origin(), motion.axis.direction());
  return residuals.squaredNorm() / static_cast<double>(matches.size());
}

/// Sets the motion's score, and returns the best match of each corner that it explains.
std::vector<TripleMatch> score_motion(GuessedMotion& motion,
                                      const std::vector<PictureTriple>& triples, double tolerance) {
  std::vector<TripleMatch> inliers;
  motion.score = 0;
  for (const PictureTriple& triple : triples) {
    const auto turns = motion.turns(triple);
    for (const MovingCorner& corner : triple.corners) {
      double least = tolerance * tolerance;
      const MatchPair* best = nullptr;
      for (const MatchPair& pair : corner.candidates) {
        const auto [residuals, inverse_depth] = triple_error(turns, corner.ray, pair);
        if (residuals.squaredNorm() < least && motion.axis.can_carry(corner.ray / inverse_depth)) {
          least = residuals.squaredNorm();
          best = &pair;
        }
      }
      if (best == nullptr) continue;
      motion.score += 1 - least / (tolerance * tolerance);
      inliers.push_back({&triple, &corner, best});
    }
  }
  return inliers;
}

std::vector<GuessedMotion> sampled_motions(const std::vector<PictureTriple>& triples, bool uneven,
                                           double tolerance) {
  constexpr int samples = 1200;
  constexpr double start_angle_rad = 7 * rad_per_deg;
  cv::RNG random(1);
  const auto any_of = [&](const auto& list) {
    return &list[random.uniform(0, static_cast<int>(list.size()))];
  };
  std::vector<GuessedMotion> motions;
  for (int i = 0; i < samples; ++i) {
    std::vector<TripleMatch> sample;
    Eigen::Vector3d middle = Eigen::Vector3d::Zero();
    // Two corners are more often both right, and three give a more accurate motion.
    for (int k = 0; k < 2 + i % 2; ++k) {
      const PictureTriple* triple = uneven && k > 0 ? sample.front().triple : any_of(triples);
      const MovingCorner* corner = any_of(triple->corners);
      sample.push_back({triple, corner, any_of(corner->candidates)});
      middle += corner->ray;
    }
    Eigen::Vector3d direction;
    for (double& value : direction) value = random.gaussian(1);
    GuessedMotion motion{UnitAxis::through(middle, direction),
                         start_angle_rad / sample.front().triple->frames[1]};
    if (!(refine_motion(motion, sample, uneven) < tolerance * tolerance / 2)) continue;
    score_motion(motion, triples, tolerance);
    motions.push_back(motion);
  }
  return motions;
}

/// The steps are all positive, so the direction of the axis holds the sense of the rotation.
bool is_like(const GuessedMotion& a, const GuessedMotion& b) {
  return a.axis.direction().dot(b.axis.direction()) > std::cos(12 * rad_per_deg) &&
         std::abs(a.axis.optical_from_table.col(1).dot(b.axis.origin())) < 2 * rad_per_deg &&
         std::abs(std::log(a.step_rad / b.step_rad)) < 0.3;
}

/// The best motions that are unlike each other, and that have this share of the best score.
std::vector<GuessedMotion> best_distinct(std::vector<GuessedMotion> motions, std::size_t most,
                                         double least_share) {
  constexpr double least_score = 3;
  std::ranges::sort(motions, std::greater(), &GuessedMotion::score);
  std::vector<GuessedMotion> kept;
  for (const GuessedMotion& motion : motions) {
    if (kept.size() == most || motion.score < std::max(least_score, least_share * motions[0].score))
      break;
    if (std::ranges::none_of(kept, [&](const auto& other) { return is_like(motion, other); }))
      kept.push_back(motion);
  }
  return kept;
}

}  // namespace

std::vector<FirstGuess> first_guesses(const TurnPictures& pictures, const GuessSearch& search) {
  constexpr double tolerance_px = 1;
  const std::vector<PictureTriple> triples = match_triples(pictures, search);
  if (triples.empty()) return {};
  const int level = pictures.list.front().search_level() + search.extra_levels;
  const double tolerance = tolerance_px * (1 << level) / pictures.lens.fx_px;

  std::vector<GuessedMotion> motions =
      best_distinct(sampled_motions(triples, search.uneven, tolerance), 10, 0.3);
  for (GuessedMotion& motion : motions) {
    for (int round = 0; round < 3; ++round) {
      const std::vector<TripleMatch> inliers = score_motion(motion, triples, tolerance);
      if (!inliers.empty()) refine_motion(motion, inliers, search.uneven);
    }
    score_motion(motion, triples, tolerance);
  }

  std::vector<FirstGuess> guesses;
  for (GuessedMotion& motion : best_distinct(motions, 3, 0.6)) {
    const std::vector<TripleMatch> inliers = score_motion(motion, triples, tolerance);
    const PictureTriple& best = *std::ranges::max_element(triples, {}, [&](const auto& triple) {
      return std::ranges::count(inliers, &triple, &TripleMatch::triple);
    });
    const auto [back, on] = motion.angles_rad(best);
    guesses.push_back({motion.axis, best.pictures, {back, 0, on}});
  }
  return guesses;
}

}  // namespace rangeline::calib
