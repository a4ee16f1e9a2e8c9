// What the seed, track and frame networks share on every device. Each has a hidden layer and an
// embedding layer, which network_wide.cl evaluates on a CPU and network_narrow.cl on a GPU. The
// work-items that compute a seed's network together are called a team. On a GPU a team is a
// work-group, and on a CPU one work-item.

typedef __global const float* restrict Weights;
typedef SHARED float* Values;
// This pointer is null, except for the inspector and for training.
typedef __global struct TrainingInputs* TrainingInputsPtr;

// local_barrier() waits for the whole work-group on a GPU, and does nothing on a CPU.
#if WIDE
enum { TEAM_ITEMS = 1 };
#define local_barrier()
#else
enum { TEAM_ITEMS = GROUP_ITEMS };
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif
static int index_in_team(void) { return WIDE ? 0 : get_local_id(0); }
static bool is_team_leader(void) { return index_in_team() == 0; }

// Loops over the indices below `count`, dividing them among a team's lanes. `i` is the index of the
// work-item's first lane.
#define FOR_LANES(i, count) \
  for (int i = index_in_team() * LINE_LANES; i < (count); i += TEAM_ITEMS * LINE_LANES)

// The scratch memory for one seed. The first MAX_INPUTS values hold the inputs, which the embedding
// later overwrites, and the hidden units follow them.
enum { SCRATCH_VALUES = MAX_INPUTS + HIDDEN_UNITS };

// Computes a network's head: a single linear unit.
INLINE float head_logit(Weights head, Values in, int inputs) {
  float16 sum = 0;
  for (int block = 0; block < inputs / BLOCK; ++block)
    sum += LOAD_BLOCK(SHARED, block, in) * LOAD_BLOCK(__global, block, head);
  return sum16(sum) + head[inputs];
}

static float sigmoid(float logit) { return 1 / (1 + exp(-logit)); }

// Copies `count` values, a multiple of BLOCK, to global memory.
INLINE void copy_blocks(Values from, int count, __global float* to) {
#pragma unroll
  for (int block = 0; block < count / BLOCK; ++block)
    STORE_BLOCK(__global, LOAD_BLOCK(SHARED, block, from), block, to);
}
