// The layers of the seed, track and frame networks for a CPU, in the 16-bit arithmetic of
// fixed_point.cl. A vector's lanes are a layer's units. A layer's packed weights fit into the L1
// cache, and one seed's sums fill half the registers, which keeps the multipliers busy.
//
// Callers take several seeds through one step before they start the next step. The end of each step
// is a chain of dependent instructions, which the processor can then overlap with the next seed.
#if WIDE

enum {
  SEEDS_AT_ONCE = 8,  // The most seeds that go through the seed network together.
  HIDDEN_BLOCKS = HIDDEN_UNITS / BLOCK,
  BLOCK_PAIRS = BLOCK / 2,
};

// A seed's inputs in 16 bits, which its hidden units later replace.
typedef union {
  short16 blocks[MAX_INPUTS / BLOCK];
  int pairs[MAX_INPUTS / 2];
  ulong fours[MAX_INPUTS / 4];
} Activations;

// The hidden layer's sums before they are rectified.
typedef struct {
  int16 blocks[HIDDEN_BLOCKS];
} HiddenSums;

INLINE __global const int16* packed_rows(Weights layer) {
  return (__global const int16*)packed_layer(layer);
}

// Multiplies the first `inputs` values of `in` by `scale`, and rounds them to 16 bits.
INLINE void pack_inputs(const float* in, int inputs, int scale, Activations* out) {
#pragma unroll
  for (int block = 0; block < MAX_INPUTS / BLOCK; ++block) {
    if (block < inputs / BLOCK)
      out->blocks[block] =
          as_short16(convert_ushort16(fixed_bits16(LOAD_BLOCK(SHARED, block, in), scale)));
  }
}

// Returns the biases of a hidden layer whose inputs have this `scale`.
INLINE HiddenSums hidden_biases(Weights layer, int inputs, int scale) {
  HiddenSums sums;
#pragma unroll
  for (int n = 0; n < HIDDEN_BLOCKS; ++n)
    sums.blocks[n] = packed_rows(layer)[inputs / 2 * HIDDEN_BLOCKS + n] * scale;
  return sums;
}

// Returns `sums` plus the products of a hidden layer's weights and its inputs.
INLINE HiddenSums add_inputs(Weights layer, const Activations* in, int inputs, HiddenSums sums) {
  // Eight zeros in a row are skipped. They are common: a mono frame has no colour, and a seed at
  // the end of its track has no neighbours on one side.
  enum { GROUP_PAIRS = 4 };
#pragma nounroll
  for (size_t group = 0; group < inputs / (2 * GROUP_PAIRS); ++group) {
    if ((in->fours[2 * group] | in->fours[2 * group + 1]) == 0) continue;
    const int* pairs = in->pairs + group * GROUP_PAIRS;
    __global const int16* rows = packed_rows(layer) + group * GROUP_PAIRS * HIDDEN_BLOCKS;
    // If this is unrolled further, LLVM reorders the additions and runs out of registers.
#pragma unroll 2
    for (int pair = 0; pair < GROUP_PAIRS; ++pair, rows += HIDDEN_BLOCKS) {
#pragma unroll
      for (int n = 0; n < HIDDEN_BLOCKS; ++n)
        sums.blocks[n] += dot_pairs16(rows[n], (int16)pairs[pair]);
    }
  }
  return sums;
}

// Completes a hidden layer that starts from `sums`, and replaces its inputs by its rectified units,
// which have ACTIVATION_SCALE.
INLINE void hidden_layer(Weights layer, int inputs, int scale, HiddenSums sums,
                         Activations* values) {
  sums = add_inputs(layer, values, inputs, sums);
  const int divisor = scale * WEIGHT_SCALE / ACTIVATION_SCALE;  // A power of two.
#pragma unroll
  for (int n = 0; n < HIDDEN_BLOCKS; ++n) {
    const int16 rounded = (sums.blocks[n] + divisor / 2) >> popcount(divisor - 1);
    values->blocks[n] = max(convert_short16(clamp16(rounded, SHRT_MIN, SHRT_MAX)), (short16)0);
  }
}

// Computes the `units` rectified outputs of the layer that follows the `hidden` units.
INLINE void embedding_layer(Weights layer, const Activations* hidden, int units, float* out) {
  const int blocks = units / BLOCK;
  __global const int16* rows = packed_rows(layer);
  int16 sums[EMBEDDING_UNITS / BLOCK];
#define FOR_BLOCKS(n) \
  _Pragma("unroll") for (int n = 0; n < EMBEDDING_UNITS / BLOCK; ++n) if (n < blocks)
  FOR_BLOCKS(n) sums[n] = rows[HIDDEN_UNITS / 2 * blocks + n] * ACTIVATION_SCALE;
#pragma unroll 4
  for (int pair = 0; pair < HIDDEN_UNITS / 2; ++pair, rows += blocks)
    FOR_BLOCKS(n) sums[n] += dot_pairs16(rows[n], (int16)hidden->pairs[pair]);
  const float unit = 1.0f / (ACTIVATION_SCALE * WEIGHT_SCALE);
  FOR_BLOCKS(n) STORE_BLOCK(SHARED, convert_float16(max(sums[n], (int16)0)) * unit, n, out);
#undef FOR_BLOCKS
}

// Runs the seed network on up to SEEDS_AT_ONCE seeds, whose inputs lie SCRATCH_VALUES apart in
// `scratch`. Each seed's embedding replaces its inputs.
INLINE void run_seed_network(Weights weights, float* scratch, int count) {
  Activations values[SEEDS_AT_ONCE];
  for (int n = 0; n < count; ++n)
    pack_inputs(scratch + n * SCRATCH_VALUES, SEED_INPUTS, SEED_INPUT_SCALE, values + n);
  const HiddenSums biases = hidden_biases(weights + SEED_LAYER, SEED_INPUTS, SEED_INPUT_SCALE);
  for (int n = 0; n < count; ++n)
    hidden_layer(weights + SEED_LAYER, SEED_INPUTS, SEED_INPUT_SCALE, biases, values + n);
  for (int n = 0; n < count; ++n)
    embedding_layer(weights + SEED_EMBEDDING_LAYER, values + n, EMBEDDING_UNITS,
                    scratch + n * SCRATCH_VALUES);
}

#endif
