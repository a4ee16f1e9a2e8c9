#include "core/sources/video_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// libav shows text as video, and follows playlists to other files. Neither is a camera's work.
bool is_footage(const AVInputFormat& format) {
  constexpr std::array<std::string_view, 8> others{"tty", "bin",    "xbin", "adf",
                                                   "idf", "concat", "hls",  "dash"};
  return std::ranges::count(others, format.name) == 0;
}

/// Checked before libav probes the tracks, since it does so by decoding them.
bool declares_too_large(const AVFormatContext& input) {
  return std::ranges::any_of(std::span(input.streams, input.nb_streams), [](const AVStream* track) {
    return av::is_too_large({track->codecpar->width, track->codecpar->height}, "");
  });
}

av::InputPtr open_container(const std::string& name) {
  av::take_complaint();
  av::InputPtr input;
  try {
    // A pattern type would make libav take a "%d" in the name for a numbered series.
    input = av::open_input("file:" + name, name, {"pattern_type=none"});
  } catch (const Error&) {
    // libav's complaint tells the cause better than its error does.
  }
  const std::string complaint = av::take_complaint();
  if (input ? declares_too_large(*input) : av::is_too_large({}, complaint)) {
    throw Error(concat("cannot read ", name, ": ", av::too_large()));
  }
  if (input && is_footage(*input->iformat)) return input;
  if (complaint.starts_with("moov atom")) {
    throw Error(
        concat(name, " is cut off or is no video: the index at the end of an MP4 is missing"));
  }
  throw Error(concat(name, " is not a picture, a video or a recording, or its start is damaged"));
}

}  // namespace

VideoFile::VideoFile(const std::filesystem::path& path) : input_(open_container(path)) {
  avformat_find_stream_info(input_.get(), nullptr);  // If it fails, so does the first frame.
  // A short file has just been read to its end.
  cut_off_ = av::take_complaint().starts_with("File ended prematurely");
  const int best = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (best < 0 || (input_->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) {
    throw Error(concat(path.string(), " holds no video"));
  }
  stream_ = input_->streams[best];
  for (AVStream* const other : std::span(input_->streams, input_->nb_streams)) {
    if (other != stream_) other->discard = AVDISCARD_ALL;
  }
}

double VideoFile::frames_per_s() const {
  for (const AVRational rate : {stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0) return av_q2d(rate);
  }
  return 30;
}

std::optional<std::int64_t> VideoFile::declared_frames() const {
  if (stream_->nb_frames > 0) return stream_->nb_frames;
  if (input_->duration <= 0) return std::nullopt;
  return std::llround(static_cast<double>(input_->duration) / AV_TIME_BASE * frames_per_s());
}

const AVPacket* VideoFile::next_packet() {
  while (true) {
    av_packet_unref(packet_.get());
    av::take_complaint();
    const int code = av_read_frame(input_.get(), packet_.get());
    const bool premature = av::take_complaint().starts_with("File ended prematurely");
    cut_off_ = cut_off_ || premature;
    if (code < 0) {
      cut_off_ =
          cut_off_ || code != AVERROR_EOF || index_points_beyond_end() || has_bytes_left_over();
      return nullptr;
    }
    if (packet_->stream_index != stream_->index || packet_->size == 0) continue;
    const bool is_stump = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && input_->pb != nullptr &&
                          avio_feof(input_->pb) != 0;
    packet_end_bytes_ = packet_->pos + packet_->size;
    if (!is_stump) return packet_.get();
    cut_off_ = true;
  }
}

bool VideoFile::index_points_beyond_end() const {
  const AVIndexEntry* const last =
      avformat_index_get_entry(stream_, avformat_index_get_entries_count(stream_) - 1);
  return last != nullptr && input_->pb != nullptr && last->pos + last->size > avio_size(input_->pb);
}

/// Y4M is nothing but frames, and libav drops half of one without a word.
bool VideoFile::has_bytes_left_over() const {
  return std::string_view(input_->iformat->name) == "yuv4mpegpipe" &&
         packet_end_bytes_ < avio_size(input_->pb);
}

bool VideoFile::seek(std::int64_t pts) {
  return av_seek_frame(input_.get(), stream_->index, pts, AVSEEK_FLAG_BACKWARD) >= 0;
}

}  // namespace rangeline
