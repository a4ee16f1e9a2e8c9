// The locate kernel for a GPU. This file only arranges the work of locate.cl.
#if !WIDE

// Each work-group takes one strip. It measures all accepted seeds in parallel, since it would
// otherwise wait for the line that needs the most, and then ranks their hits.
__kernel void locate(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights, Seeds seeds,
                     SeedDecisions decisions, __global float* restrict hits,
                     TrainingInputsPtr training) {
  __local Hit slot_hits[SEED_SLOTS][STRIP_LINES];
  bytes += bytes_before(p);
  seeds += seeds_before(p);
  decisions += seeds_before(p);
  hits += hit_values_before(p);

  const ShotPixels shot = {bytes, dark};
  const int item = get_local_id(0);
  const int line = first_line_of_group() + item % STRIP_LINES;
  int slots = accepted_slots(p, decisions, line);
  // Each run of STRIP_LINES work-items measures the nth accepted slot, with a work-item for each
  // line.
  for (int n = item / STRIP_LINES; n < popcount(slots); n += get_local_size(0) / STRIP_LINES) {
    int remaining = slots;
    for (int i = 0; i < n; ++i) remaining &= remaining - 1;
    const int slot = lowest_bit(remaining);
    slot_hits[slot][item % STRIP_LINES] =
        hit_for_slot(p, weights, shot, seeds, decisions, line, slot, training);
  }
  local_barrier();
  if (item >= STRIP_LINES) return;
  Ranking ranking = {NO_HIT, NO_HIT};
  for (; slots != 0; slots &= slots - 1) {
    const int slot = lowest_bit(slots);
    if (lacks_hit(p, seeds, decisions, &ranking, line, slot))
      rank_new_hit(p, &ranking, slot_hits[slot][item], seeds[seed_in_slot(line, slot)].width, true);
  }
  store_ranking(p, line, ranking, hits);
}

#endif
