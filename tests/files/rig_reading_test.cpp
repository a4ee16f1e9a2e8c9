#include "core/base/limits.hpp"
#include "core/rig_file/rig_file.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

const std::string lens_keys =
    "camera_matrix: {rows: 3, cols: 3, data: [9, 0, 4, 0, 9, 3, 0, 0, 1]}\n";
const std::string plane_keys = "laser_plane: {normal: [0, -1, 0], distance_m: 0.1}\n";
const std::string angular_keys =
    "angular: {baseline_m: 0.03, zero_px: 240, nearer_is: left,\n"
    "  fits: [{rad_per_px: 0.001, offset_rad: -0.03}]}\n";

TEST(RigReading, ReadsFormat1) {
  const Rig expected{
      .image_size = Size{1280, 720},
      .lens = Lens{950,
                   951,
                   640.5,
                   360.25,
                   DistortionModel::plumb_bob,
                   {-0.11, 0.06, 0.001, -0.002, 0.01}},
      .laser_plane = LaserPlane{{0, -1, 0}, 0.1, {1e-6, 0, 0, 0, 2e-6, 0, 0, 0, 3e-6}},
      .mounting = Mounting{0.1, -0.2, 0.3, 1, 12, -3},
      .settings = {.laser_hue_deg = 120,
                   .peak = Peak::nearest,
                   .lines = {ScanLines::Kind::fan, 64, 50, Segment{640, 0, 640, 400}},
                   .stripe_gate = {Interval{90, 150}, {0.4, 1}, {0.05, 0.95}},
                   .classic_gate = {Interval{100, 140}, {0.7, 1}, {0.2, 0.9}},
                   .width_px = {2, 20},
                   .sensitivity = 1.5,
                   .smoothing_lines = 2,
                   .roi = Region{10, 20, 1200, 600},
                   .range_m = Interval{0.2, 3},
                   .height_m = Interval{0.02, 1.5}},
      .camera = {Size{1280, 720},
                 60,
                 "mjpeg",
                 {{"exposure_time_absolute", "40"}, {"auto_exposure", "Manual Mode"}}}};
  EXPECT_EQ(load_rig(RANGELINE_SOURCE_DIR "/tests/files/rig-format-1.yaml"), expected);
}

TEST(RigReading, ReadsACameraFileAsAnUncalibratedRig) {
  const Rig rig = parse_rig(
      "%YAML:1.0\n---\nbinning_x: 0\ncamera_matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: "
      "d\n"
      "  data: [9., 0., 4., 0., 8., 3., 0., 0., 1.]\n"
      "distortion_coefficients: [[1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0, 0, 0]]\n",
      "r");
  EXPECT_EQ(rig.lens,
            (Lens{9, 8, 4, 3, DistortionModel::rational_polynomial, {1, 2, 3, 4, 5, 6, 7, 8}}));
  EXPECT_FALSE(rig.calibrated());
}

TEST(RigReading, TakesSettingsAsOptionsOrAsLists) {
  EXPECT_EQ(
      parse_rig("detection:\n  hue: 300:20\n  roi: 1,2,3,4\n  range: 20cm:3m\n  saturation: 0.3\n"
                "  lines: segments:1,2,3,4:5,6,7,8\n",
                "r"),
      parse_rig(
          "detection: {hue: [300, 20], roi: [1, 2, 3, 4], range: [0.2, 3], saturation: [0.3, 1],\n"
          "  lines: [[1, 2, 3, 4], [5, 6, 7, 8]]}",
          "r"));
}

TEST(RigReading, GivesThresholdsToTheDetectorInUseWhateverTheOrder) {
  const Settings settings = parse_rig("detection: {hue: 1:2, detector: classic}", "r").settings;
  EXPECT_EQ(settings.classic_gate.hue_deg, (Interval{1, 2}));
  EXPECT_EQ(settings.stripe_gate, Settings{}.stripe_gate);
}

TEST(RigReading, OverridesOnlyTheGivenKeysOfABaseRig) {
  const Rig base = parse_rig(angular_keys + "detection: {laser: blue, peak: nearest}", "base");
  const Rig rig = parse_rig(lens_keys + plane_keys + "detection: {peak: best}", "r", base);
  EXPECT_TRUE(rig.laser_plane && !rig.angular);
  EXPECT_EQ(rig.settings.laser_hue_deg, 240);
  EXPECT_EQ(rig.settings.peak, Peak::best);
  EXPECT_EQ(parse_rig("detection: {laser: red}", "r", base).angular, base.angular);
}

