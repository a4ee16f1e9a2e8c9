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
// These need <cstdio>, and each other in this order.
#include <jpeglib.h>
// Codes of messages.
#include <jerror.h>

#include "core/image/pixel_format.hpp"
#include "core/media/damaged_frame.hpp"
#include "core/media/jpeg/row_demand.hpp"

namespace rangeline {
namespace {

unsigned cores() {
  static const unsigned count = std::thread::hardware_concurrency();
  return count;
}

/// Linux often queues a new thread behind the one that made it, for milliseconds, while another
/// core sleeps. The thread must not have ended: glibc would then move the caller.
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
  bool has_leftovers = false;
};

/// Chooses among the bands of 8 or 16 rows in which libjpeg decodes.
struct BandChoice {
  RowRange rows;
  bool inverted =
      false;  ///< Chooses the bands that do not overlap `rows`, instead of those that do.

  [[nodiscard]] bool includes(RowRange band) const {
    return (band.end > rows.first && band.first < rows.end) != inverted;
  }
};

class JpegReader {
 public:
  JpegReader() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = give_up;
    errors_.emit_message = judge_warning;
    jpeg_.client_data = this;
    jpeg_create_decompress(&jpeg_);
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  /// Returns nothing for a kind of JPEG that libjpeg cannot give as planes, RGB or grey.
  std::optional<JpegPixels> read(const Jpeg& bytes, const FramePool& pool, RowDemand& demand,
                                 bool hurried) {
    const bool has_header = read_header(*bytes);
    const bool exotic = has_header ? jpeg_.num_components != 1 && jpeg_.num_components != 3
                                   : errors_.msg_code == JERR_BAD_PRECISION ||
                                         errors_.msg_code == JERR_SOF_UNSUPPORTED ||
                                         errors_.msg_code == JERR_UNKNOWN_MARKER;
    if (exotic) return std::nullopt;
    const Size size{static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height)};
    if (is_too_large(size)) throw DamagedFrame(too_large);
    if (!has_header || size.height == 0) throw DamagedFrame(damaged_or_cut_off);

    // libjpeg writes whole blocks, beyond the picture's edges.
    constexpr int block_px = 4 * DCTSIZE;
    const auto padded = [](int side) { return (side + block_px - 1) / block_px * block_px; };
    FrameLayout layout = FrameLayout::packed(format(), {padded(size.width), padded(size.height)});
    const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
    layout.size = size;
    if (is_yuv(layout.format) && !has_video_range()) layout.yuv_range = YuvRange::full;
    const RowRange rows = is_yuv(layout.format) ? demand.rows_to_decode(size) : RowRange{};
    RowRange own = rows;
    std::latch placed(1);
    std::jthread helper;
    if (hurried && is_worth_sharing(layout)) {
      // Data can only be read from the start, which takes two thirds as long as to make pixels of
      // it. Split at this row, both threads are done together.
      own.first =
          padded((2 * size.height + 3 * (rows.first + std::min(rows.end, size.height))) / 8);
      helper = std::jthread([&, upper = RowRange{rows.first, std::min(own.first, rows.end)}] {
        placed.wait();
        JpegReader().read_down_to(*bytes, layout, upper, buffer.bytes.data());
      });
      keep_off_this_core(helper);
      placed.count_down();
      own.first = std::max(own.first, rows.first);
    }
    const bool is_sound = attempt([&] {
      read_rows(layout, {own}, size.height, buffer.bytes.data());
      jpeg_finish_decompress(&jpeg_);
    });
    if (!is_sound) throw DamagedFrame(damaged_or_cut_off);
    return JpegPixels{layout, buffer, rows, has_leftovers_};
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

  bool is_worth_sharing(const FrameLayout& layout) {
    constexpr int least_px = 640 * 480;
    return is_yuv(layout.format) && jpeg_has_multiple_scans(&jpeg_) == FALSE &&
           layout.size.width * layout.size.height >= least_px && cores() > 1;
  }

  /// Damage is left to the reader that goes on to the end, which meets it too.
  void read_down_to(const std::vector<std::uint8_t>& bytes, const FrameLayout& layout,
                    RowRange rows, std::uint8_t* pixels) {
    if (read_header(bytes)) attempt([&] { read_rows(layout, {rows}, rows.end, pixels); });
  }

