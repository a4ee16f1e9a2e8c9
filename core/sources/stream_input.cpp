#include "core/sources/stream_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Protocols that carry plain bytes, as against those that libav treats as formats, such as RTSP.
bool carries_bytes(std::string_view url) {
  const std::string_view scheme = url.substr(0, url.find("://"));
  return scheme == "tcp" || scheme == "udp" || scheme == "http" || scheme == "https";
}

/// libav's guessing fails on a run of JPEGs without JFIF headers, which is what cameras send.
const AVInputFormat* format_if_jpeg(AVIOContext& bytes) {
  const unsigned start = avio_rb16(&bytes);
  avio_seek(&bytes, 0, SEEK_SET);
  return start == 0xffd8 ? av_find_input_format("mjpeg") : nullptr;
}

}  // namespace

bool is_url(std::string_view name) {
  const std::size_t end = name.find("://");
  return end != std::string_view::npos && end > 0 && name.find('/') > end;
}

StreamInput::StreamInput(const std::string& url, const std::string& name,
                         std::function<bool()> give_up)
    : name_(name), give_up_(std::move(give_up)) {
  av::InputOptions options;
  options.interrupt = {
      [](void* self) { return static_cast<StreamInput*>(self)->give_up_() ? 1 : 0; }, this};
  av::silence_log();
  if (!is_url(url)) {
    open_pipe(url);
    options.io = pipe_.get();
    options.libav_options = "protocol_whitelist=none";  // A playlist must not open anything.
  } else if (carries_bytes(url)) {
    av::check(avio_open2(&options.io, url.c_str(), AVIO_FLAG_READ, &options.interrupt, nullptr),
              name);
    connection_.reset(options.io);
  } else {
    options.libav_options = "rtsp_flags=prefer_tcp";
  }
  if (options.io != nullptr) {
    options.format = format_if_jpeg(*options.io);
    if (options.io->buf_ptr == options.io->buf_end) throw Error(name + " is empty");
  }
  input_ = av::open_input(is_url(url) ? url : "", name, options);
  if (std::string_view(input_->iformat->name).ends_with("_pipe")) {
    // A run of PNGs or the like is only split into pictures after this call. One is enough for it.
    input_->fps_probe_size = 0;
    input_->max_analyze_duration = 1;
    av::check(avformat_find_stream_info(input_.get(), nullptr), name);
  }
}

void StreamInput::open_pipe(const std::string& path) {
  // libav's own "pipe:" blocks in read(), where neither a stall nor a stop would be noticed.
  descriptor_ = Descriptor(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!descriptor_) throw Error(concat("cannot read ", name_, ": ", errno_text(errno)));
  pipe_ = av::make_io(this, read_pipe);
  pipe_->seekable = 0;
  if (::lseek(descriptor_.get(), 0, SEEK_CUR) != 0) return;
  pipe_->seekable = AVIO_SEEKABLE_NORMAL;  // It was a file after all: `- < clip.mp4`.
  pipe_->seek = [](void* self, std::int64_t offset, int whence) {
    return av::seek_descriptor(static_cast<StreamInput*>(self)->descriptor_.get(), offset, whence);
  };
}

int StreamInput::read_pipe(void* self, std::uint8_t* bytes, int size_bytes) {
  const auto& input = *static_cast<StreamInput*>(self);
  while (!input.give_up_()) {
    pollfd pipe{.fd = input.descriptor_.get(), .events = POLLIN};
    if (::poll(&pipe, 1, 100) <= 0) continue;
    const ssize_t count = ::read(pipe.fd, bytes, static_cast<std::size_t>(size_bytes));
    if (count >= 0) return count == 0 ? AVERROR_EOF : static_cast<int>(count);
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

bool StreamInput::read(AVPacket& packet) {
  // Tracks are told apart as their packets come: avformat_find_stream_info() takes seconds.
  constexpr int most_packets_before_video = 200;
  while (true) {
    av_packet_unref(&packet);
    int code = av_read_frame(input_.get(), &packet);
    // Multipart JPEG takes the end of its bytes for a malformed part.
    const AVIOContext* const bytes = input_->pb;
    if (code < 0 && bytes != nullptr && bytes->eof_reached != 0 && bytes->error == 0)
      code = AVERROR_EOF;
    if (code == AVERROR(EAGAIN) && !give_up_()) continue;
    if (code == AVERROR_EOF && video_ != nullptr) return false;
    if (code == AVERROR_EOF ||
        (video_ == nullptr && ++other_packets_ > most_packets_before_video)) {
      throw Error(concat(name_, " holds no video"));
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

bool StreamInput::has_times() const {
  const std::string_view format = input_->iformat->name;
  return (input_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0 && !format.ends_with("_pipe") &&
         !format.ends_with("jpeg") && format != "h264" && format != "hevc";
}

bool StreamInput::is_file() const { return input_->pb != nullptr && avio_size(input_->pb) > 0; }

}  // namespace rangeline
