#pragma once

#include <memory>

#include "core/sources/frame_source.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// A frame, its scan, and exactly what gave the one from the other.
struct Result {
  Frame frame;
  Scan scan;
  std::shared_ptr<const Setup> setup;
};

/// Takes results in order, in constant memory. Failures are Errors that name the file.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  virtual void write(const Result& result) = 0;
  /// Completes the output and puts it in place.
  virtual void finish() = 0;
};

}  // namespace rangeline
