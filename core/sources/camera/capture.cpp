#include "core/sources/camera/capture.hpp"

#include <fmt/format.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <cerrno>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"

namespace rangeline::v4l2 {
namespace {

/// With one buffer the driver must skip every other frame. With four, it loses none if the capture
/// thread wakes late. They add no latency, since each is emptied as soon as it is full.
constexpr std::uint32_t wanted_buffers = 4;

/// A v4l2_buffer for either the single-planar or the multi-planar API. One plane is enough, because
/// every format that rangeline reads is contiguous in memory.
struct BufferQuery {
  explicit BufferQuery(const Device& device, std::uint32_t index = 0)
      : multiplanar(device.multiplanar()) {
    buffer.index = index;
    buffer.type = device.buffer_type();
    buffer.memory = V4L2_MEMORY_MMAP;
    if (multiplanar) {
      buffer.m.planes = &plane;
      buffer.length = 1;
    }
  }
  BufferQuery(const BufferQuery&) = delete;
  BufferQuery& operator=(const BufferQuery&) = delete;

  [[nodiscard]] std::span<const std::uint8_t> map(DeviceFile& file) const {
    return multiplanar ? file.map(plane.m.mem_offset, plane.length)
                       : file.map(buffer.m.offset, buffer.length);
  }

  [[nodiscard]] std::span<const std::uint8_t> filled(std::span<const std::uint8_t> memory) const {
    const std::size_t end =
        std::min<std::size_t>(multiplanar ? plane.bytesused : buffer.bytesused, memory.size());
    return memory.first(end).subspan(std::min<std::size_t>(plane.data_offset, end));
  }

  bool multiplanar;
  v4l2_buffer buffer{};
  v4l2_plane plane{};
};

/// Returns the driver's timestamp if it is on the monotonic clock and plausible, and otherwise
/// `arrival`.
Clock::time_point time_taken(const v4l2_buffer& buffer, Clock::time_point arrival) {
  using std::chrono::microseconds;
  using std::chrono::seconds;
  constexpr seconds largest_plausible_offset(10);
  const seconds whole_seconds(buffer.timestamp.tv_sec);
  const auto now = std::chrono::duration_cast<seconds>(arrival.time_since_epoch());
  const bool monotonic =
      (buffer.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK) == V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC;
  if (!monotonic || std::chrono::abs(whole_seconds - now) > largest_plausible_offset)
    return arrival;
  return Clock::time_point(whole_seconds + microseconds(buffer.timestamp.tv_usec));
}

}  // namespace

Capture::Capture(Device device, const CameraSettings& wanted, FramePool pool)
    : device_(std::move(device)), active_mode_(set_mode(device_, wanted)), pool_(std::move(pool)) {
  v4l2_requestbuffers request{
      .count = wanted_buffers, .type = device_.buffer_type(), .memory = V4L2_MEMORY_MMAP};
  device_.require(VIDIOC_REQBUFS, request, "get buffers");
  for (std::uint32_t index = 0; index < request.count; ++index) {
    BufferQuery query(device_, index);
    device_.require(VIDIOC_QUERYBUF, query.buffer, "get buffers");
    try {
      buffers_.push_back(query.map(device_.file()));
    } catch (const std::system_error& error) {
      device_.fail(error.code().value(), "map its buffers");
    }
    device_.require(VIDIOC_QBUF, query.buffer, "queue a buffer");
  }
}

void Capture::start() {
  std::uint32_t type = device_.buffer_type();
  device_.require(VIDIOC_STREAMON, type, "start " + to_text(mode()));
}

std::optional<CapturedBuffer> Capture::grab(std::chrono::milliseconds timeout) {
  if (!device_.file().poll(timeout)) return std::nullopt;
  BufferQuery query(device_);
  const int error = device_.attempt(VIDIOC_DQBUF, query.buffer);
  if (error == EAGAIN) return std::nullopt;
  if (error != 0) device_.fail(error, "take a frame");

  CapturedBuffer captured{.sequence = query.buffer.sequence, .arrival = Clock::now()};
  captured.taken = time_taken(query.buffer, captured.arrival);
  if ((query.buffer.flags & V4L2_BUF_FLAG_ERROR) != 0) {
    captured.damage = "the driver marked it as corrupt";
  } else {
    copy_picture(query.filled(buffers_.at(query.buffer.index)), captured);
  }
  device_.require(VIDIOC_QBUF, query.buffer, "queue a buffer");
  return captured;
}

void Capture::copy_picture(std::span<const std::uint8_t> bytes, CapturedBuffer& captured) const {
  if (!active_mode_.layout) {
    captured.picture =
        std::make_shared<const std::vector<std::uint8_t>>(bytes.begin(), bytes.end());
    return;
  }
  const std::size_t needed = active_mode_.layout->size_bytes();
  if (bytes.size() < needed) {
    captured.damage = fmt::format("it has {} of its {} bytes", bytes.size(), needed);
    return;
  }
  captured.picture = active_mode_.first_field ? one_field(Frame(*active_mode_.layout, bytes),
                                                          *active_mode_.first_field, pool_)
                                              : pooled_frame(*active_mode_.layout, pool_, bytes);
}

}  // namespace rangeline::v4l2
