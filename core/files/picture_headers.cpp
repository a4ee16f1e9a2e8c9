#include "core/files/picture_headers.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace rangeline {
namespace {

using namespace std::string_view_literals;
using Bytes = std::string_view;

constexpr Bytes exif_label = "Exif\0\0"sv;

/// As much of the stretch as there is.
Bytes stretch(Bytes bytes, std::size_t at, std::size_t size = Bytes::npos) {
  return bytes.substr(std::min(at, bytes.size()), size);
}

/// An unsigned number; bytes beyond the end are left out.
std::size_t number_at(Bytes bytes, std::size_t at, std::size_t size, std::endian order) {
  const Bytes digits = stretch(bytes, at, size);
  std::size_t number = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const char digit = digits[order == std::endian::big ? i : digits.size() - 1 - i];
    number = number << 8 | static_cast<unsigned char>(digit);
  }
  return number;
}

struct JpegParts {
  Bytes exif;
  Bytes scans;  ///< From the first start of scan on, so without the EXIF thumbnail.
};

JpegParts split_jpeg(Bytes file) {
  JpegParts parts;
  for (std::size_t at = file.find('\xFF', 2); at < file.size(); at = file.find('\xFF', at)) {
    const Bytes marker = stretch(file, at + 1, 1);
    if (marker == "\xDA") return {parts.exif, file.substr(at)};
    if (marker == "\xFF" || marker == "\0"sv) {  // Padding.
      ++at;
      continue;
    }
    const std::size_t length = number_at(file, at + 2, 2, std::endian::big);
    const Bytes body = stretch(stretch(file, at + 2, length), 2);
    if (marker == "\xE1" && body.starts_with(exif_label) && parts.exif.empty()) parts.exif = body;
    at += 2 + length;
  }
  return parts;
}

Bytes png_exif(Bytes file) {
  for (std::size_t at = 8; at < file.size();) {
    const std::size_t length = number_at(file, at, 4, std::endian::big);
    if (stretch(file, at + 4, 4) == "eXIf") return stretch(file, at + 8, length);
    at += 12 + length;
  }
  return {};
}

Bytes webp_chunk(Bytes file, Bytes name) {
  for (std::size_t at = 12; at < file.size();) {
    const std::size_t length = number_at(file, at + 4, 4, std::endian::little);
    if (stretch(file, at, 4) == name) return stretch(file, at + 8, length);
    at += 8 + length + length % 2;
  }
  return {};
}

/// The first value of a tag in a TIFF file's first directory; 0 if it is not there.
std::size_t tiff_value(Bytes tiff, std::size_t tag) {
  constexpr std::size_t entry_bytes = 12;
  const std::endian order = tiff.starts_with("MM") ? std::endian::big : std::endian::little;
  const std::size_t directory = number_at(tiff, 4, 4, order);
  const std::size_t entries = number_at(tiff, directory, 2, order);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t entry = directory + 2 + i * entry_bytes;
    if (number_at(tiff, entry, 2, order) != tag) continue;
    const std::size_t value_bytes = number_at(tiff, entry + 2, 2, order) == 4 ? 4 : 2;
    // Values that do not fit into their entry lie where it points.
    const bool fit = number_at(tiff, entry + 4, 4, order) <= 4 / value_bytes;
    return number_at(tiff, fit ? entry + 8 : number_at(tiff, entry + 8, 4, order), value_bytes,
                     order);
  }
  return 0;
}

/// EXIF data is a TIFF file.
Orientation tiff_orientation(Bytes tiff) {
  constexpr std::size_t orientation_tag = 274;
  constexpr std::array<Orientation, 8> by_value{{{false, false, false},
                                                 {false, true, false},
                                                 {false, true, true},
                                                 {false, false, true},
                                                 {true, false, false},
                                                 {true, true, false},
                                                 {true, true, true},
                                                 {true, false, true}}};
  if (tiff.starts_with(exif_label)) tiff.remove_prefix(exif_label.size());
  const std::size_t value = tiff_value(tiff, orientation_tag);
  return value >= 1 && value <= by_value.size() ? by_value.at(value - 1) : Orientation{};
}

bool is_big_tiff(Bytes file) { return file.starts_with("II+\0"sv) || file.starts_with("MM\0+"sv); }

bool is_among(std::size_t value, std::initializer_list<std::size_t> values) {
  return std::ranges::count(values, value) > 0;
}

std::optional<std::string_view> unsupported_tiff(Bytes file) {
  if (is_big_tiff(file)) return "a BigTIFF";
  const bool is_preview = tiff_value(file, 254) % 2 == 1;
  const std::size_t bits = tiff_value(file, 258);
  const std::size_t compression = tiff_value(file, 259);
  const std::size_t colour_space = tiff_value(file, 262);
  const std::size_t tile_width = tiff_value(file, 322);
  const bool is_floating_point = tiff_value(file, 339) == 3;
  if (is_preview) return "a TIFF that begins with a preview, as a camera's raw file does,";
  if (tile_width != 0) return "a TIFF with tiles";
  if (is_among(compression, {6, 7})) return "a TIFF with JPEG compression";
  if (compression > 8 && !is_among(compression, {32773, 32946, 34925})) {
    return "a TIFF with another compression than LZW, Deflate, PackBits or LZMA";
  }
  if (is_floating_point) return "a TIFF with floating point";
  if (bits > 8 && bits != 16) return "a TIFF whose samples have neither 8 nor 16 bits";
  if (colour_space > 6) return "a TIFF with Lab or raw colours";
  return std::nullopt;
}

bool is_pnm(Bytes file) {
  return file.size() > 3 && file[0] == 'P' && file[1] >= '1' && file[1] <= '6' &&
         " \t\r\n"sv.find(file[2]) != Bytes::npos;
}

/// Two letters could begin any text, so the length of the header that follows must fit too.
bool is_bmp(Bytes file) {
  const std::size_t header_bytes = number_at(file, 14, 4, std::endian::little);
  return file.starts_with("BM") && header_bytes >= 12 && header_bytes <= 124;
}

}  // namespace

std::optional<PictureFormat> picture_format(std::string_view file) {
  if (file.starts_with("\xFF\xD8\xFF")) return PictureFormat::jpeg;
  if (file.starts_with("\x89PNG")) return PictureFormat::png;
  if (file.starts_with("II*\0"sv) || file.starts_with("MM\0*"sv) || is_big_tiff(file)) {
    return PictureFormat::tiff;
  }
  if (file.starts_with("RIFF") && stretch(file, 8, 4) == "WEBP") return PictureFormat::webp;
  if (is_bmp(file)) return PictureFormat::bmp;
  if (is_pnm(file)) return PictureFormat::pnm;
  return std::nullopt;
}

Orientation exif_orientation(std::string_view file) {
  const auto format = picture_format(file);
  if (format == PictureFormat::jpeg) return tiff_orientation(split_jpeg(file).exif);
  if (format == PictureFormat::png) return tiff_orientation(png_exif(file));
  if (format == PictureFormat::webp) return tiff_orientation(webp_chunk(file, "EXIF"));
  if (format == PictureFormat::tiff) return tiff_orientation(file);
  return {};
}

std::optional<std::string_view> unsupported_kind(std::string_view file) {
  const auto format = picture_format(file);
  if (format == PictureFormat::tiff) return unsupported_tiff(file);
  if (format == PictureFormat::webp && !webp_chunk(file, "ANIM").empty()) return "an animated WebP";
  return std::nullopt;
}

bool jpeg_is_whole(std::string_view file) {
  return split_jpeg(file).scans.find("\xFF\xD9") != Bytes::npos;
}

}  // namespace rangeline
