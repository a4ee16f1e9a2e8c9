// Decides from the seeds' tracks whether a seed is a second reflection. In a shiny groove each wall
// mirrors the stripe onto the other wall, and that reflection is often brighter than the stripe. It
// is recognised by its shape: it meets the stripe at the bottom of the groove, and its other end
// stops short, while the stripe continues over the rim.

// No track is followed over more links than this, which bounds the time.
enum { MAX_REFLECTION_LINKS = 64 };

// Returns how many steps seed `b` lies beyond seed `a`, when `b` is extrapolated to the line of
// `a`.
static float gap_between(Seeds seeds, Links links, int a, int b) {
  return seeds[b].step + slope_at(seeds, links, b) * (seeds[a].line - seeds[b].line) -
         seeds[a].step;
}

// Returns whether the tracks of two seeds run into each other on this `side`. It follows both
// tracks, always advancing the one that lags.
static bool tracks_converge(Seeds seeds, Links links, int a, int b, int side) {
  const float direction = side == 0 ? -1 : 1;
  // Ridges that come within their widths of each other share one seed, so the tracks end before
  // they touch. They are extrapolated over this many lines.
  enum { EXTRAPOLATED_LINES = 2 * STRIP_LINES };
  for (int hop = 0; hop < 2 * MAX_REFLECTION_LINKS && a >= 0 && b >= 0; ++hop) {
    const float gap = gap_between(seeds, links, a, b);
    const float closing =
        (slope_at(seeds, links, a) - slope_at(seeds, links, b)) * direction * sign(gap);
    const float reach = EXTRAPOLATED_LINES * closing + seeds[a].width + seeds[b].width;
    if (closing >= min_reflection_slope && fabs(gap) < reach) return true;
    if ((seeds[a].line - seeds[b].line) * direction < 0) {
      a = links[a].seed[side];
    } else {
      b = links[b].seed[side];
    }
  }
  return false;
}

// How far a seed's track runs to one side, while the track network takes it for the laser.
typedef struct {
  float lines;        // The distance from the seed that is being judged to the track's end.
  float probability;  // The highest probability along the way.
} TrackExtent;

static TrackExtent track_extent(Seeds seeds, Links links, Tracks tracks, int from, int side,
                                int judged) {
  int at = from;
  float probability = tracks[at].probability;
  for (int hop = 0; hop < MAX_REFLECTION_LINKS; ++hop) {
    const int to = links[at].seed[side];
    if (track_probability(tracks, to) <= min_track_probability) break;
    at = to;
    probability = max(tracks[at].probability, probability);
  }
  return (TrackExtent){fabs(seeds[at].line - seeds[judged].line), probability};
}

// Returns whether seed `own` is a second reflection of seed `rival`: their tracks meet on this
// `side`, and on the other side the rival's track is the longer.
OUTLINED bool is_reflection_of(ParamsPtr p, Seeds seeds, Links links, Tracks tracks, int own,
                               int rival, int side) {
  const float gap = gap_between(seeds, links, own, rival);
  const bool is_calibrated = p->geometry.model != MODEL_NONE;
  // A reflection has travelled further, and so seems to lie farther away. A ridge that a calibrated
  // rig sees as nearer than the stripe may be an obstacle, and is never rejected.
  const bool is_nearer = is_calibrated && gap * p->nearer_step < 0;
  if (is_nearer || fabs(gap) < seeds[own].width || !tracks_converge(seeds, links, own, rival, side))
    return false;
  const TrackExtent stripe = track_extent(seeds, links, tracks, rival, 1 - side, own);
  const TrackExtent reflection = track_extent(seeds, links, tracks, own, 1 - side, own);
  // The stripe's track may break at the rim, and then both tracks end alike. A calibrated rig knows
  // that `own` is the farther one, and rejects it even if it is somewhat longer. Without a
  // calibration, the rival must be clearly longer.
  enum { CALIBRATED_LEAD_STRIPS = -3, UNCALIBRATED_LEAD_STRIPS = 2 };
  const float min_lead_lines =
      (is_calibrated ? CALIBRATED_LEAD_STRIPS : UNCALIBRATED_LEAD_STRIPS) * STRIP_LINES;
  const float min_stripe_probability = 0.5f;  // The rival must be the laser more likely than not.
  return stripe.probability > min_stripe_probability &&
         stripe.lines - reflection.lines > min_lead_lines;
}

// Returns whether seed `own` is a second reflection of any other seed. Near the bottom of the
// groove the reflection hides the stripe from the search. So rivals are sought in the seed's own
// strip, and also in the strip of its linked seed towards the rim.
static bool is_reflection(ParamsPtr p, Seeds seeds, Links links, Tracks tracks, int own) {
  const uint beside = plausible_rivals(tracks, own);
  ROLLED_ON_CPU
  for (int side = 0; side < 2; ++side) {
    const int before = links[own].seed[1 - side];
    // There is a bit for each rival: first those of the own strip, and then those of the other.
    uint rivals = beside | (before < 0 ? 0 : plausible_rivals(tracks, before) << STRIP_SEEDS);
    for (int n = 0; rivals != 0; ++n, rivals >>= 1) {
      const int rival =
          (n < STRIP_SEEDS ? own : before) / STRIP_SEEDS * STRIP_SEEDS + n % STRIP_SEEDS;
      if ((rivals & 1) && is_reflection_of(p, seeds, links, tracks, own, rival, side)) return true;
    }
  }
  return false;
}
