// The layers of the seed, track and frame networks for a GPU, where a team's work-items divide the
// units among them.
#if !WIDE

// Computes a fully connected layer of rectified linear units. `batch` is always 1. Every work-item
// must make the call because of the barriers; a team without a seed passes `idle`.
INLINE void relu_layer(Weights weights, Values in, int inputs, Values out, int units, int batch,
                       bool idle) {
  local_barrier();
  for (int unit = index_in_team(); unit < units && !idle; unit += TEAM_ITEMS) {
    float even = weights[inputs * units + unit];
    float odd = 0;
#pragma unroll 24
    for (int i = 0; i < inputs; i += 2) {
      even += in[i] * weights[i * units + unit];
      odd += in[i + 1] * weights[(i + 1) * units + unit];
    }
    out[unit] = max(even + odd, 0.0f);
  }
  local_barrier();
}

#endif
