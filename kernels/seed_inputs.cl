// Helpers with which slant.cl, rings.cl and describe.cl build the seed network's inputs. They read
// cells a block of 16 at a time, and normalise colours so that a ridge gives the same inputs on any
// background and at any brightness.

// Sixteen colours, in 8-bit levels.
typedef struct {
  float16 r;
  float16 g;
  float16 b;
} ColourBlock;

INLINE ColourBlock cells_at(ParamsPtr p, Cells strip_cells, int16 steps) {
  const int16 i = clamp16(steps, p->first_step, p->end_step - 1) * TILE_STRIPS;
  const int16 cells = GATHER16(strip_cells, i);
  return (ColourBlock){convert_float16(cells & CELL_MASK) * (1.0f / CELL_SCALE),
                       convert_float16(cells >> GREEN_SHIFT & CELL_MASK) * (1.0f / CELL_SCALE),
                       convert_float16(cells >> BLUE_SHIFT) * (1.0f / CELL_SCALE)};
}

INLINE float16 mix_rgb_block(ColourBlock block, float4 weights) {
  return block.r * weights.x + block.g * weights.y + block.b * weights.z;
}

// The fields of a Seed that its single pixels can correct.
typedef struct {
  float line;
  float step;
  float slope;
  float width;
  float height;
} SeedShape;

// How a seed's samples are normalised.
typedef struct {
  float4 base;       // The mean RGB of its flanks, which is subtracted.
  float base_laser;  // This and the next two are the channels of `base`.
  float base_tint;
  float base_side;
  float knee;     // The level above the base that gives an input of 1.5, about twice its height.
  int direction;  // 1 or -1: the order of steps that puts the darker flank first.
} Normalisation;

// Normalisation with a lane for each seed. The direction follows from the baseline's slope.
typedef struct {
  Colours base;
  LineFloats gain;
} NormalisationLanes;

INLINE NormalisationLanes normalisation_for(ParamsPtr p, LaneStrips strips, RidgeLanes ridges) {
  // The flanks are sampled this far from the centre, where the ridge has faded.
  const float flank_widths = 1.6f;
  const float flank_margin_steps = 1.5f;
  return (NormalisationLanes){
      flank_mean(p, strips, ridges.step, flank_widths * ridges.width + flank_margin_steps,
                 ridges.width / WIDTHS_PER_CORE_REACH + 0.5f),
      1 / (ridges.height + height_floor_levels)};
}

// Returns a mix of the channels, less its level at the base.
INLINE LineFloats above_base(Colours colours, float4 weights, LineFloats base) {
  return colours.r * weights.x - base + colours.g * weights.y + colours.b * weights.z;
}

// Stores the lanes' normalised laser channel at `inputs`, and their tint one block later.
INLINE void store_light_and_tint(ParamsPtr p, Colours colours, Normalisation norm, Values inputs) {
  const LineFloats laser = above_base(colours, channel_weights(p->laser_weight), norm.base_laser);
  const LineFloats tint = above_base(colours, tint_weights(p), norm.base_tint);
  store_floats(RELATIVE_TO_KNEE(laser, norm.knee), inputs);
  store_floats(RELATIVE_TO_KNEE(tint, norm.knee / 2), inputs + BLOCK);
}

// Returns how many samples from `top`, in `direction`, a profile of BLOCK samples falls to `level`.
// The result is interpolated, and stops at the profile's end.
static float samples_to_level(Values profile, int top, int direction, float level) {
  int i = top;
  while (i + direction >= 0 && i + direction < BLOCK && profile[i + direction] > level)
    i += direction;
  const bool falls = i + direction >= 0 && i + direction < BLOCK;
  return direction * (i - top) +
         (falls ? (profile[i] - level) / (profile[i] - profile[i + direction]) : 0);
}
