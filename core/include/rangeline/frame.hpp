#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace rangeline {

/// A picture's size in pixels.
struct Size {
  int width = 0;
  int height = 0;
  friend bool operator==(const Size&, const Size&) = default;
};

/// The formats that the kernels read as they are. `yuv420`, `yuv422` and `yuv444` have three
/// planes, `nv12` has two, and the rest have one. `grey16` is in the host's byte order.
enum class PixelFormat { bgr, rgb, grey8, grey16, yuyv, uyvy, nv12, yuv420, yuv422, yuv444 };
enum class YuvMatrix { bt601, bt709 };
enum class YuvRange { limited, full };
/// The colours of the top left 2x2 pixels of a raw Bayer sensor, by rows.
enum class Mosaic { none, rggb, grbg, gbrg, bggr };

/// Where a plane lies in a frame's bytes.
struct Plane {
  std::size_t offset_bytes = 0;
  std::size_t stride_bytes = 0;
  friend bool operator==(const Plane&, const Plane&) = default;
};

/// How to read a frame's bytes. Subsampled planes round odd sizes up.
struct FrameLayout {
  PixelFormat format = PixelFormat::bgr;
  Size size;
  std::array<Plane, 3> planes{};
  YuvMatrix yuv_matrix = YuvMatrix::bt601;
  YuvRange yuv_range = YuvRange::limited;
  int grey16_bits = 16;          ///< How many of the low bits of `grey16` are in use.
  Mosaic mosaic = Mosaic::none;  ///< Makes `grey8` or `grey16` a picture in colour.

  /// Planes one after the other. A stride of 0 means rows without padding; otherwise it is the
  /// first plane's, and the chroma planes' strides follow from it as they do in V4L2.
  static FrameLayout packed(PixelFormat format, Size size, std::size_t stride_bytes = 0);

  /// The bytes from the start of the buffer to the end of the last pixel.
  [[nodiscard]] std::size_t size_bytes() const;

  friend bool operator==(const FrameLayout&, const FrameLayout&) = default;
};

/// Why a frame says nothing about the present. The scan of a frame with a fault has no points.
enum class FrameFault : std::uint8_t {
  none,
  frozen,        ///< The source has repeated this picture, byte for byte, for over a second.
  missing,       ///< No new frame has come in time, so the source gives the previous one again.
  not_blinking,  ///< A strobed laser has stopped blinking, so whatever is new is something else.
};

/// Which frame this is, and when it was taken.
struct Stamp {
  std::int64_t sequence = 0;          ///< From 0; dropped frames leave gaps.
  std::chrono::microseconds time{0};  ///< Since the source's first frame.
  /// Capture time since 1970, or zero where the source does not know it.
  std::chrono::microseconds unix_time{0};
  /// When the picture first reached this machine: a result's age counts from here.
  std::chrono::steady_clock::time_point arrival;
  /// How old a live frame was when its scan was ready. A recording keeps it.
  std::optional<std::chrono::microseconds> age;
  bool live = false;  ///< It comes from a camera or a stream, so its scan is given an `age`.
  FrameFault fault = FrameFault::none;
};

struct FrameOrigin;

/// Pixels in the format that they arrived in. Copies are cheap and share the pixels.
///
/// A frame from open_source() also remembers what its source knew of it: a strobe's dark frame, and
/// a recording's rig and background. Ranger uses those without being told.
class Frame {
 public:
  /// Wraps `bytes` without copying. They must stay unchanged while the frame is in use; `owner`,
  /// if given, is kept alive that long. Throws Error if the layout does not fit the bytes.
  Frame(const FrameLayout& layout, std::span<const std::uint8_t> bytes,
        std::shared_ptr<const void> owner = nullptr);

  [[nodiscard]] const FrameLayout& layout() const { return layout_; }
  [[nodiscard]] Size size() const { return layout_.size; }
  [[nodiscard]] std::span<const std::uint8_t> bytes() const;

  Stamp stamp;
  /// The JPEG that a live frame was decoded from, so that a recording can keep it as it came.
  std::shared_ptr<const std::vector<std::uint8_t>> jpeg;

 private:
  friend struct FrameInternals;

  FrameLayout layout_;
  std::span<const std::uint8_t> bytes_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<const FrameOrigin> origin_;
};

/// What one scan is made from. A lone frame is the simplest shot.
struct Shot {
  Shot(Frame lit_frame, std::optional<Frame> dark_frame = std::nullopt)
      : lit(std::move(lit_frame)), dark(std::move(dark_frame)) {}

  Frame lit;                  ///< Its stamp is the scan's.
  std::optional<Frame> dark;  ///< With the laser off: of the same size, in any format.
  std::optional<std::chrono::microseconds> exposure;  ///< Where the source knows it.
};

/// Recycles page-aligned frame buffers. Copies share one pool; all calls are thread-safe.
/// Ranger::pool() gives a pool whose buffers reach the device fastest.
class FramePool {
 public:
  /// Memory that returns to the pool when the last copy of `owner` is gone. It may outlive the
  /// pool. Fill `bytes`, then make a `Frame(layout, bytes, owner)`.
  struct Buffer {
    std::span<std::uint8_t> bytes;
    std::shared_ptr<void> owner;
  };
  class FreeList;

  FramePool();  ///< Ordinary memory.
  explicit FramePool(std::shared_ptr<FreeList> buffers);

  /// Never blocks: the pool grows to the number of buffers that are in use at once.
  [[nodiscard]] Buffer acquire(std::size_t size_bytes) const;

 private:
  std::shared_ptr<FreeList> buffers_;
};

}  // namespace rangeline
