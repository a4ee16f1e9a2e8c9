#include "core/media/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace rangeline {
namespace {

#ifdef __SANITIZE_THREAD__
/// libav's threads hand frames over through atomics that ThreadSanitizer cannot see in a system
/// library. Doing without them is safer than a suppression, which could hide a race of ours.
constexpr unsigned most_decoding_threads = 1;
#else
/// Each thread holds frames of its own, so more threads than this cost memory and gain little.
constexpr unsigned most_decoding_threads = 4;
#endif

av::CodecPtr make_decoder(AVCodecID id) {
  const AVCodec* const codec = avcodec_find_decoder(id);
  if (codec == nullptr)
    throw Error(fmt::format("libav has no decoder for {}", avcodec_get_name(id)));
  return av::make_codec(*codec);
}

/// Throws a DamagedFrame that explains one of libav's error codes.
[[noreturn]] void throw_damaged(const AVCodecContext& codec, int code) {
  if (is_too_large({codec.width, codec.height})) throw DamagedFrame(too_large);
  if (code == AVERROR(ENOMEM)) throw DamagedFrame("there is not enough memory to decode it");
  if (code == AVERROR_PATCHWELCOME)
    throw DamagedFrame("it uses a feature that libav cannot decode");
  // libav gives the same error for an excessive size as for any other bad header.
  const bool has_header = codec.width > 0 || codec.codec_id == AV_CODEC_ID_MJPEG;
  throw DamagedFrame(damaged_or_cut_off + (has_header ? "" : ", or " + too_large));
}

/// Returns the field that was exposed first, or nothing if the track is not tagged as interlaced.
std::optional<Field> first_field_of(const AVCodecParameters& track) {
  // In the files that libav writes, the first letter names the field that is shown first.
  if (track.field_order == AV_FIELD_TT || track.field_order == AV_FIELD_TB) return Field::top;
  if (track.field_order == AV_FIELD_BB || track.field_order == AV_FIELD_BT) return Field::bottom;
  return std::nullopt;
}

/// Returns the field that was exposed first according to the frame's own flags. If those do not say
/// that the frame is interlaced, returns `of_track`.
std::optional<Field> first_field_of(const AVFrame& frame, std::optional<Field> of_track) {
#ifdef AV_FRAME_FLAG_INTERLACED
  if ((frame.flags & AV_FRAME_FLAG_INTERLACED) == 0) return of_track;
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0 ? Field::top : Field::bottom;
#else
  if (frame.interlaced_frame == 0) return of_track;
  return frame.top_field_first != 0 ? Field::top : Field::bottom;
#endif
}

/// Copies the bytes into a packet, which has the padding that libav needs.
av::PacketPtr packet_of(std::span<const std::uint8_t> bytes) {
  if (bytes.empty() || bytes.size() > limits::picture_file_bytes)
    throw DamagedFrame(fmt::format("it has {} bytes", bytes.size()));
  av::PacketPtr packet = av::make_packet();
  av::check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "cannot decode");
  std::copy_n(bytes.data(), bytes.size(), packet->data);
  return packet;
}

}  // namespace

Decoder::Decoder(const AVCodecParameters& stream, FramePool pool, const DecoderOptions& options)
    : pool_(std::move(pool)),
      options_(options),
      codec_(make_decoder(stream.codec_id)),
      track_height_(stream.height),
      track_first_field_(first_field_of(stream)) {
  av::check(avcodec_parameters_to_context(codec_.get(), &stream), "cannot set up the decoder");
  configure();
}

Decoder::Decoder(FramePool pool, AVCodecID codec, const DecoderOptions& options)
    : pool_(std::move(pool)), options_(options), codec_(make_decoder(codec)) {
  configure();
}

