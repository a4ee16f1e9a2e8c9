// The judge kernel for a CPU, which runs the frame network and decides on the seeds. This file only
// arranges the work of judge.cl and decide.cl. Each work-item takes one tile.
#if WIDE

// The likeliest seed of each strip of a tile, and of TRACK_HOPS strips to each side of it.
enum { NEARBY_STRIPS = TILE_STRIPS + 2 * TRACK_HOPS };
typedef struct {
  float probabilities[NEARBY_STRIPS];
  float steps[NEARBY_STRIPS];
} BestSeeds;

INLINE void read_best_seeds(ParamsPtr p, __global const float* sums, int tile, BestSeeds* best) {
#pragma nounroll
  for (int n = 0; n < NEARBY_STRIPS; ++n) {
    const int strip = tile * TILE_STRIPS - TRACK_HOPS + n;
    const bool exists = strip >= 0 && strip < p->strips;
    best->probabilities[n] = exists ? sums[strip * STRIP_SUMS + SUM_BEST] : 0;
    best->steps[n] = exists ? sums[strip * STRIP_SUMS + BEST_STEP] : 0;
  }
}

// Returns the strips before (side 0) or after (side 1) strip n of the tile.
INLINE NeighbourStrips strips_beside(const BestSeeds* best, int n, int side) {
  const int near = TRACK_HOPS + n + (side == 0 ? -NEAR_HOPS : 1);
  const int far = TRACK_HOPS + n + (side == 0 ? -TRACK_HOPS : 1);
  return (NeighbourStrips){UNALIGNED(SHARED, float4, best->probabilities + near),
                           UNALIGNED(SHARED, float4, best->steps + near),
                           sum16(LOAD_BLOCK(SHARED, 0, best->probabilities + far))};
}

// Runs the frame network on a `batch`, whose inputs lack those that all seeds share: these are
// multiplied only once. It writes each seed's probability, by its place in the tile.
OUTLINED void run_frame_network(Weights weights, Tracks tracks, Values frame, TileBatch* batch,
                                float* probabilities) {
  float inputs[FRAME_INPUTS] = {0};
  describe_frame(frame, inputs);
  Activations shared;
  pack_activations(inputs, FRAME_INPUTS, &shared);
  float start[HIDDEN_UNITS];
  read_biases(weights + FRAME_LAYER, FRAME_INPUTS, HIDDEN_UNITS, start);
  weighted_sums(weights + FRAME_LAYER, &shared, FRAME_INPUTS, start, HIDDEN_UNITS, start);
  hidden_layer(weights + FRAME_LAYER, FRAME_INPUTS, start, batch->values, batch->count);
  float corrections[TILE_SEEDS];
  for (int n = 0; n < batch->count; ++n) {
    float embedding[BLOCK];
    embedding_layer(weights + FRAME_EMBEDDING_LAYER, batch->values + n, BLOCK, embedding);
    corrections[n] = head_logit(weights + FRAME_HEAD, embedding, BLOCK);
  }
  for (int n = 0; n < batch->count; ++n) {
    const int i = batch->seeds[n];
    probabilities[i % TILE_SEEDS] = sigmoid(tracks[i].logit + corrections[n]);
  }
}

OUTLINED void judge_tile(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                         __global const float* restrict sums,
                         __global struct SeedDecision* restrict decisions, int tile) {
  const int first = tile * TILE_SEEDS;
  // These have just been written, perhaps by another core. Most strips have only their first seed.
  for (int i = first; i < first + TILE_SEEDS; ++i) PREFETCH_FOR_READ((size_t)(tracks + i));
  for (int i = first; i < first + TILE_SEEDS; i += STRIP_SEEDS) {
    prefetch_for_read(seeds + i, 2 * CACHE_LINE_BYTES);
    PREFETCH_FOR_READ((size_t)(links + i));
  }
  prefetch_for_write(decisions + first, TILE_SEEDS * sizeof *decisions);

  // Every work-item adds up the tiles' totals for itself, which costs less than another launch.
  float frame[STRIP_SUMS];
#pragma nounroll
  for (int block = 0; block < STRIP_SUMS / BLOCK; ++block) {
    float16 sum = 0;
#pragma nounroll
    for (int other = 0; other < p->strips / TILE_STRIPS; ++other)
      sum += LOAD_BLOCK(__global, 0, sums + tile_total_index(other, block));
    STORE_BLOCK(SHARED, sum, block, frame);
  }
  BestSeeds best;
  read_best_seeds(p, sums, tile, &best);

  TileBatch batch;
  int count = 0;
  float probabilities[TILE_SEEDS];
  for (int i = first; i < first + TILE_SEEDS; ++i) {
    // A seed that the gate rejected keeps the track network's probability, for the inspector.
    probabilities[i - first] = tracks[i].verdict == VERDICT_NONE ? 0 : tracks[i].probability;
    if (tracks[i].verdict != VERDICT_CHOSEN) continue;
    const NeighbourStrips earlier = strips_beside(&best, (i - first) / STRIP_SEEDS, 0);
    const NeighbourStrips later = strips_beside(&best, (i - first) / STRIP_SEEDS, 1);
    probabilities[i - first] =
        plain_seed_probability(p, seeds, links, tracks, earlier, later, frame, i);
    if (probabilities[i - first] != NOT_PLAIN) continue;
    float inputs[FRAME_INPUTS] = {0};
    describe_in_frame(p, seeds, links, tracks, earlier, later, frame, i, inputs);
    pack_activations(inputs, FRAME_INPUTS, batch.values + count);
    batch.seeds[count++] = i;
  }
  batch.count = count;
  if (count > 0) run_frame_network(weights, tracks, frame, &batch, probabilities);
  for (int n = 0; n < TILE_SEEDS; ++n)
    decisions[first + n] = decide_seed(p, seeds, links, tracks, first + n,
                                       probabilities + n / STRIP_SEEDS * STRIP_SEEDS);
}

__kernel void judge(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums,
                    __global struct SeedDecision* restrict decisions) {
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  decisions += seeds_before(p);

  judge_tile(p, weights, seeds, links, tracks, sums, decisions, get_global_id(0));
}

#endif
