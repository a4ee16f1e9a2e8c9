#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>

#include <algorithm>
#include <filesystem>

#include "core/files/descriptor.hpp"
#include "core/sources/strobe/gcode.hpp"
#include "core/sources/strobe/laser_wire.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

struct SerialPorts::Port {
  SerialLine first_line;
  Descriptor descriptor;
  bool answers = false;        ///< Each text must be answered with "ok".
  bool missed_answer = false;  ///< The last one was not answered at all.
};

namespace {

/// Returns whether a device may be a serial port, judging by sysfs where that lists it. The device
/// is not opened, since that has side effects on some other kinds of device.
bool may_be_a_port(const struct stat& node) {
  std::error_code unlisted;
  const auto kind = std::filesystem::read_symlink(
      fmt::format("/sys/dev/char/{}:{}/subsystem", major(node.st_rdev), minor(node.st_rdev)),
      unlisted);
  return S_ISCHR(node.st_mode) && (unlisted || kind.filename() == "tty");
}

/// Opens and locks a serial port, or throws an Error that says what to do.
Descriptor open_port(const std::string& device) {
  struct stat node {};
  const bool exists = ::stat(device.c_str(), &node) == 0;
  const auto no_port = [&] {
    return Error(device + " is not a serial port, such as /dev/ttyUSB0 or /dev/ttyACM0.");
  };
  if (exists && !may_be_a_port(node)) throw no_port();
  Descriptor port(::open(device.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  if (!port && errno == ENOENT)
    throw Error(device +
                ": no such serial port. Plug it in; 'ls /dev/serial/by-id' lists the ports.");
  if (!port && (errno == EACCES || errno == EPERM)) {
    throw Error(device +
                ": permission denied. Join the group 'dialout' with 'sudo usermod -aG dialout "
                "$USER', then log in again.");
  }
  if (port ? !port.try_lock() : errno == EBUSY)
    throw Error(fmt::format("{0} is busy. Close the program that uses it; 'fuser -v {0}' names it.",
                            device));
  if (!port) throw Error(fmt::format("cannot open {}: {}.", device, errno_text(errno)));
  // The user's own terminal is a tty too, but is not a laser's switch.
  if (::isatty(port.get()) == 0 || ::tcgetsid(port.get()) == ::getsid(0)) throw no_port();
  return port;
}

/// Opens a port, and sets it to the line's rate and to pass bytes unchanged.
Descriptor open_raw_port(const SerialLine& line) {
  Descriptor port = open_port(line.device);
  termios mode{};
  ::tcgetattr(port.get(), &mode);
  ::cfmakeraw(&mode);
  // With HUPCL, the kernel lowers DTR and RTS when the port closes, however the program ends.
  mode.c_cflag = (mode.c_cflag | CLOCAL | HUPCL) & ~CRTSCTS;
  if (::cfsetspeed(&mode, line.baud) != 0 || ::tcsetattr(port.get(), TCSANOW, &mode) != 0)
    throw Error(fmt::format("{} does not take {} baud.", line.device, line.baud));
  return port;
}

/// Waits until the controller is ready. Opening the port resets an Arduino, which then ignores its
/// input for up to two seconds. It is ready once it sends a greeting or answers the first OFF. Some
/// controllers never send anything, hence the timeout.
void await_controller(const Descriptor& port) {
  constexpr int longest_reset_ms = 2500;
  pollfd answer{.fd = port.get(), .events = POLLIN};
  ::poll(&answer, 1, longest_reset_ms);
}

/// Whether two paths lead to the same device, as a link in /dev/serial/by-id and its target do.
bool is_same_device(const std::string& a, const std::string& b) {
  struct stat node_a {};
  struct stat node_b {};
  return ::stat(a.c_str(), &node_a) == 0 && ::stat(b.c_str(), &node_b) == 0 &&
         node_a.st_dev == node_b.st_dev && node_a.st_ino == node_b.st_ino;
}

/// Switches a laser with a serial port's DTR or RTS line, or by sending texts to a controller.
class SerialWire final : public LaserWire {
 public:
  SerialWire(SerialLine line, std::shared_ptr<SerialPorts::Port> port)
      : line_(std::move(line)), port_(std::move(port)) {
    const int error = set(false);
    if (error == 0) return;
    throw Error(line_.signal == SerialLine::Signal::text
                    ? fmt::format("cannot write to {}: {}.", line_.device, describe({error}))
                    : line_.device +
                          " has no DTR or RTS line. Use a USB serial adapter, or switch by texts: "
                          "serial:DEVICE:ON_TEXT:OFF_TEXT.");
  }

  int set(bool on) noexcept override {
    if (line_.signal == SerialLine::Signal::text) return send(on ? line_.on_text : line_.off_text);
    const int bit = line_.signal == SerialLine::Signal::dtr ? TIOCM_DTR : TIOCM_RTS;
    return ::ioctl(descriptor(), on ? TIOCMBIS : TIOCMBIC, &bit) == 0 ? 0 : errno;
  }

  int flush() noexcept override {
    constexpr int step_ms = 2;
    constexpr int longest_ms = 1000;
    for (int waited_ms = 0; waited_ms < longest_ms; waited_ms += step_ms) {
      int unsent_bytes = 0;
      if (::ioctl(descriptor(), TIOCOUTQ, &unsent_bytes) != 0) return errno;
      if (unsent_bytes == 0) return 0;
      ::poll(nullptr, 0, step_ms);
    }
    return ETIMEDOUT;
  }

  [[nodiscard]] int descriptor() const override { return port_->descriptor.get(); }

 private:
  [[nodiscard]] int send(std::string_view text) const {
    if (!port_->answers) {
      ::tcflush(descriptor(), TCIFLUSH);  // Discard the controller's unread answers.
      return write_to_port(descriptor(), text);
    }
    // A controller that has fallen silent may still obey, so the next OFF is not held up for long.
    constexpr std::chrono::milliseconds short_timeout(100);
    const int earlier_error = read_unasked_lines(descriptor()).error;
    if (const int error = write_to_port(descriptor(), text)) return error;
    const int error =
        await_answer(descriptor(), port_->missed_answer ? short_timeout : gcode_answer_timeout)
            .error;
    port_->missed_answer = error == ETIMEDOUT;
    return earlier_error != 0 ? earlier_error : error;
  }

  SerialLine line_;
  std::shared_ptr<SerialPorts::Port> port_;
};

}  // namespace

std::unique_ptr<LaserWire> SerialPorts::open_wire(const SerialLine& line) {
  const auto shared = std::ranges::find_if(ports_, [&](const std::shared_ptr<Port>& port) {
    return is_same_device(port->first_line.device, line.device);
  });
  if (shared != ports_.end()) {
    if ((*shared)->first_line.baud != line.baud) {
      throw Error(fmt::format("two lasers share {}, at {} and at {} baud. Give both the same rate.",
                              line.device, (*shared)->first_line.baud, line.baud));
    }
    return std::make_unique<SerialWire>(line, *shared);
  }
  const auto& port = ports_.emplace_back(std::make_shared<Port>(Port{line, open_raw_port(line)}));
  auto wire = std::make_unique<SerialWire>(line, port);
  if (line.signal == SerialLine::Signal::text) await_controller(port->descriptor);
  return wire;
}

std::shared_ptr<const Descriptor> SerialPorts::open_answering_port(const SerialLine& line) {
  const auto& port = ports_.emplace_back(std::make_shared<Port>(
      Port{.first_line = line, .descriptor = open_raw_port(line), .answers = true}));
  return {port, &port->descriptor};
}

}  // namespace rangeline
