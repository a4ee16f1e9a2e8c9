// Tests lasers that take turns by themselves, or did so in a file, on painted frames.

#include <gtest/gtest.h>

#include "tests/strobe/turns_in_frames.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

TEST_F(TurnsInFrames, FindsEachKindOfCycleWhereverTheFileStarts) {
  EXPECT_EQ(shots("LRoLRo"), "0,1:2 3,4:5");
  EXPECT_TRUE(mentions(log.text(),
                       {"do not show which laser is which", "left,right,off", "external:ORDER"}));
  EXPECT_EQ(shots("oLRoLR"), "1,2:0 4,5:3");
  EXPECT_EQ(shots("RoLRoLR"), "2,0:1 5,3:4");
  EXPECT_EQ(shots("LRo"), "0,1:2");
  EXPECT_EQ(shots("LRLRLR"), "0,1 2,3 4,5");
  EXPECT_EQ(shots("LR"), "0,1");
  EXPECT_EQ(shots("LoRoLoRo"), "0,2:1 4,6:5");
  EXPECT_EQ(shots("oLoRoLoR"), "1,3:2 5,7:6");
}

TEST_F(TurnsInFrames, LasersThatBlinkTogetherGivePairs) {
  EXPECT_EQ(shots("BoBoBo"), "*0:1 *2:3 *4:5");
  EXPECT_EQ(shots("oB"), "*1:0");
  EXPECT_EQ(shots("oBBooBBooBBo"), "*2:0 *6:4 *10:8");
  EXPECT_EQ(log.text(), "");
  strobe = "external:together";
  EXPECT_EQ(shots("LoRo"), "*0:1 *2:3");
}

TEST_F(TurnsInFrames, GeometryAndColourOverruleTheRigsOrder) {
  use_parallel_sheets();
  EXPECT_EQ(shots("RLoRLo"), "1,0:2 4,3:5");
  EXPECT_EQ(shots("RLRL"), "1,0 3,2");
  EXPECT_EQ(shots("RoLoRoLo"), "2,0:1 6,4:5");
  rig = rig_of_twins();
  rig.set("right.laser", "green");
  EXPECT_EQ(shots_of(*open({.script = "RLoRLo", .right_is_green = true})), "1,0:2 4,3:5");
  EXPECT_EQ(log.text(), "");
}

TEST_F(TurnsInFrames, AWallBehindCrossedSheetsNeverSwapsTheLasers) {
  // The sheets cross at 1 m. A stripe at 0.6 m looks like the other laser's at 3 m.
  use_parallel_sheets();
  rig.lasers[0].plane = LaserPlane{{0.9578, 0, -0.2873}, -0.2873};
  rig.lasers[1].plane = LaserPlane{{0.9578, 0, 0.2873}, 0.2873};
  rig.set("range", "0.2:1");
  for (const char* order : {"external", "external:left,right,off"}) {
    strobe = order;
    EXPECT_EQ(shots("RLoRLo"), "0,1:2 3,4:5") << "both stripes are on the wall";
    EXPECT_EQ(shots("LRoLRolWolWoLRo"), "0,1:2 3,4:5 6,7:8 9,10:11 12,13:14");
  }
  strobe = "external:left,right";
  EXPECT_EQ(shots("RLRL"), "0,1 2,3");
  EXPECT_EQ(shots("LRLRLRlWlWLR"), "0,1 2,3 4,5 6,7:6 8,9:8 10,11");
}

TEST_F(TurnsInFrames, TheOrderCanBeStated) {
  strobe = "external:right,left,off";
  EXPECT_EQ(shots("oRLoRL"), "2,1:0 5,4:3");
  strobe = "external:right,left";
  EXPECT_EQ(shots("RLRL"), "1,0 3,2");
  EXPECT_EQ(log.text(), "");
  only = {"left"};
  EXPECT_EQ(shots("RLRL"), "1 3");
  only = {};
  strobe = "external:left,right,off";
  EXPECT_TRUE(fails_with([&] { shots("LRLRLRLR"); }, {"the film", "left,right,off"}));
  strobe = "external:left,middle,off";
  EXPECT_TRUE(fails_with([&] { shots("LRo"); }, {"'middle'", "left, right"}));
  strobe = "external:left,off";
  EXPECT_TRUE(fails_with([&] { shots("LRo"); }, {"'right'", "--only"}));
  for (const char* text :
       {"external:left", "external:left,left", "external:a,,off", "external:off,a,off",
        "external:a,b,c,d,e", "external:a=gpio:0:1,off", "turns:a=usb,off", "turns:a,off=gpio:0:1"})
    EXPECT_THROW(parse_strobe(text), Error) << text;
}

