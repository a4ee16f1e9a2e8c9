#include "core/files/decoder.hpp"

#include <algorithm>
#include <thread>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/files/decoded_pixels.hpp"

namespace rangeline {
namespace {

#ifdef __SANITIZE_THREAD__
/// libav's threads hand frames over through atomics that ThreadSanitizer cannot see in a system
/// library. Doing without them is safer than a suppression, which could hide a race of ours.
constexpr unsigned most_decoding_threads = 1;
#else
/// Each thread holds frames of its own; beyond this many they cost memory and gain little.
constexpr unsigned most_decoding_threads = 8;
#endif

av::CodecPtr make_decoder(AVCodecID id) {
  const AVCodec* const codec = avcodec_find_decoder(id);
  if (codec == nullptr) throw Error(concat("libav has no decoder for ", avcodec_get_name(id)));
  return av::make_codec(*codec);
}

[[noreturn]] void throw_damaged(const AVCodecContext& codec, int code,
                                const std::string& complaint = av::take_complaint()) {
  if (av::is_too_large({codec.width, codec.height}, complaint)) throw DamagedFrame(av::too_large());
  const std::string reason = complaint.empty() ? av::error_text(code) : complaint;
  if (code == AVERROR(ENOMEM)) throw DamagedFrame("there is not enough memory to decode it");
  if (code == AVERROR_PATCHWELCOME) {
    throw DamagedFrame(concat("libav cannot decode it (", reason, ")"));
  }
  throw DamagedFrame(concat("it is damaged or cut off (", reason, ")"));
}

}  // namespace

Decoder::Decoder(const AVCodecParameters& stream, FramePool pool, Threading threading)
    : pool_(std::move(pool)), codec_(make_decoder(stream.codec_id)) {
  av::check(avcodec_parameters_to_context(codec_.get(), &stream), "cannot set up the decoder");
  open(threading);
}

Decoder::Decoder(AVCodecID codec, FramePool pool)
    : pool_(std::move(pool)), codec_(make_decoder(codec)) {
  open(Threading::none);
}

void Decoder::open(Threading threading) {
  codec_->opaque = &pool_;
  codec_->get_buffer2 = decode_into_pool;
  codec_->flags |= AV_CODEC_FLAG_UNALIGNED;  // Crop exactly as the stream says.
  const unsigned threads = std::min(std::thread::hardware_concurrency() + 1, most_decoding_threads);
  codec_->thread_count = threading == Threading::frames ? static_cast<int>(threads) : 1;
  // These two pass over errors unless told to fail; video codecs conceal errors and flag them.
  if (codec_->codec_id == AV_CODEC_ID_MJPEG || codec_->codec_id == AV_CODEC_ID_PNG) {
    codec_->err_recognition |= AV_EF_EXPLODE | AV_EF_CRCCHECK;
  }
  av::check(avcodec_open2(codec_.get(), nullptr, nullptr),
            concat("cannot start the ", codec_->codec->name, " decoder"));
}

Frame Decoder::decode(std::span<const std::uint8_t> bytes) {
  if (bytes.empty() || bytes.size() > limits::picture_file_bytes) {
    throw DamagedFrame(concat("it has ", bytes.size(), " bytes"));
  }
  const av::PacketPtr packet = av::make_packet();
  av::check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "cannot decode");
  std::ranges::copy(bytes, packet->data);
  reset();  // Nothing of an earlier picture may come out in this one's place.
  send(packet.get());
  std::optional<Decoded> decoded = receive();
  if (!decoded) throw_damaged(*codec_, AVERROR_INVALIDDATA);
  // These only log that rows are missing. (Told to fail, TIFF refuses every tag it does not know.)
  const bool only_logs =
      codec_->codec_id == AV_CODEC_ID_TIFF || codec_->codec_id == AV_CODEC_ID_PNG;
  const std::string complaint = av::take_complaint();
  if (only_logs && !complaint.empty()) throw_damaged(*codec_, AVERROR_INVALIDDATA, complaint);
  return std::move(decoded->frame);
}

void Decoder::send(const AVPacket* packet) {
  av::take_complaint();
  const int code = avcodec_send_packet(codec_.get(), packet);
  if (code < 0 && code != AVERROR_EOF) throw_damaged(*codec_, code);
}

std::optional<Decoder::Decoded> Decoder::receive() {
  av::FramePtr frame = av::make_frame();
  const int code = avcodec_receive_frame(codec_.get(), frame.get());
  if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return std::nullopt;
  if (code < 0) throw_damaged(*codec_, code);
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    throw_damaged(*codec_, AVERROR_INVALIDDATA);
  }
  const std::int64_t pts = frame->best_effort_timestamp;
  const bool key = frame->key_frame != 0;
  return Decoded{to_frame(std::move(frame), scaler_, pool_), pts, key};
}

void Decoder::reset() { avcodec_flush_buffers(codec_.get()); }

}  // namespace rangeline
