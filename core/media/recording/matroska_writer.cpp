#include "core/media/recording/matroska_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "rangeline/error.hpp"

namespace rangeline::recording {
namespace {

constexpr int picture_track = 0;
constexpr int note_track = 1;

/// libav's write callback. It is a template because `Byte` is const only in newer releases of
/// libav.
template <typename Byte>
int write_all(void* file, Byte* bytes, int size_bytes) {
  for (int done = 0; done < size_bytes;) {
    const ssize_t count = ::write(static_cast<Descriptor*>(file)->get(), bytes + done,
                                  static_cast<std::size_t>(size_bytes - done));
    if (count < 0 && errno != EINTR) return AVERROR(errno);
    done += static_cast<int>(std::max<ssize_t>(count, 0));
  }
  return size_bytes;
}

std::int64_t seek_to(void* file, std::int64_t offset, int whence) {
  return av::seek_descriptor(static_cast<Descriptor*>(file)->get(), offset, whence);
}

/// Prefers FFVHuff, which unlike FFV1 is fast enough for 1080p on one core. FFVHuff does not accept
/// subsampled chroma at odd or tiny sizes, so those get FFV1.
AVCodecID lossless_codec_for(const FrameLayout& layout) {
  const bool subsampled =
      layout.format == PixelFormat::yuv420 || layout.format == PixelFormat::yuv422;
  const auto [width, height] = layout.size;
  const bool odd_or_tiny = width % 2 != 0 || height % 2 != 0 || width < 4 || height < 4;
  return subsampled && odd_or_tiny ? AV_CODEC_ID_FFV1 : AV_CODEC_ID_FFVHUFF;
}

AVStream& add_track(AVFormatContext& muxer) {
  AVStream* const track = avformat_new_stream(&muxer, nullptr);
  if (track == nullptr) throw std::bad_alloc();
  track->time_base = {1, 1000};
  return *track;
}

}  // namespace

MatroskaWriter::MatroskaWriter(std::filesystem::path path, bool overwrite, double frames_per_s)
    : path_(std::move(path)),
      file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)),
      created_file_(file_),
      frames_per_s_(frames_per_s) {
  if (!file_ && errno == EEXIST) {
    if (!overwrite) throw Error("it exists. Choose another name, or overwrite it with --force");
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (!file_) throw Error(errno_text(errno));
  if (!file_.try_lock()) throw Error("another run is writing it");
}

MatroskaWriter::~MatroskaWriter() {
  if (created_file_ && complete_bytes_ == 0) ::unlink(path_.c_str());
}

void MatroskaWriter::start(const Frame& first) {
  std::ignore = ::ftruncate(file_.get(), 0);  // This fails harmlessly on a pipe.
  io_ = av::make_io(&file_);
  io_->write_packet = write_all;
  io_->seek = seek_to;
  io_->seekable = ::lseek(file_.get(), 0, SEEK_CUR) < 0 ? 0 : AVIO_SEEKABLE_NORMAL;

  AVFormatContext* muxer = nullptr;
  av::check(avformat_alloc_output_context2(&muxer, nullptr, "matroska", nullptr),
            "libav cannot write Matroska");
  muxer_.reset(muxer);
  muxer->pb = io_.get();
  av_dict_set_int(&muxer->metadata, version_tag, static_cast<int>(version_), 0);
  if (has_poses_) av_dict_set(&muxer->metadata, poses_tag, "1", 0);
  // libav does not verify Matroska's CRCs when it reads. The notes have checksums of their own.
  av_opt_set(muxer->priv_data, "write_crc32", "0", 0);

  AVStream& pictures = add_track(*muxer);
  stored_ = stored_layout(first.layout());
  if (first.jpeg) {
    pictures.codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
    pictures.codecpar->codec_id = AV_CODEC_ID_MJPEG;
    pictures.codecpar->width = stored_.size.width;
    pictures.codecpar->height = stored_.size.height;
  } else {
    encoder_ =
        av::make_encoder(lossless_codec_for(stored_), *av::view_of(repack(first, stored_, pool_)));
    // Later versions of FFV1 divide a picture into slices, which fails for a tiny picture.
    if (encoder_->codec_id == AV_CODEC_ID_FFV1) encoder_->level = 1;
    av::check(avcodec_open2(encoder_.get(), nullptr, nullptr), "cannot start the encoder");
    av::check(avcodec_parameters_from_context(pictures.codecpar, encoder_.get()),
              "cannot describe the track");
  }
  pictures.avg_frame_rate = av_d2q(frames_per_s_, 100'000);
  pictures.disposition = AV_DISPOSITION_DEFAULT;

  AVStream& notes = add_track(*muxer);
  notes.codecpar->codec_type = AVMEDIA_TYPE_SUBTITLE;
  notes.codecpar->codec_id = AV_CODEC_ID_SUBRIP;
  av_dict_set(&notes.metadata, "title", "rangeline frame notes", 0);
  check(avformat_write_header(muxer, nullptr));
}

std::span<const std::uint8_t> MatroskaWriter::encode(const Frame& frame) {
  if (!encoder_ && frame.jpeg) return *frame.jpeg;
  const FrameLayout layout = stored_layout(frame.layout());
  if (!encoder_ || layout.size != stored_.size || layout.format != stored_.format) {
    throw Error(fmt::format(
        "the frames changed from {} {} to {}, but a recording has one size and format",
        to_text(stored_.size), encoder_ ? name_of(stored_.format) : "mjpeg", to_text(layout)));
  }
  return av::encode(*encoder_, *av::view_of(repack(frame, stored_, pool_)), *encoded_);
}

void MatroskaWriter::write(std::int64_t time_ms, const Frame& frame, FrameNote note) {
  if (!muxer_) start(frame);
  const std::span<const std::uint8_t> picture = encode(frame);
  note.picture_checksum = checksum(picture);
  const std::string text = write_note(note);
  write_packet(picture_track, time_ms, picture);
  write_packet(note_track, time_ms,
               {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  // A null packet ends the cluster, which libav would otherwise keep in memory.
  check(av_write_frame(muxer_.get(), nullptr));
  avio_flush(io_.get());
  check(0);  // avio_flush() returns no code, but leaves any failure in `io_`.
  complete_bytes_ = avio_tell(io_.get());
}

void MatroskaWriter::write_packet(int track, std::int64_t time_ms,
                                  std::span<const std::uint8_t> bytes) {
  packet_->data = const_cast<std::uint8_t*>(bytes.data());
  packet_->size = static_cast<int>(bytes.size());
  packet_->stream_index = track;
  packet_->pts = packet_->dts = time_ms;
  packet_->duration = std::max(std::lround(1000 / frames_per_s_), 1L);
  packet_->flags = AV_PKT_FLAG_KEY;
  check(av_write_frame(muxer_.get(), packet_.get()));
}

void MatroskaWriter::finish() {
  if (!muxer_) return;
  check(av_write_trailer(muxer_.get()));
  if (::fdatasync(file_.get()) != 0 && errno != EINVAL) throw Error(errno_text(errno));
}

void MatroskaWriter::check(int code) {
  if (io_->error < 0) code = io_->error;
  if (code >= 0) return;
  std::ignore = ::ftruncate(file_.get(), complete_bytes_);
  const bool full = code == AVERROR(ENOSPC) || code == AVERROR(EDQUOT);
  throw Error(full ? "the disk is full" : av::error_text(code));
}

std::optional<std::int64_t> MatroskaWriter::free_bytes() const {
  struct statvfs disk {};
  if (::fstatvfs(file_.get(), &disk) != 0 || disk.f_blocks == 0) return std::nullopt;
  return static_cast<std::int64_t>(disk.f_bavail * disk.f_frsize);
}

}  // namespace rangeline::recording
