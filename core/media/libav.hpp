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

/// Wraps the C interface of FFmpeg's libraries (libav): smart pointers, exceptions in place of
/// error codes, conversions of pixel formats, and the differences between FFmpeg's versions.
namespace rangeline::av {

struct Free {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  /// Frees a context from avio_alloc_context(), but not one from avio_open2().
  void operator()(AVIOContext* io) const {
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
  /// Closes an input. A muxer's context must be freed in another way.
  void operator()(AVFormatContext* input) const { avformat_close_input(&input); }
};

using FramePtr = std::unique_ptr<AVFrame, Free>;
using PacketPtr = std::unique_ptr<AVPacket, Free>;
using CodecPtr = std::unique_ptr<AVCodecContext, Free>;
using IoPtr = std::unique_ptr<AVIOContext, Free>;
using InputPtr = std::unique_ptr<AVFormatContext, Free>;

/// Rows that libav writes are padded to a multiple of this, which suits its widest SIMD vectors.
inline constexpr int simd_alignment = 128;

template <typename Integer>
Integer round_up_for_simd(Integer count) {
  return (count + simd_alignment - 1) / simd_alignment * simd_alignment;
}

FramePtr make_frame();
PacketPtr make_packet();
CodecPtr make_codec(const AVCodec& codec);
using ReadCallback = int (*)(void* opaque, std::uint8_t* bytes, int size_bytes);
/// Makes an I/O context that reads through `read`, or one for writing if `read` is null. The caller
/// sets any other callbacks.
IoPtr make_io(void* opaque, ReadCallback read = nullptr);
/// Implements the seek callback of an I/O context on a file descriptor.
std::int64_t seek_descriptor(int descriptor, std::int64_t offset, int whence);

/// Returns the number of the packet that a frame was decoded from. Decoder stores that number as
/// the packet's duration, which it has no other use for. libav copies the duration to the frame,
/// however it reorders frames and whichever thread decodes them.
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

/// Returns the entries of a track's seek index.
inline std::span<const AVIndexEntry> index_of(AVStream& track) {
#if LIBAVFORMAT_VERSION_MAJOR >= 59
  return {avformat_index_get_entry(&track, 0),
          static_cast<std::size_t>(avformat_index_get_entries_count(&track))};
#else
  return {track.index_entries, static_cast<std::size_t>(track.nb_index_entries)};
#endif
}

/// A pointer to AVInputFormat, which is const from FFmpeg 5 on.
using InputFormat = decltype(av_find_input_format(""));

std::string error_text(int code);
/// Returns `code` if it is not negative. Otherwise throws an Error "WHAT: libav's reason".
int check(int code, std::string_view what);

/// Makes an encoder of key frames with the size and format of `picture`. The caller must open it.
CodecPtr make_encoder(AVCodecID id, const AVFrame& picture);
/// Encodes a picture into `packet`, and returns the packet's bytes. The encoder must be one that
/// does not delay its output.
std::span<const std::uint8_t> encode(AVCodecContext& encoder, const AVFrame& picture,
                                     AVPacket& packet);

struct InputOptions {
  /// Options as `ffmpeg` takes them for an input, in the form "key=value:key=value".
  std::string libav_options;
  AVIOInterruptCB interrupt{};
  /// If this is set, it is read in place of the URL. It must outlive the input.
  AVIOContext* io = nullptr;
  /// If this is null, libav guesses the container's format.
  InputFormat format = nullptr;
};

/// Guesses a file's container from its first bytes and its extension. Returns libav's name for the
/// container, or an empty string.
std::string_view probe(const std::string& path);

/// Opens a URL and reads its header. For a local file pass "file:PATH", so that a colon in its name
/// is not taken for a protocol. Errors begin with `name`.
InputPtr open_input(const std::string& url, std::string_view name,
                    const InputOptions& options = {});

/// Returns whether the input has real timestamps. libav invents them for raw MJPEG, H.264 and HEVC.
bool has_times(const AVFormatContext& input);

AVPixelFormat to_libav(PixelFormat format);
/// Returns nothing for a format that the kernels cannot read.
std::optional<PixelFormat> from_libav(AVPixelFormat format);

/// Returns a layout without padding that has the AVFrame's size, YUV matrix and range.
FrameLayout layout_like(const AVFrame& frame, PixelFormat format);

/// Returns an AVFrame that points at the frame's pixels, as input for an encoder or the Scaler. The
/// caller must keep `frame` alive.
FramePtr view_of(const Frame& frame);

/// Reads a video track's rotation tag (its display matrix).
Orientation orientation_of(const AVStream& track);

/// Converts an HDR frame, with the PQ or HLG curve, to 8-bit sRGB. Returns nothing for other
/// frames.
std::optional<Frame> from_high_dynamic_range(const AVFrame& frame, const FramePool& pool);

/// Copies one channel of a frame in any format of up to 16 bits. Subsampled chroma is not enlarged.
cv::Mat1w samples_of(const AVFrame& frame, int channel);

/// Gives a context that converts to RGB the YUV matrix and range of its source.
void set_yuv_source(SwsContext& context, const FrameLayout& source);

/// Converts between pixel formats with libswscale, keeping its tables from one frame to the next.
class Scaler {
 public:
  /// Converts `source` to another format at the same size. YUV keeps its matrix and range.
  Frame convert(const AVFrame& source, PixelFormat format, const FramePool& pool);

 private:
  std::shared_ptr<SwsContext> context_;
  /// The source format, source layout and target format that `context_` was made for.
  std::tuple<int, FrameLayout, PixelFormat> made_for_;
};

}  // namespace rangeline::av
