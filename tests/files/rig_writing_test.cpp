#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "core/rig_file/rig_file.hpp"
#include "core/rig_file/yaml.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

/// The text of a rig file that has every key of version 1 of the file format.
const std::string format_1 = content_of(RANGELINE_SOURCE_DIR "/tests/files/rig-format-1.yaml");

/// Returns a valid rig with random sections and values, including strings that YAML must quote.
Rig random_rig(unsigned seed) {
  std::mt19937 random(seed);
  const auto real = [&](double min, double max) {
    return std::uniform_real_distribution(min, max)(random);
  };
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  const auto segment = [&] {
    return Segment{below(99) - 9, below(99), below(99), 100 + below(99)};
  };
  Rig rig;
  if (below(2) == 0) rig.image_size = Size{100 + below(4000), 100 + below(4000)};
  if (below(2) == 0) {
    rig.lens = Lens{real(1, 3e3),
                    real(1, 3e3),
                    real(0, 99),
                    real(0, 99),
                    static_cast<DistortionModel>(below(3)),
                    {real(-1, 1), 1e-7, real(-1e-9, 1e-9)}};
    const double tilt = real(-1, 1);
    rig.laser_plane =
        LaserPlane{{0, std::cos(tilt), std::sin(tilt)}, real(0.01, 1), {real(0, 1e-6)}};
  } else if (below(2) == 0) {
    rig.angular =
        AngularModel{real(0.01, 1), real(-1, 1), real(0, 999), static_cast<Direction>(below(4))};
    rig.angular->fits.resize(1 + below(2), {real(1e-4, 1e-2), real(-1, 1), {real(0, 1e-9)}});
  }
  if (below(2) == 0)
    rig.mounting = Mounting{real(-1, 1), 0, real(0, 2), real(-9, 9), real(-9, 9), 180};
  Settings& settings = rig.settings;
  settings.laser_hue_deg = below(3) == 0 ? std::nullopt : std::optional(real(0, 360));
  settings.detector = static_cast<Detector>(below(2));
  for (ColourGate* gate : {&settings.stripe_gate, &settings.classic_gate}) {
    if (below(2) == 0)
      *gate = {Interval{real(0, 360), real(0, 360)}, {real(0, 1), 1}, {0, real(0, 1)}};
  }
  const ScanLines choices[] = {
      {},
      {ScanLines::Kind::rows, below(99)},
      {ScanLines::Kind::fan, 9, real(1, 179)},
      {ScanLines::Kind::fan, 9, real(1, 179), segment()},
      {.kind = ScanLines::Kind::segments, .segments = {segment(), segment()}}};
  settings.lines = choices[below(5)];
  if (below(2) == 0) settings.roi = Region{below(9), below(9), 1 + below(99), 1 + below(99)};
  if (below(2) == 0) settings.range_m = Interval{real(0, 1), real(1, 9)};
  const char* const awkward[] = {"1",   "",    "null", "~",           "a: b",
                                 "# c", " é ", "[x",   "it's \"so\"", "a\nb"};
  if (below(2) == 0) {
    rig.camera = {Size{640, 480},
                  real(1, 99),
                  awkward[below(10)],
                  {{awkward[below(10)], awkward[below(10)]}}};
  }
  return rig;
}

TEST(RigWriting, RoundTripsExactlyAlsoOverAnEarlierFile) {
  std::string file = "# mine\nowner: 'lab 007'\ndetection:\n  note: dim\n";
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Rig rig = random_rig(seed);
    ASSERT_EQ(parse_rig(rig_to_text(rig), "r"), rig) << rig_to_text(rig);
    file = update_rig_text(file, "r", rig);
    ASSERT_EQ(parse_rig(file, "r"), rig) << file;
    ASSERT_TRUE(mentions(file, {"# mine\nowner: 'lab 007'\ndetection:\n  note: dim\n"}));
  }
}

TEST(RigWriting, ChangesOnlyTheLinesWhoseValuesChange) {
  Rig rig = parse_rig(format_1, "r");
  EXPECT_EQ(update_rig_text(format_1, "r", rig), format_1);
  rig.laser_plane->distance_m = 0.25;
  rig.settings.laser_hue_deg = 0;
  std::string expected = format_1;
  expected.replace(expected.find("0.10  #"), 4, "0.25");
  expected.replace(expected.find("green"), 5, "red");
  EXPECT_EQ(update_rig_text(format_1, "r", rig), expected);
}

