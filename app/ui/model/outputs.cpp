#include "app/ui/model/outputs.hpp"

#include <utility>

#include "core/files/atomic_file.hpp"

namespace rangeline::ui {

void Outputs::attach(std::unique_ptr<Sink> sink) {
  const std::scoped_lock lock(mutex_);
  attached_ = {std::move(sink)};
}

void Outputs::start_recording(const std::filesystem::path& file, const SourceInfo& source,
                              bool overwrite) {
  const auto warn = [this](const std::string& text) { notices_.post(Severity::warning, text); };
  const auto recorder = std::make_shared<Recorder>(file, source, RecorderOptions{overwrite, warn});
  recorder_ = recorder;
  recording_file_ = file;
  const std::scoped_lock lock(mutex_);
  recording_ = {recorder};
}

void Outputs::stop_recording() {
  Output stopped;
  {
    const std::scoped_lock lock(mutex_);
    std::swap(stopped, recording_);
  }
  const bool got_frames = stopped.last_sequence >= 0;
  // Outside the lock, so that ranging does not wait for the disk.
  if (close(stopped) && got_frames) {
    notices_.post(Severity::info, "Recorded " + recording_file_.string());
  }
}

std::optional<RecorderStatus> Outputs::recording() const {
  const auto recorder = recorder_.lock();
  return recorder ? std::optional(recorder->status()) : std::nullopt;
}

void Outputs::write(const Result& result) {
  const std::scoped_lock lock(mutex_);
  feed(attached_, result);
  feed(recording_, result);
}

void Outputs::finish() {
  stop_recording();
  const std::scoped_lock lock(mutex_);
  close(attached_);
}

void Outputs::feed(Output& output, const Result& result) {
  if (!output.sink || result.scan.stamp.sequence <= output.last_sequence) return;
  output.last_sequence = result.scan.stamp.sequence;
  try {
    output.sink->write(result);
  } catch (const ClosedPipe&) {
    close(output);
  } catch (const std::exception& error) {
    report(error);
    output = {};
  }
}

bool Outputs::close(Output& output) {
  const auto sink = std::exchange(output, {}).sink;
  try {
    if (sink) sink->finish();
    return sink != nullptr;
  } catch (const ClosedPipe&) {
    return true;
  } catch (const std::exception& error) {
    report(error);
    return false;
  }
}

void Outputs::report(const std::exception& error) {
  failed_ = true;
  notices_.post(Severity::error, error.what());
}

}  // namespace rangeline::ui
