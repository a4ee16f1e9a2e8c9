// The describe kernel for a CPU, which turns cells into seeds. This file only arranges the work,
// and search_narrow.cl and describe_narrow.cl arrange the same functions for a GPU. There are few
// work-items: the lanes of a vector hold a tile's 16 strips in the search, 16 of its peaks in the
// screening, and 8 of its seeds after that.
#if WIDE

INLINE bool any_shorts(short16 mask) { return ANY_LANE(as_int8(mask) != 0); }

// Writes the keys of the strongest peaks of each class to `keys`, by rank, for the tile that starts
// at `strip`. Each class keeps its best keys in order by an insertion sort without branches.
OUTLINED void pick_peaks(ParamsPtr p, BandValues bands, __global const struct StepRange* ranges,
                         int strip, StripInts* keys) {
  EachStripInt firsts;
  EachStripInt lasts;
  for (int n = 0; n < TILE_STRIPS; ++n) {
    firsts.each[n] = ranges[strip + n].first;
    lasts.each[n] = ranges[strip + n].last;
  }
  const StripShorts first = TO_STRIP_SHORTS(firsts.all);
  const StripShorts last = TO_STRIP_SHORTS(lasts.all);
#pragma nounroll
  for (int width_class = 0; width_class < PEAK_CLASSES; ++width_class) {
    StripInts* top = keys + first_class_peak(width_class);
    const int ranks = class_peaks(width_class);
    for (int rank = 0; rank < ranks; ++rank) top[rank] = 0;
    Triple peaks = {0, 0, 0};
#pragma nounroll
    for (int band = -1; band < p->bands; ++band) {
      peaks = (Triple){peaks.here, peaks.after, class_peak(p, bands, width_class, band + 1, strip)};
      // Most bands of a plain scene have no peak in any of the strips.
      if (!any_shorts(peaks.here >= lowest_peak())) continue;
      StripInts key = peak_key(p, width_class, band, peaks, first, last);
#pragma nounroll
      for (int rank = 0; rank < ranks; ++rank) {
        const StripInts held = top[rank];
        top[rank] = max(held, key);
        key = min(held, key);
      }
    }
  }
}

// Stores the statistics of a tile's strips, and returns their roughness.
OUTLINED StripFloats store_statistics(ParamsPtr p, BandValues bands, int first_strip,
                                      __global struct StripStatistics* statistics) {
  const StripStatisticsLanes all = strip_statistics(p, bands, first_strip);
  const EachStripFloat light = {all.light};
  const EachStripFloat brightest = {all.brightest};
  const EachStripFloat tint = {all.tint};
  const EachStripFloat max_tint = {all.max_tint};
  const EachStripFloat roughness = {all.roughness};
#pragma nounroll
  for (int n = 0; n < TILE_STRIPS; ++n) {
    statistics[first_strip + n] = (struct StripStatistics){
        light.each[n], brightest.each[n], tint.each[n], max_tint.each[n], roughness.each[n]};
  }
  return all.roughness;
}

// Lists the peaks of the tile at `first_strip` that are to become seeds, and returns their number.
// The list is padded to a multiple of LINE_LANES with copies of its last entry. It goes by rank,
// since ridges of one rank are usually alike, and so their lanes finish together.
OUTLINED int list_candidates(ParamsPtr p, const StripInts* keys, StripFloats* logits,
                             int first_strip, __global const struct StripStatistics* statistics,
                             __global const struct StepRange* ranges, SeedCandidate* candidates) {
  PeakLanes best[STRIP_SEEDS];
  best_peaks(p, keys, logits, best);
  int count = 0;
#pragma nounroll
  for (int rank = 0; rank < STRIP_SEEDS && ANY_STRIP(best[rank].logit > VERY_LOW); ++rank) {
    const EachStripFloat steps = {best[rank].step};
    const EachStripFloat scales = {convert_float16(best[rank].scale)};
    const EachStripFloat best_logits = {best[rank].logit};
    const EachStripFloat margins = {best[rank].logit_margin};
    const EachStripFloat counts = {best[rank].passed_count};
#pragma nounroll
    for (int n = 0; n < TILE_STRIPS; ++n) {
      const Peak peak = {steps.each[n], scales.each[n], best_logits.each[n], margins.each[n],
                         counts.each[n]};
      const int strip = first_strip + n;
      candidates[count] = (SeedCandidate){strip, rank, peak, statistics[strip], ranges[strip]};
      count += peak.logit > VERY_LOW;
    }
  }
  for (int i = count; i % LINE_LANES != 0; ++i) candidates[i] = candidates[count - 1];
  return count;
}

