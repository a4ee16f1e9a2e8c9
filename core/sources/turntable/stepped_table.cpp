#include "core/sources/turntable/stepped_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "core/sources/lost_source_timer.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/turntable/ciclop.hpp"
#include "core/sources/turntable/still_frames.hpp"
#include "core/sources/turntable/turn_check.hpp"

namespace rangeline {
namespace {

/// The step if the rig gives none. It is half a full step of the usual motor.
constexpr double default_table_step_deg = 0.9;
/// After the motor has stopped, the table and the object get this long to come to rest.
constexpr std::chrono::milliseconds settling_time(150);
/// The motor is switched off, and the run ends, if the camera stays lost for this long.
constexpr std::chrono::seconds longest_camera_loss(2);

/// Returns the line of the first laser that a Ciclop's controller switches, or null.
const SerialLine* ciclop_line_of(const StrobePlan& plan) {
  const auto wire = std::ranges::find_if(plan.wires, is_ciclop);
  return wire == plan.wires.end() ? nullptr : &std::get<SerialLine>(*wire);
}

/// Whether the axis points to the camera's side of the table. A camera that is level with the table
/// is taken to be upright.
bool points_up(const Turntable& table) {
  constexpr double least_camera_height_m = 0.005;
  const Eigen::Vector3d axis = Eigen::Vector3d(table.axis.data()).normalized();
  const double camera_height_m = -axis.dot(Eigen::Vector3d(table.point_m.data()));
  return std::abs(camera_height_m) >= least_camera_height_m ? camera_height_m > 0 : axis.y() < 0;
}

TableSteps steps_for(Turntable table, std::optional<double> microsteps_per_deg) {
  // Without a known microstep, this keeps a mistyped step from making an endless run.
  constexpr double least_step_deg = 0.01;
  // A step that was measured or rounded may fall short of a microstep by this share.
  constexpr double slack = 0.01;
  if (table.step_deg == 0) table.step_deg = default_table_step_deg;
  const double finest_deg = microsteps_per_deg ? 1 / *microsteps_per_deg : least_step_deg;
  if (std::abs(table.step_deg) < (1 - slack) * finest_deg) {
    throw Error(fmt::format(
        "the table cannot turn by as little as {:g} degrees. Give a step_deg of at least {:g}.",
        table.step_deg, finest_deg));
  }
  return {table, microsteps_per_deg};
}

std::int64_t scans_per_revolution(const TableSteps& steps) {
  // A measured step of 2.999 degrees must not add a scan that is almost the first one again.
  constexpr double least_last_step_share = 0.5;
  return std::llround(std::ceil(360 / std::abs(steps.table.step_deg) - least_last_step_share));
}

/// Gives a shot at each stop of a turntable. The table moves on while the caller ranges that shot,
/// and then waits for the caller, so no scan is ever dropped.
class SteppedTable final : public SourceWrapper {
 public:
  SteppedTable(std::unique_ptr<FrameSource> frames, const StrobePlan& plan,
               const SourceOptions& options)
      : SourceWrapper(std::move(frames)),
        name_(inner().info().name),
        live_(inner().info().live),
        are_in_turn_(plan.kind == StrobePlan::Kind::in_turn),
        warn_(options.warn),
        ciclop_(std::make_unique<Ciclop>(*ciclop_line_of(plan), plan, warn_)),
        steps_(steps_for(plan.rig.motion.turntable.value(), ciclop_->microsteps_per_deg())),
        first_(options.frames.first),
        end_(options.frames.end == FrameRange{}.end ? scans_per_revolution(steps_)
                                                    : options.frames.end),
        scan_(first_),
        motor_sign_(points_up(steps_.table) ? 1 : -1),
        still_frames_(
            inner(), [this](LaserSet on) { switch_to(on); }, plan),
        shots_(plan, name_, warn_),
        check_(plan, still_frames_.cycle(), steps_.table),
        camera_timer_(inner(), longest_camera_loss,
                      [this](const std::string& loss) { end_early(loss); }) {}

