#pragma once

#include "core/sweep/join/surface.hpp"

namespace rangeline::joining {

/// What speaks for a sample being part of the object.
struct Support {
  bool on_stripe = false;  ///< One of its points is part of an unbroken piece of stripe.
  bool confirmed = false;  ///< Another pass has seen the same surface.
  bool disputed = false;   ///< Another pass has seen a smooth surface closely before or behind it.
  /// Its patch is all the samples of its pass that are connected to it.
  std::uint32_t patch_size = 0;
  bool patch_in_one_profile = false;
  std::uint32_t patch_interior = 0;  ///< How many of its samples are interior.
  float patch_top_m = 0;             ///< Above the table.
};

/// The distances by which samples are judged.
struct SupportLimits {
  float jump_m = 0;  ///< Neighbouring points of a profile that are further apart break the stripe.
  float link_m = 0;  ///< Samples that are nearer to each other are connected.
  float margin_m = 0;     ///< Surfaces that are nearer to each other are the same.
  float roughness_m = 0;  ///< A sample that is rougher does not lie on its neighbours' surface.
};

SupportLimits support_limits(const Surfaces& surfaces, const Sampling& sampling);

/// Returns the support of each sample of each pass.
std::vector<std::vector<Support>> measure_support(const PosedProfiles& profiles,
                                                  const Surfaces& surfaces,
                                                  const SupportLimits& limits,
                                                  const TablePlane& table);

}  // namespace rangeline::joining
