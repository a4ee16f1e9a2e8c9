#pragma once

#include <atomic>
#include <mutex>

#include "core/sinks/output_choice.hpp"

namespace rangeline {

struct OutputStatus {
  std::int64_t frames_written = 0;
  std::int64_t frames_lost = 0;  ///< Frames of a live source that the output was too slow for.
  DiskUse disk;
};

/// Formats a status, such as "312 frames, 48.0 MB, 3 lost, room for 2 h 10 min more".
std::string to_text(const OutputStatus& status);

/// Passes results to all the open outputs, each of which has its own thread and a short queue.
///
/// A file gets each frame at most once and in order, even if the user seeks back in the window. If
/// an output is slow, write() waits for it when the source is a file. When the source is live, that
/// output loses frames instead. An output that fails is reported and closed, and the others go on.
/// A scan that lacks its pose goes only to the recorder, and its guard's verdict to the outputs
/// that carry one. Any thread may call any method.
class Outputs {
 public:
  /// The three callbacks get the messages for the user, and may be called from any thread. If this
  /// object is destroyed without finish(), files that do not grow in place are discarded.
  Outputs(Warn inform, Warn warn, Warn report_failure)
      : inform_(std::move(inform)),
        warn_(std::move(warn)),
        report_failure_(std::move(report_failure)) {}

  /// Opens the outputs that `options` asks for, beside those that are open already. If any of them
  /// cannot be opened, it throws Error and adds none.
  void open(const OutputOptions& options, const SourceInfo& source, const Rig& rig,
            const HealthQuery& query_health = {});
  /// Adds a text sink that the caller has opened. `path` names it in messages.
  void add(const std::filesystem::path& path, std::unique_ptr<Sink> sink, const SourceInfo& source);

  /// Queues a result for each output. It waits for room in the queues until the result's deadline.
  void write(const Result& result);

  /// Writes what is queued and closes all the outputs, or only those of one kind.
  void finish(std::optional<OutputKind> kind = std::nullopt);

  /// Returns the recorder's status, or nothing if no recording is under way.
  [[nodiscard]] std::optional<OutputStatus> recording() const;
  [[nodiscard]] bool any_open() const { return !open_outputs().empty(); }
  /// Whether any output has failed so far.
  [[nodiscard]] bool failed() const { return failed_; }
  /// Whether the reader of any output's pipe has closed it. That does not count as a failure.
  [[nodiscard]] bool reader_left() const { return reader_left_; }

 private:
  class Output;

  [[nodiscard]] std::vector<std::shared_ptr<Output>> open_outputs() const;

  Warn inform_;
  Warn warn_;
  Warn report_failure_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> reader_left_ = false;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Output>> outputs_;
};

}  // namespace rangeline
