#include "app/cli/shared_options.hpp"

namespace rangeline {

std::vector<Option> output_options(const std::shared_ptr<OutputOptions>& into) {
  std::vector<Option> options{
      {"--out", "FILE",
       "Writes the results to a file, whose ending gives the format: .csv, .jsonl, .ply, .mcap, or "
       ".png for an annotated picture. Repeatable.",
       append(into->files), Arity::any},
      {"--format", "csv|jsonl",
       "The format for standard output, or for each --out whose ending gives none. If no output is "
       "chosen, scan writes CSV to standard output.",
       store(into->format)},
      {"--summary", "",
       "Prints one short line for each frame, with the range at the centre and the nearest range.",
       set_flag(into->summary)},
      {"--step", "X,Y,Z",
       "Joins all frames into one .ply cloud, for a rig that moves this far against the scene from "
       "one frame to the next.",
       store(into->step)},
      {"--turntable", "X,Y,Z:AX,AY,AZ:DEGREES",
       "Joins all frames into one .ply cloud, for an object on a turntable. Give a point on the "
       "table's axis, the axis's direction, and the turn per frame.",
       store(into->turntable)},
      {"--record", "FILE.mkv",
       "Records the frames that were ranged, with the rig and settings, for exact replay.",
       store(into->recording)},
      {"--force", "", "Lets --record overwrite a file.", set_flag(into->overwrite)},
      {"--ros", "",
       "Publishes to ROS 2, which need not be installed. A file then plays at its own pace.",
       set_flag(into->ros)},
      {"--ros-picture", "",
       "Also publishes the camera's picture to ROS 2, which anyone on the network can then "
       "subscribe to.",
       set_flag(into->ros_picture)},
      {"--ros-namespace", "NAME",
       "A prefix for the names of the ROS topics and frames, both live and in an .mcap file.",
       store(into->ros_names.node_namespace, ros::parse_namespace)},
      {"--ros-base-frame", "NAME",
       "The ROS frame in which the rig's mounting is given. Default: base_link.",
       store(into->ros_names.base_frame, ros::parse_frame_name)},
  };
  return grouped("Output", options);
}

}  // namespace rangeline
