#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/sinks/sink.hpp"

namespace rangeline {

struct RecorderOptions {
  bool overwrite = false;  ///< `--force`
  Warn warn = [](const std::string&) {};
};

struct RecorderStatus {
  std::int64_t frames_written = 0;
  std::int64_t frames_lost = 0;  ///< Because the disk was too slow for a live source.
  std::int64_t bytes_written = 0;
  /// How much more the disk holds at the rate so far. Unknown for the first few frames.
  std::optional<std::chrono::seconds> time_left;
};

/// "312 frames, 48 MB, 3 lost, room for 2 h 10 min more"
std::string to_text(const RecorderStatus& status);

/// Writes the frames that were ranged, and all that decided their scans, to a Matroska file that
/// open_recording() replays exactly. Encoding and writing have a thread of their own. When they
/// fall behind, frames of a live source are lost and counted; any other source is made to wait.
class Recorder final : public Sink {
 public:
  /// Throws Error if `path` does not end in .mkv, cannot be written, or exists without `overwrite`.
  Recorder(const std::filesystem::path& path, const SourceInfo& source,
           const RecorderOptions& options = {});
  /// Completes the file if finish() has not.
  ~Recorder() override;

  /// Throws Error once the recording has ended early, as on a full disk. The file stays readable.
  void write(const Result& result) override;
  void finish() override;

  /// Any thread may call it.
  [[nodiscard]] RecorderStatus status() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline
