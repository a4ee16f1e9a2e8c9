// Finds the centre of each accepted stripe on every line. The seeds and their decisions go in,
// measure_line.cl measures the stripe that each of them predicts, and each line's best two hits
// come out. docs/detector.md defines the terms.

typedef __global const struct SeedDecision* restrict SeedDecisions;

// A stripe may end a line or two into a strip, which is too little to make a seed there. So a line
// tries the seeds of its own strip, then those of the next strip, then those of the previous one. A
// slot is an index in that order.
enum { SLOT_STRIPS = 3, SEED_SLOTS = SLOT_STRIPS * STRIP_SEEDS };

// Returns the index of the seed in one of a line's slots. At the frame's edge it may be out of
// range.
static int seed_in_slot(int line, int slot) {
  return line / STRIP_LINES * STRIP_SEEDS + slot - (slot >= 2 * STRIP_SEEDS ? SEED_SLOTS : 0);
}

// Returns a bit mask of the line's slots whose seeds are accepted.
INLINE int accepted_slots(ParamsPtr p, SeedDecisions decisions, int line) {
  int slots = 0;
#pragma unroll
  for (int first = 0; first < SEED_SLOTS; first += STRIP_SEEDS) {
    const int i = seed_in_slot(line, first);
    const int within = min(max(i, 0), (p->strips - 1) * STRIP_SEEDS);
    int accepted = 0;
#pragma unroll
    for (int n = 0; n < STRIP_SEEDS; ++n)
      accepted |= (decisions[within + n].verdict == VERDICT_CHOSEN) << n;
    slots |= (line >= 0 & i == within ? accepted : 0) << first;
  }
  return slots;
}

INLINE LineFloats expected_step(Seeds seeds, SeedDecisions decisions, int i, LineInts lines) {
  return seeds[i].step + decisions[i].slope * (TO_LINE_FLOATS(lines) - seeds[i].line);
}

// Returns the hits that the seed in one slot gives on the lanes that start at `line`.
OUTLINED Hit hit_for_slot(ParamsPtr p, Weights weights, ShotPixels shot, Seeds seeds,
                          SeedDecisions decisions, int line, int slot, TrainingInputsPtr training) {
  const int i = seed_in_slot(line, slot);
  const LineInts lines = line + LANE_INDICES;
  const LineInts continues = lines % STRIP_LINES < STRIP_LINES / 2
                                 ? (LineInts)decisions[i].continues[0]
                                 : (LineInts)decisions[i].continues[1];
  const SeedPrior prior = {seeds + i, expected_step(seeds, decisions, i, lines), decisions[i].slope,
                           TO_LINE_FLOATS(continues), slot >= STRIP_SEEDS};
  __global float* training_inputs =
      training && line < p->lines ? training[line / STRIP_LINES].line[slot][0] + line % STRIP_LINES
                                  : 0;
  Hit found = measure_hits(p, weights, shot, lines, prior, training_inputs);
  found.probability = decisions[i].probability;
  found.score *= found.probability;
  found.slope = decisions[i].slope;
  return found;
}

// Returns the first line of a work-group's strip, where each work-group of `locate` takes one
// strip. The first three and the last three groups take the hit buffer's margins.
static int first_line_of_group(void) { return (int)get_group_id(0) * STRIP_LINES - HIT_MARGIN; }

// Returns the lanes, of those that start at `line`, that lie in the region of interest and have no
// hit yet on the stripe of the seed in `slot`.
INLINE Mask lacks_hit(ParamsPtr p, Seeds seeds, SeedDecisions decisions, const Ranking* ranking,
                      int line, int slot) {
  const int i = seed_in_slot(line, slot);
  const LineInts lines = line + LANE_INDICES;
  return lines >= (p->by_rows ? p->roi.y0 : p->roi.x0) &&
         lines <= (p->by_rows ? p->roi.y1 : p->roi.x1) &&
         !matches_ranked_hit(ranking, expected_step(seeds, decisions, i, lines), seeds[i].width);
}

// Ranks the hits that a seed of this `width` has given, in the `wanted` lanes where they are new.
INLINE void rank_new_hit(ParamsPtr p, Ranking* ranking, Hit found, float width, Mask wanted) {
  insert_hit(p, ranking, found,
             wanted && found.step != NO_STEP && !matches_ranked_hit(ranking, found.step, width));
}
