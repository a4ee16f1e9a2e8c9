#include "core/media/libav.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <new>

#include "core/files/input_file.hpp"
#include "rangeline/error.hpp"

namespace rangeline::av {
namespace {

template <typename Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

}  // namespace

FramePtr make_frame() { return FramePtr(allocated(av_frame_alloc())); }

PacketPtr make_packet() { return PacketPtr(allocated(av_packet_alloc())); }

CodecPtr make_codec(const AVCodec& codec) {
  CodecPtr context(allocated(avcodec_alloc_context3(&codec)));
  context->log_level_offset = AV_LOG_TRACE;  // Silence it: failures are thrown as Errors.
  return context;
}

IoPtr make_io(void* opaque, ReadCallback read) {
  constexpr int buffer_bytes = 1 << 18;
  auto* const buffer = static_cast<unsigned char*>(allocated(av_malloc(buffer_bytes)));
  return IoPtr(allocated(avio_alloc_context(buffer, buffer_bytes, read == nullptr ? 1 : 0, opaque,
                                            read, nullptr, nullptr)));
}

std::int64_t seek_descriptor(int descriptor, std::int64_t offset, int whence) {
  if (whence == AVSEEK_SIZE) return AVERROR(ENOSYS);  // libav then seeks to find the size.
  const off_t position = ::lseek(descriptor, offset, whence);
  return position < 0 ? AVERROR(errno) : position;
}

std::string error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

int check(int code, std::string_view what) {
  if (code < 0) throw Error(fmt::format("{}: {}", what, error_text(code)));
  return code;
}

CodecPtr make_encoder(AVCodecID id, const AVFrame& picture) {
  const AVCodec* const kind = avcodec_find_encoder(id);
  if (kind == nullptr)
    throw Error(fmt::format("libav has no encoder for {}", avcodec_get_name(id)));
  CodecPtr codec = make_codec(*kind);
  codec->width = picture.width;
  codec->height = picture.height;
  codec->pix_fmt = static_cast<AVPixelFormat>(picture.format);
  codec->colorspace = picture.colorspace;
  codec->color_range = picture.color_range;
  codec->time_base = {1, 1000};
  codec->gop_size = 1;
  return codec;
}

std::span<const std::uint8_t> encode(AVCodecContext& encoder, const AVFrame& picture,
                                     AVPacket& packet) {
  check(avcodec_send_frame(&encoder, &picture), "cannot encode a frame");
  check(avcodec_receive_packet(&encoder, &packet), "cannot encode a frame");
  return {packet.data, static_cast<std::size_t>(packet.size)};
}

std::string_view probe(const std::string& path) {
  std::string start = read_file_start(path, 4096);
  const auto size = static_cast<int>(start.size());
  start.append(AVPROBE_PADDING_SIZE, 0);
  AVProbeData data{path.c_str(), reinterpret_cast<unsigned char*>(start.data()), size};
  const AVInputFormat* const format = av_probe_input_format(&data, 1);
  return format == nullptr ? "" : format->name;
}

InputPtr open_input(const std::string& url, std::string_view name, const InputOptions& options) {
  AVFormatContext* input = allocated(avformat_alloc_context());
  input->interrupt_callback = options.interrupt;
  input->pb = options.io;
  AVDictionary* dictionary = nullptr;
  av_dict_parse_string(&dictionary, options.libav_options.c_str(), "=", ":", 0);
  const int code = avformat_open_input(&input, url.c_str(), options.format, &dictionary);
  av_dict_free(&dictionary);
  check(code, name);  // On failure libav has freed the context.
  return InputPtr(input);
}

bool has_times(const AVFormatContext& input) {
  const std::string_view format = input.iformat->name;
  return (input.iformat->flags & AVFMT_NOTIMESTAMPS) == 0 && !format.ends_with("_pipe") &&
         !format.ends_with("jpeg") && format != "h264" && format != "hevc";
}

}  // namespace rangeline::av
