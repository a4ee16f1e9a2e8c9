// The screening network for a CPU, and the choice of each strip's best peaks. Most strips have far
// fewer than STRIP_PEAKS peaks, so a tile's peaks are first listed, and then screened 16 at a time
// whatever their strips and ranks.
#if WIDE

// The hidden layer takes its inputs in terms. With AVX2 a term is a pair of inputs in fixed point
// (fixed_point.cl), and otherwise it is one input. The weights have a row for each term.
#if USES_AVX2
typedef int16 ScreenTerm;
enum {
  SCREEN_TERMS = SCREEN_INPUTS / 2,
  SCREEN_INPUT_SCALE = 8192,  // Inputs stay below 4, and so fill 16 bits.
  SCREEN_WEIGHT_SCALE = WEIGHT_SCALE,
};
INLINE ScreenTerm screen_term(const float16* inputs, int i) {
  return (int16)(to_pairs(inputs[2 * i].lo, inputs[2 * i + 1].lo, SCREEN_INPUT_SCALE),
                 to_pairs(inputs[2 * i].hi, inputs[2 * i + 1].hi, SCREEN_INPUT_SCALE));
}
#define SCREEN_WEIGHT(weights, i) packed_layer(weights + SCREEN_LAYER)[i]
#define SCREEN_PRODUCT(term, weight) dot_pairs16(term, (int16)(weight))
#else
typedef float16 ScreenTerm;
enum { SCREEN_TERMS = SCREEN_INPUTS, SCREEN_INPUT_SCALE = 1, SCREEN_WEIGHT_SCALE = 1 };
INLINE ScreenTerm screen_term(const float16* inputs, int i) { return inputs[i]; }
#define SCREEN_WEIGHT(weights, i) weights[SCREEN_LAYER + i]
#define SCREEN_PRODUCT(term, weight) ((term) * (weight))
#endif

// Returns the network's logits for 16 peaks.
INLINE float16 screen_logits(Weights weights, const float16* inputs) {
  // Terms that are 0 in every lane are left out. Those are the colours of a mono frame, and most of
  // the camera's mode.
  ScreenTerm terms[SCREEN_TERMS];
  long rows[SCREEN_TERMS];
  int count = 0;
#pragma nounroll
  for (int i = 0; i < SCREEN_TERMS; ++i) {
    const ScreenTerm term = screen_term(inputs, i);
    terms[count] = term;
    rows[count] = i * SCREEN_UNITS;
    count += ANY_LANE((as_int8(term.lo) | as_int8(term.hi)) != 0);
  }

  float16 logits = 0;
#pragma nounroll
  for (long unit = 0; unit < SCREEN_UNITS; unit += REGISTER_BLOCKS) {
    ScreenTerm sums[REGISTER_BLOCKS];
#pragma unroll
    for (int n = 0; n < REGISTER_BLOCKS; ++n)
      sums[n] = SCREEN_WEIGHT(weights, SCREEN_TERMS * SCREEN_UNITS + unit + n) * SCREEN_INPUT_SCALE;
#pragma nounroll
    for (int i = 0; i < count; ++i) {
#pragma unroll
      for (int n = 0; n < REGISTER_BLOCKS; ++n)
        sums[n] += SCREEN_PRODUCT(terms[i], SCREEN_WEIGHT(weights, rows[i] + unit + n));
    }
#pragma unroll
    for (int n = 0; n < REGISTER_BLOCKS; ++n)
      logits += convert_float16(max(sums[n], (ScreenTerm)0)) * weights[SCREEN_HEAD + unit + n];
  }
  return logits * (1.0f / (SCREEN_INPUT_SCALE * SCREEN_WEIGHT_SCALE)) +
         weights[SCREEN_HEAD + SCREEN_UNITS];
}
#undef SCREEN_WEIGHT
#undef SCREEN_PRODUCT

// Writes the logits of a tile's peaks by rank, with VERY_LOW where a peak has failed or there is
// none. Only for `training`, which starts at the tile, are the failed peaks' logits kept.
OUTLINED void screen_tile(ParamsPtr p, Weights weights, Cells tile_cells, const StripInts* keys,
                          StripFloats roughness, StripFloats* logits, TrainingInputsPtr training) {
  // A peak's slot is its rank times TILE_STRIPS, plus its strip.
  enum { SLOTS = STRIP_PEAKS * TILE_STRIPS };
  union {
    StripInts ranks[STRIP_PEAKS];
    int each[SLOTS];
  } slot_keys;
  union {
    StripFloats ranks[STRIP_PEAKS];
    float each[SLOTS];
  } slot_logits;
  uint listed[SLOTS + BLOCK];
  int count = 0;
#pragma nounroll
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
    slot_keys.ranks[rank] = keys[rank];
    slot_logits.ranks[rank] = VERY_LOW;
    for (uint left = strip_bits(keys[rank] >= (training ? 0 : 1)); left != 0; left &= left - 1)
      listed[count++] = rank * TILE_STRIPS + lowest_bit(left);
  }
  UNALIGNED(__private, uint16, listed + count) = 0;
  const EachStripFloat strip_roughness = {roughness};

  for (int first = 0; first < count; first += BLOCK) {
    const uint16 slots = UNALIGNED(__private, uint16, listed + first);
    const uint16 strips = slots % TILE_STRIPS;
    const int16 ranks = as_int16(slots / TILE_STRIPS);
    const int16 own_keys = GATHER16(slot_keys.each, slots);
    const int16 scales = KEY_SCALE(own_keys, ranks);
    float16 inputs[SCREEN_INPUTS];
#define ROUGHNESS(strip) strip_roughness.each[strip]
    const float16 own_roughness =
        (float16)((float8)EACH_LANE(ROUGHNESS, strips.lo), (float8)EACH_LANE(ROUGHNESS, strips.hi));
#undef ROUGHNESS
    set_screen_inputs(p, tile_cells, as_int16(strips), KEY_STEP(p, own_keys), scales, own_roughness,
                      inputs);
    const float16 found = screen_logits(weights, inputs);
    const float lowest_kept = training ? VERY_LOW : 0;
    const EachStripFloat kept = {(own_keys > 0) & (found >= lowest_kept) ? found : VERY_LOW};
#pragma nounroll
    for (int lane = 0; lane < min(count - first, (int)BLOCK); ++lane) {
      const uint slot = listed[first + lane];
      slot_logits.each[slot] = kept.each[lane];
      if (training)
        store_screen_inputs(p, slot_keys.each[slot], slot / TILE_STRIPS, inputs, lane,
                            training + slot % TILE_STRIPS);
    }
  }
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) logits[rank] = slot_logits.ranks[rank];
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
#pragma nounroll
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
#pragma nounroll
    for (int i = 0; i < ranks; ++i) {
      step = logits[i] > logit ? steps[i] : step;
      scale = logits[i] > logit ? scales[i] : scale;
      logit = max(logits[i], logit);
    }
    best[n] = (PeakLanes){TO_STRIP_FLOATS(step) + 0.5f, scale, logit, (StripFloats)0, passed_count};
    if (n + 1 == STRIP_SEEDS || !ANY_STRIP(logit > VERY_LOW)) continue;
#pragma nounroll
    for (int i = 0; i < ranks; ++i) {
      logits[i] = is_suppressed(steps[i], scales[i], step, scale) ? VERY_LOW : logits[i];
    }
  }
  for (int n = 0; n < STRIP_SEEDS; ++n)
    best[n].logit_margin = max(best[n].logit, 0.0f) - max(best[n == 0].logit, 0.0f);
}

#endif
