// The locate kernel for a GPU. This file only arranges the work of locate.cl.
#if !WIDE

// Clears the `count` lowest bits that are set.
static int without_lowest_bits(int bits, int count) {
  for (int n = 0; n < count; ++n) bits &= bits - 1;
  return bits;
}

// Few lines need more than their first slot, but a single frame would wait for those few. So if the
// work `is_spread`, a work-group takes one strip, measures all its accepted slots at once, and
// ranks the hits afterwards. Otherwise each work-item takes a line, and measures only the slots
// that it needs, which is the least work for a large batch. Both ways give the same hits.
__kernel void locate(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights, Seeds seeds,
                     SeedDecisions decisions, __global float* hits, TrainingInputsPtr training,
                     int is_spread) {
  __local Hit slot_hits[SEED_SLOTS][STRIP_LINES];
  bytes += bytes_before(p);
  seeds += seeds_before(p);
  decisions += seeds_before(p);
  hits += hit_values_before(p);
  warm_cache(weights + LINE_FIRST_LAYER, (SMOOTHING_LAYER - LINE_FIRST_LAYER) * sizeof *weights);

  const ShotPixels shot = {bytes, dark};
  const int lane = get_local_id(0) % STRIP_LINES;
  const int line = is_spread ? first_line_of_group() + lane : first_own_line();
  const int items_per_line = is_spread ? get_local_size(0) / STRIP_LINES : 1;
  const int index_in_line = is_spread ? get_local_id(0) / STRIP_LINES : 0;
  const int accepted = has_hit_storage(p, line) ? accepted_slots(p, decisions, line) : 0;
  Ranking ranking = {NO_HIT, NO_HIT};
  for (int slots = without_lowest_bits(accepted, index_in_line); slots != 0;
       slots = without_lowest_bits(slots, items_per_line)) {
    const int slot = lowest_bit(slots);
    if (!lacks_hit(p, seeds, decisions, &ranking, line, slot)) continue;
    const Hit found = hit_for_slot(p, weights, shot, seeds, decisions, line, slot, training);
    if (is_spread) {
      slot_hits[slot][lane] = found;
    } else {
      rank_new_hit(p, &ranking, found, seeds[seed_in_slot(line, slot)].width, true);
    }
  }
  local_barrier();
  if (index_in_line > 0 || !has_hit_storage(p, line)) return;
  for (int slots = is_spread ? accepted : 0; slots != 0; slots &= slots - 1) {
    const int slot = lowest_bit(slots);
    if (lacks_hit(p, seeds, decisions, &ranking, line, slot))
      rank_new_hit(p, &ranking, slot_hits[slot][lane], seeds[seed_in_slot(line, slot)].width, true);
  }
  store_ranking(p, line, ranking, hits);
}

#endif
