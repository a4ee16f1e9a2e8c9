#include "tests/bench/engine/webcam_jpeg.hpp"

#include <cstdio>
#include <cstdlib>
// jpeglib.h needs <cstdio> before it.
#include <jpeglib.h>

namespace rangeline::bench {

Jpeg webcam_jpeg(const cv::Mat& bgr) {
  constexpr int quality = 80;
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  unsigned char* start = nullptr;
  unsigned long size_bytes = 0;
  jpeg_mem_dest(&jpeg, &start, &size_bytes);
  jpeg.image_width = bgr.cols;
  jpeg.image_height = bgr.rows;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_EXT_BGR;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < bgr.rows; ++y) {
    auto* row = const_cast<JSAMPLE*>(bgr.ptr(y));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes(start, std::free);
  return std::make_shared<Jpeg::element_type>(start, start + size_bytes);
}

void decode_to_bgr(const std::vector<std::uint8_t>& bytes, cv::Mat& bgr) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, bytes.data(), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg.out_color_space = JCS_EXT_BGR;
  jpeg.do_fancy_upsampling = FALSE;
  jpeg_start_decompress(&jpeg);
  bgr.create(static_cast<int>(jpeg.output_height), static_cast<int>(jpeg.output_width), CV_8UC3);
  for (int y = 0; y < bgr.rows; ++y) {
    JSAMPLE* row = bgr.ptr(y);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_decompress(&jpeg);
  jpeg_destroy_decompress(&jpeg);
}

}  // namespace rangeline::bench
