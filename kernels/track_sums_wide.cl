// Makes the TrackSide (track.cl) for each side of a tile's seeds on a CPU. Following TRACK_HOPS
// links from every seed would add up the same values many times. So each Node (link_wide.cl), which
// is a seed with its link to one side, gets the sums over all the rest of its track. The sum over
// the stretch between two nodes is then the difference of theirs.
#if WIDE

INLINE int node_index(const Chains* chains, int seed) {
  return chains->node_of_seed[seed - chains->first_seed];
}

// Fills in the nodes' running sums and paths, from the tracks' ends backwards.
INLINE void sum_along_nodes(Seeds seeds, Chains* chains) {
  for (int n = chains->count - 1; n >= 0; --n) {
    Node* node = chains->nodes + n;
    const int to = node->to;
    if (to < 0) {
      *node = (Node){.path = (uchar16)n, .seed = node->seed, .to = -1, .misfit = 1};
      continue;
    }
    const int index = node_index(chains, to);
    const Node* next = chains->nodes + index;
    node->embeddings = next->embeddings + LOAD_BLOCK(__global, 0, seeds[to].embedding);
    node->colours = next->colours + visible_colour(seeds + to);
    node->slope = slope_of_link(seeds, node->seed, to);
    const float bend = next->to < 0 ? 0 : bend_between(node->slope, next->slope);
    node->changes =
        next->changes + (float4)(node->misfit, height_change(seeds, node->seed, to), 1, bend);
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
  const float first_bend = own->to < 0 ? 0 : bend_between(seeds[from].slope, own->slope);
  const float bends = first_bend + (own->changes.w - nodes[own->path.se].changes.w);
  const Walk walk = {(int)changes.z, far->seed, own->misfit, changes.x, changes.y, bends};
  set_track_shape(p, seeds, from, side, walk, &summary);
  return summary;
}

#endif
