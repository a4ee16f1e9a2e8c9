#include "core/sweep/mesh/envelope.hpp"

#include <numbers>

namespace rangeline::meshing {
namespace {

/// The faces' normals lie on a grid of longitudes and latitudes that includes the three axes.
constexpr int longitudes = 24;
constexpr int latitudes_per_quadrant = 3;
/// The hull lies this far outside the samples, and reaches this far behind them, so that a flat
/// sheet becomes a plate. Both are in pitches, the usual distance between samples.
constexpr float clearance = 0.4F;
constexpr float sheet_thickness = 3;

std::vector<Eigen::Vector3f> face_normals(const std::vector<Sample>& samples, bool has_table) {
  constexpr float pi = std::numbers::pi_v<float>;
  // The normals of a closed surface add up to zero. So what is missing faces against their sum.
  Eigen::Vector3f seen = Eigen::Vector3f::Zero();
  for (const Sample& sample : samples) seen += sample.weight * sample.normal;
  if (has_table) seen.z() = 0;

  std::vector<Eigen::Vector3f> normals{Eigen::Vector3f::UnitZ()};
  if (!has_table) normals.emplace_back(-Eigen::Vector3f::UnitZ());
  if (std::isnormal(seen.squaredNorm())) normals.emplace_back(-seen.normalized());
  for (int row = has_table ? 0 : 1 - latitudes_per_quadrant; row < latitudes_per_quadrant; ++row) {
    const float latitude = pi / 2 * static_cast<float>(row) / latitudes_per_quadrant;
    for (int column = 0; column < longitudes; ++column) {
      const float longitude = 2 * pi * static_cast<float>(column) / longitudes;
      normals.emplace_back(std::cos(latitude) * std::cos(longitude),
                           std::cos(latitude) * std::sin(longitude), std::sin(latitude));
    }
  }
  return normals;
}

auto along_each(const Eigen::ArrayX3f& normals, const Eigen::Vector3f& at) {
  return normals.col(0) * at.x() + normals.col(1) * at.y() + normals.col(2) * at.z();
}

}  // namespace

Envelope::Envelope(const std::vector<Sample>& samples, float pitch_m, bool has_table) {
  const std::vector<Eigen::Vector3f> normals = face_normals(samples, has_table);
  normals_.resize(std::ssize(normals), 3);
  for (Eigen::Index i = 0; i < normals_.rows(); ++i) normals_.row(i) = normals[i].transpose();
  distances_m_.setConstant(normals_.rows(), -INFINITY);
  for (const Sample& sample : samples) {
    for (const float behind_m : {0.0F, sheet_thickness * pitch_m}) {
      const Eigen::Vector3f at_m = sample.position_m - behind_m * sample.normal;
      distances_m_ = distances_m_.max(along_each(normals_, at_m));
      bounds_m_.extend(at_m);
    }
  }
  distances_m_ += clearance * pitch_m;
  bounds_m_.min().array() -= clearance * pitch_m;
  bounds_m_.max().array() += clearance * pitch_m;
  if (!has_table) return;
  bounds_m_.min().z() = 0;
  footprint_.emplace(samples, bounds_m_, pitch_m);
}

float Envelope::depth_m(const Eigen::Vector3f& at_m) const {
  const float in_hull_m = (distances_m_ - along_each(normals_, at_m)).minCoeff();
  return footprint_ ? std::min(in_hull_m, footprint_->depth_m(at_m)) : in_hull_m;
}

}  // namespace rangeline::meshing
