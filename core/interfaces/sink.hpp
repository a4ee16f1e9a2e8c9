#pragma once

#include "core/interfaces/frame_source.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// How much a sink has written, and how long it can go on.
struct DiskUse {
  std::int64_t bytes_written = 0;
  /// The time until the disk is full at the rate so far. Empty until that rate is known.
  std::optional<std::chrono::seconds> time_left;
};

/// An output, such as a file or a ROS topic. It takes results in order, and its memory must not
/// grow with their number. A failure is thrown as an Error that names the file.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(const Result& result) = 0;
  /// Completes the output. A file appears under its final name only now.
  virtual void finish() = 0;

  /// Whether the output is a pipe whose reader has not yet taken the last result.
  [[nodiscard]] virtual bool reader_is_behind() const { return false; }
  [[nodiscard]] virtual DiskUse disk_use() const { return {}; }
};

}  // namespace rangeline
