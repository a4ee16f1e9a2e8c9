#include "core/ranging/search.hpp"

namespace rangeline {
namespace {

using namespace kernel;

/// Stands for the frame, which is set anew on each enqueue.
const cl::Buffer frame_to_come;

int padded_lines(const Params& p) { return p.lines + 2 * NEIGHBOUR_LINES; }

Search::Buffers make_buffers(const Device& device, const SearchPlan& plan, bool inspected) {
  const Params& p = plan.params;
  const auto strips = static_cast<std::size_t>(p.strips);
  const std::size_t hits = LINE_HITS * static_cast<std::size_t>(padded_lines(p));
  return {
      .params = constant_buffer(device, std::span(&p, 1)),
      .stretches = constant_buffer(device, std::span(plan.stretches)),
      .cells = scratch_buffer<cl_uint>(device, strips * p.steps),
      .background_cells =
          p.has_background != 0 ? scratch_buffer<cl_uint>(device, strips * p.steps) : cl::Buffer(),
      .peaks = scratch_buffer<cl_short>(device, strips * p.bands),
      .roughness = scratch_buffer<cl_short>(device, strips * p.bands),
      .responses = inspected ? scratch_buffer<cl_short>(device, strips * p.bands * 2 * BAND_STEPS)
                             : cl::Buffer(),
      .seeds = scratch_buffer<Seed>(device, strips * STRIP_SEEDS),
      .chains = scratch_buffer<Chain>(device, strips * STRIP_SEEDS),
      .steps = scratch_buffer<cl_float>(device, hits),
      .hits = scratch_buffer<Hit>(device, hits)};
}

Launch condense_launch(const Device& device, const Params& p, const Search::Buffers& b) {
  const int tiles = p.end_tile - p.first_tile;
  const int strips = tiles * TILE_STRIPS;
  const int steps = p.end_step - p.first_step;
  const auto launch = [&](const char* name, Launch::Grid grid) {
    return Launch(device, name, grid, b.params, frame_to_come, b.cells);
  };
  if (device.shape == WorkShape::wide) {
    return p.by_rows != 0 ? launch("condense_rows_wide", {tiles})
                          : launch("condense_columns_wide", {p.bands});
  }
  return launch("condense", p.by_rows != 0 ? Launch::Grid{steps, strips, 128}
                                           : Launch::Grid{strips, steps, 128});
}

}  // namespace

Search::Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
               const Shared& shared, bool inspected)
    : buffers_(make_buffers(device, plan, inspected)) {
  const Params& p = plan.params;
  // The strips that fill up the last tile are read with the rest, though never written.
  queue.enqueueFillBuffer(buffers_.cells, cl_uint{0}, 0, sizeof(cl_uint) * p.strips * p.steps);
  queue.enqueueFillBuffer(buffers_.chains, cl_uint{0}, 0, sizeof(Chain) * p.strips * STRIP_SEEDS);
  if (p.has_background != 0) {
    Launch(device, "condense_background", {p.strips, p.steps, TILE_STRIPS}, buffers_.params,
           shared.background, buffers_.background_cells)
        .enqueue(queue);
  }
  if (p.classic == 0 || inspected) add_strip_stages(device, p);
  add_line_stages(device, p, shared);
}

void Search::add_strip_stages(const Device& device, const Params& p) {
  const Buffers& b = buffers_;
  const int tiles = p.end_tile - p.first_tile;
  stages_.push_back({condense_launch(device, p, b), true});
  if (p.has_background != 0) {
    const Launch::Grid grid{(p.end_step - p.first_step) * TILE_STRIPS, tiles, 128};
    stages_.push_back(
        {Launch(device, "subtract_background", grid, b.params, b.background_cells, b.cells)});
  }
  if (device.shape == WorkShape::narrow) {
    const Launch::Grid grid{p.strips * STRIP_GROUP_ITEMS, 1, STRIP_GROUP_ITEMS};
    stages_.push_back({Launch(device, "search_and_classify", grid, b.params, b.stretches, b.cells,
                              b.peaks, b.roughness, b.responses, b.seeds)});
    return;
  }
  const Launch::Grid grid{tiles, (p.bands + WIDE_SEARCH_BANDS - 1) / WIDE_SEARCH_BANDS};
  stages_.push_back(
      {Launch(device, "search", grid, b.params, b.cells, b.peaks, b.roughness, b.responses)});
  stages_.push_back({Launch(device, "classify", {p.strips, 1, 4}, b.params, b.stretches, b.cells,
                            b.peaks, b.roughness, b.seeds)});
}

void Search::add_line_stages(const Device& device, const Params& p, const Shared& shared) {
  const Buffers& b = buffers_;
  const Launch::Grid per_seed{p.strips * STRIP_SEEDS, 1, LINE_GROUP_ITEMS};
  const Launch::Grid per_line{padded_lines(p), 1, LINE_GROUP_ITEMS};
  const Launch::Grid per_scan_line{p.scan_lines, 1, LINE_GROUP_ITEMS};
  if (p.classic == 0) {
    if (device.shape == WorkShape::wide) {
      stages_.push_back({Launch(device, "link", per_seed, b.params, b.cells, b.seeds, b.chains)});
      stages_.push_back({Launch(device, "locate", per_line, b.params, frame_to_come,
                                shared.background, b.seeds, b.chains, b.steps, b.hits),
                         true});
    } else {
      stages_.push_back({Launch(device, "link_and_locate", per_line, b.params, frame_to_come,
                                shared.background, b.cells, b.seeds, b.chains, b.steps, b.hits),
                         true});
    }
  } else if (p.dot != 0) {
    stages_.push_back({Launch(device, "classic_hits", per_line, b.params, frame_to_come,
                              shared.background, b.stretches, b.steps, b.hits),
                       true});
  }

  if (p.dot != 0) {
    stages_.push_back({Launch(device, "spot", {}, b.params, frame_to_come, shared.background,
                              b.steps, b.hits, shared.readings),
                       true});
  } else if (p.classic == 0) {
    stages_.push_back({Launch(device, "choose", per_scan_line, b.params, shared.segments, b.steps,
                              b.hits, shared.readings)});
  } else {
    stages_.push_back({Launch(device, "classic", per_scan_line, b.params, frame_to_come,
                              shared.background, b.stretches, shared.segments, shared.readings),
                       true});
  }
}

void Search::enqueue(const cl::CommandQueue& queue, const cl::Buffer& frame,
                     std::vector<StageEvent>* events) {
  for (auto& [launch, reads_frame] : stages_) {
    if (reads_frame) launch.set_argument(1, frame);
    launch.enqueue(
        queue, events == nullptr ? nullptr : &events->emplace_back(StageEvent{launch.name()}).done);
  }
}

}  // namespace rangeline
