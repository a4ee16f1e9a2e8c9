#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/model/notices.hpp"
#include "app/model/sweep_job.hpp"
#include "app/model/tasks.hpp"

namespace rangeline::ui {

/// The steps from scans to a mesh. The 3D view can show each one.
enum class SweepStage : std::uint8_t { scans, joined, mesh };

struct JobProgress {
  std::string stage;
  int percent = 0;
  friend bool operator==(const JobProgress&, const JobProgress&) = default;
};

/// The window's 3D scan: the sweep that is being collected, what has been made from it, and whether
/// it has been saved. Only the window's thread may use it, except for `collector`.
class SweepDocument {
 public:
  SweepDocument(Notices& notices, Wake wake)
      : notices_(notices), wake_(std::move(wake)), tasks_(wake_) {}
  SweepDocument(const SweepDocument&) = delete;
  SweepDocument& operator=(const SweepDocument&) = delete;
  ~SweepDocument() { cancel_job(); }

  /// Takes in what the other threads have done. Returns true if anything has changed.
  bool update();
  /// As of the last update().
  [[nodiscard]] const SweepStatus& status() const { return status_; }

  /// Records that the user is looking at the sweep, and so would miss it.
  void mark_as_seen() { seen_clearings_ = status_.revision.clearings; }
  [[nodiscard]] bool was_seen() const { return seen_clearings_ == status_.revision.clearings; }
  /// Whether there are points that the user has asked for or seen, and that are in no file.
  [[nodiscard]] bool unsaved() const;

  /// Starts a background job, which makes the sweep the user's. If one is running, this one follows
  /// it. `afterwards` runs on the window's thread if the job succeeds.
  void start_job(const SweepRequest& request, std::function<void()> afterwards = nullptr);
  void cancel_job();
  /// It is empty while no job runs.
  [[nodiscard]] const std::optional<JobProgress>& progress() const { return progress_; }
  [[nodiscard]] const SweepOutcome& outcome() const { return outcome_; }
  /// Whether there is a mesh of all the present scans, with these settings.
  [[nodiscard]] bool has_current_mesh(const SweepSettings& settings) const {
    return outcome_.mesh && outcome_.revision == status_.revision && outcome_.settings == settings;
  }

  /// The stage that the 3D view shows. A finished job selects its product.
  [[nodiscard]] SweepStage stage() const { return std::min(stage_, last_stage()); }
  [[nodiscard]] SweepStage last_stage() const;
  void show(SweepStage stage) { stage_ = stage; }
  /// Returns the model of the stage that is shown. It stays the same object for as long as
  /// vertices are only appended to it.
  [[nodiscard]] std::shared_ptr<const DisplayModel> display();

  SweepCollector collector;

 private:
  struct Job;

  void launch_waiting_job();
  void finish_job(const Job& job, const SweepOutcome& outcome, bool succeeded);

  Notices& notices_;
  Wake wake_;
  SweepStatus status_;
  std::optional<std::size_t> seen_clearings_;
  std::optional<SweepRevision> saved_;
  SweepOutcome outcome_;
  SweepStage stage_ = SweepStage::scans;
  std::shared_ptr<GrowingCloud> scans_ = std::make_shared<GrowingCloud>();
  SweepRevision scans_revision_;
  std::optional<JobProgress> progress_;
  std::shared_ptr<Job> running_job_;
  std::shared_ptr<Job> waiting_job_;
  Tasks tasks_;
};

}  // namespace rangeline::ui
