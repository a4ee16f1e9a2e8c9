#include "app/model/sweep_document.hpp"

#include <atomic>
#include <mutex>
#include <utility>

namespace rangeline::ui {

/// What the window's thread and a job's thread share.
struct SweepDocument::Job {
  SweepRequest request;
  std::function<void()> afterwards;
  std::atomic<bool> is_cancelled = false;
  std::mutex mutex;  ///< Protects `progress`.
  JobProgress progress{"starting"};

  /// Returns whether the progress has changed.
  bool report(const JobProgress& now) {
    const std::scoped_lock lock(mutex);
    return std::exchange(progress, now) != now;
  }
};

bool SweepDocument::update() {
  const SweepStatus before = std::exchange(status_, collector.status());
  if (status_.revision.clearings != before.revision.clearings) {
    cancel_job();
    outcome_ = {};
    scans_ = std::make_shared<GrowingCloud>();
  }
  const auto steps = tasks_.collect();
  for (const Tasks::Completion& step : steps) step();
  if (waiting_job_ && !running_job_) launch_waiting_job();

  std::optional<JobProgress> progress;
  if (running_job_) {
    const std::scoped_lock lock(running_job_->mutex);
    progress = running_job_->progress;
    if (running_job_->is_cancelled) progress->stage = "cancelling";
  }
  return std::exchange(progress_, progress) != progress || status_ != before || !steps.empty();
}

bool SweepDocument::unsaved() const {
  return status_.points > 0 && (!status_.is_preview || was_seen()) && saved_ != status_.revision;
}

void SweepDocument::start_job(const SweepRequest& request, std::function<void()> afterwards) {
  collector.keep();
  waiting_job_ = std::make_shared<Job>();
  waiting_job_->request = request;
  waiting_job_->afterwards = std::move(afterwards);
}

void SweepDocument::cancel_job() {
  waiting_job_ = nullptr;
  if (running_job_) running_job_->is_cancelled = true;
}

void SweepDocument::launch_waiting_job() {
  running_job_ = std::exchange(waiting_job_, nullptr);
  tasks_.start("Joining",
               [this, job = running_job_, sweep = collector.snapshot(),
                outcome = outcome_]() mutable -> Tasks::Completion {
                 const auto report = [&](std::string_view stage, double share) {
                   if (job->is_cancelled) throw Error("cancelled");
                   const JobProgress now{std::string(stage), static_cast<int>(100 * share)};
                   if (job->report(now)) wake_();
                 };
                 bool succeeded = false;
                 try {
                   carry_out(job->request, std::move(sweep), outcome, report);
                   succeeded = true;
                 } catch (const std::exception& error) {
                   if (!job->is_cancelled) notices_.post(Severity::error, error.what());
                 }
                 return [this, job, outcome, succeeded] { finish_job(*job, outcome, succeeded); };
               });
}

void SweepDocument::finish_job(const Job& job, const SweepOutcome& outcome, bool succeeded) {
  running_job_ = nullptr;
  if (succeeded && job.request.file) {
    saved_ = outcome.revision;
    notices_.post(Severity::info, "Saved " + job.request.file->string());
  }
  if (outcome.joined && outcome.revision.clearings == status_.revision.clearings) {
    const bool is_new = outcome.joined != outcome_.joined || outcome.mesh != outcome_.mesh;
    outcome_ = outcome;
    if (is_new) stage_ = last_stage();
  }
  if (succeeded && !job.is_cancelled && job.afterwards) job.afterwards();
}

SweepStage SweepDocument::last_stage() const {
  return outcome_.mesh     ? SweepStage::mesh
         : outcome_.joined ? SweepStage::joined
                           : SweepStage::scans;
}

std::shared_ptr<const DisplayModel> SweepDocument::display() {
  if (stage() == SweepStage::mesh) return outcome_.mesh_display;
  if (stage() == SweepStage::joined) return outcome_.cloud_display;
  const auto added = collector.snapshot(scans_revision_, scans_->profiles());
  if (added.revision.clearings != scans_revision_.clearings)
    scans_ = std::make_shared<GrowingCloud>();
  scans_revision_ = added.revision;
  scans_->add(added.profiles);
  return {scans_, &scans_->model()};
}

}  // namespace rangeline::ui
