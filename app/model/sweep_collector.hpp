#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <set>

#include "core/poses/turn_meter.hpp"
#include "core/sweep/profiles.hpp"
#include "rangeline/sweep.hpp"

namespace rangeline::ui {

/// Whether a run is under way, or why it has ended.
enum class RunState : std::uint8_t {
  none,
  collecting,
  complete,
  stopped,
  rig_changed,
  source_closed,
  full
};

/// Says which of a source's frames make up one run.
struct RunPlan {
  /// A live run on a turntable ends after one revolution, since its source would never end.
  bool live = false;
  /// The run covers at most this many consecutive frames. Later ones repeat them.
  std::optional<std::int64_t> frames;
};

/// Tells whether two sweeps hold the same scans.
struct SweepRevision {
  std::size_t clearings = 0;
  std::size_t scans = 0;
  friend bool operator==(const SweepRevision&, const SweepRevision&) = default;
};

struct SweepStatus {
  RunState state = RunState::none;
  /// A preview was collected without being asked for. It starts again when the source or the rig's
  /// geometry changes. Any other sweep is kept then, and only its run ends.
  bool is_preview = true;
  SweepRevision revision;
  std::size_t runs = 0;  ///< Those that have a scan.
  std::size_t points = 0;
  std::optional<double> run_share;  ///< How much of the run is done, if its length is known.
  friend bool operator==(const SweepStatus&, const SweepStatus&) = default;
};

/// Takes the player's results into a Sweep. Each frame counts once in a run, however often and in
/// whatever order it is played. Any thread may call any method.
class SweepCollector {
 public:
  /// A run ends rather than take the sweep beyond these.
  struct Limits {
    std::size_t points = 4'000'000;
    std::size_t scans = 100'000;
  };

  SweepCollector() = default;
  explicit SweepCollector(const Limits& limits) : limits_(limits) {}

  /// Empties the sweep, and makes it a preview that has no run yet.
  void clear();
  void start_run(const RunPlan& plan);
  /// Makes the sweep the user's, so that it is no longer a preview.
  void keep();
  /// Ends the run for this reason, unless it has ended already.
  void end_run(RunState reason);

  /// Takes the result of a newly read frame.
  void add(const Result& result);
  /// Takes note of a rig that is in use without a new frame, as while tuning in a pause.
  void follow_rig(const SharedSetup& setup);
  /// Marks the run as complete. Frames that a seek has passed over can still be added afterwards.
  void reach_end_of_source();

  [[nodiscard]] SweepStatus status() const;
  /// Whether scans made with this rig can be joined with those in the sweep.
  [[nodiscard]] bool can_join(const Rig& rig) const;
  /// Whether the sweep was made with this rig's lens, mounting and kind of motion.
  [[nodiscard]] bool is_from_scanner(const Rig& rig) const;

  struct Snapshot {
    SweepRevision revision;
    SweepProfiles profiles;
  };
  /// Returns what has been collected. If the sweep has not been cleared since `known`, the first
  /// `known_profiles` profiles are left out.
  [[nodiscard]] Snapshot snapshot(const SweepRevision& known = {},
                                  std::size_t known_profiles = 0) const;

 private:
  struct Run {
    RunPlan plan;
    bool is_open = false;
    SharedSetup setup;  ///< That of the latest scan, or null before the first.
    std::set<std::int64_t> frames;
    TurnMeter turn;
  };

  // The callers of these hold the mutex.
  void open_run(const RunPlan& plan);
  void close_run(RunState reason);
  void empty_sweep();
  bool fits_run(const SharedSetup& setup);
  [[nodiscard]] bool is_new_frame(std::int64_t frame) const;

  Limits limits_;
  mutable std::mutex mutex_;
  Sweep sweep_;
  SharedSetup first_setup_;  ///< That of the sweep's first scan.
  SweepStatus status_;
  Run run_;
};

}  // namespace rangeline::ui
