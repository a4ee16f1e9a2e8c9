#include <gtest/gtest.h>

#include "core/sources/live_source.hpp"

namespace rangeline::testing {
namespace {

/// A live source that has captured a number of frames since its first one was taken.
class BurstSource final : public LiveSource {
 public:
  BurstSource(double frames_per_s, bool keeps_backlog)
      : LiveSource(SourceKind::camera, "burst", {}) {
    describe("", frames_per_s);
    if (keeps_backlog) keep_backlog();
    for (int sequence = 0; sequence <= 100; ++sequence) {
      post({.sequence = sequence}, Frame(FrameLayout::packed(PixelFormat::grey8, {2, 2}), pixels_),
           false);
      if (sequence == 0) next();
    }
  }

 private:
  std::array<std::uint8_t, 4> pixels_{};
};

TEST(LiveBacklog, HoldsFourMillisecondsOfAFastCamerasFrames) {
  BurstSource source(5000, true);
  for (int sequence = 80; sequence <= 100; ++sequence) {
    ASSERT_EQ(source.frames_waiting(), 101 - sequence);
    EXPECT_EQ(source.next()->stamp.sequence, sequence);
  }
  EXPECT_EQ(source.health().dropped, 79);
}

TEST(LiveBacklog, IsOnlyTheNewestFrameOfAWebcamOrUnlessAskedFor) {
  EXPECT_EQ(BurstSource(240, true).next()->stamp.sequence, 100);
  EXPECT_EQ(BurstSource(5000, false).next()->stamp.sequence, 100);
}

}  // namespace
}  // namespace rangeline::testing
