#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "core/recording/frame_note.hpp"
#include "core/recording/matroska_writer.hpp"
#include "core/recording/picture_encoder.hpp"
#include "core/sources/frame_source.hpp"

namespace rangeline::recording {

/// A frame on its way to the disk.
struct Take {
  Frame frame;
  std::shared_ptr<const Setup> setup;
};

/// Turns takes into pictures and notes. It compares each set-up with the last one that it wrote,
/// so a change is not lost with the frame at which it was made.
class TakeWriter {
 public:
  TakeWriter(const std::filesystem::path& path, bool overwrite, double frames_per_s)
      : file_(path, overwrite), frames_per_s_(frames_per_s) {}

  void write(const Take& take);

  /// At the rate of the frames so far.
  [[nodiscard]] std::optional<std::chrono::seconds> time_left() const;

  MatroskaWriter& file() { return file_; }

 private:
  FrameNote note_for(const Take& take, std::span<const std::uint8_t> picture);

  MatroskaWriter file_;
  double frames_per_s_;
  std::optional<PictureEncoder> encoder_;
  std::chrono::microseconds start_{0};
  std::int64_t time_ms_ = -1;
  std::shared_ptr<const Setup> setup_;
  std::int64_t rig_at_ms_ = 0;
  std::optional<std::int64_t> background_at_ms_;
};

}  // namespace rangeline::recording
