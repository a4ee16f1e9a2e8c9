// The layers of the seed, track and frame networks for a CPU. Their inputs are rounded to 16 bits,
// and with AVX2 they are multiplied in pairs (fixed_point.cl). A vector's lanes are a layer's
// units. A layer's packed weights fit into the L1 cache, and one seed's sums fill half the
// registers, which keeps the multipliers busy.
//
// Callers take several seeds through one layer before they start the next. A layer ends in a chain
// of dependent instructions, which the processor can then overlap with the next seed.
#if WIDE

enum {
  SEEDS_AT_ONCE = 8,  // The most seeds that go through the seed network together.
  BLOCK_PAIRS = BLOCK / 2,
  WORD_PAIRS = 32,  // The pairs whose bits fill one word of a bit set.
};

// The inputs of one layer for one seed, in block floating point: they are scaled so that the
// largest fills 16 bits. So none saturates, and a fixed scale would be ten times as coarse.
typedef struct {
  union {
    ushort16 blocks[MAX_INPUTS / BLOCK];
    int pairs[MAX_INPUTS / 2];
  } values;
  // A bit for each pair that is not zero. A quarter to a half of them are zero and are skipped,
  // since most inputs are rectified units, and a mono frame has no colour.
  uint nonzero[(MAX_INPUTS / 2 + WORD_PAIRS - 1) / WORD_PAIRS];
  float unit;  // What a value of 1 stands for.
} Activations;

// Loops over the blocks of `count` values. Its bounds are constant, so that arrays of blocks can
// stay in registers.
#define FOR_BLOCKS(n, count) \
  _Pragma("unroll") for (int n = 0; n < MAX_INPUTS / BLOCK; ++n) if (n < (count) / BLOCK)

// Rounds values that fit into 16 signed bits to the nearest integers.
INLINE ushort16 rounded_block(float16 values) {
#if USES_AVX2
  const short16 packed = __builtin_ia32_packssdw256(__builtin_ia32_cvtps2dq256(values.lo),
                                                    __builtin_ia32_cvtps2dq256(values.hi));
  return as_ushort16(packed.s012389ab4567cdef);
#else
  // Adding this to a float rounds it, and leaves the integer in the sum's low bits.
  const float rounding_addend = 0x1.8p23f;
  return convert_ushort16(as_uint16(values + rounding_addend));
#endif
}

INLINE void pack_activations(const float* in, int count, Activations* out) {
  float16 magnitudes = 1;  // This floor avoids a division by zero.
  FOR_BLOCKS(n, count) {
    const float16 own = fabs(LOAD_BLOCK(SHARED, n, in));
    magnitudes = own > magnitudes ? own : magnitudes;
  }
  const float largest = max16(magnitudes);
  const float scale = SHRT_MAX / largest;
  out->unit = largest * (1.0f / SHRT_MAX);
  uint bits = 0;
  FOR_BLOCKS(n, count) {
    const ushort16 values = rounded_block(LOAD_BLOCK(SHARED, n, in) * scale);
    out->values.blocks[n] = values;
    const int pair = n * BLOCK_PAIRS;
    bits = (pair % WORD_PAIRS == 0 ? 0 : bits) | lane_bits(as_int8(values) != 0)
                                                     << pair % WORD_PAIRS;
    out->nonzero[pair / WORD_PAIRS] = bits;
  }
}

// Copies a layer's biases, to be passed to weighted_sums() as its `start`.
INLINE void read_biases(Weights layer, int inputs, int units, float* out) {
  FOR_BLOCKS(n, units) STORE_BLOCK(SHARED, LOAD_BLOCK(__global, n, layer + inputs * units), n, out);
}

