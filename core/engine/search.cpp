#include "core/engine/search.hpp"

namespace rangeline {
namespace {

using namespace kernel;

/// The number of lines in the hit buffers, which have a margin on each side.
int padded_lines(const Params& p) { return p.strips * STRIP_LINES + 2 * HIT_MARGIN; }

/// Returns the grid for a kernel with a lane for each line. On a CPU, one work-item handles a
/// strip's lines as a vector. On a GPU, each line has its own work-item.
Launch::Grid lane_per_line(const Device& device, int lines) {
  if (device.shape == WorkShape::wide) return {(lines + STRIP_LINES - 1) / STRIP_LINES};
  return {lines, 1, LINE_GROUP_ITEMS};
}

Search::Buffers make_buffers(const Device& device, const SearchPlan& plan,
                             const Condenser::Cells& cells, bool inspected) {
  const Params& p = plan.params;
  const auto strips = static_cast<std::size_t>(p.strips);
  const std::size_t hits = static_cast<std::size_t>(padded_lines(p)) * LINE_HITS * HIT_FIELDS;
  return {
      .params = constant_buffer(device, std::span(&p, 1)),
      .step_ranges = constant_buffer(device, std::span(plan.step_ranges)),
      .cells = cells.searched,
      .lit_cells = cells.lit,
      .dark_cells = cells.dark,
      .unexplained_shares =
          p.has_dark != 0 ? scratch_buffer<cl_float>(device, strips * STRIP_SEEDS) : cl::Buffer(),

      .bands = scratch_buffer<cl_short>(device, strips * p.bands * BAND_VALUES),
      .responses = inspected ? scratch_buffer<cl_short>(device, strips * p.bands * 2 * BAND_STEPS)
                             : cl::Buffer(),
      .training_inputs = inspected ? scratch_buffer<TrainingInputs>(device, strips) : cl::Buffer(),

      .strip_statistics = scratch_buffer<StripStatistics>(device, strips),
      .seeds = scratch_buffer<Seed>(device, strips * STRIP_SEEDS),
      .links = scratch_buffer<Link>(device, strips * STRIP_SEEDS),
      .tracks = scratch_buffer<Track>(device, strips * STRIP_SEEDS),
      .sums = scratch_buffer<cl_float>(device, strips * STRIP_SUMS),
      .decisions = scratch_buffer<SeedDecision>(device, strips * STRIP_SEEDS),
      .hits = scratch_buffer<cl_float>(device, hits),
      .smoothed_hits = p.every_line != 0 ? cl::Buffer() : scratch_buffer<cl_float>(device, hits)};
}

}  // namespace

Search::Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
               const Shared& shared, const Condenser::Cells& cells, bool inspected)
    : buffers_(make_buffers(device, plan, cells, inspected)) {
  const Params& p = plan.params;
  // The seeds of tiles that are not searched are read but never written.
  queue.enqueueFillBuffer(buffers_.seeds, cl_int{VERDICT_NONE}, 0,
                          sizeof(Seed) * p.strips * STRIP_SEEDS);

  if (needs_cells(p, inspected)) add_model_stages(device, p, shared);
  add_hit_stages(device, p, shared);
  add_point_stages(device, p, shared);
}

