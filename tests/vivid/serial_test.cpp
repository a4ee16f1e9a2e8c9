// Tests the laser's serial switch on the kernel's driver for a 16550 UART. Only boot.sh runs these
// tests, in a virtual machine.

#include <gtest/gtest.h>

#include <csignal>

#include "core/base/text.hpp"
#include "core/sources/strobe/laser_wire.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/program.hpp"

namespace rangeline::testing {
namespace {

/// Returns whether the driver reports this modem signal, such as "DTR", as raised on /dev/ttyS1.
bool is_raised(std::string_view signal) {
  const std::string ports = Process({"cat", "/proc/tty/driver/serial"}).wait().out;
  for (const std::string_view port : split(ports, '\n')) {
    if (port.starts_with("1: uart:16550A")) return port.find(signal) != std::string_view::npos;
  }
  throw std::runtime_error("run './run test camera' instead");
}

std::vector<std::string> scan_with(const std::string& switching) {
  return {rangeline_program,
          "scan",
          "0",
          "--size",
          "320x180",
          "--fps",
          "5",
          "--lines",
          "columns",
          "--strobe",
          "serial:/dev/ttyS1:" + switching};
}

TEST(SerialPort, DtrAndRtsFollowTheSwitchAndFallWithIt) {
  for (const auto& [signal, name] :
       {std::pair(SerialLine::Signal::dtr, "DTR"), {SerialLine::Signal::rts, "RTS"}}) {
    ASSERT_FALSE(is_raised(name));
    {
      const auto wire =
          SerialPorts().open_wire(SerialLine{.device = "/dev/ttyS1", .signal = signal});
      EXPECT_FALSE(is_raised(name));
      for (const bool on : {true, false, true}) {
        EXPECT_EQ(wire->set(on), 0);
        EXPECT_EQ(is_raised(name), on) << name;
      }
    }
    EXPECT_FALSE(is_raised(name)) << "closed while it was on";
  }
}

TEST(SerialPort, NotEvenSigkillLeavesDtrRaised) {
  ASSERT_FALSE(is_raised("DTR"));
  Process scan(scan_with("dtr"));
  ASSERT_TRUE(scan.await_output("is not blinking", "err"));
  bool caught_on = false;
  for (int tries = 0; tries < 200 && !caught_on; ++tries) {
    scan.signal(SIGCONT);
    if (!is_raised("DTR")) continue;
    scan.pause();
    caught_on = is_raised("DTR");
  }
  ASSERT_TRUE(caught_on);
  scan.signal(SIGKILL);
  scan.wait();
  EXPECT_TRUE(eventually([] { return !is_raised("DTR"); }));
}

TEST(SerialPort, TextsArriveWholeAndTheLastIsOff) {
  ASSERT_FALSE(is_raised("DTR"));
  Process scan(scan_with("M71 T1:M70 T1"));
  ASSERT_TRUE(scan.await_output("is not blinking", "err"));
  EXPECT_TRUE(mentions(
      error_of([] { SerialPorts().open_wire(SerialLine{.device = "/dev/ttyS1"}); }), {"is busy"}));
  scan.signal(SIGTERM);
  EXPECT_EQ(scan.wait().status, 0);
  const std::string received = content_of("/results/serial-port");
  EXPECT_TRUE(received.starts_with("M70 T1\nM71 T1\n")) << received;
  EXPECT_TRUE(received.ends_with("\nM70 T1\n")) << received;
}

}  // namespace
}  // namespace rangeline::testing
