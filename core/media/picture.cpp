#include "core/media/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <exiv2/exiv2.hpp>
#include <map>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"
#include "core/files/input_file.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/decoder.hpp"
#include "core/media/file_kind.hpp"

namespace rangeline {
namespace {

std::optional<AVCodecID> picture_codec(std::string_view type) {
  static const std::map<std::string_view, AVCodecID> codecs{{"image/jpeg", AV_CODEC_ID_MJPEG},
                                                            {"image/png", AV_CODEC_ID_PNG},
                                                            {"image/bmp", AV_CODEC_ID_BMP},
                                                            {"image/tiff", AV_CODEC_ID_TIFF},
                                                            {"image/webp", AV_CODEC_ID_WEBP}};
  // The PPM decoder reads PBM and PGM too.
  if (type.starts_with("image/x-portable-")) return AV_CODEC_ID_PPM;
  return codecs.contains(type) ? std::optional(codecs.at(type)) : std::nullopt;
}

using Tags = decltype(PictureHeader::tags);

/// Returns an empty header if the file's metadata is broken.
PictureHeader header_of(std::string_view file) {
  [[maybe_unused]] static const bool thread_safe = Exiv2::XmpParser::initialize();
  PictureHeader header;
  try {
    const auto image = Exiv2::ImageFactory::open(reinterpret_cast<const std::uint8_t*>(file.data()),
                                                 std::ssize(file));
    image->readMetadata();
    for (const Exiv2::Exifdatum& tag : image->exifData()) {
      if (tag.groupName() == "Image" && tag.count() > 0)
        header.tags[tag.tagName()] = tag.toRational().first;
    }
    const auto side_px = [](std::int64_t side) {
      return std::clamp<std::int64_t>(side, 0, limits::side_px);
    };
    header.pixels = side_px(image->pixelWidth()) * side_px(image->pixelHeight());
  } catch (const std::exception&) {
    return {};
  }
  return header;
}

/// If libav cannot read this kind of TIFF, returns a description of the kind for an error message.
/// libav itself would give a blank or wrong picture, or report damage.
std::optional<std::string_view> unsupported_tiff(std::string_view file, Tags& tags) {
  // These values of the tags are from the TIFF specification and its extensions.
  enum : int {
    old_jpeg = 6,
    jpeg = 7,
    deflate = 8,
    packbits = 32773,
    old_deflate = 32946,
    lzma = 34925
  };
  constexpr int floating_point_samples = 3;
  constexpr int ycbcr_colours = 6;
  const int compression = tags["Compression"];
  if (file.substr(2, 2).find('+') != std::string_view::npos) return "a BigTIFF";
  if (tags["NewSubfileType"] % 2 == 1)
    return "a TIFF that begins with a preview, as a camera's raw file does,";
  if (tags["TileWidth"] != 0) return "a TIFF with tiles";
  if (compression == old_jpeg || compression == jpeg) return "a TIFF with JPEG compression";
  if (compression > deflate && compression != packbits && compression != old_deflate &&
      compression != lzma)
    return "a TIFF with another compression than LZW, Deflate, PackBits or LZMA";
  if (tags["SampleFormat"] == floating_point_samples) return "a TIFF with floating point";
  if (tags["BitsPerSample"] > 8 && tags["BitsPerSample"] != 16)
    return "a TIFF whose samples have neither 8 nor 16 bits";
  if (tags["PhotometricInterpretation"] > ycbcr_colours) return "a TIFF with Lab or raw colours";
  return std::nullopt;
}

/// Follows the linked list of a TIFF's image file directories, and returns the offset of each
/// page's directory as its four raw bytes. Previews after the first directory are left out. A
/// directory beyond the end of the file is listed, so that its page is reported as damaged.
std::vector<std::string> tiff_directories(std::string_view file) {
  // Reads an unsigned integer in the file's byte order, or gives 0 beyond the file's end.
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && at + size <= file.size(); ++i)
      value =
          value << 8 | static_cast<std::uint8_t>(file[at + (file[0] == 'M' ? i : size - 1 - i)]);
    return value;
  };
  constexpr std::size_t subfile_type_tag = 254;
  constexpr std::size_t most_pages = 1 << 16;
  std::vector<std::string> directories;
  std::set<std::size_t> seen{0};
  for (std::size_t link = 4; seen.size() <= most_pages && seen.insert(number(link, 4)).second;) {
    const std::size_t at = number(link, 4);
    const bool preview = number(at + 2, 2) == subfile_type_tag && number(at + 10, 4) % 2 == 1;
    if (!preview || directories.empty()) directories.emplace_back(file.substr(link, 4));
    // A directory has a 2-byte count, that many 12-byte entries, and then the next one's offset.
    link = at + 2 + 12 * number(at, 2);
  }
  return directories;
}

