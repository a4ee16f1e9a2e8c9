#include "core/media/jpeg/rgba_jpeg.hpp"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
// jpeglib.h needs <cstdio> to be included first.
#include <jpeglib.h>

#include "rangeline/error.hpp"

namespace rangeline {
namespace {

constexpr int rgba_channels = 4;

/// Encodes one picture with libjpeg, whose fatal errors are caught with setjmp().
class JpegWriter {
 public:
  JpegWriter() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr jpeg) {
      std::longjmp(static_cast<JpegWriter*>(jpeg->client_data)->error_exit_, 1);
    };
    jpeg_.client_data = this;
    jpeg_create_compress(&jpeg_);
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() {
    // Only this call makes `bytes_` follow a buffer that libjpeg has enlarged.
    if (jpeg_.dest) jpeg_.dest->term_destination(&jpeg_);
    jpeg_destroy_compress(&jpeg_);
    std::free(bytes_);
  }

  std::string write(const std::uint8_t* rgba, Size size, int quality) {
    if (setjmp(error_exit_) != 0) throw Error("cannot encode the picture as a JPEG");
    jpeg_mem_dest(&jpeg_, &bytes_, &byte_count_);
    jpeg_.image_width = size.width;
    jpeg_.image_height = size.height;
    jpeg_.input_components = rgba_channels;
    jpeg_.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, quality, TRUE);
    jpeg_start_compress(&jpeg_, TRUE);
    const std::size_t row_bytes = std::size_t{rgba_channels} * jpeg_.image_width;
    while (jpeg_.next_scanline < jpeg_.image_height) {
      auto* row = const_cast<JSAMPLE*>(rgba + jpeg_.next_scanline * row_bytes);
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_compress(&jpeg_);
    return {reinterpret_cast<const char*>(bytes_), byte_count_};
  }

 private:
  jpeg_compress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf error_exit_{};
  unsigned char* bytes_ = nullptr;
  unsigned long byte_count_ = 0;
};

}  // namespace

std::string encode_rgba_jpeg(std::span<const std::uint8_t> rgba, Size size, int quality) {
  if (rgba.size() != std::size_t{rgba_channels} * size.width * size.height)
    throw Error("the picture's pixels do not match its size");
  return JpegWriter().write(rgba.data(), size, quality);
}

}  // namespace rangeline
