// The track kernel for a CPU, which links seeds and runs the track network. This file only arranges
// the work of link_wide.cl and track.cl. Each work-item takes one tile.
#if WIDE

// The seeds of a tile that go through a network, and their activations.
typedef struct {
  Activations values[TILE_SEEDS];
  int seeds[TILE_SEEDS];
  int count;
} TileBatch;

// Prefetches what is usually needed of the seeds of `count` strips from `first`, which another core
// may have written: the first seed, and the verdicts of the others.
INLINE void prefetch_seeds(ParamsPtr p, Seeds seeds, int first, int count) {
  for (int strip = max(first, 0); strip < min(first + count, p->strips); ++strip) {
    Seeds own = seeds + strip * STRIP_SEEDS;
    for (int i = 0; i < sizeof *own; i += CACHE_LINE_BYTES) PREFETCH_FOR_READ((size_t)own + i);
    for (int rank = 1; rank < STRIP_SEEDS; ++rank) PREFETCH_FOR_READ((size_t)(own + rank));
  }
}

// Gates the seeds of a tile, and puts the track network's inputs into `batch`.
INLINE void describe_tracks(ParamsPtr p, Seeds seeds, const Chains* chains, int tile,
                            TileBatch* batch, __global struct Track* tracks,
                            TrainingInputsPtr training) {
  int count = 0;
  for (int i = tile * TILE_SEEDS; i < (tile + 1) * TILE_SEEDS; ++i) {
    tracks[i].verdict = VERDICT_NONE;
    if (seeds[i].verdict == VERDICT_NONE) continue;
    TrackGateInputs context = {(float4)0};
    if (seeds[i].verdict == VERDICT_CHOSEN) {
      float inputs[TRACK_INPUTS];
      context = describe_track(p, seeds, i, track_side(p, seeds, chains, i, 0),
                               track_side(p, seeds, chains + 1, i, 1), inputs);
      if (training)
        copy_blocks(inputs, TRACK_INPUTS, training[i / STRIP_SEEDS].track[i % STRIP_SEEDS]);
      pack_inputs(inputs, TRACK_INPUTS, ACTIVATION_SCALE, batch->values + count);
      batch->seeds[count++] = i;
    }
    apply_gate(p, seeds + i, context, tracks + i);
  }
  batch->count = count;
}

INLINE void run_track_network(Weights weights, TileBatch* batch, __global struct Track* tracks) {
  const HiddenSums biases = hidden_biases(weights + TRACK_LAYER, TRACK_INPUTS, ACTIVATION_SCALE);
  for (int n = 0; n < batch->count; ++n)
    hidden_layer(weights + TRACK_LAYER, TRACK_INPUTS, ACTIVATION_SCALE, biases, batch->values + n);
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
  prefetch_seeds(p, seeds, tile * TILE_STRIPS - TRACK_HOPS, TILE_STRIPS + 2 * TRACK_HOPS);
  prefetch_for_write(links + tile * TILE_SEEDS, TILE_SEEDS * sizeof *links);
  prefetch_for_write(tracks + tile * TILE_SEEDS, TILE_SEEDS * sizeof *tracks);
  Chains chains[2];
#pragma nounroll
  for (int side = 0; side < 2; ++side) link_tile(p, seeds, tile, side, chains + side, links);
  TileBatch batch;
  describe_tracks(p, seeds, chains, tile, &batch, tracks, training);
  prefetch_for_write(sums + tile * TILE_STRIPS * STRIP_SUMS,
                     TILE_STRIPS * STRIP_SUMS * sizeof *sums);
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

#endif
