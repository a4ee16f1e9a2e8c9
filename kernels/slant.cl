// What single pixels tell of a stripe that its strip's cells cannot: its slant, and its profile
// along that. It makes three rows of inputs.

// A shear of 4 moves a ridge by one sample on each line.
enum { MOST_SHEAR = 5 };

// A strip's lines, 16 samples of each. Light and tint have room to be shifted by half that.
typedef struct {
  float light[STRIP_LINES][2 * ROW];
  float tint[STRIP_LINES][2 * ROW];
  float laser[STRIP_LINES][ROW];
  float along[2 * MOST_SHEAR + 1][ROW];  // The mean light along each shear.
  float side[ROW];                       // Of the cells' profile.
} Patch;

INLINE void set_samples(Values line, int first, LineFloats values) {
  if (first == 0) vstore8((float8)FIRST_LANE(values), 0, line);
  STORE_LINES(values, line + ROW / 2 + first);
  if (first + LINE_LANES == ROW) vstore8((float8)LAST_LANE(values), 3, line);
}

#define SHEARED(shear, line) ((((shear) * (2 * (line)-STRIP_LINES + 1) + 68) >> 3) - 8)

INLINE LineFloats mean_along(SHARED float (*lines)[2 * ROW], int shear, int first) {
  LineFloats sum = 0;
#pragma unroll
  for (int line = 0; line < STRIP_LINES; ++line)
    sum += LOAD_LINES(lines[line] + ROW / 2 + first + SHEARED(shear, line));
  return sum * (1.0f / STRIP_LINES);
}

static int sample_stride(Ridge ridge, Scaling scaling) {
  return scaling.direction * max((int)(ridge.width / 6 + 0.5f), 1);
}

// 1 for the samples that lie on the ridge.
INLINE float16 on_ridge(Ridge ridge, int stride) {
  const float16 away = convert_float16((ROW_PLACES - ROW / 2) * stride);
  return fabs(away) <= ridge.width / 2 + 0.5f ? (float16)1 : (float16)0;
}

// A slanted stripe is smeared over its strip, so a narrow seed cannot be a steep one.
static int most_shear(Ridge ridge, int stride) {
  return min((int)(0.7f * ridge.width / abs(stride) + 0.3f), (int)MOST_SHEAR);
}

// A team shares this out, and so all of it must come here.
INLINE void read_patch(Setup p, Picture picture, int strip, Ridge ridge, Scaling scaling,
                       SHARED Patch* patch, bool idle) {
  const int stride = idle ? 1 : sample_stride(ridge, scaling);
  const DarkPlace offset = dark_offset(p, (strip + 0.5f) * STRIP_LINES, idle ? 0 : ridge.step);
  enum { RUNS = ROW / LINE_LANES };  // Of samples, on each line.
  for (int run = place_in_team() % RUNS; run < RUNS && !idle; run += TEAM_ITEMS) {
    const int first = run * LINE_LANES;
    const LineInts steps = nearest_int(ridge.step) + (first - ROW / 2 + LINE_PLACES) * stride;
    const LineFloats ground =
        ridge.relief.level + ridge.relief.slope * (TO_LINE_FLOATS(steps) - ridge.relief.centre);
    // All loads come first, so that they are under way together.
    enum { OWN_LINES = STRIP_LINES / ((TEAM_ITEMS + RUNS - 1) / RUNS) };
    Colours colours[OWN_LINES];
    const int first_line = place_in_team() / RUNS * OWN_LINES;
    for (int i = 0; i < OWN_LINES; ++i)
      colours[i] = colours_at(p, picture, offset, strip * STRIP_LINES + first_line + i, steps);
    for (int i = 0; i < OWN_LINES; ++i) {
      const int line = first_line + i;
      set_samples(patch->light[line], first,
                  weigh_colours(colours[i], ridge.relief.weights) - ground);
      set_samples(patch->tint[line], first, above_ground(colours[i], scaling, tint_weights(p)));
      STORE_LINES(weigh_colours(colours[i], sixteenths(p->laser_weight)),
                  patch->laser[line] + first);
    }
  }
  meet();
  const int most = idle ? -1 : most_shear(ridge, stride);
  FOR_LANES(i, (2 * most + 1) * ROW) {
    const int shear = i / ROW - most;
    STORE_LINES(mean_along(patch->light, shear, i % ROW),
                patch->along[MOST_SHEAR + shear] + i % ROW);
  }
  // The first line comes to hold the brightest of all.
  FOR_LANES(i, idle ? 0 : ROW) {
    LineFloats brightest = 0;
#pragma unroll
    for (int line = 0; line < STRIP_LINES; ++line)
      brightest = max(brightest, LOAD_LINES(patch->laser[line] + i));
    STORE_LINES(brightest, patch->laser[0] + i);
  }
  meet();
}

// Finds the slant along which a seed's lines add up highest, and sets its step, slope and width by
// that. Gives the laser's channel at its brightest. It is for the whole team.
INLINE float describe_slant(SHARED Patch* patch, Ridge ridge, Scaling scaling, struct Seed* seed,
                            Values inputs) {
  const int stride = sample_stride(ridge, scaling);
  const float16 inside = on_ridge(ridge, stride);
  const int most = most_shear(ridge, stride);
  int shear = 0;
  float height = 0;
  float best = -INFINITY;
  for (int each = -most; each <= most; ++each) {
    const float here = greatest(inside * vload16(0, patch->along[MOST_SHEAR + each]));
    const float preferred = here * (1 - 0.02f * abs(each));
    shear = preferred > best ? each : shear;
    height = preferred > best ? here : height;
    best = max(preferred, best);
  }
  int offset = 0;
  if (abs(shear) > 1 && height > 0) {
    Values profile = patch->along[MOST_SHEAR + shear];
    const int top = place_of_value(inside * vload16(0, profile), height);
    const float before = samples_to_level(profile, top, -1, height / 2);
    const float after = samples_to_level(profile, top, 1, height / 2);
    offset = min(max(nearest_int(top - ROW / 2 + (after - before) / 2), -3), 3);
    seed->step = nearest_int(ridge.step) + stride * (top - ROW / 2 + (after - before) / 2);
    seed->width = min(max((before + after) * abs(stride), 1.0f), ridge.width);
    seed->height = max(height, ridge.height);
  }
  seed->slope = shear * stride / 4.0f;

  FOR_LANES(i, ROW) {
    STORE_LINES(RELATIVE(mean_along(patch->light, shear, offset + i), scaling.gain), inputs + i);
    STORE_LINES(RELATIVE(mean_along(patch->tint, shear, offset + i), 2 * scaling.gain),
                inputs + ROW + i);
    // The third row is each line's core, in light and then in tint.
    Values samples = i < STRIP_LINES ? patch->light[0] : patch->tint[0];
    const LineInts lines = i % STRIP_LINES + LINE_PLACES;
    const LineInts at = lines * 2 * ROW + ROW + offset + SHEARED(shear, lines);
#define CORE(n) samples[n - 1] + 2 * samples[n] + samples[n + 1]
    const LineFloats cores = (LineFloats)EACH_LANE(CORE, at) * (i < STRIP_LINES ? 0.25f : 0.5f);
#undef CORE
    STORE_LINES(RELATIVE(cores, scaling.gain), inputs + 2 * ROW + i);
  }
  return greatest(inside * vload16(0, patch->laser[0]));
}
