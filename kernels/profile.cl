// The brightness across a stripe on each lane's line, and the centre of its ridge.

typedef LineFloats* Profile;

// The weights carried over to the samples as they are stored, which spares converting each pixel.
INLINE Colours for_samples(Format format, Colours weights) {
  return (Colours){weigh_colours(weights, colour_column(format, 0)),
                   weigh_colours(weights, colour_column(format, 1)),
                   weigh_colours(weights, colour_column(format, 2))};
}

INLINE LineFloats product(Colours a, Colours b) { return a.r * b.r + a.g * b.g + a.b * b.b; }

// `count` weighted brightnesses from the steps `origin`, less the dark frame's, up to a constant.
INLINE void read_profile(Setup p, Picture picture, DarkPlace offset, LineInts lines,
                         LineInts origin, int count, Colours weights, Profile profile) {
  const Colours lit = for_samples(&p->pixels, weights);
#if !WIDE
#pragma unroll 8
#endif
  for (int i = 0; i < count; ++i)
    profile[i] = product(lit, lit_samples(p, picture, lines, origin + i));
  if (!p->dark.subtracted) return;
  const float4 gain = dark_gain(p);
  const Colours dark = for_samples(
      &p->dark_pixels, (Colours){weights.r * gain.x, weights.g * gain.y, weights.b * gain.z});
  LineFloats last = 0;
  for (int i = 0; i <= count; ++i) {
    const LineFloats next =
        product(dark, dark_samples(p, picture, lines + offset.line, origin + offset.step + i));
    if (i > 0) profile[i - 1] -= last + (next - last) * offset.beyond;
    last = next;
  }
}

// Forwards and then backwards, which moves no centre. Each value keeps `own` of itself.
static void blur(Profile profile, int count, float own) {
  for (int i = 1; i < count; ++i) profile[i] = own * profile[i] + (1 - own) * profile[i - 1];
  for (int i = count - 2; i >= 0; --i) profile[i] = own * profile[i] + (1 - own) * profile[i + 1];
}

// Takes away the line that joins the ends, and gives its slope.
INLINE LineFloats level_out(Profile profile, int count) {
  const LineFloats before = (profile[0] + profile[1]) / 2;
  const LineFloats slope =
      ((profile[count - 2] + profile[count - 1]) / 2 - before) / (count - 2.0f);
  for (int i = 0; i < count; ++i) profile[i] -= before + slope * (i - 0.5f);
  return slope;
}

typedef struct {
  LineInts place;
  LineFloats height;
  LineFloats smoothed;  // Its height with its neighbours', or 0 if there is no ridge.
} Top;

INLINE Top top_between(Profile relief, int first, int last) {
  Top top = {(LineInts)first, (LineFloats)0, (LineFloats)0};
  for (int i = first; i <= last; ++i) {
    const LineFloats here = (relief[i - 1] + 2 * relief[i] + relief[i + 1]) / 4;
    const Mask higher = here > top.smoothed;
    top = (Top){higher ? (LineInts)i : top.place, higher ? relief[i] : top.height,
                max(here, top.smoothed)};
  }
  return top;
}

// Where `relief` falls to `level` as one goes from `top` towards `end`, or `end` if it does not.
// This looks from `end` inwards as far as `last`, so that the lanes keep in step.
INLINE LineFloats level_crossing(Profile relief, LineInts top, int end, int inwards, int last,
                                 LineFloats level) {
  LineFloats place = end;
  LineFloats outer = level;
  LineFloats inner = level + 1;
  for (int i = end; i != last; i += inwards) {
    const Mask below = (top - i) * inwards > 0 && relief[i] <= level;
    place = below ? (LineFloats)i : place;
    outer = below ? relief[i] : outer;
    inner = below ? relief[i + inwards] : inner;
  }
  return place + (float)inwards * (level - outer) / (inner - outer);
}

// The centroid under a bell that is centred on the answer. That weighs each sample by what it can
// tell, and no level error in the background moves it.
INLINE LineFloats bell_centre(Profile relief, int count, LineFloats guess, LineFloats radius) {
  const LineFloats inverse = 1 / radius;
  LineFloats pull = 0;
  LineFloats stiffness = 0;
  for (int i = 0; i < count; ++i) {
    const LineFloats x = ((float)i - guess) * inverse;
    const LineFloats bell = max(1 - x * x, 0.0f);
    pull += relief[i] * x * bell * bell;
    stiffness += relief[i] * bell * (1 - 5 * x * x);
  }
  const LineFloats most = max(radius / 10, 1.0f);
  return stiffness > 0 ? guess + min(max(radius * pull / stiffness, -most), most) : guess;
}
