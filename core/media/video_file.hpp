#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/interfaces/frame_source.hpp"
#include "core/media/jpeg_splitter.hpp"
#include "core/media/libav.hpp"

namespace rangeline {

/// Demuxes a video file: gives the packets of its video track, and the container's metadata.
class VideoFile {
 public:
  /// Throws an Error that names the file if it holds no video.
  explicit VideoFile(const std::filesystem::path& path);

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] double frames_per_s() const;
  [[nodiscard]] bool has_times() const { return av::has_times(*input_); }
  /// Returns the number of frames according to the header, if it says. The number may be slightly
  /// off.
  [[nodiscard]] std::optional<std::int64_t> declared_frames() const;

  /// Returns null at the end of the file. The packet is valid until the next call.
  const AVPacket* next_packet();
  /// Returns whether the file is truncated. This is known once next_packet() has returned null.
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }

  /// Seeks to a key frame at or before `pts`, as accurately as the container allows. Returns false
  /// if the file cannot seek.
  bool seek(std::int64_t pts);

 private:
  [[nodiscard]] bool seems_truncated() const;

  av::InputPtr input_;
  AVStream* stream_ = nullptr;
  av::PacketPtr packet_ = av::make_packet();
  JpegSplitter splitter_;
  /// The greatest file offset and time that the packets of any track have reached so far.
  std::int64_t end_bytes_ = 0;
  double end_s_ = 0;
  bool cut_off_ = false;
};

/// Maps between frame numbers (positions) and presentation times (pts), so that seeking is exact.
/// It is built by reading every packet, since a container's own index has times but no frame
/// numbers.
class VideoIndex {
 public:
  /// `first_pts` and `first_position` are those of the first frame that could be decoded.
  VideoIndex(const std::filesystem::path& path, std::int64_t first_pts,
             std::int64_t first_position);

  [[nodiscard]] std::int64_t frame_count() const { return frame_count_; }

  /// Returns the position of the last key frame before `position`. Returns 0 if the timestamps do
  /// not identify the frames, as in a raw H.264 stream.
  [[nodiscard]] std::int64_t key_frame_before(std::int64_t position) const;
  [[nodiscard]] std::int64_t pts_at(std::int64_t position) const {
    return frames_.at(position).pts;
  }
  [[nodiscard]] std::int64_t position_of(std::int64_t pts) const;

 private:
  struct Entry {
    std::int64_t pts = 0;
    bool key = false;
  };
  std::vector<Entry> frames_;  ///< In display order. Empty if the timestamps are unusable.
  std::int64_t frame_count_ = 0;
};

/// Opens a video file for reading frame by frame. Each frame is turned upright and has its own
/// timestamp, and seeking is exact. Throws Error if the file is not a video, or if none of its
/// frames can be decoded.
std::unique_ptr<FrameReader> read_video(const std::filesystem::path& path,
                                        const SourceOptions& options);

}  // namespace rangeline