  std::optional<Shot> next_shot() override {
    if (!begin_reading()) return end_of_run();
    std::optional<Shot> shot;
    try {
      while (!shot && scan_ < end_ && await_rest()) shot = scan_and_advance();
    } catch (...) {
      finish_reading(true);
      throw;
    }
    finish_reading(!shot || scan_ >= end_);
    return shot ? shot : end_of_run();
  }

  /// Each shot needs a turn of the table, so the camera's waiting frames are of no use.
  std::size_t frames_waiting() const override { return 0; }
  void keep_backlog() override {}

  /// The table cannot go back, even the simulator's.
  void seek(std::int64_t /*position*/) override {}
  void stop() override { end_early({}); }

  SourceInfo info() const override {
    SourceInfo info = inner().info();
    info.frame_count = end_;
    info.strobed = true;
    info.has_poses = true;
    return info;
  }

  SourceHealth health() const override {
    SourceHealth health = inner().health();
    health.not_blinking = shots_.not_blinking();
    return health;
  }

  /// The table waits, so a slow output such as the recorder need not drop a shot.
  Clock::time_point deadline() const override { return Clock::time_point::max(); }
  std::optional<TableSteps> table_steps() const override { return steps_; }

 private:
  /// Returns false if the run is over. Otherwise only this thread may use or destroy `ciclop_`,
  /// until it calls finish_reading().
  bool begin_reading() {
    const std::scoped_lock lock(mutex_);
    return is_reading_ = ciclop_ != nullptr;
  }

  void finish_reading(bool is_last) {
    std::unique_ptr<Ciclop> switched_off;  // It is destroyed after the lock has been released.
    const std::scoped_lock lock(mutex_);
    is_reading_ = false;
    if (is_last || has_ended_early_) switched_off = std::move(ciclop_);
  }

  /// Ends the run from any thread. If `cause` is not empty, the reader gets it as an Error.
  void end_early(const std::string& cause) {
    std::unique_ptr<Ciclop> switched_off;
    {
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(has_ended_early_, true) && ciclop_) cause_of_end_ = cause;
      if (!is_reading_) switched_off = std::move(ciclop_);
    }
    ended_early_.notify_all();
    inner().stop();
  }

  /// Returns nothing, or throws the cause of an early end the first time that it is called.
  std::optional<Shot> end_of_run() {
    std::unique_lock lock(mutex_);
    const std::string cause = std::exchange(cause_of_end_, {});
    lock.unlock();
    if (!cause.empty()) {
      throw Error(fmt::format("{} The table has stopped after {} of {} scans.", cause,
                              scan_ - first_, end_ - first_));
    }
    if (scan_ >= end_) shots_.finish();
    return std::nullopt;
  }

  /// Returns false at once if the run is ended early.
  bool sleep_until(Clock::time_point moment) {
    std::unique_lock lock(mutex_);
    return !ended_early_.wait_until(lock, moment, [&] { return has_ended_early_; });
  }

  /// Waits until the table stands still at the present scan's angle. Returns false if the run is
  /// ended meanwhile.
  bool await_rest() {
    if (!std::exchange(is_motor_on_, true)) {
      ciclop_->hold_table();
      start_turn();
    }
    const Clock::time_point stopped_at = ciclop_->finish_turn();
    return sleep_until(live_ ? stopped_at + settling_time : Clock::now());
  }

  void start_turn() {
    const double angle_deg = motor_sign_ * steps_.angle_deg(scan_);
    if (scan_ != 0) ciclop_->start_turn(angle_deg);
    inner().turn_simulated_table(angle_deg);
  }

  void switch_to(LaserSet on) {
    ciclop_->switch_lasers(on);
    inner().switch_simulated_lasers(on);
  }

  /// Takes the frames of the present stop, and starts the turn to the next. Returns nothing if this
  /// stop gives no shot.
  std::optional<Shot> scan_and_advance() {
    std::optional<StillFrames::Capture> capture = still_frames_.capture();
    if (!capture) {
      end_early(name_ + " has ended.");
      return std::nullopt;
    }
    std::optional<Shot> shot;
    if (!capture->fault.empty()) {
      skip_scan(capture->fault);
    } else if (follows_motor(capture->frames)) {
      shot = shot_of(capture->frames);
    } else {
      start_turn();
      return std::nullopt;
    }
    if (++scan_ < end_) advance_after(shot);
    return shot;
  }

