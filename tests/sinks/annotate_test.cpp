#include <gtest/gtest.h>

#include <algorithm>

#include "core/media/picture.hpp"
#include "core/sinks/sinks.hpp"
#include "tests/sinks/results.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

Result on_black(Size size, std::vector<Point> points) {
  Result result = result_of(std::move(points));
  const auto pixels = std::make_shared<std::vector<std::uint8_t>>(3 * size.width * size.height);
  result.shot.lit = Frame(FrameLayout::packed(PixelFormat::bgr, size), *pixels, pixels);
  return result;
}

TEST(RangeColours, GetSteadilyDarkerWithRange) {
  double before = 256;
  for (int step = 0; step <= 20; ++step) {
    const auto [red, green, blue] = range_colour(step / 20.0);
    const double luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    EXPECT_LT(luma, before);
    before = luma;
  }
  EXPECT_EQ(range_colour(-3), range_colour(0));
  EXPECT_EQ(range_colour(7), range_colour(1));
}

TEST(RangeColours, LegendIsRoundAndNeverEmpty) {
  const Interval wide = legend_range(std::vector{point_at(50, 0.7F), point_at(50, 3.2F)}).value();
  EXPECT_EQ(wide, (Interval{0.5, 3.5}));
  const Interval single = legend_range(std::vector{point_at(50, 1)}).value();
  EXPECT_LT(single.min, single.max);
  EXPECT_FALSE(legend_range(std::vector{Point{}}));
}

TEST(Annotation, ColoursPointsByRangeAndLeavesTheFrameAlone) {
  std::vector<Point> points{point_at(50, 1), point_at(50, 3)};
  points[0].u_px = points[0].v_px = points[1].v_px = 200;
  points[1].u_px = 400;
  const Result result = on_black({640, 360}, points);
  const Frame picture = annotate(result);
  const auto bgr_at = [&](int x) { return picture.bytes().subspan(3 * (200 * 640 + x), 3); };
  EXPECT_GT(bgr_at(200)[2], 2 * bgr_at(200)[0]);
  EXPECT_GT(bgr_at(400)[0], 2 * bgr_at(400)[2]);
  EXPECT_EQ(std::ranges::max(result.shot.lit.bytes()), 0);
}

TEST(Annotation, FitsAnyFrame) {
  for (const Size size : {Size{1, 1}, Size{3, 200}, Size{200, 3}}) {
    EXPECT_EQ(annotate(on_black(size, wall_points(1))).size(), size);
  }
}

TEST(PictureSink, WritesTheLastFrameOrEveryFrame) {
  const TempFolder folder;
  write_all({.files = {folder / "50%.png", folder / "f%03d.png"}},
            {result_of(wall_points(1), 4), result_of(wall_points(2), 7)});
  EXPECT_EQ(read_picture(folder / "f004.png").size(), pinhole_size);
  EXPECT_TRUE(content_of(folder / "50%.png") == content_of(folder / "f007.png"));
  EXPECT_TRUE(content_of(folder / "50%.png") != content_of(folder / "f004.png"));
}

}  // namespace
}  // namespace rangeline::testing
