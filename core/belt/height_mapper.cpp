#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "core/base/averages.hpp"
#include "core/belt/belt_stream.hpp"
#include "core/belt/grid.hpp"
#include "rangeline/height_map.hpp"

namespace rangeline {

struct HeightMapper::State {
  std::optional<double> pixel_m;
  belt::BeltStream stream;
  /// The scans of each run, of which the last is the stream's. A change of the rig starts a new
  /// one.
  std::vector<std::vector<belt::BeltScan>> runs{1};
  std::size_t points = 0;

  void keep(belt::BeltStream::Output output) {
    if (output.starts_over) runs.back().clear();
    std::ranges::move(output.scans, std::back_inserter(runs.back()));
  }
};

HeightMapper::HeightMapper(std::optional<double> pixel_m) : state_(std::make_unique<State>()) {
  if (pixel_m && !(*pixel_m > 0 && std::isfinite(*pixel_m)))
    throw Error(fmt::format("a height map's pixel must be longer than 0, not {} m.", *pixel_m));
  state_->pixel_m = pixel_m;
}
HeightMapper::HeightMapper(HeightMapper&& other) noexcept = default;
HeightMapper& HeightMapper::operator=(HeightMapper&& other) noexcept = default;
HeightMapper::~HeightMapper() = default;

void HeightMapper::add(const Result& result) {
  constexpr std::size_t most_points = 50'000'000;
  State& state = *state_;
  if (state.points > most_points) {
    throw Error(fmt::format(
        "a height map can be made of up to {} million points, which frame {} exceeds. Map the run "
        "in pieces, with --frames.",
        most_points / 1'000'000, result.scan.stamp.sequence));
  }
  if (!state.stream.continues(result)) {
    if (!state.runs.back().empty()) state.runs.emplace_back();
    state.stream = belt::BeltStream(state.stream.intake().travel());
  }
  belt::BeltStream::Output output = state.stream.add(result);
  if (!output.scans.empty()) state.points += belt::count_points(output.scans.back());
  state.keep(std::move(output));
}

HeightMap HeightMapper::map() const {
  const belt::BeltStream::Output rest = belt::BeltStream(state_->stream).flush();
  std::vector<std::vector<const belt::BeltScan*>> runs;
  for (const std::vector<belt::BeltScan>& scans : state_->runs) {
    runs.emplace_back();
    for (const belt::BeltScan& scan : scans) runs.back().push_back(&scan);
  }
  if (rest.starts_over) runs.back().clear();
  for (const belt::BeltScan& scan : rest.scans) runs.back().push_back(&scan);
  std::erase_if(runs, [](const auto& run) { return run.size() < 2; });
  if (runs.empty()) {
    throw Error(
        "the scans cover no area, since the rig did not move against the scene. Give the travel "
        "with --step, --speed or --poses, and at least two frames.");
  }

  belt::Box box;
  std::vector<double> pixels_m;
  std::size_t points = 0;
  for (const auto& run : runs) {
    box.extend(belt::bounds_of(run));
    for (const belt::BeltScan* scan : run) {
      pixels_m.push_back(belt::natural_pixel_m(scan->sampling));
      points += belt::count_points(*scan);
    }
  }
  if (points == 0 || box.isEmpty()) {
    throw Error(
        "the scans have no points on or above the bed. Check in the window or the web page that "
        "the stripe "
        "is found, and check --range.");
  }
  HeightMap map = belt::blank_map(box, state_->pixel_m.value_or(median(pixels_m)));
  for (const auto& run : runs) belt::draw_scans(run, map);
  return map;
}

}  // namespace rangeline