// Makes seeds of the first `count` of LINE_LANES candidates, except for their embeddings, and
// writes the seed network's `inputs` for each, SCRATCH_VALUES apart. The remaining candidates must
// be valid too. `made` gets a pointer to each candidate's seed, or null if it makes none.
OUTLINED void make_seeds(ParamsPtr p, ShotPixels shot, Cells cells, BandValues bands,
                         const SeedCandidate* candidates, int count, float* inputs,
                         __global struct Seed* seeds, __global struct Seed** made) {
  RidgeLanes ridges;
  NormalisationLanes norms;
  MeasuredRidge measured[LINE_LANES];
  measure_candidates(p, cells, candidates, &ridges, &norms, measured);

  Patch patch;
  PixelMeasures measures[LINE_LANES] = {0};
#pragma nounroll
  for (int lane = 0; lane < LINE_LANES; ++lane) {
    const SeedCandidate* candidate = candidates + lane;
    const bool is_made = lane < count && measured[lane].is_good;
    made[lane] = is_made ? seeds + candidate->strip * STRIP_SEEDS + candidate->rank : 0;
    if (lane + 1 < count)
      prefetch_patch(p, shot.bytes, candidate[1].strip, measured[lane + 1].grid);
    if (is_made)
      sample_seed(p, shot, cells, bands, candidate, measured + lane, &patch,
                  inputs + lane * SCRATCH_VALUES, made[lane], measures + lane);
  }

  const LaneStrips strips = lane_strips(p, cells, (LineInts)FIELD_LANES(candidates, strip));
  const SeedColours colours = measure_colours(p, strips, ridges, measures);
  store_colours(colours, made);
  summarise_seeds(p, candidates, ridges, norms, measures, colours, inputs);
}

// Makes whole seeds of `count` candidates, at most LINE_LANES.
OUTLINED void describe_group(ParamsPtr p, ShotPixels shot, Weights weights, Cells cells,
                             BandValues bands, const SeedCandidate* candidates, int count,
                             __global struct Seed* seeds, TrainingInputsPtr training) {
  for (int i = 0; i < count; ++i)
    prefetch_for_write(seeds + candidates[i].strip * STRIP_SEEDS + candidates[i].rank,
                       sizeof *seeds);
  float scratch[LINE_LANES * SCRATCH_VALUES] __attribute__((aligned(CACHE_LINE_BYTES)));
  __global struct Seed* made[LINE_LANES];
  make_seeds(p, shot, cells, bands, candidates, count, scratch, seeds, made);
#pragma nounroll
  for (int i = 0; i < count; ++i) {
    float* inputs = scratch + i * SCRATCH_VALUES;
    // The network skips zeros, so a candidate that made no seed costs little.
    for (int block = 0; !made[i] && block < SEED_INPUTS / BLOCK; ++block)
      STORE_BLOCK(SHARED, (float16)0, block, inputs);
    if (made[i] && training)
      copy_blocks(inputs, SEED_INPUTS, training[candidates[i].strip].seed[candidates[i].rank]);
  }
  run_seed_network(weights, scratch, count);
#pragma nounroll
  for (int i = 0; i < count; ++i) {
    if (made[i]) copy_blocks(scratch + i * SCRATCH_VALUES, EMBEDDING_UNITS, made[i]->embedding);
  }
}

// Makes the cells if no other kernel has, searches them, screens the peaks, and makes the seeds.
// Each work-item takes one tile, whose cells stay in its core's cache throughout.
__kernel void describe(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct StepRange* restrict ranges, __global uint* cells,
                       __global short* bands, __global short* responses,
                       __global struct StripStatistics* restrict statistics,
                       __global struct Seed* restrict seeds, TrainingInputsPtr training) {
  bytes += bytes_before(p);
  cells += cells_before(p);
  bands += band_values_before(p);
  statistics += strips_before(p);
  seeds += seeds_before(p);

  const int first_strip = (p->first_tile + get_global_id(0)) * TILE_STRIPS;
  enum { PREFETCH_ROWS = 8 };
  if (p->describe_condenses)
    condense_tile(p, bytes, first_strip / TILE_STRIPS, p->first_step, p->end_step,
                  (int2)(0, PREFETCH_ROWS), cells);
  __global struct Seed* tile_seeds = seeds + first_strip * STRIP_SEEDS;
  // Another core has last read the seeds, so their cache lines are claimed ahead of the stores.
  for (int i = 0; i < TILE_STRIPS * STRIP_SEEDS; ++i) prefetch_for_write(tile_seeds + i, 1);
  search_tile(p, first_strip, cells, bands, responses);
  StripInts keys[STRIP_PEAKS];
  pick_peaks(p, bands, ranges, first_strip, keys);
  const StripFloats roughness = store_statistics(p, bands, first_strip, statistics);

  StripFloats logits[STRIP_PEAKS];
  screen_tile(p, weights, cells + cell_index(p, first_strip, 0), keys, roughness, logits,
              training ? training + first_strip : 0);
  SeedCandidate candidates[TILE_STRIPS * STRIP_SEEDS];
  const int count = list_candidates(p, keys, logits, first_strip, statistics, ranges, candidates);

#pragma nounroll
  for (int i = 0; i < TILE_STRIPS * STRIP_SEEDS; ++i) tile_seeds[i].verdict = VERDICT_NONE;
  for (int first = 0; first < count; first += LINE_LANES)
    describe_group(p, (ShotPixels){bytes, dark}, weights, cells, bands, candidates + first,
                   min(count - first, (int)LINE_LANES), seeds, training);
}

#endif
