// rangeline-soak [FRAMES]: a test for leaks. It ranges a million frames from a small MJPEG camera
// while settings change, frames arrive damaged, recordings start and stop, and the camera is
// unplugged and plugged in again. It fails if memory, threads or file descriptors grow after the
// first tenth of the run.
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "core/base/text.hpp"
#include "core/sinks/outputs.hpp"
#include "core/startup/pocl_environment.hpp"
#include "tests/bench/live/simulated_camera.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

struct Footprint {
  double resident_mb = 0;
  std::ptrdiff_t threads = 0;
  std::ptrdiff_t descriptors = 0;
};

Footprint measure_footprint() {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  double size_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> size_pages >> resident_pages;
  return {resident_pages * ::getpagesize() / 1e6, entries("/proc/self/task"),
          entries("/proc/self/fd")};
}

/// Applies change number `turn` of a cycle of changes to the settings, the background and the
/// exposure.
void change_setup(Pipeline& pipeline, std::int64_t turn, const Frame& last_frame) {
  static constexpr std::array<std::pair<const char*, const char*>, 13> changes{
      {{"lines", "rows"},
       {"lines", "fan:41:90"},
       {"lines", "columns:20"},
       {"roi", "8,4,120,70"},
       {"detector", "classic"},
       {"laser", "green"},
       {"shape", "dot"},
       {"detector", "stripe"},
       {"shape", "line"},
       {"laser", "mono"},
       {"roi", "all"},
       {"laser", "red"},
       {"lines", "auto"}}};
  Setup setup = *pipeline.setup();
  const auto [name, value] = changes.at(static_cast<std::size_t>(turn) % changes.size());
  setup.rig.settings.set(name, value);
  setup.rig.settings.sensitivity = 1 + static_cast<double>(turn) * 1e-6;  // Makes each rig unique.
  setup.background = turn % 4 == 0 ? std::optional(last_frame) : std::nullopt;
  pipeline.replace_setup(std::make_shared<const Setup>(std::move(setup)));
  pipeline.source().controls()->set("exposure", std::to_string(1 + turn % 100));
}

bool soak(std::int64_t frames) {
  SimulatedCamera camera({"mjpeg", {160, 96}, never_stalling_frames_per_s}, 16);
  const TempFolder folder;
  std::filesystem::create_symlink("/dev/null", folder / "scan.jsonl");
  const Warn ignore = [](const std::string&) {};
  Outputs outputs(ignore, ignore, [](const std::string& failure) { fmt::print("{}\n", failure); });
  const SourceInfo source = camera.pipeline.source().info();
  outputs.open({.files = {folder / "scan.jsonl"}}, source, {});
  std::vector<Footprint> footprints;

  fmt::print("   frames  resident_mb  threads  descriptors  damaged  reconnects\n");
  for (std::int64_t frame = 1; frame <= frames; ++frame) {
    if (frame % 10'000 == 1'234) {
      camera.kernel.unplug();
      camera.kernel.plug_in(static_cast<int>(frame / 10'000 % 8));
    }
    if (frame % 997 == 0) camera.kernel.send({.bytes = camera.payload(frame), .corrupt = true});
    camera.kernel.send({camera.payload(frame)});
    const Result result = camera.pipeline.next().value();
    outputs.write(result);

    if (frame % 100 == 0) change_setup(camera.pipeline, frame / 100, result.shot.lit);
    if (frame % 5'000 == 1'000) {
      outputs.open({.recording = folder / "take.mkv", .overwrite = true}, source, {});
    }
    if (frame % 5'000 == 2'000) outputs.finish(OutputKind::recording);

    if (frame % (frames / 10) != 0) continue;
    const Footprint& now = footprints.emplace_back(measure_footprint());
    fmt::print("{:9}  {:11.1f}  {:7}  {:11}  {:7}  {:10}\n", frame, now.resident_mb, now.threads,
               now.descriptors, camera.pipeline.statistics().source.damaged,
               camera.kernel.streams_started() - 1);
    std::fflush(stdout);
  }
  const Footprint& first = footprints.front();
  const Footprint& last = footprints.back();
  return last.resident_mb <= 1.02 * first.resident_mb && last.threads <= first.threads &&
         last.descriptors <= first.descriptors;
}

}  // namespace
}  // namespace rangeline::testing

int main(int argc, char** argv) {
  rangeline::set_pocl_environment();
  try {
    // The run is a multiple of this many frames, so that no recording is open when the footprint is
    // measured.
    constexpr std::int64_t round = 50'000;
    const std::int64_t frames =
        argc > 1 ? rangeline::parse_integer(argv[1], round, 1LL << 40) : 1'000'000;
    const bool flat = rangeline::testing::soak(frames / round * round);
    fmt::print("{}\n", flat ? "flat" : "GROWING");
    return flat ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "rangeline-soak: {}\n", error.what());
    return 1;
  }
}
