// The model's stages for a CPU: few work-items, each with a tile's strips in the lanes of a vector,
// or with one seed after the other.
#if WIDE

enum { WIDE_SEARCH_BANDS = 24 };  // As many as the nearest cache holds the samples of.

static void search_bands(Setup p, int strip, int first_band, Cells cells, __global short* bands,
                         __global short* responses) {
  const int count = min((int)WIDE_SEARCH_BANDS, p->bands - first_band);
  const int samples = count * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  const short white_shift = white_shift_of(p);
  __global const uint* strip_cells = cells + cell_index(p, strip, 0);

  Lanes light[WIDE_SEARCH_BANDS * BAND_STEPS + 2 * HALO_STEPS];
  Lanes tint[WIDE_SEARCH_BANDS * BAND_STEPS + 2 * HALO_STEPS];
  Sample last = sample_at(p, strip_cells, origin);
  for (int i = 0; i < samples - 1; ++i) {
    const Sample next = sample_at(p, strip_cells, origin + i + 1);
    light[i] = last.light + next.light;
    tint[i] = last.tint + next.tint;
    last = next;
  }
  for (int band = 0; band < count; ++band)
    sum_up_band(p, light, tint, HALO_STEPS + band * BAND_STEPS, strip, first_band + band, bands);

  Lanes finer[WIDE_SEARCH_BANDS];
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    for (int band = 0; band < count; ++band) {
      const int first = (HALO_STEPS + band * BAND_STEPS) >> scale;
      const Lanes peak = band_peak(light, tint, first, scale, white_shift);
      if (scale % 2 == 0) {
        finer[band] = peak;
      } else {
        STORE_LANES(greater(finer[band], peak),
                    bands + band_index(p, scale / 2, first_band + band, strip));
      }
      if (responses)
        keep_responses(p, light, tint, first, scale, strip, first_band + band, responses);
    }
    for (int i = 0; scale + 1 < SCALES && i < (samples >> (scale + 1)) - 1; ++i) {
      light[i] = coarser_pair(light, i);
      tint[i] = coarser_pair(tint, i);
    }
  }
}

// By rank.
static void pick_peaks(Setup p, BandValues bands, __global const struct Stretch* stretches,
                       int strip, CellLanes* keys) {
  const Lanes low = TO_LANES(vload16(0, (__global const int*)(stretches + strip)));
  const Lanes high = TO_LANES(vload16(1, (__global const int*)(stretches + strip)));
#pragma unroll
  for (int kind = 0; kind < PEAK_CLASSES; ++kind) {
    CellLanes top[MOST_CLASS_PEAKS] = {0};
    Triple peaks = {0, 0, class_peak(p, bands, kind, 0, strip)};
    for (int band = 0; band < p->bands; ++band) {
      peaks = (Triple){peaks.here, peaks.after, class_peak(p, bands, kind, band + 1, strip)};
      CellLanes key =
          key_of(p, kind, band, peaks, (Lanes)(low.even, high.even), (Lanes)(low.odd, high.odd));
#pragma unroll
      for (int rank = 0; rank < class_peaks(kind); ++rank) {
        const CellLanes held = top[rank];
        top[rank] = max(held, key);
        key = min(held, key);
      }
    }
    for (int rank = 0; rank < class_peaks(kind); ++rank)
      keys[first_class_peak(kind) + rank] = top[rank];
  }
}

typedef struct {
  int count;
  int seeds[SEEDS_AT_ONCE];
  float scratch[SEEDS_AT_ONCE][SCRATCH_VALUES] __attribute__((aligned(64)));
} Batch;

static void encode_batch(Weights weights, Batch* batch, __global struct Seed* seeds) {
  encode_seeds(weights, batch->scratch[0], SEEDS_AT_ONCE, false);
  for (int i = 0; i < batch->count; ++i)
    copy_inputs(batch->scratch[i], CODE_UNITS, seeds[batch->seeds[i]].code);
  batch->count = 0;
}

