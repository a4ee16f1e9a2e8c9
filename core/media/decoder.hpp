#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "core/media/damaged_frame.hpp"
#include "core/media/fields.hpp"
#include "core/media/h264_numbering.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "core/media/libav.hpp"

namespace rangeline {

struct DecoderOptions {
  /// Decodes several frames at once. This adds latency, so it suits files but not live sources.
  bool threads = false;
  /// A recording's checksum has shown the bytes to be intact, so a JPEG with trailing data is
  /// accepted.
  bool checksum_verified = false;
  /// The true bit depth of 16-bit colour samples. It is estimated if it is not given.
  std::optional<int> bit_depth;
  /// Decoders that work side by side on one source's pictures share this, so that they all learn
  /// which rows get read.
  std::optional<JpegDecoder> shared_jpeg_decoder;
};

/// Decodes compressed packets into Frames: JPEG with libjpeg-turbo, and everything else with libav.
/// Pictures, videos, streams, cameras and recordings all use this class, so the same bytes always
/// give the same pixels.
///
/// Formats that the kernels can read are decoded straight into pool buffers, and the others are
/// converted. Interlaced video is reduced to its first field. Except for start(), only one thread
/// may use a Decoder at a time.
class Decoder {
 public:
  struct Decoded {
    Frame frame;           ///< The caller must fill in its stamp.
    std::int64_t pts = 0;  ///< Presentation time in the stream's time base, or AV_NOPTS_VALUE.
    bool key = false;      ///< A key frame depends on no earlier frame.
  };

  /// Makes a decoder for a track of a container. Throws Error if libav does not have the codec.
  Decoder(const AVCodecParameters& stream, FramePool pool, const DecoderOptions& options = {});
  /// Makes a decoder for self-contained pictures, such as JPEGs or PNGs.
  explicit Decoder(FramePool pool, AVCodecID codec = AV_CODEC_ID_MJPEG,
                   const DecoderOptions& options = {});
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Decodes one complete picture, or throws DamagedFrame. A JPEG may lack its Huffman tables or
  /// have padding, as those from webcams do.
  Frame decode(std::span<const std::uint8_t> bytes);
  Frame decode(const AVPacket& packet);

  /// Starts to decode a JPEG. Unlike the rest of the class, any thread may call it.
  [[nodiscard]] PendingJpeg start(Jpeg jpeg, Decoding how) const {
    return jpeg_decoder_.start(std::move(jpeg), how);
  }
  /// Waits for a JPEG from start(), or throws DamagedFrame. Pass the JPEGs in the order of capture,
  /// because trailing data is judged by comparing successive frames.
  Frame decode(PendingJpeg jpeg);

  /// To decode video, send() each packet and then call receive() until it returns nothing. Send
  /// null after the last packet.
  ///
  /// Both functions throw DamagedFrame, after which decoding can continue. A frame also counts as
  /// damaged if the codec has concealed errors in it, or if it is predicted from a lost frame,
  /// because either would give false ranges.
  void send(const AVPacket* packet);
  std::optional<Decoded> receive();

  /// Discards all packets and frames in progress. Call it after a seek.
  void reset();

 private:
  /// libav's get_buffer2 callback. If the kernels can read the pixel format, it puts all planes
  /// into one buffer from the pool. The codec's threads call it.
  static int get_buffer(AVCodecContext* codec, AVFrame* frame, int flags) noexcept;

  void configure();
  void open_codec();
  void send_to_libav(const AVPacket* packet);
  std::optional<Decoded> receive_from_libav();
  /// Waits for libjpeg's result, and hands the JPEG to libav if libjpeg cannot deal with it.
  std::optional<Decoded> finish(PendingJpeg jpeg, std::int64_t pts);
  /// Records that the frame of this packet has lost a reference picture. That also spoils every
  /// later frame up to the next key frame.
  void note_lost_reference(std::int64_t packet);
  /// Returns whether such a loss affects the frame of this packet. A key frame clears earlier
  /// losses.
  bool lacks_reference(std::int64_t packet, bool key);
  /// Wraps a frame that lies in a pool buffer. Any other frame is copied or converted to the
  /// nearest format that the kernels read.
  Frame to_frame(av::FramePtr decoded);

  // The codec's threads use these members, so they are declared before `codec_` and outlive it.
  FramePool pool_;
  DecoderOptions options_;
  std::atomic<std::int64_t> last_buffered_packet_ = 0;  ///< The last packet given a buffer.
  std::mutex lost_references_mutex_;
  std::set<std::int64_t> lost_references_;  ///< The numbers of packets that lack a reference.

  av::CodecPtr codec_;
  av::Scaler scaler_;
  std::int64_t packet_count_ = 0;  ///< Counts the packets, to number them.
  std::optional<H264Numbering> h264_;
  int track_height_ = 0;
  /// Set if the container says that the video is interlaced.
  std::optional<Field> track_first_field_;
  int jpegs_with_trailing_data_ = 0;  ///< How many successive JPEGs have had trailing data.
  JpegDecoder jpeg_decoder_ = options_.shared_jpeg_decoder.value_or(JpegDecoder(pool_));
  /// The JPEGs that were sent and not yet received, each with its presentation time.
  std::deque<std::pair<PendingJpeg, std::int64_t>> pending_jpegs_;
  bool draining_ = false;  ///< The last packet has been sent.
};

}  // namespace rangeline
