#include "core/files/libav.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <new>
#include <utility>

#include "core/base/limits.hpp"
#include "core/base/pixel_format.hpp"
#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline::av {
namespace {

struct FormatPair {
  PixelFormat ours;
  AVPixelFormat theirs;
  bool full_range = false;
};

constexpr std::array format_pairs{
    FormatPair{PixelFormat::bgr, AV_PIX_FMT_BGR24},
    FormatPair{PixelFormat::rgb, AV_PIX_FMT_RGB24},
    FormatPair{PixelFormat::grey8, AV_PIX_FMT_GRAY8},
    FormatPair{PixelFormat::grey16, AV_PIX_FMT_GRAY16},
    FormatPair{PixelFormat::yuyv, AV_PIX_FMT_YUYV422},
    FormatPair{PixelFormat::uyvy, AV_PIX_FMT_UYVY422},
    FormatPair{PixelFormat::nv12, AV_PIX_FMT_NV12},
    FormatPair{PixelFormat::yuv420, AV_PIX_FMT_YUV420P},
    FormatPair{PixelFormat::yuv422, AV_PIX_FMT_YUV422P},
    FormatPair{PixelFormat::yuv444, AV_PIX_FMT_YUV444P},
    FormatPair{PixelFormat::yuv420, AV_PIX_FMT_YUVJ420P, true},
    FormatPair{PixelFormat::yuv422, AV_PIX_FMT_YUVJ422P, true},
    FormatPair{PixelFormat::yuv444, AV_PIX_FMT_YUVJ444P, true},
};

constexpr std::string_view size_complaint = "Picture size";
thread_local std::array<char, 160> last_complaint{};

void keep_complaint(void* /*context*/, int level, const char* format, va_list values) {
  if (level > AV_LOG_ERROR) return;
  // That a size is refused comes first; what follows from it says less.
  if (std::string_view(last_complaint.data()).starts_with(size_complaint)) return;
  std::vsnprintf(last_complaint.data(), last_complaint.size(), format, values);
}

template <typename Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

}  // namespace

FramePtr make_frame() { return FramePtr(allocated(av_frame_alloc())); }

PacketPtr make_packet() { return PacketPtr(allocated(av_packet_alloc())); }

CodecPtr make_codec(const AVCodec& codec) {
  silence_log();
  return CodecPtr(allocated(avcodec_alloc_context3(&codec)));
}

IoPtr make_io(void* opaque, ReadCallback read) {
  constexpr int buffer_bytes = 1 << 18;
  auto* const buffer = static_cast<unsigned char*>(allocated(av_malloc(buffer_bytes)));
  return IoPtr(allocated(avio_alloc_context(buffer, buffer_bytes, read == nullptr ? 1 : 0, opaque,
                                            read, nullptr, nullptr)));
}

std::int64_t seek_descriptor(int descriptor, std::int64_t offset, int whence) {
  if (whence == AVSEEK_SIZE) return AVERROR(ENOSYS);  // It then seeks to the end instead.
  const off_t position = ::lseek(descriptor, offset, whence);
  return position < 0 ? AVERROR(errno) : position;
}

std::string error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

int check(int code, std::string_view what) {
  if (code < 0) throw Error(concat(what, ": ", error_text(code)));
  return code;
}

void silence_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, keep_complaint);
}

std::string take_complaint() { return std::string(trim(std::exchange(last_complaint, {}).data())); }

bool is_too_large(Size size, std::string_view complaint) {
  return std::max(size.width, size.height) > limits::side_px ||
         complaint.starts_with(size_complaint);
}

std::string too_large() {
  return concat("its size is beyond the limit of ", limits::side_px, " pixels a side");
}

InputPtr open_input(const std::string& url, std::string_view name, const InputOptions& options) {
  silence_log();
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

AVPixelFormat to_libav(PixelFormat format) {
  return std::ranges::find(format_pairs, format, &FormatPair::ours)->theirs;
}

std::optional<PixelFormat> from_libav(AVPixelFormat format) {
  const auto* const pair = std::ranges::find(format_pairs, format, &FormatPair::theirs);
  if (pair == format_pairs.end()) return std::nullopt;
  return pair->ours;
}

FrameLayout layout_like(const AVFrame& frame, PixelFormat format) {
  FrameLayout layout = FrameLayout::packed(format, {frame.width, frame.height});
  if (!is_yuv(format)) return layout;
  const bool full_range = frame.color_range == AVCOL_RANGE_JPEG ||
                          std::ranges::any_of(format_pairs, [&](const FormatPair& pair) {
                            return pair.theirs == frame.format && pair.full_range;
                          });
  // BT.2020 is nearer to BT.709 than to BT.601. Untagged video is BT.601, as ffmpeg takes it.
  const bool bt709 = frame.colorspace == AVCOL_SPC_BT709 ||
                     frame.colorspace == AVCOL_SPC_BT2020_NCL ||
                     frame.colorspace == AVCOL_SPC_SMPTE240M;
  layout.yuv_range = full_range ? YuvRange::full : YuvRange::limited;
  layout.yuv_matrix = bt709 ? YuvMatrix::bt709 : YuvMatrix::bt601;
  return layout;
}

FramePtr view_of(const Frame& frame) {
  const FrameLayout& layout = frame.layout();
  FramePtr view = make_frame();
  view->format = to_libav(layout.format);
  view->width = layout.size.width;
  view->height = layout.size.height;
  const bool limited = is_yuv(layout.format) && layout.yuv_range == YuvRange::limited;
  view->color_range = limited ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  if (is_yuv(layout.format)) {
    view->colorspace = layout.yuv_matrix == YuvMatrix::bt709 ? AVCOL_SPC_BT709 : AVCOL_SPC_BT470BG;
  }
  for (std::size_t plane = 0; plane < plane_count(layout.format); ++plane) {
    const auto [offset, stride] = layout.planes.at(plane);
    view->data[plane] = const_cast<std::uint8_t*>(frame.bytes().data()) + offset;
    view->linesize[plane] = static_cast<int>(stride);
  }
  return view;
}

}  // namespace rangeline::av
