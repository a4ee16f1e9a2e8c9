#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/media/decoder.hpp"
#include "core/media/libav.hpp"
#include "core/media/recording/frame_note.hpp"

namespace rangeline::recording {

/// The container of a recording, as a list of pictures with their notes.
class MatroskaReader {
 public:
  /// Whether the file has a recording's tag and tracks. A converted copy keeps only the tag.
  static bool recognises(const std::filesystem::path& path);

  /// Reads the index. A file that was not finished has none, and is read through to make one.
  /// Throws an Error that names the file.
  MatroskaReader(const std::filesystem::path& path, FramePool pool);

  [[nodiscard]] bool strobed() const { return strobed_; }
  /// The timestamp of each picture but the dark ones, in rising order.
  [[nodiscard]] const std::vector<std::int64_t>& times_ms() const { return times_ms_; }
  /// Whether the file goes on to the end that its writer gave it.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] double frames_per_s() const;
  [[nodiscard]] bool holds_jpegs() const {
    return pictures().codecpar->codec_id == AV_CODEC_ID_MJPEG;
  }

  /// Goes to the picture with this timestamp; quickest for the one after the last. Throws Error.
  FrameNote note_at(std::int64_t time_ms);
  /// That picture, as its note describes it: a JPEG is decoded by a worker. Both this and the
  /// result throw Error.
  std::future<Frame> frame(const FrameNote& note);

 private:
  [[nodiscard]] const AVStream& pictures() const { return *input_->streams[0]; }
  void make_index();
  /// Reads the next picture that has its note.
  bool advance();
  bool jump(std::int64_t time_ms);

  av::InputPtr input_;
  FramePool pool_;
  std::optional<Decoder> decoder_;
  av::PacketPtr picture_ = av::make_packet();
  av::PacketPtr note_ = av::make_packet();
  std::vector<std::int64_t> times_ms_;
  std::optional<std::int64_t> upcoming_ms_;  ///< What advance() should come to.
  bool finished_ = false;
  bool strobed_ = false;
};

}  // namespace rangeline::recording
