#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rangeline {

/// A picture's size in pixels.
struct Size {
  int width = 0;
  int height = 0;
  friend bool operator==(const Size&, const Size&) = default;
};

/// The pixel formats that the detector reads without a conversion. `yuv420`, `yuv422` and `yuv444`
/// have three planes, `nv12` has two, and the rest have one. `grey16` is in the host's byte order.
enum class PixelFormat { bgr, rgb, grey8, grey16, yuyv, uyvy, nv12, yuv420, yuv422, yuv444 };
/// The standard by which a YUV format converts to RGB.
enum class YuvMatrix { bt601, bt709 };
/// Whether luma spans 16 to 235, as in most video, or 0 to 255, as in JPEG.
enum class YuvRange { limited, full };
/// The Bayer pattern of a raw sensor: the colours of the top left 2x2 pixels, row by row.
enum class Mosaic { none, rggb, grbg, gbrg, bggr };

/// Where a plane lies in a frame's bytes.
struct Plane {
  std::size_t offset_bytes = 0;  ///< From the start of the frame's bytes to the first row.
  std::size_t stride_bytes = 0;  ///< From the start of one row to the start of the next.
  friend bool operator==(const Plane&, const Plane&) = default;
};

/// Describes how a frame's pixels are stored. If a side of the frame is odd, the size of a
/// subsampled chroma plane is rounded up.
struct FrameLayout {
  PixelFormat format = PixelFormat::bgr;
  Size size;
  std::array<Plane, 3> planes{};
  YuvMatrix yuv_matrix = YuvMatrix::bt601;
  YuvRange yuv_range = YuvRange::limited;
  int grey16_bits = 16;          ///< How many of the low bits of `grey16` are in use.
  Mosaic mosaic = Mosaic::none;  ///< Marks a `grey8` or `grey16` frame as raw Bayer data.

  /// Returns the layout in which the planes follow each other without gaps. `stride_bytes` is the
  /// first plane's stride, from which the chroma planes' strides follow as they do in V4L2. A
  /// stride of 0 means that rows have no padding.
  static FrameLayout packed(PixelFormat format, Size size, std::size_t stride_bytes = 0);

  /// Returns the number of bytes from the start of the buffer to the end of the last pixel.
  [[nodiscard]] std::size_t size_bytes() const;

  friend bool operator==(const FrameLayout&, const FrameLayout&) = default;
};

/// A reason why a frame cannot be trusted to show the scene as it is now. In the scan of such a
/// frame, every point has the status `no_laser`.
enum class FrameFault : std::uint8_t {
  none,
  frozen,        ///< The source has repeated this picture, byte for byte, for over a second.
  missing,       ///< No new frame came in time, so the source repeats the previous frame.
  not_blinking,  ///< A strobed laser has stopped blinking, so any new light is not the laser's.
};

/// Where a rig was in a fixed frame of reference, such as a robot's odometry frame. It is the pose
/// of the frame that Rig::mounting counts from: a robot's base, or an arm's flange. If the rig has
/// no mounting, it is the pose of the camera's optical frame.
struct Pose {
  std::array<double, 3> position_m{};
  std::array<double, 4> quaternion{0, 0, 0, 1};  ///< x, y, z and w, of unit length.
  friend bool operator==(const Pose&, const Pose&) = default;
};

/// Which frame this is, and when and where it was taken.
struct Stamp {
  std::int64_t sequence = 0;          ///< Counts from 0. Dropped frames leave gaps.
  std::chrono::microseconds time{0};  ///< The time since the source's first frame.
  /// The time of capture since 1970, or zero if the source does not know it.
  std::chrono::microseconds unix_time{0};
  /// When the picture first reached this machine. `age` is measured from this moment.
  std::chrono::steady_clock::time_point arrival;
  /// How old a live frame was when its scan was ready. Recordings store this value.
  std::optional<std::chrono::microseconds> age;
  bool live = false;  ///< The frame is from a camera or a stream, so its scan gets an `age`.
  FrameFault fault = FrameFault::none;
  /// A Pipeline sets this from its poses, or you may set it yourself before ranging the frame.
  std::optional<Pose> pose;
};

struct FrameOrigin;

/// A picture, in the pixel format in which it arrived. Copies are cheap and share the pixels.
///
/// A frame from open_source() also carries a strobe's dark frame, and a recording's rig and
/// background. A Ranger uses these automatically.
class Frame {
 public:
  /// Wraps `bytes` without copying them. The bytes must stay unchanged while the frame or a copy of
  /// it is in use, and `owner`, if given, is kept alive for that long. Throws Error if the layout
  /// does not fit the bytes.
  Frame(const FrameLayout& layout, std::span<const std::uint8_t> bytes,
        std::shared_ptr<const void> owner = nullptr);

  [[nodiscard]] const FrameLayout& layout() const { return layout_; }
  [[nodiscard]] Size size() const { return layout_.size; }
  [[nodiscard]] std::span<const std::uint8_t> bytes() const;

  Stamp stamp;
  /// The JPEG that a live frame was decoded from, or null. A recording stores these bytes instead
  /// of compressing the frame again.
  std::shared_ptr<const std::vector<std::uint8_t>> jpeg;

 private:
  friend struct FrameInternals;

  FrameLayout layout_;
  std::span<const std::uint8_t> bytes_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<const FrameOrigin> origin_;
};

/// A frame in which only one of a rig's lasers is on.
struct Turn {
  std::string laser;  ///< That laser's name.
  Frame frame;
};

/// The input for one scan: a frame with the laser on and, optionally, one with the laser off.
struct Shot {
  Shot(Frame lit_frame, std::optional<Frame> dark_frame = std::nullopt)
      : lit(std::move(lit_frame)), dark(std::move(dark_frame)) {}

  Frame lit;  ///< The frame with the laser on. The scan takes its stamp from this frame.
  std::optional<Frame> dark;  ///< The frame with the laser off: the same size, in any format.
  /// The exposure time, if the source knows it.
  std::optional<std::chrono::microseconds> exposure;
  /// If a rig's lasers are switched in turn, this has a frame for each, and `lit` is a copy of one
  /// of those frames. It is empty if all the lasers are on in `lit`.
  std::vector<Turn> turns;
};

/// Recycles page-aligned frame buffers. Copies share one pool; all calls are thread-safe.
/// Ranger::pool() gives a pool whose buffers reach the device fastest.
class FramePool {
 public:
  /// Memory that returns to the pool when the last copy of `owner` is destroyed. A buffer may
  /// outlive its pool. Fill `bytes`, then make a `Frame(layout, bytes, owner)`.
  struct Buffer {
    std::span<std::uint8_t> bytes;
    std::shared_ptr<void> owner;
  };
  class FreeList;

  FramePool();  ///< Makes a pool of ordinary heap memory.
  explicit FramePool(std::shared_ptr<FreeList> buffers);

  /// Returns an idle buffer, or allocates a new one. It never waits for a buffer to be returned.
  [[nodiscard]] Buffer acquire(std::size_t size_bytes) const;
  /// Returns whether a frame's pixels lie in one of this pool's buffers.
  [[nodiscard]] bool holds(const Frame& frame) const;

 private:
  std::shared_ptr<FreeList> buffers_;
};

}  // namespace rangeline
