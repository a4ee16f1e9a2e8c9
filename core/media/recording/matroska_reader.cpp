#include "core/media/recording/matroska_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "rangeline/error.hpp"

namespace rangeline::recording {
namespace {

av::InputPtr open_container(const std::filesystem::path& path) {
  return av::open_input("file:" + path.string(), path.string(),
                        {.libav_options = "format_whitelist=matroska"});
}

std::optional<Version> known_version(std::string_view tag) {
  for (const Version version : {Version::single_frames, Version::pairs, Version::turns}) {
    if (tag == std::to_string(static_cast<int>(version))) return version;
  }
  return std::nullopt;
}

/// Returns the value of the version tag, or nothing if the file is not a recording.
std::optional<std::string> version_of(const AVFormatContext& input) {
  const AVDictionaryEntry* const tag = av_dict_get(input.metadata, version_tag, nullptr, 0);
  if (tag == nullptr) return std::nullopt;
  // The tracks of an unknown version cannot be checked.
  if (!known_version(tag->value)) return tag->value;
  if (input.nb_streams < 2 || input.streams[1]->codecpar->codec_id != AV_CODEC_ID_SUBRIP) {
    return std::nullopt;
  }
  const AVCodecID codec = input.streams[0]->codecpar->codec_id;
  if (codec != AV_CODEC_ID_MJPEG && codec != AV_CODEC_ID_FFVHUFF && codec != AV_CODEC_ID_FFV1) {
    return std::nullopt;
  }
  return tag->value;
}

}  // namespace

bool MatroskaReader::recognises(const std::filesystem::path& path) {
  try {
    return std::filesystem::is_regular_file(path) && av::probe(path).starts_with("matroska") &&
           version_of(*open_container(path));
  } catch (const std::runtime_error&) {
    return false;
  }
}

MatroskaReader::MatroskaReader(const std::filesystem::path& path, FramePool pool)
    : input_(open_container(path)), pool_(std::move(pool)) {
  const std::optional<std::string> version = version_of(*input_);
  if (!version) throw Error(fmt::format("{} is not a rangeline recording.", path.string()));
  const std::optional<Version> known = known_version(*version);
  if (!known) {
    throw Error(fmt::format(
        "{} is a recording of version {}, and this release reads up to version {}. Install a "
        "newer rangeline.",
        path.string(), *version, static_cast<int>(Version::turns)));
  }
  version_ = *known;
  if (holds_jpegs()) {
    // The track's parameters are left out, so that each JPEG decodes exactly as it did live.
    decoder_.emplace(pool_, AV_CODEC_ID_MJPEG, DecoderOptions{.checksum_verified = true});
  } else {
    decoder_.emplace(*picture_stream().codecpar, pool_);
  }
  make_index();
  std::ranges::copy_if(times_ms_, std::back_inserter(shot_times_ms_), [&](std::int64_t time_ms) {
    return (time_ms + 1) % most_pictures_per_shot(version_) == 0;
  });
  if (shot_times_ms_.empty())
    throw Error(fmt::format("{} is cut off before its first frame.", path.string()));
}

bool MatroskaReader::has_poses() const {
  return av_dict_get(input_->metadata, poses_tag, nullptr, 0) != nullptr;
}

std::span<const std::int64_t> MatroskaReader::picture_times_ms(std::int64_t shot_time_ms) const {
  return {std::ranges::upper_bound(times_ms_, shot_time_ms - most_pictures_per_shot(version_)),
          std::ranges::upper_bound(times_ms_, shot_time_ms)};
}

void MatroskaReader::make_index() {
  // By default libav thins out an index that grows beyond a megabyte, which is about 20 minutes.
  input_->max_index_size = std::numeric_limits<int>::max();
  // The first seek makes libav load the file's index, if it has one.
  av_seek_frame(input_.get(), 0, 0, AVSEEK_FLAG_BACKWARD);
  for (const AVIndexEntry& entry : av::index_of(*input_->streams[0]))
    times_ms_.push_back(entry.timestamp);
  // Read on from the last entry, to list the frames that the index lacks.
  if (times_ms_.empty() || !seek_to_cluster(times_ms_.back())) return;
  times_ms_.pop_back();
  std::int64_t end_ms = 0;
  while (read_next_picture()) {
    if (times_ms_.empty() || picture_->pts > times_ms_.back()) times_ms_.push_back(picture_->pts);
    end_ms = note_->pts + note_->duration;
  }
  finished_ = input_->duration > 0 && end_ms + 1 >= input_->duration / (AV_TIME_BASE / 1000);
}

FrameNote MatroskaReader::note_at(std::int64_t time_ms) {
  const auto expected_next_ms = std::exchange(expected_next_ms_, std::nullopt);
  const auto next_is_wanted = [&] { return read_next_picture() && picture_->pts == time_ms; };
  bool found = expected_next_ms == time_ms && next_is_wanted();
  if (!found && seek_to_cluster(time_ms)) {
    // If another program has remuxed the file, a cluster may hold several frames.
    while (read_next_picture() && picture_->pts < time_ms) continue;
    found = picture_->data != nullptr && note_->data != nullptr && picture_->pts == time_ms;
  }
  if (!found) throw Error("it cannot be read");

  const auto after = std::ranges::upper_bound(times_ms_, time_ms);
  if (after != times_ms_.end()) expected_next_ms_ = *after;
  return read_note(
      {reinterpret_cast<const char*>(note_->data), static_cast<std::size_t>(note_->size)});
}

std::future<Frame> MatroskaReader::frame(const FrameNote& note) {
  const std::span<const std::uint8_t> picture(picture_->data, picture_->size);
  if (checksum(picture) != note.picture_checksum) throw Error("its picture is damaged");
  const auto bytes = std::make_shared<Jpeg::element_type>(picture.begin(), picture.end());
  if (!holds_jpegs() && pictures_at_once(note.layout) > 1) return start_lossless(note, bytes);
  std::optional<PendingJpeg> jpeg;
  if (holds_jpegs()) jpeg = decoder_->start(bytes, Decoding::on_worker);
  return std::async(std::launch::deferred, [this, note, bytes, jpeg = std::move(jpeg)]() mutable {
    Frame frame = jpeg ? decoder_->decode(std::move(*jpeg))
                       : repack(decoder_->decode(*bytes), note.layout, pool_);
    if (jpeg) frame.jpeg = bytes;
    frame.stamp = note.stamp;
    return frame;
  });
}

std::size_t MatroskaReader::pictures_at_once(const FrameLayout& layout) const {
  if (holds_jpegs()) return jpeg_workers();
  if (picture_stream().codecpar->codec_id != AV_CODEC_ID_FFVHUFF) return 1;
  // A worker holds its picture three times: compressed, decoded and repacked.
  constexpr std::size_t budget_bytes = 24 << 20;
  return std::clamp<std::size_t>(budget_bytes / (3 * layout.size_bytes()), 1, jpeg_workers());
}

std::future<Frame> MatroskaReader::start_lossless(
    const FrameNote& note, std::shared_ptr<const std::vector<std::uint8_t>> bytes) {
  // A job keeps its decoder until its future is dropped, which happens on this thread.
  struct Job {
    std::shared_ptr<Decoder> decoder;
    /// This is declared last, so that the worker ends before the decoder becomes free.
    std::future<Frame> frame;
  };
  const auto idle = std::ranges::find_if(
      worker_decoders_, [](const auto& decoder) { return decoder.use_count() == 1; });
  Job job{idle != worker_decoders_.end() ? *idle
                                         : worker_decoders_.emplace_back(std::make_shared<Decoder>(
                                               *picture_stream().codecpar, pool_))};
  job.frame =
      std::async(std::launch::async, [&decoder = *job.decoder, bytes = std::move(bytes),
                                      layout = note.layout, stamp = note.stamp, pool = pool_] {
        Frame frame = repack(decoder.decode(*bytes), layout, pool);
        frame.stamp = stamp;
        return frame;
      });
  return std::async(std::launch::deferred,
                    [job = std::move(job)]() mutable { return job.frame.get(); });
}

double MatroskaReader::frames_per_s() const {
  const AVRational rate = picture_stream().avg_frame_rate;
  return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 30;
}

bool MatroskaReader::read_next_picture() {
  av_packet_unref(picture_.get());
  while (true) {
    av_packet_unref(note_.get());
    if (av_read_frame(input_.get(), note_.get()) < 0) return false;
    if (note_->stream_index == 0) {
      std::swap(picture_, note_);
    } else if (note_->stream_index == 1 && picture_->size > 0 && note_->pts == picture_->pts) {
      return true;
    }
  }
}

bool MatroskaReader::seek_to_cluster(std::int64_t time_ms) {
  return av_seek_frame(input_.get(), 0, time_ms, AVSEEK_FLAG_BACKWARD) >= 0;
}

}  // namespace rangeline::recording
