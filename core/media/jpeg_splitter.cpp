#include "core/media/jpeg_splitter.hpp"

#include <string_view>

namespace rangeline {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view start_marker = "\xFF\xD8";
constexpr std::string_view end_marker = "\xFF\xD9";
constexpr std::size_t npos = std::string_view::npos;

/// Returns the offset just after the first JPEG's end marker, or npos if there is no such marker.
std::size_t end_of_first_jpeg(std::string_view bytes) {
  const auto byte = [&](std::size_t i) -> std::size_t {
    return static_cast<unsigned char>(bytes[i]);
  };
  // Skip the header segments by their lengths, since a thumbnail in one has its own end marker. The
  // compressed data that follows them cannot contain a false marker.
  std::size_t at = start_marker.size();
  while (at + 4 <= bytes.size() && byte(at) == 0xFF && byte(at + 1) >= 0xC0 &&
         bytes.substr(at, 2) != end_marker)
    at += byte(at + 1) == 0xFF ? 1 : 2 + (byte(at + 2) << 8 | byte(at + 3));
  const std::size_t end = bytes.find(end_marker, at);
  return end == npos ? npos : end + end_marker.size();
}

/// Returns whether the bytes after a JPEG are a damaged frame rather than padding. Cameras pad with
/// zeros, with text, or with the tail of an older frame. A damaged frame has a start-of-scan
/// header, or else an end marker after more than half the size of the neighbouring frame.
bool is_damaged_frame(std::string_view bytes, std::size_t neighbour_bytes) {
  const bool has_scan_header =
      bytes.find("\xFF\xDA\x00\x0C\x03"sv) != npos || bytes.find("\xFF\xDA\x00\x08\x01"sv) != npos;
  const std::size_t end = bytes.find(end_marker);
  return has_scan_header || (end != npos && 2 * end > neighbour_bytes);
}

}  // namespace

int JpegSplitter::read(AVFormatContext& input, AVPacket& packet) {
  if (rest_->size > 0) {
    av_packet_move_ref(&packet, rest_.get());
  } else if (const int code = av_read_frame(&input, &packet); code < 0) {
    return code;
  }
  if (input.iformat->name != "mjpeg"sv && input.iformat->name != "jpeg_pipe"sv) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  const std::size_t end = end_of_first_jpeg(bytes);
  if (end == npos || !is_damaged_frame(bytes.substr(end), end)) return 0;
  if (const int code = av_packet_ref(rest_.get(), &packet); code < 0) return code;
  packet.size = static_cast<int>(end);
  rest_->data += end;
  rest_->size -= packet.size;
  return 0;
}

}  // namespace rangeline
