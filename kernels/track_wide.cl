// The track kernel for a CPU, which links seeds and runs the track network. This file only arranges
// the work of link.cl and track.cl. Each work-item takes one tile. It finds every link that its
// seeds' tracks pass through, also in other tiles, which costs less than launching `link` first.
#if WIDE

enum {
  TILE_SEEDS = TILE_STRIPS * STRIP_SEEDS,
  // The seeds beyond one end of a tile that its tracks can reach.
  REACH_SEEDS = TRACK_HOPS * LINK_STRIPS * STRIP_SEEDS,
};

// The hops to one side from the seeds of a tile, and from those that their tracks pass through.
typedef struct {
  int first;  // The index of the seed that hops[0] starts from.
  Hop hops[TILE_SEEDS + REACH_SEEDS];
} HopTable;

// Fills `table` for one side of the tile whose seeds start at `first`, and writes that side of the
// tile's own `links`.
INLINE void link_tile(ParamsPtr p, Seeds seeds, int first, int side, HopTable* table,
                      __global struct Link* links) {
  table->first = side == 0 ? first - REACH_SEEDS : first;
  bool is_known[TILE_SEEDS + REACH_SEEDS] = {false};
  for (int i = first; i < first + TILE_SEEDS; ++i) {
    links[i].seed[side] = NO_LINK.seed;
    links[i].misfit[side] = NO_LINK.misfit;
    if (!is_linkable(seeds + i)) continue;
    // Only a track that leaves the tile at this seed is followed.
    for (int at = i, hops = 0; hops < TRACK_HOPS; ++hops) {
      Hop* hop = table->hops + (at - table->first);
      if (!is_known[at - table->first]) {
        is_known[at - table->first] = true;
        const SideLink link = find_link(p, seeds, at, side);
        *hop = link.seed < 0 ? (Hop){link.seed, link.misfit} : hop_along(seeds, at, link);
      }
      at = hop->to;
      if (at < 0 || (at >= first && at < first + TILE_SEEDS)) break;
    }
    links[i].seed[side] = table->hops[i - table->first].to;
    links[i].misfit[side] = table->hops[i - table->first].misfit;
  }
}

// Follows up to TRACK_HOPS links from seed `from`.
INLINE TrackSide follow_hops(ParamsPtr p, Seeds seeds, const HopTable* table, int from, int side) {
  Walk walk = start_walk(seeds, from);
  int hops = 0;
#pragma unroll
  for (; hops < TRACK_HOPS; ++hops) {
    const Hop hop = table->hops[walk.at - table->first];
    if (hop.to < 0) break;
    add_hop(seeds, hop, hops, &walk);
  }
  return finish_walk(p, seeds, from, side, hops, walk);
}

// Gates seed i, runs the track network on it, and writes tracks[i].
INLINE void score_seed(ParamsPtr p, Weights weights, Seeds seeds, const HopTable* tables, int i,
                       __global struct Track* tracks, TrainingInputsPtr training) {
  TrackGateInputs context = {(float4)0};
  if (seeds[i].verdict == VERDICT_CHOSEN) {
    TrackSide sides[2];
#pragma nounroll
    for (int side = 0; side < 2; ++side)
      sides[side] = follow_hops(p, seeds, tables + side, i, side);
    float values[TRACK_INPUTS] __attribute__((aligned(CACHE_LINE_BYTES)));
    context = describe_track(p, seeds, i, sides[0], sides[1], values);
    if (training)
      copy_blocks(values, TRACK_INPUTS, training[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
    HiddenSums sums = hidden_biases(weights + TRACK_LAYER, TRACK_INPUTS, ACTIVATION_SCALE);
    add_inputs(weights + TRACK_LAYER, values, TRACK_INPUTS, ACTIVATION_SCALE, &sums);
    embedding_layer(weights + TRACK_EMBEDDING_LAYER, &sums, ACTIVATION_SCALE, EMBEDDING_UNITS,
                    values);
    copy_blocks(values, EMBEDDING_UNITS, tracks[i].embedding);
    tracks[i].logit = head_logit(weights + TRACK_HEAD, values, EMBEDDING_UNITS);
    tracks[i].probability = sigmoid(tracks[i].logit);
  }
  apply_gate(p, seeds + i, context, tracks + i);
}

// The judge kernel needs only the last block of each strip's summary, and the frame's totals. So a
// CPU stores no other block for a strip, and uses their room for the totals of its tile. This is
// the index in `sums` of one block of those totals.
INLINE int tile_total_index(int tile, int block) {
  return (tile * TILE_STRIPS + block) * STRIP_SUMS;
}

__kernel void track(ParamsPtr p, Weights weights, __global const struct StepRange* restrict ranges,
                    __global const struct StripStatistics* restrict statistics, Seeds seeds,
                    __global struct Link* restrict links, __global struct Track* restrict tracks,
                    __global float* restrict sums, TrainingInputsPtr training) {
  statistics += strips_before(p);
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);

  const int tile = get_global_id(0);
  const int first = tile * TILE_SEEDS;
  HopTable tables[2];
#pragma nounroll
  for (int side = 0; side < 2; ++side) link_tile(p, seeds, first, side, tables + side, links);
  for (int i = first; i < first + TILE_SEEDS; ++i) {
    tracks[i].verdict = VERDICT_NONE;
    if (seeds[i].verdict != VERDICT_NONE)
      score_seed(p, weights, seeds, tables, i, tracks, training);
  }

  StripSums total = {(float16)0, (float16)0, (float16)0};
  for (int strip = tile * TILE_STRIPS; strip < (tile + 1) * TILE_STRIPS; ++strip) {
    const StripSums own = summarise_strip(ranges[strip], statistics[strip], seeds, tracks, strip);
    vstore16(own.rest, 2, sums + strip * STRIP_SUMS);
    total = (StripSums){total.weighted + own.weighted, total.all + own.all, total.rest + own.rest};
  }
  vstore16(total.weighted, 0, sums + tile_total_index(tile, 0));
  vstore16(total.all, 0, sums + tile_total_index(tile, 1));
  vstore16(total.rest, 0, sums + tile_total_index(tile, 2));
}

#endif
