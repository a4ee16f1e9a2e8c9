#include <gtest/gtest.h>

#include "rangeline/frame.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

TEST(FrameLayout, RoundsOddChromaUpAndLeavesOutTheLastPadding) {
  EXPECT_EQ(FrameLayout::packed(PixelFormat::yuv420, {5, 3}).size_bytes(), 15U + 6 + 6);
  EXPECT_EQ(FrameLayout::packed(PixelFormat::yuyv, {5, 3}).size_bytes(), 36U);
  EXPECT_EQ(FrameLayout::packed(PixelFormat::bgr, {5, 3}, 20).size_bytes(), 55U);
  EXPECT_EQ(FrameLayout::packed(PixelFormat::yuv420, {6, 4}, 16).planes[2], (Plane{80, 8}));
}

TEST(Frame, RefusesALayoutThatDoesNotFitItsBytes) {
  const std::vector<std::uint8_t> bytes(44);
  EXPECT_TRUE(fails_with(
      [&] {
        Frame(FrameLayout::packed(PixelFormat::bgr, {5, 3}), bytes);
      },
      {"45", "44"}));
  EXPECT_TRUE(fails_with(
      [&] {
        Frame(FrameLayout::packed(PixelFormat::bgr, {5, 2}, 14), bytes);
      },
      {"stride"}));
  EXPECT_TRUE(fails_with([] { FrameLayout::packed(PixelFormat::bgr, {16'385, 1}); }, {"16384"}));
}

TEST(FramePool, ReusesABufferOnlyAfterItIsReleased) {
  const FramePool pool;
  FramePool::Buffer first = pool.acquire(1000);
  const std::uint8_t* address = first.bytes.data();
  const FramePool::Buffer second = pool.acquire(1000);
  EXPECT_NE(second.bytes.data(), address);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(address) % 4096, 0U);
  first = {};
  EXPECT_EQ(pool.acquire(1000).bytes.data(), address);
}

}  // namespace
}  // namespace rangeline::testing
