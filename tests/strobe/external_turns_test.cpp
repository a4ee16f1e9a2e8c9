// Tests lasers that take turns by themselves, or did so in a file.

#include <gtest/gtest.h>

#include "core/sim/simulator.hpp"
#include "tests/strobe/turn_frames.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/grade.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

/// A script has a letter for each frame: 'L' or 'R' for a laser, 'l' or 'r' for a laser whose
/// stripe is hidden, 'B' for both, 'o' for none, and '-' for a frame that is dropped and leaves a
/// gap. 'W' is the right laser on a far wall, where its stripe is in the left half of the picture.
struct Film {
  std::string script;
  bool live = false;
  double px_per_frame = 0;  ///< How fast the stripes move.
  bool right_is_green = false;
  bool has_frame_count = true;
};

class FilmSource final : public FrameSource {
 public:
  explicit FilmSource(Film film) : film_(std::move(film)) {}
  std::optional<Frame> next() override {
    while (position_ < std::ssize(film_.script) && film_.script[position_] == '-') ++position_;
    if (position_ >= std::ssize(film_.script)) return std::nullopt;
    const char on = film_.script[position_];
    const double shift_px = film_.px_per_frame * static_cast<double>(position_);
    if (on == 'W') return turn_frame({'R', 'R'}, position_++, -45);
    return turn_frame({on, on}, position_++, shift_px, film_.right_is_green);
  }
  void seek(std::int64_t position) override { position_ = position; }
  void stop() override {}
  SourceInfo info() const override {
    return {.name = "the film",
            .live = film_.live,
            .frame_count =
                film_.has_frame_count ? std::optional(std::ssize(film_.script)) : std::nullopt};
  }

 private:
  Film film_;
  std::int64_t position_ = 0;
};

class TurnsInFrames : public ::testing::Test {
 protected:
  [[nodiscard]] SourceOptions options() {
    return {.camera = {.strobe = strobe}, .warn = log.warn(), .rig = rig, .only_lasers = only};
  }

  std::unique_ptr<FrameSource> open(const Film& film) {
    return strobed(std::make_unique<FilmSource>(film),
                   plan_strobe(options(), nullptr, StrobeTarget::file), options());
  }

  /// Returns the shots as "0,1:2", with the frames of the lasers and then the dark frame. A shot
  /// without turns is "*0:1".
  static std::string shots_of(FrameSource& source, int most = 100) {
    std::string text;
    for (std::optional<Shot> shot; most-- > 0 && (shot = source.next_shot());) {
      std::vector<std::int64_t> frames;
      for (const Turn& turn : shot->turns) frames.push_back(turn.frame.stamp.sequence);
      text += frames.empty() ? fmt::format("*{}", shot->lit.stamp.sequence)
                             : fmt::format("{}", fmt::join(frames, ","));
      text += shot->dark ? fmt::format(":{} ", shot->dark->stamp.sequence) : " ";
    }
    return std::string(trim(text));
  }
  std::string shots(const std::string& script) { return shots_of(*open({script})); }

  /// Checks that each frame is given to the laser that the script has, and counts the shots.
  static int right_shots(FrameSource& source, const std::string& script) {
    int count = 0;
    for (; const std::optional<Shot> shot = source.next_shot(); ++count) {
      EXPECT_EQ(shot->turns.size(), 2U) << script;
      for (const Turn& turn : shot->turns) {
        const std::int64_t frame = turn.frame.stamp.sequence;
        // A frame without a stripe gives no range, whichever laser gets it.
        EXPECT_NE(script.at(frame), turn.laser == "left" ? 'R' : 'L') << script << ' ' << frame;
      }
    }
    return count;
  }
  int right_shots(const Film& film) { return right_shots(*open(film), film.script); }

  /// Makes the geometry tell the lasers apart: each stripe is beyond the other laser's horizon.
  void use_parallel_sheets() {
    rig.lens = Lens{.fx_px = 150, .fy_px = 150, .cx_px = 80, .cy_px = 60};
    rig.lasers[0].plane = LaserPlane{{1, 0, 0}, -0.1};
    rig.lasers[1].plane = LaserPlane{{1, 0, 0}, 0.1};
  }

