#include "core/files/picture.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/limits.hpp"
#include "core/base/pixel_format.hpp"
#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"
#include "core/files/convert.hpp"
#include "core/files/decoder.hpp"
#include "core/files/input_file.hpp"
#include "core/files/picture_headers.hpp"

namespace rangeline {
namespace {

/// In the order of PictureFormat. The PPM decoder reads its whole family.
constexpr std::array picture_codecs{AV_CODEC_ID_MJPEG, AV_CODEC_ID_PNG, AV_CODEC_ID_BMP,
                                    AV_CODEC_ID_TIFF,  AV_CODEC_ID_PPM, AV_CODEC_ID_WEBP};

Frame decode_picture(std::string_view file, PictureFormat format, const FramePool& pool) {
  if (format == PictureFormat::jpeg && !jpeg_is_whole(file)) throw Error("the JPEG is cut off");
  if (const auto kind = unsupported_kind(file)) {
    throw Error(concat(*kind, " is not supported: save it as PNG"));
  }
  Decoder decoder(picture_codecs.at(static_cast<std::size_t>(format)), pool);
  Frame frame = decoder.decode({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
  if (frame.layout().format == PixelFormat::grey16 && frame.layout().grey16_bits == 16) {
    frame = with_grey16_bits(frame, bits_in_use(frame));
  }
  return turn_upright(grey_if_colourless(frame, pool), exif_orientation(file), pool);
}

/// PNG holds 16-bit samples big-endian, and white is 65535 however many bits the camera had.
void fill_png_grey16(const Frame& frame, AVFrame& target) {
  const auto [offset, stride] = frame.layout().planes[0];
  const unsigned white = (1U << frame.layout().grey16_bits) - 1;
  for (int y = 0; y < target.height; ++y) {
    std::uint8_t* out = target.data[0] + y * target.linesize[0];
    for (int x = 0; x < target.width; ++x) {
      std::uint16_t sample = 0;
      std::memcpy(&sample, &frame.bytes()[offset + y * stride + 2 * x], sizeof sample);
      const unsigned level = (std::min<unsigned>(sample, white) * 65535 + white / 2) / white;
      *out++ = static_cast<std::uint8_t>(level >> 8);
      *out++ = static_cast<std::uint8_t>(level);
    }
  }
}

av::CodecPtr encoder_for(AVCodecID id, const AVFrame& picture) {
  av::CodecPtr codec = av::make_codec(*avcodec_find_encoder(id));
  codec->width = picture.width;
  codec->height = picture.height;
  codec->pix_fmt = static_cast<AVPixelFormat>(picture.format);
  codec->time_base = {1, 1};
  return codec;
}

void encode_to_file(AVCodecContext& codec, const AVFrame& picture,
                    const std::filesystem::path& path) {
  const std::string failure = concat("cannot write ", path.string());
  const av::PacketPtr packet = av::make_packet();
  av::check(avcodec_open2(&codec, nullptr, nullptr), failure);
  av::check(avcodec_send_frame(&codec, &picture), failure);
  av::check(avcodec_receive_packet(&codec, packet.get()), failure);
  write_file(path,
             {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)});
}

}  // namespace

bool is_picture(std::string_view file_start) { return picture_format(file_start).has_value(); }

Frame read_picture(const std::filesystem::path& path, const FramePool& pool) {
  const std::string file = read_file(path, limits::picture_file_bytes);
  const auto format = picture_format(file);
  if (!format) {
    throw Error(concat(path.string(), " is not a JPEG, PNG, BMP, TIFF, PGM/PPM or WebP picture"));
  }
  try {
    return decode_picture(file, *format, pool);
  } catch (const Error& error) {
    throw Error(concat("cannot read ", path.string(), ": ", error.what()));
  }
}

void write_png(const Frame& frame, const std::filesystem::path& path) {
  const std::string failure = concat("cannot write ", path.string());
  const PixelFormat format = frame.layout().format;
  const Frame source = is_grey(format) || format == PixelFormat::rgb
                           ? frame
                           : Scaler().convert(*av::view_of(frame), PixelFormat::rgb, {});
  const av::FramePtr picture = av::view_of(source);
  if (format == PixelFormat::grey16) {
    picture->format = AV_PIX_FMT_GRAY16BE;
    av::check(av_frame_get_buffer(picture.get(), 0), failure);
    fill_png_grey16(source, *picture);
  }
  const av::CodecPtr codec = encoder_for(AV_CODEC_ID_PNG, *picture);
  // Sensor noise hardly compresses: more effort costs seconds and gains a few percent.
  codec->compression_level = 1;
  av_opt_set(codec->priv_data, "pred", "sub", 0);
  encode_to_file(*codec, *picture, path);
}

void write_jpeg(const Frame& frame, const std::filesystem::path& path, int quality) {
  const av::FramePtr picture = av::view_of(frame);
  const av::CodecPtr codec = encoder_for(AV_CODEC_ID_MJPEG, *picture);
  // The usual quality scales the quantiser's table by a percentage; libav counts in eighths.
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  picture->quality = FF_QP2LAMBDA * std::clamp((8 * percent + 50) / 100, 1, 31);
  codec->flags |= AV_CODEC_FLAG_QSCALE;
  codec->qmin = 1;
  codec->color_range = AVCOL_RANGE_JPEG;
  encode_to_file(*codec, *picture, path);
}

}  // namespace rangeline
