// Measures a sweep's accuracy, time and memory. docs/scanning-methods.md explains the figures.
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <random>

#include "core/base/angles.hpp"
#include "core/rig/geometry.hpp"
#include "core/sim/scanner_scenes.hpp"
#include "core/sim/simulator.hpp"
#include "core/startup/pocl_environment.hpp"
#include "core/sweep/mesh/facet.hpp"
#include "core/sweep/neighbours.hpp"
#include "core/sweep/profiles.hpp"

namespace rangeline {
namespace {

constexpr std::string_view usage = R"(usage: rangeline-sweep-bench accuracy [FOLDER]
       rangeline-sweep-bench speed [FOLDER]
       rangeline-sweep-bench grade FILE.stl
The clouds and meshes are saved in FOLDER. `grade` takes any program's mesh of the simulated part.
)";

using Folder = std::optional<std::filesystem::path>;

/// Returns the greatest distance from the true surface to the nearest of the points.
double worst_miss_m(const NeighbourSearch& mesh_points) {
  constexpr double near_m = 1e-4;
  std::mt19937 random;
  std::uniform_real_distribution<double> across_m(-0.03, 0.03);
  std::uniform_real_distribution<double> up_m(0.001, 0.05);
  double worst_m = 0;
  for (int found = 0; found < 20'000;) {
    const Eigen::Vector3d at_m{across_m(random), across_m(random), up_m(random)};
    if (std::abs(sim::scanner_part_distance_m(at_m)) > near_m) continue;
    ++found;
    worst_m = std::max<double>(worst_m,
                               std::sqrt(mesh_points.nearest(at_m.cast<float>()).squared_distance));
  }
  return worst_m;
}

/// Compares what lies above the table with the truth. The underside would only flatter the RMS.
void print_grade(std::string_view name, const Mesh& mesh) {
  double area_m2 = 0;
  double squares_m4 = 0;
  double worst_m = 0;
  double volume_m3 = 0;
  std::vector<Eigen::Vector3f> points_m;
  for (const auto& triangle : mesh.triangles) {
    const meshing::Facet facet(mesh, triangle);

    const Eigen::Vector3d centre_m = facet.centre_m();
    if (centre_m.z() < 1e-5) continue;
    const Eigen::Vector3d facet_m2 = facet.area_m2();
    area_m2 += facet_m2.norm();
    squares_m4 += facet_m2.norm() * std::pow(sim::scanner_part_distance_m(centre_m), 2);
    volume_m3 += facet_m2.z() * centre_m.z();
    points_m.emplace_back(centre_m.cast<float>());
    for (const Eigen::Vector3d& corner_m : facet.corners_m)
      worst_m = std::max(worst_m, std::abs(sim::scanner_part_distance_m(corner_m)));
  }
  if (points_m.empty()) throw Error("the mesh has nothing above the table");
  fmt::print(
      "{}: {:.3f} mm RMS, {:.2f} mm at worst ({:.2f} mm from the truth to the mesh), volume "
      "{:+.2f}%, {} triangles\n",
      name, std::sqrt(squares_m4 / area_m2) * 1e3, worst_m * 1e3,
      worst_miss_m(NeighbourSearch(std::move(points_m))) * 1e3,
      (volume_m3 / sim::scanner_part_volume_m3() - 1) * 100, mesh.triangles.size());
}

Mesh read_stl(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.ignore(84);
  Mesh mesh;
  for (std::array<char, 50> record{}; file.read(record.data(), record.size());) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.triangles.push_back({first, first + 1, first + 2});
    for (std::size_t corner = 1; corner <= 3; ++corner) {
      std::array<float, 3>& position = mesh.vertices.emplace_back().position_m;
      std::memcpy(position.data(), &record[corner * sizeof position], sizeof position);
      for (float& coordinate : position) coordinate /= 1000;
    }
  }
  if (mesh.triangles.empty()) throw Error(path + " is not a binary STL");
  return mesh;
}

void save(const Folder& folder, const std::string& name, const Cloud& cloud, const Mesh& mesh) {
  fmt::print("  {} points, resolution {:g} mm, {:.1f}% filled in, of which {:.1f}% underside\n",
             cloud.points.size(), mesh.resolution_m * 1e3, mesh.filled_share * 100,
             mesh.underside_share * 100);
  if (!folder) return;
  std::filesystem::create_directories(*folder);
  save_cloud(cloud, *folder / (name + ".ply"));
  save_mesh(mesh, *folder / (name + ".stl"));
}

Sweep collect(const PipelineOptions& options) {
  Pipeline pipeline(options);
  Sweep sweep;
  while (const auto result = pipeline.next()) sweep.add(*result);
  return sweep;
}

/// Makes each laser a run of its own, and the second one start at an angle that it is not told.
SweepProfiles as_two_runs(const SweepProfiles& whole) {
  const Eigen::Isometry3d table = cloud_from_fixed(whole);
  const Eigen::Isometry3d turn =
      table.inverse() * Eigen::AngleAxisd(-37 * rad_per_deg, Eigen::Vector3d::UnitZ()) * table;
  SweepProfiles runs{.lasers = whole.lasers, .turntable = whole.turntable};
  for (const std::size_t laser : {0, 1}) {
    for (const auto& profile : whole.profiles) {
      if (profile->laser != laser) continue;
      const auto moved = std::make_shared<SweepProfile>(*profile);
      moved->run = laser;
      if (laser == 1) moved->fixed_from_optical = turn * moved->fixed_from_optical;
      runs.profiles.push_back(moved);
    }
  }
  return runs;
}

