#include "core/engine/search.hpp"

#include <bit>

namespace rangeline {
namespace {

using namespace kernel;

/// The number of lines in the hit buffers, which have a margin on each side.
int padded_lines(const Params& p) { return p.strips * STRIP_LINES + 2 * HIT_MARGIN; }

/// Returns the grid for a kernel with a lane for each line. On a CPU, one work-item handles a
/// strip's lines as a vector. On a GPU, each line has its own work-item.
Launch::Grid lane_per_line(const Device& device, int lines) {
  if (device.shape == WorkShape::wide) return {(lines + STRIP_LINES - 1) / STRIP_LINES};
  return {lines, 1, GROUP_ITEMS};
}

Search::Buffers make_buffers(const Device& device, const SearchPlan& plan,
                             const Condenser::Cells& cells, std::size_t capacity, bool inspected) {
  Params p = plan.params;
  p.describe_condenses = cells.are_left_to_search ? 1 : 0;
  const std::size_t strips = capacity * p.strips;
  const std::size_t hits = capacity * padded_lines(p) * LINE_HITS * HIT_FIELDS;
  return {
      .params = constant_buffer(device, std::span<const Params>(&p, 1)),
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
      .peaks = device.shape == WorkShape::narrow
                   ? scratch_buffer<cl_float>(device, strips * STRIP_SEEDS * PEAK_VALUES)
                   : cl::Buffer(),
      .seeds = scratch_buffer<Seed>(device, strips * STRIP_SEEDS),
      .links = scratch_buffer<Link>(device, strips * STRIP_SEEDS),
      .tracks = scratch_buffer<Track>(device, strips * STRIP_SEEDS),
      .sums = scratch_buffer<cl_float>(device, strips * STRIP_SUMS),
      .tile_sums = scratch_buffer<cl_float>(device, strips / TILE_STRIPS * STRIP_SUMS),
      .decisions = scratch_buffer<SeedDecision>(device, strips * STRIP_SEEDS),
      .hits = scratch_buffer<cl_float>(device, hits),
      .smoothed_hits = p.every_line != 0 ? cl::Buffer() : scratch_buffer<cl_float>(device, hits)};
}

/// From this many strips in a launch on, a GPU has more work than it can hold at once.
constexpr std::size_t strips_to_fill_gpu = 1024;

/// Returns the size of the local array with which a GPU searches `strips` strips together.
/// search_narrow.cl explains it.
constexpr std::size_t local_sums_bytes(int strips, int bands) {
  const int samples = std::min<int>(bands, GROUP_BANDS) * BAND_STEPS + 2 * HALO_STEPS;
  return sizeof(cl_short) * strips *
         std::max(4 * samples + SUMS_GAP, 2 * PEAK_CLASSES * (bands + 2));
}
// OpenCL guarantees 32 kB, and the kernel has under 8 kB of arrays of its own. Only short
// strips are searched together, so one long strip needs the most.
static_assert(local_sums_bytes(1, MAX_STEPS / BAND_STEPS) <= 24 << 10);

/// Lists the kernels of a search, with their grids and arguments.
struct StageList {
  const Device& device;
  const Params& p;
  const Search::Buffers& b;
  const Search::Shared& shared;
  /// Whether a GPU's work is spread over many work-items, so that a single frame is done soonest.
  /// Otherwise as few as possible are idle, which suits a large batch. The results are the same.
  bool is_spread;
  Stages stages;

  /// Appends a stage. Every kernel takes the parameters as its first argument.
  template <typename... Arguments>
  void add(const char* name, Launch::Grid grid, const Arguments&... arguments) {
    stages.add<Stages::Frames::none>(device, name, grid, b.params, arguments...);
  }
  /// Appends a stage whose second and third arguments are the lit frame and the dark frame.
  template <typename... Arguments>
  void add_with_both_frames(const char* name, Launch::Grid grid, const Arguments&... arguments) {
    stages.add<Stages::Frames::both>(device, name, grid, b.params, arguments...);
  }

  /// Links the seeds, and rejects those that a dark frame shows too.
  void add_link_stages() {
    const Launch::Grid per_seed{p.strips * STRIP_SEEDS, 1, GROUP_ITEMS};
    // On a CPU, `track` finds the links itself.
    if (device.shape == WorkShape::narrow) {
      add("link", per_seed, b.seeds, b.links);
    } else if (p.has_dark != 0) {
      add("link", {p.strips / TILE_STRIPS}, b.seeds, b.links);
    }
    if (p.has_dark == 0) return;
    add("compare", per_seed, b.lit_cells, b.dark_cells, b.seeds, b.unexplained_shares);
    add("reject_unblinking_seeds", per_seed, b.links, b.unexplained_shares, b.seeds);
  }

  /// Cells to seeds: finds ridges, links them into tracks, and decides which of them are the laser.
  void add_wide_model_stages() {
    add_with_both_frames("describe", {p.end_tile - p.first_tile}, shared.weights, b.step_ranges,
                         b.cells, b.bands, b.responses, b.strip_statistics, b.seeds,
                         b.training_inputs);
    add_link_stages();
    add("track", {p.strips / TILE_STRIPS}, shared.weights, b.step_ranges, b.strip_statistics,
        b.seeds, b.links, b.tracks, b.sums, b.training_inputs);
    add("judge", {p.strips / TILE_STRIPS}, shared.weights, b.seeds, b.links, b.tracks, b.sums,
        b.decisions);
  }

