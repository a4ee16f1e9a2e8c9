#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "core/files/descriptor.hpp"
#include "core/media/libav.hpp"
#include "core/media/recording/frame_note.hpp"

namespace rangeline::recording {

/// Writes the pictures and notes of a recording.
///
/// Unlike the other outputs, the file is written in place and flushed to the operating system after
/// every frame, so the recorded frames survive however the program ends. Error messages give only
/// the cause, and the caller must add the file's name.
class MatroskaWriter {
 public:
  /// Throws Error if the file exists, unless `overwrite` is set. Even then the old content is kept
  /// until the first frame is written.
  MatroskaWriter(std::filesystem::path path, bool overwrite, double frames_per_s);
  MatroskaWriter(const MatroskaWriter&) = delete;
  MatroskaWriter& operator=(const MatroskaWriter&) = delete;
  /// Removes the file if this writer created it and wrote no frame.
  ~MatroskaWriter();

  /// Says what the file's header is to declare. Call it before the first write().
  void declare(Version version, bool has_poses) {
    version_ = version;
    has_poses_ = has_poses;
  }

  /// Appends a frame and its note. A JPEG is stored unchanged, and other frames are compressed
  /// losslessly. Times must increase, and all frames must have the same size and format. If writing
  /// fails, the file is truncated after the previous frame and an Error is thrown.
  void write(std::int64_t time_ms, const Frame& frame, FrameNote note);

  /// Writes the index, and waits until the file is on the disk.
  void finish();

  [[nodiscard]] std::int64_t size_bytes() const { return complete_bytes_; }
  /// Returns the free space on the file's disk, or nothing if that is not known.
  [[nodiscard]] std::optional<std::int64_t> free_bytes() const;

 private:
  struct FreeMuxer {
    void operator()(AVFormatContext* muxer) const { avformat_free_context(muxer); }
  };

  /// Chooses the codec to suit the first frame, and writes the container's header.
  void start(const Frame& first);
  std::span<const std::uint8_t> encode(const Frame& frame);
  void write_packet(int track, std::int64_t time_ms, std::span<const std::uint8_t> bytes);
  /// If `code` or the output shows a failure, truncates the file to its complete frames and throws.
  void check(int code);

  std::filesystem::path path_;
  Descriptor file_;
  bool created_file_ = false;
  std::int64_t complete_bytes_ = 0;  ///< The file's size up to the end of its last complete frame.
  double frames_per_s_;
  Version version_ = Version::single_frames;
  bool has_poses_ = false;
  FrameLayout stored_;  ///< The layout in which the encoder takes frames.
  FramePool pool_;
  av::CodecPtr encoder_;  ///< Null when JPEGs are stored.
  av::PacketPtr encoded_ = av::make_packet();
  av::IoPtr io_;
  std::unique_ptr<AVFormatContext, FreeMuxer> muxer_;
  av::PacketPtr packet_ = av::make_packet();
};

}  // namespace rangeline::recording
