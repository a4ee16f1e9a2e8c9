// The track kernel for a GPU. This file only arranges the work of track.cl, and
// network_narrow.cl explains how a team divides its seeds.
#if !WIDE

// What a team finds along the links to one side of its seed.
typedef struct {
  int hops;                  // It is -1 if there is no seed to follow.
  int path[TRACK_HOPS + 1];  // The seeds, from the team's own on. The last one fills the rest.
  float next[BLOCK];         // These three are as in TrackSide.
  float near[BLOCK];
  float far[BLOCK];
  float misfits[TRACK_HOPS];  // These three have a term of Walk's sums for each link, or 0.
  float height_changes[TRACK_HOPS];
  float bends[TRACK_HOPS];
} SideTerms;

// Follows up to TRACK_HOPS links from seed `from`, towards earlier (side 0) or later (side 1)
// strips.
static void find_path(Links links, int from, int side, __local SideTerms* terms) {
  int hops = 0;
  terms->path[0] = from;
  for (int hop = 1, at = from; hop <= TRACK_HOPS; ++hop) {
    const int to = links[at].seed[side];
    hops += to >= 0;
    at = to >= 0 ? to : at;
    terms->path[hop] = at;
  }
  terms->hops = hops;
}

// Adds up value `n` of the embeddings along the path, and measures the path's nth link.
INLINE void measure_path(Seeds seeds, Links links, int side, int n, __local SideTerms* terms) {
  float sum = 0;
#pragma unroll
  for (int hop = 0; hop < TRACK_HOPS; ++hop) {
    const float value = seeds[terms->path[hop + 1]].embedding[n];
    sum += hop < terms->hops ? value : 0;
    if (hop == 0) terms->next[n] = sum;
    if (hop == NEAR_HOPS - 1) terms->near[n] = sum;
  }
  terms->far[n] = sum;

  terms->misfits[n] = terms->height_changes[n] = terms->bends[n] = 0;
  if (n >= terms->hops) return;
  const int at = terms->path[n];
  const int to = terms->path[n + 1];
  const float slope = n == 0 ? seeds[at].slope : slope_of_link(seeds, terms->path[n - 1], at);
  terms->misfits[n] = links[at].misfit[side];
  terms->height_changes[n] = height_change(seeds, at, to);
  terms->bends[n] = bend_between(slope, slope_of_link(seeds, at, to));
}
STATIC_ASSERT(block_has_one_value_for_each_link, (int)BLOCK == (int)TRACK_HOPS);

INLINE TrackSide summarise_side(ParamsPtr p, Seeds seeds, Links links, int side,
                                __local const SideTerms* terms) {
  const int from = terms->path[0];
  TrackSide summary = {vload16(0, terms->next), vload16(0, terms->near), vload16(0, terms->far)};
#pragma unroll
  for (int hop = 0; hop < NEAR_HOPS; ++hop) {
    const float4 colour = visible_colour(seeds + terms->path[hop + 1]);
    summary.added += hop < terms->hops ? colour : 0;
  }
  const Walk walk = {terms->hops,
                     terms->path[TRACK_HOPS],
                     links[from].misfit[side],
                     sum16(vload16(0, terms->misfits)),
                     sum16(vload16(0, terms->height_changes)),
                     sum16(vload16(0, terms->bends))};
  set_track_shape(p, seeds, from, side, walk, &summary);
  return summary;
}

// Gates the seeds, and runs the track network on them. Each team takes the seeds of one rank in
// `count` adjacent strips. The grid's rows are the ranks.
__kernel void track(ParamsPtr p, Weights weights, Seeds seeds, Links links,
                    __global struct Track* tracks, TrainingInputsPtr training, int count) {
  __local SideTerms terms[TEAM_SEEDS][2];
  DECLARE_SCRATCH(scratch, TEAM_SEEDS);
  __local int needs_network[TEAM_SEEDS];
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);

#define SEED_OF(n) (int)((get_group_id(0) * count + (n)) * STRIP_SEEDS + get_group_id(1))
  // A path is found one link after another, so the links around the seeds are fetched first.
  const int first_near = max((int)get_group_id(0) * count - TRACK_HOPS, 0);
  const int near_strips = min(count + 2 * TRACK_HOPS, p->strips - first_near);
  if (get_group_id(1) == 0)
    warm_cache(links + first_near * STRIP_SEEDS, near_strips * STRIP_SEEDS * sizeof *links);
  FOR_LANES(i, 2 * count) {
    __local SideTerms* side = &terms[i / 2][i % 2];
    side->hops = -1;
    if (seeds[SEED_OF(i / 2)].verdict == VERDICT_CHOSEN)
      find_path(links, SEED_OF(i / 2), i % 2, side);
  }
  local_barrier();
#pragma unroll 1
  FOR_LANES(i, count * 2 * BLOCK) {
    __local SideTerms* side = &terms[i / (2 * BLOCK)][i / BLOCK % 2];
    if (side->hops >= 0) measure_path(seeds, links, i / BLOCK % 2, i % BLOCK, side);
  }
  local_barrier();

  FOR_LANES(n, count) {
    const int i = SEED_OF(n);
    const bool is_chosen = seeds[i].verdict == VERDICT_CHOSEN;
    TrackGateInputs context = {(float4)0};
    if (is_chosen) {
      const TrackSide earlier = summarise_side(p, seeds, links, 0, terms[n]);
      const TrackSide later = summarise_side(p, seeds, links, 1, terms[n] + 1);
      context = gate_inputs(p, seeds + i, earlier, later);
      describe_track(seeds + i, earlier, later, scratch[n]);
      if (training)
        copy_blocks(scratch[n], TRACK_INPUTS, training[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
    }
    tracks[i].verdict = VERDICT_NONE;
    tracks[i].probability = 0;
    if (seeds[i].verdict != VERDICT_NONE) apply_gate(p, seeds + i, context, tracks + i);
    needs_network[n] = is_chosen && needs_probability(tracks + i, training);
  }
  local_barrier();

  uint wanted = 0;
  for (int n = 0; n < count; ++n) wanted |= needs_network[n] << n;
  embed_wanted(weights + TRACK_LAYER, scratch, wanted, TRACK_INPUTS);
  for (int n = 0; n < count; ++n) FOR_LANES(unit, needs_network[n] ? EMBEDDING_UNITS : 0)
  tracks[SEED_OF(n)].embedding[unit] = scratch[n][unit];
  FOR_LANES(n, count) {
    if (!needs_network[n]) continue;
    const float logit = head_logit(weights + TRACK_HEAD, scratch[n], EMBEDDING_UNITS);
    tracks[SEED_OF(n)].logit = logit;
    tracks[SEED_OF(n)].probability = sigmoid(logit);
  }
#undef SEED_OF
}

#endif
