// Uses what the docs of release 1.0.0 showed, so it must build and pass with every later release.
// Its arguments are this folder and a folder to write in.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <rangeline/rangeline.hpp>

using namespace rangeline;

namespace {

void expect(bool holds, const std::string& what) {
  if (!holds) throw Error("release 1.0.0 promised " + what);
}

/// A red line on row 20, in a buffer of the pool.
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
  expect(rig.calibrated() && rig.image_size == Size{160, 90}, "the rig's geometry");
  expect(rig.settings.get("range") == "0.2:3", "the rig's settings");
  save_rig(rig, work / "rig.yaml");
  expect(load_rig(work / "rig.yaml") == rig, "that a rig is saved whole");

  Ranger ranger(rig, "auto");
  const std::unique_ptr<Source> source = open_source(stored / "wall.mkv", rig, ranger.pool());
  while (const std::optional<Frame> frame = source->next()) ranger.submit(*frame);
  expect(ranger.in_flight() == 2, "both frames of the recording");
  for (std::int64_t frame = 0; ranger.in_flight() > 0; ++frame) {
    const Scan scan = ranger.collect();
    expect(scan.stamp.sequence == frame && scan.lines->size() == 160, "stamps and scan lines");
    expect(std::abs(scan.centre().value().z_m - 0.75) < 0.02, "the wall at 75 cm");
    expect(name_of(scan.nearest().value().status) == "ok", "a nearest point");
  }
}

void range_own_frames() {
  Rig rig;
  rig.settings.set("lines", "columns:8");
  Ranger ranger;
  ranger.configure(rig);
  const Frame frame = drawn_frame(ranger.pool());
  const Scan scan = ranger.measure(Frame(frame.layout(), frame.bytes()));
  expect(std::abs(scan.points.at(4).v_px - 20) < 0.1, "the line's place");
  expect(ranger.scan_lines() == ranger.rig().settings.lines, "the scan lines in use");
  ranger.set_background(frame);
  expect(ranger.measure(frame).points.at(4).status == Status::no_laser, "the background");
  expect(!ranger.device_name().empty(), "the device's name");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    expect(argc == 3, "nothing without two folders");
    range_the_recording(argv[1], argv[2]);
    range_own_frames();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
