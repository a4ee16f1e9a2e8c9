#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/files/libav.hpp"

namespace rangeline {

/// The packets of a file's video track, and what its container says about them.
class VideoFile {
 public:
  /// Throws an Error that names the file if it holds no video.
  explicit VideoFile(const std::filesystem::path& path);

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] double frames_per_s() const;
  /// By the header, which may be a little off, or silent.
  [[nodiscard]] std::optional<std::int64_t> declared_frames() const;

  /// Null at the end. The packet is valid until the next call.
  const AVPacket* next_packet();
  /// Once next_packet() has given null: whether the file stops short of its real end.
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }

  /// Goes to a key frame, as near to this time as the container allows. False if it cannot seek.
  bool seek(std::int64_t pts);

 private:
  [[nodiscard]] bool index_points_beyond_end() const;
  [[nodiscard]] bool has_bytes_left_over() const;

  av::InputPtr input_;
  AVStream* stream_ = nullptr;
  av::PacketPtr packet_ = av::make_packet();
  std::int64_t packet_end_bytes_ = 0;
  bool cut_off_ = false;
};

}  // namespace rangeline
