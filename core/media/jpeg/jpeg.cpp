#include "core/media/jpeg/jpeg.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <latch>
#include <mutex>
#include <thread>
#include <utility>
// jpeglib.h needs <cstdio> to be included first.
#include <jpeglib.h>
// jerror.h, which has the message codes, must follow jpeglib.h.
#include <jerror.h>

#include "core/image/pixel_format.hpp"
#include "core/media/damaged_frame.hpp"
#include "core/media/jpeg/row_demand.hpp"

namespace rangeline {
namespace {

unsigned core_count() {
  static const unsigned count = std::thread::hardware_concurrency();
  return count;
}

/// Forbids a new thread to run on the caller's core. Linux often queues it there for milliseconds
/// while another core is idle. The thread must still be running, because glibc would otherwise
/// change the caller's affinity instead.
void keep_off_this_core(std::jthread& thread) {
  cpu_set_t others;
  if (sched_getaffinity(0, sizeof others, &others) != 0) return;
  CPU_CLR(sched_getcpu(), &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
}

/// The buffer that a JPEG was decoded into.
struct JpegPixels {
  FrameLayout layout;
  FramePool::Buffer buffer;
  RowRange rows;  ///< The rows that hold pixels so far.
  bool has_trailing_data = false;
};

/// Selects which bands to decode. A band is the 8 or 16 rows that libjpeg decodes together.
struct BandChoice {
  RowRange rows;
  /// Selects the bands that do not overlap `rows`, instead of those that do.
  bool inverted = false;

  [[nodiscard]] bool includes(RowRange band) const {
    return (band.end > rows.first && band.first < rows.end) != inverted;
  }
};

/// Makes one pass over one JPEG with libjpeg. The usual kinds of YUV are written as raw planes,
/// without upsampling or colour conversion. libjpeg's fatal errors are caught with setjmp().
class JpegReader {
 public:
  JpegReader() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = jump_to_error_exit;
    errors_.emit_message = handle_warning;
    jpeg_.client_data = this;
    jpeg_create_decompress(&jpeg_);
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  /// Decodes the rows that `demand` asks for, and parses the rest of the data to check for damage.
  /// Returns nothing for a kind of JPEG that libjpeg cannot give as YUV planes, RGB or grey. Throws
  /// DamagedFrame.
  std::optional<JpegPixels> read(const Jpeg& bytes, const FramePool& pool, RowDemand& demand,
                                 bool two_threads) {
    const bool has_header = read_header(*bytes);
    const bool is_unsupported = has_header ? jpeg_.num_components != 1 && jpeg_.num_components != 3
                                           : errors_.msg_code == JERR_BAD_PRECISION ||
                                                 errors_.msg_code == JERR_SOF_UNSUPPORTED ||
                                                 errors_.msg_code == JERR_UNKNOWN_MARKER;
    if (is_unsupported) return std::nullopt;
    const Size size{static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height)};
    if (is_too_large(size)) throw DamagedFrame(too_large);
    if (!has_header || size.height == 0) throw DamagedFrame(damaged_or_cut_off);

    // libjpeg writes whole blocks, beyond the picture's edges.
    constexpr int block_px = 4 * DCTSIZE;
    const auto padded = [](int side) { return (side + block_px - 1) / block_px * block_px; };
    FrameLayout layout = FrameLayout::packed(format(), {padded(size.width), padded(size.height)});
    const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
    layout.size = size;
    if (is_yuv(layout.format) && !has_limited_range()) layout.yuv_range = YuvRange::full;
    const RowRange rows = is_yuv(layout.format) ? demand.rows_to_decode(size) : RowRange{};
    RowRange own_rows = rows;
    std::latch affinity_set(1);
    std::jthread helper;
    if (two_threads && is_worth_two_threads(layout)) {
      // Entropy-coded data can only be parsed from its start, and parsing a row takes two thirds as
      // long as turning it into pixels. The helper thread decodes the upper rows, while this thread
      // parses everything and decodes the lower rows. With the split at this row, both finish
      // together.
      own_rows.first =
          padded((2 * size.height + 3 * (rows.first + std::min(rows.end, size.height))) / 8);
      helper = std::jthread([&, upper = RowRange{rows.first, std::min(own_rows.first, rows.end)}] {
        affinity_set.wait();
        JpegReader().read_down_to(*bytes, layout, upper, buffer.bytes.data());
      });
      keep_off_this_core(helper);
      affinity_set.count_down();
      own_rows.first = std::max(own_rows.first, rows.first);
    }
    const bool is_intact = attempt([&] {
      read_rows(layout, {own_rows}, size.height, buffer.bytes.data());
      jpeg_finish_decompress(&jpeg_);
    });
    if (!is_intact) throw DamagedFrame(damaged_or_cut_off);
    return JpegPixels{layout, buffer, rows, has_trailing_data_};
  }

  /// Fills in the rows that read() left out. It does not write to the others, which another thread
  /// may be reading. It cannot fail, since read() has parsed all of the data.
  void read_other_rows(const Jpeg& bytes, const JpegPixels& pixels) {
    if (!read_header(*bytes)) return;
    attempt([&] {
      read_rows(pixels.layout, {pixels.rows, true}, pixels.layout.size.height,
                pixels.buffer.bytes.data());
    });
  }

 private:
  bool read_header(const std::vector<std::uint8_t>& bytes) {
    return attempt([&] {
      jpeg_mem_src(&jpeg_, bytes.data(), bytes.size());
      jpeg_save_markers(&jpeg_, JPEG_COM, 16);
      jpeg_read_header(&jpeg_, TRUE);
    });
  }

  /// Returns whether a second thread would save time. It cannot on a small or progressive JPEG.
  bool is_worth_two_threads(const FrameLayout& layout) {
    constexpr int least_px = 640 * 480;
    return is_yuv(layout.format) && jpeg_has_multiple_scans(&jpeg_) == FALSE &&
           layout.size.width * layout.size.height >= least_px && core_count() > 1;
  }

  /// Decodes `rows` on the helper thread, and stops after them. Errors are ignored, because read()
  /// parses the same data and reports them.
  void read_down_to(const std::vector<std::uint8_t>& bytes, const FrameLayout& layout,
                    RowRange rows, std::uint8_t* pixels) {
    if (read_header(bytes)) attempt([&] { read_rows(layout, {rows}, rows.end, pixels); });
  }

  /// Runs `calls`, and returns false if libjpeg fails in them. A failure leaves by longjmp(), so
  /// `calls` must have no objects with destructors.
  template <typename Calls>
  bool attempt(const Calls& calls) {
    if (setjmp(error_exit_) != 0) return false;
    calls();
    return true;
  }

  [[noreturn]] static void jump_to_error_exit(j_common_ptr jpeg) {
    std::longjmp(static_cast<JpegReader*>(jpeg->client_data)->error_exit_, 1);
  }

  /// Handles libjpeg's warnings. libjpeg conceals most damage and only warns of it, so a warning
  /// about the compressed data is made an error unless it is known to be harmless.
  static void handle_warning(j_common_ptr common, int level) {
    JpegReader& self = *static_cast<JpegReader*>(common->client_data);
    const jpeg_decompress_struct& jpeg = self.jpeg_;
    const int code = self.errors_.msg_code;
    // Ignore trace messages, and warnings about the headers or the scan's parameters.
    if (level >= 0 || jpeg.input_scan_number == 0 || code == JWRN_NOT_SEQUENTIAL) return;
    if (code == JWRN_EXTRANEOUS_DATA) {
      // libjpeg has skipped `count` bytes. A single zero or a run of equal bytes is only padding.
      const std::uint8_t* const end = jpeg.src->next_input_byte;
      const int count = self.errors_.msg_parm.i[0];
      self.has_trailing_data_ |=
          std::count(end - count, end, end[-1]) < count || (count == 1 && end[-1] != 0);
    } else if (code != JWRN_JPEG_EOF || jpeg.progressive_mode != 0) {
      // A missing end marker alone is harmless in a baseline JPEG: if pixel data is missing too,
      // libjpeg gives another warning.
      jump_to_error_exit(common);
    }
  }

  /// Returns the planar format that matches the JPEG's chroma subsampling, or RGB if none does.
  [[nodiscard]] PixelFormat format() const {
    if (jpeg_.num_components == 1) return PixelFormat::grey8;
    const jpeg_component_info* const planes = jpeg_.comp_info;
    const auto chroma_is = [&](int across, int down) {
      return std::all_of(planes + 1, planes + 3, [&](const jpeg_component_info& chroma) {
        return across * chroma.h_samp_factor == planes->h_samp_factor &&
               down * chroma.v_samp_factor == planes->v_samp_factor;
      });
    };
    if (jpeg_.jpeg_color_space != JCS_YCbCr || planes->h_samp_factor == 3 ||
        planes->v_samp_factor == 3)
      return PixelFormat::rgb;
    if (chroma_is(1, 1)) return PixelFormat::yuv444;
    if (chroma_is(2, 1)) return PixelFormat::yuv422;
    return chroma_is(2, 2) ? PixelFormat::yuv420 : PixelFormat::rgb;
  }

  /// Returns whether the JPEG has the comment with which FFmpeg marks limited-range YUV.
  [[nodiscard]] bool has_limited_range() const {
    for (const auto* comment = jpeg_.marker_list; comment != nullptr; comment = comment->next) {
      const std::string_view text(reinterpret_cast<const char*>(comment->data),
                                  comment->data_length);
      if (text.starts_with("CS=ITU601")) return true;
    }
    return false;
  }

  /// Parses the JPEG down to `end_row`, and writes the `wanted` bands to `pixels`. Grey and RGB
  /// pictures have all of their rows written.
  void read_rows(const FrameLayout& layout, BandChoice wanted, int end_row, std::uint8_t* pixels) {
    const auto row = [&](std::size_t plane, std::size_t y) {
      return pixels + layout.planes.at(plane).offset_bytes +
             y * layout.planes.at(plane).stride_bytes;
    };
    jpeg_.raw_data_out = is_yuv(layout.format) ? TRUE : FALSE;
    jpeg_start_decompress(&jpeg_);
    for (std::size_t band = 0;
         std::cmp_less(jpeg_.output_scanline, std::min(end_row, layout.size.height)); ++band) {
      JSAMPROW rows[3][MAX_SAMP_FACTOR * DCTSIZE];
      JSAMPARRAY planes[] = {rows[0], rows[1], rows[2]};
      if (jpeg_.raw_data_out == FALSE) {
        rows[0][0] = row(0, band);
        jpeg_read_scanlines(&jpeg_, rows[0], 1);
        continue;
      }
      const auto top = static_cast<int>(jpeg_.output_scanline);
      const int band_rows = jpeg_.max_v_samp_factor * DCTSIZE;
      for (std::size_t plane = 0; plane < 3; ++plane) {
        // Clearing this flag skips the inverse DCT. jpeg_skip_scanlines() cannot be used instead:
        // it does not work with raw planes, and does not parse the data to its end.
        jpeg_.comp_info[plane].component_needed =
            wanted.includes({top, top + band_rows}) ? TRUE : FALSE;
        const int count = jpeg_.comp_info[plane].v_samp_factor * DCTSIZE;
        for (int y = 0; y < count; ++y) rows[plane][y] = row(plane, band * count + y);
      }
      jpeg_read_raw_data(&jpeg_, planes, band_rows);
    }
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf error_exit_{};
  bool has_trailing_data_ = false;
};

/// Decodes the remaining rows of a JPEG when they are first asked for, and tells the RowDemand
/// which rows are being read.
class DeferredJpegRows final : public DeferredRows {
 public:
  DeferredJpegRows(Jpeg jpeg, JpegPixels pixels, std::shared_ptr<RowDemand> demand)
      : jpeg_(std::move(jpeg)), pixels_(std::move(pixels)), demand_(std::move(demand)) {}

  void provide(RowRange rows) override {
    const Size size = pixels_.layout.size;
    const RowRange inside{std::max(rows.first, 0), std::min(rows.end, size.height)};
    std::call_once(noted_first_, [&] { demand_->note_first_read(); });
    if (inside.covers({0, size.height})) {
      std::call_once(noted_whole_, [&] { demand_->note_whole_read(); });
    } else {
      demand_->note_partial_read(size, rows);
    }
    if (!pixels_.rows.covers(inside))
      std::call_once(completed_, [&] { JpegReader().read_other_rows(jpeg_, pixels_); });
  }

  [[nodiscard]] RowRange first_rows() const override { return pixels_.rows; }

 private:
  const Jpeg jpeg_;
  const JpegPixels pixels_;
  const std::shared_ptr<RowDemand> demand_;
  std::once_flag noted_first_;
  std::once_flag noted_whole_;
  std::once_flag completed_;
};

}  // namespace

JpegDecoder::JpegDecoder(FramePool pool)
    : pool_(std::move(pool)), demand_(std::make_shared<RowDemand>()) {}

PendingJpeg JpegDecoder::start(Jpeg jpeg, Decoding how) const {
  const auto decode = [jpeg, pool = pool_, demand = demand_, how]() -> std::optional<DecodedJpeg> {
    const auto pixels = JpegReader().read(jpeg, pool, *demand, how == Decoding::on_two_cores);
    if (!pixels) return std::nullopt;
    return DecodedJpeg{deferred_frame(pixels->layout, pixels->buffer.bytes,
                                      std::make_shared<DeferredJpegRows>(jpeg, *pixels, demand)),
                       pixels->has_trailing_data};
  };
  const auto launch = how == Decoding::on_worker ? std::launch::async : std::launch::deferred;
  return {std::move(jpeg), std::async(launch, decode)};
}

std::size_t jpeg_workers() {
  // One worker more than there are cores keeps all cores busy while the oldest frame is awaited.
  // Each worker holds a frame in memory, hence the limit.
  constexpr unsigned most_workers = 8;
  return std::min(core_count() + 1, most_workers);
}

}  // namespace rangeline
