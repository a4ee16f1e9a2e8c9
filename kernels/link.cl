// Links seeds into tracks: each seed is joined to the seeds that best continue it in nearby strips.
// docs/detector.md defines the terms.

typedef __global const struct Seed* restrict Seeds;
typedef __global const struct Link* restrict Links;

// Returns whether a seed passed the screening network. One that the dark frame has rejected since
// then keeps its links, so they are the same before and after that test.
INLINE bool is_linkable(__global const struct Seed* seed) {
  return seed->verdict == VERDICT_CHOSEN || seed->verdict == VERDICT_IN_DARK;
}

// The seeds of one strip, with a lane for each.
typedef struct {
  float4 step;
  float4 slope;
  float4 averaged_width;
} StripRidges;

// A seed that cannot be linked gets a step that is too far from any other. Its fields may be unset.
INLINE StripRidges strip_ridges(Seeds seeds, int strip) {
  Seeds own = seeds + strip * STRIP_SEEDS;
#define LANES(field) (own[0].field, own[1].field, own[2].field, own[3].field)
  const int4 verdicts = (int4)LANES(verdict);
  const int4 linkable = (verdicts == VERDICT_CHOSEN) | (verdicts == VERDICT_IN_DARK);
  return (StripRidges){linkable ? (float4)LANES(step) : VERY_LOW,
                       linkable ? (float4)LANES(slope) : 0,
                       linkable ? (float4)LANES(averaged_width) : 0};
#undef LANES
}

// Returns how badly each of the seeds `b`, which lie `strips` strips further on, continues seed
// `a`. It is 0 for a perfect fit, and from 1 upwards the two are not linked.
INLINE float4 link_misfits(__global const struct Seed* a, StripRidges b, int strips) {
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
  const float4 moved = b.step - a->step;
  // The prediction uses the mean of the two slopes. At a corner only one of them holds, so either
  // slope alone may also be used, at a cost.
  const float4 miss =
      min(fabs(moved - (a->slope + b.slope) / 2 * lines),
          corner_cost_steps + min(fabs(moved - a->slope * lines), fabs(moved - b.slope * lines)));
  const float4 tolerance = base_tolerance_steps + tolerance_steps_per_strip * abs(strips) +
                           tolerance_per_width * min(b.averaged_width, a->averaged_width);
  const float4 width_change = fabs(a->averaged_width - b.averaged_width) /
                              (a->averaged_width + b.averaged_width + width_sum_floor_steps);
  return miss / tolerance + width_change * width_change * width_change_cost;
}

// One side of a Link.
typedef struct {
  int seed;
  float misfit;
} SideLink;
#define NO_LINK ((SideLink){-1, 1})

// Returns the link from seed i towards earlier (side 0) or later (side 1) strips: to the
// best-fitting seed of the nearest strip that has one.
INLINE SideLink find_link(ParamsPtr p, Seeds seeds, int i, int side) {
#pragma nounroll
  for (int away = 1; away <= LINK_STRIPS; ++away) {
    const int strips = side == 0 ? -away : away;
    const int strip = i / STRIP_SEEDS + strips;
    if (strip < 0 || strip >= p->strips) break;
    const float4 misfits = link_misfits(seeds + i, strip_ridges(seeds, strip), strips);
    const float2 two = min(misfits.lo, misfits.hi);
    const float least = min(two.x, two.y);
    if (least >= NO_LINK.misfit) continue;
    const int4 ranks = misfits == least ? (int4)(0, 1, 2, 3) : STRIP_SEEDS - 1;
    return (SideLink){strip * STRIP_SEEDS + min(min(ranks.x, ranks.y), ranks.z), least};
  }
  return NO_LINK;
}

// Each work-item links one seed. A CPU runs this only for the test against a dark frame, since its
// `track` kernel finds the links itself.
__kernel void link(ParamsPtr p, Seeds seeds, __global struct Link* restrict links) {
  seeds += seeds_before(p);
  links += seeds_before(p);

  const int i = get_global_id(0);
  for (int side = 0; side < 2; ++side) {
    const SideLink link = is_linkable(seeds + i) ? find_link(p, seeds, i, side) : NO_LINK;
    links[i].seed[side] = link.seed;
    links[i].misfit[side] = link.misfit;
  }
}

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
