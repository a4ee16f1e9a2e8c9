// What single pixels tell of a pointer's spot: its middle, and how round it is. It makes three rows
// of inputs.

static Row pixels_at(Setup p, Picture picture, DarkPlace offset, int16 lines, int16 steps) {
  Row row;
  for (int i = 0; i < ROW; i += LINE_LANES) {
    const Colours some =
        colours_at(p, picture, offset, LOAD_LINES((int*)&lines + i), LOAD_LINES((int*)&steps + i));
    STORE_LINES(some.r, (float*)&row.r + i);
    STORE_LINES(some.g, (float*)&row.g + i);
    STORE_LINES(some.b, (float*)&row.b + i);
  }
  return row;
}

INLINE float16 row_above_ground(Row row, Scaling scaling, float4 weights) {
  return weigh_row(row, weights) - weigh(scaling.ground, weights);
}

// The middle of the bright run about the highest of the `inside` samples, from the row's middle.
static float run_middle(float16 relief, float16 inside, Values profile) {
  const float height = greatest(inside * relief);
  if (height <= 0) return 0;

  vstore16(relief, 0, profile);
  const int top = place_of_value(inside * relief, height);
  return top - ROW / 2 +
         (samples_to_level(profile, top, 1, height / 2) -
          samples_to_level(profile, top, -1, height / 2)) /
             2;
}

// Moves a seed to the middle of its spot, and samples rings around that. Gives the laser's channel
// at its brightest.
static float describe_rings(Setup p, Picture picture, Ridge ridge, Scaling scaling,
                            struct Seed* seed, Values inputs) {
  const int stride = max((int)(ridge.width / 5 + 0.5f), 1);
  const int16 away = (ROW_PLACES - ROW / 2) * stride;
  const int middle = nearest_int(seed->line);
  // Lines look for their seeds no farther than the next strip.
  const float nearest = max(seed->line - 1.4f * STRIP_LINES, 0.0f);
  const float farthest = min(seed->line + 1.4f * STRIP_LINES, p->lines - 1.0f);
  const DarkPlace offset = dark_offset(p, seed->line, ridge.step);
  const Row across = pixels_at(p, picture, offset, middle + away, nearest_int(ridge.step));
  const float16 inside = fabs(convert_float16(away) + 0.5f) <= (STRIP_LINES + ridge.width) / 2
                             ? (float16)1
                             : (float16)0;
  const float16 relief = weigh_row(across, ridge.relief.weights) - ridge.relief.level;
  seed->line =
      min(max(middle + stride * run_middle(relief, inside, inputs), 0.0f), p->lines - 1.0f);
  seed->height = max(greatest(inside * relief), ridge.height);

  const float16 cosines = (float16)(1, 0.924f, 0.707f, 0.383f, 0, -0.383f, -0.707f, -0.924f, -1,
                                    -0.924f, -0.707f, -0.383f, 0, 0.383f, 0.707f, 0.924f);
  const float16 sines = cosines.scdef0123456789ab;
  const float widths_away[ROW / 2] = {0.15f, 0.35f, 0.55f, 0.8f, 1.15f, 1.7f, 2.8f, 5};
  const float gain = 1 / (seed->height + 4);
  float brightest = 0;
  for (int ring = 0; ring < ROW / 2; ++ring) {
    const float radius = widths_away[ring] * max(ridge.width, 2.5f);
    const Row row = pixels_at(p, picture, offset, nearest_ints(seed->line + radius * cosines),
                              nearest_ints(ridge.step + radius * sines));
    const float16 light = row_above_ground(row, scaling, ridge.relief.weights);
    const float stretch = length((float2)(total(light * (cosines * cosines - sines * sines)),
                                          total(light * 2 * cosines * sines)));
    Values own = inputs + ring;
    own[0] =
        RELATIVE(total(row_above_ground(row, scaling, sixteenths(p->laser_weight))), gain / ROW);
    own[8] = RELATIVE(total(row_above_ground(row, scaling, tint_weights(p))), 4 * gain / ROW);
    own[16] = RELATIVE(total(row_above_ground(row, scaling, side_weights(p))), 4 * gain / ROW);
    own[24] = RELATIVE(greatest(light), gain);
    own[32] = RELATIVE(greatest(-light), gain);
    own[40] = RELATIVE(stretch, 4 * gain / ROW);
    if (ring == 0) brightest = greatest(weigh_row(row, sixteenths(p->laser_weight)));
  }
  seed->line = min(max(seed->line, nearest), farthest);
  return brightest;
}