  /// Writes a picture for each entry, such as "00_left=L", and returns the folder's shots.
  std::string shots_of_files(const std::vector<std::string>& entries) {
    const TempFolder folder;
    for (const std::string& entry : entries) {
      const Bytes pixels = bytes_of(turn_frame({entry.back(), entry.back()}, 0));
      folder.write(entry.substr(0, entry.size() - 2) + ".ppm",
                   "P6\n160 120\n255\n" + std::string(pixels.begin(), pixels.end()));
    }
    return shots_of(*open_frame_source({folder.path()}, options()));
  }

  Rig rig = rig_of_twins();
  std::string strobe = "external";
  std::vector<std::string> only;
  WarningLog log;
};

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
  EXPECT_EQ(shots("LRLRLRlWlWLR"), "0,1 2,3 4,5 6,7 8,9 10,11");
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

/// Passes a source off as a video without a rig, so that the cycle has to be found from the
/// pictures.
class AsVideo final : public FrameSource {
 public:
  explicit AsVideo(std::unique_ptr<FrameSource> frames) : frames_(std::move(frames)) {}
  std::optional<Frame> next() override { return frames_->next(); }
  void stop() override {}
  SourceInfo info() const override {
    return {.kind = SourceKind::video, .name = "the drive", .frame_count = 60};
  }

 private:
  std::unique_ptr<FrameSource> frames_;
};

TEST_F(TurnsInFrames, TheCycleIsFoundWhileDrivingEvenInMono) {
  for (const char* format : {"bgr", "grey"}) {
    for (const auto& [order, expected] :
         {std::pair{"floor,level,off", "30,31:32 33,34:35 36,37:38 39,40:41"},
          {"floor,level", "30,31 32,33 34,35 36,37"}}) {
      auto frames = open_sim_source("sim:floor-and-level",
                                    {.camera = {.size = Size{480, 270},
                                                .pixel_format = format,
                                                .strobe = std::string("external:") + order}});
      frames->seek(30);
      rig = {.lasers = {{.name = "floor"}, {.name = "level", .settings = {{"laser", "green"}}}}};
      const auto source = strobed(std::make_unique<AsVideo>(std::move(frames)),
                                  plan_strobe(options(), nullptr, StrobeTarget::file), options());
      EXPECT_EQ(shots_of(*source, 4), expected) << format;
    }
  }
}

TEST_F(TurnsInFrames, NoRangeSwapsTheLasersOfARenderedScanner) {
  constexpr Size size{320, 180};
  rig = sim::make_scene("crossed", size).rig;
  for (const char* range : {"0.2:0.3", "0.2:0.4", "0.1:0.25"}) {
    rig.set("range", range);
    for (const char* order : {"external", "external:left,right,off"}) {
      strobe = order;
      auto frames =
          open_sim_source("sim:crossed", {.camera = {.size = size, .strobe = "external"}});
      const auto source = strobed(std::make_unique<AsVideo>(std::move(frames)),
                                  plan_strobe(options(), nullptr, StrobeTarget::file), options());
      EXPECT_EQ(shots_of(*source, 2), "0,1:2 3,4:5") << range << ' ' << order;
    }
  }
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

TEST(SimulatedTurns, EachLaserIsRangedInItsOwnFrameWithItsOwnPose) {
  constexpr Size size{640, 360};
  const sim::Simulator truth(sim::make_scene("crossed", size));
  Pipeline pipeline({.sources = {"sim:crossed"},
                     .camera = {.size = size, .strobe = "external"},
                     .frames = {0, 6}},
                    [](const auto& names, SourceOptions options) {
                      options.with_true_poses = true;
                      return open_frame_source(names, options);
                    });
  Grade grade;
  for (const std::int64_t first : {0, 3}) {
    const Scan scan = pipeline.next().value().scan;
    for (const std::size_t laser : {0U, 1U}) {
      const Stamp& stamp = scan.parts.at(laser).stamp;
      EXPECT_EQ(stamp.sequence, first + static_cast<std::int64_t>(laser));
      EXPECT_TRUE(stamp.pose == truth.pose(stamp.sequence));
      grade.add(scan.of_laser(laser), truth.truth(stamp.sequence, laser));
    }
  }
  EXPECT_FALSE(pipeline.next());
  EXPECT_GT(grade.found(), 0.95 * grade.graded);
  EXPECT_LT(grade.wrong, 0.003 * grade.lines);
}

}  // namespace
}  // namespace rangeline::testing
