#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <map>

#include "core/scan/sheet_view.hpp"

namespace rangeline {

/// The guard's memory for one laser. It keeps the obstacles and drops of earlier scans in the fixed
/// frame, so that one which has left the sheet of light still stops the robot. docs/poses.md gives
/// the rules.
class ObstacleMemory {
 public:
  /// Beyond this many cells, the farthest are forgotten.
  static constexpr std::size_t max_cells = 20'000;

  /// Adds the next scan. It and the rig must meet the conditions of SheetView's constructor.
  /// Returns `stop` if something that is remembered lies ahead and within Settings::guard_m, or
  /// `blind` if all that lies there is doubtful. A scan without a pose gets `blind` if anything is
  /// remembered, or if there was a pose within the last Settings::memory_s. Otherwise the verdict
  /// is `clear`.
  Guard verdict_after(const Scan& scan, const Rig& rig, ContestedPoints contested = {});

  [[nodiscard]] std::size_t cell_count() const { return cells_.size(); }

 private:
  using Time = std::chrono::microseconds;
  /// A cube of space by its three indices, and whether it holds a drop.
  using CellKey = std::array<std::int64_t, 4>;

  struct Cell {
    /// Of the hazards in this cell, the one that the sheet would return to last if the robot
    /// reversed. It is in the memory's frame.
    SheetView::Hazard hazard;
    Time first_seen{0};
    Time last_seen{0};
    Time last_relevant{0};      ///< Settings::memory_s counts from this time.
    double range_m = 0;         ///< The range when it last changed noticeably.
    bool is_approached = true;  ///< That change was a decrease.
    /// When the cell was first seen since the robot last moved. Any movement empties this.
    std::optional<Time> seen_standing_since;
    SheetView::Hazard latest;        ///< The hazard that was seen in this cell most recently.
    std::optional<Time> gone_since;  ///< Since when the scans have shown it to be gone.
    Interval heights_m;              ///< The heights of the hazards that were seen in this cell.
    /// Only contested points showed it, or it is here only if the odometry has restarted.
    bool is_doubtful = false;
  };

  /// Where the rig was at some time, in the memory's frame.
  struct Place {
    Time time{0};
    Eigen::Isometry3d pose;
  };
  struct EarlierScan {
    Stamp stamp;
    std::vector<Eigen::Vector3d> hazards_m;  ///< In the memory's frame, confirmed or not.
  };

  static CellKey key_of(const SheetView::Hazard& hazard);
  void rewind_to(Time time);
  void adapt_to(const Rig& rig, const Stamp& stamp);
  void move_to(const Pose& pose, Time time);
  /// Takes a new pose to mean the place where the rig was last.
  void absorb_jump(const Pose& pose, Time time);
  void add_moved_copies(const Eigen::Isometry3d& transform, Time time);
  void add_hazards(const SheetView& view, const Stamp& stamp);
  void add_hazard(const SheetView& view, SheetView::Hazard hazard, bool is_doubtful);
  [[nodiscard]] bool was_seen_earlier(const SheetView::Cluster& cluster) const;
  void forget_what_is_gone(const SheetView& view);
  void forget_departed_object(const CellKey& start);
  /// Ages the cells, and returns the verdict on those within the guard's length ahead.
  Guard age_cells(const SheetView& view, const Settings& settings);

  std::optional<Rig> rig_;  ///< It has the geometry and the motion of the latest posed scan.
  std::map<CellKey, Cell> cells_;
  std::deque<EarlierScan> earlier_;
  /// The memory's frame starts as the fixed frame. When the poses jump, as on an odometry reset,
  /// this transform absorbs the jump.
  Eigen::Isometry3d memory_from_fixed_ = Eigen::Isometry3d::Identity();
  std::optional<Time> last_jump_;
  std::optional<Place> now_;
  /// The time between the last two poses, unless a scan has lacked one since.
  Time pose_interval_{0};
  /// The rig's pose after its last movement. The robot stands for as long as it stays near this.
  Eigen::Isometry3d standing_pose_ = Eigen::Isometry3d::Identity();
};

}  // namespace rangeline
