// The first network: a glance at the profile of each of a strip's peaks, a tile's strips
// at once on a CPU. Few get past it, so the costlier stages have little to do even in a cluttered
// frame.

typedef __global const uint* Cells;

// The model sees colour as the laser's channel, the other one, and the side to which the hue leans.
#define LASER_OF(p, r, g, b) MIX_OF((p)->laser_weight, r, g, b, 1.0f / 16)
#define OTHER_OF(p, r, g, b) MIX_OF((p)->other_weight, r, g, b, 1.0f / 16)
#define SIDE_OF(p, r, g, b) MIX_OF((p)->side_weight, r, g, b, 1.0f)
#define MIX_OF(weights, r, g, b, scale) \
  ((r) * (weights[0] * (scale)) + (g) * (weights[1] * (scale)) + (b) * (weights[2] * (scale)))

typedef struct {
  Floats laser;
  Floats other;
  Floats side;
} Glance;

INLINE Glance glance_at(Setup p, Cells strip_cells, CellLanes steps) {
  const CellLanes i =
      min(max(steps, (CellLanes)p->first_step), (CellLanes)(p->end_step - 1)) * TILE_STRIPS;
#if WIDE
  const CellLanes own = i + ROW_PLACES;
  const CellLanes cell = GATHER16(strip_cells, own);
#else
  const CellLanes cell = strip_cells[i];
#endif
  const Floats r = TO_FLOATS(cell & 1023) * (1.0f / CELL_SCALE);
  const Floats g = TO_FLOATS(cell >> 10 & 1023) * (1.0f / CELL_SCALE);
  const Floats b = TO_FLOATS(cell >> 20) * (1.0f / CELL_SCALE);
  return (Glance){LASER_OF(p, r, g, b), OTHER_OF(p, r, g, b), SIDE_OF(p, r, g, b)};
}

#define KEY_SCALE(key, rank)            \
  (((rank) < FIRST_BROAD_PEAK    ? 0    \
    : (rank) < FIRST_WIDEST_PEAK ? 2    \
                                 : 4) + \
   ((key) >> (16 + PLACE_BITS) & 1))

INLINE void describe_peaks(Setup p, Cells strip_cells, CellLanes steps, CellLanes scales,
                           Floats roughness, Floats* inputs) {
  enum { SIDE_SAMPLES = 6 };
  const int half_samples_away[SIDE_SAMPLES] = {1, 3, 5, 7, 11, 17};
  Glance before[SIDE_SAMPLES];
  Glance after[SIDE_SAMPLES];
  for (int i = 0; i < SIDE_SAMPLES; ++i) {
    const CellLanes away = ((CellLanes)half_samples_away[i] << scales) >> 1;
    before[i] = glance_at(p, strip_cells, steps - away);
    after[i] = glance_at(p, strip_cells, steps + 1 + away);
  }
#define FLANKS(channel) \
  ((before[2].channel + before[3].channel + after[2].channel + after[3].channel) / 4)
  const Glance ground = {FLANKS(laser), FLANKS(other), FLANKS(side)};
#undef FLANKS
  const Floats core = (before[0].laser + after[0].laser) / 2;
  const Floats contrast =
      max(fabs(core - ground.laser), fabs((before[0].other + after[0].other) / 2 - ground.other));
  const Floats gain = 1 / (contrast + 4);
  // The darker flank comes first, which halves what there is to learn.
  const CellLanes turned = before[3].laser > after[3].laser;
  for (int i = 0; i < 2 * SIDE_SAMPLES; ++i) {
    const Glance a = i % 2 ? before[i / 2] : after[i / 2];
    const Glance b = i % 2 ? after[i / 2] : before[i / 2];
    const Floats laser = (turned ? a.laser : b.laser) - ground.laser;
    const Floats other = (turned ? a.other : b.other) - ground.other;
    inputs[3 * i] = RELATIVE(laser, gain);
    inputs[3 * i + 1] = RELATIVE(laser - other, 2 * gain);
    inputs[3 * i + 2] = RELATIVE((turned ? a.side : b.side) - ground.side, 2 * gain);
  }
  Floats* rest = inputs + 6 * SIDE_SAMPLES;
  rest[0] = ground.laser / 128;
  rest[1] = ground.other / 128;
  rest[2] = ground.side / 64;
  rest[3] = core / 128;
  rest[4] = 2 * SQUASH(contrast, 12.0f);
  rest[5] = contrast / 128;
  rest[6] = TO_FLOATS(scales) / 2;
  rest[7] = RELATIVE(roughness, 4 * gain);
  rest[8] = p->gate.mono;
  rest[9] = p->dark.subtracted;
  rest[10] = p->laser_weight[1] / 16.0f;
  rest[11] = p->laser_weight[2] / 16.0f;
}

