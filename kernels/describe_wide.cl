// The describe kernel for a CPU, which turns cells into seeds. This file only arranges the work,
// and describe_narrow.cl arranges the same functions for a GPU. There are few work-items: the
// search and the screening take a tile's 16 strips in the lanes of a vector, and the later steps
// take one seed after another.
#if WIDE

// The bands that are searched in one go: as many as keep their pair sums in the L1 cache.
enum { WIDE_SEARCH_BANDS = 24 };

// Searches up to WIDE_SEARCH_BANDS bands of the tile that starts at `strip`, and stores their peaks
// and statistics. The pair sums of each scale overwrite those of the scale before.
static void search_bands(ParamsPtr p, int strip, int first_band, Cells cells, __global short* bands,
                         __global short* responses) {
  const int count = min((int)WIDE_SEARCH_BANDS, p->bands - first_band);
  const int samples = count * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  const short white_shift = white_shift_of(p);
  __global const uint* strip_cells = cells + cell_index(p, strip, 0);

  StripShorts light[WIDE_SEARCH_BANDS * BAND_STEPS + 2 * HALO_STEPS];
  StripShorts tint[WIDE_SEARCH_BANDS * BAND_STEPS + 2 * HALO_STEPS];
  LightAndTint last = light_and_tint_at(p, strip_cells, origin);
  for (int i = 0; i < samples - 1; ++i) {
    const LightAndTint next = light_and_tint_at(p, strip_cells, origin + i + 1);
    light[i] = last.light + next.light;
    tint[i] = last.tint + next.tint;
    last = next;
  }
  for (int band = 0; band < count; ++band)
    store_band_statistics(p, light, tint, HALO_STEPS + band * BAND_STEPS, strip, first_band + band,
                          bands);

  StripShorts finer[WIDE_SEARCH_BANDS];
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    for (int band = 0; band < count; ++band) {
      const int first = (HALO_STEPS + band * BAND_STEPS) >> scale;
      const StripShorts peak = band_peak(light, tint, first, scale, white_shift);
      if (scale % 2 == 0) {
        finer[band] = peak;
      } else {
        STORE_STRIPS(max_shorts(finer[band], peak),
                     bands + band_index(p, scale / 2, first_band + band, strip));
      }
      if (responses)
        store_responses(p, light, tint, first, scale, strip, first_band + band, responses);
    }
    for (int i = 0; scale + 1 < SCALES && i < (samples >> (scale + 1)) - 1; ++i) {
      light[i] = coarser_pair(light, i);
      tint[i] = coarser_pair(tint, i);
    }
  }
}

// Writes the keys of the strongest peaks of each class to `keys`, by rank, for the tile that starts
// at `strip`. Each class keeps its best keys in order by an insertion sort without branches.
static void pick_peaks(ParamsPtr p, BandValues bands, __global const struct StepRange* ranges,
                       int strip, StripInts* keys) {
  short firsts[TILE_STRIPS];
  short lasts[TILE_STRIPS];
  for (int n = 0; n < TILE_STRIPS; ++n) {
    firsts[n] = ranges[strip + n].first;
    lasts[n] = ranges[strip + n].last;
  }
  const StripShorts first = vload16(0, firsts);
  const StripShorts last = vload16(0, lasts);
#pragma unroll
  for (int width_class = 0; width_class < PEAK_CLASSES; ++width_class) {
    StripInts top[MAX_CLASS_PEAKS] = {0};
    Triple peaks = {0, 0, class_peak(p, bands, width_class, 0, strip)};
    for (int band = 0; band < p->bands; ++band) {
      peaks = (Triple){peaks.here, peaks.after, class_peak(p, bands, width_class, band + 1, strip)};
      StripInts key = peak_key(p, width_class, band, peaks, first, last);
#pragma unroll
      for (int rank = 0; rank < class_peaks(width_class); ++rank) {
        const StripInts held = top[rank];
        top[rank] = max(held, key);
        key = min(held, key);
      }
    }
    for (int rank = 0; rank < class_peaks(width_class); ++rank)
      keys[first_class_peak(width_class) + rank] = top[rank];
  }
}

// Seeds that are waiting to go through the seed network together.
typedef struct {
  int count;
  int seeds[SEEDS_AT_ONCE];
  float scratch[SEEDS_AT_ONCE][SCRATCH_VALUES] __attribute__((aligned(CACHE_LINE_BYTES)));
} Batch;

// Runs the seed network on a batch, stores the embeddings, and empties the batch.
static void embed_batch(Weights weights, Batch* batch, __global struct Seed* seeds) {
  embed_seeds(weights, batch->scratch[0], batch->count, false);
  for (int i = 0; i < batch->count; ++i)
    copy_blocks(batch->scratch[i], EMBEDDING_UNITS, seeds[batch->seeds[i]].embedding);
  batch->count = 0;
}

// Searches the cells, screens the peaks, and makes the seeds. Each work-item takes one tile, whose
// cells stay in its core's cache throughout.
__kernel void describe(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct StepRange* restrict ranges, Cells cells,
                       __global short* bands, __global short* responses,
                       __global struct StripStatistics* restrict statistics,
                       __global struct Seed* restrict seeds, TrainingInputsPtr training) {
  bytes += bytes_before(p);
  cells += cells_before(p);
  bands += band_values_before(p);
  statistics += strips_before(p);
  seeds += seeds_before(p);

  const int first_strip = (p->first_tile + get_global_id(0)) * TILE_STRIPS;
  for (int band = 0; band < p->bands; band += WIDE_SEARCH_BANDS)
    search_bands(p, first_strip, band, cells, bands, responses);
  StripInts keys[STRIP_PEAKS];
  pick_peaks(p, bands, ranges, first_strip, keys);
  const StripStatisticsLanes all = strip_statistics(p, bands, first_strip);

  StripFloats logits[STRIP_PEAKS];
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
    logits[rank] =
        any(keys[rank] > 0) || training
            ? screen(p, weights, cells + cell_index(p, first_strip, 0), keys[rank], rank,
                     all.roughness, 0, SCREEN_UNITS, training ? training + first_strip : 0)
            : VERY_LOW;
  }
  PeakLanes best[STRIP_SEEDS];
  best_peaks(p, keys, logits, best);

  Patch patch;
  Batch batch = {0};
  for (int n = 0; n < TILE_STRIPS; ++n) {
    const int strip = first_strip + n;
    prefetch_for_write(seeds + (strip + 1) * STRIP_SEEDS, STRIP_SEEDS * sizeof *seeds);

    statistics[strip] = (struct StripStatistics){
        strip_lane(all.light, n), strip_lane(all.brightest, n), strip_lane(all.tint, n),
        strip_lane(all.max_tint, n), strip_lane(all.roughness, n)};
    for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
      const PeakLanes* peaks = best + rank;
      const Peak peak = {strip_lane(peaks->step, n),
                         (int)strip_lane(TO_STRIP_FLOATS(peaks->scale), n),
                         strip_lane(peaks->logit, n), strip_lane(peaks->logit_margin, n),
                         strip_lane(peaks->passed_count, n)};
      if (!make_seed(p, (ShotPixels){bytes, dark}, cells, bands, strip, statistics[strip],
                     ranges[strip], rank, peak, &patch, batch.scratch[batch.count], seeds,
                     training ? training + strip : 0))
        continue;
      batch.seeds[batch.count++] = strip * STRIP_SEEDS + rank;
      if (batch.count == SEEDS_AT_ONCE) embed_batch(weights, &batch, seeds);
    }
  }
  if (batch.count > 0) embed_batch(weights, &batch, seeds);
}

#endif
