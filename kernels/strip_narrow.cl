// search() and classify() for a GPU, which wants few launches and short chains of dependent steps:
// a work-group for each strip, a work-item for each band, and then a warp for each seed.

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
