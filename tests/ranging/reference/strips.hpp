#pragma once

#include <span>
#include <vector>

#include "tests/ranging/reference/pixels.hpp"

/// The stages that work on strips.
namespace rangeline::reference {

/// A strip's cells from `first_step`. Beyond its ends, the outermost cell repeats.
struct Profile {
  int first_step = 0;
  std::vector<Rgb> cells;

  [[nodiscard]] Rgb at(int step) const;
  [[nodiscard]] Rgb mean(double centre, double reach) const;
};

struct BandPeak {
  int response = 0;
  int scale = 0;
  double step = 0;
  int roughness = 0;
};

Profile condense(const kernel::Params& p, const Frame& frame, int strip);
std::vector<BandPeak> search(const kernel::Params& p, const Profile& profile);
/// The seeds of one strip, strongest first.
std::vector<kernel::Seed> classify(const kernel::Params& p, const Profile& profile,
                                   const std::vector<BandPeak>& peaks, kernel::Stretch stretch);
/// `profiles` are those of all strips.
kernel::Chain link(const kernel::Params& p, std::span<const Profile> profiles,
                   std::span<const kernel::Seed> seeds, int index);

double width_doubt(const kernel::Params& p, double width);
/// The brightness that gives a seed its shape.
double shape_of(const kernel::Params& p, double whiteness, Rgb colour);

}  // namespace rangeline::reference
