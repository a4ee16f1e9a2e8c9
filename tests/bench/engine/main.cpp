// rangeline-bench: times the engine on simulated frames, and compares it with an OpenCV baseline
// and with the time that merely reading each frame takes.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>

#include "core/base/text.hpp"
#include "core/engine/device.hpp"
#include "core/startup/pocl_environment.hpp"
#include "tests/bench/engine/race.hpp"

namespace rangeline::bench {
namespace {

constexpr const char* usage =
    "Usage: rangeline-bench [--device auto|gpu|cpu|INDEX] [--json] [--case NAME]... [--rounds N]\n"
    "Times the engine, an OpenCV baseline, and a kernel that only reads the frame (the floor).\n"
    "Example: rangeline-bench --case 1080p-bgr --json\n";

struct Options {
  std::string device = "auto";
  bool json = false;
  bool help = false;
  int rounds = 15;
  std::vector<Case> cases;
};

Options parse_options(std::span<char*> words) {
  std::array<std::string_view, cases.size()> names;
  std::ranges::transform(cases, names.begin(), &Case::name);
  static constexpr std::array<std::string_view, 5> known{"--json", "--help", "--device", "--case",
                                                         "--rounds"};
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view option = known.at(parse_choice(words[i], known));
    const auto value = [&] {
      if (++i == words.size()) throw Error(std::string(option) + " needs a value");
      return words[i];
    };
    if (option == "--json") options.json = true;
    if (option == "--help") options.help = true;
    if (option == "--device") options.device = value();
    if (option == "--case") options.cases.push_back(cases.at(parse_choice(value(), names)));
    if (option == "--rounds") options.rounds = static_cast<int>(parse_integer(value(), 1, 10'000));
  }
  if (options.cases.empty()) options.cases.assign(cases.begin(), cases.end());
  return options;
}

void print_json(std::string_view name, const Figures& f) {
  std::printf(
      R"(  {"name": "%s", "latency_ms": %.4f, "frames_per_s": %.1f, "kernel_ms": %.4f, "opencv_ms": %.4f, )"
      R"("opencv_umat_ms": %.4f, "floor_ms": %.4f, "found_percent": %.2f, "wrong_percent": %.2f)",
      name.data(), f.latency_ms, f.frames_per_s, f.kernel_ms, f.opencv_ms, f.opencv_umat_ms,
      f.floor_ms, f.found_percent, f.wrong_percent);
  if (f.opencv_frames_per_s)
    std::printf(R"(, "opencv_frames_per_s": %.1f)", *f.opencv_frames_per_s);
  std::printf("}");
}

void print_row(std::string_view name, const Figures& f) {
  std::printf("%-21s %8.3f %9.0f %9.3f %9.3f %9.3f %8.3f %8.1f %8.2f\n   ", name.data(),
              f.latency_ms, f.frames_per_s, f.kernel_ms, f.opencv_ms, f.opencv_umat_ms, f.floor_ms,
              f.found_percent, f.wrong_percent);
  for (const auto& [stage, ms] : f.stage_ms) std::printf(" %s %.3f", stage.c_str(), ms);
  if (f.opencv_frames_per_s) std::printf("; OpenCV: %.0f frames/s", *f.opencv_frames_per_s);
  std::printf("\n");
}

void run(const Options& options) {
  const Device device = open_device(options.device);
  // The baseline's cv::UMat must use the same kind of device. By default it only takes a GPU.
  setenv("OPENCV_OPENCL_DEVICE", device.shape == WorkShape::wide ? ":CPU:" : ":GPU:", 0);
  if (options.json) {
    std::string name = device.name;
    std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c < ' '; });
    std::printf(R"({"device": "%s", "cases": [)", name.c_str());
  } else {
    std::printf(
        "%s\ncase                latency ms  frames/s kernel ms opencv ms   umat ms floor ms  "
        "found %% "
        " wrong %%\n",
        device.name.c_str());
  }
  for (const Case& which : options.cases) {
    Race race(which, options.device);
    race.run_round();  // The first round only warms up.
    race.forget_times();
    for (int round = 0; round < options.rounds; ++round) race.run_round();
    const Figures figures = race.figures();
    if (options.json) std::printf(&which == options.cases.data() ? "\n" : ",\n");
    (options.json ? print_json : print_row)(which.name, figures);
    std::fflush(stdout);
  }
  if (options.json) std::printf("\n]}\n");
}

}  // namespace
}  // namespace rangeline::bench

int main(int argc, char** argv) {
  using namespace rangeline;
  set_pocl_environment();
  bool options_are_valid = false;
  try {
    const bench::Options options = bench::parse_options({argv + 1, argv + argc});
    options_are_valid = true;
    if (options.help) {
      std::fputs(bench::usage, stdout);
    } else {
      with_opencl([&] { bench::run(options); });
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rangeline-bench: %s\n%s", error.what(),
                 options_are_valid ? "" : bench::usage);
    return options_are_valid ? 1 : 2;
  }
}
