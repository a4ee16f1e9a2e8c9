// Rigs with a list of lasers: format 2 of the rig file, and how such rigs are combined.
#include <fmt/format.h>

#include "core/rig/lasers.hpp"
#include "core/rig/rig_layers.hpp"
#include "core/rig_file/rig_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

const std::string format_2 = content_of(RANGELINE_SOURCE_DIR "/tests/files/rig-format-2.yaml");

Rig two_laser_rig() { return parse_rig(format_2, "rig.yaml"); }

TEST(RigLasers, Format2IsReadWhole) {
  Rig expected{.image_size = Size{640, 480}, .lens = Lens{600, 600, 320, 240}};
  expected.settings = {.sensitivity = 2, .coordinates = Coordinates::fixed, .memory_s = 3};
  expected.lasers = {
      {.name = "left",
       .plane = LaserPlane{.normal = {0.9231, 0, -0.3846}, .distance_m = -0.115, .bow = 0.001},
       .settings = {{"laser", "red"}, {"range", "0.2:0.4"}},
       .strobe = "gpio:0:17",
       .zero = Zero{0.3, 0.01, {0.25F, 0}}},
      {.name = "right",
       .plane = LaserPlane{{0.9231, 0, 0.3846}, 0.115},
       .settings = {{"laser", "green"}, {"lines", "segments:0,10,639,10:0,20,639,20"}},
       .strobe = "gpio:0:27"}};
  expected.motion = {.turntable = Turntable{{0, 0.025, 0.3}, {0, -0.9063, -0.4226}, 3},
                     .pose_offset_s = -0.04};
  expected.measuring.tools = {
      {.name = "w", .kind = Tool::Kind::width, .windows = {{{-0.02, 0.02}}}, .laser = "right"}};
  EXPECT_EQ(two_laser_rig(), expected);
  EXPECT_EQ(parse_rig(rig_to_text(expected), "written"), expected);
}

TEST(RigLasers, ARigOfOneLaserIsStillWrittenAsFormat1) {
  Rig rig = two_laser_rig();
  EXPECT_TRUE(rig_to_text(rig).starts_with("rangeline_rig: 2\n"));
  rig.motion = {};
  EXPECT_TRUE(rig_to_text(rig.of_laser(0)).starts_with("rangeline_rig: 1\n"));
}

TEST(RigLasers, AListNeedsNoVersionButNotesInAFileOfFormat1StayNotes) {
  std::string unmarked = format_2;
  unmarked.erase(unmarked.find("rangeline_rig: 2"), std::string_view("rangeline_rig: 2").size());
  EXPECT_EQ(parse_rig(unmarked, "rig.yaml"), two_laser_rig());

  const std::string old = content_of(RANGELINE_SOURCE_DIR "/tests/files/rig-format-1.yaml");
  const std::string notes = "lasers: [{name: spare, power: 5 mW}]\nmotion: by hand\nnotion: 1\n";
  const Rig rig = parse_rig(old + notes, "rig.yaml");
  EXPECT_EQ(rig, parse_rig(old, "rig.yaml"));
  EXPECT_TRUE(mentions(update_rig_text(old + notes, "rig.yaml", rig), {notes}));
  EXPECT_TRUE(mentions(error_of([&] { update_rig_text(old + notes, "rig.yaml", two_laser_rig()); }),
                       {"Rename it"}));
}

TEST(RigLasers, SavingKeepsCommentsAndEachLasersUnknownKeys) {
  std::string old = format_2;
  old.insert(old.find("    strobe: gpio:0:27"), "    bought: last year\n");
  Rig rig = two_laser_rig();
  rig.set("right.sensitivity", "0.5");
  const std::string saved = update_rig_text(old, "rig.yaml", rig);
  EXPECT_EQ(parse_rig(saved, "saved"), rig);
  EXPECT_TRUE(mentions(saved, {"bought: last year", "# this laser's own settings"}));
}

