#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "app/model/belt_document.hpp"
#include "app/model/command_run.hpp"
#include "app/model/inspection_worker.hpp"
#include "app/model/launch.hpp"
#include "app/model/notices.hpp"
#include "app/model/player.hpp"
#include "app/model/readings.hpp"
#include "app/model/reported_readings.hpp"
#include "app/model/rig_document.hpp"
#include "app/model/sweep_document.hpp"
#include "app/model/tasks.hpp"
#include "app/model/travel_capture.hpp"
#include "app/model/view_state.hpp"
#include "core/sinks/outputs.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {

class Calibration;

/// Describes the next run of the 3D scan.
struct RunChoice {
  bool adds_to_scan = false;         ///< Otherwise the run replaces the scan.
  std::optional<std::string> laser;  ///< The only laser that is on. If unset, all are.
};

/// The state of the window or the web page, without any drawing. It connects the source that is
/// playing, the rig that is being edited and the inspection (a frame's picture and scan) that is
/// shown. Only one thread may use it. The user's actions on it are in actions.hpp.
///
/// The window's session opens and plays its own sources. The page's session is attached to a
/// command's run, and refuses whatever would interrupt that run. The command's threads may use
/// `player()`, `notices`, `reported` and `belt.collector`, which then stay the same objects.
///
/// The user's rig is kept from one camera or file to the next. The simulator and recordings come
/// with their own rig, which is dropped when the source changes, because it would give false ranges
/// on any other source.
class Session {
 public:
  /// Opens the first source and the outputs, or throws Error. Later failures become notices.
  Session(Launch launch, Wake wake, Pipeline::OpenSource open_source = open_frame_source);
  /// Attaches to a command's run. The command passes each result to Player::hand_over().
  Session(CommandRun run, Wake wake);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Collects the output of the other threads, and requests the picture that `view` calls for.
  /// Returns true if what is shown has changed.
  /// Without `requests_picture`, no new picture is started, but a finished one is still collected.
  bool update(bool requests_picture = true);
  /// Whether a requested picture is still being made. The session wakes its user when it is done.
  [[nodiscard]] bool is_inspecting() const { return inspection_worker_.is_busy(); }
  /// Stops ranging and completes every output file. Returns false if writing any of them failed.
  bool finish();

  [[nodiscard]] bool is_attached() const { return run_.has_value(); }
  /// Where snapshots and recordings go. It is empty for the current folder.
  [[nodiscard]] std::filesystem::path output_folder() const;
  /// Whether parts reach `belt`. They do not while `scan` is ranging, since it inspects none.
  [[nodiscard]] bool gets_parts() const;

  /// A function that any thread may call to have the window or the page redrawn.
  [[nodiscard]] Wake waker();

  /// Shows a short message for a few seconds.
  void notify(const std::string& message) { notices.post(Severity::info, message); }
  /// Runs `action`. If it throws, the message is posted as a notice and false is returned.
  bool attempt(const std::function<void()>& action, Severity severity = Severity::error);

  [[nodiscard]] const RigDocument& document() const { return document_; }
  [[nodiscard]] const Rig& rig() const { return document_.rig(); }
  /// The index of the selected laser, which the readouts, the plots and the edits apply to.
  [[nodiscard]] std::size_t laser() const { return std::min(view.laser, rig().laser_count() - 1); }
  /// The rig of the selected laser alone, with that laser's plane, settings and zero.
  [[nodiscard]] Rig laser_rig() const { return rig().of_laser(laser()); }
  /// Whether the rig has more than one laser, counting those that --only leaves out.
  [[nodiscard]] bool has_several_lasers() const {
    return !rig().lasers.empty() &&
           rig().lasers.size() + document_.unused_lasers().names().size() > 1;
  }
  /// Ranges with this rig from the next frame on, as one undo step. An invalid rig is refused with
  /// a notice.
  void apply(const Rig& rig);
  /// Works like apply(), but all calls up to the next end_edit() form one undo step. It is for
  /// drags.
  void adjust(Rig rig);
  void end_edit() { document_.end_edit(); }
  void undo();
  void redo();
  /// Keeps a camera's mode and controls in the user's rig.
  void set_camera(const CameraSettings& camera);
  [[nodiscard]] const std::optional<Frame>& background() const { return background_; }
  void set_background(const std::optional<Frame>& background);

  /// Replaces the rig with the one in `file`, or with the default rig if no file is given. The user
  /// is first asked about unsaved changes. `afterwards` runs once the rig has been loaded.
  void load(
      const std::optional<std::filesystem::path>& file,
      const std::function<void()>& afterwards = [] {});