void Decoder::configure() {
  if (codec_->codec_id == AV_CODEC_ID_H264)
    h264_.emplace(std::span(codec_->extradata, codec_->extradata_size));
  codec_->opaque = this;
  // This stops the decoder from adding synthetic film grain.
  codec_->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
  codec_->get_buffer2 = get_buffer;
  codec_->flags |= AV_CODEC_FLAG_UNALIGNED;  // Crop exactly as the stream says.
  // Without this flag, FFmpeg 7.1 and later silently omit frames that depend on a lost frame.
  if (codec_->codec_id == AV_CODEC_ID_HEVC) codec_->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
  const unsigned threads = std::min(std::thread::hardware_concurrency() + 1, most_decoding_threads);
  codec_->thread_count = options_.threads ? static_cast<int>(threads) : 1;
  // The JPEG and PNG decoders ignore errors unless they are told to fail. Video decoders need no
  // such flag, since they mark the frames in which they have concealed errors.
  if (codec_->codec_id == AV_CODEC_ID_MJPEG || codec_->codec_id == AV_CODEC_ID_PNG) {
    codec_->err_recognition |= AV_EF_EXPLODE | AV_EF_CRCCHECK;
    codec_->discard_damaged_percentage = 0;  // Reject a picture that lacks any rows.
  }
  // Few JPEGs are left to libav, and opening its decoder takes as long as decoding a small one.
  if (codec_->codec_id != AV_CODEC_ID_MJPEG) open_codec();
}

void Decoder::open_codec() {
  av::check(avcodec_open2(codec_.get(), nullptr, nullptr),
            fmt::format("cannot start the {} decoder", codec_->codec->name));
}

Frame Decoder::decode(std::span<const std::uint8_t> bytes) { return decode(*packet_of(bytes)); }

Frame Decoder::decode(const AVPacket& packet) {
  reset();  // Otherwise an earlier picture could be returned in place of this one.
  send(&packet);
  draining_ = true;
  std::optional<Decoded> decoded = receive();
  if (!decoded) throw_damaged(*codec_, AVERROR_INVALIDDATA);
  return std::move(decoded->frame);
}

Frame Decoder::decode(PendingJpeg jpeg) {
  reset();
  std::optional<Decoded> decoded = finish(std::move(jpeg), 0);
  if (!decoded) throw_damaged(*codec_, AVERROR_INVALIDDATA);
  return std::move(decoded->frame);
}

std::optional<Decoder::Decoded> Decoder::finish(PendingJpeg jpeg, std::int64_t pts) {
  // Trailing data usually means damage, but some webcams append it to every frame. Once this many
  // frames in a row have had it, it is accepted from then on.
  constexpr int frames_to_accept_trailing_data = 3;
  std::optional<DecodedJpeg> decoded = jpeg.decoded.get();
  // A JPEG of half the track's height is one field of interlaced video, which libav must assemble.
  if (!decoded || 2 * decoded->frame.size().height == track_height_) {
    const av::PacketPtr packet = packet_of(*jpeg.bytes);
    packet->pts = pts;
    send_to_libav(packet.get());
    return receive_from_libav();
  }
  if (jpegs_with_trailing_data_ < frames_to_accept_trailing_data)
    jpegs_with_trailing_data_ = decoded->has_trailing_data ? jpegs_with_trailing_data_ + 1 : 0;
  if (decoded->has_trailing_data && jpegs_with_trailing_data_ < frames_to_accept_trailing_data &&
      !options_.checksum_verified)
    throw DamagedFrame("it is damaged: data is left over after the end of the picture");
  if (track_first_field_) decoded->frame = one_field(decoded->frame, *track_first_field_, pool_);
  return Decoded{std::move(decoded->frame), pts, true};
}

void Decoder::note_lost_reference(std::int64_t packet) {
  const std::scoped_lock lock(lost_references_mutex_);
  lost_references_.insert(packet);
}

