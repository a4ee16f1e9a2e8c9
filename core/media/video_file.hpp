#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/interfaces/frame_source.hpp"
#include "core/media/jpeg_splitter.hpp"
#include "core/media/libav.hpp"

namespace rangeline {

/// The packets of a file's video track, and what its container says about them.
class VideoFile {
 public:
  /// Throws an Error that names the file if it holds no video.
  explicit VideoFile(const std::filesystem::path& path);

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] double frames_per_s() const;
  [[nodiscard]] bool has_times() const { return av::has_times(*input_); }
  /// By the header, which may be a little off, or silent.
  [[nodiscard]] std::optional<std::int64_t> declared_frames() const;

  /// Null at the end. The packet is valid until the next call.
  const AVPacket* next_packet();
  /// Once next_packet() has given null: whether the file stops short of its real end.
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }

  /// Goes to a key frame, as near to this time as the container allows. False if it cannot seek.
  bool seek(std::int64_t pts);

 private:
  [[nodiscard]] bool stops_short() const;

  av::InputPtr input_;
  AVStream* stream_ = nullptr;
  av::PacketPtr packet_ = av::make_packet();
  JpegSplitter splitter_;
  std::int64_t end_bytes_ = 0;  ///< Of the packets so far, on any track.
  double end_s_ = 0;
  bool cut_off_ = false;
};

/// A video's frames in the order in which they are shown, found by reading every packet. A
/// container's own index knows times, but not positions.
class VideoIndex {
 public:
  /// The first frame that could be decoded has `first_pts`, and is at `first_position`.
  VideoIndex(const std::filesystem::path& path, std::int64_t first_pts,
             std::int64_t first_position);

  [[nodiscard]] std::int64_t frame_count() const { return frame_count_; }

  /// The last key frame before a position. Where times do not tell the frames apart, as in a bare
  /// H.264 stream, that is always 0.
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
  std::vector<Entry> frames_;
  std::int64_t frame_count_ = 0;
};

/// Every frame of a video file, upright and with its own time. Seeking is exact to the frame.
/// Throws Error if the file is no video, or not one frame of it can be decoded.
std::unique_ptr<FrameReader> read_video(const std::filesystem::path& path,
                                        const SourceOptions& options);

}  // namespace rangeline
