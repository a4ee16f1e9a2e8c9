#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/media/decoder.hpp"
#include "core/media/libav.hpp"
#include "core/media/recording/frame_note.hpp"

namespace rangeline::recording {

/// Gives random access to the pictures of a recording and to their notes.
class MatroskaReader {
 public:
  /// Returns whether the file has both the version tag and the tracks of a recording. The tag alone
  /// is not enough, because it survives conversion to an ordinary video.
  static bool recognises(const std::filesystem::path& path);

  /// Opens the file and loads its index. A recording that was not finished has no index, and is
  /// read through once to make one. Throws an Error that names the file.
  MatroskaReader(const std::filesystem::path& path, FramePool pool);

  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] bool has_poses() const;
  /// Returns the timestamp of each shot's last picture, in ascending order.
  [[nodiscard]] const std::vector<std::int64_t>& shot_times_ms() const { return shot_times_ms_; }
  /// Returns the timestamps of all the pictures of the shot that ends at this time.
  [[nodiscard]] std::span<const std::int64_t> picture_times_ms(std::int64_t shot_time_ms) const;
  /// Returns false if the file is cut off, or if its writer never finished it.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] double frames_per_s() const;
  [[nodiscard]] bool holds_jpegs() const {
    return picture_stream().codecpar->codec_id == AV_CODEC_ID_MJPEG;
  }

  /// Moves to the picture with this timestamp, and returns its note. Reading in order needs no
  /// seek. Throws Error.
  FrameNote note_at(std::int64_t time_ms);
  /// Returns the picture that note_at() last moved to, with the layout and stamp in its `note`. It
  /// starts to decode on a worker thread if pictures_at_once() is above 1, and otherwise when the
  /// result is asked for. Both this call and the future may throw Error.
  std::future<Frame> frame(const FrameNote& note);
  /// Returns how many pictures with this layout are worth decoding at once.
  [[nodiscard]] std::size_t pictures_at_once(const FrameLayout& layout) const;

 private:
  /// Starts to decode an FFVHuff picture on a worker.
  std::future<Frame> start_lossless(const FrameNote& note,
                                    std::shared_ptr<const std::vector<std::uint8_t>> bytes);
  [[nodiscard]] const AVStream& picture_stream() const { return *input_->streams[0]; }
  void make_index();
  /// Reads the next complete pair into `picture_` and `note_`. Returns false at the end of the
  /// file.
  bool read_next_picture();
  /// Seeks to the last cluster that starts at or before this time. Returns false if that fails.
  bool seek_to_cluster(std::int64_t time_ms);

  av::InputPtr input_;
  FramePool pool_;
  std::optional<Decoder> decoder_;
  std::vector<std::shared_ptr<Decoder>> worker_decoders_;  ///< For start_lossless().
  av::PacketPtr picture_ = av::make_packet();
  av::PacketPtr note_ = av::make_packet();
  std::vector<std::int64_t> times_ms_;  ///< Of all the pictures.
  std::vector<std::int64_t> shot_times_ms_;
  /// The timestamp of the picture that note_at() is expected to read next.
  std::optional<std::int64_t> expected_next_ms_;
  bool finished_ = false;
  Version version_ = Version::single_frames;
};

}  // namespace rangeline::recording
