// Links the seeds of a tile on a CPU, and sums up the track to each side of every seed. The tracks
// run on into other tiles, whose links are found again here: that costs less than launching `link`.
//
// Following TRACK_HOPS links from every seed would add up the same values many times. So each seed
// gets running sums, from its link to its track's end, and the sum over a stretch is a difference.
#if WIDE

enum {
  TILE_SEEDS = TILE_STRIPS * STRIP_SEEDS,
  // The seeds of a tile, and those to one side that its tracks can reach. This is 256, so a node's
  // index fits into a byte.
  MAX_NODES = TILE_SEEDS + TRACK_HOPS * LINK_STRIPS * STRIP_SEEDS,
};

// A seed and its link to one side.
typedef struct {
  float16 embeddings;  // The running sum of the first block of the embeddings of the seeds ahead.
  float4 colours;      // The same for visible_colour().
  // The running sums of the links' misfits, their changes in height and their number, and of the
  // bends between one link and the next.
  float4 changes;
  uchar16
      path;  // The nodes after 1 to TRACK_HOPS links. Past the track's end, the last is repeated.
  int seed;
  SideLink link;
  float slope;  // That of the link.
} Node;

// The tracks to one side of a tile's seeds. A link always leads to a later node.
typedef struct {
  Node nodes[MAX_NODES];
  int count;
  int first_seed;                 // Of the MAX_NODES seeds that can be reached.
  uchar node_of_seed[MAX_NODES];  // By the seed's index less `first_seed`.
} Chains;

// Makes a node for each linkable seed of the tile, and for each seed within TRACK_HOPS links of
// one. It goes strip by strip rather than link by link, so that no link waits for the one before.
INLINE void find_nodes(ParamsPtr p, Seeds seeds, int tile, int side, Chains* chains) {
  const int first = tile * TILE_SEEDS + (side == 0 ? TILE_SEEDS - MAX_NODES : 0);
  // For each seed, the most seeds that a track from the tile still takes in, including that seed.
  uchar wanted[MAX_NODES] = {0};
  for (int i = tile * TILE_SEEDS; i < (tile + 1) * TILE_SEEDS; ++i)
    wanted[i - first] = is_linkable(seeds + i) ? TRACK_HOPS + 1 : 0;
  int count = 0;
  int end = TILE_SEEDS;
  for (int n = 0; n < end; ++n) {
    const int slot = side == 0 ? MAX_NODES - 1 - n : n;
    if (wanted[slot] == 0) continue;
    const SideLink link = wanted[slot] > 1 ? find_link(p, seeds, first + slot, side) : NO_LINK;
    chains->node_of_seed[slot] = count;
    chains->nodes[count].seed = first + slot;
    chains->nodes[count++].link = link;
    if (link.seed < 0) continue;
    const int to = link.seed - first;
    wanted[to] = max((int)wanted[to], wanted[slot] - 1);
    end = max(end, side == 0 ? MAX_NODES - to : to + 1);
  }
  chains->count = count;
  chains->first_seed = first;
}

INLINE int node_index(const Chains* chains, int seed) {
  return chains->node_of_seed[seed - chains->first_seed];
}

// Fills in the nodes' running sums and paths, from the tracks' ends backwards.
INLINE void sum_along_nodes(Seeds seeds, Chains* chains) {
  for (int n = chains->count - 1; n >= 0; --n) {
    Node* node = chains->nodes + n;
    const int to = node->link.seed;
    if (to < 0) {
      *node = (Node){.path = (uchar16)n, .seed = node->seed, .link = NO_LINK};
      continue;
    }
    const int index = node_index(chains, to);
    const Node* next = chains->nodes + index;
    node->embeddings = next->embeddings + LOAD_BLOCK(__global, 0, seeds[to].embedding);
    node->colours = next->colours + visible_colour(seeds + to);
    node->slope = slope_of_link(seeds, node->seed, to);
    const float bend = next->link.seed < 0 ? 0 : bend_between(node->slope, next->slope);
    node->changes =
        next->changes + (float4)(node->link.misfit, height_change(seeds, node->seed, to), 1, bend);
    uchar16 path = next->path.s00123456789abcde;
    path.s0 = index;
    node->path = path;
  }
}

// Returns the summary of one side of seed `from`, which is a linkable seed of the tile.
INLINE TrackSide track_side(ParamsPtr p, Seeds seeds, const Chains* chains, int from, int side) {
  const Node* nodes = chains->nodes;
  const Node* own = nodes + node_index(chains, from);
  const Node* near = nodes + own->path.s3;
  const Node* far = nodes + own->path.sf;
  TrackSide summary = {.next = own->embeddings - nodes[own->path.s0].embeddings,
                       .near = own->embeddings - near->embeddings,
                       .far = own->embeddings - far->embeddings,
                       .added = own->colours - near->colours};
  const float4 changes = own->changes - far->changes;
  // The first bend is from the seed's own slope, and the bend after the last link does not count.
  const float first_bend = own->link.seed < 0 ? 0 : bend_between(seeds[from].slope, own->slope);
  const float bends = first_bend + (own->changes.w - nodes[own->path.se].changes.w);
  const Walk walk = {(int)changes.z, far->seed, own->link.misfit, changes.x, changes.y, bends};
  set_track_shape(p, seeds, from, side, walk, &summary);
  return summary;
}

// Fills `chains` for one side of a tile, and writes that side of the tile's own `links`.
INLINE void link_tile(ParamsPtr p, Seeds seeds, int tile, int side, Chains* chains,
                      __global struct Link* links) {
  find_nodes(p, seeds, tile, side, chains);
  sum_along_nodes(seeds, chains);
  // The tile's own seeds come first. The links of other seeds are never read.
  for (int n = 0; n < chains->count && chains->nodes[n].seed / TILE_SEEDS == tile; ++n) {
    const Node* node = chains->nodes + n;
    links[node->seed].seed[side] = node->link.seed;
    links[node->seed].misfit[side] = node->link.misfit;
  }
}

#endif
