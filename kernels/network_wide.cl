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

// A seed's inputs in 16 bits, which its hidden units later replace. A quarter to a half of all
// pairs are zeros, since most values are rectified units and a mono frame has no colour. Those are
// skipped.
enum { WORD_PAIRS = 32, WORD_BLOCKS = WORD_PAIRS / BLOCK_PAIRS };
typedef struct {
  union {
    short16 blocks[MAX_INPUTS / BLOCK];
    int pairs[MAX_INPUTS / 2];
  } values;
  uint nonzero[(MAX_INPUTS / 2 + WORD_PAIRS - 1) / WORD_PAIRS];  // A bit for each pair.
} Activations;

// Stores one of `blocks` blocks, which must come in order. `bits` is 0 at first, and gathers the
// bits of one word of `nonzero`.
INLINE void store_activations(short16 values, int block, int blocks, uint8* bits,
                              Activations* out) {
  out->values.blocks[block] = values;
  const uint8 own = (uint8)(1, 2, 4, 8, 16, 32, 64, 128) << block % WORD_BLOCKS * BLOCK_PAIRS;
  *bits |= as_uint8(as_int8(values) != 0) & own;
  if ((block + 1) % WORD_BLOCKS != 0 && block + 1 < blocks) return;
  const uint4 four = bits->lo | bits->hi;
  const uint2 two = four.lo | four.hi;
  out->nonzero[block / WORD_BLOCKS] = two.x | two.y;
  *bits = 0;
}

// Loops over the index `i` of each bit that is set in `word`.
#define FOR_SET_BITS(i, word)                                                                  \
  _Pragma("nounroll") for (uint left = (word), i; i = popcount(~left & (left - 1)), left != 0; \
                           left &= left - 1)

// The hidden layer's sums before they are rectified.
typedef struct {
  int16 blocks[HIDDEN_BLOCKS];
} HiddenSums;

INLINE __global const int16* packed_rows(Weights layer) {
  return (__global const int16*)packed_layer(layer);
}

// Multiplies the first `inputs` values of `in` by `scale`, and rounds them to 16 bits.
INLINE void pack_inputs(const float* in, int inputs, int scale, Activations* out) {
  uint8 bits = 0;
#pragma unroll
  for (int block = 0; block < MAX_INPUTS / BLOCK; ++block) {
    if (block >= inputs / BLOCK) break;
    const ushort16 values = convert_ushort16(fixed_bits16(LOAD_BLOCK(SHARED, block, in), scale));
    store_activations(as_short16(values), block, inputs / BLOCK, &bits, out);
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
#pragma nounroll
  for (int first = 0; first < inputs / 2; first += WORD_PAIRS) {
    const int* pairs = in->values.pairs + first;
    __global const int16* rows = packed_rows(layer) + first * HIDDEN_BLOCKS;
    FOR_SET_BITS(pair, in->nonzero[first / WORD_PAIRS]) {
      __global const int16* row = rows + pair * HIDDEN_BLOCKS;
#pragma unroll
      for (int n = 0; n < HIDDEN_BLOCKS; ++n)
        sums.blocks[n] += dot_pairs16(row[n], (int16)pairs[pair]);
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
  uint8 bits = 0;
#pragma unroll
  for (int n = 0; n < HIDDEN_BLOCKS; ++n) {
    const int16 rounded = (sums.blocks[n] + divisor / 2) >> popcount(divisor - 1);
    const short16 units = max(convert_short16(clamp16(rounded, SHRT_MIN, SHRT_MAX)), (short16)0);
    store_activations(units, n, HIDDEN_BLOCKS, &bits, values);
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
  FOR_SET_BITS(pair, hidden->nonzero[0]) {
    __global const int16* row = rows + pair * blocks;
    FOR_BLOCKS(n) sums[n] += dot_pairs16(row[n], (int16)hidden->values.pairs[pair]);
  }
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
