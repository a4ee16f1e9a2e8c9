// The describe kernel for a GPU, which turns cells into seeds. This file only arranges the work,
// and describe_wide.cl arranges the same functions for a CPU. Each strip has a work-group of one or
// more teams (network_narrow.cl).
#if !WIDE

// Searches up to GROUP_BANDS bands, and stores their peaks and statistics. The work-items compute
// each scale's pair sums together, and then take a band each. `light` has room for four times the
// samples: the light's scales one after another, and then the tint's.
static void search_bands_in_group(ParamsPtr p, int strip, int first_band, Cells cells,
                                  __local short* light, __global short* bands,
                                  __global short* responses) {
  const int count = min((int)GROUP_BANDS, p->bands - first_band);
  const int samples = count * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  __local short* tint = light + 2 * samples;
  Cells strip_cells = cells + cell_index(p, strip, 0);
#pragma unroll 4
  FOR_GROUP(i, samples - 1) {
    const LightAndTint here = light_and_tint_at(p, strip_cells, origin + i);
    const LightAndTint next = light_and_tint_at(p, strip_cells, origin + i + 1);
    light[i] = here.light + next.light;
    tint[i] = here.tint + next.tint;
  }
  local_barrier();
  for (int scale = 0, start = 0; scale + 1 < SCALES; ++scale) {
    const int coarser = start + (samples >> scale);
    FOR_GROUP(i, (samples >> (scale + 1)) - 1) {
      light[coarser + i] = coarser_pair(light + start, i);
      tint[coarser + i] = coarser_pair(tint + start, i);
    }
    start = coarser;
    local_barrier();
  }
  FOR_GROUP(n, count) {
    const int band = first_band + n;
    store_band_statistics(p, light, tint, HALO_STEPS + n * BAND_STEPS, strip, band, bands);
    short finer = 0;
#pragma unroll
    for (int scale = 0; scale < SCALES; ++scale) {
      const int first =
          2 * (samples - (samples >> scale)) + ((HALO_STEPS + n * BAND_STEPS) >> scale);
      const short peak = band_peak(light, tint, first, scale, white_shift_of(p));
      if (scale % 2 == 1) bands[band_index(p, scale / 2, band, strip)] = max_shorts(finer, peak);
      finer = peak;
      if (responses) store_responses(p, light, tint, first, scale, strip, band, responses);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// Writes the keys of a strip's strongest peaks to `keys`, by rank. A key's rank within its class is
// the number of greater keys, so no sort is needed. `peaks` has room for two values for each class
// and band, with an empty band at each end.
static void pick_peaks(ParamsPtr p, BandValues bands, struct StepRange range, int strip,
                       __local short* peaks, __local int* keys) {
  const int row = p->bands + 2;
  __local short* kept = peaks + PEAK_CLASSES * row;
  FOR_GROUP(rank, STRIP_PEAKS) keys[rank] = 0;
  FOR_GROUP(i, PEAK_CLASSES * row) peaks[i] = class_peak(p, bands, i / row, i % row - 1, strip);
  local_barrier();
  FOR_GROUP(i, PEAK_CLASSES * p->bands) {
    const int width_class = i / p->bands;
    const int band = i % p->bands;
    __local const short* own = peaks + width_class * row + band + 1;
    const Triple near = {own[-1], own[0], own[1]};
    kept[i] = peak_key(p, width_class, band, near, range.first, range.last) >> KEY_BAND_BITS;
  }
  local_barrier();
  FOR_GROUP(i, PEAK_CLASSES * p->bands) {
    if (kept[i] == 0) continue;
    const int width_class = i / p->bands;
    const int key = kept[i] << KEY_BAND_BITS | i % p->bands;
    int rank = 0;
#pragma unroll 8
    for (int band = 0; band < p->bands; ++band)
      rank += (kept[width_class * p->bands + band] << KEY_BAND_BITS | band) > key;
    if (rank < class_peaks(width_class)) keys[first_class_peak(width_class) + rank] = key;
  }
}

// Searches a strip's cells, screens its peaks, and makes its seeds. `patches` and `scratch` have
// room for each team, and `sums` for whichever of the two functions above needs more.
__kernel void describe(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct StepRange* restrict ranges, Cells cells,
                       __global short* bands, __global short* responses,
                       __global struct StripStatistics* statistics, __global struct Seed* seeds,
                       TrainingInputsPtr training, __local short* sums, __local Patch* patches,
                       __local float* scratch) {
  __local int keys[STRIP_PEAKS];
  __local float logits[SCREEN_PARTS * STRIP_PEAKS];
  __local Peak best[STRIP_SEEDS];
  bytes += bytes_before(p);
  cells += cells_before(p);
  bands += band_values_before(p);
  statistics += strips_before(p);
  seeds += seeds_before(p);
  if (has_team_for_each_seed()) warm_cache(weights + SCREEN_LAYER, TRACK_LAYER - SCREEN_LAYER);

  const int strip = p->first_tile * TILE_STRIPS + get_group_id(0);
  const int item = get_local_id(0);
  for (int band = 0; band < p->bands; band += GROUP_BANDS)
    search_bands_in_group(p, strip, band, cells, sums, bands, responses);
  pick_peaks(p, bands, ranges[strip], strip, sums, keys);
  if (item == get_local_size(0) - 1) {
    const StripStatisticsLanes own = strip_statistics(p, bands, strip);
    statistics[strip] =
        (struct StripStatistics){own.light, own.brightest, own.tint, own.max_tint, own.roughness};
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  TrainingInputsPtr strip_training = training ? training + strip : 0;
  screen_peaks(p, weights, cells + cell_index(p, strip, 0), keys, statistics[strip].roughness,
               logits, strip_training);
  best_peaks(p, keys, logits, best);

  scratch += team_in_group() * SCRATCH_VALUES;
  FOR_TEAMS(rank) {
    __global struct Seed* seed = seeds + strip * STRIP_SEEDS + rank;
    // The peaks are in order, so no team has work unless the first has.
    if (!is_described(best[rank - team_in_group()], strip_training)) {
      if (is_team_leader()) seed->verdict = VERDICT_NONE;
      continue;
    }
    const bool made = make_seed(p, (ShotPixels){bytes, dark}, cells, bands, strip,
                                statistics[strip], ranges[strip], rank, best[rank],
                                patches + team_in_group(), scratch, seeds, strip_training);
    embed_seeds(weights, scratch, 1, !made);
    if (made) FOR_LANES(i, EMBEDDING_UNITS) seed->embedding[i] = scratch[i];
    local_barrier();
  }
}

#endif
