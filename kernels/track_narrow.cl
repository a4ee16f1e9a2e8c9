// The track kernel for a GPU. This file only arranges the work of track.cl. Each strip has a
// work-group of one or more teams (network_narrow.cl).
#if !WIDE

// What a team finds along the links to one side of its seed.
typedef struct {
  int hops;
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
STATIC_ASSERT(a_lane_serves_a_value_and_a_link, (int)BLOCK == (int)TRACK_HOPS);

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

// Gates seed i, runs the track network on it, and writes tracks[i]. `terms` has room for both
// sides, and `scratch` for SCRATCH_VALUES values. The whole team calls this.
INLINE void score_track(ParamsPtr p, Weights weights, Seeds seeds, Links links, int i,
                        __local SideTerms* terms, Values scratch, __global struct Track* tracks,
                        TrainingInputsPtr training) {
  const bool idle = seeds[i].verdict != VERDICT_CHOSEN;
  FOR_LANES(side, idle ? 0 : 2) find_path(links, i, side, terms + side);
  local_barrier();
  FOR_LANES(n, idle ? 0 : 2 * BLOCK)
  measure_path(seeds, links, n / BLOCK, n % BLOCK, terms + n / BLOCK);
  local_barrier();
  if (is_team_leader()) {
    tracks[i].verdict = VERDICT_NONE;
    TrackGateInputs context = {(float4)0};
    if (!idle) {
      const TrackSide earlier = summarise_side(p, seeds, links, 0, terms);
      const TrackSide later = summarise_side(p, seeds, links, 1, terms + 1);
      context = gate_inputs(p, seeds + i, earlier, later);
      describe_track(seeds + i, earlier, later, scratch);
      if (training)
        copy_blocks(scratch, TRACK_INPUTS, training[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
    }
    if (seeds[i].verdict != VERDICT_NONE) apply_gate(p, seeds + i, context, tracks + i);
  }
  relu_layer(weights + TRACK_LAYER, scratch, TRACK_INPUTS, scratch + MAX_INPUTS, HIDDEN_UNITS, 1,
             idle);
  relu_layer(weights + TRACK_EMBEDDING_LAYER, scratch + MAX_INPUTS, HIDDEN_UNITS, scratch,
             EMBEDDING_UNITS, 1, idle);
  FOR_LANES(n, idle ? 0 : EMBEDDING_UNITS) tracks[i].embedding[n] = scratch[n];
  if (is_team_leader() && !idle) {
    const float logit = head_logit(weights + TRACK_HEAD, scratch, EMBEDDING_UNITS);
    tracks[i].logit = logit;
    tracks[i].probability = needs_probability(tracks + i, training) ? sigmoid(logit) : 0;
  }
}

// Runs the track network on a strip's seeds, and writes the strip's summary. `scratch` has room for
// each team.
__kernel void track(ParamsPtr p, Weights weights, __global const struct StepRange* restrict ranges,
                    __global const struct StripStatistics* restrict statistics, Seeds seeds,
                    Links links, __global struct Track* tracks, __global float* sums,
                    TrainingInputsPtr training, __local float* scratch) {
  __local SideTerms terms[STRIP_SEEDS][2];
  statistics += strips_before(p);
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  if (has_team_for_each_seed()) warm_cache(weights + TRACK_LAYER, FRAME_LAYER - TRACK_LAYER);

  const int strip = get_group_id(0);
  FOR_TEAMS(rank) {
    const int i = strip * STRIP_SEEDS + rank;
    if (!has_team_for_each_seed() && seeds[i].verdict == VERDICT_NONE) {
      if (is_team_leader()) tracks[i].verdict = VERDICT_NONE;
      continue;
    }
    score_track(p, weights, seeds, links, i, terms[rank],
                scratch + team_in_group() * SCRATCH_VALUES, tracks, training);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    const StripSums own = summarise_strip(ranges[strip], statistics[strip], seeds, tracks, strip);
    STORE_BLOCK(__global, own.weighted, 0, sums + strip * STRIP_SUMS);
    STORE_BLOCK(__global, own.all, 1, sums + strip * STRIP_SUMS);
    STORE_BLOCK(__global, own.rest, 2, sums + strip * STRIP_SUMS);
  }
}

#endif