  /// Runs `action` at once if the rig has no unsaved changes. Otherwise it opens a dialog, and the
  /// action is pending until the user saves, discards or cancels.
  void after_saving(std::function<void()> action);
  /// Says why an attached session cannot save its rig, or returns nothing if it can.
  [[nodiscard]] std::optional<std::string> why_no_saving() const;
  /// Saves the rig. If it has no file yet, the window opens a dialog for its name.
  void save();
  void save_as(const std::filesystem::path& file);
  /// Closes the dialog and runs the pending action, if there is one.
  void run_pending_action();
  /// Closes the dialog and cancels the pending action.
  void close_dialog();
  void request_quit();
  [[nodiscard]] bool quitting() const { return quitting_; }

  /// Switches to another source, named as on the command line. A failure becomes a notice.
  void open(const std::vector<std::string>& source);
  /// Opens the present source again, which a camera needs in order to change its mode.
  void reopen() { open(source_options_.sources); }
  /// Returns the camera settings in use. The simulator's are kept outside the rig.
  [[nodiscard]] const CameraSettings& camera() const {
    return source_.kind == SourceKind::simulator ? sim_camera_ : rig().camera;
  }
  /// An attached session changes the exposure in the open source, and refuses any other change.
  void reopen_with(const CameraSettings& camera);
  /// Starts the present source again with other poses, given as for --poses. The rig is kept.
  void use_poses(const std::optional<std::string>& poses);
  /// The value of --poses that the present source was opened with.
  [[nodiscard]] const std::optional<std::string>& poses() const { return source_options_.poses; }
  /// Whether the present run has poses from any origin, even if the shown frame lacks its own.
  [[nodiscard]] bool has_poses() const {
    return shown_ && (shown_->result().scan.stamp.pose || shown_->result().lacks_pose);
  }
  /// Returns null while switching from one camera to another, or if the new one failed to open.
  [[nodiscard]] Player* player() const { return player_.get(); }
  [[nodiscard]] const SourceInfo& source() const { return source_; }
  /// Returns true if the simulator is shown only because no camera could be opened.
  [[nodiscard]] bool lacks_camera() const { return lacks_camera_; }
  /// Returns true if the source is a simulated scene in which a robot drives.
  [[nodiscard]] bool simulates_driving() const { return simulates_driving_; }
  [[nodiscard]] const std::string& device() const { return launch_.pipeline.device; }
  [[nodiscard]] bool ranges_on_gpu() const { return ranges_on_gpu_; }
  [[nodiscard]] const Playback& playback() const { return playback_; }
  /// Says why there are no ranges at present, such as a lost camera. It is empty while all is well.
  [[nodiscard]] const std::optional<std::string>& ranging_problem() const {
    return ranging_problem_;
  }
  /// Returns the inspection that is on the screen, or null before the source's first picture.
  [[nodiscard]] const Inspection* shown() const { return shown_.get(); }
  /// Returns a laser's scan of the shown frame, averaged over time. It has no points while there is
  /// a ranging problem, so that an old range is never shown as a present one.
  [[nodiscard]] Scan reading(std::size_t laser) const {
    return ranging_problem_ ? Scan{} : gauge(laser).reading();
  }
  [[nodiscard]] Scan reading() const { return reading(laser()); }
  /// A laser's gauge averages its scans over time, and keeps each scan line's history.
  [[nodiscard]] const Gauge& gauge(std::size_t laser) const { return readings_.gauge(laser); }
  [[nodiscard]] const Gauge& gauge() const { return gauge(laser()); }
  [[nodiscard]] const Trail& trail() const { return readings_.trail(); }
  /// Returns the guard's verdict on the newest scan, or `blind` if that scan is out of date.
  /// Returns nothing if the rig has no guard.
  [[nodiscard]] std::optional<Guard> guard() const;
  /// Names the lasers whose own verdict on the newest scan is this one. It names none if that scan
  /// is out of date.
  [[nodiscard]] std::vector<std::string> lasers_with_verdict(Guard verdict) const;
  /// The selected scan line, counted among those of the selected laser.
  [[nodiscard]] int selected_line() const;

  /// Says why the present source and rig cannot make a 3D scan, or returns nothing if they can.
  [[nodiscard]] std::optional<std::string> why_no_run() const;
  /// Whether the source is live and the rig has a Ciclop's controller, which turns its table.
  [[nodiscard]] bool can_turn_table() const;
  /// Starts a run of the 3D scan. A file or the simulator is opened again and played once. A camera
  /// is opened again if its table is to turn or its lasers change. Throws Error. If opening fails,
  /// the scan is kept.
  void start_run(const RunChoice& choice);
  /// Discards the 3D scan, and collects a preview from the frames that are played from now on.
  void start_preview();
  /// Works like after_saving(), for the 3D scan.
  void after_saving_scan(std::function<void()> action);
  /// Closes the dialog, and makes and saves the product in the background. Any pending action runs
  /// once the file is written.
  void save_scan_as(const std::filesystem::path& file, SweepProduct product);

