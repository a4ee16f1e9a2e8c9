// Helpers with which slant.cl, rings.cl and seed_profile.cl build the seed network's inputs. They
// read cells a block of 16 at a time, and normalise colours so that a ridge gives the same inputs
// on any background and at any brightness.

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

// A mix of R, G and B, and the level from which it is measured.
typedef struct {
  float r;
  float g;
  float b;
  float base;
} Mix;

// Sets a mix that is measured from the colour in one lane of `bases`.
INLINE void set_mix(float4 weights, Colours bases, int lane, Mix* mix) {
  mix->r = weights.x;
  mix->g = weights.y;
  mix->b = weights.z;
  mix->base = line_lane(mix_rgb_lanes(bases, weights), lane);
}

INLINE LineFloats above_base(Colours colours, Mix mix) {
  return colours.r * mix.r - mix.base + colours.g * mix.g + colours.b * mix.b;
}

// How a seed's samples are normalised.
typedef struct {
  float4 base;  // The mean RGB of its flanks, which is subtracted.
  Mix laser;    // This and the next two are the channels, measured from `base`.
  Mix tint;
  Mix side;
  float knee;     // For RELATIVE_TO_KNEE(): about twice its height.
  int direction;  // 1 or -1: the order of steps that puts the darker flank first.
} Normalisation;

// The base of each lane's seed, and about one over its height.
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

// Stores the lanes' normalised laser channel at `inputs`, and their tint one block later.
INLINE void store_light_and_tint(Colours colours, Normalisation norm, Values inputs) {
  const LineFloats laser = above_base(colours, norm.laser);
  const LineFloats tint = above_base(colours, norm.tint);
  STORE_LINES(SHARED, RELATIVE_TO_KNEE(laser, norm.knee), inputs);
  STORE_LINES(SHARED, RELATIVE_TO_KNEE(tint, norm.knee / 2), inputs + BLOCK);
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