TEST_F(TurnsInFrames, LostFramesNeverShiftTheLasers) {
  for (const std::string cycle : {"LRo", "oLR", "RoL", "LR", "LoRo"}) {
    const std::string whole = repeated(cycle, 9);
    for (const double px_per_frame : {0.0, 1.0}) {
      for (std::size_t at = 3 * cycle.size(); at < 4 * cycle.size(); ++at) {
        for (std::size_t count = 1; count < cycle.size(); ++count) {
          EXPECT_GE(
              right_shots({std::string(whole).replace(at, count, count, '-'), false, px_per_frame}),
              7);
          EXPECT_GE(right_shots({std::string(whole).erase(at, count), false, px_per_frame}), 6);
        }
      }
    }
  }
  EXPECT_TRUE(
      mentions(log.text(), {"the film: skipped frame", "should be dark, but has a stripe"}));
}

TEST_F(TurnsInFrames, TheTablesMovesShowAMissingFrameWhileTheStripesJump) {
  strobe = "external:left,right";
  for (const std::ptrdiff_t missing : {8, 9, 12, 13}) {
    Film film{repeated("LR", 12)};
    for (int frame = 0; frame < 24; ++frame) film.table_moves.push_back(frame / 2);
    film.script.erase(missing, 1);
    film.table_moves.erase(film.table_moves.begin() + missing);
    EXPECT_GE(right_shots(film), 10) << missing;
  }
  EXPECT_TRUE(mentions(log.text(), {"in the middle of a cycle"}));
}

TEST_F(TurnsInFrames, TheFrameOfALaserThatIsStuckOnIsTheOthersDarkFrame) {
  EXPECT_EQ(shots(repeated("LR", 6) + "LBLBLRLR"),
            "0,1 2,3 4,5 6,7 8,9 10,11 12,13:12 14,15:14 16,17 18,19");
}

TEST_F(TurnsInFrames, AHiddenStripeCostsTheOtherLaserNothing) {
  EXPECT_EQ(right_shots({repeated("LRo", 4) + repeated("lRo", 4) + "lrolro" + "LRoLRo"}), 12);
  EXPECT_EQ(right_shots({repeated("LR", 6) + repeated("lR", 4) + "lrlr" + "LRLR"}), 14);
  EXPECT_GE(right_shots({repeated("LRo", 4) + "lRoRolRolRoLRo"}), 7) << "and a frame is lost";
  EXPECT_GE(right_shots({repeated("lRo", 6) + repeated("LRo", 4)}), 4) << "from the start";
}

TEST_F(TurnsInFrames, ADeadLaserIsNamedAndOnlyItsFramesAreMarked) {
  const auto source = open({repeated("LRo", 4) + repeated("lRo", 12) + "LRoLRo"});
  while (const std::optional<Shot> shot = source->next_shot()) {
    const std::int64_t frame = shot->lit.stamp.sequence;
    EXPECT_EQ(shot->lit.stamp.fault, FrameFault::none);
    EXPECT_EQ(shot->turns.at(1).frame.stamp.fault, FrameFault::none);
    if (frame >= 12 && frame < 36) continue;
    const bool is_dead = frame >= 36 && frame < 48;
    EXPECT_EQ(shot->turns.at(0).frame.stamp.fault == FrameFault::not_blinking, is_dead) << frame;
    EXPECT_EQ(source->health().not_blinking, is_dead);
  }
  EXPECT_TRUE(
      mentions(log.text(), {"'left' is not blinking in the film", "'left' is blinking again"}));
}

