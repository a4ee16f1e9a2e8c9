#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "app/ui/model/examiner.hpp"
#include "app/ui/model/launch.hpp"
#include "app/ui/model/notices.hpp"
#include "app/ui/model/player.hpp"
#include "app/ui/model/rig_document.hpp"
#include "app/ui/model/tasks.hpp"
#include "app/ui/model/view_state.hpp"
#include "core/gauge/gauge.hpp"
#include "core/sinks/outputs.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {

/// The window's state, without any drawing: it joins a source, the rig being edited and what is
/// shown of them. It belongs to the window's thread. actions.hpp has what the user can do with it.
///
/// The user's rig goes along from one camera or file to the next. The simulator and recordings
/// bring a rig of their own, which stays behind: it would give false ranges on any other source.
class Session {
 public:
  /// Opens the first source and the outputs, or throws Error. Later failures become notices.
  Session(Launch launch, Wake wake, Pipeline::OpenSource open_source = open_frame_source);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Takes in what the threads have done, and asks them for what `view` calls for. True if there
  /// is anything new to draw.
  bool update();
  /// Stops ranging and completes every file. False if any failed.
  bool finish();

  /// A function that any thread may call to have the window redrawn.
  [[nodiscard]] Wake waker();

  /// Shows a short message for a few seconds.
  void tell(const std::string& message) { notices.post(Severity::info, message); }
  /// Runs `action`. If it throws, the user is told and the result is false.
  bool attempt(const std::function<void()>& action, Severity severity = Severity::error);

  [[nodiscard]] const RigDocument& document() const { return document_; }
  [[nodiscard]] const Rig& rig() const { return document_.rig(); }
  /// Ranges with this rig from the next frame on. It can be undone, and counts as unsaved.
  void apply(const Rig& rig);
  /// apply(), as part of a drag that lasts until settle(). An impossible rig gets a notice.
  void adjust(Rig rig);
  void settle() { document_.settle(); }
  void undo();
  void redo();
  /// Keeps a camera's mode and controls in the user's rig.
  void set_camera(const CameraSettings& camera);
  [[nodiscard]] const std::optional<Frame>& background() const { return background_; }
  void set_background(const std::optional<Frame>& background);

  /// Starts over with the rig in a file, or with an empty one.
  void load(const std::optional<std::filesystem::path>& file);

  /// Does `action` once the user has saved or given up any unsaved changes.
  void after_saving(std::function<void()> action);
  /// Asks for a file if the rig has none yet.
  void save();
  void save_as(const std::filesystem::path& file);
  /// Does what waited for the rig to be saved.
  void go_ahead();
  /// Gives up what waited for it.
  void close_dialog();
  void request_quit();
  [[nodiscard]] bool quitting() const { return quitting_; }

  /// Changes to what the command line takes as SOURCE. A failure becomes a notice.
  void open(const std::vector<std::string>& source);
  /// Opens the source anew, as a camera needs for another mode.
  void reopen() { open(opened_); }
  /// The rig's camera settings, or the simulator's, which are kept apart from any rig.
  [[nodiscard]] const CameraSettings& camera() const {
    return source_.kind == SourceKind::simulator ? sim_camera_ : rig().camera;
  }
  void reopen_with(const CameraSettings& camera);
  /// Null only between two cameras, or if the second failed to open.
  [[nodiscard]] Player* player() const { return player_.get(); }
  [[nodiscard]] const SourceInfo& source() const { return source_; }
  /// The demo shows only because no camera could be opened.
  [[nodiscard]] bool lacks_camera() const { return lacks_camera_; }
  [[nodiscard]] const std::string& device() const { return launch_.pipeline.device; }
  [[nodiscard]] const Playback& playback() const { return playback_; }
  /// Why no ranges can be given at present.
  [[nodiscard]] const std::optional<std::string>& trouble() const { return trouble_; }
  /// What is on the screen; null before a source's first picture.
  [[nodiscard]] const Examination* shown() const { return shown_.get(); }
  /// The gauge's reading, or no points at all while there is trouble.
  [[nodiscard]] Scan reading() const { return trouble_ ? Scan{} : gauge.reading(); }
  /// The guard's verdict on the newest scan, or `blind` if that no longer shows the present.
  /// Nothing if the rig has no guard.
  [[nodiscard]] std::optional<Guard> guard() const;
  [[nodiscard]] int selected_line() const;

  ViewState view;
  Gauge gauge;
  Notices notices;
  Outputs outputs;
  Tasks tasks;

 private:
  void start_opening(const std::vector<std::string>& source);
  void adopt(std::shared_ptr<Pipeline> pipeline, const PipelineOptions& options, bool keeps_rig);
  void close_source();
  void make_rig_the_users();
  void push_setup();
  bool take_results();
  bool watch_source();
  bool show_newest();

  Launch launch_;
  Wake wake_;
  Pipeline::OpenSource open_source_;
  RigDocument document_{Rig{}};
  bool rig_is_sources_ = false;
  SharedSetup followed_;  ///< The source's set-up, until the user changes it.
  std::optional<Frame> background_;
  std::function<void()> after_saving_;
  bool quitting_ = false;
  bool lacks_camera_ = false;
  std::atomic<bool> redraw_asked_ = false;

  std::vector<std::string> opened_;
  CameraSettings sim_camera_;
  SourceInfo source_;
  Playback playback_;
  std::optional<std::string> trouble_;
  std::shared_ptr<const Result> newest_;
  std::shared_ptr<const Examination> shown_;
  std::shared_ptr<const Examination> answered_;
  std::vector<Notice> drawn_notices_;
  Examiner examiner_;
  std::unique_ptr<Player> player_;
};

}  // namespace rangeline::ui
