#pragma once

#include "core/interfaces/frame_source.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

struct DiskUse {
  std::int64_t bytes_written = 0;
  std::optional<std::chrono::seconds> time_left;  ///< At the rate so far, once that is known.
};

/// Takes results in order, in constant memory. Failures are Errors that name the file.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(const Result& result) = 0;
  /// Completes the output and puts it in place.
  virtual void finish() = 0;

  /// Whether it goes to a pipe whose reader has yet to take the last result.
  [[nodiscard]] virtual bool reader_is_behind() const { return false; }
  [[nodiscard]] virtual DiskUse disk_use() const { return {}; }
};

}  // namespace rangeline
