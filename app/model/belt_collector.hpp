#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "rangeline/parts.hpp"

namespace rangeline::ui {

/// A part, with the tools and limits that gave it its verdict. Later edits do not change it.
struct InspectedPart {
  Part part;  ///< Its number is 0 if it was not counted.
  std::shared_ptr<const Measuring> measuring;
};
using SharedPart = std::shared_ptr<const InspectedPart>;

/// Each counted part is in exactly one of the first three counts.
struct PartCounts {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t cut_off = 0;
  /// How many whole parts each tool has failed, by the tool's name.
  std::map<std::string, std::int64_t> failed_by_tool;

  [[nodiscard]] std::int64_t total() const { return passed + failed + cut_off; }
  friend bool operator==(const PartCounts&, const PartCounts&) = default;
};

/// What became of the newest frame.
enum class BeltState : std::uint8_t {
  waiting,     ///< There has been none to inspect.
  inspecting,  ///< It showed the belt.
  blind,       ///< It lacked its picture, its pose or the laser.
  repeating,   ///< It has been inspected before, so its parts are not counted.
  ended        ///< It was the source's last.
};

struct BeltStatus {
  BeltState state = BeltState::waiting;
  std::optional<std::string> failure;  ///< Why these scans cannot be inspected.
  PartCounts counts;
  /// The part with the newest verdict. It is null once the belt has been out of sight.
  SharedPart latest;
  SharedPart latest_reject;   ///< The newest part that did not pass.
  std::int64_t revision = 0;  ///< It changes whenever the map may have changed.
  friend bool operator==(const BeltStatus&, const BeltStatus&) = default;
};

/// The last stretch of the belt, and the parts that were found on it or just before it.
struct BeltStretch {
  HeightMap map;
  std::vector<SharedPart> parts;
};

/// Takes the player's results into a PartInspector, and counts the parts. Any thread may call any
/// method, and memory does not grow with the length of the run.
///
/// The inspector that counts gets each frame at most once, and in order. Frames that are played
/// again go to a second inspector, whose parts are shown but not counted. So no seek or loop counts
/// a part twice, and a step back does not cut off the part that is under the stripe.
class BeltCollector {
 public:
  /// Takes the result of a newly read frame. If `playing` is false, the user has stepped to it.
  void add(const Result& result, bool playing);
  /// In place of add(), takes what a command's own PartInspector has made of a frame. The parts
  /// keep their numbers, and there is no map of the belt.
  void add_inspected(const SharedSetup& setup, std::int64_t frame, std::vector<Part> parts,
                     bool sees_belt);
  /// Takes note of a rig that is in use without a new frame, as while editing in a pause.
  void follow_rig(const SharedSetup& setup);
  /// Gives a verdict to the parts that have none yet.
  void reach_end_of_source();
  /// Prepares for a source whose frames are all new. The counts are kept.
  void change_source();
  /// Forgets the newest verdict, because the frames have stopped coming.
  void lose_sight();
  /// Sets the counts to zero. Frames that are played again from now on are counted.
  void reset_counts();

  [[nodiscard]] BeltStatus status() const;
  /// Returns up to `length_m` of the belt. Throws Error.
  [[nodiscard]] BeltStretch stretch(double length_m) const;

 private:
  /// Frames in rising order, and what has been found in them.
  struct Run {
    explicit Run(const Measuring& measuring) : inspector(measuring) {}
    PartInspector inspector;
    std::int64_t last_frame = 0;
    std::deque<SharedPart> parts;
    std::optional<HeightMap> final_map;  ///< It is set once the run has ended.
  };

  // The callers of these hold the mutex.
  bool adopt_setup(const SharedSetup& setup);
  void add_new_frame(const Result& result);
  void add_repeated_frame(const Result& result, bool playing);
  void take_parts(std::vector<Part> parts);
  void make_latest(Part part);
  void count(const Part& part);
  void drop_runs();
  void fail(const std::exception& error);
  [[nodiscard]] Run* shown_run() const { return repeat_ ? repeat_.get() : run_.get(); }

  mutable std::mutex mutex_;
  SharedSetup setup_;
  std::shared_ptr<const Measuring> measuring_;
  std::unique_ptr<Run> run_;     ///< The run whose parts are counted.
  std::unique_ptr<Run> repeat_;  ///< The run of frames that are being played again, or null.
  std::int64_t counted_to_frame_ = -1;
  BeltStatus status_;
};

}  // namespace rangeline::ui