// A work-item for each tile, whose cells stay in its core's cache from the search to the seeds.
__kernel void describe(Setup p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct Stretch* restrict stretches, Cells cells,
                       __global short* bands, __global short* responses,
                       __global struct Ambience* restrict ambiences,
                       __global struct Seed* restrict seeds, Examples examples) {
  const int first_strip = (p->first_tile + get_global_id(0)) * TILE_STRIPS;
  for (int band = 0; band < p->bands; band += WIDE_SEARCH_BANDS)
    search_bands(p, first_strip, band, cells, bands, responses);
  CellLanes keys[STRIP_PEAKS];
  pick_peaks(p, bands, stretches, first_strip, keys);
  const Ambiences all = ambiences_of(p, bands, first_strip);

  Floats logits[STRIP_PEAKS];
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
    logits[rank] =
        any(keys[rank] > 0) || examples
            ? screen(p, weights, cells + cell_index(p, first_strip, 0), keys[rank], rank,
                     all.roughness, 0, SCREEN_UNITS, examples ? examples + first_strip : 0)
            : -INFINITY;
  }
  Peaks best[STRIP_SEEDS];
  best_peaks(p, keys, logits, best);

  Patch patch;
  Batch batch = {0};
#define OWN(Type, lanes) ((const Type*)&(lanes))[n]
  for (int n = 0; n < TILE_STRIPS; ++n) {
    const int strip = first_strip + n;
    will_write(seeds + (strip + 1) * STRIP_SEEDS, STRIP_SEEDS * sizeof *seeds);

    ambiences[strip] =
        (struct Ambience){OWN(float, all.light), OWN(float, all.brightest), OWN(float, all.tint),
                          OWN(float, all.most_tint), OWN(float, all.roughness)};
    for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
      const Peaks* peaks = best + rank;
      const Peak peak = {OWN(float, peaks->step), OWN(int, peaks->scale), OWN(float, peaks->logit),
                         OWN(float, peaks->lead), OWN(float, peaks->crowd)};
      if (!make_seed(p, (Picture){bytes, dark}, cells, bands, strip, ambiences[strip],
                     stretches[strip], rank, peak, &patch, batch.scratch[batch.count], seeds,
                     examples ? examples + strip : 0))
        continue;
      batch.seeds[batch.count++] = strip * STRIP_SEEDS + rank;
      if (batch.count == SEEDS_AT_ONCE) encode_batch(weights, &batch, seeds);
    }
  }
#undef OWN
  if (batch.count > 0) encode_batch(weights, &batch, seeds);
}

// A work-item for each strip.
__kernel void track(Setup p, Weights weights, __global const struct Stretch* restrict stretches,
                    __global const struct Ambience* restrict ambiences, Seeds seeds, Links links,
                    __global struct Track* tracks, __global float* restrict sums,
                    Examples examples) {
  const int strip = get_global_id(0);
  will_write(tracks + (strip + 1) * STRIP_SEEDS, STRIP_SEEDS * sizeof *tracks);
  will_write(sums + (strip + 1) * STRIP_SUMS, STRIP_SUMS * sizeof *sums);
  float scratch[SCRATCH_VALUES];
  Trail trails[2];
  for (int i = strip * STRIP_SEEDS; i < (strip + 1) * STRIP_SEEDS; ++i)
    encode_track(p, weights, seeds, links, i, trails, scratch, tracks, examples);
  sum_up_strip(p, stretches[strip], ambiences[strip], seeds, tracks, strip, sums);
}

// A work-item for each tile. Each adds up the frame for itself, which costs less than a launch.
__kernel void judge(Setup p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums, __global struct Belief* restrict beliefs) {
  float frame[STRIP_SUMS];
  for (int row = 0; row < STRIP_SUMS / ROW; ++row) {
    float16 sum = 0;
    for (int strip = 0; strip < p->strips; ++strip) sum += vload16(row, sums + strip * STRIP_SUMS);
    vstore16(sum, row, frame);
  }
  float scratch[SCRATCH_VALUES];
  float probabilities[STRIP_SEEDS];
  for (int n = 0; n < TILE_STRIPS; ++n) {
    const int first = (get_global_id(0) * TILE_STRIPS + n) * STRIP_SEEDS;
    for (int i = first; i < first + STRIP_SEEDS; ++i)
      judge_seed(p, weights, seeds, links, tracks, sums, frame, i, scratch, probabilities);
    for (int i = first; i < first + STRIP_SEEDS; ++i)
      beliefs[i] = belief_in(p, seeds, links, tracks, i, probabilities);
  }
}
#endif
