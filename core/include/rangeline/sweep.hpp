#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/error.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/rig.hpp"

/// Joins scans with poses into a point cloud and a closed mesh.
///
/// With a turntable, the coordinates are the table's: z is up along the axis, the origin is where
/// the axis meets the table, and at the first scan y points away from the camera. With any other
/// poses, they are those of the poses' fixed frame.
namespace rangeline {

/// Receives the name of the present stage of a long job, and the share of the whole job that is
/// done, from 0 to 1. It is called on the caller's thread, and may throw to cancel the job.
using Progress = std::function<void(std::string_view stage, double share)>;

struct CloudPoint {
  std::array<float, 3> position_m{};
  std::array<float, 3> normal{};  ///< Of unit length, and pointing out of the object.
  float sigma_m = 0;              ///< One standard deviation along the camera's ray.
  std::array<std::uint8_t, 3> rgb{};
  std::uint8_t laser = 0;  ///< The index of the point's laser in Cloud::lasers.
};

/// The plane on which an object stands: the points p with up · p = height_m.
struct TablePlane {
  std::array<double, 3> up{0, 0, 1};
  double height_m = 0;
};

struct Cloud {
  std::vector<CloudPoint> points;
  std::vector<std::string> lasers;  ///< Their names. It is empty if the rig has no list of lasers.
  std::optional<TablePlane> table;  ///< Empty if there is no turntable, and no table was seen.
};

struct MeshVertex {
  std::array<float, 3> position_m{};
  std::array<std::uint8_t, 3> rgb{};
  bool seen = false;  ///< There are measured points here. Elsewhere the surface was filled in.
};

/// A closed, manifold surface. Seen from outside, each triangle runs counter-clockwise.
struct Mesh {
  std::vector<MeshVertex> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::optional<TablePlane> table;  ///< As in the cloud.
  double resolution_m = 0;
  double volume_m3 = 0;
  double area_m2 = 0;
  double filled_share = 0;  ///< The share of the area that was not seen, including the underside.
  double underside_share = 0;  ///< The share of the area that rests on the table.
};

/// What joining has done.
struct SweepReport {
  /// The RMS distance between the surfaces that different lasers, runs or revolutions saw, before
  /// and after refining the motion. Both are empty if no surface was seen twice.
  std::optional<double> gap_before_m;
  std::optional<double> gap_after_m;
  std::optional<Turntable> turntable;  ///< As it was used, in the form of Rig::motion.
  std::vector<double> start_deg;       ///< With a turntable, each run's angle from the first's.
  std::size_t table_points = 0;        ///< These three count the points that were removed.
  std::size_t background_points = 0;
  std::size_t stray_points = 0;
  /// Sentences for the user on what was corrected, and on what the shape could not settle.
  std::vector<std::string> notes;
};

struct JoinedSweep {
  Cloud cloud;
  SweepReport report;
};

/// Collects the scans of one or more runs over one object, which must not be moved on its table.
/// Copies are cheap and independent, so another thread can join a copy while the scan goes on.
class Sweep {
 public:
  Sweep();
  Sweep(const Sweep& other);
  Sweep& operator=(const Sweep& other);
  ~Sweep();

  /// Adds a scan's `ok` points to the present run. A scan without a pose is passed over. Throws
  /// Error if the rig has no calibration.
  void add(const Result& result);
  /// Makes the following scans a new run, whose turntable may start at any angle.
  void start_run();

  [[nodiscard]] std::size_t scans() const;
  [[nodiscard]] std::size_t points() const;

  /// Refines the motion, removes what is not the object, and estimates normals. Throws Error if no
  /// point is left.
  [[nodiscard]] JoinedSweep join(const SweepSettings& settings = {},
                                 const Progress& progress = {}) const;

 private:
  friend struct SweepInternals;
  struct State;
  std::unique_ptr<State> state_;
};

/// Fits a closed surface to a cloud, and cuts it off flat at the table. Throws Error if the points
/// enclose nothing.
Mesh make_mesh(const Cloud& cloud, const SweepSettings& settings = {},
               const Progress& progress = {});

/// Writes a binary PLY in metres, atomically. Throws Error.
void save_cloud(const Cloud& cloud, const std::filesystem::path& path);
/// Writes a binary PLY in metres or a binary STL in millimetres, as the path's extension says. An
/// STL stands on its table at z = 0. The file is written atomically. Throws Error.
void save_mesh(const Mesh& mesh, const std::filesystem::path& path);

}  // namespace rangeline
