#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/sources/frame_source.hpp"

namespace rangeline {

/// One step through a file: a frame, or the news that one is lost.
struct Reading {
  std::optional<Frame> frame;
  std::string damage;  ///< For the user. Empty for a loss that an earlier message has covered.
  std::shared_ptr<const Setup> setup;  ///< What came with the frame, in a recording.
};

/// Decodes the frames of a file or of several, on demand. read() and seek() are called by one
/// thread, and info() and origin() by any.
class FrameReader {
 public:
  FrameReader() = default;
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  virtual ~FrameReader() = default;

  /// Nothing at the end. An Error ends the source.
  virtual std::optional<Reading> read() = 0;
  virtual void seek(std::int64_t position) = 0;
  [[nodiscard]] virtual SourceInfo info() const = 0;
  [[nodiscard]] virtual std::string origin(const Frame& /*frame*/) const { return info().name; }
};

/// Runs a reader on a thread of its own, a few frames ahead of the caller. Damage is reported and
/// counted when the caller gets to it, not when it is found.
std::unique_ptr<FrameSource> read_ahead(std::unique_ptr<FrameReader> reader, Warn warn,
                                        std::shared_ptr<const Setup> first_setup = nullptr);

}  // namespace rangeline
