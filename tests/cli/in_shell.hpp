#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "core/files/descriptor.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {

/// A fixture that runs the program from a shell, in a temporary folder that holds stripe.ppm and
/// rig.yaml. With that rig, the stripe in the picture is 1 m away.
class InShell : public ::testing::Test {
 protected:
  static constexpr Size size{160, 120};

  /// Returns the command that runs a script in the folder, with `rangeline` on its PATH.
  [[nodiscard]] std::vector<std::string> shell(const std::string& script) const {
    return {"bash", "-c", "cd \"$0\" && PATH=" RANGELINE_BINARY_DIR ":$PATH && " + script,
            folder.path()};
  }
  [[nodiscard]] Outcome run(const std::string& script) const {
    return Process(shell(script)).wait();
  }

  /// Makes a named pipe in the folder, and opens it for both reading and writing.
  [[nodiscard]] Descriptor make_pipe(const std::string& name) const {
    ::mkfifo((folder / name).c_str(), 0600);
    return Descriptor(::open((folder / name).c_str(), O_RDWR | O_CLOEXEC));
  }

  /// Starts a thread that sends JPEGs of the stripe into a pipe, as a live camera would. Two
  /// pictures with different noise alternate. With `frozen`, the same picture is repeated.
  [[nodiscard]] std::jthread start_camera(const Descriptor& into, bool frozen = false) const {
    ffmpeg(folder, "-loop 1 -i stripe.ppm -vf noise=alls=6:allf=t -frames:v 2 -q:v 3 live%d.jpg");
    ::fcntl(into.get(), F_SETFL, O_NONBLOCK);
    return std::jthread([&, frozen](const std::stop_token& stop) {
      for (int i = 0; !stop.stop_requested(); ++i) {
        const std::string jpeg =
            content_of(folder / (frozen || i % 2 == 0 ? "live1.jpg" : "live2.jpg"));
        int waiting = 0;
        ::ioctl(into.get(), FIONREAD, &waiting);
        // Skip the frame if the pipe is filling up, so that no JPEG is written only in part.
        if (waiting < 16'000) std::ignore = ::write(into.get(), jpeg.data(), jpeg.size());
        // This gives about 50 frames a second.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    });
  }

  TempFolder folder;
  std::string stripe = folder.write("stripe.ppm", ppm_of(size, red_stripe(40)));
  std::string rig =
      folder.write("rig.yaml",
                   "image_width: 160\nimage_height: 120\nangular: {baseline_m: 0.1, zero_px: "
                   "60, nearer_is: up, fits: [{rad_per_px: 0.005, offset_rad: 0}]}");
};

}  // namespace rangeline::testing
