#include "tests/bench/engine/read_once.hpp"

namespace rangeline::bench {
namespace {

/// On a CPU, each work-item reads one contiguous block. On a GPU, the work-items' reads are
/// interleaved so that they coalesce.
constexpr const char* read_once_source = R"(
__kernel void read_once(__global const uint4* frame, __global uint* sums, int count,
                        int interleaved) {
  const int item = get_global_id(0), items = get_global_size(0);
  const int share = (count + items - 1) / items;
  uint4 sum = 0;
  if (interleaved) {
    for (int i = item; i < count; i += items) sum += frame[i];
  } else {
    for (int i = item * share; i < min(count, (item + 1) * share); ++i) sum += frame[i];
  }
  sums[item] = sum.x + sum.y + sum.z + sum.w;
})";

Launch::Grid read_once_grid(const Device& device) {
  return device.shape == WorkShape::wide ? Launch::Grid{64, 1, 1} : Launch::Grid{1 << 17, 1, 256};
}

Device with_read_once_kernel(Device device) {
  device.program = build_program(device.context, device.device, read_once_source, "");
  return device;
}

}  // namespace

ReadOnce::ReadOnce(const Device& device, std::size_t frame_bytes)
    : device_(with_read_once_kernel(device)),
      queue_(device.context, device.device),
      uploaded_(scratch_buffer<cl_uchar>(device, frame_bytes)),
      sums_(scratch_buffer<cl_uint>(device, read_once_grid(device).columns)),
      result_(device.pool.acquire(sizeof(cl_uint))),
      launch_(device_, "read_once", read_once_grid(device), uploaded_, sums_,
              static_cast<cl_int>(frame_bytes / sizeof(cl_uint4)),
              cl_int{device.shape == WorkShape::narrow}) {}

void ReadOnce::read(const Frame& frame) {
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
