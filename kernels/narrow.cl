// A GPU wants few launches, since each costs its host about as long as a stage takes. These kernels
// run several stages each, with the same functions as the CPU's.
#if !WIDE

#define GROUP_SAMPLES (STRIP_GROUP_ITEMS * BAND_STEPS + 2 * HALO_STEPS)

// Searches a band for each work-item of a group. They first make the pairs together, one scale
// after the other, in 2 * GROUP_SAMPLES values of `light` and of `tint`.
static void search_together(Setup p, int strip, int first_band, Cells cells, __local short* light,
                            __local short* tint, __global short* peaks, __global short* roughness,
                            __global short* responses) {
  const int item = get_local_id(0);
  const int band = first_band + item;
  const int samples =
      min((int)STRIP_GROUP_ITEMS, p->bands - first_band) * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  Cells strip_cells = cells + cell_index(p, strip, 0);
#pragma unroll 4
  for (int i = item; i < samples - 1; i += STRIP_GROUP_ITEMS) {
    const Sample here = sample_at(p, strip_cells, origin + i);
    const Sample next = sample_at(p, strip_cells, origin + i + 1);
    light[i] = here.light + next.light;
    tint[i] = here.tint + next.tint;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (band < p->bands)
    roughness[band * p->strips + strip] = band_roughness(tint, HALO_STEPS + item * BAND_STEPS);
  short best = 0;
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    const int first = (HALO_STEPS + item * BAND_STEPS) >> scale;
    if (band < p->bands) {
      best = greater(best, band_peak(light, tint, first, scale, p->gate.mono));
      if (responses) keep_responses(p, light, tint, first, scale, strip, band, responses);
    }
    const int coarser = GROUP_SAMPLES >> scale;
    for (int i = item; scale + 1 < SCALES && i < (samples >> (scale + 1)) - 1;
         i += STRIP_GROUP_ITEMS) {
      light[coarser + i] = coarser_pair(light, i);
      tint[coarser + i] = coarser_pair(tint, i);
    }
    light += coarser;
    tint += coarser;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (band < p->bands) peaks[band * p->strips + strip] = best;
}

// A work-group for each strip: a work-item for each band, and then a warp for each seed.
__kernel void search_and_classify(Setup p, Bytes bytes,
                                  __global const struct Stretch* restrict stretches,
                                  __global uint* cells, __global short* peaks,
                                  __global short* roughness, __global short* responses,
                                  __global struct Seed* restrict seeds) {
  __local short light[2 * GROUP_SAMPLES];
  __local short tint[2 * GROUP_SAMPLES];
  __local int4 tops[STRIP_GROUP_ITEMS];
  const int strip = get_group_id(0);
  const int item = get_local_id(0);
  const struct Stretch stretch = stretches[strip];
  const bool searched = strip >= p->first_tile * TILE_STRIPS && strip < p->end_tile * TILE_STRIPS;
  if (searched && p->search_condenses) {
    for (int step = p->first_step + item; step < p->end_step; step += STRIP_GROUP_ITEMS)
      cells[cell_index(p, strip, step)] = condense_cell(p, bytes, strip, step);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int band = 0; searched && band < p->bands; band += STRIP_GROUP_ITEMS)
    search_together(p, strip, band, cells, light, tint, peaks, roughness, responses);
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

// Two work-items for each line, and for the padding to both sides. A group first links the seeds
// that its lines may try, one half of it following them backwards and the other forwards. It keeps
// its own strips' chains for the inspector. Then the first half locates.
__kernel void link_and_locate(Setup p, Bytes bytes, __global const uint* restrict background,
                              Cells cells, Seeds seeds, __global struct Chain* restrict chains,
                              __global float* restrict steps, __global struct Hit* restrict hits) {
  enum { NEAR_SEEDS = (LINE_GROUP_ITEMS / STRIP_LINES + 2) * STRIP_SEEDS };
  __local Trail forwards[NEAR_SEEDS];
  __local struct Chain near[NEAR_SEEDS];
  const int item = get_local_id(0) % LINE_GROUP_ITEMS;
  const bool first_half = get_local_id(0) < LINE_GROUP_ITEMS;
  const int first_line = (int)get_group_id(0) * LINE_GROUP_ITEMS - NEIGHBOUR_LINES;
  const int first_seed = (first_line / STRIP_LINES - 1) * STRIP_SEEDS;
  const int i = first_seed + item;
  const bool has_seed = item < NEAR_SEEDS && i >= 0 && i < p->strips * STRIP_SEEDS;
  Trail trail;
  if (has_seed) trail = follow(p, seeds, i, first_half ? -1 : 1);
  if (has_seed && !first_half) forwards[item] = trail;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (has_seed && first_half) {
    near[item] = chain_of(p, cells, seeds[i], trail, forwards[item]);
    if (item >= STRIP_SEEDS && item < NEAR_SEEDS - STRIP_SEEDS) chains[i] = near[item];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (first_half)
    locate_line(p, (Picture){bytes, background}, seeds, near, first_seed, first_line + item, steps,
                hits);
}

#endif