TEST_F(TurnsInFrames, SeekingNeverShiftsTheLasers) {
  for (const std::string cycle : {"LRo", "LR", "LoRo"}) {
    const std::string script = repeated(cycle, 16).erase(17, 1);
    const auto source = open({script});
    for (const std::int64_t position : {27, 0, 22, 5, 23}) {
      source->seek(position);
      const std::int64_t first = source->next_shot().value().lit.stamp.sequence;
      EXPECT_LT(std::abs(first - position), std::ssize(cycle)) << script << ' ' << position;
      source->seek(position);
      EXPECT_GT(right_shots(*source, script), 0);
    }
  }
  const std::string long_script = repeated("LR", 90).erase(21, 1);
  const auto source = open({long_script});
  for (const std::int64_t position : {170, 160}) {
    source->seek(position);
    EXPECT_GT(right_shots(*source, long_script), 3);
  }
}

TEST_F(TurnsInFrames, ALiveSourceNeedsSomethingThatTellsTheLasersApart) {
  const Film without_dark{.script = repeated("RL", 8), .live = true};
  EXPECT_TRUE(fails_with([&] { right_shots(without_dark); },
                         {"nothing shows which is which", "left,right,off", "strobe:"}));
  EXPECT_EQ(right_shots({.script = repeated("oLR", 5), .live = true}), 5);
  use_parallel_sheets();
  EXPECT_EQ(right_shots(without_dark), 8);
}

TEST_F(TurnsInFrames, TurnsThatBeganLikePairsAreFoundOnceBothStripesShow) {
  use_parallel_sheets();
  EXPECT_TRUE(shots(repeated("lR", 9) + repeated("LR", 20)).ends_with("54,55 56,57"));
  EXPECT_TRUE(mentions(log.text(), {"seemed to blink together"}));
  rig = rig_of_twins();
  const auto source = open({.script = repeated("lR", 9) + repeated("LR", 20), .live = true});
  EXPECT_TRUE(fails_with([&] { shots_of(*source); }, {"nothing shows which is which"}));
}

TEST_F(TurnsInFrames, DeadLasersAreReportedBeforeASourceOfUnknownLengthEnds) {
  const auto source = open({.script = repeated("o", 60), .has_frame_count = false});
  const Stamp stamp = source->next_shot().value().lit.stamp;
  EXPECT_LE(stamp.sequence, 30);
  EXPECT_EQ(stamp.fault, FrameFault::not_blinking);
  EXPECT_TRUE(mentions(log.text(), {"not blinking in turn"}));
}

TEST_F(TurnsInFrames, LasersThatStayOnGiveAnErrorWithTheWaysOut) {
  EXPECT_TRUE(fails_with([&] { shots(repeated("B", 20)); },
                         {"the film", "external:left,right,off", "--strobe off"}));
}

TEST_F(TurnsInFrames, FileNamesSayWhichLaserIsOn) {
  EXPECT_EQ(
      shots_of_files({"0_left=L", "0_off=o", "0_right=R", "1_left=L", "1_off=o", "1_right=R"}),
      "0,2:1 3,5:4");
  EXPECT_EQ(shots_of_files({"0-off=o", "0-right=R", "1-left=L", "1-off=o", "1-right=R", "2-left=L",
                            "2-off=o", "2-right=R"}),
            "2,4:3 5,7:6");
  EXPECT_EQ(shots_of_files({"Left0=L", "Left1=L", "Off0=o", "Off1=o", "Right0=R", "Right1=R"}),
            "0,2:1 3,5:4");
  EXPECT_EQ(log.text(), "");
  use_parallel_sheets();
  EXPECT_TRUE(fails_with(
      [&] {
        shots_of_files({"0_left=R", "0_off=o", "0_right=L"});
      },
      {"0_left.ppm", "another's"}));
}

TEST_F(TurnsInFrames, AScanStartsAfterTheTurntableHasMoved) {
  const TempFolder folder;
  const std::string script = "RoLRoLRoLRo";
  for (std::size_t i = 0; i < script.size(); ++i) {
    Bytes pixels = bytes_of(turn_frame({script[i], script[i]}, 0));
    // A pale band moves down before each frame of the left laser.
    constexpr std::size_t band_bytes = std::size_t{3} * turn_size.width * 20;
    for (std::uint8_t& level : std::span(pixels).subspan((i + 1) / 3 * band_bytes, band_bytes))
      level += 30;
    folder.write(fmt::format("{}.ppm", i),
                 "P6\n160 120\n255\n" + std::string(pixels.begin(), pixels.end()));
  }
  EXPECT_EQ(shots_of(*open_frame_source({folder.path()}, options())), "2,3:4 5,6:7 8,9:10");
}

}  // namespace
}  // namespace rangeline::testing