bool Decoder::lacks_reference(std::int64_t packet, bool key) {
  const std::scoped_lock lock(lost_references_mutex_);
  // A key frame needs no earlier picture, although after a seek it may still list some as
  // references.
  if (key) lost_references_.erase(lost_references_.begin(), lost_references_.upper_bound(packet));
  return !lost_references_.empty() && *lost_references_.begin() <= packet;
}

void Decoder::send(const AVPacket* packet) {
  if (codec_->codec_id != AV_CODEC_ID_MJPEG) return send_to_libav(packet);
  draining_ = packet == nullptr;
  if (draining_) return;
  pending_jpegs_.emplace_back(
      start(std::make_shared<Jpeg::element_type>(packet->data, packet->data + packet->size),
            options_.threads ? Decoding::on_worker : Decoding::on_demand),
      packet->pts == AV_NOPTS_VALUE ? packet->dts : packet->pts);
}

std::optional<Decoder::Decoded> Decoder::receive() {
  if (codec_->codec_id != AV_CODEC_ID_MJPEG) return receive_from_libav();
  // With threads, wait for the oldest JPEG only when every worker has one to decode.
  while (pending_jpegs_.size() >= (options_.threads && !draining_ ? jpeg_workers() : 1)) {
    auto [jpeg, pts] = std::move(pending_jpegs_.front());
    pending_jpegs_.pop_front();
    if (std::optional<Decoded> decoded = finish(std::move(jpeg), pts)) return decoded;
  }
  return std::nullopt;
}

void Decoder::send_to_libav(const AVPacket* packet) {
  if (avcodec_is_open(codec_.get()) == 0) open_codec();
  const av::PacketPtr numbered(packet == nullptr ? nullptr : av_packet_clone(packet));
  if (numbered) numbered->duration = ++packet_count_;  // See av::packet_number().
  if (numbered && h264_ && h264_->follows_lost_picture(std::span(packet->data, packet->size)))
    note_lost_reference(packet_count_);
  // This flag means that the demuxer has lost part of the stream. For H.264 and HEVC other checks
  // show whether a frame was affected. For other codecs, assume that it was.
  if (numbered && (numbered->flags & AV_PKT_FLAG_CORRUPT) != 0 &&
      codec_->codec_id != AV_CODEC_ID_H264 && codec_->codec_id != AV_CODEC_ID_HEVC) {
    note_lost_reference(packet_count_);
  }
  const int code = avcodec_send_packet(codec_.get(), numbered.get());
  if (code < 0 && code != AVERROR_EOF) throw_damaged(*codec_, code);
}

std::optional<Decoder::Decoded> Decoder::receive_from_libav() {
  av::FramePtr frame = av::make_frame();
  const int code = avcodec_receive_frame(codec_.get(), frame.get());
  if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return std::nullopt;
  if (code < 0) throw_damaged(*codec_, code);
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    throw_damaged(*codec_, AVERROR_INVALIDDATA);
  }
  const std::int64_t pts = frame->best_effort_timestamp;
  const bool key = av::is_key_frame(*frame);
  if (lacks_reference(av::packet_number(*frame), key))
    throw DamagedFrame("it is predicted from a frame that is lost");
  // An interlaced PNG is a single exposure whose pixels are merely stored in another order.
  const bool is_png = codec_->codec_id == AV_CODEC_ID_PNG || codec_->codec_id == AV_CODEC_ID_APNG;
  const std::optional<Field> field =
      is_png ? std::nullopt : first_field_of(*frame, track_first_field_);
  const Frame pixels = to_frame(std::move(frame));
  return Decoded{field ? one_field(pixels, *field, pool_) : pixels, pts, key};
}

void Decoder::reset() {
  if (avcodec_is_open(codec_.get()) != 0) avcodec_flush_buffers(codec_.get());
  if (h264_) h264_->restart();
  pending_jpegs_.clear();
  draining_ = false;
  const std::scoped_lock lock(lost_references_mutex_);
  lost_references_.clear();
}

}  // namespace rangeline
