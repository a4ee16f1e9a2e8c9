// A GPU wants few launches, since each costs its host about as long as a stage takes. These kernels
// run two stages each, with the same functions as the CPU's.
#if !WIDE

// A work-group for each strip: a work-item for each band, and then a warp for each seed.
__kernel void search_and_classify(Setup p, __global const struct Stretch* restrict stretches,
                                  Cells cells, __global short* peaks, __global short* roughness,
                                  __global short* responses, __global struct Seed* restrict seeds) {
  __local int4 tops[STRIP_GROUP_ITEMS];
  const int strip = get_group_id(0);
  const int item = get_local_id(0);
  const struct Stretch stretch = stretches[strip];
  const bool searched = strip >= p->first_tile * TILE_STRIPS && strip < p->end_tile * TILE_STRIPS;
  for (int band = item; searched && band < p->bands; band += STRIP_GROUP_ITEMS) {
    search_bands(p, strip, band, cells, peaks, roughness, responses);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);

  int4 top = strongest_peaks(p, peaks, strip, stretch, item, STRIP_GROUP_ITEMS);
  for (int apart = 1; apart < STRIP_GROUP_ITEMS; apart *= 2) {
    tops[item] = top;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int4 other = tops[item ^ apart];
    top = with_key(with_key(with_key(with_key(top, other.x), other.y), other.z), other.w);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const int spacing = STRIP_GROUP_ITEMS / STRIP_SEEDS;
  const int rank = item / spacing;
  const int key = rank == 0 ? top.x : rank == 1 ? top.y : rank == 2 ? top.z : top.w;
  if (item % spacing == 0)
    seeds[strip * STRIP_SEEDS + rank] = seed_of(p, cells, roughness, strip, stretch, key);
}

// A work-item for each line, and for the padding to both sides. Each group first links the seeds
// that its lines may try, and keeps its own strips' chains for the inspector.
__kernel void link_and_locate(Setup p, Bytes bytes, __global const uint* restrict background,
                              Cells cells, Seeds seeds, __global struct Chain* restrict chains,
                              __global float* restrict steps, __global struct Hit* restrict hits) {
  enum { NEAR_SEEDS = (LINE_GROUP_ITEMS / STRIP_LINES + 2) * STRIP_SEEDS };
  __local struct Chain near[NEAR_SEEDS];
  const int item = get_local_id(0);
  const int line = (int)get_global_id(0) - NEIGHBOUR_LINES;
  const int first_seed = ((line - item) / STRIP_LINES - 1) * STRIP_SEEDS;
  const int i = first_seed + item;
  if (item < NEAR_SEEDS && i >= 0 && i < p->strips * STRIP_SEEDS) {
    near[item] = chain_of(p, cells, seeds, i);
    if (item >= STRIP_SEEDS && item < NEAR_SEEDS - STRIP_SEEDS) chains[i] = near[item];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  locate_line(p, (Picture){bytes, background}, seeds, near, first_seed, line, steps, hits);
}

#endif
