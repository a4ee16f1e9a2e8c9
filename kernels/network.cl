// Runs the layers of the trained model. On a CPU one work-item takes a seed, and a row of units is
// a vector. On a GPU a team of work-items shares a seed and its units.

typedef __global const float* restrict Weights;
typedef SHARED float* Values;
// Null, except for the inspector and for training.
typedef __global struct Example* Examples;

#if WIDE
enum { TEAM_ITEMS = 1 };
#define meet()
#else
enum { TEAM_ITEMS = STRIP_GROUP_ITEMS / STRIP_SEEDS };
#define meet() barrier(CLK_LOCAL_MEM_FENCE)
#endif
static int place_in_team(void) { return WIDE ? 0 : get_local_id(0) % TEAM_ITEMS; }
static bool leads_team(void) { return place_in_team() == 0; }

// Shares out `count` places among a team's lanes.
#define FOR_LANES(i, count) \
  for (int i = place_in_team() * LINE_LANES; i < (count); i += TEAM_ITEMS * LINE_LANES)

// What one seed's network works in: its inputs and later its code, and then its hidden units.
enum { SCRATCH_VALUES = MOST_INPUTS + HIDDEN_UNITS };
// On a CPU the weights of the largest layer overflow the nearest cache, so seeds share each load.
enum { SEEDS_AT_ONCE = 4 };

// Rectified units, for a `batch` of seeds whose values lie SCRATCH_VALUES apart. On a GPU it is 1,
// and all work-items must come here, so those of an empty seed are `idle`.
INLINE void layer(Weights weights, Values in, int inputs, Values out, int units, int batch,
                  bool idle) {
#if WIDE
  const int rows = units / ROW;
  __global const float16* w = (__global const float16*)weights;
  // Four rows of sums let additions overlap, and fit into the registers: one for each seed of a
  // batch, or a lone seed's rows, its inputs summed in turns.
  const int rows_at_once = batch == 1 ? rows : 1;
  const int turns = 4 / (batch * rows_at_once);
  for (int first = 0; first < rows; first += rows_at_once) {
    float16 sums[4];
#define ROW_OF(n) (first + (n) % rows_at_once)
#define SEED_OF(n) ((n) / rows_at_once % batch)
#pragma unroll
    for (int n = 0; n < 4; ++n) sums[n] = n < 4 / turns ? w[inputs * rows + ROW_OF(n)] : 0;
#pragma unroll 2
    for (int i = 0; i < inputs; i += turns) {
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        const int input = i + n / (4 / turns);
        sums[n] += in[SEED_OF(n) * SCRATCH_VALUES + input] * w[input * rows + ROW_OF(n)];
      }
    }
#pragma unroll
    for (int n = 3; n >= 4 / turns; --n) sums[n % (4 / turns)] += sums[n];
#pragma unroll
    for (int n = 0; n < 4 / turns; ++n)
      vstore16(max(sums[n], 0.0f), ROW_OF(n), out + SEED_OF(n) * SCRATCH_VALUES);
#undef ROW_OF
#undef SEED_OF
  }
#else
  meet();
  for (int unit = place_in_team(); unit < units && !idle; unit += TEAM_ITEMS) {
    float even = weights[inputs * units + unit];
    float odd = 0;
#pragma unroll 24
    for (int i = 0; i < inputs; i += 2) {
      even += in[i] * weights[i * units + unit];
      odd += in[i + 1] * weights[(i + 1) * units + unit];
    }
    out[unit] = max(even + odd, 0.0f);
  }
  meet();
#endif
}

INLINE float logit_of(Weights head, Values in, int inputs) {
  float16 sum = 0;
  for (int row = 0; row < inputs / ROW; ++row) sum += vload16(row, in) * vload16(row, head);
  return total(sum) + head[inputs];
}

static float probability_of(float logit) { return 1 / (1 + exp(-logit)); }

// Inputs are kept within bounds. This is 0 for none, and a half at `knee`.
#define SQUASH(value, knee) ((value) / (fabs(value) + (knee)))
// A level as a multiple of a ridge's contrast, given as `gain`, levelling off at 3.
#define RELATIVE(value, gain) (3 * SQUASH((value) * (gain), 2.0f))

static void copy_inputs(Values inputs, int count, __global float* example) {
  for (int row = 0; row < count / ROW; ++row) vstore16(vload16(row, inputs), row, example);
}