  /// The same on a GPU. network_narrow.cl says how its teams divide the seeds.
  void add_narrow_model_stages() {
    const int searched_strips = (p.end_tile - p.first_tile) * TILE_STRIPS;
    const int search_items = is_spread ? device.search_group_items : GROUP_ITEMS;
    // In a large batch, short strips are searched together, so that each work-item has a band.
    const auto search_strips = static_cast<cl_int>(std::bit_floor(
        std::clamp<unsigned>(is_spread ? 1 : GROUP_ITEMS / p.bands, 1, GROUP_STRIPS)));
    add("search", {searched_strips / search_strips * search_items, 1, search_items}, shared.weights,
        b.step_ranges, b.cells, b.bands, b.responses, b.strip_statistics, b.peaks,
        b.training_inputs, search_strips, cl::Local(local_sums_bytes(search_strips, p.bands)));

    const cl_int team_seeds = is_spread ? 1 : TEAM_SEEDS;
    const auto teams_by_rank = [&](int strips) {
      return Launch::Grid{strips / team_seeds * GROUP_ITEMS, STRIP_SEEDS, GROUP_ITEMS};
    };
    add_with_both_frames("describe", teams_by_rank(searched_strips), shared.weights, b.step_ranges,
                         b.cells, b.bands, b.strip_statistics, b.peaks, b.seeds, b.training_inputs,
                         team_seeds);
    add_link_stages();
    add("track", teams_by_rank(p.strips), shared.weights, b.seeds, b.links, b.tracks,
        b.training_inputs, team_seeds);
    add("summarise", {p.strips / TILE_STRIPS * GROUP_ITEMS, 1, GROUP_ITEMS}, b.step_ranges,
        b.strip_statistics, b.seeds, b.tracks, b.sums, b.tile_sums);
    const cl_int judged_strips = is_spread ? 1 : GROUP_ITEMS / STRIP_SEEDS;
    add("judge", {p.strips / judged_strips * GROUP_ITEMS, 1, GROUP_ITEMS}, shared.weights, b.seeds,
        b.links, b.tracks, b.sums, b.tile_sums, b.decisions, judged_strips);
  }

  /// Seeds to hits: finds the stripe's centre on each column or row.
  void add_hit_stages() {
    if (p.classic != 0) {
      // For a stripe, `classic` goes straight from pixels to points. It needs hits only for a
      // pointer.
      if (p.dot == 0) return;
      add_with_both_frames("classic_hits", {p.lines, 1, GROUP_ITEMS}, b.step_ranges, b.hits);
    } else if (p.dot != 0) {
      add("mark_spots", lane_per_line(device, padded_lines(p)), b.seeds, b.decisions, b.hits);
    } else if (device.shape == WorkShape::wide) {
      add_with_both_frames("locate", lane_per_line(device, padded_lines(p)), shared.weights,
                           b.seeds, b.decisions, b.hits, b.training_inputs);
    } else {
      const int items_per_line = is_spread ? GROUP_ITEMS / STRIP_LINES : 1;
      add_with_both_frames("locate", lane_per_line(device, items_per_line * padded_lines(p)),
                           shared.weights, b.seeds, b.decisions, b.hits, b.training_inputs,
                           cl_int{is_spread});
    }
  }

  /// Hits to points: chooses a hit for each scan line, and triangulates it.
  void add_point_stages() {
    if (p.dot != 0) {
      add_with_both_frames("spot", {}, b.hits, shared.points);
    } else if (p.classic != 0) {
      add_with_both_frames("classic", {p.scan_lines, 1, GROUP_ITEMS}, b.step_ranges,
                           shared.segments, shared.points);
    } else if (p.every_line != 0) {
      add("choose", lane_per_line(device, p.lines), shared.weights, b.hits, shared.points);
    } else {
      // A fan, segments, or only some of the columns or rows: intersect them with the smoothed
      // hits.
      const int items_per_line = device.shape == WorkShape::wide ? 1 : GROUP_ITEMS;
      add("settle", lane_per_line(device, padded_lines(p)), shared.weights, b.hits,
          b.smoothed_hits);
      add("cross_lines", {p.scan_lines * items_per_line, 1, items_per_line}, shared.segments,
          b.smoothed_hits, shared.points);
    }
  }
};

}  // namespace

Search::Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
               const Shared& shared, const Condenser::Cells& cells, std::size_t capacity,
               bool inspected)
    : buffers_(make_buffers(device, plan, cells, capacity, inspected)),
      strips_(plan.params.strips) {
  // The seeds of tiles that are not searched are read but never written.
  queue.enqueueFillBuffer(buffers_.seeds, cl_int{VERDICT_NONE}, 0,
                          sizeof(Seed) * capacity * strips_ * STRIP_SEEDS);

  const bool is_wide = device.shape == WorkShape::wide;
  const auto list_stages = [&](bool is_spread) {
    StageList list{device, plan.params, buffers_, shared, is_spread};
    if (needs_cells(plan.params, inspected))
      is_wide ? list.add_wide_model_stages() : list.add_narrow_model_stages();
    list.add_hit_stages();
    list.add_point_stages();
    return std::move(list.stages);
  };
  for_least_wait_ = list_stages(true);
  if (!is_wide && capacity > 1) for_most_frames_ = list_stages(false);
}

void Search::enqueue(const StageInput& input) {
  const bool fills_gpu = for_most_frames_ && input.frames * strips_ >= strips_to_fill_gpu;
  (fills_gpu ? *for_most_frames_ : for_least_wait_).enqueue(input);
}

void Search::triangulate(const Device& device, const cl::CommandQueue& queue,
                         std::span<Point> points) const {
  const cl::Buffer buffer = scratch_buffer<Point>(device, points.size());
  queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, points.size_bytes(), points.data());
  Launch(device, "triangulate_points", {}, buffers_.params, buffer,
         static_cast<cl_int>(points.size()))
      .enqueue(queue);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, points.size_bytes(), points.data());
}

}  // namespace rangeline
