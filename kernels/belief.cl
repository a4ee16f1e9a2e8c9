// Turns the last network's probability for a seed into a verdict, and says how to find the seed on
// single lines.

static bool look_alike(__global const struct Seed* a, __global const struct Seed* b) {
  const float4 apart = fabs(vload4(0, a->traits) - vload4(0, b->traits));
  return max(max(apart.x, apart.y / 2), max(apart.z, apart.w)) < twin_traits;
}

static struct Belief belief_in(Setup p, Seeds seeds, Links links, Tracks tracks, int i,
                               Values probabilities) {
  const int strip = i / STRIP_SEEDS;
  struct Belief belief = {tracks[i].verdict, probabilities[i % STRIP_SEEDS]};
  if (belief.verdict != VERDICT_CHOSEN) return belief;
  // Of stripes that look alike and run alike, the model may favour one by chance, and so hide that
  // they are tied. A spark or a mote of dust may look like the stripe too, but its track differs.
  for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
    const int other = strip * STRIP_SEEDS + rank;
    if (probabilities[rank] > belief.probability && tracks[other].verdict == VERDICT_CHOSEN &&
        2 * tracks[i].probability > tracks[other].probability &&
        look_alike(seeds + i, seeds + other))
      belief.probability = probabilities[rank];
  }

  if (belief.probability < p->least_probability) {
    belief.verdict = VERDICT_UNLIKELY;
  } else if (!p->dot && p->peak == PEAK_BEST && is_reflection(p, seeds, links, tracks, i)) {
    belief.verdict = VERDICT_REFLECTION;
  } else if (!p->dot) {
    belief.slope = slope_at(seeds, links, i);
    for (int side = 0; side < 2; ++side) {
      const int to = links[i].seed[side];
      belief.goes_on[side] = linked_probability(tracks, to) > least_track_probability &&
                             abs(to / STRIP_SEEDS - strip) == 1;
    }
  }
  return belief;
}
