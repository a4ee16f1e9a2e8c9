// rangeline-live-bench [SECONDS]: measures whether the pipeline keeps up with a camera, and how old
// its results are. A thread stands in for the camera and, like a real one, delivers frames on time
// whether or not they are read. Each scan is also written as CSV.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.hpp"
#include "core/sinks/outputs.hpp"
#include "core/startup/pocl_environment.hpp"
#include "tests/bench/live/simulated_camera.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

/// Returns whether no frame was lost and 99% of the results came within a frame time.
bool run_case(const CameraMode& mode, bool record, double seconds) {
  SimulatedCamera camera(mode, 16);
  const TempFolder folder;
  std::filesystem::create_symlink("/dev/null", folder / "scan.csv");
  const Warn print = [](const std::string& message) { fmt::print("  {}\n", message); };
  Outputs outputs(print, print, print);
  OutputOptions chosen{.files = {folder / "scan.csv"}};
  if (record) chosen.recording = folder / "take.mkv";
  outputs.open(chosen, camera.pipeline.source().info(), {});

  // The first frame is not timed, because it makes the device compile its kernels.
  camera.kernel.send({camera.payload(0)});
  camera.pipeline.next();

  const auto frames = static_cast<std::int64_t>(seconds * mode.frames_per_s);
  const std::chrono::duration<double, std::milli> frame_time(1000 / mode.frames_per_s);
  std::jthread hardware([&] {
    const Clock::time_point start = Clock::now();
    for (std::int64_t frame = 0; frame < frames; ++frame) {
      std::this_thread::sleep_until(start + frame * frame_time);
      camera.kernel.expose({camera.payload(frame)});
    }
    std::this_thread::sleep_for(10 * frame_time);
    camera.pipeline.stop();
  });

  std::vector<double> ages_ms;
  while (const std::optional<Result> result = camera.pipeline.next()) {
    const std::chrono::duration<double, std::milli> age =
        Clock::now() - result->shot.lit.stamp.arrival;
    ages_ms.push_back(age.count());
    outputs.write(*result);
  }
  const std::int64_t lost = outputs.recording().value_or(OutputStatus{}).frames_lost;

  std::ranges::sort(ages_ms);
  const double p99_ms = ages_ms.at(ages_ms.size() * 99 / 100);
  const std::int64_t dropped = frames - std::ssize(ages_ms);
  const Statistics statistics = camera.pipeline.statistics();
  fmt::print("{} ({} kB a frame) on {}\n", to_text(mode), camera.payload(0).size() / 1000,
             camera.pipeline.device_name());
  fmt::print("  {} frames, {} dropped; the stripe on {}% of the lines\n", frames, dropped,
             100 * statistics.points / statistics.lines);
  fmt::print("  arrival to scan: median {:.1f} ms, 99th percentile {:.1f} ms, worst {:.1f} ms\n",
             ages_ms[ages_ms.size() / 2], p99_ms, ages_ms.back());
  outputs.finish();
  return dropped == 0 && p99_ms < frame_time.count() && lost == 0 && !outputs.failed();
}

}  // namespace
}  // namespace rangeline::testing

int main(int argc, char** argv) {
  rangeline::set_pocl_environment();
  using rangeline::testing::run_case;
  try {
    const double seconds =
        argc > 1 ? static_cast<double>(rangeline::parse_integer(argv[1], 1, 3600)) : 10;
    const bool mjpeg = run_case({"mjpeg", {1920, 1080}, 60}, false, seconds);
    const bool yuyv = run_case({"yuyv", {1920, 1080}, 30}, true, seconds);
    return mjpeg && yuyv ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "rangeline-live-bench: {}\n", error.what());
    return 1;
  }
}
