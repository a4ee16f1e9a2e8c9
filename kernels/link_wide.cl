// Links the seeds of a tile on a CPU, with a strip in each lane. A `group` is LINE_LANES strips.
// The tile's tracks run on into other tiles, whose links are found again here, since that costs
// less than a launch of `link` before `track`.
#if WIDE

enum {
  TILE_SEEDS = TILE_STRIPS * STRIP_SEEDS,
  TILE_GROUPS = TILE_STRIPS / LINE_LANES,
  REACH_STRIPS = TRACK_HOPS * LINK_STRIPS,  // The farthest that a track is followed.
  // A tile's window has room for those strips to each side, and for the group beyond them.
  MARGIN_GROUPS = REACH_STRIPS / LINE_LANES + 1,
  WINDOW_GROUPS = TILE_GROUPS + 2 * MARGIN_GROUPS,
  WINDOW_STRIPS = WINDOW_GROUPS * LINE_LANES,
};

// The Course of each seed in a tile's window, by rank and strip. Groups are read as they are
// needed.
typedef struct {
  float step[STRIP_SEEDS][WINDOW_STRIPS];  // VERY_LOW where there is no seed to link.
  float slope[STRIP_SEEDS][WINDOW_STRIPS];
  float averaged_width[STRIP_SEEDS][WINDOW_STRIPS];
  int ranks[WINDOW_GROUPS];  // How many ranks are in use in each group. A clean stripe uses one.
  int first_strip;
} SeedWindow;

static void read_group(ParamsPtr p, Seeds seeds, int group, SeedWindow* window) {
  const int at = group * LINE_LANES;
  const int strip = window->first_strip + at;
  window->ranks[group] = 0;
#pragma nounroll
  for (int rank = 0; rank < STRIP_SEEDS; ++rank) {
    Course course = {(LineFloats)VERY_LOW, (LineFloats)0, (LineFloats)0};
    if (strip >= 0 && strip < p->strips) {
      Seeds first = seeds + strip * STRIP_SEEDS + rank;
#define SEED(lane) first[(lane)*STRIP_SEEDS]
#define LANES(field)                                                                         \
  (SEED(0).field, SEED(1).field, SEED(2).field, SEED(3).field, SEED(4).field, SEED(5).field, \
   SEED(6).field, SEED(7).field)
      // A seed that the dark frame has rejected keeps the links with which it was tested.
      const LineInts verdicts = (LineInts)LANES(verdict);
      const Mask linkable = (verdicts == VERDICT_CHOSEN) | (verdicts == VERDICT_IN_DARK);
      if (ANY_LANE(linkable)) {
        window->ranks[group] = rank + 1;
        for (int lane = 0; lane < LINE_LANES; ++lane)
          prefetch_for_read(SEED(lane).embedding, sizeof first->embedding);
        course = (Course){linkable ? (LineFloats)LANES(step) : course.step,
                          linkable ? (LineFloats)LANES(slope) : course.slope,
                          linkable ? (LineFloats)LANES(averaged_width) : course.averaged_width};
      }
#undef LANES
#undef SEED
    }
    STORE_LINES(SHARED, course.step, window->step[rank] + at);
    STORE_LINES(SHARED, course.slope, window->slope[rank] + at);
    STORE_LINES(SHARED, course.averaged_width, window->averaged_width[rank] + at);
  }
}

INLINE Course course_at(const SeedWindow* window, int rank, int at) {
  return (Course){LOAD_LINES(SHARED, window->step[rank] + at),
                  LOAD_LINES(SHARED, window->slope[rank] + at),
                  LOAD_LINES(SHARED, window->averaged_width[rank] + at)};
}

// The links to one side from the seeds of one rank in a group.
typedef struct {
  EachLineInt to;
  EachLineFloat misfit;
} GroupLinks;

// Links each seed to the best-fitting seed of the nearest strip in `direction` (-1 or 1) that has
// one. The next group in that direction must have been read too.
INLINE void link_group(const SeedWindow* window, int group, int rank, int direction,
                       GroupLinks* links) {
  const int at = group * LINE_LANES;
  const int ranks = max(window->ranks[group], window->ranks[group + direction]);
  const Course own = course_at(window, rank, at);
  LineInts to = -1;
  LineFloats least = 1;
  Mask unlinked = own.step > VERY_LOW;
#pragma nounroll
  for (int away = 1; away <= LINK_STRIPS && ANY_LANE(unlinked); ++away) {
    const int strips = away * direction;
#pragma nounroll
    for (int other = 0; other < ranks; ++other) {
      const LineFloats misfit = link_misfit(own, course_at(window, other, at + strips), strips);
      const Mask better = unlinked & (misfit < least);
      least = better ? misfit : least;
      to = better ? (window->first_strip + at + strips + LANE_INDICES) * STRIP_SEEDS + other : to;
    }
    unlinked &= to < 0;
  }
  links->to.all = to;
  links->misfit.all = least;
}

