#include "core/ranging/background.hpp"

#include "core/compute/launch.hpp"
#include "core/ranging/kernel_params.hpp"

namespace rangeline {

Background::Background(const Device& device, const Frame& frame)
    : size(frame.size()),
      pixels(scratch_buffer<cl_uint>(device, static_cast<std::size_t>(size.width) * size.height)) {
  const kernel::Params params{.pixels = kernel_pixels(frame.layout())};
  const cl::Buffer setup = constant_buffer(device, std::span(&params, 1));
  const cl::Buffer bytes = constant_buffer(device, frame.bytes());
  const cl::CommandQueue queue(device.context, device.device);
  Launch(device, "keep_background", {size.width, size.height, 64}, setup, bytes, pixels)
      .enqueue(queue);
  queue.finish();
}

}  // namespace rangeline
