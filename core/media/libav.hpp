#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "core/base/limits.hpp"
#include "core/media/convert.hpp"
#include "rangeline/frame.hpp"

/// Ownership and errors for libav's C interface.
namespace rangeline::av {

struct Free {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  /// For those of avio_alloc_context().
  void operator()(AVIOContext* io) const {
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
  /// For inputs only.
  void operator()(AVFormatContext* input) const { avformat_close_input(&input); }
};

using FramePtr = std::unique_ptr<AVFrame, Free>;
using PacketPtr = std::unique_ptr<AVPacket, Free>;
using CodecPtr = std::unique_ptr<AVCodecContext, Free>;
using IoPtr = std::unique_ptr<AVIOContext, Free>;
using InputPtr = std::unique_ptr<AVFormatContext, Free>;

FramePtr make_frame();
PacketPtr make_packet();
CodecPtr make_codec(const AVCodec& codec);
using ReadCallback = int (*)(void* opaque, std::uint8_t* bytes, int size_bytes);
/// Input through `read`, or without it, output. The caller sets the other callbacks.
IoPtr make_io(void* opaque, ReadCallback read = nullptr);
/// lseek(), as libav wants it of such a callback.
std::int64_t seek_descriptor(int descriptor, std::int64_t offset, int whence);

/// Decoders copy a packet's duration to its frame, in whatever order and on whatever thread they
/// work. Nothing else needs it, so it carries the packet's number.
inline std::int64_t packet_number(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

inline bool is_key_frame(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_KEY
  return (frame.flags & AV_FRAME_FLAG_KEY) != 0;
#else
  return frame.key_frame != 0;
#endif
}

inline std::span<const AVIndexEntry> index_of(AVStream& track) {
#if LIBAVFORMAT_VERSION_MAJOR >= 59
  return {avformat_index_get_entry(&track, 0),
          static_cast<std::size_t>(avformat_index_get_entries_count(&track))};
#else
  return {track.index_entries, static_cast<std::size_t>(track.nb_index_entries)};
#endif
}

/// It is const from FFmpeg 5 on.
using InputFormat = decltype(av_find_input_format(""));

std::string error_text(int code);
/// Passes on a result that is not negative; else throws an Error "WHAT: libav's reason".
int check(int code, std::string_view what);

/// An encoder that is set up for pictures like this one, but not yet open.
CodecPtr make_encoder(AVCodecID id, const AVFrame& picture);
/// For encoders that give a packet for each picture at once. The bytes are the packet's.
std::span<const std::uint8_t> encode(AVCodecContext& encoder, const AVFrame& picture,
                                     AVPacket& packet);

struct InputOptions {
  /// As `ffmpeg -i` takes them, in the form "key=value:key=value".
  std::string libav_options;
  AVIOInterruptCB interrupt{};
  AVIOContext* io = nullptr;     ///< To read from in place of the URL. It must outlive the input.
  InputFormat format = nullptr;  ///< Where it is known, and not to be guessed.
};

/// The name of the container that a file seems to be, by its start and its ending; or nothing.
std::string_view probe(const std::string& path);

/// Opens a URL and reads its header. For a local file pass "file:PATH", so that a colon in its name
/// is not taken for a protocol. Errors begin with `name`.
InputPtr open_input(const std::string& url, std::string_view name,
                    const InputOptions& options = {});

/// For bare JPEGs or H.264, libav makes times up.
bool has_times(const AVFormatContext& input);

AVPixelFormat to_libav(PixelFormat format);
/// Nothing for a format that the kernels cannot read.
std::optional<PixelFormat> from_libav(AVPixelFormat format);

/// A layout without padding, with the AVFrame's size, YUV matrix and range.
FrameLayout layout_like(const AVFrame& frame, PixelFormat format);

/// An AVFrame that points at the frame's pixels, with its matrix and range, to feed an encoder or
/// the scaler. It does not keep them alive.
FramePtr view_of(const Frame& frame);

/// What a video track's rotation tag says.
Orientation orientation_of(const AVStream& track);

/// A PQ or HLG frame as an ordinary camera would have taken it. Nothing for any other.
std::optional<Frame> from_high_dynamic_range(const AVFrame& frame, const FramePool& pool);

/// One channel's samples, at its own size, in any format of up to 16 bits.
cv::Mat1w samples_of(const AVFrame& frame, int channel);

/// Converts between pixel formats with libswscale, keeping its tables from one frame to the next.
class Scaler {
 public:
  /// `source` in another format, at the same size. YUV keeps its matrix and range.
  Frame convert(const AVFrame& source, PixelFormat format, const FramePool& pool);

 private:
  std::shared_ptr<SwsContext> context_;
  std::tuple<int, FrameLayout, PixelFormat> made_for_;
};

}  // namespace rangeline::av
