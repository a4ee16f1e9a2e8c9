// The layers of the seed, track and frame networks for a CPU, in the 16-bit arithmetic of
// fixed_point.cl. A vector's lanes are a layer's units. A network's packed weights fit into the L1
// cache, and one seed's sums fill half the registers, so the multipliers are kept busy without
// interleaving seeds.
#if WIDE

// The seed network runs on this many seeds in a row, while its weights are in the L1 cache.
enum { SEEDS_AT_ONCE = 4 };

enum {
  HIDDEN_BLOCKS = HIDDEN_UNITS / BLOCK,
  BLOCK_PAIRS = BLOCK / 2,
  // Inputs are taken in groups of half a block, and a group of zeros is skipped. Those are common:
  // a mono frame has no colour, and a short track has no neighbours.
  GROUP_PAIRS = BLOCK_PAIRS / 2,
};

// A block of 16-bit values, to be read back as pairs.
typedef union {
  short16 values;
  int pairs[BLOCK_PAIRS];
} PackedBlock;

// The hidden layer's sums before they are rectified.
typedef struct {
  int16 blocks[HIDDEN_BLOCKS];
} HiddenSums;

INLINE __global const int16* packed_rows(Weights layer) {
  return (__global const int16*)packed_layer(layer);
}

// Returns the biases of a hidden layer, for inputs that will be multiplied by `scale`.
INLINE HiddenSums hidden_biases(Weights layer, int inputs, int scale) {
  HiddenSums sums;
#pragma unroll
  for (int n = 0; n < HIDDEN_BLOCKS; ++n)
    sums.blocks[n] = packed_rows(layer)[inputs / 2 * HIDDEN_BLOCKS + n] * scale;
  return sums;
}

// Adds the products of a hidden layer's weights and the inputs `in` to `sums`.
INLINE void add_inputs(Weights layer, const float* in, int inputs, int scale, HiddenSums* sums) {
  PackedBlock packed[MAX_INPUTS / BLOCK];
  // The groups that are not zero are listed first, so that the second loop has only one branch.
  int groups[2 * MAX_INPUTS / BLOCK];
  int count = 0;
  for (int block = 0; block < inputs / BLOCK; ++block) {
    packed[block].values = convert_short16(as_int16(fixed_bits16(vload16(block, in), scale)));
    const long4 bits = as_long4(packed[block].values);
    groups[count] = 2 * block;
    count += (bits.x | bits.y) != 0;
    groups[count] = 2 * block + 1;
    count += (bits.z | bits.w) != 0;
  }
  for (int i = 0; i < count; ++i) {
    const uint group = groups[i];
    const int* pairs = packed[group / 2].pairs + group % 2 * GROUP_PAIRS;
    __global const int16* rows = packed_rows(layer) + group * GROUP_PAIRS * HIDDEN_BLOCKS;
#pragma unroll
    for (int pair = 0; pair < GROUP_PAIRS; ++pair) {
#pragma unroll
      for (int n = 0; n < HIDDEN_BLOCKS; ++n)
        sums->blocks[n] += dot_pairs16(rows[pair * HIDDEN_BLOCKS + n], (int16)pairs[pair]);
    }
  }
}

// Rectifies the hidden layer's `sums`, whose inputs were multiplied by `scale`, and writes the
// `units` outputs of the embedding layer to `out`.
INLINE void embedding_layer(Weights layer, const HiddenSums* sums, int scale, int units,
                            float* out) {
  const int shift = popcount(scale * WEIGHT_SCALE / ACTIVATION_SCALE - 1);
  PackedBlock hidden[HIDDEN_BLOCKS];
#pragma unroll
  for (int n = 0; n < HIDDEN_BLOCKS; ++n) {
    const int16 rounded = (sums->blocks[n] + (1 << (shift - 1))) >> shift;
    hidden[n].values = max(convert_short16(clamp16(rounded, SHRT_MIN, SHRT_MAX)), (short16)0);
  }
  const int blocks = units / BLOCK;
  __global const int16* rows = packed_rows(layer);
  int16 embedding[EMBEDDING_UNITS / BLOCK];
#define FOR_BLOCKS(n) \
  _Pragma("unroll") for (int n = 0; n < EMBEDDING_UNITS / BLOCK; ++n) if (n < blocks)
  FOR_BLOCKS(n) embedding[n] = rows[HIDDEN_UNITS / 2 * blocks + n] * ACTIVATION_SCALE;
#pragma nounroll
  for (int block = 0; block < HIDDEN_BLOCKS; ++block) {
#pragma unroll
    for (int pair = 0; pair < BLOCK_PAIRS; ++pair, rows += blocks)
      FOR_BLOCKS(n) embedding[n] += dot_pairs16(rows[n], (int16)hidden[block].pairs[pair]);
  }
  const float unit = 1.0f / (ACTIVATION_SCALE * WEIGHT_SCALE);
  FOR_BLOCKS(n) vstore16(convert_float16(max(embedding[n], (int16)0)) * unit, n, out);
#undef FOR_BLOCKS
}

// Runs the seed network on one seed. Its embedding replaces its inputs in `values`.
INLINE void embed_seed(Weights weights, float* values) {
  HiddenSums sums = hidden_biases(weights + SEED_LAYER, SEED_INPUTS, SEED_INPUT_SCALE);
  add_inputs(weights + SEED_LAYER, values, SEED_INPUTS, SEED_INPUT_SCALE, &sums);
  embedding_layer(weights + SEED_EMBEDDING_LAYER, &sums, SEED_INPUT_SCALE, EMBEDDING_UNITS, values);
}

#endif
