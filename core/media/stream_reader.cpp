#include "core/media/stream_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "core/media/file_kind.hpp"
#include "core/media/recording/frame_note.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Returns whether libav treats the URL's protocol as a plain byte stream. It treats others, such
/// as RTSP, as container formats that make their own connections.
bool is_byte_stream_url(std::string_view url) {
  const std::string_view scheme = url.substr(0, url.find("://"));
  return scheme == "tcp" || scheme == "udp" || scheme == "http" || scheme == "https";
}

/// Returns the MJPEG demuxer if the stream begins with a JPEG's start marker, and otherwise null.
/// libav's own probing fails on JPEGs without JFIF headers, which is what cameras send.
av::InputFormat format_if_jpeg(AVIOContext& bytes) {
  const unsigned start = avio_rb16(&bytes);
  avio_seek(&bytes, 0, SEEK_SET);
  return start == 0xffd8 ? av_find_input_format("mjpeg") : nullptr;
}

}  // namespace

bool is_url(std::string_view name) {
  const std::size_t end = name.find("://");
  return end != std::string_view::npos && end > 0 && name.find('/') > end;
}

StreamReader::StreamReader(const std::string& url, const std::string& name,
                           const SourceOptions& source, std::function<bool()> should_abort)
    : name_(name),
      pool_(source.pool),
      declared_(source.camera),
      should_abort_(std::move(should_abort)) {
  av::InputOptions options;
  options.interrupt = {
      [](void* self) { return static_cast<StreamReader*>(self)->should_abort_() ? 1 : 0; }, this};
  if (!is_url(url)) {
    open_pipe(url);
    options.io = pipe_.get();
    options.libav_options = "protocol_whitelist=none";  // A playlist must not open anything.
  } else if (is_byte_stream_url(url)) {
    av::check(avio_open2(&options.io, url.c_str(), AVIO_FLAG_READ, &options.interrupt, nullptr),
              name);
    connection_.reset(options.io);
  } else {
    options.libav_options = "rtsp_flags=prefer_tcp";
  }
  if (options.io != nullptr) {
    options.format = format_if_jpeg(*options.io);
    if (options.io->buf_ptr == options.io->buf_end) throw Error(name + " is empty");
    if (options.format == nullptr)
      refuse_unsupported_kind(std::string(options.io->buf_ptr, options.io->buf_end), name);
  }
  input_ = av::open_input(is_url(url) ? url : "", name, options);
  if (std::string_view(input_->iformat->name).ends_with("_pipe")) {
    // libav splits a series of PNGs or the like into pictures only after it has analysed the
    // stream. These limits make it analyse just one picture.
    input_->fps_probe_size = 0;
    input_->max_analyze_duration = 1;
    av::check(avformat_find_stream_info(input_.get(), nullptr), name);
  }
}

void StreamReader::open_pipe(const std::string& path) {
  // libav's own "pipe:" protocol blocks in read(), where it would notice neither a stall nor a
  // request to stop.
  descriptor_ = Descriptor(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!descriptor_) throw Error(fmt::format("cannot read {}: {}", name_, errno_text(errno)));
  pipe_ = av::make_io(this, read_pipe);
  pipe_->seekable = 0;
  if (::lseek(descriptor_.get(), 0, SEEK_CUR) != 0) return;
  // The descriptor is a regular file, as in `rangeline scan - < clip.mp4`.
  pipe_->seekable = AVIO_SEEKABLE_NORMAL;
  pipe_->seek = [](void* self, std::int64_t offset, int whence) {
    return av::seek_descriptor(static_cast<StreamReader*>(self)->descriptor_.get(), offset, whence);
  };
}

