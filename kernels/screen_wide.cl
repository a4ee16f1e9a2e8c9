// The screening network for a CPU. Most strips have far fewer than STRIP_PEAKS peaks, so a tile's
// peaks are first listed, and then screened 16 at a time whatever their strips and ranks.
#if WIDE

// Returns the network's logits for 16 peaks.
INLINE float16 screen_logits(Weights weights, const float16* inputs) {
  const float input_scale = 8192;  // Inputs stay below 4, and so fill 16 bits.
  enum { PAIRS = SCREEN_INPUTS / 2 };
  int16 pairs[PAIRS];
  // Pairs that are 0 in every lane are left out. Those are the colours of a mono frame, and most of
  // the camera's mode.
  int rows[PAIRS];
  int count = 0;
#pragma nounroll
  for (int i = 0; i < PAIRS; ++i) {
    const int16 pair = to_pairs16(inputs[2 * i], inputs[2 * i + 1], input_scale);
    pairs[count] = pair;
    rows[count] = i * SCREEN_UNITS;
    count += ANY_LANE((pair.lo | pair.hi) != 0);
  }

  float16 logits = 0;
#pragma nounroll
  for (int unit = 0; unit < SCREEN_UNITS; unit += REGISTER_BLOCKS) {
    PackedWeights w = packed_layer(weights + SCREEN_LAYER) + unit;
    int16 sums[REGISTER_BLOCKS];
#pragma unroll
    for (int n = 0; n < REGISTER_BLOCKS; ++n)
      sums[n] = w[PAIRS * SCREEN_UNITS + n] * (int)input_scale;
#pragma nounroll
    for (int i = 0; i < count; ++i) {
      PackedWeights row = w + rows[i];
#pragma unroll
      for (int n = 0; n < REGISTER_BLOCKS; ++n) sums[n] += dot_pairs16(pairs[i], (int16)row[n]);
    }
#pragma unroll
    for (int n = 0; n < REGISTER_BLOCKS; ++n)
      logits += convert_float16(max(sums[n], (int16)0)) * weights[SCREEN_HEAD + unit + n];
  }
  return logits / (input_scale * WEIGHT_SCALE) + weights[SCREEN_HEAD + SCREEN_UNITS];
}

// Writes the logits of a tile's peaks by rank, with VERY_LOW where a peak has failed or there is
// none. Only for `training`, which starts at the tile, are the failed peaks' logits kept.
OUTLINED void screen_tile(ParamsPtr p, Weights weights, Cells tile_cells, const StripInts* keys,
                          StripFloats roughness, StripFloats* logits, TrainingInputsPtr training) {
  // A peak's slot is its rank times TILE_STRIPS, plus its strip.
  enum { SLOTS = STRIP_PEAKS * TILE_STRIPS };
  int slot_keys[SLOTS];
  float slot_logits[SLOTS];
  int listed[SLOTS + BLOCK];
  int count = 0;
#pragma nounroll
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
    vstore16(keys[rank], rank, slot_keys);
    vstore16((float16)VERY_LOW, rank, slot_logits);
    if (!training && !ANY_STRIP(keys[rank] > 0)) continue;
    for (int slot = rank * TILE_STRIPS; slot < (rank + 1) * TILE_STRIPS; ++slot) {
      listed[count] = slot;
      count += slot_keys[slot] > 0 || training;
    }
  }
  vstore16((int16)0, 0, listed + count);
  float strip_roughness[TILE_STRIPS];
  vstore16(roughness, 0, strip_roughness);

  for (int first = 0; first < count; first += BLOCK) {
    const uint16 slots = as_uint16(vload16(0, listed + first));
    const uint16 strips = slots % TILE_STRIPS;
    const int16 ranks = as_int16(slots / TILE_STRIPS);
    const int16 own_keys = GATHER16(slot_keys, slots);
    const int16 scales = KEY_SCALE(own_keys, ranks);
    float16 inputs[SCREEN_INPUTS];
#define ROUGHNESS(strip) strip_roughness[strip]
    const float16 own_roughness =
        (float16)((float8)EACH_LANE(ROUGHNESS, strips.lo), (float8)EACH_LANE(ROUGHNESS, strips.hi));
#undef ROUGHNESS
    set_screen_inputs(p, tile_cells, as_int16(strips), KEY_STEP(p, own_keys), scales, own_roughness,
                      inputs);
    const float16 found = screen_logits(weights, inputs);
    const float lowest_kept = training ? VERY_LOW : 0;
    float kept[BLOCK];
    vstore16((own_keys > 0) & (found >= lowest_kept) ? found : VERY_LOW, 0, kept);
    for (int lane = 0; lane < min(count - first, (int)BLOCK); ++lane) {
      const int slot = listed[first + lane];
      slot_logits[slot] = kept[lane];
      if (training)
        store_screen_inputs(p, slot_keys[slot], slot / TILE_STRIPS, inputs, lane,
                            training + slot % TILE_STRIPS);
    }
  }
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) logits[rank] = vload16(rank, slot_logits);
}

// A Peak with a lane for each strip.
typedef struct {
  StripFloats step;
  StripInts scale;
  StripFloats logit;
  StripFloats logit_margin;
  StripFloats passed_count;
} PeakLanes;

// Writes the STRIP_SEEDS likeliest peaks to `best`, in order, by non-maximum suppression: each peak
// that is taken removes the others on the same ridge. This overwrites `logits`.
INLINE void best_peaks(ParamsPtr p, const StripInts* keys, StripFloats* logits, PeakLanes* best) {
  // This passes over the ranks at which no strip of the tile has a peak.
  int ranks = 0;
  StripInts steps[STRIP_PEAKS];
  StripInts scales[STRIP_PEAKS];
  StripFloats passed_count = 0;
  ROLLED_ON_CPU
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
    if (!ANY_STRIP(logits[rank] > VERY_LOW)) continue;
    passed_count += logits[rank] >= 0 ? (StripFloats)1 : (StripFloats)0;
    steps[ranks] = KEY_STEP(p, keys[rank]);
    scales[ranks] = KEY_SCALE(keys[rank], rank);
    logits[ranks++] = logits[rank];
  }
  for (int n = 0; n < STRIP_SEEDS; ++n) {
    StripFloats logit = VERY_LOW;
    StripInts step = 0;
    StripInts scale = 0;
    ROLLED_ON_CPU
    for (int i = 0; i < ranks; ++i) {
      step = logits[i] > logit ? steps[i] : step;
      scale = logits[i] > logit ? scales[i] : scale;
      logit = max(logits[i], logit);
    }
    best[n] = (PeakLanes){TO_STRIP_FLOATS(step) + 0.5f, scale, logit, (StripFloats)0, passed_count};
    if (n + 1 == STRIP_SEEDS || !ANY_STRIP(logit > VERY_LOW)) continue;
    ROLLED_ON_CPU
    for (int i = 0; i < ranks; ++i) {
      logits[i] = is_suppressed(steps[i], scales[i], step, scale) ? VERY_LOW : logits[i];
    }
  }
  for (int n = 0; n < STRIP_SEEDS; ++n)
    best[n].logit_margin = max(best[n].logit, 0.0f) - max(best[n == 0].logit, 0.0f);
}

#endif
