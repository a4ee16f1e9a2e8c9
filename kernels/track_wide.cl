// The track kernel for a CPU, which links seeds and runs the track network. This file only arranges
// the work of link_wide.cl, track_sums_wide.cl and track.cl. Each work-item takes one tile.
#if WIDE

// The seeds of a tile that go through a network, and their activations.
typedef struct {
  Activations values[TILE_SEEDS];
  int seeds[TILE_SEEDS];
  int count;
} TileBatch;

// Prefetches the measurements of the seeds of `count` strips from `first`, which another core may
// have written.
INLINE void prefetch_seeds(ParamsPtr p, Seeds seeds, int first, int count) {
  for (int i = max(first, 0) * STRIP_SEEDS; i < min(first + count, p->strips) * STRIP_SEEDS; ++i)
    PREFETCH_FOR_READ((size_t)(seeds + i));
}

// Gates the seeds of a tile, and puts the track network's inputs into `batch`.
OUTLINED void describe_tracks(ParamsPtr p, Seeds seeds, const Chains* chains, int tile,
                              TileBatch* batch, __global struct Track* tracks,
                              TrainingInputsPtr training) {
  int count = 0;
  for (int i = tile * TILE_SEEDS; i < (tile + 1) * TILE_SEEDS; ++i) {
    tracks[i].verdict = VERDICT_NONE;
    if (seeds[i].verdict == VERDICT_NONE) continue;
    tracks[i].probability = 0;
    const bool is_linked = seeds[i].verdict == VERDICT_CHOSEN;
    TrackSide sides[2];
    TrackGateInputs context = {(float4)0};
    if (is_linked) {
      sides[0] = track_side(p, seeds, chains, i, 0);
      sides[1] = track_side(p, seeds, chains + 1, i, 1);
      context = gate_inputs(p, seeds + i, sides[0], sides[1]);
    }
    apply_gate(p, seeds + i, context, tracks + i);
    if (!is_linked || !needs_probability(tracks + i, training)) continue;
    float inputs[TRACK_INPUTS];
    describe_track(seeds + i, sides[0], sides[1], inputs);
    pack_activations(inputs, TRACK_INPUTS, batch->values + count);
    if (training)
      copy_blocks(inputs, TRACK_INPUTS, training[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
    prefetch_for_write(tracks[i].embedding + BLOCK / 2, sizeof tracks->embedding);
    batch->seeds[count++] = i;
  }
  batch->count = count;
}

OUTLINED void run_track_network(Weights weights, TileBatch* batch, __global struct Track* tracks) {
  float biases[HIDDEN_UNITS];
  read_biases(weights + TRACK_LAYER, TRACK_INPUTS, HIDDEN_UNITS, biases);
  hidden_layer(weights + TRACK_LAYER, TRACK_INPUTS, biases, batch->values, batch->count);
  for (int n = 0; n < batch->count; ++n) {
    __global struct Track* track = tracks + batch->seeds[n];
    float embedding[EMBEDDING_UNITS];
    embedding_layer(weights + TRACK_EMBEDDING_LAYER, batch->values + n, EMBEDDING_UNITS, embedding);
    copy_blocks(embedding, EMBEDDING_UNITS, track->embedding);
    track->logit = head_logit(weights + TRACK_HEAD, embedding, EMBEDDING_UNITS);
  }
  for (int n = 0; n < batch->count; ++n)
    tracks[batch->seeds[n]].probability = sigmoid(tracks[batch->seeds[n]].logit);
}

// The judge kernel needs only the last block of each strip's summary, and the frame's totals. So a
// CPU stores no other block for a strip, and uses their room for the totals of its tile. This is
// the index in `sums` of one block of those totals.
INLINE int tile_total_index(int tile, int block) {
  return (tile * TILE_STRIPS + block) * STRIP_SUMS;
}

OUTLINED void track_tile(ParamsPtr p, Weights weights,
                         __global const struct StepRange* restrict ranges,
                         __global const struct StripStatistics* restrict statistics, Seeds seeds,
                         __global struct Link* restrict links,
                         __global struct Track* restrict tracks, __global float* restrict sums,
                         TrainingInputsPtr training, int tile) {
  prefetch_seeds(p, seeds, tile * TILE_STRIPS - TRACK_HOPS, TILE_STRIPS + 2 * TRACK_HOPS);
  prefetch_for_write(links + tile * TILE_SEEDS, TILE_SEEDS * sizeof *links);
  for (int i = 0; i < TILE_SEEDS; ++i) PREFETCH_FOR_WRITE((size_t)(tracks + tile * TILE_SEEDS + i));
  Chains chains[2];
  link_tile(p, seeds, tile, chains, links);
#pragma nounroll
  for (int side = 0; side < 2; ++side) sum_along_nodes(seeds, chains + side);
  TileBatch batch;
  describe_tracks(p, seeds, chains, tile, &batch, tracks, training);
  for (int strip = tile * TILE_STRIPS; strip < (tile + 1) * TILE_STRIPS; ++strip) {
    PREFETCH_FOR_READ((size_t)(statistics + strip));
    PREFETCH_FOR_WRITE((size_t)(sums + strip * STRIP_SUMS + SUM_WEIGHT));
  }
  for (int block = 0; block < STRIP_SUMS / BLOCK; ++block)
    PREFETCH_FOR_WRITE((size_t)(sums + tile_total_index(tile, block)));
  run_track_network(weights, &batch, tracks);

  StripSums total = {(float16)0, (float16)0, (float16)0};
  for (int strip = tile * TILE_STRIPS; strip < (tile + 1) * TILE_STRIPS; ++strip) {
    const StripSums own = summarise_strip(ranges[strip], statistics[strip], seeds, tracks, strip);
    STORE_BLOCK(__global, own.rest, 2, sums + strip * STRIP_SUMS);
    total = (StripSums){total.weighted + own.weighted, total.all + own.all, total.rest + own.rest};
  }
  STORE_BLOCK(__global, total.weighted, 0, sums + tile_total_index(tile, 0));
  STORE_BLOCK(__global, total.all, 0, sums + tile_total_index(tile, 1));
  STORE_BLOCK(__global, total.rest, 0, sums + tile_total_index(tile, 2));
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

  track_tile(p, weights, ranges, statistics, seeds, links, tracks, sums, training,
             get_global_id(0));
}

#endif
