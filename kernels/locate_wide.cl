// The locate kernel for a CPU. This file only arranges the work of locate.cl.
#if WIDE

// Each work-item takes one strip, with a lane for each line. A seed is measured only if some line
// has no hit on its stripe yet.
__kernel void locate(ParamsPtr p, Bytes bytes, Bytes dark, Weights weights, Seeds seeds,
                     SeedDecisions decisions, __global float* restrict hits,
                     TrainingInputsPtr training) {
  bytes += bytes_before(p);
  seeds += seeds_before(p);
  decisions += seeds_before(p);
  hits += hit_values_before(p);

  const ShotPixels shot = {bytes, dark};
  const int line = first_line_of_group();
  Ranking ranking = {NO_HIT, NO_HIT};
  for (int slots = accepted_slots(p, decisions, line); slots != 0; slots &= slots - 1) {
    const int slot = lowest_bit(slots);
    const Mask wanted = lacks_hit(p, seeds, decisions, &ranking, line, slot);
    if (!ANY_LANE(wanted)) continue;
    rank_new_hit(p, &ranking,
                 hit_for_slot(p, weights, shot, seeds, decisions, line, slot, training),
                 seeds[seed_in_slot(line, slot)].width, wanted);
  }
  store_ranking(p, line, ranking, hits);
}

#endif
