// Follows each seed along the stripe and adds up the evidence on the way. A faint stripe is
// believed for its length and a short one for its strength; clutter has neither.

typedef __global const struct Seed* restrict Seeds;

typedef struct {
  float evidence;
  float slope;  // Of the first link, in steps per strip; NAN without one.
  int strips;
  int end_strip;
  float end_step;
  float end_slope;  // Of the last link, in steps for each strip away from the seed.
} Trail;

// Of the slopes to both sides the gentler, since the other may span a depth step.
static float gentler(float a, float b) {
  if (isnan(a) || isnan(b)) return isnan(a) ? (isnan(b) ? 0 : b) : a;
  return a * b <= 0 ? 0 : fabs(a) < fabs(b) ? a : b;
}

// What one seed says for a laser, given the steps that its stripe moves across a strip. The slant
// smears a stripe, so it is narrower and brighter than it looks.
static float evidence_of(Setup p, struct Seed seed, float slope) {
  const float width =
      sqrt(max(seed.width * seed.width - 0.8f * slope * slope, seed.width * seed.width / 6));
  const float strength =
      seed.signal * sqrt(seed.width / width) / (seed.doubt + width_doubt(p, width));
  // A stripe is long for its width: a wide one needs more strips.
  return min(max(strength - 1, 0.0f) *
                 (p->dot ? spot_evidence_factor : min(full_evidence_px / width, 1.0f)),
             most_strip_evidence);
}

static Trail follow(Setup p, Seeds seeds, int seed, int direction) {
  const struct Seed from = seeds[seed];
  const int strip = seed / STRIP_SEEDS;
  Trail trail = {0, NAN, 0, strip, from.step, 0};
  if (from.verdict != VERDICT_CHOSEN) return trail;
  float width = from.width;
  int gap = 1;
  for (int away = 1; away <= CHAIN_REACH && gap <= 2; ++away) {
    // Farther strips would change nothing: the chain is believed, and too long for a spot.
    if (trail.evidence >= ample_evidence && (trail.strips - 3) * STRIP_LINES >= 3 * from.width &&
        !from.darkens)
      break;
    const int next = strip + direction * away;
    if (next < 0 || next >= p->strips) break;
    // A slanted stripe is smeared over its strip, so a narrow seed cannot be a steep one.
    const float tolerance =
        trail.strips == 0 ? min(1.6f * width, 1.5f * STRIP_LINES) : 1.5f + 0.25f * width;
    float least = tolerance;
    int match = -1;
#pragma unroll
    for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
      // Without branches, so that the loads overlap.
      const int i = next * STRIP_SEEDS + rank;
      const float miss = fabs(seeds[i].step - trail.end_step - trail.end_slope * gap);
      const bool alike = (seeds[i].width < 2 * width + 1) & (width < 2 * seeds[i].width + 1);
      const bool better = (seeds[i].verdict == VERDICT_CHOSEN) & alike & (miss < least);
      least = better ? miss : least;
      match = better ? i : match;
    }
    if (match < 0) {
      ++gap;
      continue;
    }
    const float slope = (seeds[match].step - trail.end_step) / gap;
    const float evidence = evidence_of(p, seeds[match], gentler(slope, trail.end_slope));
    if (trail.strips == 0) trail.slope = direction * slope;
    trail.evidence = min(trail.evidence + evidence, ample_evidence);
    trail.end_strip = next;
    trail.end_step = seeds[match].step;
    trail.end_slope = slope;
    width = seeds[match].width;
    ++trail.strips;
    gap = 1;
  }
  return trail;
}

// Whether a trail's line goes on, past its end, as one that darkens what is behind it. Light
// cannot, so the trail was a thing all along: a red cable, say, where it passes before a shadow.
static bool ends_in_paint(Setup p, Cells cells, struct Seed seed, struct Chain chain, Trail trail,
                          int direction) {
  const float slope = trail.strips > 0 ? trail.end_slope : direction * chain.slope * STRIP_LINES;
  for (int away = 1; away <= 2; ++away) {
    const int strip = trail.end_strip + direction * away;
    if (strip < p->first_tile * TILE_STRIPS || strip >= p->end_tile * TILE_STRIPS) break;
    Cells strip_cells = cells + cell_index(p, strip, 0);
    const float step = trail.end_step + slope * away;
    const float4 added = light_on_ridge(p, strip_cells, step, seed.width).rgb;
    const float gained = weigh(added, sixteenths(p->laser_weight));
    const float lost = -weigh(added, sixteenths(p->other_weight));
    const float least = least_paint_share * seed.tint;
    if (lost > max(gained, least + seed.noise) && gained + lost > 2 * least) return true;
  }
  return false;
}

static struct Chain chain_of(Setup p, Cells cells, struct Seed seed, Trail before, Trail after) {
  struct Chain chain = {seed.verdict, 0, 0, 0};
  if (chain.verdict != VERDICT_CHOSEN) return chain;
  const float evidence = before.evidence + evidence_of(p, seed, 0) + after.evidence;
  chain.strips = before.strips + 1 + after.strips;
  chain.slope = gentler(before.slope, after.slope) / STRIP_LINES;
  if (evidence < believed_evidence) {
    chain.verdict = VERDICT_UNSUPPORTED;
  } else if (seed.darkens && (ends_in_paint(p, cells, seed, chain, before, -1) ||
                              ends_in_paint(p, cells, seed, chain, after, 1))) {
    chain.verdict = VERDICT_DARKENS;
  } else {
    chain.score = p->dot ? 1 : evidence;
  }
  return chain;
}

#if WIDE
// A work-item for each seed.
__kernel void link(Setup p, Cells cells, Seeds seeds, __global struct Chain* restrict chains) {
  const int i = get_global_id(0);
  chains[i] = chain_of(p, cells, seeds[i], follow(p, seeds, i, -1), follow(p, seeds, i, 1));
}
#endif