static void keep_glances(Floats steps, Floats scales, const Floats* inputs, int rank,
                         Examples example) {
  for (int lane = 0; lane < (WIDE ? TILE_STRIPS : 1); ++lane) {
    example[lane].peak_steps[rank] = ((const float*)&steps)[lane];
    example[lane].peak_scales[rank] = ((const float*)&scales)[lane];
    for (int i = 0; i < SCREEN_INPUTS; ++i)
      example[lane].screen[i][rank] = ((const float*)(inputs + i))[lane];
  }
}

// So many units at a time: on a CPU as many as there are registers for, and on a GPU a work-item's
// share.
#if WIDE
enum { SCREEN_SHARE = REGISTER_ROWS };
#else
enum { SCREEN_SHARE = SCREEN_UNITS * STRIP_PEAKS / STRIP_GROUP_ITEMS };
#endif

// What the units from `first` to `end` add to the logits of the peaks of one rank.
INLINE Floats screen(Setup p, Weights weights, Cells strip_cells, CellLanes keys, int rank,
                     Floats roughness, int first, int end, Examples example) {
  const CellLanes steps = KEY_STEP(p, keys);
  const CellLanes scales = KEY_SCALE(keys, rank);
  Floats inputs[SCREEN_INPUTS];
  describe_peaks(p, strip_cells, steps, scales, roughness, inputs);
  if (example && first == 0)
    keep_glances(keys > 0 ? TO_FLOATS(steps) + 0.5f : -1.0f, TO_FLOATS(scales), inputs, rank,
                 example);

  Floats logits = first == 0 ? weights[SCREEN_HEAD + SCREEN_UNITS] : 0;
  for (int unit = first; unit < end; unit += SCREEN_SHARE) {
    Weights w = weights + SCREEN_LAYER + unit;
    Floats sums[SCREEN_SHARE];
#pragma unroll
    for (int n = 0; n < SCREEN_SHARE; ++n) sums[n] = w[SCREEN_INPUTS * SCREEN_UNITS + n];

#if !WIDE
#pragma unroll
#endif
    for (int i = 0; i < SCREEN_INPUTS; ++i) {
#pragma unroll
      for (int n = 0; n < SCREEN_SHARE; ++n) sums[n] += inputs[i] * w[i * SCREEN_UNITS + n];
    }
#pragma unroll
    for (int n = 0; n < SCREEN_SHARE; ++n)
      logits += max(sums[n], 0.0f) * weights[SCREEN_HEAD + unit + n];
  }
  return keys > 0 ? logits : -INFINITY;
}

typedef struct {
  float step;
  int scale;
  float logit;  // Below 0 it has not passed, and at -INFINITY there is no peak.
  float lead;   // Over the likeliest other ridge of the strip.
  float crowd;  // How many of the strip's peaks have passed.
} Peak;

// The same in lanes.
typedef struct {
  Floats step;
  CellLanes scale;
  Floats logit;
  Floats lead;
  Floats crowd;
} Peaks;

// The likeliest peaks that are not one ridge seen twice, in order. It uses up the `logits`.
INLINE void best_peaks(Setup p, SHARED const CellLanes* keys, Floats* logits, Peaks* best) {
  Floats crowd = 0;
#pragma unroll
  for (int rank = 0; rank < STRIP_PEAKS; ++rank) crowd += logits[rank] >= 0 ? (Floats)1 : (Floats)0;
  for (int n = 0; n < STRIP_SEEDS; ++n) {
    Floats logit = -INFINITY;
    CellLanes step = 0;
    CellLanes scale = 0;
#pragma unroll
    for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
      step = logits[rank] > logit ? KEY_STEP(p, keys[rank]) : step;
      scale = logits[rank] > logit ? KEY_SCALE(keys[rank], rank) : scale;
      logit = max(logits[rank], logit);
    }
    best[n] = (Peaks){TO_FLOATS(step) + 0.5f, scale, logit, (Floats)0, crowd};
#pragma unroll
    for (int rank = 0; rank < STRIP_PEAKS; ++rank) {
      const CellLanes own = KEY_SCALE(keys[rank], rank);
      const CellLanes apart = KEY_STEP(p, keys[rank]) - step;
      // A peak of the widest class may yet prove an echo, so it does not stand for finer ones.
      const CellLanes alike = (own >= SCALES || scale < SCALES) && own <= scale + 3;
      logits[rank] = alike && max(apart, -apart) <= 1 + ((CellLanes)1 << max(own, scale))
                         ? -INFINITY
                         : logits[rank];
    }
  }
  for (int n = 0; n < STRIP_SEEDS; ++n)
    best[n].lead = max(best[n].logit, 0.0f) - max(best[n == 0].logit, 0.0f);
}