// add_pair() adds the products of pair number `index` of a layer's inputs, and of its weights, to
// the `sums` of all `units`. The two forms give the same sums to within rounding.
#if USES_AVX2
typedef int16 BlockSums;
#define SUMS_PER_WEIGHT WEIGHT_SCALE
INLINE void add_pair(Weights layer, size_t index, int pair, int units, BlockSums* sums) {
  __global const int16* row = (__global const int16*)(packed_layer(layer) + index * units);
  FOR_BLOCKS(n, units) sums[n] += dot_pairs16(row[n], (int16)pair);
}
#else
typedef float16 BlockSums;
#define SUMS_PER_WEIGHT 1
INLINE void add_pair(Weights layer, size_t index, int pair, int units, BlockSums* sums) {
  __global const float16* rows = (__global const float16*)(layer + 2 * index * units);
  const float2 values = convert_float2(as_short2(pair));
  FOR_BLOCKS(n, units) sums[n] += values.x * rows[n];
  FOR_BLOCKS(n, units) sums[n] += values.y * rows[units / BLOCK + n];
}
#endif

// Writes `start` plus the products of a layer's weights and its inputs to `out`.
INLINE void weighted_sums(Weights layer, const Activations* in, int inputs, const float* start,
                          int units, float* out) {
  BlockSums sums[MAX_INPUTS / BLOCK];
  FOR_BLOCKS(n, units) sums[n] = 0;
#pragma nounroll
  for (int first = 0; first < inputs / 2; first += WORD_PAIRS) {
    const int* pairs = in->values.pairs + first;
    // If this is unrolled, LLVM reorders the additions and runs out of registers.
#pragma nounroll
    for (uint left = in->nonzero[first / WORD_PAIRS]; left != 0; left &= left - 1) {
      const size_t bit = lowest_bit(left);
      add_pair(layer, first + bit, pairs[bit], units, sums);
    }
  }
  const float unit = in->unit * (1.0f / SUMS_PER_WEIGHT);
  FOR_BLOCKS(n, units)
  STORE_BLOCK(SHARED, LOAD_BLOCK(SHARED, n, start) + convert_float16(sums[n]) * unit, n, out);
}

INLINE void rectify(float* values, int count) {
  FOR_BLOCKS(n, count) STORE_BLOCK(SHARED, max(LOAD_BLOCK(SHARED, n, values), 0.0f), n, values);
}

// Replaces the inputs of each of `count` seeds by its hidden units, whose sums begin at `start`.
INLINE void hidden_layer(Weights layer, int inputs, const float* start, Activations* values,
                         int count) {
  for (int seed = 0; seed < count; ++seed) {
    float units[HIDDEN_UNITS];
    weighted_sums(layer, values + seed, inputs, start, HIDDEN_UNITS, units);
    rectify(units, HIDDEN_UNITS);
    pack_activations(units, HIDDEN_UNITS, values + seed);
  }
}

// Computes the `units` outputs of the layer that follows a seed's `hidden` units.
INLINE void embedding_layer(Weights layer, const Activations* hidden, int units, float* out) {
  float biases[EMBEDDING_UNITS];
  read_biases(layer, HIDDEN_UNITS, units, biases);
  weighted_sums(layer, hidden, HIDDEN_UNITS, biases, units, out);
  rectify(out, units);
}

// Runs the seed network on up to SEEDS_AT_ONCE seeds, whose inputs lie SCRATCH_VALUES apart in
// `scratch`. Each seed's embedding replaces its inputs.
OUTLINED void run_seed_network(Weights weights, float* scratch, int count) {
  Activations values[SEEDS_AT_ONCE];
  for (int seed = 0; seed < count; ++seed)
    pack_activations(scratch + seed * SCRATCH_VALUES, SEED_INPUTS, values + seed);
  float biases[HIDDEN_UNITS];
  read_biases(weights + SEED_LAYER, SEED_INPUTS, HIDDEN_UNITS, biases);
  hidden_layer(weights + SEED_LAYER, SEED_INPUTS, biases, values, count);
  for (int seed = 0; seed < count; ++seed)
    embedding_layer(weights + SEED_EMBEDDING_LAYER, values + seed, EMBEDDING_UNITS,
                    scratch + seed * SCRATCH_VALUES);
}

#endif
