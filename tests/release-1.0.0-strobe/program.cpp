// Release 1.0.0 gained the strobe, the automatic exposure and the measuring tools without a change
// of its number. This program uses only what the docs showed at that point (commit 8d981f7), so it
// must build and pass with every later release. Its arguments are this folder and a folder to
// write in.
//
// That commit's program wrote the two files here: rig.yaml with `rangeline measure --save`, and
// strobed.mkv, a recording of format 2, with
//   rangeline scan sim:wall:75cm --size 160x90 --rig rig.yaml --frames 3 --record strobed.mkv
#include <cmath>
#include <filesystem>
#include <iostream>
#include <rangeline/rangeline.hpp>

using namespace rangeline;

namespace {

constexpr int recorded_shots = 2;

void expect(bool holds, const std::string& what) {
  if (!holds) throw Error("an earlier release promised " + what);
}

void expect_the_wall(const Scan& scan) {
  expect(scan.points.size() == 160, "a point for each column");
  expect(std::abs(scan.points.at(80).z_m - 0.75) < 0.02, "the wall at 75 cm");
  expect(scan.nearest().value().range_m > 0.7, "nothing in front of the wall");
}

void load_and_save_the_rig(const std::filesystem::path& stored, const std::filesystem::path& work) {
  const Rig rig = load_rig(stored / "rig.yaml");
  expect(rig.camera.strobe == "external" && rig.camera.exposure == "auto", "the rig's lighting");
  expect(rig.measuring.tools.size() == 1 && rig.measuring.zero, "the rig's tool and zero");
  std::filesystem::remove(work / "strobe-rig.yaml");
  save_rig(rig, work / "strobe-rig.yaml");
  expect(load_rig(work / "strobe-rig.yaml") == rig, "that a rig is saved whole");
}

/// This is the loop of that commit's README.
void range_frames(const std::filesystem::path& stored) {
  const Rig rig = load_rig(stored / "rig.yaml");
  Ranger ranger(rig);
  const auto source = open_source(stored / "strobed.mkv", rig);
  int count = 0;
  while (const auto frame = source->next()) {
    expect_the_wall(ranger.measure(*frame));
    ++count;
  }
  expect(count == recorded_shots, "one frame for each pair");
}

/// This is the loop of that commit's docs/library.md. The Ranger starts without a calibration, so
/// the ranges can only come from the recording's own rig.
void range_shots(const std::filesystem::path& stored) {
  const Rig rig;
  Ranger ranger(rig);
  std::string warnings;
  const auto source = open_source(stored / "strobed.mkv", rig, ranger.pool(),
                                  [&](const std::string& warning) { warnings += warning; });
  int count = 0;
  while (const auto shot = source->next_shot()) {
    expect(shot->dark.has_value(), "the dark frame");
    if (const auto own = source->own_rig()) ranger.configure(*own);
    const Scan scan = ranger.measure(*shot);
    source->steer_exposure(*shot, scan);
    expect_the_wall(scan);
    ++count;
  }
  expect(count == recorded_shots, "every pair of the recording");
  const SourceHealth health = source->health();
  expect(health.captured >= recorded_shots && health.dropped == 0 && health.damaged == 0 &&
             !health.lost && !health.not_blinking,
         "a healthy source");
  expect(warnings.empty(), "no warning, but there was: " + warnings);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: " << argv[0] << " FIXTURE_FOLDER WORK_FOLDER\n";
    return 2;
  }
  try {
    load_and_save_the_rig(argv[1], argv[2]);
    range_frames(argv[1]);
    range_shots(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
