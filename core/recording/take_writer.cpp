#include "core/recording/take_writer.hpp"

#include <algorithm>

#include "core/files/rig_file.hpp"

namespace rangeline::recording {

void TakeWriter::write(const Take& take) {
  const Stamp& stamp = take.frame.stamp;
  if (!encoder_) {
    file_.start(encoder_.emplace(take.frame), frames_per_s_);
    start_ = stamp.time;
  }
  // The container's times only order the frames and pace a player; the notes have the true ones.
  time_ms_ = std::max(time_ms_ + 1,
                      std::chrono::round<std::chrono::milliseconds>(stamp.time - start_).count());
  const std::span<const std::uint8_t> picture = encoder_->encode(take.frame);
  file_.write(time_ms_, picture, write_note(note_for(take, picture)));
  setup_ = take.setup;
}

std::optional<std::chrono::seconds> TakeWriter::time_left() const {
  const std::optional<std::int64_t> free_bytes = file_.free_bytes();
  if (!free_bytes || time_ms_ < 200) return std::nullopt;
  const double written_s = static_cast<double>(time_ms_) / 1000 + 1 / frames_per_s_;
  return std::chrono::seconds(static_cast<std::int64_t>(
      written_s * static_cast<double>(*free_bytes) / static_cast<double>(file_.size_bytes())));
}

FrameNote TakeWriter::note_for(const Take& take, std::span<const std::uint8_t> picture) {
  FrameNote note{.stamp = take.frame.stamp,
                 .layout = take.frame.layout(),
                 .picture_checksum = checksum(picture)};
  const auto& [rig, background] = *take.setup;
  if (!setup_ || rig != setup_->rig) {
    note.rig_text = rig_to_text(rig);
    rig_at_ms_ = time_ms_;
  }
  if (!background) {
    background_at_ms_.reset();
  } else if (!background_at_ms_ ||
             background->bytes().data() != setup_->background->bytes().data()) {
    note.background = background;
    background_at_ms_ = time_ms_;
  }
  note.rig_at_ms = rig_at_ms_;
  note.background_at_ms = background_at_ms_;
  return note;
}

}  // namespace rangeline::recording
