#include "calib/fit/sides_fit.hpp"

#include <algorithm>
#include <map>

#include "calib/fit/least_squares.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib {
namespace {

/// The eight terms of the polynomial that AngularModel::sides_px describes.
using SideTerms = Eigen::Vector<double, 8>;

struct SideSample {
  SideTerms terms;
  double side;      ///< The position along the stripe, from -1 to 1 across the picture.
  double shift_px;  ///< The correction that p needs at this position.
};

SideTerms terms_at(double side, double p_share) {
  SideTerms terms;
  for (int i = 0; i < 4; ++i) terms[i] = std::pow(side, i + 1);
  terms.tail<4>() = terms.head<4>() * p_share;
  return terms;
}

/// Samples the stripe by the medians of short stretches. It works outwards from the middle, and
/// stops on each side where the stripe jumps, since the wall ends there.
std::vector<SideSample> side_samples(const WallStripe& stripe, Size size,
                                     const AngularModel& model) {
  constexpr int stretches = 16;  // On each side of the middle.
  const int along = model.nearer_is == Direction::up || model.nearer_is == Direction::down ? 0 : 1;
  const double sign =
      model.nearer_is == Direction::down || model.nearer_is == Direction::right ? 1 : -1;
  const double half_px = (along == 0 ? size.width : size.height) / 2.0;
  const double most_jump_px = 0.002 * half_px + 0.5;  // From the line through the last two samples.
  std::map<int, std::array<std::vector<double>, 2>> by_stretch;
  for (const Pixel& point : stripe.points) {
    const double side = (point[along] + 0.5) / half_px - 1;
    auto& [sides, places_px] = by_stretch[static_cast<int>(std::floor(side * stretches))];
    sides.push_back(side);
    places_px.push_back(sign * (point[1 - along] - model.zero_px));
  }
  std::vector<SideSample> samples;
  for (const int outwards : {-1, 1}) {
    double last_side = 0;
    double last_px = stripe.middle_px;
    std::optional<double> slope;
    for (int i = std::min(outwards, 0); std::abs(i) <= stretches; i += outwards) {
      if (!by_stretch.contains(i)) continue;
      const double side = median(by_stretch[i][0]);
      const double p_px = median(by_stretch[i][1]);
      if (slope && std::abs(p_px - last_px - *slope * (side - last_side)) > most_jump_px) break;
      slope = (p_px - last_px) / (side - last_side);
      samples.push_back({terms_at(side, p_px / half_px), side, stripe.middle_px - p_px});
      last_side = side;
      last_px = p_px;
    }
  }
  return samples;
}

}  // namespace

void fit_sides(const std::vector<WallStripe>& stripes, Size size, AngularModel& model) {
  constexpr double sample_sigma_px = 0.3;
  // A weak prior keeps the coefficients small where no wall reached the stripe's ends.
  const double term_sigma_px = 0.02 * std::max(size.width, size.height);
  std::vector<SideSample> samples;
  for (const WallStripe& stripe : stripes)
    std::ranges::copy(side_samples(stripe, size, model), std::back_inserter(samples));
  const auto sample_residuals = [&](const Eigen::VectorXd& values) {
    std::vector<double> all;
    for (const SideSample& sample : samples)
      all.push_back((sample.terms.dot(values) - sample.shift_px) / sample_sigma_px);
    return all;
  };
  const auto prior_residuals = [&](const Eigen::VectorXd& values) {
    const SideTerms sigmas = values / term_sigma_px;
    return std::vector(sigmas.begin(), sigmas.end());
  };
  const std::vector<int> unknowns{0, 1, 2, 3, 4, 5, 6, 7};
  // The robust fit needs a good start, which an ordinary fit gives.
  const Solution rough =
      minimise({{unknowns, sample_residuals}, {unknowns, prior_residuals}}, SideTerms::Zero());
  const Solution solution =
      minimise({{unknowns, sample_residuals, true}, {unknowns, prior_residuals}}, rough.values);
  SideTerms::Map(model.sides_px.data()) = solution.values;

  std::vector<double> at_ends_px;
  for (const SideSample& sample : samples) {
    // Residuals are scaled up to the stripe's end, which would magnify the noise near the middle.
    constexpr double least_side = 0.3;
    if (std::abs(sample.side) > least_side)
      at_ends_px.push_back((sample.terms.dot(solution.values) - sample.shift_px) / sample.side);
  }
  // The fit's own uncertainty is added, which is large if no wall reached the ends.
  double variance = 0;
  for (const double side : {-1.0, 1.0})
    variance = std::max(variance, terms_at(side, 0).dot(solution.covariance * terms_at(side, 0)));
  model.sides_error_px = std::hypot(rms(at_ends_px), std::sqrt(variance));
}

}  // namespace rangeline::calib