  /// A failure is kept for the next call, so that it does not cost the shot that is ready.
  void advance_after(const std::optional<Shot>& shot) {
    try {
      start_turn();
    } catch (const Error& error) {
      if (!shot) throw;
      end_early(error.what());
    }
  }

  void skip_scan(const std::string& fault) {
    constexpr int most_skips_in_a_row = 2;
    if (++skips_in_a_row_ > most_skips_in_a_row)
      throw Error(
          fmt::format("{} does not show the lasers as they are switched: {}.", name_, fault));
    shots_.report_skip(scan_, scan_, fault);
  }

  /// Returns false if the motor's direction has been corrected, so that the scan must be repeated.
  bool follows_motor(std::span<const ExaminedFrame> frames) {
    constexpr double least_visible_turn_deg = 45;
    const double angle_deg = steps_.angle_deg(scan_);
    check_.take(frames, angle_deg);
    if (!check_.has_moved() &&
        std::abs(angle_deg - steps_.angle_deg(first_)) >= least_visible_turn_deg &&
        !std::exchange(has_told_of_standstill_, true)) {
      warn_(
          "the table should have turned, but the pictures have not changed. Unless the object is "
          "round and stands on the axis, check that the motor has its 12 V supply.");
    }
    if (check_.direction() != TurnCheck::Direction::opposite || std::exchange(is_reversed_, true))
      return true;
    constexpr std::string_view remedy =
        "Turn the motor's plug round, or change the controller's setting $3.";
    // The angle 0 is the same in both directions, but any other scan so far has a wrong pose.
    if (scan_ != 1) {
      throw Error(fmt::format(
          "the table turns the opposite way to a Ciclop's, so the scans so far are wrong. {}",
          remedy));
    }
    warn_(fmt::format(
        "the table turns the opposite way to a Ciclop's, so this run reverses the motor. {}",
        remedy));
    motor_sign_ = -motor_sign_;
    return false;
  }

  Shot shot_of(std::span<ExaminedFrame> frames) {
    skips_in_a_row_ = 0;
    for (ExaminedFrame& examined : frames) examined.frame.stamp.sequence = scan_;
    if (are_in_turn_) return shots_.shot_of(still_frames_.cycle(), frames);
    return {frames.front().frame, frames.back().frame};
  }

  const std::string name_;
  const bool live_;
  const bool are_in_turn_;
  const Warn warn_;

  std::mutex mutex_;  ///< Protects the members down to `cause_of_end_`.
  std::condition_variable ended_early_;
  std::unique_ptr<Ciclop> ciclop_;  ///< Destroying it switches the lasers and the motor off.
  bool is_reading_ = false;
  bool has_ended_early_ = false;
  std::string cause_of_end_;

  const TableSteps steps_;
  const std::int64_t first_;
  const std::int64_t end_;
  std::int64_t scan_;  ///< The number of the scan at whose angle the table is, or is going to be.
  /// 1 if the motor's angle rises with the rig's. A Ciclop's turns anticlockwise, seen from above.
  double motor_sign_;
  StillFrames still_frames_;
  TurnShots shots_;
  TurnCheck check_;
  int skips_in_a_row_ = 0;
  bool is_motor_on_ = false;
  bool is_reversed_ = false;
  bool has_told_of_standstill_ = false;
  LostSourceTimer camera_timer_;
};

}  // namespace

bool turns_table(const StrobePlan& plan, const SourceOptions& options) {
  return options.turns_table && plan.rig.motion.turntable && ciclop_line_of(plan) != nullptr;
}

std::unique_ptr<FrameSource> in_table_steps(std::unique_ptr<FrameSource> frames,
                                            const StrobePlan& plan, const SourceOptions& options) {
  return std::make_unique<SteppedTable>(std::move(frames), plan, options);
}

}  // namespace rangeline
