// The model's stages for a GPU: a work-group for each strip, and in it a team for each seed. They
// run the same functions as the CPU's kernels.
#if !WIDE

#define GROUP_SAMPLES (STRIP_GROUP_ITEMS * BAND_STEPS + 2 * HALO_STEPS)

// Searches a band for each work-item of a group. They first make the pairs together, one scale
// after the other, in 2 * GROUP_SAMPLES values of `light` and of `tint`.
static void search_together(Setup p, int strip, int first_band, Cells cells, __local short* light,
                            __local short* tint, __global short* bands, __global short* responses) {
  const int item = get_local_id(0);
  const int band = first_band + item;
  const int samples =
      min((int)STRIP_GROUP_ITEMS, p->bands - first_band) * BAND_STEPS + 2 * HALO_STEPS;
  const int origin = p->first_step + first_band * BAND_STEPS - HALO_STEPS;
  Cells strip_cells = cells + cell_index(p, strip, 0);
#pragma unroll 4
  for (int i = item; i < samples - 1; i += STRIP_GROUP_ITEMS) {
    const Sample here = sample_at(p, strip_cells, origin + i);
    const Sample next = sample_at(p, strip_cells, origin + i + 1);
    light[i] = here.light + next.light;
    tint[i] = here.tint + next.tint;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (band < p->bands)
    sum_up_band(p, light, tint, HALO_STEPS + item * BAND_STEPS, strip, band, bands);
  short finer = 0;
#pragma unroll
  for (int scale = 0; scale < SCALES; ++scale) {
    const int first = (HALO_STEPS + item * BAND_STEPS) >> scale;
    if (band < p->bands) {
      const short peak = band_peak(light, tint, first, scale, white_shift_of(p));
      if (scale % 2 == 1) bands[band_index(p, scale / 2, band, strip)] = greater(finer, peak);
      finer = peak;
      if (responses) keep_responses(p, light, tint, first, scale, strip, band, responses);
    }
    const int coarser = GROUP_SAMPLES >> scale;
    for (int i = item; scale + 1 < SCALES && i < (samples >> (scale + 1)) - 1;
         i += STRIP_GROUP_ITEMS) {
      light[coarser + i] = coarser_pair(light, i);
      tint[coarser + i] = coarser_pair(tint, i);
    }
    light += coarser;
    tint += coarser;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

typedef struct {
  int keys[PEAK_CLASSES][MOST_STEPS / BAND_STEPS];
  short peaks[PEAK_CLASSES][MOST_STEPS / BAND_STEPS + 2];  // From the band before the first.
} Picking;

// What a work-group keeps, in one phase after the other.
typedef union {
  struct {
    short light[2 * GROUP_SAMPLES];
    short tint[2 * GROUP_SAMPLES];
  } search;
  Picking picking;
  Patch patches[STRIP_SEEDS];
} Work;

// A team for each class of peaks, and one for the ambience. A key's rank is the number of greater
// ones in its class.
static void pick_peaks(Setup p, BandValues bands, struct Stretch stretch, int strip,
                       __local Picking* work, __local int* keys,
                       __global struct Ambience* ambience) {
  const int kind = get_local_id(0) / TEAM_ITEMS;
  const int count = kind < PEAK_CLASSES ? p->bands : 0;
  if (get_local_id(0) < STRIP_PEAKS) keys[get_local_id(0)] = 0;
  if (kind == PEAK_CLASSES && leads_team()) {
    const Ambiences own = ambiences_of(p, bands, strip);
    *ambience = (struct Ambience){own.light, own.brightest, own.tint, own.most_tint, own.roughness};
  }
  __local short* peaks = work->peaks[kind % PEAK_CLASSES] + 1;
  for (int band = place_in_team() - 1; count > 0 && band <= count; band += TEAM_ITEMS)
    peaks[band] = class_peak(p, bands, kind, band, strip);
  meet();
  FOR_LANES(band, count) {
    const Triple near = {peaks[band - 1], peaks[band], peaks[band + 1]};
    work->keys[kind][band] = key_of(p, kind, band, near, stretch.first, stretch.last);
  }
  meet();
  FOR_LANES(band, count) {
    const int key = work->keys[kind][band];
    if (key == 0) continue;
    int rank = 0;
#pragma unroll 8
    for (int other = 0; other < count; ++other) rank += work->keys[kind][other] > key;
    if (rank < class_peaks(kind)) keys[first_class_peak(kind) + rank] = key;
  }
}

__kernel void describe(Setup p, Bytes bytes, Bytes dark, Weights weights,
                       __global const struct Stretch* restrict stretches, Cells cells,
                       __global short* bands, __global short* responses,
                       __global struct Ambience* ambiences, __global struct Seed* restrict seeds,
                       Examples examples) {
  __local int keys[STRIP_PEAKS];
  __local float logits[STRIP_GROUP_ITEMS];
  __local Work work;
  __local Peak best[STRIP_SEEDS];
  __local float scratch[STRIP_SEEDS][SCRATCH_VALUES];
  const int strip = p->first_tile * TILE_STRIPS + get_group_id(0);
  const int item = get_local_id(0);
  for (int band = 0; band < p->bands; band += STRIP_GROUP_ITEMS)
    search_together(p, strip, band, cells, work.search.light, work.search.tint, bands, responses);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  pick_peaks(p, bands, stretches[strip], strip, &work.picking, keys, ambiences + strip);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  Examples example = examples ? examples + strip : 0;
  const int unit = item / STRIP_PEAKS * SCREEN_SHARE;
  const int key = keys[item % STRIP_PEAKS];
  logits[item] = key == 0 && !example
                     ? -INFINITY
                     : screen(p, weights, cells + cell_index(p, strip, 0), key, item % STRIP_PEAKS,
                              ambiences[strip].roughness, unit, unit + SCREEN_SHARE, example);
  meet();
  if (item < STRIP_PEAKS) {
    for (int other = item + STRIP_PEAKS; other < STRIP_GROUP_ITEMS; other += STRIP_PEAKS)
      logits[item] += logits[other];
  }
  meet();
  if (item == 0) {
    float left[STRIP_PEAKS];
    vstore16(vload16(0, logits), 0, left);
    Peaks found[STRIP_SEEDS];
    best_peaks(p, keys, left, found);
    for (int n = 0; n < STRIP_SEEDS; ++n)
      best[n] =
          (Peak){found[n].step, found[n].scale, found[n].logit, found[n].lead, found[n].crowd};
  }
  meet();
  const int team = item / TEAM_ITEMS;
  const bool made =
      make_seed(p, (Picture){bytes, dark}, cells, bands, strip, ambiences[strip], stretches[strip],
                team, best[team], work.patches + team, scratch[team], seeds, example);
  encode_seeds(weights, scratch[team], 1, !made);
  if (made && leads_team())
    copy_inputs(scratch[team], CODE_UNITS, seeds[strip * STRIP_SEEDS + team].code);
}

__kernel void track(Setup p, Weights weights, __global const struct Stretch* restrict stretches,
                    __global const struct Ambience* restrict ambiences, Seeds seeds, Links links,
                    __global struct Track* tracks, __global float* restrict sums,
                    Examples examples) {
  __local float scratch[STRIP_SEEDS][SCRATCH_VALUES];
  __local Trail trails[STRIP_SEEDS][2];
  const int strip = get_group_id(0);
  const int team = get_local_id(0) / TEAM_ITEMS;
  encode_track(p, weights, seeds, links, strip * STRIP_SEEDS + team, trails[team], scratch[team],
               tracks, examples);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    sum_up_strip(p, stretches[strip], ambiences[strip], seeds, tracks, strip, sums);
}

__kernel void judge(Setup p, Weights weights, Seeds seeds, Links links, Tracks tracks,
                    __global const float* restrict sums, __global struct Belief* restrict beliefs) {
  __local float frame[STRIP_SUMS];
  __local float probabilities[STRIP_SEEDS];
  __local float scratch[STRIP_SEEDS][SCRATCH_VALUES];
  const int item = get_local_id(0);
  if (item < STRIP_SUMS) {
    float sum = 0;
#pragma unroll 48
    for (int strip = 0; strip < p->strips; ++strip) sum += sums[strip * STRIP_SUMS + item];
    frame[item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int team = item / TEAM_ITEMS;
  const int i = get_group_id(0) * STRIP_SEEDS + team;
  judge_seed(p, weights, seeds, links, tracks, sums, frame, i, scratch[team], probabilities);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (leads_team()) beliefs[i] = belief_in(p, seeds, links, tracks, i, probabilities);
}

#endif
