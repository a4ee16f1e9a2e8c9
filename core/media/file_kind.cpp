#include "core/media/file_kind.hpp"

#include <fmt/core.h>
#include <magic.h>

#include <memory>

#include "core/files/input_file.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// This much of a file's start is enough to identify its type.
constexpr std::size_t header_bytes = 4096;

}  // namespace

std::string mime_type(std::string_view start) {
  thread_local const std::shared_ptr<magic_set> magic = [] {
    std::shared_ptr<magic_set> opened(magic_open(MAGIC_MIME_TYPE), magic_close);
    if (!opened || magic_load(opened.get(), nullptr) != 0)
      throw Error("libmagic has no database: install libmagic-mgc");
    return opened;
  }();
  const char* const found =
      magic_buffer(magic.get(), start.data(), std::min(start.size(), header_bytes));
  return found == nullptr ? "" : found;
}

void refuse_unsupported_kind(std::string_view start, std::string_view name) {
  const auto refuse = [&](std::string_view kind, std::string_view way_out) {
    throw Error(fmt::format("{} is {}, which rangeline does not read: {}", name, kind, way_out));
  };
  if (start.starts_with("\x89MCAP") || start.starts_with("#ROSBAG") ||
      start.starts_with("SQLite format"))
    refuse("a ROS bag", "export one camera's topic as pictures or as a video");
  const std::string type = mime_type(start);
  if (type.starts_with("image/hei")) refuse("a HEIC picture", "save it as JPEG");
  if (type == "application/zip" || type == "application/x-tar") refuse("an archive", "unpack it");
  if (type == "application/pdf") refuse("a PDF", "save its pictures as JPEG or PNG");
}

bool holds_picture(const std::filesystem::path& path) {
  const std::string type = mime_type(read_file_start(path, header_bytes));
  return type.starts_with("image/x-portable-") || type == "image/jpeg" || type == "image/png" ||
         type == "image/bmp" || type == "image/tiff" || type == "image/webp";
}

bool is_animation(std::string_view start) {
  // An animated PNG has an animation control chunk before its first image data.
  if (start.starts_with("\x89PNG")) return start.find("acTL") < start.find("IDAT");
  // Look for one JPEG's end marker followed by another's start marker. That also occurs in a photo
  // with an appended preview or depth map, but a photo has an EXIF or Multi-Picture segment first.
  const std::size_t second = start.find("\xFF\xD9\xFF\xD8");
  return start.starts_with("\xFF\xD8") && second != std::string_view::npos &&
         std::min(start.find(std::string_view("Exif\0\0", 6)),
                  start.find(std::string_view("MPF\0", 4))) > second;
}

}  // namespace rangeline
