// The seed network's inputs that are samples of the cells: the ridge's profile in its own strip,
// and in a strip to each side. Each lane has a sample of the same seed.

// The distances from a ridge's centre at which its profile is sampled, in widths, and the least
// that each distance may be, in steps. The samples are closest together on the core.
static __constant float profile_widths[BLOCK] = {
    5, 3.3f, 2.2f, 1.5f, 1.05f, 0.7f, 0.42f, 0.15f, 0.15f, 0.42f, 0.7f, 1.05f, 1.5f, 2.2f, 3.3f, 5};
static __constant float profile_steps[BLOCK] = {14,   9,    6, 4, 3, 2, 1.2f, 0.4f,
                                                0.4f, 1.2f, 2, 3, 4, 6, 9,    14};

// Writes two blocks of inputs: the laser channel and the tint of the cells across the ridge. The
// side channel of the same samples goes to `side`.
INLINE void describe_profile(ParamsPtr p, LaneStrips strip, Ridge ridge, Normalisation norm,
                             Values inputs, Values side) {
  // Each sample is the mean of two cells, which lie further apart the further out the sample is.
  const float spread_share = 0.1f;
  const float min_spread_steps = 0.2f;
  UNROLL_ON_CPU
  FOR_LANES(i, BLOCK) {
    const LineFloats steps = max(LOAD_LINES(__constant, profile_widths + i) * ridge.width,
                                 LOAD_LINES(__constant, profile_steps + i));
    const LineFloats at = ridge.step + (i < BLOCK / 2 ? -1.0f : 1.0f) * norm.direction * steps;
    const LineFloats spread = spread_share * steps + min_spread_steps;
    const Colours mean = mean_of_cells(packed_cells(p, strip, nearest_lanes(at - spread)),
                                       packed_cells(p, strip, nearest_lanes(at + spread)));
    store_light_and_tint(mean, norm, inputs + i);
    STORE_LINES(SHARED, above_base(mean, norm.side), side + i);
  }
}

// Where a neighbouring strip is sampled, in widths from where the ridge should be.
static __constant float continuation_widths[BLOCK / 2] = {-2.6f, -1.5f, -0.8f, -0.25f,
                                                          0.25f, 0.8f,  1.5f,  2.6f};

// Makes a strip's cell at each lane's step from the pixels.
OUTLINED LineInts condense_lanes(ParamsPtr p, Bytes bytes, int strip, LineInts steps) {
  EachLineInt lanes = {clamp_lanes(steps, p->first_step, p->end_step - 1)};
  ROLLED_ON_CPU
  for (int i = 0; i < LINE_LANES; ++i)
    lanes.each[i] = condense_cell(p, bytes, strip, lanes.each[i]);
  return lanes.all;
}

// Writes two blocks of inputs: the laser channel and the tint where the ridge would continue in a
// strip to each side, whether or not that strip has a seed. This exposes a red cable, which seems
// to shine in front of a shadow but continues as a dark line.
INLINE void describe_continuation(ParamsPtr p, Bytes bytes, Cells cells, int strip, SeedShape seed,
                                  Ridge ridge, Normalisation norm, Values inputs) {
  // A wide seed is compared with more distant strips, which lie beyond a blob of that size. The
  // distance grows by one strip for every so many steps of width.
  const float width_per_strip_steps = 12;
  const float min_width_steps = 2;  // With less, most samples would fall on the same cell.
  const int strips_apart = 1 + (int)(seed.width / width_per_strip_steps);
  const int last = min(p->end_tile * TILE_STRIPS - 1, (p->lines - 1) / STRIP_LINES);
  UNROLL_ON_CPU
  FOR_LANES(i, BLOCK) {
    const int other = i < BLOCK / 2 ? max(strip - strips_apart, p->first_tile * TILE_STRIPS)
                                    : min(strip + strips_apart, last);
    const LineFloats away = norm.direction * max(ridge.width, min_width_steps) *
                            LOAD_LINES(__constant, continuation_widths + i % (BLOCK / 2));
    const LineInts steps =
        nearest_lanes(seed.step + seed.slope * (STRIP_LINES * (other - strip)) + away);
    const LaneStrips strips = {cells, (LineInts)cell_index(p, other, 0)};
    const bool is_readable =
        !WIDE || !p->describe_condenses || other / TILE_STRIPS == strip / TILE_STRIPS;
    const LineInts packed =
        is_readable ? packed_cells(p, strips, steps) : condense_lanes(p, bytes, other, steps);
    store_light_and_tint(unpack_cells(packed), norm, inputs + i);
  }
}
