// Evaluates the fully connected layers of the seed, track and frame networks, from the inputs of
// one seed and the weights of model.h. The work-items that share a seed are called its team. On a
// CPU a team is one work-item, which computes 16 units at a time as a vector; on a GPU the team's
// work-items divide the units among them.

typedef __global const float* restrict Weights;
typedef SHARED float* Values;
// This pointer is null, except for the inspector and for training.
typedef __global struct TrainingInputs* TrainingInputsPtr;

// local_barrier() waits for the whole work-group on a GPU, and does nothing on a CPU.
#if WIDE
enum { TEAM_ITEMS = 1 };
#define local_barrier()
#else
enum { TEAM_ITEMS = STRIP_GROUP_ITEMS / STRIP_SEEDS };
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif
static int index_in_team(void) { return WIDE ? 0 : get_local_id(0) % TEAM_ITEMS; }
static bool is_team_leader(void) { return index_in_team() == 0; }

// Loops over the indices below `count`, dividing them among a team's lanes. `i` is the index of the
// work-item's first lane.
#define FOR_LANES(i, count) \
  for (int i = index_in_team() * LINE_LANES; i < (count); i += TEAM_ITEMS * LINE_LANES)

// The scratch memory for one seed. The first MAX_INPUTS values hold the inputs, which the embedding
// later overwrites, and the hidden units follow them.
enum { SCRATCH_VALUES = MAX_INPUTS + HIDDEN_UNITS };
// On a CPU the largest layer's weights do not fit into the L1 cache, so this many seeds share each
// load of a weight.
enum { SEEDS_AT_ONCE = 4 };

#if WIDE
// Computes a fully connected layer of rectified linear units for a `batch` of seeds, whose values
// lie SCRATCH_VALUES apart. network_narrow.cl has the form for a GPU, which alone uses `idle`.
INLINE void relu_layer(Weights weights, Values in, int inputs, Values out, int units, int batch,
                       bool idle) {
  const int blocks = units / BLOCK;
  __global const float16* w = (__global const float16*)weights;
  // Four independent vector sums let the additions overlap, and still fit into the registers. In a
  // batch, each seed has one sum. A single seed has a sum for each block of units, and if there are
  // fewer than four blocks, each block has `interleave` sums that take the inputs in turn.
  enum { SUMS = 4 };
  const int blocks_at_once = batch == 1 ? blocks : 1;
  const int interleave = SUMS / (batch * blocks_at_once);
  for (int first = 0; first < blocks; first += blocks_at_once) {
    float16 sums[SUMS];
#define BLOCK_OF(n) (first + (n) % blocks_at_once)
#define SEED_OF(n) ((n) / blocks_at_once % batch)
#pragma unroll
    for (int n = 0; n < SUMS; ++n)
      sums[n] = n < SUMS / interleave ? w[inputs * blocks + BLOCK_OF(n)] : 0;
#pragma unroll 2
    for (int i = 0; i < inputs; i += interleave) {
#pragma unroll
      for (int n = 0; n < SUMS; ++n) {
        const int input = i + n / (SUMS / interleave);
        sums[n] += in[SEED_OF(n) * SCRATCH_VALUES + input] * w[input * blocks + BLOCK_OF(n)];
      }
    }
#pragma unroll
    for (int n = SUMS - 1; n >= SUMS / interleave; --n) sums[n % (SUMS / interleave)] += sums[n];
#pragma unroll
    for (int n = 0; n < SUMS / interleave; ++n)
      vstore16(max(sums[n], 0.0f), BLOCK_OF(n), out + SEED_OF(n) * SCRATCH_VALUES);
#undef BLOCK_OF
#undef SEED_OF
  }
}
#endif

// Computes a network's head: a single linear unit.
INLINE float head_logit(Weights head, Values in, int inputs) {
  float16 sum = 0;
  for (int block = 0; block < inputs / BLOCK; ++block)
    sum += vload16(block, in) * vload16(block, head);
  return sum16(sum) + head[inputs];
}

static float sigmoid(float logit) { return 1 / (1 + exp(-logit)); }

// Copies `count` values, a multiple of BLOCK, to global memory.
static void copy_blocks(Values from, int count, __global float* to) {
  for (int block = 0; block < count / BLOCK; ++block) vstore16(vload16(block, from), block, to);
}
