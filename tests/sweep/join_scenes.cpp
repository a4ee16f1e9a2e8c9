#include "tests/sweep/join_scenes.hpp"

#include <map>
#include <random>

#include "core/rig/geometry.hpp"
#include "core/sim/scene_parts.hpp"

namespace rangeline::join_tests {
namespace {

constexpr Size small_frame{320, 240};

sim::Texture grey() { return sim::plain(sim::Rgb::Constant(0.5F)); }

std::vector<ProfilePoint> on_rows(const sim::Truth& truth, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, noise_m);
  std::map<int, Eigen::Vector3d> rows;
  int last_row = 0;
  for (std::size_t i = 0; i < truth.points.size(); ++i) {
    const sim::TruePoint& point = truth.points[i];
    const int row = static_cast<int>(point.pixel.data()[1]);
    if (i > 0 && point.joined && row != last_row) {
      const sim::TruePoint& before = truth.points[i - 1];
      const int line = std::max(row, last_row);
      const double share = (line - before.pixel.y()) / (point.pixel.y() - before.pixel.y());
      rows.emplace(line, before.position_m + share * (point.position_m - before.position_m));
    }
    last_row = row;
  }
  std::vector<ProfilePoint> points;
  for (const auto& [line, at] : rows) {
    points.push_back({.position_m = (at * (1 + noise(random) / at.norm())).cast<float>(),
                      .sigma_m = noise_m,
                      .line = static_cast<std::uint16_t>(line)});
  }
  return points;
}

}  // namespace

sim::Scene scanner() { return sim::make_scene("scanner", small_frame); }

sim::Scene bare_scanner() {
  sim::Scene scene = scanner();
  scene.bodies.clear();
  return scene;
}

void add_surroundings(sim::Scene& scene) {
  const Eigen::Vector3d top = scene.world_from_table(0).translation();
  sim::add_cylinder(scene, top - Eigen::Vector3d(0, 0, 0.03), 0.2, 0.03, grey());
  sim::add_box(scene, top - Eigen::Vector3d(0, 0, 0.13), {2, 2, 0.1}, grey());
  sim::add_box(scene, top + Eigen::Vector3d(0.25, 0, -0.1), {0.1, 2, 1}, grey());
}

void put(sim::Scene& scene, sim::Primitive primitive, const Eigen::Vector3d& foot_mm,
         const Eigen::Vector3d& size_mm) {
  const Eigen::Vector3d centre_mm = foot_mm + Eigen::Vector3d(0, 0, size_mm.z() / 2);
  scene.bodies.push_back(
      {primitive, size_mm * mm, sim::fixed(sim::pose_at(centre_mm * mm)), grey()});
  sim::put_on_table(scene, scene.bodies.back());
}

std::vector<ProfilePoint> traced_points(const sim::Simulator& simulator, int frame,
                                        std::size_t laser) {
  return on_rows(simulator.truth(frame, laser), 2 * frame + static_cast<unsigned>(laser));
}

Revolution::Revolution(const sim::Scene& scene) : truth(*scene.rig.motion.turntable) {
  const sim::Simulator simulator(scene);
  const auto frames_per_step = static_cast<int>(std::lround(step_deg / truth.step_deg));
  truth.step_deg = step_deg;
  for (const std::size_t laser : {0, 1}) {
    sheets_[laser] = sheet_of(scene.rig.of_laser(laser));
    for (int step = 0; step < steps; ++step)
      points[laser][step] = traced_points(simulator, step * frames_per_step, laser);
  }
}

SweepProfiles Revolution::sweep(const Turntable& given, const std::vector<Run>& runs) const {
  SweepProfiles sweep{.lasers = {"left", "right"}, .turntable = given};
  const Eigen::Translation3d pivot(Eigen::Vector3d(given.point_m.data()));
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (int step = 0; step < runs[run].step_count; ++step) {
      const int frame = step * runs[run].frames_per_step;
      const Eigen::AngleAxisd turn(-frame * given.step_deg * rad_per_deg,
                                   Eigen::Vector3d(given.axis.data()).normalized());
      for (const std::size_t laser : runs[run].lasers) {
        sweep.profiles.push_back(std::make_shared<SweepProfile>(
            SweepProfile{run, laser, frame, pivot * turn * pivot.inverse(), sheets_[laser],
                         points[laser][(runs[run].first_step + step) % steps]}));
      }
    }
  }
  return sweep;
}

const Revolution& part_revolution() {
  static const Revolution revolution(scanner());
  return revolution;
}

Turntable shifted(Turntable turntable, const Eigen::Vector3d& by_mm) {
  Eigen::Vector3d::Map(turntable.point_m.data()) += by_mm * mm;
  return turntable;
}

JoinedSweep join(const SweepProfiles& profiles, const SweepSettings& settings) {
  return join_profiles(profiles, settings, {});
}

std::pair<double, double> errors_from_part_m(const Cloud& cloud) {
  double squares = 0;
  double worst = 0;
  for (const CloudPoint& point : cloud.points) {
    const double error = sim::scanner_part_distance_m(position_of(point));
    squares += error * error;
    worst = std::max(worst, std::abs(error));
  }
  return {std::sqrt(squares / static_cast<double>(cloud.points.size())), worst};
}

std::size_t count_where(const Cloud& cloud,
                        const std::function<bool(double x_mm, double y_mm, double z_mm)>& holds) {
  return std::ranges::count_if(cloud.points, [&](const CloudPoint& point) {
    return holds(point.position_m[0] / mm, point.position_m[1] / mm, point.position_m[2] / mm);
  });
}

}  // namespace rangeline::join_tests
