// For a GPU, on which a launch costs more than a stage: one work-group takes a strip through
// condensing, search and classification.

__kernel void strip(Setup p, Bytes bytes, __global const uint* background_cells,
                    __global const struct Stretch* stretches, __global uint* cells,
                    __global short* peaks, __global short* roughness, __global short* responses,
                    __global struct Seed* seeds) {
  const int strip = get_group_id(0);
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  const bool searched = strip >= p->first_tile * TILE_STRIPS && strip < p->end_tile * TILE_STRIPS;
  for (int step = p->first_step + item; searched && step < p->end_step; step += items) {
    const int i = cell_index(p, strip, step);
    const uint cell = condense_cell(p, bytes, strip, step);
    cells[i] = p->has_background ? cell_less_background(cell, background_cells[i]) : cell;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int band = item; searched && band < p->bands; band += items) {
    search_bands(p, strip, band, cells, peaks, roughness, responses);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (item < STRIP_SEEDS)
    classify_seeds(p, strip, item, 1, stretches[strip], cells, peaks, roughness, seeds);
}
