// The track network, the third of the four. It takes the embeddings along a seed's links and gives
// the seed a probability, so that a faint stripe can pass for being long and even. The user's
// colour gate and width limits are applied here too; docs/detector.md defines the terms.

// A summary of the track on one side of a seed.
typedef struct {
  float16 next;  // The first block of the next seed's embedding.
  float16 near;  // The sum of that block over NEAR_HOPS links.
  float16 far;   // The sum of that block over TRACK_HOPS links.
  // Inputs on the track's shape: its length (twice), the first and the mean misfit, the mean change
  // in height and in slope, the strips skipped, and whether it reaches the frame's edge.
  float8 shape;
  float2 end;    // The last seed's line and step.
  float4 added;  // The sum of the added light of the near seeds that show a colour.
} TrackSide;

// Returns the slope from seed `from` to its linked seed `to`, in steps per line.
INLINE float slope_of_link(Seeds seeds, uint from, uint to) {
  const int strips = (int)(to / STRIP_SEEDS) - (int)(from / STRIP_SEEDS);
  return (seeds[to].step - seeds[from].step) / (strips * STRIP_LINES);
}

INLINE float height_change(Seeds seeds, int from, int to) {
  return fabs(seeds[to].height - seeds[from].height) / (seeds[to].height + seeds[from].height);
}

INLINE float bend_between(float slope, float next_slope) {
  return min(fabs(next_slope - slope), 1.0f);
}

// Returns the light that a seed adds, or 0 if it shows no colour.
INLINE float4 visible_colour(__global const struct Seed* seed) {
  return seed->washed_out ? 0 : (float4)(vload3(0, seed->added), 0);
}

// The links that have been followed to one side of a seed.
typedef struct {
  int hops;
  int end;  // The seed that they reached.
  float first_misfit;
  float misfits;  // This and the next two are sums over the links.
  float height_changes;
  float bends;
} Walk;

// Sets the `shape` and the `end` of one side of seed `from`.
INLINE void set_track_shape(ParamsPtr p, Seeds seeds, int from, int side, Walk walk,
                            TrackSide* summary) {
  const int strip = walk.end / STRIP_SEEDS;
  const int strips = abs(strip - from / STRIP_SEEDS);
  const int last_strip = (p->lines - 1) / STRIP_LINES;
  const float per_hop = 1.0f / max(walk.hops, 1);
  summary->end = (float2)(seeds[walk.end].line, seeds[walk.end].step);
  summary->shape =
      (float8)(2.0f * walk.hops / TRACK_HOPS, SOFT_LIMIT_3((float)walk.hops, track_knee_links),
               2 * walk.first_misfit, misfit_factor * walk.misfits * per_hop,
               height_change_factor * walk.height_changes * per_hop,
               bend_factor * walk.bends * per_hop, 2 * (strips - walk.hops) * per_hop,
               strip == (side == 0 ? 0 : last_strip));
}

// What apply_gate() needs to know about a seed's track.
typedef struct {
  float4 added;  // The added light, summed over the near seeds on both sides.
  bool is_blob;
} TrackGateInputs;

// Returns whether a track is too short for its width to be a stripe. A lamp, for example, can look
// like a wide stripe in every strip that it covers. A track that reaches the frame's edge may
// continue beyond it, and is never a blob.
INLINE bool is_blob(float width, TrackSide a, TrackSide b) {
  const bool leaves_frame = a.shape.s7 + b.shape.s7 > 0;
  const float2 extent = b.end - a.end + (float2)(STRIP_LINES, 0);
  // `width` is measured along a line, so the thickness across the track is width * extent.x /
  // length. Both sides of the comparison are multiplied by the length.
  return width > blob_min_width_px && !leaves_frame &&
         extent.x * extent.x + extent.y * extent.y < min_elongation * width * extent.x;
}

INLINE TrackGateInputs gate_inputs(ParamsPtr p, __global const struct Seed* seed, TrackSide a,
                                   TrackSide b) {
  return p->dot ? (TrackGateInputs){(float4)0}
                : (TrackGateInputs){a.added + b.added, is_blob(seed->width, a, b)};
}

// Writes the track network's inputs for a seed. It does not matter which side is which, so the
// network sees the minimum and the maximum of the two sides.
INLINE void describe_track(__global const struct Seed* seed, TrackSide a, TrackSide b,
                           Values inputs) {
  STORE_BLOCK(SHARED, LOAD_BLOCK(__global, 0, seed->embedding), 0, inputs);
  STORE_BLOCK(SHARED, LOAD_BLOCK(__global, 1, seed->embedding), 1, inputs);
  STORE_BLOCK(SHARED, min(a.next, b.next), 2, inputs);
  STORE_BLOCK(SHARED, max(a.next, b.next), 3, inputs);
  STORE_BLOCK(SHARED, min(a.near, b.near) * (1.0f / NEAR_HOPS), 4, inputs);
  STORE_BLOCK(SHARED, max(a.near, b.near) * (1.0f / NEAR_HOPS), 5, inputs);
  STORE_BLOCK(SHARED, min(a.far, b.far) * (1.0f / TRACK_HOPS), 6, inputs);
  STORE_BLOCK(SHARED, max(a.far, b.far) * (1.0f / TRACK_HOPS), 7, inputs);
  STORE_BLOCK(SHARED, (float16)(min(a.shape, b.shape), max(a.shape, b.shape)), 8, inputs);
}

// Converts the light that a ridge adds to HLS. Where the laser channel has no room to rise, the
// laser shows as a fall in the other channels. Such a colour is lifted until it is positive, which
// keeps its hue.
static Hls colour_of_added(float4 added) {
  const float highest = max(added.x, max(added.y, added.z));
  const float lowest = min(added.x, min(added.y, added.z));
  return to_hls(max(highest < -lowest ? added - lowest : added, 0.0f), 0);
}

// Tests a seed against the user's limits on colour and width, rejects blobs, and writes the verdict
// and the colour to `track`. One strip's colour is noisy, so the hue and the saturation are
// averaged along the track.
static void apply_gate(ParamsPtr p, __global const struct Seed* seed, TrackGateInputs context,
                       __global struct Track* track) {
  const float4 own = (float4)(vload3(0, seed->added), 0);
  Hls hls = colour_of_added(own);
  const Hls averaged = colour_of_added((own + context.added) / (2 * NEAR_HOPS + 1));
  if (!seed->washed_out) hls = (Hls){averaged.hue_deg, hls.lightness, averaged.saturation};
  track->hue_deg = hls.hue_deg;
  track->lightness = hls.lightness;
  track->saturation = hls.saturation;
  // A seed's width is rough, so the limits are widened here. smooth.cl applies them exactly to each
  // hit.
  const float min_width_margin = 0.75f;
  const float max_width_margin = 1.25f;
  const bool fits = seed->averaged_width >= p->width_min_px * min_width_margin &&
                    seed->width <= max_width_margin * p->width_max_px + STRIP_LINES;
  const int verdict = !fits              ? VERDICT_WRONG_WIDTH
                      : seed->washed_out ? lightness_verdict(p, hls)
                                         : gate_verdict(p, hls);
  track->verdict = verdict != VERDICT_CHOSEN ? verdict
                   : context.is_blob         ? VERDICT_UNSUPPORTED
                                             : seed->verdict;
}

// Only the inspector and training need the probability of a seed that the gate has rejected. For
// any other caller it is 0.
INLINE bool needs_probability(__global const struct Track* track, TrainingInputsPtr training) {
  return track->verdict == VERDICT_CHOSEN || training;
}