/// Decodes the EXIF Orientation tag, whose values run from 1 to 8.
Orientation exif_orientation(int value) {
  if (value < 1 || value > 8) return {};
  return {.transpose = value > 4, .mirror_x = value % 4 >= 2, .mirror_y = (value - 1) % 4 >= 2};
}

/// Decodes a picture and applies the user's settings. In memory, `file` must be followed by libav's
/// padding.
PictureFile::Page decode_picture(std::string_view file, AVCodecID codec, Tags tags,
                                 const CameraSettings& declared, const FramePool& pool,
                                 const std::optional<JpegDecoder>& jpeg_decoder) {
  constexpr auto none = std::string_view::npos;
  // libav would notice a cut-off PNG only after it had filled the memory for the whole picture.
  if (codec == AV_CODEC_ID_PNG && file.rfind("IEND") == none) throw Error(damaged_or_cut_off);
  auto* const bytes = reinterpret_cast<std::uint8_t*>(const_cast<char*>(file.data()));
  std::optional<std::string_view> kind;
  if (codec == AV_CODEC_ID_TIFF) kind = unsupported_tiff(file, tags);
  if (codec == AV_CODEC_ID_WEBP && file.substr(0, 4096).find("ANIM") != none)
    kind = "an animated WebP";
  if (kind) throw Error(fmt::format("{} is not supported: save it as PNG", *kind));

  // A multi-page TIFF may be large, so the packet refers to the file instead of copying it.
  const av::PacketPtr packet = av::make_packet();
  packet->data = bytes;
  packet->size = static_cast<int>(file.size());
  packet->buf = av_buffer_create(
      bytes, packet->size + AV_INPUT_BUFFER_PADDING_SIZE, [](void*, std::uint8_t*) {}, nullptr,
      AV_BUFFER_FLAG_READONLY);
  const Frame frame =
      Decoder(pool, codec, {.bit_depth = declared.bit_depth, .shared_jpeg_decoder = jpeg_decoder})
          .decode(*packet);
  const Orientation tag = exif_orientation(tags["Orientation"]);
  return {as_declared(grey_if_colourless(frame, pool), tag, declared, pool), tag};
}

std::string open_and_encode(AVCodecContext& codec, const AVFrame& picture) {
  av::check(avcodec_open2(&codec, nullptr, nullptr), "cannot compress the picture");
  const av::PacketPtr packet = av::make_packet();
  const std::span bytes = av::encode(codec, picture, *packet);
  return {bytes.begin(), bytes.end()};
}

/// Converts a frame to JPEG's colour space, which is planar YUV in full-range BT.601.
Frame as_full_range_yuv(const Frame& frame) {
  const FrameLayout& given = frame.layout();
  if (plane_count(given.format) == 3 && given.yuv_range == YuvRange::full &&
      given.yuv_matrix == YuvMatrix::bt601)
    return frame;
  FrameLayout layout = FrameLayout::packed(PixelFormat::yuv444, frame.size());
  layout.yuv_range = YuvRange::full;
  Frame yuv = pooled_frame(layout, {});
  cv::Mat mixed;
  cv::cvtColor(as_mat(to_bgr(frame)), mixed, cv::COLOR_BGR2YCrCb);
  cv::Mat planes[] = {as_mat(yuv, 0), as_mat(yuv, 2), as_mat(yuv, 1)};
  cv::split(mixed, planes);
  return yuv;
}

}  // namespace

