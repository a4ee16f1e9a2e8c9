#include "core/engine/condenser.hpp"

#include <algorithm>

namespace rangeline {
namespace {

/// The work-group size of the condense kernel on a GPU.
constexpr int cell_group_items = 128;

/// Returns the first search's parameters, widened to the tiles and steps of all the searches.
kernel::Params covering(std::span<const kernel::Params* const> searches) {
  kernel::Params all = *searches.front();
  for (const kernel::Params* search : searches) {
    all.first_tile = std::min(all.first_tile, search->first_tile);
    all.end_tile = std::max(all.end_tile, search->end_tile);
    all.first_step = std::min(all.first_step, search->first_step);
    all.end_step = std::max(all.end_step, search->end_step);
  }
  all.bands = (all.end_step - all.first_step + kernel::BAND_STEPS - 1) / kernel::BAND_STEPS;
  return all;
}

/// Returns whether a CPU's `describe` should condense each tile just before it searches it. That
/// saves a launch, and keeps the cells in one core's cache. But a frame that is too large for the
/// cache is read faster along its rows than down its tiles.
bool describe_condenses(const Device& device, const kernel::Params& p) {
  constexpr int max_frame_bytes = 1 << 20;
  return device.shape == WorkShape::wide && p.by_rows == 0 && p.has_dark == 0 &&
         p.pixels.size_bytes <= max_frame_bytes;
}

}  // namespace

void write_dark_correction(const cl::CommandQueue& queue, const cl::Buffer& params,
                           const kernel::DarkCorrection& correction) {
  queue.enqueueWriteBuffer(params, CL_FALSE, offsetof(kernel::Params, dark), sizeof correction,
                           &correction);
}

Condenser::Condenser(const Device& device, const cl::CommandQueue& queue,
                     std::span<const kernel::Params* const> searches, std::size_t capacity) {
  using Frames = Stages::Frames;
  const kernel::Params p = covering(searches);
  const std::size_t cell_count = capacity * p.strips * p.steps;
  // Strips that only pad the last tile are read but never written, so they start as zero.
  const auto zeroed_cells = [&] {
    cl::Buffer cells = scratch_buffer<cl_uint>(device, cell_count);
    queue.enqueueFillBuffer(cells, cl_uint{0}, 0, sizeof(cl_uint) * cell_count);
    return cells;
  };
  params_ = constant_buffer(device, std::span(&p, 1));
  cells_.searched = cells_.lit = zeroed_cells();

  cells_.are_left_to_search = searches.size() == 1 && describe_condenses(device, p);
  if (cells_.are_left_to_search) return;

  const int tiles = p.end_tile - p.first_tile;
  const int strips = tiles * kernel::TILE_STRIPS;
  const int steps = p.end_step - p.first_step;
  const char* name = "condense";
  Launch::Grid grid{p.by_rows != 0 ? steps : strips, p.by_rows != 0 ? strips : steps,
                    cell_group_items};
  if (device.shape == WorkShape::wide) {
    name = p.by_rows != 0 ? "condense_rows_wide" : "condense_columns_wide";
    const int spans = (steps + kernel::SPAN_STEPS - 1) / kernel::SPAN_STEPS;
    grid = p.by_rows != 0 ? Launch::Grid{tiles, spans} : Launch::Grid{p.bands};
  }
  lit_stages_.add<Frames::lit>(device, name, grid, params_, cells_.lit);
  if (p.has_dark == 0) return;

  kernel::Params of_dark_frame = p;
  of_dark_frame.pixels = p.dark_pixels;
  of_dark_frame.is_dark = 1;
  dark_params_ = constant_buffer(device, std::span<const kernel::Params>(&of_dark_frame, 1));
  cells_.dark = zeroed_cells();
  cells_.searched = scratch_buffer<cl_uint>(device, cell_count);
  dark_stages_.add<Frames::dark>(device, name, grid, dark_params_, cells_.dark);
  const int items = device.shape == WorkShape::wide ? 1 : kernel::BAND_STEPS;
  dark_stages_.add<Frames::none>(device, "subtract", {p.bands * items, tiles, items}, params_,
                                 cells_.lit, cells_.dark, cells_.searched);
}

void Condenser::enqueue_dark(const StageInput& input, const kernel::DarkCorrection& correction) {
  for (const cl::Buffer& params : {params_, dark_params_})
    write_dark_correction(input.queue, params, correction);
  dark_stages_.enqueue(input);
}

}  // namespace rangeline
