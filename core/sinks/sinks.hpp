#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/interfaces/sink.hpp"
#include "core/sinks/ros/names.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// A sink for each kind of output. Opening fails at once where a file cannot be written. The path
/// "-" is standard output, and a frame's text reaches the system in one piece. A file that `grows`
/// takes its place with the first frame and not at the end, and is readable at any time.

/// A row for every scan line.
std::unique_ptr<Sink> open_csv_sink(const std::filesystem::path& path, bool grows);
/// A JSON object for every frame. The file grows, so that it can be followed.
std::unique_ptr<Sink> open_jsonl_sink(const std::filesystem::path& path);
/// A short line for every frame.
std::unique_ptr<Sink> open_summary_sink(const std::filesystem::path& path);
/// A ROS 2 bag with the topics of ros::ScanTopics.
std::unique_ptr<Sink> open_mcap_sink(const std::filesystem::path& path, bool grows,
                                     const ros::Names& names = {});

/// Any thread may call it, until the sink is gone.
using AskHealth = std::function<SourceHealth()>;
/// Publishes those topics live, with diagnostics and, if that is asked for, the camera's picture.
std::unique_ptr<Sink> open_ros_sink(const ros::Names& names, bool with_picture,
                                    const SourceInfo& source, AskHealth ask_health);

/// The last frame as an annotated PNG. A name with %d or %04d in it gives one for every frame.
std::unique_ptr<Sink> open_picture_sink(const std::filesystem::path& path, const Warn& warn);
/// Whether `file` has a name that such a numbered `pattern` gives to some frame.
bool is_numbered_by(const std::filesystem::path& pattern, const std::filesystem::path& file);
/// A BGR copy of the frame with some of the scan lines, the points coloured by range, and labels.
Frame annotate(const Result& result);

/// The frames, and all that decided their scans, as a Matroska file that replays exactly. It stays
/// readable whatever ends it.
std::unique_ptr<Sink> open_recorder(const std::filesystem::path& path, const SourceInfo& source,
                                    bool overwrite, const Warn& warn);

/// How the scene moves from one frame to the next, in the scan's coordinates.
struct Sweep {
  Eigen::Vector3d step_m = Eigen::Vector3d::Zero();   ///< Of the rig, against the scene.
  Eigen::Vector3d pivot_m = Eigen::Vector3d::Zero();  ///< A point on the turntable's axis.
  Eigen::Vector3d axis = Eigen::Vector3d::UnitY();
  double turn_rad = 0;  ///< Of the table, by the right-hand rule.
};

/// From the texts of --step and --turntable; nothing if there is neither. Throws Error.
std::optional<Sweep> parse_sweep(const std::optional<std::string>& step,
                                 const std::optional<std::string>& turntable);

/// A binary point cloud of the `ok` points, each where it lay at frame 0, in the colour of the
/// surface beside the stripe. The file of a live source grows.
std::unique_ptr<Sink> open_ply_sink(const std::filesystem::path& path,
                                    const std::optional<Sweep>& sweep, const SourceInfo& source,
                                    const Warn& warn);

/// For outputs that hold nothing but metres.
inline void require_calibrated(const Rig& rig, const std::string& file_name) {
  if (rig.calibrated()) return;
  throw Error("cannot write " + file_name +
              ": it holds distances, which need a calibrated rig.\n"
              "Give --rig FILE, or make one with 'rangeline calibrate'.");
}

/// Red, green and blue for a share from 0 (near: yellow) to 1 (far: blue). Lightness falls all the
/// way, so the order survives any colour blindness, and no part looks like a red laser.
std::array<std::uint8_t, 3> range_colour(double share);

/// Round bounds in metres around the ranges of the `ok` points, for a legend.
std::optional<Interval> legend_range(std::span<const Point> points);

}  // namespace rangeline
