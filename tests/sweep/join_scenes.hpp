#pragma once

#include <functional>

#include "core/sim/scanner_scenes.hpp"
#include "core/sim/simulator.hpp"
#include "core/sweep/profiles.hpp"

/// Small sweeps for the tests of joining. They are traced and not rendered, and get known noise.
namespace rangeline::join_tests {

inline constexpr double mm = 0.001;
inline constexpr float noise_m = 0.0001F;
inline constexpr int steps = 60;
inline constexpr double step_deg = 360.0 / steps;

/// The simulated scanner with its part, its table, a desk and a wall.
sim::Scene scanner();
/// The same scanner with nothing in it.
sim::Scene bare_scanner();
/// Adds a table of 20 cm, a desk 3 cm below it, and a wall.
void add_surroundings(sim::Scene& scene);
/// Stands a body on the table, with the middle of its underside at `foot_mm`.
void put(sim::Scene& scene, sim::Primitive primitive, const Eigen::Vector3d& foot_mm,
         const Eigen::Vector3d& size_mm);

/// Returns one laser's points in one of the scene's frames.
std::vector<ProfilePoint> traced_points(const sim::Simulator& simulator, int frame,
                                        std::size_t laser);

/// One revolution of a scene, as each laser sees it.
class Revolution {
 public:
  explicit Revolution(const sim::Scene& scene);

  struct Run {
    std::vector<std::size_t> lasers{0, 1};
    int first_step = 0;
    int step_count = steps;
    int frames_per_step = 1;
  };

  /// Returns the runs with the poses that a turntable gives, whether that is the true one or not.
  [[nodiscard]] SweepProfiles sweep(const Turntable& given, const std::vector<Run>& runs) const;
  [[nodiscard]] SweepProfiles sweep(const Turntable& given) const { return sweep(given, {Run{}}); }

  Turntable truth;
  /// The points of each laser at each step.
  std::array<std::array<std::vector<ProfilePoint>, steps>, 2> points;

 private:
  std::array<Eigen::Vector3d, 2> sheets_;
};

/// The revolution of scanner(), which is traced only once.
const Revolution& part_revolution();

Turntable shifted(Turntable turntable, const Eigen::Vector3d& by_mm);
JoinedSweep join(const SweepProfiles& profiles, const SweepSettings& settings = {});

inline Eigen::Vector3d position_of(const CloudPoint& point) {
  return {point.position_m[0], point.position_m[1], point.position_m[2]};
}
/// Returns the RMS and the greatest distance of a cloud from the part of scanner().
std::pair<double, double> errors_from_part_m(const Cloud& cloud);
std::size_t count_where(const Cloud& cloud,
                        const std::function<bool(double x_mm, double y_mm, double z_mm)>& holds);

}  // namespace rangeline::join_tests
