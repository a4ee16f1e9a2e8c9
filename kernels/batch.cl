// One launch of a kernel can work on a batch of frames that share their layout and parameters. The
// grid's third dimension is the frame, and each buffer holds the frames' values one frame after
// another. These functions say how many of a buffer's elements belong to the frames before the
// work-item's own. A kernel first moves its pointers by that much, and then sees a single frame.
//
// A frame that has a dark frame, or is inspected, is alone in its batch.

static int frame_in_batch(void) { return get_global_id(2); }

static size_t bytes_before(ParamsPtr p) { return (size_t)frame_in_batch() * p->pixels.size_bytes; }
static int strips_before(ParamsPtr p) { return frame_in_batch() * p->strips; }
static int cells_before(ParamsPtr p) { return strips_before(p) * p->steps; }
static int band_values_before(ParamsPtr p) { return strips_before(p) * p->bands * BAND_VALUES; }
// Links, tracks and decisions are counted like seeds.
static int seeds_before(ParamsPtr p) { return strips_before(p) * STRIP_SEEDS; }
static int strip_sums_before(ParamsPtr p) { return strips_before(p) * STRIP_SUMS; }

static int hit_values_before(ParamsPtr p) {
  return frame_in_batch() * (p->strips * STRIP_LINES + 2 * HIT_MARGIN) * LINE_HITS * HIT_FIELDS;
}

static int points_before(ParamsPtr p) {
  return frame_in_batch() * p->scan_lines * (p->reports_runner_up ? 2 : 1);
}
