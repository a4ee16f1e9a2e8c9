#include "core/media/video_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/files/input_file.hpp"
#include "core/media/damaged_frame.hpp"
#include "core/media/file_kind.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Returns false for the formats that libav opens as video although they hold none: text files,
/// which it would render, and playlists, which it would follow to other files.
bool is_real_video(const AVInputFormat& format) {
  constexpr std::array<std::string_view, 8> others{"tty", "bin",    "xbin", "adf",
                                                   "idf", "concat", "hls",  "dash"};
  return std::ranges::count(others, format.name) == 0;
}

av::InputPtr open_container(const std::string& name) {
  const std::string start = read_file_start(name, 4096);
  refuse_unsupported_kind(start, name);
  av::InputPtr input;
  try {
    // The first option stops libav from taking "%d" in a name for a numbered series. The second
    // stops it from treating a timestamp that goes back as one that has wrapped around.
    input = av::open_input(
        "file:" + name, name,
        {.libav_options = "pattern_type=none:correct_ts_overflow=0",
         .format = start.starts_with("\xFF\xD8") ? av_find_input_format("mjpeg") : nullptr});
  } catch (const Error&) {
    const std::string_view format = av::probe(name);
    if (format == "yuv4mpegpipe") throw Error(name + " is damaged, or " + too_large);
    if (format.starts_with("mov"))
      throw Error(name + " is cut off or is no video: the index at the end of an MP4 is missing");
  }
  if (!input || !is_real_video(*input->iformat))
    throw Error(name + " is not a picture, a video or a recording, or its start is damaged");
  // Check the sizes before libav probes the tracks, which it does by decoding them.
  for (const AVStream* const track : std::span(input->streams, input->nb_streams)) {
    if (is_too_large({track->codecpar->width, track->codecpar->height}))
      throw Error(fmt::format("cannot read {}: {}", name, too_large));
  }
  return input;
}

}  // namespace

VideoFile::VideoFile(const std::filesystem::path& path) : input_(open_container(path)) {
  std::vector<AVDictionary*> track_options(input_->nb_streams);
  for (AVDictionary*& track : track_options)
    av_dict_set_int(&track, "max_pixels", limits::decoded_px, 0);
  // A failure is ignored here, because decoding the first frame will then fail too.
  avformat_find_stream_info(input_.get(), track_options.empty() ? nullptr : track_options.data());
  for (AVDictionary*& track : track_options) av_dict_free(&track);
  const int best = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (best < 0 || (input_->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) {
    throw Error(fmt::format("{} holds no video", path.string()));
  }
  stream_ = input_->streams[best];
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
    if (const int code = splitter_.read(*input_, *packet_); code < 0) {
      cut_off_ = cut_off_ || code != AVERROR_EOF || seems_truncated();
      return nullptr;
    }
    end_bytes_ = std::max(end_bytes_, packet_->pos + packet_->size);
    if (packet_->pts != AV_NOPTS_VALUE) {
      end_s_ = std::max(
          end_s_, (static_cast<double>(packet_->pts) + static_cast<double>(packet_->duration)) *
                      av_q2d(input_->streams[packet_->stream_index]->time_base));
    }
    if (packet_->stream_index != stream_->index || packet_->size == 0) continue;
    // A corrupt packet at the very end of the file is a frame that was cut off.
    const bool is_truncated = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 &&
                              input_->pb != nullptr && avio_feof(input_->pb) != 0;
    if (!is_truncated) return packet_.get();
    cut_off_ = true;
  }
}

/// Looks for signs that the file is truncated. For these containers libav reports a normal end of
/// file, even in the middle of a frame.
bool VideoFile::seems_truncated() const {
  const std::int64_t size_bytes = avio_size(input_->pb);
  const std::string_view format = input_->iformat->name;
  if (format == "yuv4mpegpipe") return end_bytes_ < size_bytes;
  if (format.starts_with("matroska")) {
    constexpr int most_trailing_bytes = 64;
    // A finished file states its duration. An unfinished file does not, but should have no more
    // than a few small elements after its last frame.
    if (input_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || input_->duration <= 0)
      return end_bytes_ + most_trailing_bytes < size_bytes;
    const double lacking_s = static_cast<double>(input_->duration) / AV_TIME_BASE - end_s_;
    return lacking_s * frames_per_s() > 0.5;
  }
  const std::span index = av::index_of(*stream_);
  return !index.empty() && input_->pb != nullptr &&
         index.back().pos + index.back().size > size_bytes;
}

bool VideoFile::seek(std::int64_t pts) {
  splitter_.reset();
  return av_seek_frame(input_.get(), stream_->index, pts, AVSEEK_FLAG_BACKWARD) >= 0;
}

VideoIndex::VideoIndex(const std::filesystem::path& path, std::int64_t first_pts,
                       std::int64_t first_position) {
  VideoFile file(path);
  std::int64_t last_dts = AV_NOPTS_VALUE;
  bool goes_back = false;
  while (const AVPacket* const packet = file.next_packet()) {
    if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;  // An edit list excludes this frame.
    frames_.push_back({packet->pts, (packet->flags & AV_PKT_FLAG_KEY) != 0});
    if (packet->dts != AV_NOPTS_VALUE)
      goes_back |= packet->dts < std::exchange(last_dts, packet->dts);
  }
  std::ranges::sort(frames_, {}, &Entry::pts);
  const bool has_usable_times =
      !goes_back && std::ranges::count(frames_, AV_NOPTS_VALUE, &Entry::pts) == 0 &&
      std::ranges::adjacent_find(frames_, {}, &Entry::pts) == frames_.end();
  if (!has_usable_times) {
    frame_count_ = std::ssize(frames_);
    frames_.clear();
    return;
  }
  // Before the first good frame, only the frames that were reported as damaged have positions.
  // Replace the packets there with that many placeholders.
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