TEST(RigWriting, WritesRosKeysAndUpdatesThemWhenTheLensChanges) {
  Rig rig = parse_rig(format_1, "r");
  rig.lens->fx_px = 777;
  for (const std::string& old : {std::string(), format_1}) {
    const YAML::Node root = parse_yaml(update_rig_text(old, "r", rig), "r");
    EXPECT_EQ(root["camera_name"].Scalar(), old.empty() ? "camera" : "front");
    EXPECT_EQ(root["rectification_matrix"]["data"].size(), 9);
    EXPECT_EQ(root["projection_matrix"]["data"].as<std::vector<double>>(),
              (std::vector<double>{777, 0, 640.5, 0, 0, 951, 360.25, 0, 0, 0, 1, 0}));
  }
}

TEST(RigWriting, KeepsUnknownKeysOfAFileThatCannotBeEditedByLines) {
  const std::string text =
      update_rig_text(R"({"serial": "007", "detection": {"peak": "best", "why": [1, 2]}})", "r",
                      Rig{.settings = {.peak = Peak::nearest}});
  EXPECT_TRUE(mentions(text, {R"("007")", "why", "[1, 2]", "peak: nearest"}));
}

TEST(RigWriting, WritesKeysUpToTheLengthLimitAndRefusesLongerOnes) {
  // A form feed is written as an escape sequence, which makes the key longer in the file.
  for (const char letter : {'k', '\f'}) {
    Rig rig;
    rig.camera.controls[std::string(160, letter)] = "7";
    EXPECT_EQ(parse_rig(rig_to_text(rig), "r"), rig);
    rig.camera.controls[std::string(161, letter)] = "7";
    EXPECT_TRUE(fails_with([&] { rig_to_text(rig); }, {"limit of 160 bytes"}));
  }
}

TEST(RigWriting, KeepsALongKeyWhoseLinesNeedNotChange) {
  const std::string entry = "? " + std::string(2000, 'k') + "\n: kept\n";
  const Rig rig{.settings = {.peak = Peak::nearest}};
  EXPECT_TRUE(mentions(update_rig_text("rangeline_rig: 1\n" + entry, "r", rig), {entry}));
}

TEST(RigWriting, LeavesDefaultsOutOfAFileButNotOutOfARecording) {
  EXPECT_EQ(update_rig_text("", "r", {}), "rangeline_rig: 1\n");
  EXPECT_TRUE(mentions(rig_to_text({}), {"laser: red", "sensitivity: ", "classic:"}));
}

TEST(RigWriting, RefusesToOverwriteOtherFilesOrToSaveAnInvalidRig) {
  const TempFolder folder;
  for (const std::string content :
       {"a,b\n1,2\n", "rangeline_rig: 3\n", "a: [", "\x01\x02\x03",
        R"({"detection": {}, "mine": "\N"})", "mounting: {height_m: 1}\nmountin: 2\n"}) {
    const std::string path = folder.write("precious", content);
    EXPECT_TRUE(mentions(error_of([&] { save_rig({}, path); }), {"precious is unchanged"}));
    EXPECT_EQ(content_of(path), content);
  }
  EXPECT_THROW(save_rig({.laser_plane = LaserPlane{}}, folder / "new.yaml"), Error);
  EXPECT_FALSE(std::filesystem::exists(folder / "new.yaml"));
}

TEST(RigWriting, AKillDuringASaveLeavesTheOldRigOrTheNew) {
  const TempFolder folder;
  const std::string path = folder / "rig.yaml";
  const Rig rigs[] = {random_rig(1), random_rig(2)};
  for (int round = 0; round < 25; ++round) {
    save_rig(rigs[0], path);
    const auto first_saved = std::filesystem::last_write_time(path);
    const pid_t saver = ::fork();
    ASSERT_GE(saver, 0);
    if (saver == 0) {
      for (unsigned i = 1;; ++i) save_rig(rigs[i % 2], path);
    }
    while (std::filesystem::last_write_time(path) == first_saved) std::this_thread::yield();
    // Loading must work during the saves. It also varies the moment of the kill.
    for (int load = 0; load < round; ++load) std::ignore = load_rig(path);
    ::kill(saver, SIGKILL);
    ::waitpid(saver, nullptr, 0);
    const Rig left = load_rig(path);
    EXPECT_TRUE(left == rigs[0] || left == rigs[1]);
  }
}

}  // namespace
}  // namespace rangeline::testing
