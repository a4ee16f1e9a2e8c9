// A laser pointer: the one round run of hits that stands out most.

// The centroid of a run, each line counting with the light that it holds.
static Sighting spot_centre(Setup p, Hits hits, Run run, int line, int rank) {
  const float near = hits.steps[hit_index(p, rank, line)];
  Sighting spot = {true, (float2)0, 0, 0, run.highest, run.widest, false};
  float mass = 0;
  float variance = 0;
  for (int each = run.first; each <= run.last; ++each) {
    const int each_rank = continuation(p, hits, each, near, 2 * run.widest);
    if (each_rank < 0) continue;
    const int i = hit_index(p, each_rank, each);
    // The faint rim comes and goes with the noise, so it is given no weight.
    const float weight = max(hits.hits[i].height - 0.2f * run.highest, 0.0f) * hits.hits[i].width;
    spot.place += weight * place_of(p, each - line, hits.steps[i] - near);
    spot.clipped |= hits.hits[i].clipped;
    variance += weight * weight * hits.hits[i].sigma * hits.hits[i].sigma;
    mass += weight;
  }
  spot.place = place_of(p, line, near) + spot.place / mass;
  spot.sigma_px = in_quadrature(sqrt(variance) / mass, p->T[47]);
  spot.found = mass > 0;
  return spot;
}

// One work-item.
__kernel void spot(Setup p, __global const float* restrict steps,
                   __global const struct Hit* restrict all_hits,
                   __global struct Reading* restrict readings) {
  const Hits hits = {steps, all_hits};
  Choice choice = {no_reading(STATUS_NO_LASER), 0, false};
  for (int line = 0; line < p->lines; ++line) {
    for (int rank = 0; rank < LINE_HITS; ++rank) {
      const int i = hit_index(p, rank, line);
      // Each run is taken once, from its first line.
      if (steps[i] == NO_STEP || continuation(p, hits, line - 1, steps[i], all_hits[i].width) >= 0)
        continue;
      const Run run = run_through(p, hits, line, rank);
      const int length = run.last - run.first + 1;
      if (run.first < line || length < 2 || length > 4 * run.widest + 2 * STRIP_LINES) continue;
      if (run.widest < p->width_min_px || run.widest > p->width_max_px) continue;
      Sighting sighting = spot_centre(p, hits, run, line, rank);
      for (int each = run.first; each <= run.last; ++each) {
        const int each_rank = continuation(p, hits, each, steps[i], 2 * run.widest);
        if (each_rank >= 0)
          sighting.score = max(sighting.score, all_hits[hit_index(p, each_rank, each)].score);
      }
      consider(p, &choice, sighting, place_of(p, 0, 1));
    }
  }
  readings[0] = choice.tied ? no_reading(STATUS_AMBIGUOUS) : choice.reading;
}
