// In a shiny groove each flank mirrors the stripe onto the other. That second reflection is often
// brighter than the stripe. It starts at the bottom of the groove, where it meets the stripe, and
// ends in mid-air, while the stripe goes on over the rim.

// No track is followed over more links than this.
enum { MOST_REFLECTION_LINKS = 64 };

// How many steps seed `b` lies beyond seed `a`, when it is carried on to that one's line.
static float gap_between(Seeds seeds, Links links, int a, int b) {
  return seeds[b].step + slope_at(seeds, links, b) * (seeds[a].line - seeds[b].line) -
         seeds[a].step;
}

// Whether the tracks of two seeds run into each other on this `side` of them.
static bool tracks_meet(Seeds seeds, Links links, int a, int b, int side) {
  const float direction = side == 0 ? -1 : 1;
  for (int hop = 0; hop < 2 * MOST_REFLECTION_LINKS && a >= 0 && b >= 0; ++hop) {
    const float gap = gap_between(seeds, links, a, b);
    const float closing =
        (slope_at(seeds, links, a) - slope_at(seeds, links, b)) * direction * sign(gap);
    // Where they come within their widths of each other, there is only one seed for both.
    const float reach = 2 * STRIP_LINES * closing + seeds[a].width + seeds[b].width;
    if (closing >= least_reflection_slant && fabs(gap) < reach) return true;
    if ((seeds[a].line - seeds[b].line) * direction < 0) {
      a = links[a].seed[side];
    } else {
      b = links[b].seed[side];
    }
  }
  return false;
}

// A seed's track to one side, as far as the track network takes it for a laser.
typedef struct {
  float lines;        // From the seed that is being judged.
  float probability;  // The highest along it.
} Arm;

static Arm arm_from(Seeds seeds, Links links, Tracks tracks, int from, int side, int judged) {
  int at = from;
  float probability = tracks[at].probability;
  for (int hop = 0; hop < MOST_REFLECTION_LINKS; ++hop) {
    const int to = links[at].seed[side];
    if (linked_probability(tracks, to) <= least_track_probability) break;
    at = to;
    probability = max(tracks[at].probability, probability);
  }
  return (Arm){fabs(seeds[at].line - seeds[judged].line), probability};
}

// Whether seed `own` is a second reflection of `rival`, which it would meet on this `side`.
static bool is_reflection_of(Setup p, Seeds seeds, Links links, Tracks tracks, int own, int rival,
                             int side) {
  const float gap = gap_between(seeds, links, own, rival);
  const bool is_calibrated = p->geometry.model != MODEL_NONE;
  // A reflection has come the longer way, and so seems to lie farther off. What a calibrated rig
  // sees as nearer than the stripe may be an obstacle, and is never left out.
  const bool is_nearer = is_calibrated && gap * p->nearer_step < 0;
  if (is_nearer || fabs(gap) < seeds[own].width || !tracks_meet(seeds, links, own, rival, side))
    return false;
  const Arm stripe = arm_from(seeds, links, tracks, rival, 1 - side, own);
  const Arm reflection = arm_from(seeds, links, tracks, own, 1 - side, own);
  // The stripe's track may break at the rim. Then both end alike, and only a calibrated rig can
  // tell.
  const float least_lead = (is_calibrated ? -3 : 2) * STRIP_LINES;
  return stripe.probability > 0.5f && stripe.lines - reflection.lines > least_lead;
}

// Near the bottom of the groove the reflection hides the stripe from the search. So the stripe's
// seed may be in the strip before, as seen from the rim.
static bool is_reflection(Setup p, Seeds seeds, Links links, Tracks tracks, int own) {
  for (int side = 0; side < 2; ++side) {
    const int before = links[own].seed[1 - side];
    for (int n = 0; n < (before < 0 ? 1 : 2) * STRIP_SEEDS; ++n) {
      const int rival =
          (n < STRIP_SEEDS ? own : before) / STRIP_SEEDS * STRIP_SEEDS + n % STRIP_SEEDS;
      if (rival != own && rival != before &&
          linked_probability(tracks, rival) > least_track_probability &&
          is_reflection_of(p, seeds, links, tracks, own, rival, side))
        return true;
    }
  }
  return false;
}
