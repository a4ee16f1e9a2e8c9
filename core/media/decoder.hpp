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
  bool threads = false;  ///< Several frames at once, on all cores: for files, not for live sources.
  bool checked = false;  ///< A checksum has shown that the bytes are those that were ranged before.
  std::optional<int> bit_depth;  ///< Of colour in 16-bit samples.
};

/// Turns packets into Frames. Pictures, videos, streams, live MJPEG and replay all decode here, so
/// the same bytes always give the same pixels. What the kernels can read is decoded straight into
/// pool buffers; other formats are converted. Of interlaced video it gives the first field. One
/// thread at a time.
class Decoder {
 public:
  struct Decoded {
    Frame frame;           ///< Its stamp is left to the caller.
    std::int64_t pts = 0;  ///< In the stream's time base, or AV_NOPTS_VALUE.
    bool key = false;      ///< It depends on no earlier frame.
  };

  /// For one of a container's streams. Throws Error if libav has no such decoder.
  Decoder(const AVCodecParameters& stream, FramePool pool, const DecoderOptions& options = {});
  /// For pictures that need no container.
  explicit Decoder(FramePool pool, AVCodecID codec = AV_CODEC_ID_MJPEG,
                   const DecoderOptions& options = {});
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// One whole picture. A JPEG may lack its Huffman tables or be padded, as those of webcams are.
  /// Throws DamagedFrame.
  Frame decode(std::span<const std::uint8_t> bytes);
  Frame decode(const AVPacket& packet);

  /// Starts to decode a JPEG. Unlike the rest of the class, any thread may call it.
  [[nodiscard]] PendingJpeg start(Jpeg jpeg, Decoding how) const {
    return jpeg_decoder_.start(std::move(jpeg), how);
  }
  /// Finishes what start() began. The JPEGs must come in the camera's order. Throws DamagedFrame.
  Frame decode(PendingJpeg jpeg);

  /// Feeds a packet, or null at the end. Then call receive() until it gives nothing. Both throw
  /// DamagedFrame, after which decoding can go on. A frame whose errors the codec has painted over,
  /// or that builds on one that never came, is damaged too: it would give made-up ranges.
  void send(const AVPacket* packet);
  std::optional<Decoded> receive();

  /// Forgets what was sent, as a seek requires.
  void reset();

 private:
  /// The codec's get_buffer2: where the kernels can read the format, all planes go into one buffer
  /// of the pool.
  static int get_buffer(AVCodecContext* codec, AVFrame* frame, int flags) noexcept;

  void open();
  void send_to_libav(const AVPacket* packet);
  std::optional<Decoded> receive_from_libav();
  std::optional<Decoded> finish(PendingJpeg jpeg, std::int64_t pts);
  /// Notes that a packet's frame, and each that is decoded after it up to a key frame, is unsound.
  void suspect(std::int64_t packet);
  bool is_suspect(std::int64_t packet, bool key);
  /// Without a copy if it lies in the pool; else in the nearest format that the kernels read.
  Frame to_frame(av::FramePtr decoded);

  // These outlive the codec, whose threads use them.
  FramePool pool_;
  DecoderOptions options_;
  std::atomic<std::int64_t> last_buffered_ = 0;
  std::mutex suspects_mutex_;
  std::set<std::int64_t> suspects_;

  av::CodecPtr codec_;
  av::Scaler scaler_;
  std::int64_t packets_ = 0;
  std::optional<H264Numbering> h264_;
  int track_height_ = 0;
  std::optional<Field> track_first_field_;  ///< If the container says that the video is interlaced.
  int jpegs_with_leftovers_ = 0;            ///< In a row.
  JpegDecoder jpeg_decoder_{pool_};
  std::deque<std::pair<PendingJpeg, std::int64_t>> jpegs_;  ///< Sent, each with its pts.
  bool draining_ = false;
};

}  // namespace rangeline
