// Tests that frames which share a launch give the scans that they give alone.
#include <gtest/gtest.h>

#include "core/engine/shot_queue.hpp"
#include "core/image/pixel_format.hpp"
#include "rangeline/ranger.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/shapes.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

/// Returns `count` shots that cycle through five pictures, with none, one or several stripes. Each
/// shot's number is its index.
std::vector<Shot> varied_shots(int count, const FrameLayout& layout, bool by_rows = false) {
  std::vector<Frame> pictures;
  for (int n = 0; n < 5; ++n) {
    Canvas canvas(layout.size);
    for (int stripe = 0; stripe < n % 4; ++stripe) {
      canvas.stripe(
          [=](int x) { return 8 + n + 14 * stripe + (x > 21 + 5 * n ? 5 : 0) + 0.03 * x; },
          3 + n / 2.0, (1.5 - 0.3 * stripe) * Canvas::red_light);
    }
    if (n > 0) canvas.spot(10.0 * n, 55, 6, 3 * Canvas::red_light);
    canvas.noise(2, n + 1);
    pictures.push_back((by_rows ? canvas.transposed() : canvas).frame(layout));
  }
  std::vector<Shot> shots;
  for (int i = 0; i < count; ++i) shots.emplace_back(pictures[i % 5]).lit.stamp.sequence = i;
  return shots;
}

struct BatchCase {
  PixelFormat format = PixelFormat::bgr;
  std::string_view lines = "columns";
  std::string_view shape = "line";
  std::string_view detector = "stripe";
  Mosaic mosaic = Mosaic::none;
  OtherLasers others = OtherLasers::none;
  int frames = 5;
};

const std::array<BatchCase, 8> batch_cases{{
    // With this many frames, a GPU gives each team many seeds and each line one work-item.
    {.frames = 65},
    {.format = PixelFormat::nv12, .lines = "rows"},
    {.format = PixelFormat::yuyv, .lines = "fan:9:40"},
    {.format = PixelFormat::grey8, .mosaic = Mosaic::rggb},
    {.others = OtherLasers::some},
    {.shape = "dot"},
    {.detector = "classic"},
    {.shape = "dot", .detector = "classic"},
}};

class Batches : public ::testing::TestWithParam<int> {};

TEST_P(Batches, GiveTheScansOfSingleFrames) {
  const BatchCase& tried = batch_cases.at(GetParam() / 2);
  FrameLayout layout = FrameLayout::packed(tried.format, {66, 66});
  layout.mosaic = tried.mosaic;
  Rig rig;
  rig.settings.set("lines", tried.lines);
  rig.settings.set("shape", tried.shape);
  rig.settings.set("detector", tried.detector);
  rig.settings.classic_gate.saturation.min = 0.3;
  if (tried.mosaic != Mosaic::none) rig.settings.set("laser", "mono");
  const std::array plans{std::make_shared<const Plan>(
      make_plan(rig, rig.settings.lines, layout, std::nullopt, tried.others))};
  const std::vector<Shot> shots = varied_shots(tried.frames, layout, tried.lines == "rows");

  ShotQueue shot_queue(device_with_shape(static_cast<WorkShape>(GetParam() % 2)));
  std::vector<Scan> alone;
  for (const Shot& shot : std::span(shots).first(5)) {
    shot_queue.start(shot, plans);
    alone.push_back(shot_queue.finish());
  }
  ASSERT_FALSE(same_bits(alone[1], alone[2]));
  // The second batch is smaller, and puts other frames into the same places of the same buffers.
  for (const std::size_t first : {0, 2}) {
    shot_queue.start(std::span(shots).subspan(first, first == 0 ? shots.size() : 3), plans);
    for (std::size_t i = first; const ShotOutcomes& outcomes : shot_queue.finish_batch()) {
      EXPECT_EQ(outcomes.front().scan.stamp.sequence, i);
      EXPECT_TRUE(same_bits(outcomes.front().scan, alone[i++ % 5])) << "frame " << i - 1;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(InBothShapes, Batches, ::testing::Range<int>(0, 2 * batch_cases.size()));

TEST(Stacks, GiveTheScansAndVerdictsOfSingleShots) {
  Rig rig{.lens = Lens{60, 60, 33, 0}, .laser_plane = LaserPlane{{0, 1, 0}, 0.1}};
  rig.settings.set("guard", "0.5m");
  const FrameLayout bgr = FrameLayout::packed(PixelFormat::bgr, {66, 66});
  // This takes more batches than can run at once. Some shots cannot share a launch with the others.
  std::vector<Shot> shots = varied_shots(400, bgr);
  shots[7].dark = shots[0].lit;
  shots[11].lit = varied_shots(2, FrameLayout::packed(PixelFormat::yuyv, bgr.size)).back().lit;
  shots[13].lit.stamp.fault = FrameFault::frozen;

  const std::vector<Scan> stacked = Ranger(rig).measure(shots);
  ASSERT_EQ(stacked.size(), shots.size());
  Ranger ranger(rig);
  for (std::size_t i = 0; i < shots.size(); ++i) {
    const Scan alone = ranger.measure(shots[i]);
    EXPECT_TRUE(same_bits(stacked[i], alone)) << "shot " << i;
    EXPECT_EQ(stacked[i].guard, alone.guard) << "shot " << i;
    EXPECT_EQ(stacked[i].stamp.sequence, alone.stamp.sequence);
  }
  EXPECT_GT(count_status(stacked[1], Status::ok), 50);
  EXPECT_NE(stacked[1].guard, stacked[13].guard);
}

TEST(Stacks, CountAsOneSubmissionAndFailAsAWhole) {
  std::vector<Shot> shots = varied_shots(3, FrameLayout::packed(PixelFormat::bgr, {66, 66}));
  Ranger ranger;
  for (std::size_t i = 0; i < Ranger::max_in_flight; ++i) ranger.submit(shots);
  EXPECT_EQ(ranger.in_flight(), 12);
  for (int i = 0; i < 3; ++i) {
    EXPECT_FALSE(ranger.can_submit());
    EXPECT_THROW(ranger.submit(shots), Error);
    EXPECT_EQ(ranger.collect().stamp.sequence, i);
  }
  ASSERT_TRUE(ranger.can_submit());

  shots[1].dark = shots[0].lit;  // So the first shot has started when the last one fails.
  shots[2].lit.stamp.pose = Pose{.quaternion = {0, 0, 0, 2}};
  EXPECT_THROW(ranger.submit(shots), Error);
  EXPECT_EQ(ranger.in_flight(), 9);
  EXPECT_EQ(ranger.collect().stamp.sequence, 0);
  ranger.discard();
  EXPECT_EQ(ranger.measure(shots[1]).stamp.sequence, 1);
}

}  // namespace
}  // namespace rangeline::testing
