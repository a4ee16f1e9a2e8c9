#include "app/model/belt_document.hpp"

#include <cmath>
#include <utility>

#include "app/model/axes.hpp"
#include "app/model/units.hpp"
#include "core/sweep_files/height_colours.hpp"

namespace rangeline::ui {
namespace {

/// Whether a place is inside a polygon, by the even-odd rule.
bool outline_encloses(const std::vector<BeltPlace>& outline, const BeltPlace& place) {
  bool inside = false;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const BeltPlace& a = outline[i];
    const BeltPlace& b = outline[(i + 1) % outline.size()];
    if ((a[1] > place[1]) != (b[1] > place[1]) &&
        place[0] < std::lerp(a[0], b[0], (place[1] - a[1]) / (b[1] - a[1])))
      inside = !inside;
  }
  return inside;
}

}  // namespace

std::optional<MapReading> reading_at(const HeightMap& map, const BeltPlace& place_m) {
  const double column = std::round((place_m[0] - map.left_m) / map.pixel_m);
  const double row = std::round((map.top_m - place_m[1]) / map.pixel_m);
  if (!(column >= 0 && column < static_cast<double>(map.columns) && row >= 0 &&
        row < static_cast<double>(map.rows)))
    return std::nullopt;
  const auto index = static_cast<std::size_t>(row * static_cast<double>(map.columns) + column);
  return MapReading{map.heights_m[index], index < map.sigmas_m.size() ? map.sigmas_m[index] : 0};
}

Picture picture_of_map(const HeightMap& map, const Interval& heights_m) {
  constexpr std::size_t most_side = 2048;
  constexpr std::size_t levels = 256;
  const double level_m = length_of(heights_m) / (levels - 1);
  std::array<std::array<std::uint8_t, 3>, levels> colours{};
  for (std::size_t level = 0; level < levels; ++level)
    colours.at(level) =
        height_colour(heights_m.min + static_cast<double>(level) * level_m, heights_m);

  const std::size_t width = std::min(map.rows, most_side);
  const std::size_t height = std::min(map.columns, most_side);
  Picture picture{{static_cast<int>(width), static_cast<int>(height)},
                  std::vector<std::uint8_t>(4 * width * height)};
  for (std::size_t u = 0; u < width; ++u) {
    const std::size_t row = map.rows - 1 - u * map.rows / width;
    for (std::size_t v = 0; v < height; ++v) {
      const float height_m = map.heights_m[row * map.columns + v * map.columns / height];
      if (std::isnan(height_m)) continue;
      const auto level = static_cast<std::size_t>(
          std::clamp((height_m - heights_m.min) / level_m, 0.0, levels - 1.0));
      std::uint8_t* const pixel = &picture.rgba[4 * (v * width + u)];
      std::ranges::copy(colours.at(level), pixel);
      pixel[3] = UINT8_MAX;
    }
  }
  return picture;
}

bool BeltDocument::update_status() {
  const BeltStatus before = std::exchange(status_, collector.status());
  return status_ != before;
}

bool BeltDocument::update_map(double length_m, bool more_will_come) {
  const auto start = std::chrono::steady_clock::now();
  if (map_revision_ == status_.revision && map_length_m_ == length_m) return false;
  if (more_will_come && start < next_map_ && status_.state != BeltState::waiting) return false;
  map_revision_ = status_.revision;
  map_length_m_ = length_m;
  stretch_ = collector.stretch(length_m);
  picture_ = nullptr;
  if (map().heights_m.empty()) {
    heights_m_.reset();
  } else {
    follow_heights();
    picture_ = std::make_shared<const Picture>(picture_of_map(map(), heights_m()));
  }
  // Making the map holds up ranging and the user's input, so it gets a quarter of the time at most.
  next_map_ = start + 4 * (std::chrono::steady_clock::now() - start);
  return true;
}

/// The scale has round ends. It changes only if the heights leave it or use less than half of it,
/// so that a colour keeps its meaning while the belt moves.
void BeltDocument::follow_heights() {
  constexpr double steps_per_scale = 8;
  const Interval needed = height_colour_range(map().heights_m, map().pixel_m);
  const double step_m = round_step(length_of(needed) / steps_per_scale);
  const Interval rounded{step_m * std::round(needed.min / step_m),
                         step_m * std::ceil(needed.max / step_m)};
  if (!heights_m_ || 2 * length_of(rounded) < length_of(*heights_m_)) heights_m_ = rounded;
  include(heights_m_, rounded.min);
  include(heights_m_, rounded.max);
}

SharedPart BeltDocument::part_at(const BeltPlace& place_m) const {
  // The newest part is drawn last, and so is the one that the user points at.
  const auto found = std::find_if(parts().rbegin(), parts().rend(), [&](const SharedPart& shared) {
    return outline_encloses(shared->part.outline_m, place_m);
  });
  return found == parts().rend() ? nullptr : *found;
}

}  // namespace rangeline::ui
