// The screening network for a GPU. A strip's work-group divides its peaks and their hidden units
// among its work-items.
#if !WIDE

// Each peak's hidden units are computed in parts, and the parts of its logit are then added.
enum { SCREEN_PART_UNITS = 4, SCREEN_PARTS = SCREEN_UNITS / SCREEN_PART_UNITS };

// Returns what the part that starts at `unit` adds to a peak's logit.
INLINE float screen_part(Weights weights, const float* inputs, int unit) {
  __global const float4* w = (__global const float4*)(weights + SCREEN_LAYER + unit);
  float4 sums = w[SCREEN_INPUTS * SCREEN_PARTS];
#pragma unroll
  for (int i = 0; i < SCREEN_INPUTS; ++i) sums += inputs[i] * w[i * SCREEN_PARTS];
  return sum4(max(sums, 0.0f) * vload4(0, weights + SCREEN_HEAD + unit));
}

// Writes the logit of each of a strip's peaks to `logits`, or VERY_LOW where there is no peak. That
// array has room for all the parts. The whole work-group calls this.
INLINE void screen_peaks(ParamsPtr p, Weights weights, Cells strip_cells, __local const int* keys,
                         float roughness, __local float* logits, TrainingInputsPtr training) {
  const int item = get_local_id(0);
  const int rank = item % STRIP_PEAKS;
  const int key = keys[rank];
  if ((key != 0 || training) && item < SCREEN_PARTS * STRIP_PEAKS) {
    float inputs[SCREEN_INPUTS];
    set_screen_inputs(p, strip_cells, 0, KEY_STEP(p, key), KEY_SCALE(key, rank), roughness, inputs);
    if (training && item == rank) store_screen_inputs(p, key, rank, inputs, 0, training);
#pragma unroll 1
    FOR_GROUP(i, SCREEN_PARTS * STRIP_PEAKS)
    logits[i] = screen_part(weights, inputs, i / STRIP_PEAKS * SCREEN_PART_UNITS);
  }
  local_barrier();
  if (item == rank) {
    float logit = weights[SCREEN_HEAD + SCREEN_UNITS];
    for (int part = 0; part < SCREEN_PARTS && key != 0; ++part)
      logit += logits[part * STRIP_PEAKS + rank];
    logits[rank] = key != 0 ? logit : VERY_LOW;
  }
  local_barrier();
}

// Writes the STRIP_SEEDS likeliest peaks to `best`, in order, by non-maximum suppression: each peak
// that is taken removes the others on the same ridge. This overwrites `logits`. The whole
// work-group calls it.
INLINE void best_peaks(ParamsPtr p, __local const int* keys, __local float* logits,
                       __local Peak* best) {
  const int item = get_local_id(0);
  const int rank = item % STRIP_PEAKS;
  const float passed_count = sum16(vload16(0, logits) >= 0 ? (float16)1 : (float16)0);
  for (int n = 0; n < STRIP_SEEDS; ++n) {
    int taken = 0;
    float logit = VERY_LOW;
#pragma unroll
    for (int other = 0; other < STRIP_PEAKS; ++other) {
      taken = logits[other] > logit ? other : taken;
      logit = max(logits[other], logit);
    }
    const int step = KEY_STEP(p, keys[taken]);
    const int scale = KEY_SCALE(keys[taken], taken);
    local_barrier();
    if (item == 0) {
      best[n].step = step + 0.5f;
      best[n].scale = scale;
      best[n].logit = logit;
      best[n].passed_count = passed_count;
    }
    if (item == rank &&
        is_suppressed(KEY_STEP(p, keys[rank]), KEY_SCALE(keys[rank], rank), step, scale))
      logits[rank] = VERY_LOW;
    local_barrier();
  }
  if (item < STRIP_SEEDS)
    best[item].logit_margin = max(best[item].logit, 0.0f) - max(best[item == 0].logit, 0.0f);
  local_barrier();
}

#endif