/// Cells to seeds: finds ridges, links them into tracks, and decides which of them are the laser.
void Search::add_model_stages(const Device& device, const Params& p, const Shared& shared) {
  const Buffers& b = buffers_;
  const int tiles = p.end_tile - p.first_tile;
  const bool wide = device.shape == WorkShape::wide;
  const auto group_per_strip = [&](int strips) {
    return Launch::Grid{strips * device.strip_group_items, 1, device.strip_group_items};
  };
  add_with_both_frames(device, "describe",
                       wide ? Launch::Grid{tiles} : group_per_strip(tiles * TILE_STRIPS),
                       shared.weights, b.step_ranges, b.cells, b.bands, b.responses,
                       b.strip_statistics, b.seeds, b.training_inputs);

  // On a CPU, `track` finds the links itself.
  if (!wide || p.has_dark != 0) {
    add(device, "link",
        wide ? Launch::Grid{p.strips / TILE_STRIPS}
             : Launch::Grid{p.strips * STRIP_SEEDS, 1, LINE_GROUP_ITEMS},
        b.seeds, b.links);
  }
  if (p.has_dark != 0) {
    const Launch::Grid per_seed{p.strips * STRIP_SEEDS, 1, LINE_GROUP_ITEMS};
    add(device, "compare", per_seed, b.lit_cells, b.dark_cells, b.seeds, b.unexplained_shares);
    add(device, "reject_unblinking_seeds", per_seed, b.links, b.unexplained_shares, b.seeds);
  }
  add(device, "track", wide ? Launch::Grid{p.strips / TILE_STRIPS} : group_per_strip(p.strips),
      shared.weights, b.step_ranges, b.strip_statistics, b.seeds, b.links, b.tracks, b.sums,
      b.training_inputs);
  add(device, "judge", wide ? Launch::Grid{p.strips / TILE_STRIPS} : group_per_strip(p.strips),
      shared.weights, b.seeds, b.links, b.tracks, b.sums, b.decisions);
}

/// Seeds to hits: finds the stripe's centre on each column or row.
void Search::add_hit_stages(const Device& device, const Params& p, const Shared& shared) {
  const Buffers& b = buffers_;

  if (p.classic != 0) {
    // For a stripe, `classic` goes straight from pixels to points. It needs hits only for a
    // pointer.
    if (p.dot == 0) return;
    add_with_both_frames(device, "classic_hits", {p.lines, 1, LINE_GROUP_ITEMS}, b.step_ranges,
                         b.hits);
  } else if (p.dot != 0) {
    add(device, "mark_spots", lane_per_line(device, padded_lines(p)), b.seeds, b.decisions, b.hits);
  } else {
    const int items = device.shape == WorkShape::wide ? 1 : LINE_GROUP_ITEMS;
    add_with_both_frames(device, "locate", {padded_lines(p) / STRIP_LINES * items, 1, items},
                         shared.weights, b.seeds, b.decisions, b.hits, b.training_inputs);
  }
}

/// Hits to points: chooses a hit for each scan line, and triangulates it.
void Search::add_point_stages(const Device& device, const Params& p, const Shared& shared) {
  const Buffers& b = buffers_;

  if (p.dot != 0) {
    add_with_both_frames(device, "spot", {}, b.hits, shared.points);
  } else if (p.classic != 0) {
    add_with_both_frames(device, "classic", {p.scan_lines, 1, LINE_GROUP_ITEMS}, b.step_ranges,
                         shared.segments, shared.points);
  } else if (p.every_line != 0) {
    add(device, "choose", lane_per_line(device, p.lines), shared.weights, b.hits, shared.points);
  } else {
    // A fan, segments, or only some of the columns or rows: intersect them with the smoothed hits.
    const int items_per_line =
        device.shape == WorkShape::wide ? 1 : device.strip_group_items / STRIP_SEEDS;
    add(device, "settle", lane_per_line(device, padded_lines(p)), shared.weights, b.hits,
        b.smoothed_hits);
    add(device, "cross_lines", {p.scan_lines * items_per_line, 1, items_per_line}, shared.segments,
        b.smoothed_hits, shared.points);
  }
}

void Search::triangulate(const Device& device, const cl::CommandQueue& queue,
                         std::span<Point> points) const {
  const cl::Buffer buffer = scratch_buffer<Point>(device, points.size());
  queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, points.size_bytes(), points.data());
  Launch(device, "triangulate_points", {}, buffers_.params, buffer,
         static_cast<cl_int>(points.size()))
      .enqueue(queue, nullptr);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, points.size_bytes(), points.data());
}

}  // namespace rangeline
