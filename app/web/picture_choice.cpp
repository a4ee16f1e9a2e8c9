#include "app/web/picture_choice.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

/// A smaller region is widened to this, since a viewport does not zoom much further.
constexpr int min_region_side_px = 16;

Region parse_picture_region(std::string_view text) {
  const std::vector<std::string_view> numbers = split(text, ',');
  if (numbers.size() != 4) throw Error("give it as X,Y,WIDTH,HEIGHT, in pixels");
  const auto number = [&](std::size_t index, int min) {
    return static_cast<int>(parse_integer(numbers[index], min, limits::side_px));
  };
  return {number(0, 0), number(1, 0), number(2, 1), number(3, 1)};
}

Region region_within(const Region& region, Size frame) {
  const auto side = [](int start, int length, int frame_px) {
    return std::min(std::max(std::min(length, frame_px - start), min_region_side_px), frame_px);
  };
  const int width = side(region.x, region.width, frame.width);
  const int height = side(region.y, region.height, frame.height);
  return {std::min(region.x, frame.width - width), std::min(region.y, frame.height - height), width,
          height};
}

}  // namespace

PictureChoice parse_picture_choice(const Request& request) {
  PictureChoice choice;
  if (const auto width = request.parameter("width")) {
    choice.width_px = in_context(
        "width", [&] { return static_cast<int>(parse_integer(*width, 1, limits::side_px)); });
  }
  if (const auto region = request.parameter("region"))
    choice.region = in_context("region", [&] { return parse_picture_region(*region); });
  return choice;
}

PictureChoice join_choices(const PictureChoice& a, const PictureChoice& b) {
  const int x = std::min(a.region.x, b.region.x);
  const int y = std::min(a.region.y, b.region.y);
  const int right = std::max(a.region.x + a.region.width, b.region.x + b.region.width);
  const int bottom = std::max(a.region.y + a.region.height, b.region.y + b.region.height);
  return {{x, y, right - x, bottom - y}, std::max(a.width_px, b.width_px)};
}

void show_choice(ui::Viewport& viewport, const PictureChoice& choice, Size frame) {
  const Region region = region_within(choice.region, frame);
  const auto width = static_cast<float>(region.width);
  const auto height = static_cast<float>(region.height);
  // The picture must keep more than a pixel on its shorter side, and is never enlarged.
  const float min_scale = 2 / std::min(width, height);
  const float scale =
      std::min(1.0F, std::max(static_cast<float>(choice.width_px) / width, min_scale));
  // A viewport takes in every pixel that its edge touches, so the edges stay just inside the
  // region.
  constexpr float inset_px = 0.1F;
  const ui::Box area{0, 0, scale * (width - (region.width < frame.width ? inset_px : 0)),
                     scale * (height - (region.height < frame.height ? inset_px : 0))};
  viewport.set_frame(frame);
  viewport.set_area(area);
  viewport.fit();
  viewport.zoom_by(scale / viewport.zoom());
  const ui::Box shown = viewport.to_screen(region);
  viewport.pan_by({area.centre_x() - shown.centre_x(), area.centre_y() - shown.centre_y()});
}

}  // namespace rangeline::web
