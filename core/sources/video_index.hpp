#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace rangeline {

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

}  // namespace rangeline
