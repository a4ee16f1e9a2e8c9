#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "calib/guide/arm_coach.hpp"
#include "calib/guide/board_coach.hpp"
#include "calib/methods/floor_calibration.hpp"
#include "calib/methods/methods.hpp"
#include "calib/methods/turntable_calibration.hpp"
#include "calib/model/laser_list.hpp"

namespace rangeline::calib {

/// A snapshot of a Guide's progress, for display.
struct GuideState {
  std::optional<BoardProgress> board;  ///< Set during a board or a hand-eye calibration.
  std::vector<CapturedView> views;     ///< The boards, walls or blocks that have been captured.
  std::size_t frames = 0;  ///< How many a calibration of the floor or a turntable has seen.
  double turned_deg = 0;   ///< See TurntableCalibration::turned_deg().
  bool floor_needs_rolling = false;  ///< See FloorCalibration::needs_rolling().
  bool fitting = false;
  std::optional<Report> report;
  std::string problem;  ///< The error message if the last step failed, and otherwise empty.
};

/// Runs an interactive calibration on live frames. It holds the logic behind the Calibrate
/// tab, and draws nothing itself. The work is done on the guide's own thread: every call but wait()
/// returns at once, and the calls take effect in their order. A call throws an Error if too many
/// are still waiting.
class Guide {
 public:
  /// `changed` is called on the guide's thread whenever state() may have changed.
  explicit Guide(std::function<void()> changed = [] {});

  /// Offers a frame. If frames come faster than the guide can examine them, it takes the newest.
  void see(const Shot& shot);

  /// Each of the calls from here to reset() discards the calibration that is under way, with its
  /// views and with the calls that still wait. The first three throw an Error at once if the method
  /// does not suit the rig's list of lasers.
  void begin_board(const Board& board, const CalibrationOptions& options);
  void begin_wall(const CalibrationOptions& options);
  void begin_blocks(const CalibrationOptions& options);
  /// The floor is fitted automatically after a few frames.
  void begin_floor(const FloorCalibration::Reference& reference, const CalibrationOptions& options);
  /// The turntable is fitted automatically after a full turn.
  void begin_turntable(const TurntableOptions& given, const CalibrationOptions& options);
  /// The frames must have the arm's poses. `has_pictures` is as in ArmCoach::Mode. Throws an Error
  /// at once as with_known_lens() does.
  void begin_hand_eye(const Board& board, const CalibrationOptions& options, bool has_pictures);
  void fit_table(const Table& table, const TableLayout& layout, const CalibrationOptions& options);
  void reset();

  /// Takes the newest frame as the wall at this distance, or the block of this height.
  void capture(double length_m);
  void drop_last();
  /// Forgets the view of this name in GuideState::views.
  void drop(const std::string& name);
  /// Fits what was captured. Views of a board are also fitted automatically, once, when there are
  /// enough.
  void fit();
  /// Discards the report but keeps the views, so that more can be captured.
  void resume();

  [[nodiscard]] GuideState state() const;
  /// Blocks until all earlier calls have taken effect.
  void wait();

 private:
  /// The calibration that is under way. Only the guide's thread touches it.
  struct Work {
    CalibrationOptions options;
    Board board;
    std::optional<BoardCoach> coach;
    std::optional<LaserFinder> finder;
    std::vector<WallView>
        walls;  ///< With `of_blocks` these are blocks, and their distances heights.
    bool of_blocks = false;
    std::size_t walls_taken = 0;  ///< It includes those that were dropped.
    std::optional<FloorCalibration> floor;
    std::optional<TurntableCalibration> turntable;
    std::optional<std::int64_t> turntable_frame;  ///< The number of the last frame that it saw.
    std::optional<ArmCoach> arm;
    bool has_fitted = false;
    GuideState state;

    [[nodiscard]] bool watches_frames() const {
      return (coach || floor || turntable || arm) && !state.report;
    }
  };

  void begin_captures(const CalibrationOptions& options, OneLaserMethod method);
  void examine_newest_again();
  void begin(std::function<void()> task);
  void post(std::function<void()> task);
  void run(const std::stop_token& stop);
  void process_frame(const Shot& shot);
  void process_floor_frame(FloorCalibration& floor, const Shot& shot);
  void fit_now();
  void publish();

  std::function<void()> changed_;
  Work work_;
  std::uint64_t work_number_ = 0;  ///< The value of `calibrations_` when `work_` began.
  mutable std::mutex mutex_;       // Guards the members below.
  std::condition_variable_any signal_;
  std::deque<std::function<void()>> tasks_;
  std::optional<Shot> newest_;
  bool newest_is_pending_ = false;
  bool busy_ = false;
  std::uint64_t calibrations_ = 0;  ///< Counts the calls of begin().
  GuideState published_;
  // It is declared last, so that it is joined before the other members are destroyed.
  std::jthread thread_;
};

/// Returns `rig` with the geometry, turntable, focus, lasers, and their shape and colours, of
/// `calibrated`. All its other settings are kept, since the user may have changed them during the
/// calibration. A zero is cleared if its laser's geometry has changed.
Rig with_calibration(Rig rig, const Rig& calibrated);

}  // namespace rangeline::calib
