// The screening network for a GPU. A work-group takes the peaks of `strips` adjacent strips, and
// its arrays hold STRIP_PEAKS entries for each of them. The whole work-group calls these functions.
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

// A work-group's local memory for the screening.
typedef struct {
  int keys[GROUP_STRIPS * STRIP_PEAKS];
  float logits[GROUP_STRIPS * STRIP_PEAKS];
  float parts[GROUP_STRIPS * STRIP_PEAKS][SCREEN_PARTS];
  // Most ranks have no peak. These list the others, so that they go to adjacent work-items.
  int counts[GROUP_STRIPS];
  uchar listed[GROUP_STRIPS * STRIP_PEAKS];
  Peak best[GROUP_STRIPS][STRIP_SEEDS];
} Screening;

// Lists the entries that have a peak, and returns their number. With `all`, which training needs,
// it lists the empty ones too.
INLINE int list_peaks(int strips, bool all, __local Screening* memory) {
  FOR_GROUP(n, strips) {
    int count = 0;
    for (int rank = 0; rank < STRIP_PEAKS; ++rank)
      count += all || memory->keys[n * STRIP_PEAKS + rank] != 0;
    memory->counts[n] = count;
  }
  local_barrier();
  FOR_GROUP(n, strips) {
    int next = 0;
    for (int earlier = 0; earlier < n; ++earlier) next += memory->counts[earlier];
    for (int i = n * STRIP_PEAKS; i < (n + 1) * STRIP_PEAKS; ++i) {
      if (all || memory->keys[i] != 0) memory->listed[next++] = i;
    }
  }
  local_barrier();
  int total = 0;
  for (int n = 0; n < strips; ++n) total += memory->counts[n];
  return total;
}

// Goes from the keys to the logits, which are VERY_LOW where there is no peak. `strip_cells`,
// `statistics` and `training` start at the first strip.
INLINE void screen_peaks(ParamsPtr p, Weights weights, Cells strip_cells, int strips,
                         __global const struct StripStatistics* statistics,
                         __local Screening* memory, TrainingInputsPtr training) {
  const int count = list_peaks(strips, training != 0, memory);
  // A large work-group has a work-item for each part of a peak.
  const int items_per_peak = get_local_size(0) > TEAM_ITEMS ? SCREEN_PARTS : 1;
  FOR_GROUP(task, count * items_per_peak) {
    const int i = memory->listed[task / items_per_peak];
    const int n = i / STRIP_PEAKS;
    const int rank = i % STRIP_PEAKS;
    const int key = memory->keys[i];
    float inputs[SCREEN_INPUTS];
    set_screen_inputs(p, strip_cells, n, KEY_STEP(p, key), KEY_SCALE(key, rank),
                      statistics[n].roughness, inputs);
    const int first_part = task % items_per_peak;
    if (training && first_part == 0) store_screen_inputs(p, key, rank, inputs, 0, training + n);
#pragma unroll 1
    for (int part = first_part; part < SCREEN_PARTS; part += items_per_peak)
      memory->parts[i][part] = screen_part(weights, inputs, part * SCREEN_PART_UNITS);
  }
  local_barrier();
  FOR_GROUP(i, strips * STRIP_PEAKS) {
    float logit = VERY_LOW;
    if (memory->keys[i] != 0) {
      logit = weights[SCREEN_HEAD + SCREEN_UNITS];
      for (int part = 0; part < SCREEN_PARTS; ++part) logit += memory->parts[i][part];
    }
    memory->logits[i] = logit;
  }
  local_barrier();
}

// Finds each strip's STRIP_SEEDS likeliest peaks, in order, by non-maximum suppression: each peak
// that is taken removes the others on the same ridge. This overwrites the logits.
INLINE void best_peaks(ParamsPtr p, int strips, __local Screening* memory) {
#pragma unroll 1
  for (int place = 0; place < STRIP_SEEDS; ++place) {
    FOR_GROUP(n, strips) {
      __local const float* logits = memory->logits + n * STRIP_PEAKS;
      int taken = 0;
      float logit = VERY_LOW;
      float passed_count = 0;
#pragma unroll
      for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
        taken = logits[rank] > logit ? rank : taken;
        logit = max(logits[rank], logit);
        passed_count += logits[rank] >= 0 ? 1.0f : 0.0f;
      }
      const int key = memory->keys[n * STRIP_PEAKS + taken];
      __local Peak* best = memory->best[n];
      best[place].step = KEY_STEP(p, key) + 0.5f;
      best[place].scale = KEY_SCALE(key, taken);
      best[place].logit = logit;
      best[place].passed_count = place == 0 ? passed_count : best[0].passed_count;
    }
    local_barrier();
    FOR_GROUP(i, strips * STRIP_PEAKS) {
      if (memory->logits[i] == VERY_LOW) continue;
      __local const Peak* taken = &memory->best[i / STRIP_PEAKS][place];
      const int key = memory->keys[i];
      if (is_suppressed(KEY_STEP(p, key), KEY_SCALE(key, i % STRIP_PEAKS), (int)taken->step,
                        taken->scale))
        memory->logits[i] = VERY_LOW;
    }
    local_barrier();
  }
}

#endif