void measure_accuracy(const Folder& folder) {
  const auto grade = [&](const std::string& name, const JoinedSweep& joined) {
    const Mesh mesh = make_mesh(joined.cloud);
    print_grade(name, mesh);
    save(folder, name, joined.cloud, mesh);
  };
  grade("scanner", collect({.sources = {"sim:scanner"}}).join());

  Rig rig = Pipeline("sim:scanner").setup()->rig;
  rig.motion.turntable->point_m[0] += 0.0015;
  const Sweep off_axis = collect({.sources = {"sim:scanner"}, .rig = rig});
  grade("axis-off", off_axis.join());
  grade("axis-off-two-runs",
        join_profiles(as_two_runs(SweepInternals::profiles(off_axis)), {}, {}));
  grade("arm", collect({.sources = {"sim:arm"}}).join());
}

/// The profiles of a twisted, fluted bulb 100 mm high, as the two lasers of sim:scanner would see
/// it with 1,000 scan lines and a noise of 0.1 mm.
SweepProfiles bulb_profiles(int steps) {
  constexpr int lines = 1000;
  constexpr float sigma_m = 1e-4F;
  const sim::Simulator simulator(sim::make_scene("scanner", sim::scanner_size));
  const Eigen::Isometry3d table_from_start = to_isometry(simulator.pose(0));
  const Eigen::Isometry3f start_from_table = table_from_start.inverse().cast<float>();
  SweepProfiles all{.lasers = {"left", "right"}, .turntable = simulator.rig().motion.turntable};
  all.turntable->step_deg = 360.0 / steps;
  std::mt19937 random;
  std::normal_distribution<float> noise_m(0, sigma_m);
  for (int step = 0; step < steps; ++step) {
    const double angle = step * all.turntable->step_deg * rad_per_deg;
    for (const std::size_t laser : {0, 1}) {
      SweepProfile profile{
          .laser = laser,
          .frame = step,
          .fixed_from_optical = table_from_start.inverse() *
                                Eigen::AngleAxisd(-angle, Eigen::Vector3d::UnitZ()) *
                                table_from_start,
          .sheet = sheet_of(simulator.rig().of_laser(laser))};
      // The sheet holds the axis, and the camera sees the half on which y is negative.
      const Eigen::Vector3d normal = table_from_start.linear() * profile.sheet;
      const double bearing =
          std::atan2(-std::abs(normal.x()), normal.y() * (normal.x() < 0 ? -1 : 1));
      for (int line = 0; line < lines; ++line) {
        const double polar = 2.2 * (line + 0.5) / lines;
        const double around = bearing - angle;
        const double radius_m =
            std::sin(polar) * (0.05 + 0.005 * std::cos(around) +
                               0.002 * std::sin(polar) * std::sin(7 * around + 4 * polar));
        const Eigen::Vector3d on_table_m(radius_m * std::cos(bearing), radius_m * std::sin(bearing),
                                         0.038 + 0.062 * std::cos(polar));
        const Eigen::Vector3f at_m = start_from_table * on_table_m.cast<float>();
        profile.points.push_back({at_m * (1 + noise_m(random) / at_m.norm()),
                                  sigma_m,
                                  static_cast<std::uint16_t>(line),
                                  {200, 200, 200}});
      }
      all.profiles.push_back(std::make_shared<SweepProfile>(std::move(profile)));
    }
  }
  return all;
}

struct Usage {
  Usage() {
    rusage own{};
    ::getrusage(RUSAGE_SELF, &own);
    processor_s = static_cast<double>(own.ru_utime.tv_sec + own.ru_stime.tv_sec) +
                  static_cast<double>(own.ru_utime.tv_usec + own.ru_stime.tv_usec) / 1e6;
    peak_mb = own.ru_maxrss / 1024;
  }
  [[nodiscard]] std::string since(const Usage& start) const {
    return fmt::format("{:.1f} s ({:.1f} s of processor time)",
                       std::chrono::duration<double>(time - start.time).count(),
                       processor_s - start.processor_s);
  }

  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
  double processor_s = 0;
  long peak_mb = 0;
};

void measure_speed(const Folder& folder) {
  // The smaller case comes first, since the peak of memory never falls.
  for (const int steps : {100, 1000}) {
    const SweepProfiles profiles = bulb_profiles(steps);
    const Usage start;
    const Cloud cloud = join_profiles(profiles, {}, {}).cloud;
    const Usage joined;
    const Mesh mesh = make_mesh(cloud);
    const Usage end;
    fmt::print("{} steps: {} and {} MB, {} triangles\n  joining {}, meshing {}\n", steps,
               end.since(start), end.peak_mb, mesh.triangles.size(), joined.since(start),
               end.since(joined));
    save(folder, fmt::format("bulb-{}", steps), cloud, mesh);
  }
}

}  // namespace
}  // namespace rangeline

int main(int argc, char** argv) try {
  rangeline::set_pocl_environment();
  const std::string mode = argc == 2 || argc == 3 ? argv[1] : "";
  const rangeline::Folder path = argc == 3 ? rangeline::Folder(argv[2]) : std::nullopt;
  if (mode == "accuracy") {
    rangeline::measure_accuracy(path);
  } else if (mode == "speed") {
    rangeline::measure_speed(path);
  } else if (mode == "grade" && path) {
    rangeline::print_grade(argv[2], rangeline::read_stl(*path));
  } else {
    fmt::print(stderr, "{}", rangeline::usage);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "rangeline-sweep-bench: {}\n", error.what());
  return 1;
}
