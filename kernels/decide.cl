// Makes the final decision on each seed. The frame network's probabilities go in, and a seed is
// accepted if its probability is high enough and it is no second reflection. An accepted seed also
// gets the slope and the continuation flags that locate.cl needs.

// Returns whether two seeds have about the same height, width and colour. The width counts half.
static bool look_alike(__global const struct Seed* a, __global const struct Seed* b) {
  const float4 apart = fabs(vload4(0, a->appearance) - vload4(0, b->appearance));
  return max(max(apart.x, apart.y / 2), max(apart.z, apart.w)) < max_twin_difference;
}

// Decides on seed i. `probabilities` holds the frame network's results for the seeds of its strip.
static struct SeedDecision decide_seed(ParamsPtr p, Seeds seeds, Links links, Tracks tracks, int i,
                                       Values probabilities) {
  const int strip = i / STRIP_SEEDS;
  struct SeedDecision decision = {tracks[i].verdict, probabilities[i % STRIP_SEEDS]};
  if (decision.verdict != VERDICT_CHOSEN) return decision;
  // Of two stripes that look alike, the network may favour one by chance, which would hide that the
  // line is ambiguous. So a seed takes on the probability of a likelier twin. A spark or a speck of
  // dust can look like the stripe too, but the track network gives it less than half as much.
  ROLLED_ON_CPU
  for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
    const int other = strip * STRIP_SEEDS + rank;
    if (probabilities[rank] > decision.probability && tracks[other].verdict == VERDICT_CHOSEN &&
        2 * tracks[i].probability > tracks[other].probability &&
        look_alike(seeds + i, seeds + other))
      decision.probability = probabilities[rank];
  }

  if (decision.probability < p->min_probability) {
    decision.verdict = VERDICT_UNLIKELY;
  } else if (!p->dot && p->peak == PEAK_BEST && !p->stripes_may_cross &&
             is_reflection(p, seeds, links, tracks, i)) {
    decision.verdict = VERDICT_REFLECTION;
  } else if (!p->dot) {
    decision.slope = slope_at(seeds, links, i);
    for (int side = 0; side < 2; ++side) {
      const int to = links[i].seed[side];
      decision.continues[side] = track_probability(tracks, to) > min_track_probability &&
                                 abs(to / STRIP_SEEDS - strip) == 1;
    }
  }
  return decision;
}
