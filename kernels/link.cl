// Links seeds into tracks: each seed is joined to the seeds that best continue it in nearby strips.
// docs/detector.md defines the terms.

typedef __global const struct Seed* restrict Seeds;
typedef __global const struct Link* restrict Links;

// What decides whether seeds are linked. On a CPU the lanes are seeds of consecutive strips.
typedef struct {
  LineFloats step;
  LineFloats slope;
  LineFloats averaged_width;
} Course;

// Returns how badly seed `b`, which lies `strips` strips further on, continues seed `a`. It is 0
// for a perfect fit, and from 1 upwards the two are not linked.
INLINE LineFloats link_misfit(Course a, Course b, int strips) {
  // The step of `b` may miss the prediction by a tolerance, which grows with the distance and with
  // the width, since slopes and wide ridges' centres are rough.
  const float base_tolerance_steps = 1.5f;
  const float tolerance_steps_per_strip = 0.7f;
  const float tolerance_per_width = 0.35f;
  // A relative change in width adds its square times this. The floor spares thin stripes, whose
  // widths are noisy.
  const float width_change_cost = 3;
  const float width_sum_floor_steps = 4;
  const float corner_cost_steps = 1;

  const float lines = strips * STRIP_LINES;
  const LineFloats moved = b.step - a.step;
  // The prediction uses the mean of the two slopes. At a corner only one of them holds, so either
  // slope alone may also be used, at a cost.
  const LineFloats miss =
      min(fabs(moved - (a.slope + b.slope) / 2 * lines),
          corner_cost_steps + min(fabs(moved - a.slope * lines), fabs(moved - b.slope * lines)));
  const LineFloats tolerance = base_tolerance_steps + tolerance_steps_per_strip * abs(strips) +
                               tolerance_per_width * min(a.averaged_width, b.averaged_width);
  const LineFloats width_change = fabs(a.averaged_width - b.averaged_width) /
                                  (a.averaged_width + b.averaged_width + width_sum_floor_steps);
  return miss / tolerance + width_change * width_change * width_change_cost;
}

#if !WIDE
static Course course_of(__global const struct Seed* seed) {
  return (Course){seed->step, seed->slope, seed->averaged_width};
}

// Each work-item links one seed. On each side it takes the best-fitting seed of the nearest strip
// that has one. link_wide.cl has the form for a CPU.
__kernel void link(ParamsPtr p, Seeds seeds, __global struct Link* restrict links) {
  seeds += seeds_before(p);
  links += seeds_before(p);

  const int i = get_global_id(0);
  struct Link link = {{-1, -1}, {1, 1}};
  for (int side = 0; side < 2 && seeds[i].verdict == VERDICT_CHOSEN; ++side) {
    for (int away = 1; away <= LINK_STRIPS && link.seed[side] < 0; ++away) {
      const int strips = side == 0 ? -away : away;
      const int strip = i / STRIP_SEEDS + strips;
      if (strip < 0 || strip >= p->strips) break;
      for (int other = strip * STRIP_SEEDS; other < (strip + 1) * STRIP_SEEDS; ++other) {
        if (seeds[other].verdict != VERDICT_CHOSEN) continue;
        const float misfit = link_misfit(course_of(seeds + i), course_of(seeds + other), strips);
        if (misfit >= link.misfit[side]) continue;
        link.seed[side] = other;
        link.misfit[side] = misfit;
      }
    }
  }
  links[i] = link;
}
#endif

// Returns the stripe's slope at seed i, in steps per line. The slopes to its linked seeds are more
// precise than the seed's own, unless a jump or a corner lies between. So this takes their mean if
// they agree, or else the one that agrees with the seed's own slope, or else that slope itself.
static float slope_at(Seeds seeds, Links links, int i) {
  const float own = seeds[i].slope;
  // A side without a link keeps one of these slopes, which agree with no other.
  float2 slopes = (float2)(VERY_LOW, -VERY_LOW);
  for (int side = 0; side < 2; ++side) {
    const int to = links[i].seed[side];
    if (to < 0) continue;
    const float slope = (seeds[to].step - seeds[i].step) / (seeds[to].line - seeds[i].line);
    slopes = (float2)(slope, slopes.x);
  }
  // Slopes agree within this tolerance, which grows with the width, as the error of a centre does.
  const float base_tolerance = 0.15f;  // In steps per line.
  const float tolerance_baseline_lines = 24;
  const float tolerance = base_tolerance + seeds[i].averaged_width / tolerance_baseline_lines;
  if (fabs(slopes.x - slopes.y) < tolerance) return (slopes.x + slopes.y) / 2;
  const float nearer = fabs(slopes.x - own) < fabs(slopes.y - own) ? slopes.x : slopes.y;
  return fabs(nearer - own) < tolerance ? nearer : own;
}
