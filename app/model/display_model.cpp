#include "app/model/display_model.hpp"

#include <algorithm>
#include <cmath>

#include "app/model/units.hpp"

namespace rangeline::ui {
namespace {

using Eigen::Vector3d;
using Eigen::Vector3f;

/// Raw points that are lower than this are taken to be the table's.
constexpr float table_margin_m = 0.002F;

DisplayVertex vertex_at(const Vector3f& position_m, const Vector3f& normal) {
  const Eigen::Array3f scaled = (127 * normal.normalized()).array().round();
  return {.position_m = {position_m.x(), position_m.y(), position_m.z()},
          .normal = {static_cast<std::int8_t>(scaled.x()), static_cast<std::int8_t>(scaled.y()),
                     static_cast<std::int8_t>(scaled.z())}};
}

/// Guesses which way is up in the poses' fixed frame, if there is no table to tell. A robot's or an
/// arm's frame has z up. If the frame is the camera's own, as with a belt, the camera looks down.
Vector3d guess_up(const SweepProfiles& profiles) {
  const bool is_cameras = profiles.profiles.front()->fixed_from_optical.linear().isIdentity(1e-6);
  return {0, 0, is_cameras ? -1.0 : 1.0};
}

DisplayFrame frame_for(const SweepProfiles& profiles, const std::optional<TablePlane>& table) {
  DisplayFrame frame{.on_turntable = profiles.turntable.has_value(),
                     .has_table = table || profiles.turntable};
  const Vector3d up = table                ? Vector3d(table->up.data())
                      : profiles.turntable ? Vector3d::UnitZ()
                                           : guess_up(profiles);
  // This rotation takes `up` to z. It keeps x as it is where that is possible.
  const Vector3d aside = std::abs(up.x()) < 0.9 ? Vector3d::UnitX() : Vector3d::UnitY();
  const Vector3d y_axis = up.cross(aside).normalized();
  frame.display_from_cloud.linear() << y_axis.cross(up).transpose(), y_axis.transpose(),
      up.transpose();
  if (table) frame.display_from_cloud.translation().z() = -table->height_m;

  const Eigen::Isometry3d camera = frame.display_from_cloud * cloud_from_fixed(profiles) *
                                   profiles.profiles.front()->fixed_from_optical;
  frame.camera_distance_m = static_cast<float>(camera.translation().head<2>().norm());
  const Vector3d right = camera.linear().col(0);
  frame.heading_rad = static_cast<float>(std::atan2(right.y(), right.x()));
  return frame;
}

/// Returns the interval that holds all the values but a share at each end. There must be at least
/// one.
Interval bulk_of(std::vector<float>& values, double outlying_share = 0.01) {
  const auto outlying =
      static_cast<std::ptrdiff_t>(outlying_share * static_cast<double>(values.size()));
  const auto value_at = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  return {value_at(outlying), value_at(std::ssize(values) - 1 - outlying)};
}

/// Sets the bounds and the colour scale from a sample of the points.
void measure_extent(DisplayModel& model) {
  constexpr std::size_t sample_size = 5000;
  constexpr std::size_t fewest_points = 20;
  const bool on_turntable = model.frame.on_turntable;
  std::array<std::vector<float>, 3> coordinates;
  std::vector<float> radii;
  std::vector<float> sigmas;
  const std::size_t stride = (model.vertices.size() / sample_size) | 1U;
  for (std::size_t i = 0; i < model.vertices.size(); i += stride) {
    const auto& [x, y, z] = model.vertices[i].position_m;
    const float radius_m = std::hypot(x, y);
    if (on_turntable && (z < table_margin_m || radius_m > model.frame.camera_distance_m / 2))
      continue;
    for (std::size_t axis = 0; axis < 3; ++axis)
      coordinates.at(axis).push_back(model.vertices[i].position_m.at(axis));
    radii.push_back(radius_m);
    if (model.vertices[i].sigma_m > 0) sigmas.push_back(model.vertices[i].sigma_m);
  }
  if (!sigmas.empty()) {
    // Sigmas have a long tail, which would leave most points in one colour.
    constexpr double tail_share = 0.08;
    const Interval bulk = bulk_of(sigmas, tail_share);
    const double step = round_step(bulk.max / 10);
    model.sigma_m = {step * std::floor(bulk.min / step), step * (std::floor(bulk.max / step) + 1)};
  }
  if (radii.size() < fewest_points) return;

  const Interval x = bulk_of(coordinates[0]);
  const Interval y = bulk_of(coordinates[1]);
  Interval z = bulk_of(coordinates[2]);
  if (model.frame.has_table) z = {0, std::max(z.max, 0.0)};
  const Vector3d centre(on_turntable ? 0 : (x.min + x.max) / 2,
                        on_turntable ? 0 : (y.min + y.max) / 2, (z.min + z.max) / 2);
  const double radius_m =
      on_turntable ? bulk_of(radii).max : std::hypot(x.max - x.min, y.max - y.min) / 2;
  model.bounds = {centre.cast<float>(), std::max(static_cast<float>(radius_m), table_margin_m),
                  static_cast<float>(z.max - z.min)};
}

/// Returns a rough normal for shading: the direction to the camera, made perpendicular to the
/// profile.
Vector3f rough_normal(const std::vector<ProfilePoint>& points, std::size_t index) {
  constexpr std::size_t reach = 3;
  const Vector3f along = (points[std::min(index + reach, points.size() - 1)].position_m -
                          points[index - std::min(index, reach)].position_m)
                             .normalized();
  const Vector3f to_camera = -points[index].position_m;
  return to_camera - to_camera.dot(along) * along;
}

}  // namespace

void GrowingCloud::add(const SweepProfiles& profiles) {
  if (profiles.profiles.empty()) return;
  if (profiles_ == 0) {
    model_.frame = frame_for(profiles, std::nullopt);
    display_from_fixed_ = model_.frame.display_from_cloud * cloud_from_fixed(profiles);
  }
  profiles_ += profiles.profiles.size();
  model_.lasers = profiles.lasers;
  for (const auto& profile : profiles.profiles) {
    const Eigen::Isometry3f to_display =
        (display_from_fixed_ * profile->fixed_from_optical).cast<float>();
    for (std::size_t i = 0; i < profile->points.size(); ++i) {
      const ProfilePoint& point = profile->points[i];
      DisplayVertex& vertex = model_.vertices.emplace_back(vertex_at(
          to_display * point.position_m, to_display.linear() * rough_normal(profile->points, i)));
      vertex.sigma_m = point.sigma_m;
      vertex.rgb = point.rgb;
      vertex.laser = static_cast<std::uint8_t>(profile->laser);
    }
  }
  measure_extent(model_);
}

DisplayModel display_of(const Cloud& cloud, const SweepProfiles& profiles) {
  DisplayModel model{.lasers = cloud.lasers, .frame = frame_for(profiles, cloud.table)};
  const Eigen::Isometry3f to_display = model.frame.display_from_cloud.cast<float>();
  model.vertices.reserve(cloud.points.size());
  for (const CloudPoint& point : cloud.points) {
    DisplayVertex& vertex =
        model.vertices.emplace_back(vertex_at(to_display * Vector3f(point.position_m.data()),
                                              to_display.linear() * Vector3f(point.normal.data())));
    vertex.sigma_m = point.sigma_m;
    vertex.rgb = point.rgb;
    vertex.laser = point.laser;
  }
  measure_extent(model);
  return model;
}

DisplayModel display_of(const Mesh& mesh, const DisplayModel& cloud) {
  DisplayModel model{.triangles = mesh.triangles, .frame = cloud.frame, .bounds = cloud.bounds};
  const Eigen::Isometry3f to_display = model.frame.display_from_cloud.cast<float>();
  const auto position_of_vertex = [&](std::size_t index) {
    return Vector3f(mesh.vertices[index].position_m.data());
  };
  std::vector<Vector3f> normals(mesh.vertices.size(), Vector3f::Zero());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vector3f twice_area = (position_of_vertex(b) - position_of_vertex(a))
                                    .cross(position_of_vertex(c) - position_of_vertex(a));
    for (const std::uint32_t corner : {a, b, c}) normals[corner] += twice_area;
  }
  model.vertices.reserve(mesh.vertices.size());
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    DisplayVertex& vertex = model.vertices.emplace_back(
        vertex_at(to_display * position_of_vertex(i), to_display.linear() * normals[i]));
    vertex.rgb = mesh.vertices[i].rgb;
    vertex.filled = mesh.vertices[i].seen ? 0 : 1;
  }
  return model;
}

}  // namespace rangeline::ui
