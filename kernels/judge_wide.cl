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
  return (NeighbourStrips){vload4(0, best->probabilities + near), vload4(0, best->steps + near),
                           sum16(vload16(0, best->probabilities + far))};
}

__kernel void judge(ParamsPtr p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums,
                    __global struct SeedDecision* restrict decisions) {
  seeds += seeds_before(p);
  links += seeds_before(p);
  tracks += seeds_before(p);
  sums += strip_sums_before(p);
  decisions += seeds_before(p);

  const int tile = get_global_id(0);
  // Every work-item adds up the tiles' totals for itself, which costs less than another launch.
  float frame[STRIP_SUMS];
  for (int block = 0; block < STRIP_SUMS / BLOCK; ++block) {
    float16 sum = 0;
    for (int other = 0; other < p->strips / TILE_STRIPS; ++other)
      sum += vload16(0, sums + tile_total_index(other, block));
    vstore16(sum, block, frame);
  }
  BestSeeds best;
  read_best_seeds(p, sums, tile, &best);

  // The inputs that all seeds share are multiplied once. They stay 0 in `inputs`, and are skipped.
  float shared_inputs[FRAME_INPUTS] = {0};
  describe_frame(frame, shared_inputs);
  HiddenSums shared_sums = hidden_biases(weights + FRAME_LAYER, FRAME_INPUTS, ACTIVATION_SCALE);
  add_inputs(weights + FRAME_LAYER, shared_inputs, FRAME_INPUTS, ACTIVATION_SCALE, &shared_sums);
  float inputs[FRAME_INPUTS] __attribute__((aligned(CACHE_LINE_BYTES))) = {0};

  for (int n = 0; n < TILE_STRIPS; ++n) {
    const int first = (tile * TILE_STRIPS + n) * STRIP_SEEDS;
    float probabilities[STRIP_SEEDS];
#pragma nounroll
    for (int i = first; i < first + STRIP_SEEDS; ++i) {
      // A seed that the gate rejected keeps the track network's probability, for the inspector.
      probabilities[i - first] = seeds[i].verdict == VERDICT_CHOSEN ? tracks[i].probability : 0;
      if (tracks[i].verdict != VERDICT_CHOSEN) continue;
      describe_in_frame(p, seeds, links, tracks, strips_beside(&best, n, 0),
                        strips_beside(&best, n, 1), frame, i, inputs);
      HiddenSums hidden = shared_sums;
      add_inputs(weights + FRAME_LAYER, inputs, FRAME_INPUTS, ACTIVATION_SCALE, &hidden);
      float embedding[BLOCK];
      embedding_layer(weights + FRAME_EMBEDDING_LAYER, &hidden, ACTIVATION_SCALE, BLOCK, embedding);
      probabilities[i - first] =
          sigmoid(tracks[i].logit + head_logit(weights + FRAME_HEAD, embedding, BLOCK));
    }
#pragma nounroll
    for (int i = first; i < first + STRIP_SEEDS; ++i)
      decisions[i] = decide_seed(p, seeds, links, tracks, i, probabilities);
  }
}

#endif
