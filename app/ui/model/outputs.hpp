#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "app/ui/model/notices.hpp"
#include "core/recording/recorder.hpp"

namespace rangeline::ui {

/// The files that one source's results go to. A file gets each frame once and in order, however
/// the user scrubs. One that fails is reported and closed, and the rest go on.
/// write() is for the ranging thread, and the other calls for the window's.
class Outputs {
 public:
  explicit Outputs(Notices& notices) : notices_(notices) {}

  void attach(std::unique_ptr<Sink> sink);
  /// Throws Error.
  void start_recording(const std::filesystem::path& file, const SourceInfo& source, bool overwrite);
  void stop_recording();
  /// Nothing unless a recording is under way.
  [[nodiscard]] std::optional<RecorderStatus> recording() const;

  void write(const Result& result);
  void finish();
  /// Whether any file has failed, ever.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Output {
    std::shared_ptr<Sink> sink;
    std::int64_t last_sequence = -1;
  };
  void feed(Output& output, const Result& result);
  bool close(Output& output);
  void report(const std::exception& error);

  Notices& notices_;
  std::mutex mutex_;
  Output attached_;
  Output recording_;
  std::weak_ptr<const Recorder> recorder_;  ///< To ask for its status without the lock.
  std::filesystem::path recording_file_;
  std::atomic<bool> failed_ = false;
};

}  // namespace rangeline::ui