TEST(RigLasers, OneLasersRigHasItsOwnSettingsSwitchToolsAndZero) {
  const Rig rig = two_laser_rig();
  const Rig left = rig.of_laser(0);
  const Rig right = rig.of_laser(1);
  EXPECT_EQ(left.laser_plane, rig.lasers[0].plane);
  EXPECT_EQ(left.settings.range_m, (Interval{0.2, 0.4}));
  EXPECT_EQ(left.measuring.zero, rig.lasers[0].zero);
  EXPECT_TRUE(left.measuring.tools.empty());
  EXPECT_EQ(right.settings.laser_hue_deg, 120);
  EXPECT_EQ(right.settings.sensitivity, 2);
  EXPECT_EQ(right.camera.strobe, "gpio:0:27");
  EXPECT_EQ(right.measuring.tools.size(), 1U);
}

TEST(RigLasers, ALaterLayerOverridesALasersOwnSetting) {
  Rig top;
  top.settings.set("range", "1:2");
  Rig set_directly = two_laser_rig();
  set_directly.set("range", "1:2");
  for (const Rig& rig : {laid_over(top, two_laser_rig()), set_directly,
                         parse_rig("detection: {range: [1, 2]}", "top", two_laser_rig())}) {
    EXPECT_EQ(rig.of_laser(0).settings.range_m, (Interval{1, 2}));
    EXPECT_EQ(rig.of_laser(1).settings.laser_hue_deg, 120);
  }
}

TEST(RigLasers, OnlySomeLasersKeepOnlyTheirTools) {
  const Rig left = with_only_lasers(two_laser_rig(), std::vector<std::string>{"left"});
  ASSERT_EQ(left.lasers.size(), 1U);
  EXPECT_TRUE(left.measuring.tools.empty());
  EXPECT_TRUE(mentions(
      error_of([] { with_only_lasers(two_laser_rig(), std::vector<std::string>{"middle"}); }),
      {"'middle'", "left, right"}));
}

TEST(RigLasers, MistakesAreNamed) {
  const std::string plane = "plane: {normal: [1, 0, 0], distance_m: 0.1}";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"lasers: []", "an entry for each laser"},
      {"lasers: {left: {}}", "an entry for each laser"},
      {"lasers: [{name: a}, {name: a}]", "the same name"},
      {"lasers: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]", "at most 4"},
      {"lasers: [{name: 'left one'}]", "underscores"},
      {"lasers: [{name: 'off'}]", "no laser is on"},
      {fmt::format("lasers: [{{{}}}]", plane), "name is missing"},
      {fmt::format("lasers: [{{name: a, {}}}, {{name: b}}]", plane), "for every laser"},
      {fmt::format("lasers: [{{name: a, laser_{}}}]", plane), "write 'plane'"},
      {fmt::format("lasers: [{{name: a, {0}}}]\nlaser_{0}", plane), "keep one"},
      {"lasers: [{name: a, plane: {normal: [2, 0, 0], distance_m: 0.1}}]", "'a': plane: normal"},
      {"lasers: [{name: a, detection: {coordinates: robot}}]", "for all the lasers"},
      {"lasers: [{name: a, detection: {guard: 1m}}]", "guard needs distances"},
      {"lasers: [{name: a, strobe: usb}]", "strobe"},
      {"measuring: {tools: [{name: w, tool: 'width:0:1', laser: a}]}", "no laser named 'a'"},
      {"motion: {turntable: {point_m: [0, 0, 1], axis: [0, 0, 0]}}", "axis"},
      {"motion: {step_m: [0, 0, 1], turntable: {point_m: [0, 0, 1], axis: [0, 1, 0]}}",
       "keep one"}};
  for (const auto& mistake : cases) {
    const std::string text =
        "rangeline_rig: 2\ncamera_matrix: [600, 0, 320, 0, 600, 240, 0, 0, 1]\n" + mistake.first;
    EXPECT_TRUE(mentions(error_of([&] { parse_rig(text, "rig.yaml"); }), {mistake.second})) << text;
  }
}

}  // namespace
}  // namespace rangeline::testing
