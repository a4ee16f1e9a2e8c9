// The search kernel for a GPU, which turns cells into each strip's likeliest peaks. This file only
// arranges the work of search.cl, peaks.cl and screen_narrow.cl.
//
// A work-group takes `strips` adjacent strips, which is a power of two. In its loops the strip
// varies fastest, because adjacent strips are adjacent in memory.
#if !WIDE

// For index i of such a loop, these give the strip within the work-group's, and the rest of i.
#define STRIP_OF(i) ((i) & (strips - 1))
#define REST_OF(i) ((i) >> (31 - clz(strips)))

// Searches up to GROUP_BANDS bands, and stores their peaks and statistics. The work-items compute
// each scale's pair sums together, and then take a band each. For each strip, `sums` holds the
// light's pair sums at all scales, which are under twice the samples, then the tint's, and then
// SUMS_GAP unused values.
INLINE void search_bands_in_group(ParamsPtr p, int first_strip, int strips, int first_band,
                                  Cells cells, __local short* sums, __global short* bands,
                                  __global short* responses) {
  const int count = min((int)GROUP_BANDS, p->bands - first_band);
  const int samples = count * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  // The gap puts the strips into different banks of the local memory.
#define LIGHT(i) (sums + STRIP_OF(i) * (4 * samples + SUMS_GAP))
#define TINT(i) (LIGHT(i) + 2 * samples)
  Cells strip_cells = cells + cell_index(p, first_strip, 0);
#pragma unroll 4
  FOR_GROUP(i, strips * (samples - 1)) {
    const LightAndTint here = light_and_tint_at(p, strip_cells + STRIP_OF(i), origin + REST_OF(i));
    const LightAndTint next =
        light_and_tint_at(p, strip_cells + STRIP_OF(i), origin + REST_OF(i) + 1);
    LIGHT(i)[REST_OF(i)] = here.light + next.light;
    TINT(i)[REST_OF(i)] = here.tint + next.tint;
  }
  local_barrier();
#define SCALE_START(scale) (2 * (samples - (samples >> (scale))))
#pragma unroll 1
  for (int scale = 1; scale < SCALES; ++scale) {
    FOR_GROUP(i, strips * ((samples >> scale) - 1)) {
      const int at = SCALE_START(scale) + REST_OF(i);
      LIGHT(i)[at] = coarser_pair(LIGHT(i) + SCALE_START(scale - 1), REST_OF(i));
      TINT(i)[at] = coarser_pair(TINT(i) + SCALE_START(scale - 1), REST_OF(i));
    }
    local_barrier();
  }
  FOR_GROUP(i, strips * count) {
    const int strip = first_strip + STRIP_OF(i);
    const int band = first_band + REST_OF(i);
    const int first_pair = HALO_STEPS + REST_OF(i) * BAND_STEPS;
    store_band_statistics(p, LIGHT(i), TINT(i), first_pair, strip, band, bands);
    short finer = 0;
#pragma unroll
    for (int scale = 0; scale < SCALES; ++scale) {
      const int first = SCALE_START(scale) + (first_pair >> scale);
      const short peak = band_peak(LIGHT(i), TINT(i), first, scale, white_shift_of(p));
      if (scale % 2 == 1) bands[band_index(p, scale / 2, band, strip)] = max_shorts(finer, peak);
      finer = peak;
    }
#pragma unroll 1
    for (int scale = 0; responses && scale < SCALES; ++scale)
      store_responses(p, LIGHT(i), TINT(i), SCALE_START(scale) + (first_pair >> scale), scale,
                      strip, band, responses);
  }
#undef SCALE_START
#undef TINT
#undef LIGHT
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// Writes the keys of each strip's strongest peaks to `keys`, by rank. A key's rank within its class
// is the number of greater keys, so no sort is needed. `peaks` has room for two values for each
// strip, class and band, with an empty band at each end.
INLINE void pick_peaks(ParamsPtr p, BandValues bands, __global const struct StepRange* ranges,
                       int first_strip, int strips, __local short* peaks, __local int* keys) {
  const int row = p->bands + 2;
  __local short* kept = peaks + strips * PEAK_CLASSES * row;
  FOR_GROUP(i, strips * STRIP_PEAKS) keys[i] = 0;
#define CLASS_OF(i) ((REST_OF(i) >= row) + (REST_OF(i) >= 2 * row))
#define BAND_OF(i) (REST_OF(i) - CLASS_OF(i) * row - 1)
  FOR_GROUP(i, strips * PEAK_CLASSES * row) {
    peaks[i] = class_peak(p, bands, CLASS_OF(i), BAND_OF(i), first_strip + STRIP_OF(i));
  }
  local_barrier();
  FOR_GROUP(i, strips * PEAK_CLASSES * row) {
    kept[i] = 0;
    if (peaks[i] == 0) continue;
    const struct StepRange range = ranges[first_strip + STRIP_OF(i)];
    const Triple near = {peaks[i - strips], peaks[i], peaks[i + strips]};
    kept[i] = peak_key(p, CLASS_OF(i), BAND_OF(i), near, range.first, range.last) >> KEY_BAND_BITS;
  }
  local_barrier();
  FOR_GROUP(i, strips * PEAK_CLASSES * row) {
    if (kept[i] == 0) continue;
    const int key = kept[i] << KEY_BAND_BITS | BAND_OF(i);
    __local const short* rivals = kept + i - BAND_OF(i) * strips;
    int rank = 0;
#pragma unroll 4
    for (int band = 0; band < p->bands; ++band)
      rank += (rivals[band * strips] << KEY_BAND_BITS | band) > key;
    if (rank < class_peaks(CLASS_OF(i)))
      keys[STRIP_OF(i) * STRIP_PEAKS + first_class_peak(CLASS_OF(i)) + rank] = key;
  }
#undef BAND_OF
#undef CLASS_OF
}
STATIC_ASSERT(three_classes_are_told_apart, PEAK_CLASSES == 3);
STATIC_ASSERT(peak_values_are_counted, sizeof(Peak) == PEAK_VALUES * sizeof(float));

// Writes STRIP_SEEDS peaks for each strip. `sums` has room for search_bands_in_group() or for
// pick_peaks(), whichever needs more (local_sums_bytes() in search.cpp).
__kernel void search(ParamsPtr p, Weights weights, __global const struct StepRange* restrict ranges,
                     Cells cells, __global short* bands, __global short* responses,
                     __global struct StripStatistics* statistics, __global Peak* peaks,
                     TrainingInputsPtr training, int strips, __local short* sums) {
  __local Screening screening;
  cells += cells_before(p);
  bands += band_values_before(p);
  statistics += strips_before(p);
  peaks += seeds_before(p);

  const int first_strip = p->first_tile * TILE_STRIPS + get_group_id(0) * strips;
  for (int band = 0; band < p->bands; band += GROUP_BANDS)
    search_bands_in_group(p, first_strip, strips, band, cells, sums, bands, responses);
  // The last work-items do this, since the first have the most to do in pick_peaks().
  const int from_end = get_local_size(0) - 1 - get_local_id(0);
  if (from_end < strips) {
    const StripStatisticsLanes own = strip_statistics(p, bands, first_strip + from_end);
    statistics[first_strip + from_end] =
        (struct StripStatistics){own.light, own.brightest, own.tint, own.max_tint, own.roughness};
  }
  warm_cache(weights + SCREEN_LAYER, (SEED_LAYER - SCREEN_LAYER) * sizeof *weights);
  pick_peaks(p, bands, ranges, first_strip, strips, sums, screening.keys);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  screen_peaks(p, weights, cells + cell_index(p, first_strip, 0), strips, statistics + first_strip,
               &screening, training ? training + first_strip : 0);
  best_peaks(p, strips, &screening);
  FOR_GROUP(i, strips * STRIP_SEEDS) {
    __local const Peak* best = screening.best[i / STRIP_SEEDS];
    Peak peak = best[i % STRIP_SEEDS];
    const int best_other = i % STRIP_SEEDS == 0 ? 1 : 0;
    peak.logit_margin = max(peak.logit, 0.0f) - max(best[best_other].logit, 0.0f);
    peaks[first_strip * STRIP_SEEDS + i] = peak;
  }
}

#undef REST_OF
#undef STRIP_OF
#endif
