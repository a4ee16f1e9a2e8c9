#pragma once

#include "core/base/angles.hpp"
#include "core/sweep/join/motion_fit.hpp"

/// Global searches, which bring a motion near enough for fit_motion().
namespace rangeline::joining {

struct RoughMotion {
  TableMotion motion;
  Agreement agreement;
};

/// Fits the motion from starting angles all around the table, and from several steps, and returns
/// the best result. The surfaces must have been sampled with `calibrated`, and should be coarse.
RoughMotion search_motion(const Surfaces& surfaces, const TablePoints& table,
                          const TableMotion& calibrated, const SweepStage& stage);

/// Starting angles that differ by less than this are the same solution.
inline constexpr double same_start_rad = 5 * rad_per_deg;

struct StartChoice {
  double start_rad = 0;
  bool ambiguous = false;  ///< Other angles fit as well, since the object is symmetric.
};

/// With the axis known, this compares all the starting angles of a run in detail. Of those that fit
/// equally well, it returns the nearest to `expected_rad`. The surfaces must have been sampled with
/// `sampled_with`, which may differ from `motion` only in its starting angles.
StartChoice choose_start(const Surfaces& surfaces, const TableMotion& sampled_with,
                         const TableMotion& motion, std::size_t run, double expected_rad);

}  // namespace rangeline::joining