TEST(RigReading, NamesWhatIsWrongAndWhere) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"# nothing\n", "is empty"},
      {"just words", "is not a rig file"},
      {"name: some other file\n", "is not a rig file"},
      {"rangeline_rig: 3\n", "newer rangeline"},
      {lens_keys + "laser_plain: {}\n",
       "line 2: laser_plain: there is no such key. Did you mean 'laser_plane'?"},
      {"detection:\n  saturaton: 0.5\n",
       "line 2: detection: saturaton: there is no such key. Did you mean 'saturation'?"},
      {"mounting: {pitch: 10}\n", "Did you mean 'pitch_deg'?"},
      {"mounting: {height_cm: 10}\n", "Did you mean 'height_m'?"},
      {"detection: {laser: gren}\n", "Did you mean 'green'?"},
      {"detection: [a]\n", "'key: value'"},
      {"image_width: 640\n", "image_height is missing"},
      {"image_width: 20000\nimage_height: 10\n", "from 1 to 16384"},
      {plane_keys, "needs a camera_matrix"},
      {lens_keys + "laser_plane:\n  normal: [0, 1, 0]\n", "distance_m is missing"},
      {lens_keys + "laser_plane:\n  normal: [0, 1, 0]\n  distance_m:\n",
       "line 4: laser_plane: distance_m: the value is missing"},
      {lens_keys + "laser_plane:\n  normal: [0, 1, 0]\n  distance_m: 0,1\n", "decimal point"},
      {lens_keys + "laser_plane: {normal: [0, 1], distance_m: 1}", "2 numbers, but it needs 3"},
      {lens_keys + "laser_plane: {normal: [0, .nan, 0], distance_m: 1}", "'.nan' is not a number"},
      {lens_keys + "laser_plane: {normal: [0, 0, 0], distance_m: 1}", "normal has length 0"},
      {lens_keys + plane_keys + angular_keys, "keep one"},
      {lens_keys + "distortion_model: plumb_bob\n", "distortion_coefficients is missing"},
      {lens_keys + "distortion_model: equidistant\ndistortion_coefficients: [1, 2, 3, 4, 5]",
       "equidistant takes 4"},
      {"camera_matrix: [9, 0, 0, 0, 9, 0, 4, 3, 1]", "[fx, 0, cx, 0, fy, cy, 0, 0, 1]"},
      {"camera_matrix: {rows: 3, cols: 3, data: [9, 0, 4]}", "3 by 3"},
      {"camera: {fps: 0}", "fps"},
  };
  for (const auto& test : cases) {
    EXPECT_TRUE(
        mentions(error_of([&] { parse_rig(test.first, "my.yaml"); }), {"my.yaml", test.second}));
  }
}

TEST(RigReading, TakesAsManySegmentsAsTheLimitAndNoMore) {
  Rig rig{.settings = {.lines = {.kind = ScanLines::Kind::segments}}};
  rig.settings.lines.segments.assign(limits::scan_lines, {-1, 2, 3, 4});
  EXPECT_TRUE(parse_rig(rig_to_text(rig), "r") == rig);
  rig.settings.lines.segments.push_back({1, 2, 3, 4});
  EXPECT_TRUE(fails_with([&] { parse_rig(rig_to_text(rig), "r"); }, {"65536 scan lines"}));
}

TEST(RigReading, QuotesOnlyTheEndsOfALongValue) {
  const std::string message =
      error_of([] { parse_rig("detection:\n  peak: " + std::string(99'999, 'x'), "r"); });
  EXPECT_TRUE(mentions(message, {"line 2: detection: peak: 'xxx", "is not one of best"}));
  EXPECT_LT(message.size(), 500);
}

TEST(RigReading, WarnsOfUnknownKeysExceptTheUsersOwnAtTheTopLevel) {
  std::string warnings;
  const Rig rig =
      overlay_rig_text("owner: lab\nlaser: green\ndetection: {future_setting: 1}\n", "r", {},
                       [&](const std::string& message) { warnings += message; });
  EXPECT_EQ(rig, Rig{});
  EXPECT_TRUE(mentions(warnings, {"future_setting", "laser: ", "belongs under 'detection:'"}));
  EXPECT_FALSE(mentions(warnings, {"owner"}));
}

TEST(RigReading, AppliesTheRegionAndBinningOfRosOnce) {
  const std::string text =
      "image_width: 1280\nimage_height: 960\ncamera_matrix: [1000, 0, 640.5, 0, 1000, 480.5, 0, 0, "
      "1]\n"
      "laser_plane: {normal: [0, -1, 0], distance_m: 0.1}\nbinning_x: 2\nbinning_y: 2\n"
      "roi: {x_offset: 100, y_offset: 200, width: 800, height: 400}\n";
  const Rig rig = parse_rig(text, "it");
  EXPECT_EQ(rig.image_size, (Size{400, 200}));
  EXPECT_EQ(rig.lens, (Lens{500, 500, 270, 140}));
  EXPECT_EQ(parse_rig(update_rig_text(text, "it", rig), "it"), rig);
}

}  // namespace
}  // namespace rangeline::testing
