#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <memory>
#include <optional>
#include <string>
#include <string_view>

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

std::string error_text(int code);
/// Passes on a result that is not negative; else throws an Error "WHAT: libav's reason".
int check(int code, std::string_view what);

/// Keeps libav's own chatter off standard error: failures reach the user as Errors.
void silence_log();
/// The last error that libav logged on this thread, if any; it often says more than the code that
/// a call returns. Taking it clears it.
std::string take_complaint();

/// Whether a picture is beyond the limits, by its size or by libav's complaint about it.
bool is_too_large(Size size, std::string_view complaint);
/// What to say of such a picture.
std::string too_large();

struct InputOptions {
  /// As `ffmpeg -i` takes them, in the form "key=value:key=value".
  std::string libav_options;
  AVIOInterruptCB interrupt{};
  AVIOContext* io = nullptr;  ///< To read from in place of the URL. It must outlive the input.
  const AVInputFormat* format = nullptr;  ///< Where it is known, and not to be guessed.
};

/// Opens a URL and reads its header. For a local file pass "file:PATH", so that a colon in its name
/// is not taken for a protocol. Errors begin with `name`.
InputPtr open_input(const std::string& url, std::string_view name,
                    const InputOptions& options = {});

AVPixelFormat to_libav(PixelFormat format);
/// Nothing for a format that the kernels cannot read.
std::optional<PixelFormat> from_libav(AVPixelFormat format);

/// A layout without padding, with the AVFrame's size, YUV matrix and range.
FrameLayout layout_like(const AVFrame& frame, PixelFormat format);

/// An AVFrame that points at the frame's pixels, with its matrix and range, to feed an encoder or
/// the scaler. It does not keep them alive.
FramePtr view_of(const Frame& frame);

}  // namespace rangeline::av
