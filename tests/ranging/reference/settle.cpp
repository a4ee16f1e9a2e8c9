#include <algorithm>
#include <cmath>

#include "tests/ranging/reference/lines.hpp"

namespace rangeline::reference {
namespace {

using Crossings = std::vector<std::vector<Crossing>>;

const Crossing* closest_on(const Crossings& crossings, int line, double step) {
  if (line < 0 || line >= std::ssize(crossings) || crossings[line].empty()) return nullptr;
  return &*std::ranges::min_element(crossings[line], {},
                                    [&](const Crossing& c) { return std::abs(c.step - step); });
}

bool is_round(const Crossings& crossings, int line, const Crossing& own) {
  kernel::Hit highest = own.hit;
  double heights = own.hit.height;
  for (const int direction : {-1, 1}) {
    double step = own.step;
    for (int away = 1;; ++away) {
      const Crossing* found = closest_on(crossings, line + direction * away, step);
      if (found == nullptr || std::abs(found->step - step) > 1.5 + highest.width / 4) break;
      if (away > 3.0 * highest.width) return false;
      step = found->step;
      heights += found->hit.height;
      if (found->hit.height > highest.height) highest = found->hit;
    }
  }
  return heights / highest.height < least_elongation * highest.width;
}

struct Neighbour {
  double x = 0;
  double y = 0;
};

/// The offset and slope of the weighted least-squares line through the origin's hit and the others.
template <typename Weight>
std::pair<double, double> fit_line(const std::vector<Neighbour>& neighbours,
                                   const Weight& weight_of) {
  double n = 1;
  double sx = 0;
  double sy = 0;
  double sxx = 0.01;
  double sxy = 0;
  for (const auto [x, y] : neighbours) {
    const double w = weight_of(x, y);
    n += w;
    sx += w * x;
    sy += w * y;
    sxx += w * x * x;
    sxy += w * x * y;
  }
  return {(sxx * sy - sx * sxy) / (n * sxx - sx * sx), (n * sxy - sx * sy) / (n * sxx - sx * sx)};
}

double agreement(double miss, double tolerance) {
  return std::max(1 - std::pow(miss / tolerance, 2), 0.0);
}

}  // namespace

std::optional<double> settle(const kernel::Params& p, const Crossings& crossings, int line,
                             const Crossing& own) {
  const kernel::Hit& hit = own.hit;
  if (hit.width < p.width_min_px || hit.width > p.width_max_px) return std::nullopt;
  if ((hit.chain_strips - 2) * kernel::STRIP_LINES < 2.0 * hit.width &&
      is_round(crossings, line, own))
    return std::nullopt;
  std::vector<Neighbour> neighbours;
  int company = 0;
  std::array<int, 2> close{};
  for (int x = -kernel::NEIGHBOUR_LINES; x <= kernel::NEIGHBOUR_LINES; ++x) {
    const double expected = own.step + double{hit.slope} * x;
    const Crossing* other = closest_on(crossings, line + x, expected);
    if (x == 0 || other == nullptr) continue;
    neighbours.push_back({1.0 * x, other->step - expected});
    if (std::abs(other->step - expected) >= 1 + hit.width / 8 + 0.15 * std::abs(x)) continue;
    ++company;
    close.at(x > 0) += std::abs(x) <= 3;
  }
  const bool vouched = hit.clarity > clear_hit ? close[0] + close[1] >= 1
                                               : std::min(close[0], close[1]) >= 2 &&
                                                     company >= double{faint_hit_company};
  if (!vouched) return std::nullopt;

  const double radius = std::min(p.smoothing_lines + 1.0, 4 + 30.0 * hit.sigma);
  const auto rough = fit_line(neighbours, [&](double x, double y) {
    return agreement(x, radius) * agreement(y, 5 * hit.sigma + 0.1 + 0.06 * std::abs(x));
  });
  const auto fine = fit_line(neighbours, [&](double x, double y) {
    return agreement(x, radius) *
           agreement(y - rough.first - rough.second * x, 4 * hit.sigma + 0.05);
  });
  return own.step + fine.first;
}

}  // namespace rangeline::reference
