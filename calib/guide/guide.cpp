#include "calib/guide/guide.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/turns.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sources/camera/focus_lock.hpp"

namespace rangeline::calib {

Guide::Guide(std::function<void()> changed)
    : changed_(std::move(changed)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Guide::see(const Shot& shot) {
  const std::scoped_lock lock(mutex_);
  newest_ = shot;
  newest_is_pending_ = true;
  signal_.notify_all();
}

void Guide::begin_board(const Board& board, const CalibrationOptions& options) {
  options_for_lasers_on(options);  // It throws if lasers would be lost.
  begin([this, board, options] {
    work_ = {.options = options, .board = board};
    work_.coach.emplace(board, options);
  });
}

void Guide::begin_wall(const CalibrationOptions& options) {
  begin_captures(options, OneLaserMethod::wall);
}

void Guide::begin_blocks(const CalibrationOptions& options) {
  begin_captures(options, OneLaserMethod::blocks);
}

void Guide::begin_captures(const CalibrationOptions& options, OneLaserMethod method) {
  begin([this, options, method, settings = options_for_one_laser(options, method).rig.settings] {
    work_ = {.options = options, .of_blocks = method == OneLaserMethod::blocks};
    work_.finder.emplace(settings, options.device);
  });
}

void Guide::begin_floor(const FloorCalibration::Reference& reference,
                        const CalibrationOptions& options) {
  begin([this, reference, options] {
    work_ = {.options = options};
    work_.floor.emplace(options, reference);
    examine_newest_again();
  });
}

void Guide::begin_turntable(const TurntableOptions& given, const CalibrationOptions& options) {
  begin([this, given, options] {
    work_ = {.options = options};
    work_.turntable.emplace(options, given);
  });
}

void Guide::begin_hand_eye(const Board& board, const CalibrationOptions& options,
                           bool has_pictures) {
  with_known_lens(options);  // It throws if the lenses differ.
  begin([this, board, options, has_pictures] {
    work_ = {.options = options, .board = board};
    work_.arm.emplace(board, options,
                      ArmCoach::Mode{.shows_marks = true, .has_pictures = has_pictures});
    examine_newest_again();
  });
}

/// A still picture is offered only once, and perhaps before the calibration began.
void Guide::examine_newest_again() {
  const std::scoped_lock lock(mutex_);
  newest_is_pending_ = newest_.has_value();
}

void Guide::fit_table(const Table& table, const TableLayout& layout,
                      const CalibrationOptions& options) {
  begin([this, table, layout, options] {
    work_ = {};
    work_.state.report = calibrate_table(table, layout, options);
  });
}

void Guide::reset() {
  begin([this] { work_ = {}; });
  const std::scoped_lock lock(mutex_);
  newest_.reset();
  newest_is_pending_ = false;
}

void Guide::capture(double length_m) {
  std::unique_lock lock(mutex_);
  const std::optional<Shot> shot = newest_;
  lock.unlock();
  post([this, shot, length_m] {
    if (!shot || !work_.finder) throw Error("There is no picture to capture.");
    constexpr std::size_t most_captures = 100;
    if (work_.walls.size() == most_captures)
      throw Error(
          fmt::format("{} captures are the most. Remove one, or fit these.", most_captures));
    const Rig on = with_only_lasers(work_.options.rig, work_.options.only);
    LaserObservation laser = work_.finder->find(shot_of_laser(*shot, on, 0));
    if (!laser.found()) {
      throw Error(fmt::format("No laser {} is in view. Is it switched on, and of that shape?",
                              work_.options.rig.settings.get("shape")));
    }
    work_.walls.push_back(
        {fmt::format("{} {}", work_.of_blocks ? "block" : "wall", ++work_.walls_taken),
         shot->lit.size(), length_m, std::move(laser)});
  });
}

void Guide::drop_last() {
  post([this] {
    if (work_.coach) work_.coach->drop_last();
    if (work_.arm) work_.arm->drop_last();
    if (!work_.walls.empty()) work_.walls.pop_back();
  });
}

void Guide::drop(const std::string& name) {
  post([this, name] {
    if (work_.coach) work_.coach->drop(name);
    std::erase_if(work_.walls, [&](const WallView& wall) { return wall.name == name; });
  });
}

void Guide::fit() {
  post([this] {
    if (!work_.state.report) fit_now();
  });
}

void Guide::resume() {
  post([this] { work_.state.report.reset(); });
}

GuideState Guide::state() const {
  const std::scoped_lock lock(mutex_);
  return published_;
}

void Guide::wait() {
  std::unique_lock lock(mutex_);
  signal_.wait(lock, [this] { return tasks_.empty() && !newest_is_pending_ && !busy_; });
}

/// From this call on, state() shows nothing of the earlier calibration, even if its fit still runs.
void Guide::begin(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  published_ = {};
  tasks_.clear();
  tasks_.emplace_back([this, number = ++calibrations_, task = std::move(task)] {
    work_number_ = number;
    task();
  });
  signal_.notify_all();
}

void Guide::post(std::function<void()> task) {
  constexpr std::size_t most_waiting_calls = 64;
  const std::scoped_lock lock(mutex_);
  if (tasks_.size() >= most_waiting_calls)
    throw Error("The calibration is still busy with earlier steps. Try again in a moment.");
  tasks_.emplace_back([this, task = std::move(task)] {
    work_.state.problem.clear();
    task();
  });
  signal_.notify_all();
}

void Guide::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (signal_.wait(lock, stop, [this] { return !tasks_.empty() || newest_is_pending_; }) &&
         !stop.stop_requested()) {
    std::function<void()> task;
    if (!tasks_.empty()) {
      task = std::move(tasks_.front());
      tasks_.pop_front();
    } else if (std::exchange(newest_is_pending_, false) && work_.watches_frames()) {
      task = [this, shot = newest_.value()] { process_frame(shot); };
    }
    if (task) {
      busy_ = true;
      lock.unlock();
      try {
        task();
      } catch (const std::exception& error) {
        work_.state.problem = error.what();
      }
      work_.state.fitting = false;
      publish();
      lock.lock();
      busy_ = false;
    }
    signal_.notify_all();
  }
}

void Guide::process_frame(const Shot& shot) {
  if (work_.floor) return process_floor_frame(*work_.floor, shot);
  bool is_ready = false;
  if (work_.turntable) {
    // A paused source offers its frame again after each change of a setting, which is no step.
    const std::int64_t number = shot.lit.stamp.sequence;
    if (std::exchange(work_.turntable_frame, number) != number) work_.turntable->see(shot);
    is_ready = work_.turntable->has_enough();
  } else if (work_.arm) {
    work_.arm->see(shot, fmt::format("frame {}", shot.lit.stamp.sequence));
    is_ready = work_.arm->progress().ready;
  } else if (work_.coach) {
    work_.coach->see(shot);
    is_ready = work_.coach->progress().ready;
  }
  if (is_ready && !work_.has_fitted) fit_now();
}

void Guide::process_floor_frame(FloorCalibration& floor, const Shot& shot) {
  floor.see(shot);
  if (floor.frames() % floor.frames_wanted() != 0) return;
  // A fit is considered after each round of frames. Further rounds give the user some seconds to
  // roll the robot.
  constexpr std::size_t most_rounds = 15;
  work_.state.floor_needs_rolling = floor.needs_rolling();
  if (!work_.state.floor_needs_rolling || floor.frames() >= most_rounds * floor.frames_wanted())
    fit_now();
}

void Guide::fit_now() {
  work_.has_fitted = true;
  work_.state.fitting = true;
  publish();
  if (work_.floor) {
    work_.state.report = work_.floor->fit();
  } else if (work_.turntable) {
    work_.state.report = work_.turntable->fit();
  } else if (work_.arm) {
    work_.state.report = calibrate_hand_eye(work_.arm->views(), work_.board, work_.options);
  } else if (work_.coach) {
    work_.state.report = calibrate_board(work_.coach->views(), work_.board, work_.options);
  } else if (work_.of_blocks) {
    std::vector<BlockView> blocks;
    for (const auto& [name, size, height_m, laser] : work_.walls)
      blocks.push_back({name, size, height_m, {laser}});
    work_.state.report = calibrate_blocks(blocks, work_.options);
  } else {
    work_.state.report = calibrate_wall(work_.walls, work_.options);
  }
}

void Guide::publish() {
  GuideState state = work_.state;
  if (work_.coach) {
    state.board = work_.coach->progress();
    state.views = work_.coach->captured();
  }
  for (const WallView& wall : work_.walls)
    state.views.push_back({.name = wall.name, .has_stripe = true, .length_m = wall.distance_m});
  if (work_.arm) state.board = work_.arm->progress();
  if (work_.floor) state.frames = work_.floor->frames();
  if (work_.turntable) {
    state.frames = work_.turntable->frames();
    state.turned_deg = work_.turntable->turned_deg();
  }
  {
    const std::scoped_lock lock(mutex_);
    if (work_number_ == calibrations_) published_ = std::move(state);
  }
  changed_();
}

Rig with_calibration(Rig rig, const Rig& calibrated) {
  const Rig before = rig;
  state_limit_units(rig);
  rig.practice = calibrated.practice;
  for (const auto& [name, value] : calibrated.camera.controls) {
    if (is_focus_control(name)) rig.camera.controls[name] = value;
  }
  rig.image_size = calibrated.image_size;
  rig.lens = calibrated.lens;
  rig.laser_plane = calibrated.laser_plane;
  rig.angular = calibrated.angular;
  if (calibrated.mounting) rig.mounting = calibrated.mounting;
  if (calibrated.motion.turntable) {
    rig.motion.turntable = calibrated.motion.turntable;
    rig.motion.step_m.reset();
    rig.motion.speed_m_per_s.reset();
  }
  rig.settings.shape = calibrated.settings.shape;
  if (rig.settings.laser_hue_deg != calibrated.settings.laser_hue_deg) {
    rig.settings = with_hue(rig.settings, calibrated.settings.laser_hue_deg);
  }
  if (!same_geometry(rig, before)) rig.measuring.zero.reset();

  std::vector<Laser> lasers = calibrated.lasers;
  for (Laser& laser : lasers) {
    const auto known = std::ranges::find(before.lasers, laser.name, &Laser::name);
    if (known == before.lasers.end()) continue;
    const std::optional<double> hue_deg = settings_of_laser(calibrated, laser).laser_hue_deg;
    const std::optional<LaserPlane> plane = laser.plane;
    laser = *known;
    laser.plane = plane;
    if (settings_of_laser(rig, laser).laser_hue_deg != hue_deg) set_colour(laser, rig, hue_deg);
    if (plane != known->plane || rig.lens != before.lens || rig.mounting != before.mounting)
      laser.zero.reset();
  }
  replace_lasers(rig, std::move(lasers));
  return rig;
}

}  // namespace rangeline::calib