  /// False if libjpeg fails. It then jumps out of `calls`, which must hold nothing to destroy.
  template <typename Calls>
  bool attempt(const Calls& calls) {
    if (setjmp(way_out_) != 0) return false;
    calls();
    return true;
  }

  [[noreturn]] static void give_up(j_common_ptr jpeg) {
    std::longjmp(static_cast<JpegReader*>(jpeg->client_data)->way_out_, 1);
  }

  /// libjpeg paints over most damage, and only warns.
  static void judge_warning(j_common_ptr common, int level) {
    JpegReader& self = *static_cast<JpegReader*>(common->client_data);
    const jpeg_decompress_struct& jpeg = self.jpeg_;
    const int code = self.errors_.msg_code;
    if (level >= 0 || jpeg.input_scan_number == 0 || code == JWRN_NOT_SEQUENTIAL) return;
    if (code == JWRN_EXTRANEOUS_DATA) {
      const std::uint8_t* const end = jpeg.src->next_input_byte;
      const int count = self.errors_.msg_parm.i[0];
      self.has_leftovers_ |=
          std::count(end - count, end, end[-1]) < count || (count == 1 && end[-1] != 0);
    } else if (code != JWRN_JPEG_EOF || jpeg.progressive_mode != 0) {
      // A picture that lacks more than its end mark runs out of data, which is another warning.
      give_up(common);
    }
  }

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

  /// As FFmpeg marks it.
  [[nodiscard]] bool has_video_range() const {
    for (const auto* comment = jpeg_.marker_list; comment != nullptr; comment = comment->next) {
      const std::string_view text(reinterpret_cast<const char*>(comment->data),
                                  comment->data_length);
      if (text.starts_with("CS=ITU601")) return true;
    }
    return false;
  }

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
        // This spares the inverse transform. jpeg_skip_scanlines() does not serve planes, and
        // does not read to the end.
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
  std::jmp_buf way_out_{};
  bool has_leftovers_ = false;
};

/// Decodes the rest of a JPEG's rows when they are first asked for, and reports each kind of read.
class DeferredJpegRows final : public DeferredRows {
 public:
  DeferredJpegRows(Jpeg jpeg, JpegPixels pixels, std::shared_ptr<RowDemand> demand)
      : jpeg_(std::move(jpeg)), pixels_(std::move(pixels)), demand_(std::move(demand)) {}

  void provide(RowRange rows) override {
    const Size size = pixels_.layout.size;
    const RowRange inside{std::max(rows.first, 0), std::min(rows.end, size.height)};
    if (inside.covers({0, size.height})) {
      std::call_once(noted_, [&] { demand_->note_whole_read(); });
    } else {
      demand_->note_partial_read(size, rows);
    }
    if (!pixels_.rows.covers(inside))
      std::call_once(completed_, [&] { JpegReader().read_other_rows(jpeg_, pixels_); });
  }

 private:
  const Jpeg jpeg_;
  const JpegPixels pixels_;
  const std::shared_ptr<RowDemand> demand_;
  std::once_flag noted_;
  std::once_flag completed_;
};

}  // namespace

JpegDecoder::JpegDecoder(FramePool pool)
    : pool_(std::move(pool)), demand_(std::make_shared<RowDemand>()) {}

PendingJpeg JpegDecoder::start(Jpeg jpeg, Decoding how) const {
  const auto decode = [jpeg, pool = pool_, demand = demand_, how]() -> std::optional<DecodedJpeg> {
    const auto pixels = JpegReader().read(jpeg, pool, *demand, how == Decoding::hurried);
    if (!pixels) return std::nullopt;
    return DecodedJpeg{deferred_frame(pixels->layout, pixels->buffer.bytes,
                                      std::make_shared<DeferredJpegRows>(jpeg, *pixels, demand)),
                       pixels->has_leftovers};
  };
  const auto launch = how == Decoding::on_worker ? std::launch::async : std::launch::deferred;
  return {std::move(jpeg), std::async(launch, decode)};
}

std::size_t jpeg_workers() {
  // Each holds a frame. One more than there are cores keeps them busy while the oldest is awaited.
  constexpr unsigned most = 8;
  return std::min(cores() + 1, most);
}

}  // namespace rangeline
