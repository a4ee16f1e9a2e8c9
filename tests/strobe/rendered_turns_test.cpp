// Tests lasers that take turns by themselves, on the simulator's pictures.

#include <gtest/gtest.h>

#include "core/sim/simulator.hpp"
#include "tests/strobe/turns_in_frames.hpp"
#include "tests/support/grade.hpp"

namespace rangeline::testing {
namespace {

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
