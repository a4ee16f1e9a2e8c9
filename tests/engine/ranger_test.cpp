#include <gtest/gtest.h>

#include <filesystem>
#include <future>

#include "rangeline/error.hpp"
#include "rangeline/ranger.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

Frame noisy_stripe(double row) { return Canvas({200, 120}).stripe(row).noise(4).frame(); }

TEST(Ranger, GivesTheSameScanEveryTime) {
  Ranger ranger;
  const Frame frame = noisy_stripe(50);
  const Scan first = ranger.measure(frame);
  ASSERT_EQ(count_status(first, Status::ok), 200);
  for (int i = 0; i < 20; ++i) {
    ASSERT_FALSE(same_bits(ranger.measure(noisy_stripe(60 + i)), first));
    ASSERT_TRUE(same_bits(ranger.measure(frame), first));
  }
}

TEST(Ranger, KeepsFramesInFlightInOrderAndWithTheirOwnSettings) {
  Ranger ranger;
  for (std::size_t i = 0; i < Ranger::max_in_flight; ++i) {
    Rig rig;
    rig.settings.lines = {.kind = ScanLines::Kind::columns, .count = 10 + static_cast<int>(i)};
    ranger.configure(rig);
    Frame frame = noisy_stripe(30.0 + 10.0 * static_cast<double>(i));
    frame.stamp.sequence = static_cast<std::int64_t>(i);
    ranger.submit(frame);
  }
  EXPECT_THROW(ranger.submit(noisy_stripe(30)), Error);
  for (int i = 0; ranger.in_flight() > 0; ++i) {
    const Scan scan = ranger.collect();
    EXPECT_EQ(scan.stamp.sequence, i);
    ASSERT_EQ(std::ssize(scan.points), 10 + i);
    EXPECT_NEAR(scan.points[5].v_px, 30 + 10 * i, 0.2);
  }
  EXPECT_THROW((void)ranger.collect(), Error);
}

TEST(Ranger, TwoRangersWorkConcurrently) {
  const Frame frame = noisy_stripe(50);
  const Scan expected = Ranger().measure(frame);
  const auto work = [&] {
    Ranger ranger;
    bool same = true;
    for (int i = 0; i < 100; ++i) same &= same_bits(ranger.measure(frame), expected);
    return same;
  };
  auto other = std::async(std::launch::async, work);
  EXPECT_TRUE(work());
  EXPECT_TRUE(other.get());
}

TEST(Ranger, CanBeMadeAndDestroyedAHundredTimes) {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const Frame frame = noisy_stripe(50);
  const Scan expected = Ranger().measure(frame);
  const auto descriptors = entries("/proc/self/fd");
  const auto threads = entries("/proc/self/task");
  for (int i = 0; i < 100; ++i) {
    Ranger ranger;
    ASSERT_TRUE(same_bits(ranger.measure(frame), expected));
    ranger.submit(frame);  // The Ranger is destroyed with this frame in flight.
  }
  EXPECT_LE(entries("/proc/self/fd"), descriptors);
  EXPECT_LE(entries("/proc/self/task"), threads);
}

TEST(Ranger, PoolBuffersOutliveTheRanger) {
  const Frame frame = noisy_stripe(50);
  const FramePool::Buffer buffer = Ranger().pool().acquire(frame.bytes().size());
  std::ranges::copy(frame.bytes(), buffer.bytes.begin());
  EXPECT_EQ(
      count_status(Ranger().measure(Frame(frame.layout(), buffer.bytes, buffer.owner)), Status::ok),
      200);
}

TEST(Ranger, NamesEachMismatchAndStaysUsable) {
  const Frame frame = noisy_stripe(50);
  Ranger ranger(Rig{.image_size = Size{640, 480},
                    .lens = Lens{500, 500, 320, 240},
                    .laser_plane = LaserPlane{{0, -1, 0}, 0.1}});
  EXPECT_TRUE(fails_with([&] { (void)ranger.measure(frame); }, {"640x480", "200x120"}));
  Rig rig;
  rig.settings.set("roi", "300,0,10,10");
  ranger.configure(rig);
  EXPECT_TRUE(fails_with([&] { (void)ranger.measure(frame); }, {"roi", "outside"}));
  ranger.configure({});
  ranger.set_background(Canvas({20, 10}).frame());
  EXPECT_TRUE(fails_with([&] { (void)ranger.measure(frame); }, {"background", "20x10"}));
  ranger.set_background(std::nullopt);
  rig.settings.sensitivity = -1;
  EXPECT_TRUE(fails_with([&] { ranger.configure(rig); }, {"sensitivity"}));
  EXPECT_EQ(count_status(ranger.measure(frame), Status::ok), 200);
}

TEST(Ranger, UsesEachShotsDarkFrameWithoutANewPlan) {
  const auto room = [](double cable_row) {
    return Canvas({96, 80}).stripe([=](int) { return cable_row; }, 3, {170, 20, 20});
  };
  Rig rig;
  rig.settings.set("lines", "columns");
  Ranger ranger(rig);
  ranger.set_background(room(70).frame());
  for (const double cable_row : {10, 20, 60, 50}) {
    const Frame lit = room(cable_row).stripe([](int) { return 35.0; }, 3, {110, 15, 15}).frame();
    ranger.submit(Shot(lit, room(cable_row).frame()));
  }
  const Scan first = ranger.collect();
  EXPECT_NEAR(first.points.at(48).v_px, 35, 0.1);
  while (ranger.in_flight() > 0) {
    const Scan scan = ranger.collect();
    EXPECT_NEAR(scan.points.at(48).v_px, 35, 0.1);
    EXPECT_EQ(scan.lines, first.lines);  // A new plan would have a new list.
  }
  // A frame without a dark frame uses the background again.
  EXPECT_EQ(count_status(ranger.measure(room(70).frame()), Status::ok), 0);
  EXPECT_EQ(ranger.measure(room(10).frame()).lines, first.lines);
}

}  // namespace
}  // namespace rangeline::testing
