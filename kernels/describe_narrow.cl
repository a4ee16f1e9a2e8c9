// The describe kernel for a GPU, which turns peaks into seeds. This file only arranges the work of
// describe.cl, and network_narrow.cl explains how a team divides its seeds.
#if !WIDE

// A ridge is measured by reading one cell after another. So the team first loads the cells around
// its peaks into the cache, as warm_cache() does. The peaks are those of `count` adjacent strips.
INLINE void warm_ridges(ParamsPtr p, Cells cells, int first_strip, __global const Peak* peaks,
                        int count) {
  uint bits = 0;
  for (int n = 0; n < count; ++n) {
    if (peaks[n * STRIP_SEEDS].logit < 0) continue;
    const int step = (int)peaks[n * STRIP_SEEDS].step + 2 * index_in_team() - TEAM_ITEMS;
    for (int i = 0; i < 2; ++i)
      bits |=
          cells[cell_index(p, first_strip + n, min(max(step + i, p->first_step), p->end_step - 1))];
  }
  volatile uint kept = bits;  // Without this, the compiler would drop the loads.
}

// Each team takes the peaks of one rank in `count` adjacent strips. The grid's rows are the ranks,
// from a strip's likeliest peak to its fourth.
__kernel void describe(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct StepRange* restrict ranges, Cells cells,
                       BandValues bands, __global const struct StripStatistics* restrict statistics,
                       __global const Peak* restrict peaks, __global struct Seed* seeds,
                       TrainingInputsPtr training, int count) {
  __local MeasuredRidge measured[TEAM_SEEDS];
  __local PixelMeasures measures[TEAM_SEEDS];
  DECLARE_SCRATCH(scratch, TEAM_SEEDS);
  __local Patch patch;
  bytes += bytes_before(p);
  cells += cells_before(p);
  bands += band_values_before(p);
  statistics += strips_before(p);
  peaks += seeds_before(p);
  seeds += seeds_before(p);

  const int first_strip = p->first_tile * TILE_STRIPS + get_group_id(0) * count;
  const int rank = get_group_id(1);
#define SEED_OF(n) ((first_strip + (n)) * STRIP_SEEDS + rank)
#define CANDIDATE_OF(n)                                                                      \
  (SeedCandidate){first_strip + (n), rank, peaks[SEED_OF(n)], statistics[first_strip + (n)], \
                  ranges[first_strip + (n)]}
  warm_ridges(p, cells, first_strip, peaks + SEED_OF(0), count);
  const int own = get_local_id(0);
  RidgeLanes ridge = {0};
  NormalisationLanes norm = {0};
  if (own < count) {
    seeds[SEED_OF(own)].verdict = VERDICT_NONE;
    measured[own].is_good = false;
    const SeedCandidate candidate = CANDIDATE_OF(own);
    if (is_described(candidate.peak, training)) {
      MeasuredRidge result;
      measure_candidates(p, cells, &candidate, &ridge, &norm, &result);
      measured[own] = result;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

#pragma unroll 1
  for (int n = 0; n < count; ++n) {
    if (!measured[n].is_good) continue;
    const SeedCandidate candidate = CANDIDATE_OF(n);
    const MeasuredRidge each = measured[n];
    PixelMeasures result;
    sample_seed(p, (ShotPixels){bytes, dark}, cells, bands, &candidate, &each, &patch, scratch[n],
                seeds + SEED_OF(n), &result);
    if (is_team_leader()) measures[n] = result;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }

  if (own < count && measured[own].is_good) {
    const SeedCandidate candidate = CANDIDATE_OF(own);
    const PixelMeasures own_measures = measures[own];
    __global struct Seed* seed = seeds + SEED_OF(own);
    const SeedColours colours =
        measure_colours(p, lane_strips(p, cells, candidate.strip), ridge, &own_measures);
    store_colours(colours, &seed);
    summarise_seeds(p, &candidate, ridge, norm, &own_measures, colours, scratch[own]);
    if (training) copy_blocks(scratch[own], SEED_INPUTS, training[candidate.strip].seed[rank]);
  }
  local_barrier();

  uint made = 0;
  for (int n = 0; n < count; ++n) made |= (measured[n].is_good != 0) << n;
  embed_wanted(weights + SEED_LAYER, scratch, made, SEED_INPUTS);
  for (int n = 0; n < count; ++n) FOR_LANES(unit, measured[n].is_good ? EMBEDDING_UNITS : 0)
  seeds[SEED_OF(n)].embedding[unit] = scratch[n][unit];
#undef CANDIDATE_OF
#undef SEED_OF
}

#endif