int StreamReader::read_pipe(void* self, std::uint8_t* bytes, int size_bytes) {
  const auto& input = *static_cast<StreamReader*>(self);
  while (!input.should_abort_()) {
    constexpr int poll_interval_ms = 100;
    pollfd pipe{.fd = input.descriptor_.get(), .events = POLLIN};
    if (::poll(&pipe, 1, poll_interval_ms) <= 0) continue;
    const ssize_t count = ::read(pipe.fd, bytes, static_cast<std::size_t>(size_bytes));
    if (count >= 0) return count == 0 ? AVERROR_EOF : static_cast<int>(count);
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

std::optional<StreamReader::Picture> StreamReader::read() {
  if (!decoder_) {
    if (!next_packet()) return std::nullopt;
    decoder_.emplace(*video_->codecpar, pool_, DecoderOptions{.bit_depth = declared_.bit_depth});
    first_packet_unsent_ = true;
  }
  const Orientation orientation = av::orientation_of(*video_);
  // JPEGs that need no turning are passed on undecoded, once the first has been decoded to learn
  // the size. Other codecs predict frames from each other, so all of their frames must be decoded
  // here.
  const bool passes_jpegs = video_->codecpar->codec_id == AV_CODEC_ID_MJPEG &&
                            (orientation == Orientation{} || declared_.as_stored == true);
  const auto jpeg = [&] {
    return std::make_shared<Jpeg::element_type>(packet_->data, packet_->data + packet_->size);
  };
  try {
    while (true) {
      if (const std::optional<Decoder::Decoded> decoded = decoder_->receive()) {
        references_intact_ = references_intact_ || decoded->key;
        if (!references_intact_) throw DamagedFrame("it is predicted from a damaged frame");
        const Frame frame = as_declared(decoded->frame, orientation, declared_, pool_);
        size_ = frame.size();
        return make_picture(passes_jpegs && !ended_ ? RawPicture(jpeg()) : frame, decoded->pts);
      }
      if (ended_) return std::nullopt;
      ended_ = !std::exchange(first_packet_unsent_, false) && !next_packet();
      if (passes_jpegs && size_ && !ended_) return make_picture(jpeg(), packet_->pts);
      decoder_->send(ended_ ? nullptr : packet_.get());
    }
  } catch (const DamagedFrame&) {
    references_intact_ = false;
    throw;
  }
}

StreamReader::Picture StreamReader::make_picture(RawPicture pixels, std::int64_t pts) const {
  // Only key frames are compared, because predicted frames of a still scene can be identical even
  // when the camera works.
  const bool repeats =
      (packet_->flags & AV_PKT_FLAG_KEY) != 0 && packet_->size > 0 &&
      std::equal(packet_->data, packet_->data + packet_->size, previous_packet_->data,
                 previous_packet_->data + previous_packet_->size);
  if (!av::has_times(*input_) || pts == AV_NOPTS_VALUE) return {std::move(pixels), {}, repeats};
  return {std::move(pixels), static_cast<double>(pts) * av_q2d(video_->time_base), repeats};
}

double StreamReader::frames_per_s() const {
  return av::has_times(*input_) && video_->avg_frame_rate.den > 0 ? av_q2d(video_->avg_frame_rate)
                                                                  : 0;
}

bool StreamReader::next_packet() {
  std::swap(packet_, previous_packet_);
  AVPacket& packet = *packet_;
  // The video track is picked as its first packet arrives, since avformat_find_stream_info() would
  // take seconds.
  constexpr int most_packets_before_video = 200;
  while (true) {
    av_packet_unref(&packet);
    int code = splitter_.read(*input_, packet);
    // The demuxer for multipart JPEG reports the end of the input as a malformed part.
    const AVIOContext* const bytes = input_->pb;
    if (code < 0 && bytes != nullptr && bytes->eof_reached != 0 && bytes->error == 0)
      code = AVERROR_EOF;
    if (code == AVERROR(EAGAIN) && !should_abort_()) continue;
    if (code == AVERROR_EOF && video_ != nullptr) return false;
    if (code == AVERROR_EOF ||
        (video_ == nullptr && ++packets_before_video_ > most_packets_before_video)) {
      throw Error(fmt::format("{} holds no video", name_));
    }
    av::check(code, name_);
    const AVStream* const track = input_->streams[packet.stream_index];
    if (video_ == nullptr && track->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        (track->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0) {
      video_ = track;
    }
    if (track == video_) return true;
  }
}

bool StreamReader::is_recording() const {
  return av_dict_get(input_->metadata, recording::version_tag, nullptr, 0) != nullptr;
}

bool StreamReader::is_file() const { return input_->pb != nullptr && avio_size(input_->pb) > 0; }

}  // namespace rangeline
