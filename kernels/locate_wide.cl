// The locate kernel for a CPU. This file only arranges the work of locate.cl.
#if WIDE

// Other cores may have written the seeds, and read the hits of the last frame. A core takes a run
// of adjacent strips, so it fetches what a later strip needs while it measures this one.
INLINE void prefetch_for_later_strips(ParamsPtr p, Seeds seeds, SeedDecisions decisions, Hits hits,
                                      int line) {
  const int first = seed_in_slot(line + 2 * STRIP_LINES, 0);
  if (first < 0 || first + 2 * STRIP_SEEDS > p->strips * STRIP_SEEDS) return;
  PREFETCH_FOR_READ((size_t)(decisions + first + 2 * STRIP_SEEDS - 1));
  PREFETCH_FOR_READ((size_t)(decisions + first + STRIP_SEEDS + 1));
#pragma unroll
  for (int i = first; i < first + STRIP_SEEDS; ++i) {
    if (decisions[i].verdict != VERDICT_CHOSEN) continue;
    PREFETCH_FOR_READ((size_t)&seeds[i].line);
    PREFETCH_FOR_READ((size_t)&seeds[i].appearance[2]);
  }
  // Two strips share a cache line of each field, so each takes one rank.
  const int rank = line / STRIP_LINES & 1;
#pragma unroll
  for (int field = 0; field < HIT_FIELDS; ++field)
    PREFETCH_FOR_WRITE((size_t)(hits + hit_index(p, rank, field, line + 2 * STRIP_LINES)));
}

// Finds the hits of the strip that starts at `line`, with a lane for each line. A seed is measured
// only if some line has no hit on its stripe yet.
OUTLINED void locate_strip(ParamsPtr p, ShotPixels shot, Weights weights, Seeds seeds,
                           SeedDecisions decisions, int line, __global float* restrict hits,
                           TrainingInputsPtr training) {
  prefetch_for_later_strips(p, seeds, decisions, hits, line);
  Ranking ranking = {NO_HIT, NO_HIT};
  for (int slots = accepted_slots(p, decisions, line); slots != 0; slots &= slots - 1) {
    const int slot = lowest_bit(slots);
    const Mask wanted = lacks_hit(p, seeds, decisions, &ranking, line, slot);
    if (!ANY_LANE(wanted)) continue;
    rank_new_hit(p, &ranking,
                 hit_for_slot(p, weights, shot, seeds, decisions, line, slot, training),
                 seeds[seed_in_slot(line, slot)].width, wanted);
  }
  store_ranking(p, line, ranking, hits);
}

// Each work-item takes one strip.
__kernel void locate(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights, Seeds seeds,
                     SeedDecisions decisions, __global float* restrict hits,
                     TrainingInputsPtr training) {
  bytes += bytes_before(p);
  seeds += seeds_before(p);
  decisions += seeds_before(p);
  hits += hit_values_before(p);

  locate_strip(p, (ShotPixels){bytes, dark}, weights, seeds, decisions, first_line_of_group(), hits,
               training);
}

#endif
