// The describe kernel for a GPU, which turns cells into seeds. This file only arranges the work,
// and describe_wide.cl arranges the same functions for a CPU. Each strip has a work-group of
// STRIP_GROUP_ITEMS work-items, which is divided into one team for each seed.
#if !WIDE

// The samples that a work-group needs to search one band with each work-item.
#define GROUP_SAMPLES (STRIP_GROUP_ITEMS * BAND_STEPS + 2 * HALO_STEPS)

// Searches one band with each work-item, and stores the bands' peaks and statistics. The work-items
// compute each scale's pair sums together. `light` and `tint` each have room for 2 * GROUP_SAMPLES
// values, and hold the scales one after another.
static void search_bands_in_group(ParamsPtr p, int strip, int first_band, Cells cells,
                                  __local short* light, __local short* tint, __global short* bands,
                                  __global short* responses) {
  const int item = get_local_id(0);
  const int band = first_band + item;
  const int samples =
      min((int)STRIP_GROUP_ITEMS, p->bands - first_band) * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  Cells strip_cells = cells + cell_index(p, strip, 0);
#pragma unroll 4
  for (int i = item; i < samples - 1; i += STRIP_GROUP_ITEMS) {
    const LightAndTint here = light_and_tint_at(p, strip_cells, origin + i);
    const LightAndTint next = light_and_tint_at(p, strip_cells, origin + i + 1);
    light[i] = here.light + next.light;
    tint[i] = here.tint + next.tint;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (band < p->bands)
    store_band_statistics(p, light, tint, HALO_STEPS + item * BAND_STEPS, strip, band, bands);
  short finer = 0;
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    const int first = (HALO_STEPS + item * BAND_STEPS) >> scale;
    if (band < p->bands) {
      const short peak = band_peak(light, tint, first, scale, white_shift_of(p));
      if (scale % 2 == 1) bands[band_index(p, scale / 2, band, strip)] = max_shorts(finer, peak);
      finer = peak;
      if (responses) store_responses(p, light, tint, first, scale, strip, band, responses);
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
}

// The local memory of pick_peaks(): each band's key and packed peak, in each class of width.
typedef struct {
  int keys[PEAK_CLASSES][MAX_STEPS / BAND_STEPS];
  short peaks[PEAK_CLASSES][MAX_STEPS / BAND_STEPS + 2];  // With an empty band at each end.
} PeakRanking;

// The phases of describe() come one after another, so they share their local memory.
typedef union {
  struct {
    short light[2 * GROUP_SAMPLES];
    short tint[2 * GROUP_SAMPLES];
  } search;
  PeakRanking ranking;
  Patch patches[STRIP_SEEDS];
} GroupMemory;

// Writes the keys of a strip's strongest peaks to `keys`, by rank. One team takes each class of
// width, and the fourth team computes the strip's statistics. A key's rank within its class is the
// number of greater keys, so no sort is needed.
static void pick_peaks(ParamsPtr p, BandValues bands, struct StepRange range, int strip,
                       __local PeakRanking* memory, __local int* keys,
                       __global struct StripStatistics* statistics) {
  const int width_class = get_local_id(0) / TEAM_ITEMS;
  const int count = width_class < PEAK_CLASSES ? p->bands : 0;
  if (get_local_id(0) < STRIP_PEAKS) keys[get_local_id(0)] = 0;
  if (width_class == PEAK_CLASSES && is_team_leader()) {
    const StripStatisticsLanes own = strip_statistics(p, bands, strip);
    *statistics =
        (struct StripStatistics){own.light, own.brightest, own.tint, own.max_tint, own.roughness};
  }
  __local short* peaks = memory->peaks[width_class % PEAK_CLASSES] + 1;
  for (int band = index_in_team() - 1; count > 0 && band <= count; band += TEAM_ITEMS)
    peaks[band] = class_peak(p, bands, width_class, band, strip);
  local_barrier();
  FOR_LANES(band, count) {
    const Triple near = {peaks[band - 1], peaks[band], peaks[band + 1]};
    memory->keys[width_class][band] = peak_key(p, width_class, band, near, range.first, range.last);
  }
  local_barrier();
  FOR_LANES(band, count) {
    const int key = memory->keys[width_class][band];
    if (key == 0) continue;
    int rank = 0;
#pragma unroll 8
    for (int other = 0; other < count; ++other) rank += memory->keys[width_class][other] > key;
    if (rank < class_peaks(width_class)) keys[first_class_peak(width_class) + rank] = key;
  }
}

// Searches a strip's cells, screens its peaks, and makes its seeds.
__kernel void describe(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct StepRange* restrict ranges, Cells cells,
                       __global short* bands, __global short* responses,
                       __global struct StripStatistics* statistics,
                       __global struct Seed* restrict seeds, TrainingInputsPtr training) {
  __local int keys[STRIP_PEAKS];
  __local float logits[STRIP_GROUP_ITEMS];
  __local GroupMemory memory;
  __local Peak best[STRIP_SEEDS];
  __local float scratch[STRIP_SEEDS][SCRATCH_VALUES];
  bytes += bytes_before(p);
  cells += cells_before(p);
  bands += band_values_before(p);
  statistics += strips_before(p);
  seeds += seeds_before(p);

  const int strip = p->first_tile * TILE_STRIPS + get_group_id(0);
  const int item = get_local_id(0);
  for (int band = 0; band < p->bands; band += STRIP_GROUP_ITEMS)
    search_bands_in_group(p, strip, band, cells, memory.search.light, memory.search.tint, bands,
                          responses);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  pick_peaks(p, bands, ranges[strip], strip, &memory.ranking, keys, statistics + strip);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  TrainingInputsPtr strip_training = training ? training + strip : 0;
  // Several work-items share each peak's hidden units, and their parts of the logit are then added.
  const int unit = item / STRIP_PEAKS * SCREEN_UNITS_AT_ONCE;
  const int key = keys[item % STRIP_PEAKS];
  logits[item] =
      key == 0 && !strip_training
          ? VERY_LOW
          : screen(p, weights, cells + cell_index(p, strip, 0), key, item % STRIP_PEAKS,
                   statistics[strip].roughness, unit, unit + SCREEN_UNITS_AT_ONCE, strip_training);
  local_barrier();
  if (item < STRIP_PEAKS) {
    for (int other = item + STRIP_PEAKS; other < STRIP_GROUP_ITEMS; other += STRIP_PEAKS)
      logits[item] += logits[other];
  }
  local_barrier();
  if (item == 0) {
    float remaining[STRIP_PEAKS];
    vstore16(vload16(0, logits), 0, remaining);
    PeakLanes found[STRIP_SEEDS];
    best_peaks(p, keys, remaining, found);
    // The fields are copied one by one, because of Mesa's bug that lanes.cl describes.
    for (int n = 0; n < STRIP_SEEDS; ++n) {
      best[n].step = found[n].step;
      best[n].scale = found[n].scale;
      best[n].logit = found[n].logit;
      best[n].logit_margin = found[n].logit_margin;
      best[n].passed_count = found[n].passed_count;
    }
  }
  local_barrier();
  const int team = item / TEAM_ITEMS;
  const bool made =
      make_seed(p, (ShotPixels){bytes, dark}, cells, bands, strip, statistics[strip], ranges[strip],
                team, best[team], memory.patches + team, scratch[team], seeds, strip_training);
  embed_seeds(weights, scratch[team], 1, !made);
  if (made && is_team_leader())
    copy_blocks(scratch[team], EMBEDDING_UNITS, seeds[strip * STRIP_SEEDS + team].embedding);
}

#endif
