#include "core/sweep/join/overlap.hpp"

#include <algorithm>
#include <map>

#include "core/base/averages.hpp"

namespace rangeline::joining {
namespace {

/// Moves the samples of one run from where one motion puts them to where another does.
class Mover {
 public:
  Mover(const TableMotion& from, const TableMotion& to, std::size_t run)
      : from_(from),
        to_(to),
        run_(run),
        axis_change_(to.table_from_optical() * from.table_from_optical().inverse()) {}

  [[nodiscard]] bool moves() const {
    return from_.origin_m != to_.origin_m || from_.up != to_.up || from_.scale != to_.scale ||
           from_.start_rad[run_] != to_.start_rad[run_];
  }

  [[nodiscard]] Sample operator()(Sample sample) const {
    const double before = from_.angle_rad(run_, sample.turn_rad);
    const double after = to_.angle_rad(run_, sample.turn_rad);
    const Eigen::Vector3d position = turned(sample.position_m.cast<double>(), before);
    const Eigen::Vector3d normal = turned(sample.normal.cast<double>(), before);
    sample.position_m = turned(axis_change_ * position, -after).cast<float>();
    sample.normal = turned(axis_change_.linear() * normal, -after).cast<float>();
    return sample;
  }

 private:
  const TableMotion& from_;
  const TableMotion& to_;
  std::size_t run_;
  Eigen::Isometry3d axis_change_;
};

std::size_t count_later_samples(const Surfaces& surfaces, const std::vector<PassPair>& pairs) {
  std::size_t count = 0;
  for (const PassPair& pair : pairs) count += surfaces.passes[pair.later].samples.size();
  return count;
}

/// Appends the distances from the samples of one surface to another surface.
void append_gaps(const Surface& from, const Surface& to, std::size_t stride,
                 std::vector<double>& gaps_m) {
  constexpr float same_side_cos = 0.5F;
  for (std::size_t i = 0; i < from.samples.size(); i += stride) {
    const Sample& sample = from.samples[i];
    const Sample& other = to.samples[to.search.nearest(sample.position_m).index];
    if (!sample.planar || !lies_over(sample.position_m, other) ||
        sample.normal.dot(other.normal) < same_side_cos)
      continue;
    // If this pass has seen the other sample's place too, then the two are different parts of the
    // object, such as the floor of a recess and its rim.
    const Eigen::Vector3f apart = sample.position_m - other.position_m;
    if (apart.norm() > 2 * other.reach_m &&
        from.search.nearest(other.position_m).squared_distance < apart.squaredNorm() / 4)
      continue;
    gaps_m.push_back(apart.dot((sample.normal + other.normal).normalized()));
  }
}

/// Returns the mean distance from the axis at which a motion puts the samples.
double mean_radius_m(const Overlap& overlap, const TableMotion& motion) {
  constexpr std::size_t measured = 100;
  std::vector<double> radii_m;
  for (const Surface& surface : overlap.surfaces->passes) {
    const Mover move(overlap.sampled_with, motion, surface.run);
    const std::size_t stride = stride_for(surface.samples.size(), measured);
    for (std::size_t i = 0; i < surface.samples.size(); i += stride)
      radii_m.push_back(move(surface.samples[i]).position_m.head<2>().norm());
  }
  return mean(radii_m);
}

}  // namespace

std::vector<PassPair> pass_pairs(const Surfaces& surfaces) {
  constexpr std::size_t partners_in_run = 2;
  std::vector<PassPair> pairs;
  for (std::size_t later = 1; later < surfaces.passes.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const Surface& a = surfaces.passes[later];
      const Surface& b = surfaces.passes[earlier];
      const bool linked_runs = b.run == surfaces.passes.front().run || b.run + 1 == a.run;
      if (a.run == b.run ? later - earlier <= partners_in_run
                         : linked_runs && a.revolution == 0 && b.revolution == 0)
        pairs.push_back({later, earlier});
    }
  }
  return pairs;
}

bool lies_over(const Eigen::Vector3f& point_m, const Sample& sample) {
  constexpr float normal_error = 0.25F;
  const Eigen::Vector3f apart = point_m - sample.position_m;
  const float height = apart.dot(sample.normal);
  return sample.planar &&
         (apart - height * sample.normal).norm() < sample.reach_m + normal_error * std::abs(height);
}

std::optional<double> measure_gap(const Surfaces& surfaces) {
  constexpr std::size_t queries = 20'000;
  constexpr std::size_t min_matches = 50;
  const std::vector<PassPair> pairs = pass_pairs(surfaces);
  const std::size_t stride = stride_for(count_later_samples(surfaces, pairs), queries);
  std::vector<double> gaps_m;
  for (const auto& [later, earlier] : pairs) {
    append_gaps(surfaces.passes[later], surfaces.passes[earlier], stride, gaps_m);
    append_gaps(surfaces.passes[earlier], surfaces.passes[later], stride, gaps_m);
  }
  if (gaps_m.size() < min_matches) return std::nullopt;
  return rms(gaps_m);
}

std::vector<Match> Overlap::matches(const TableMotion& motion) const {
  const std::size_t stride = stride_for(count_later_samples(*surfaces, pairs), queries);
  std::map<std::size_t, NeighbourSearch> moved_searches;
  std::vector<Match> found;
  for (const PassPair& pair : pairs) {
    const Surface& later = surfaces->passes[pair.later];
    const Surface& earlier = surfaces->passes[pair.earlier];
    const Mover move_later(sampled_with, motion, later.run);
    const Mover move_earlier(sampled_with, motion, earlier.run);
    if (move_earlier.moves() && !moved_searches.contains(pair.earlier)) {
      std::vector<Sample> moved = earlier.samples;
      std::ranges::transform(moved, moved.begin(), move_earlier);
      moved_searches.emplace(pair.earlier, search_among(moved));
    }
    const NeighbourSearch& search =
        move_earlier.moves() ? moved_searches.at(pair.earlier) : earlier.search;
    for (std::size_t i = 0; i < later.samples.size(); i += stride) {
      const Sample sample = move_later(later.samples[i]);
      const Sample other = move_earlier(earlier.samples[search.nearest(sample.position_m).index]);
      if (sample.planar && lies_over(sample.position_m, other))
        found.push_back({{sample, other}, {later.run, earlier.run}});
    }
  }
  return found;
}

Agreement Overlap::agreement(const TableMotion& motion) const {
  const std::vector<Match> found = matches(motion);
  if (found.empty()) return {};
  // The tolerance shrinks with the object, so that a motion gains nothing by making it smaller.
  const double size = mean_radius_m(*this, motion) / mean_radius_m(*this, sampled_with);
  const double tolerance_m = surfaces->voxel_m / 2 * std::min(1.0, size);
  std::vector<double> misfits;
  for (const Match& match : found) {
    const auto& [sample, other] = match.samples;
    const Eigen::Vector3f apart = sample.position_m - other.position_m;
    float distance_m = std::abs(apart.dot(other.normal));
    // At an edge, the nearest sample may be on the other face.
    if (apart.norm() < other.reach_m)
      distance_m = std::min(distance_m, std::abs(apart.dot(sample.normal)));
    misfits.push_back(std::pow(std::min(1.0, distance_m / tolerance_m), 2));
  }
  const std::size_t samples = count_later_samples(*surfaces, pairs);
  return {share_of(found.size() * stride_for(samples, queries), samples), mean(misfits)};
}

}  // namespace rangeline::joining
