// Follows each seed along the stripe and adds up the evidence on the way. A faint stripe is
// believed for its length and a short one for its strength; clutter has neither.

typedef __global const struct Seed* restrict Seeds;

typedef struct {
  float evidence;
  float slope;  // Of the first link, in steps per strip; NAN without one.
  int strips;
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

static Trail follow(Setup p, Seeds seeds, int strip, struct Seed from, int direction) {
  Trail trail = {0, NAN, 0};
  float step = from.step;
  float width = from.width;
  float slope = 0;
  int gap = 1;
  for (int away = 1; away <= CHAIN_REACH && gap <= 2; ++away) {
    // Farther strips would change nothing: the chain is believed, and too long for a spot.
    if (trail.evidence >= ample_evidence && (trail.strips - 3) * STRIP_LINES >= 3 * from.width)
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
      const float miss = fabs(seeds[i].step - step - slope * gap);
      const bool alike = (seeds[i].width < 2 * width + 1) & (width < 2 * seeds[i].width + 1);
      const bool better = (seeds[i].verdict == VERDICT_CHOSEN) & alike & (miss < least);
      least = better ? miss : least;
      match = better ? i : match;
    }
    if (match < 0) {
      ++gap;
      continue;
    }
    const float last_slope = slope;
    slope = (seeds[match].step - step) / gap;
    if (trail.strips == 0) trail.slope = direction * slope;
    step = seeds[match].step;
    width = seeds[match].width;
    trail.evidence = min(trail.evidence + evidence_of(p, seeds[match], gentler(slope, last_slope)),
                         ample_evidence);
    ++trail.strips;
    gap = 1;
  }
  return trail;
}

static struct Chain chain_of(Setup p, Seeds seeds, int i) {
  struct Chain chain = {0, 0, 0};
  if (seeds[i].verdict != VERDICT_CHOSEN) return chain;
  const struct Seed seed = seeds[i];
  const Trail before = follow(p, seeds, i / STRIP_SEEDS, seed, -1);
  const Trail after = follow(p, seeds, i / STRIP_SEEDS, seed, 1);
  const float evidence = before.evidence + evidence_of(p, seed, 0) + after.evidence;
  chain.strips = before.strips + 1 + after.strips;
  chain.slope = gentler(before.slope, after.slope) / STRIP_LINES;
  if (evidence >= believed_evidence) chain.score = p->dot ? 1 : evidence;
  return chain;
}

// For a CPU: a work-item for each seed.
__kernel void link(Setup p, Seeds seeds, __global struct Chain* restrict chains) {
  chains[get_global_id(0)] = chain_of(p, seeds, get_global_id(0));
}
