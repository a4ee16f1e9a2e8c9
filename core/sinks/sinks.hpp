#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/interfaces/sink.hpp"
#include "core/sinks/ros/names.hpp"
#include "rangeline/scan.hpp"

/// The functions that open a Sink for each output format. docs/outputs.md describes the formats.
///
/// Each throws Error at once if its file cannot be written. The path "-" means standard output, and
/// a frame's text is handed to the system in one write. A file normally appears under its name only
/// when it is finished. With `grows_in_place` it appears with the first frame instead, and is valid
/// at any time, so that a crash loses little.
namespace rangeline {

/// Writes CSV, with one row for each scan line of each frame.
std::unique_ptr<Sink> open_csv_sink(const std::filesystem::path& path, bool grows_in_place);
/// Writes one JSON object for each frame. The file always grows in place, so that another program
/// can follow it.
std::unique_ptr<Sink> open_jsonl_sink(const std::filesystem::path& path);
/// Writes one short line of key=value pairs for each frame.
std::unique_ptr<Sink> open_summary_sink(const std::filesystem::path& path);
/// Writes a ROS 2 bag with the topics of ros::ScanTopics.
std::unique_ptr<Sink> open_mcap_sink(const std::filesystem::path& path, bool grows_in_place,
                                     const ros::Names& names = {});

/// Returns the source's frame rate, or that of a typical camera if the source does not state one.
inline double frames_per_s_of(const SourceInfo& source) {
  constexpr double assumed_frames_per_s = 30;
  return source.frames_per_s > 0 ? source.frames_per_s : assumed_frames_per_s;
}

/// Returns the source's current health. The ROS sink calls it from a thread of its own, for as long
/// as the sink exists.
using HealthQuery = std::function<SourceHealth()>;
/// Publishes the topics of ros::ScanTopics live, with diagnostics and optionally the picture.
std::unique_ptr<Sink> open_ros_sink(const ros::Names& names, bool with_picture,
                                    const SourceInfo& source, HealthQuery query_health);

/// Writes the last frame as an annotated PNG. If the file's name holds a field such as %d or %04d,
/// every frame is written, with its number in that field.
std::unique_ptr<Sink> open_picture_sink(const std::filesystem::path& path, const Warn& warn);
/// Whether some frame number turns the name of `pattern`, such as f%04d.png, into that of `file`.
bool is_numbered_by(const std::filesystem::path& pattern, const std::filesystem::path& file);
/// Returns a BGR copy of the result's frame on which some of the scan lines, the points coloured by
/// range, range labels, a caption and a legend are drawn.
Frame annotate(const Result& result);

/// Records the frames, with the rig and background that each was ranged with, in a Matroska file
/// whose replay gives the same scans. The file stays readable even if the program is killed.
std::unique_ptr<Sink> open_recorder(const std::filesystem::path& path, const SourceInfo& source,
                                    bool overwrite, const Warn& warn);

/// Writes the `ok` points as a binary PLY point cloud, in the colour of the surface under the
/// stripe. If the scans have poses, the points are in the fixed frame. The file grows in place if
/// the source is live.
std::unique_ptr<Sink> open_ply_sink(const std::filesystem::path& path, const SourceInfo& source,
                                    const Warn& warn);

/// Throws Error unless the rig is calibrated. It guards the outputs that can hold only metres.
inline void require_calibrated(const Rig& rig, const std::string& output_name) {
  if (rig.calibrated()) return;
  throw Error("cannot write " + output_name +
              ": it holds distances, which need a calibrated rig.\n"
              "Give --rig FILE, or make one with 'rangeline calibrate'.");
}

/// The colour map for ranges. Returns red, green and blue for a `share` from 0 (near, yellow) to 1
/// (far, blue). Lightness falls steadily, so that colour-blind viewers see the order too, and no
/// colour on the map can be mistaken for a red laser.
std::array<std::uint8_t, 3> range_colour(double share);

/// Returns round bounds, in metres, that enclose the ranges of the `ok` points, for the ends of the
/// colour map. Returns nothing if no point has a range.
std::optional<Interval> legend_range(std::span<const Point> points);

}  // namespace rangeline