// The seeds of a tile, and those to one side that its tracks can reach. This is 256, so the index
// of a node fits into a byte.
enum { MAX_NODES = TILE_SEEDS + REACH_STRIPS * STRIP_SEEDS };

// A seed and its link to one side.
typedef struct {
  float16 embeddings;  // The running sum of the first block of the embeddings of the seeds ahead.
  float4 colours;      // The same for visible_colour().
  // The running sums of the links' misfits, their changes in height and their number, and of the
  // bends between one link and the next.
  float4 changes;
  // The nodes after 1 to TRACK_HOPS links. Past the track's end, the last is repeated.
  uchar16 path;
  int seed;
  int to;  // The linked seed, or -1.
  float misfit;
  float slope;  // That of the link.
} Node;

// The tracks to one side of a tile's seeds. A link always leads to a later node.
typedef struct {
  Node nodes[MAX_NODES];
  int count;
  int first_seed;                 // Of the MAX_NODES seeds that can be reached.
  uchar node_of_seed[MAX_NODES];  // By the seed's index less `first_seed`.
} Chains;

// Makes a node for each seed of the tile that can be linked, and for each seed within TRACK_HOPS
// links of one. It works from the tile's far end towards `side`, and writes the tile's own `links`.
OUTLINED void find_nodes(ParamsPtr p, Seeds seeds, int side, SeedWindow* window, Chains* chains,
                         __global struct Link* links) {
  const int direction = side == 0 ? -1 : 1;
  const int first_own = (window->first_strip + MARGIN_GROUPS * LINE_LANES) * STRIP_SEEDS;
  const int first = side == 0 ? first_own + TILE_SEEDS - MAX_NODES : first_own;
  // For a seed outside the tile, how many more seeds a track must take in, starting with that one.
  uchar wanted[MAX_NODES] = {0};
  int count = 0;
  bool goes_on = true;
  for (int n = 0; n < TILE_GROUPS || goes_on; ++n) {
    const int group = MARGIN_GROUPS + (side == 0 ? TILE_GROUPS - 1 - n : n);
    if (n >= TILE_GROUPS - 1) read_group(p, seeds, group + direction, window);
    GroupLinks found[STRIP_SEEDS];
    for (int rank = 0; rank < window->ranks[group]; ++rank)
      link_group(window, group, rank, direction, found + rank);

    const int first_in_group = (window->first_strip + group * LINE_LANES) * STRIP_SEEDS;
    goes_on = false;
#pragma nounroll
    for (int step = 0; step < LINE_LANES; ++step) {
      const int lane = side == 0 ? LINE_LANES - 1 - step : step;
      for (int rank = 0; rank < window->ranks[group]; ++rank) {
        const int seed = first_in_group + lane * STRIP_SEEDS + rank;
        const bool is_own = n < TILE_GROUPS;
        if (is_own ? window->step[rank][group * LINE_LANES + lane] == VERY_LOW
                   : wanted[seed - first] == 0)
          continue;
        const int hops = is_own ? TRACK_HOPS : wanted[seed - first] - 1;
        const int to = hops > 0 ? found[rank].to.each[lane] : -1;
        chains->node_of_seed[seed - first] = count;
        Node* node = chains->nodes + count++;
        node->seed = seed;
        node->to = to;
        node->misfit = found[rank].misfit.each[lane];
        if (is_own) {
          links[seed].seed[side] = to;
          links[seed].misfit[side] = node->misfit;
        }
        if (to < 0) continue;
        wanted[to - first] = max((int)wanted[to - first], hops);
        goes_on |= (uint)(to - first_in_group) >= LINE_LANES * STRIP_SEEDS;
      }
    }
  }
  chains->count = count;
  chains->first_seed = first;
}

// Fills the `chains` of both sides of a tile, except for their sums. A seed that cannot be linked
// gets no entry in `links`, and none is read.
OUTLINED void link_tile(ParamsPtr p, Seeds seeds, int tile, Chains* chains,
                        __global struct Link* links) {
  SeedWindow window;
  window.first_strip = tile * TILE_STRIPS - MARGIN_GROUPS * LINE_LANES;
  for (int n = 0; n < TILE_GROUPS; ++n) read_group(p, seeds, MARGIN_GROUPS + n, &window);
#pragma nounroll
  for (int side = 0; side < 2; ++side) find_nodes(p, seeds, side, &window, chains + side, links);
}

// Each work-item links the seeds of one tile. A CPU needs this only for the test against a dark
// frame, which comes before `track`.
__kernel void link(ParamsPtr p, Seeds seeds, __global struct Link* restrict links) {
  Chains chains[2];
  link_tile(p, seeds + seeds_before(p), get_global_id(0), chains, links + seeds_before(p));
}

#endif
