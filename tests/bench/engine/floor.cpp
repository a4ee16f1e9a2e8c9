#include "tests/bench/engine/floor.hpp"

namespace rangeline::bench {
namespace {

/// A CPU's work-item reads one stretch; a GPU's work-items take turns along the frame.
constexpr const char* read_once = R"(
__kernel void read_once(__global const uint4* frame, __global uint* sums, int count, int in_turns) {
  const int item = get_global_id(0), items = get_global_size(0);
  const int share = (count + items - 1) / items;
  uint4 sum = 0;
  if (in_turns) {
    for (int i = item; i < count; i += items) sum += frame[i];
  } else {
    for (int i = item * share; i < min(count, (item + 1) * share); ++i) sum += frame[i];
  }
  sums[item] = sum.x + sum.y + sum.z + sum.w;
})";

Launch::Grid floor_grid(const Device& device) {
  return device.shape == WorkShape::wide ? Launch::Grid{64, 1, 1} : Launch::Grid{1 << 17, 1, 256};
}

Device with_floor_kernel(Device device) {
  device.program = build_program(device.context, device.device, read_once, "");
  return device;
}

}  // namespace

Floor::Floor(const Device& device, std::size_t frame_bytes)
    : device_(with_floor_kernel(device)),
      queue_(device.context, device.device),
      uploaded_(scratch_buffer<cl_uchar>(device, frame_bytes)),
      sums_(scratch_buffer<cl_uint>(device, floor_grid(device).columns)),
      result_(device.pool.acquire(sizeof(cl_uint))),
      launch_(device_, "read_once", floor_grid(device), uploaded_, sums_,
              static_cast<cl_int>(frame_bytes / sizeof(cl_uint4)),
              cl_int{device.shape == WorkShape::narrow}) {}

void Floor::read(const Frame& frame) {
  const auto bytes = frame.bytes();
  const cl::Buffer buffer = device_.shares_host_memory ? shared_buffer(device_, bytes) : uploaded_;
  if (!device_.shares_host_memory)
    queue_.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes.size(), bytes.data());
  launch_.set_argument(0, buffer);
  launch_.enqueue(queue_);
  queue_.enqueueReadBuffer(sums_, CL_FALSE, 0, result_.bytes.size(), result_.bytes.data());
  queue_.finish();
}

}  // namespace rangeline::bench
