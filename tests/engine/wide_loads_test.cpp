// Tests that a CPU's wide loads stay inside a frame's buffer. The kernels read a single frame in
// place, so a load beyond it would touch an inaccessible page and crash the test.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/engine/shot_queue.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/shapes.hpp"

namespace rangeline::testing {
namespace {

/// Returns a copy of `frame` that has an inaccessible page just after its last byte, or just before
/// its first.
Frame beside_guard_page(const Frame& frame, bool guard_follows) {
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  const std::size_t size_bytes = frame.bytes().size();
  const std::size_t usable_bytes = (size_bytes + page_bytes - 1) / page_bytes * page_bytes;
  const std::size_t mapped_bytes = usable_bytes + 2 * page_bytes;
  const std::shared_ptr<void> pages(
      mmap(nullptr, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
      [=](void* start) { munmap(start, mapped_bytes); });
  const std::span usable(static_cast<std::uint8_t*>(pages.get()) + page_bytes, usable_bytes);
  if (mprotect(usable.data(), usable_bytes, PROT_READ | PROT_WRITE) != 0)
    throw std::system_error(errno, std::generic_category(), "mprotect");
  const std::span bytes = guard_follows ? usable.last(size_bytes) : usable.first(size_bytes);
  std::ranges::copy(frame.bytes(), bytes.begin());
  return {frame.layout(), bytes, pages};
}

/// The parameters are the format, and whether lines are rows.
class FrameBounds : public ::testing::TestWithParam<std::tuple<PixelFormat, bool>> {};

TEST_P(FrameBounds, NoLoadLeavesTheFrame) {
  const auto [format, by_rows] = GetParam();
  ShotQueue shot_queue(device_with_shape(WorkShape::wide));
  Rig rig;
  rig.settings.set("lines", by_rows ? "rows" : "columns");
  int found = 0;
  // These are lines by steps: less than a strip, exactly a tile, and a tile and a bit.
  for (const Size size : {Size{3, 31}, Size{128, 32}, Size{131, 35}}) {
    // The stripes slant, so that their profiles end at every distance from the frame's ends.
    const auto inset = [&](int x) { return 3 + 0.1 * std::min(x, size.width - 1 - x); };
    const Canvas canvas = Canvas(size).stripe(inset, 3).stripe(
        [&](int x) { return size.height - 1 - inset(x); }, 3, 0.6 * Canvas::red_light);
    const Size turned = by_rows ? Size{size.height, size.width} : size;
    const std::size_t padding_bytes = size.width % 2;
    const FrameLayout layout = FrameLayout::packed(
        format, turned, FrameLayout::packed(format, turned).planes[0].stride_bytes + padding_bytes);
    const Frame lit = (by_rows ? canvas.transposed() : canvas).frame(layout);
    const Frame dark = Canvas(turned).frame(layout);
    for (const bool has_dark : {false, true}) {
      const auto plan = std::make_shared<const Plan>(make_plan(
          rig, rig.settings.lines, layout, has_dark ? std::optional(layout) : std::nullopt));
      std::vector<Scan> scans;
      for (const bool guard_follows : {false, true}) {
        Shot shot(beside_guard_page(lit, guard_follows));
        if (has_dark) shot.dark = beside_guard_page(dark, guard_follows);
        shot_queue.start(shot, plan);
        scans.push_back(shot_queue.finish());
      }
      EXPECT_TRUE(same_bits(scans[0], scans[1])) << size.width << " lines";
      found += count_status(scans[0], Status::ok);
    }
  }
  EXPECT_GT(found, 200);
}

INSTANTIATE_TEST_SUITE_P(AllFormats, FrameBounds,
                         ::testing::Combine(::testing::ValuesIn(all_formats), ::testing::Bool()));

}  // namespace
}  // namespace rangeline::testing
