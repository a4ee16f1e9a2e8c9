#include "core/sources/video_index.hpp"

#include <algorithm>

#include "core/sources/video_file.hpp"

namespace rangeline {

VideoIndex::VideoIndex(const std::filesystem::path& path, std::int64_t first_pts,
                       std::int64_t first_position) {
  VideoFile file(path);
  while (const AVPacket* const packet = file.next_packet()) {
    if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;  // Trimmed away by an editor.
    frames_.push_back({packet->pts, (packet->flags & AV_PKT_FLAG_KEY) != 0});
  }
  std::ranges::sort(frames_, {}, &Entry::pts);
  const bool timed = std::ranges::count(frames_, AV_NOPTS_VALUE, &Entry::pts) == 0 &&
                     std::ranges::adjacent_find(frames_, {}, &Entry::pts) == frames_.end();
  if (!timed) {
    frame_count_ = std::ssize(frames_);
    frames_.clear();
    return;
  }
  // Of what comes before the first good frame, only the damage that was reported has a position.
  std::erase_if(frames_, [&](const Entry& entry) { return entry.pts < first_pts; });
  frames_.insert(frames_.begin(), first_position, {.pts = AV_NOPTS_VALUE});
  frame_count_ = std::ssize(frames_);
}

std::int64_t VideoIndex::key_frame_before(std::int64_t position) const {
  for (std::int64_t key = std::min<std::int64_t>(position, std::ssize(frames_)) - 1; key > 0;
       --key) {
    if (frames_.at(key).key) return key;
  }
  return 0;
}

std::int64_t VideoIndex::position_of(std::int64_t pts) const {
  return std::ranges::lower_bound(frames_, pts, {}, &Entry::pts) - frames_.begin();
}

}  // namespace rangeline
