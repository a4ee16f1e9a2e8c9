// The layers of the seed, track and frame networks for a GPU, where a team's work-items divide the
// units among them.
//
// A work-group takes one strip. For a single frame it has a team for each of the strip's seeds,
// which gives the shortest wait. Most strips have one seed, so in a large batch it has only one
// team, and the GPU holds four times as many strips at once. The arithmetic is the same either way.
#if !WIDE

static int team_in_group(void) { return get_local_id(0) / TEAM_ITEMS; }
static bool has_team_for_each_seed(void) { return get_local_size(0) > TEAM_ITEMS; }

// These loop over the indices below `count`, dividing them among a work-group's items, and over the
// ranks of a strip's seeds, dividing them among its teams.
#define FOR_GROUP(i, count) for (int i = get_local_id(0); i < (count); i += get_local_size(0))
#define FOR_TEAMS(rank) \
  for (int rank = team_in_group(); rank < STRIP_SEEDS; rank += get_local_size(0) / TEAM_ITEMS)

// Computes a fully connected layer of rectified linear units. `batch` is always 1. Every work-item
// must make the call because of the barriers; a team without a seed passes `idle`.
INLINE void relu_layer(Weights weights, Values in, int inputs, Values out, int units, int batch,
                       bool idle) {
  local_barrier();
  if (units >= 2 * TEAM_ITEMS) {
    for (int pair = index_in_team(); pair < units / 2 && !idle; pair += TEAM_ITEMS) {
      __global const float2* w = (__global const float2*)weights + pair;
      float2 even = w[inputs * units / 2];
      float2 odd = 0;
#pragma unroll 8
      for (int i = 0; i < inputs; i += 2) {
        even += in[i] * w[i * units / 2];
        odd += in[i + 1] * w[(i + 1) * units / 2];
      }
      vstore2(max(even + odd, 0.0f), pair, out);
    }
  } else {
    for (int unit = index_in_team(); unit < units && !idle; unit += TEAM_ITEMS) {
      float even = weights[inputs * units + unit];
      float odd = 0;
#pragma unroll 16
      for (int i = 0; i < inputs; i += 2) {
        even += in[i] * weights[i * units + unit];
        odd += in[i + 1] * weights[(i + 1) * units + unit];
      }
      out[unit] = max(even + odd, 0.0f);
    }
  }
  local_barrier();
}

#endif
