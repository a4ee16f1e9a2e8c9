// Tests how the preview's picture is chosen and shrunk.

#include <gtest/gtest.h>

#include "app/web/picture_choice.hpp"
#include "core/engine/inspector.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/shrinker.hpp"

namespace rangeline::web {
namespace {

TEST(PictureChoice, GivesTheRegionThatIsAskedForAndNeverEnlargesIt) {
  const auto expect = [](const PictureChoice& choice, Region region, Size size) {
    ui::Viewport viewport;
    show_choice(viewport, choice, {1920, 1080});
    EXPECT_EQ(viewport.region_in_view(), region);
    EXPECT_EQ(viewport.render_size(), size);
  };
  expect({}, {0, 0, 1920, 1080}, {960, 540});
  expect({.width_px = 4000}, {0, 0, 1920, 1080}, {1920, 1080});
  expect({{701, 333, 256, 100}}, {701, 333, 256, 100}, {256, 100});
  expect({{100, 0, 800, 1080}, 400}, {100, 0, 800, 1080}, {400, 540});
  expect({{1800, 1000, 500, 500}}, {1800, 1000, 120, 80}, {120, 80});
  expect({{5000, 5000, 1, 1}}, {1904, 1064, 16, 16}, {16, 16});
}

TEST(PictureChoice, ViewersShareOneThatCoversThemAll) {
  EXPECT_EQ(join_choices({{10, 20, 30, 40}, 300}, {{0, 30, 20, 70}, 200}),
            (PictureChoice{{0, 20, 40, 80}, 300}));
}

/// Returns a frame in which each channel has one value.
Frame plain_frame(const FrameLayout& layout, std::array<std::uint8_t, 3> values) {
  std::vector<std::uint8_t> bytes(layout.size_bytes());
  for (std::size_t channel = 0; const auto [plane, first, step] : channels_of(layout.format)) {
    const auto [row_bytes, rows] = plane_extent(layout.format, layout.size, plane);
    for (std::size_t at = first; at < row_bytes * rows; at += step)
      bytes[layout.planes.at(plane).offset_bytes + at] = values.at(channel);
    ++channel;
  }
  return pooled_frame(layout, {}, bytes);
}

TEST(Shrinker, GivesTheColoursThatTheKernelsSee) {
  Inspector inspector;
  Shrinker shrinker;
  for (const PixelFormat format : {PixelFormat::bgr, PixelFormat::grey8, PixelFormat::yuyv,
                                   PixelFormat::nv12, PixelFormat::yuv422}) {
    for (const bool is_video : {false, true}) {
      FrameLayout layout = FrameLayout::packed(format, {64, 48});
      layout.yuv_range = is_video ? YuvRange::limited : YuvRange::full;
      layout.yuv_matrix = is_video ? YuvMatrix::bt709 : YuvMatrix::bt601;
      const Frame frame = plain_frame(layout, {90, 110, 190});
      const auto rgba = shrinker.shrink(frame, {is_video ? 21 : 32, 16});
      ASSERT_TRUE(rgba) << to_text(layout);
      inspector.look_at(frame, {});
      const std::array<float, 3> expected = inspector.pixel(0, 0).rgb;
      for (std::size_t i = 0; i < rgba->size(); ++i)
        ASSERT_NEAR((*rgba)[i], i % 4 == 3 ? 255 : 255 * expected.at(i % 4), 3) << to_text(layout);
    }
  }
  FrameLayout bayer = FrameLayout::packed(PixelFormat::grey8, {64, 48});
  bayer.mosaic = Mosaic::rggb;
  EXPECT_EQ(shrinker.shrink(plain_frame(bayer, {}), {32, 24}), std::nullopt);
}

}  // namespace
}  // namespace rangeline::web
