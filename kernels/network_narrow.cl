// The layers of the seed, track and frame networks for a GPU, where a team's work-items divide the
// units among them.
//
// A team is a whole work-group, and takes up to TEAM_SEEDS seeds. What is one number for each seed
// is computed with a work-item for each seed. Rows of samples and the networks are computed by all
// work-items together, for one seed after another. In a launch of few strips, such as one frame,
// each team gets one seed, which gives the shortest wait. In a larger launch it gets TEAM_SEEDS, so
// that fewer work-items are idle. The arithmetic is the same either way.
#if !WIDE

// Loops over the indices below `count`, dividing them among a work-group's items. Unlike FOR_LANES,
// this also suits the search's work-groups, which may be larger than a team.
#define FOR_GROUP(i, count) for (int i = get_local_id(0); i < (count); i += get_local_size(0))

// The scratch memory of a team's seeds. It is aligned so that four values can be loaded at once.
#define DECLARE_SCRATCH(name, seeds) \
  __local float name[seeds][SCRATCH_VALUES] __attribute__((aligned(16)))
typedef __local float (*Scratch)[SCRATCH_VALUES];

// Computes a fully connected layer of rectified linear units for `seeds` seeds, which is a
// constant. The layer's inputs start at index `in` of each seed's scratch memory, and its outputs
// at `out`.
INLINE void relu_layer(Weights weights, Scratch scratch, int seeds, int in, int inputs, int out,
                       int units) {
#define FOR_SEEDS(n) _Pragma("unroll") for (int n = 0; n < TEAM_SEEDS; ++n) if (n < seeds)
  local_barrier();
  FOR_LANES(pair, units / 2) {
    __global const float2* w = (__global const float2*)weights + pair;
    float2 sums[TEAM_SEEDS];
    FOR_SEEDS(n) sums[n] = w[inputs * units / 2];
    // The weights of many inputs are loaded together, so that their latencies overlap. `inputs` is
    // a multiple of BLOCK, so for a single seed the last round may have one block instead of two.
    const int at_once = seeds == 1 ? 2 * BLOCK : BLOCK / 2;
#define FOR_ROWS(i, step)                          \
  _Pragma("unroll") for (int i = 0; i < 2 * BLOCK; \
                         i += step) if (i < at_once && (i < BLOCK || first + BLOCK < inputs))
#pragma unroll 1
    for (int first = 0; first < inputs; first += at_once) {
      float2 rows[2 * BLOCK];
      FOR_ROWS(i, 1) rows[i] = w[(first + i) * units / 2];
      FOR_ROWS(i, 4) FOR_SEEDS(n) {
        const float4 values = *(__local const float4*)(scratch[n] + in + first + i);
        sums[n] += values.x * rows[i];
        sums[n] += values.y * rows[i + 1];
        sums[n] += values.z * rows[i + 2];
        sums[n] += values.w * rows[i + 3];
      }
    }
    FOR_SEEDS(n) vstore2(max(sums[n], 0.0f), pair, scratch[n] + out);
  }
  local_barrier();
#undef FOR_ROWS
#undef FOR_SEEDS
}

// Runs a network's hidden layer, and the embedding layer whose weights follow it. Each seed's
// embedding replaces its inputs. The whole team calls this.
INLINE void embed(Weights weights, Scratch scratch, int seeds, int inputs, int embedding_units) {
  relu_layer(weights, scratch, seeds, 0, inputs, MAX_INPUTS, HIDDEN_UNITS);
  relu_layer(weights + (inputs + 1) * HIDDEN_UNITS, scratch, seeds, MAX_INPUTS, HIDDEN_UNITS, 0,
             embedding_units);
}

// Embeds those of a team's seeds that have a bit set in `wanted`. If several are wanted, it
// computes all TEAM_SEEDS, with zeros for the others. That is faster than loading the weights again
// for each seed.
INLINE void embed_wanted(Weights weights, Scratch scratch, uint wanted, int inputs) {
  if (popcount(wanted) > 1) {
    for (int n = 0; n < TEAM_SEEDS; ++n)
      FOR_LANES(i, (wanted >> n & 1) == 0 ? inputs : 0) scratch[n][i] = 0;
    embed(weights, scratch, TEAM_SEEDS, inputs, EMBEDDING_UNITS);
  } else if (wanted != 0) {
    embed(weights, scratch + (31 - clz(wanted)), 1, inputs, EMBEDDING_UNITS);
  }
}

#endif
