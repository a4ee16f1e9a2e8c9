#include <fcntl.h>
#include <fmt/format.h>
#include <linux/gpio.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <filesystem>

#include "core/files/descriptor.hpp"
#include "core/sources/strobe/laser_wire.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

Descriptor open_chip(const std::string& path) {
  std::error_code error;
  const std::filesystem::path node = std::filesystem::canonical(path, error);
  // Check the name first, since merely opening another kind of device can have side effects.
  if (error || !node.string().starts_with("/dev/gpiochip"))
    throw Error(path +
                ": no such GPIO chip. 'gpiodetect' lists the chips; a container needs --device "
                "/dev/gpiochip0.");
  Descriptor chip(::open(node.c_str(), O_RDWR | O_CLOEXEC));
  if (chip) return chip;
  if (errno != EACCES && errno != EPERM)
    throw Error(fmt::format("cannot open {}: {}.", path, errno_text(errno)));
  throw Error(path +
              ": permission denied. Join the group that owns it, as with 'sudo usermod -aG gpio "
              "$USER', then log in again.");
}

/// Claims the line as an output, which starts low.
Descriptor request_output(const GpioLine& line) {
  const Descriptor chip = open_chip(line.chip);
  gpio_v2_line_request request{};
  request.offsets[0] = line.line;
  request.num_lines = 1;
  request.config.flags = GPIO_V2_LINE_FLAG_OUTPUT;
  std::ranges::copy("rangeline", request.consumer);
  if (::ioctl(chip.get(), GPIO_V2_GET_LINE_IOCTL, &request) == 0) return Descriptor(request.fd);
  throw Error(fmt::format(
      "cannot take line {} of {}: {}. 'gpioinfo' lists the lines and their users.", line.line,
      line.chip, errno == EINVAL ? "there is no such line" : errno_text(errno)));
}

/// Switches a laser with a GPIO line. It calls the kernel's GPIO interface (version 2, from Linux
/// 5.10) directly, because LaserWire needs the line's file descriptor and libgpiod 1 hides it.
class GpioWire final : public LaserWire {
 public:
  explicit GpioWire(const GpioLine& line) : output_(request_output(line)) {}

  int set(bool on) noexcept override {
    gpio_v2_line_values values{.bits = on ? 1U : 0U, .mask = 1};
    return ::ioctl(output_.get(), GPIO_V2_LINE_SET_VALUES_IOCTL, &values) == 0 ? 0 : errno;
  }
  [[nodiscard]] int descriptor() const override { return output_.get(); }

 private:
  Descriptor output_;
};

}  // namespace

std::unique_ptr<LaserWire> open_wire(const GpioLine& line) {
  return std::make_unique<GpioWire>(line);
}

}  // namespace rangeline