  /// The state and the actions of the Calibrate tab.
  [[nodiscard]] Calibration& calibration() { return *calibration_; }

  ViewState view;
  Notices notices;
  Outputs outputs;  ///< In an attached session, these do not include the command's own.
  SweepDocument sweep;
  BeltDocument belt;
  ReportedReadings reported;
  TravelCapture travel;
  Tasks tasks;

 private:
  /// Makes the members, and opens nothing.
  Session(Launch launch, Wake wake, Pipeline::OpenSource open_source, std::nullopt_t no_source);

  void require_own_source() const;
  void check_run_can_use(const Rig& rig) const;
  void warn_if_guard_ends(const Rig& before, const Rig& after);
  void change_open_camera(const CameraSettings& wanted);
  void save_to_file_of_run(const std::filesystem::path& file);
  [[nodiscard]] std::optional<std::string> stall_of_run() const;
  [[nodiscard]] bool same_switching(const Rig& a, const Rig& b) const;
  [[nodiscard]] bool is_watched(bool requests_picture);
  void forget_results();
  void start_opening(const std::vector<std::string>& source);
  [[nodiscard]] PipelineOptions options_with_present_rig(
      const std::vector<std::string>& source) const;
  [[nodiscard]] PipelineOptions options_for_same_source() const;
  [[nodiscard]] bool is_opening() const;
  void open_in_background(const PipelineOptions& options, bool keeps_rig,
                          const std::function<void()>& begin_run = nullptr);
  void start_playing(OpenedSource opened, bool keeps_rig,
                     const std::function<void()>& begin_run = nullptr);
  void fit_rig_to_run(const OpenedSource& opened);
  [[nodiscard]] RunPlan run_plan() const;
  bool update_sweep();
  bool update_belt();
  void carry_measuring_over(const Rig& before);
  void reopen_if_switches_changed();
  [[nodiscard]] bool is_newest_current() const;
  void close_source();
  void treat_rig_as_users_own();
  void send_rig_to_player(const Rig& rig);
  bool send_setup_to_player();
  void take_results();
  bool follow_setup_of_source();
  bool poll_source();
  bool update_inspection(bool requests_picture);

  Launch launch_;
  std::optional<CommandRun> run_;  ///< The run that the session is attached to, if any.
  Clock::time_point picture_requested_at_;
  Wake wake_;
  Pipeline::OpenSource open_source_;
  RigDocument document_{Rig{}};
  bool rig_from_source_ = false;  ///< The rig came with the simulator or a recording.
  /// The rig and background that the simulator or a recording last supplied. While this is set, any
  /// change that the source makes to them replaces `document_`. It is null after the user's edit.
  SharedSetup followed_setup_;
  std::optional<Frame> background_;
  std::function<void()> pending_action_;
  bool quitting_ = false;
  bool lacks_camera_ = false;
  bool simulates_driving_ = false;
  bool has_ciclop_ = false;  ///< A Ciclop's controller switches the live source's lasers.
  bool ranges_on_gpu_ = false;
  std::atomic<bool> redraw_asked_ = false;

  PipelineOptions source_options_;  ///< What the present source was opened with.
  Rig rig_at_opening_;  ///< The rig when a source was last opened, or that was last attempted.
  CameraSettings sim_camera_;
  /// How far a simulated turntable really turns in a frame, or 0 for any other source.
  double sim_step_deg_ = 0;
  SourceInfo source_;
  Playback playback_;
  std::optional<std::string> ranging_problem_;
  /// Why a live source stopped, until a frame from after its return is shown.
  std::optional<std::string> interruption_;
  std::int64_t interrupted_at_number_ = 0;  ///< The newest result's number by then.
  std::shared_ptr<const Result> newest_;
  std::int64_t newest_number_ = 0;  ///< Its RangedScan::number.
  Readings readings_;
  std::shared_ptr<const Inspection> shown_;              ///< The latest inspection that succeeded.
  std::shared_ptr<const Inspection> latest_inspection_;  ///< The latest, even if it failed.
  std::vector<Notice> drawn_notices_;
  InspectionWorker inspection_worker_;
  std::unique_ptr<Calibration> calibration_;
  std::unique_ptr<Player> player_;
};

}  // namespace rangeline::ui
