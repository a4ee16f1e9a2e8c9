// This program uses only what the docs of release 1.0.0 showed, so it must build and pass with
// every later release. That release wrote the files here. Its arguments are this folder and a
// folder to write in.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <rangeline/rangeline.hpp>

using namespace rangeline;

namespace {

void expect(bool holds, const std::string& what) {
  if (!holds) throw Error("release 1.0.0 promised " + what);
}

/// Returns a grey frame with a red line on row 20, in a buffer from the pool.
Frame drawn_frame(const FramePool& pool) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::bgr, Size{64, 48});
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  std::fill(buffer.bytes.begin(), buffer.bytes.end(), 40);
  for (int x = 0; x < 64; ++x) {
    for (int y = 19; y <= 21; ++y) buffer.bytes[3 * (64 * y + x) + 2] = y == 20 ? 240 : 140;
  }
  return Frame(layout, buffer.bytes, buffer.owner);
}

void range_the_recording(const std::filesystem::path& stored, const std::filesystem::path& work) {
  const Rig rig = load_rig(stored / "rig.yaml");
  expect(rig.settings.range_m == Interval{0.2, 3.0}, "the rig's settings");
  save_rig(rig, work / "rig.yaml");
  expect(load_rig(work / "rig.yaml") == rig, "that a rig is saved whole");

  Ranger ranger(rig);
  const auto source = open_source(stored / "wall.mkv", rig, ranger.pool());
  int frames = 0;
  for (; const auto frame = source->next(); ++frames) ranger.submit(*frame);
  expect(frames == 2, "both frames of the recording");
  for (; frames > 0; --frames) {
    const Scan scan = ranger.collect();
    expect(scan.points.size() == 160, "a point for each column");
    expect(std::abs(scan.points.at(80).z_m - 0.75) < 0.02, "the wall at 75 cm");
    expect(scan.nearest().value().range_m > 0.7, "nothing in front of the wall");
  }
  source->stop();
}

void range_own_frames() {
  Ranger ranger(Rig{});
  Rig changed = ranger.rig();
  changed.settings.set("lines", "columns:8");
  ranger.configure(changed);
  const Frame frame = drawn_frame(ranger.pool());
  const Scan scan = ranger.measure(Frame(frame.layout(), frame.bytes()));
  expect(scan.points.size() == 8, "the scan lines that were set");
  expect(std::abs(scan.points.at(4).v_px - 20) < 0.1, "the line's place");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: " << argv[0] << " FIXTURE_FOLDER WORK_FOLDER\n";
    return 2;
  }
  try {
    range_the_recording(argv[1], argv[2]);
    range_own_frames();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
