#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "core/media/convert.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {

/// Stops libav and Exiv2 from logging to standard error. This affects the whole process, so
/// programs call it and the library does not.
void silence_media_logs();

/// What a picture file's header says about one page.
struct PictureHeader {
  /// Maps the name of each EXIF or TIFF tag of the main image to its first value.
  std::map<std::string, int> tags;
  std::size_t pixels = 0;  ///< 0 if it is not known.
};

/// A still picture's file, held in memory. Its format is identified by its content, not by its
/// extension. Error messages include the file's name.
class PictureFile {
 public:
  struct Page {
    /// A JPEG stays planar YUV, and a picture without any colour becomes grey. The user's settings
    /// have been applied by as_declared().
    Frame frame;
    Orientation tag;  ///< The file's EXIF orientation.
  };

  explicit PictureFile(const std::filesystem::path& path);
  PictureFile(const PictureFile&) = delete;
  PictureFile& operator=(const PictureFile&) = delete;

  /// Only a TIFF can have more than one page.
  [[nodiscard]] std::size_t pages() const { return std::max<std::size_t>(directories_.size(), 1); }
  [[nodiscard]] bool is_animation() const;
  [[nodiscard]] bool is_jpeg() const { return type_ == "image/jpeg"; }
  /// Estimates the memory for the file and its decoded first page.
  [[nodiscard]] std::size_t memory_bytes() const;

  /// Decodes a page, counted from 0. Throws Error if it is damaged, cut off or of an unsupported
  /// kind. Pass the same `jpeg_decoder`, made with `pool`, for all pictures of a source.
  Page read(std::size_t page, const CameraSettings& declared, const FramePool& pool,
            const std::optional<JpegDecoder>& jpeg_decoder = std::nullopt);

 private:
  std::string name_;
  std::string bytes_;         ///< The file, followed by the padding that libav needs.
  std::string_view content_;  ///< The file without that padding.
  std::string type_;          ///< Its MIME type.
  /// For each page of a TIFF, the offset of its image file directory, as four bytes in the file's
  /// own byte order.
  std::vector<std::string> directories_;
  PictureHeader first_header_;
};

/// Decodes a file's first picture.
inline Frame read_picture(const std::filesystem::path& path, const FramePool& pool = {},
                          const CameraSettings& declared = {}) {
  return PictureFile(path).read(0, declared, pool).frame;
}

/// Writes a frame of any format as a PNG, atomically. Grey stays grey, of 8 or 16 bits, and all
/// other formats become RGB.
void write_png(const Frame& frame, const std::filesystem::path& path);

/// Returns the bytes of a JPEG of the frame, at a `quality` from 1 to 100. Planar YUV in full-range
/// BT.601 keeps its subsampling, as in a webcam's JPEGs. Other formats are converted to 4:4:4.
std::string encode_jpeg(const Frame& frame, int quality);

}  // namespace rangeline