void silence_media_logs() {
  av_log_set_level(AV_LOG_QUIET);
  Exiv2::LogMsg::setLevel(Exiv2::LogMsg::mute);
}

PictureFile::PictureFile(const std::filesystem::path& path)
    : name_(path), bytes_(read_file(path, limits::picture_file_bytes)), type_(mime_type(bytes_)) {
  if (!picture_codec(type_)) {
    refuse_unsupported_kind(bytes_, name_);
    throw Error(name_ + " is not a JPEG, PNG, BMP, TIFF, PGM/PPM or WebP picture");
  }
  bytes_.append(AV_INPUT_BUFFER_PADDING_SIZE, 0);
  content_ = {bytes_.data(), bytes_.size() - AV_INPUT_BUFFER_PADDING_SIZE};
  const bool plain_tiff = content_.starts_with("II*") || content_.starts_with({"MM\0*", 4});
  if (plain_tiff) directories_ = tiff_directories(content_);
  first_header_ = header_of(content_);
}

std::size_t PictureFile::memory_bytes() const {
  // A file without a header that Exiv2 reads is a PGM or PPM, whose pixels are not compressed.
  constexpr std::size_t usual_pixel_bytes = 3;
  return bytes_.size() + std::max(first_header_.pixels * usual_pixel_bytes, bytes_.size());
}

bool PictureFile::is_animation() const { return rangeline::is_animation(content_); }

PictureFile::Page PictureFile::read(std::size_t page, const CameraSettings& declared,
                                    const FramePool& pool,
                                    const std::optional<JpegDecoder>& jpeg_decoder) {
  // libav decodes only the directory that the TIFF's header points at, so point it at this page.
  if (!directories_.empty()) std::ranges::copy(directories_.at(page), bytes_.begin() + 4);
  return in_context(
      fmt::format("cannot read {}{}", name_, pages() > 1 ? fmt::format(", page {}", page + 1) : ""),
      [&] {
        return decode_picture(content_, *picture_codec(type_),
                              page == 0 ? first_header_.tags : header_of(content_).tags, declared,
                              pool, jpeg_decoder);
      });
}

void write_png(const Frame& frame, const std::filesystem::path& path) {
  const FrameLayout& layout = frame.layout();
  if (layout.mosaic != Mosaic::none) return write_png(to_bgr(frame), path);
  const Frame source = is_grey(layout.format) || layout.format == PixelFormat::rgb
                           ? frame
                           : av::Scaler().convert(*av::view_of(frame), PixelFormat::rgb, {});
  const av::FramePtr picture = av::view_of(source);
  cv::Mat1w samples16;
  if (layout.format == PixelFormat::grey16) {
    // PNG holds samples big-endian, and white is 65535 however many bits the camera had.
    as_mat(frame).convertTo(samples16, CV_16U, 65535.0 / ((1 << layout.grey16_bits) - 1));
    for (std::uint16_t& sample : samples16) sample = std::rotl(sample, 8);
    picture->format = AV_PIX_FMT_GRAY16BE;
    picture->data[0] = samples16.data;
    picture->linesize[0] = static_cast<int>(samples16.step);
  }
  const av::CodecPtr codec = av::make_encoder(AV_CODEC_ID_PNG, *picture);
  // Sensor noise hardly compresses: more effort costs seconds and gains a few percent.
  codec->compression_level = 1;
  av_opt_set(codec->priv_data, "pred", "sub", 0);
  write_file(path, open_and_encode(*codec, *picture));
}

std::string encode_jpeg(const Frame& frame, int quality) {
  const Frame yuv = as_full_range_yuv(frame);
  const av::FramePtr picture = av::view_of(yuv);
  const av::CodecPtr codec = av::make_encoder(AV_CODEC_ID_MJPEG, *picture);
  // libjpeg's formula turns the quality into a percentage by which the quantisation table is
  // scaled. libav takes that scale in eighths.
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  picture->quality = FF_QP2LAMBDA * std::clamp((8 * percent + 50) / 100, 1, 31);
  codec->flags |= AV_CODEC_FLAG_QSCALE;
  codec->qmin = 1;
  return open_and_encode(*codec, *picture);
}

}  // namespace rangeline
