// The sizes of the trained networks, and where each layer lies in the array of weights. The host
// and the kernels both include this file, and the two network.py under train/ repeat the sizes.
//
// Four small networks decide which ridges are the laser, and each sees more than the one before.
// The screening network sees a peak's profile, the seed network a seed's pixels, the track network
// the seeds that are linked to it, and the frame network the whole frame.
//
// A layer is stored as one row of weights for each input, followed by a row of biases. A head,
// which gives a single logit, is one weight for each input followed by a bias.
#ifndef RANGELINE_KERNELS_MODEL_H
#define RANGELINE_KERNELS_MODEL_H

enum {
  BLOCK = 16,  // Inputs and units are handled in blocks of this many, which fill a float16.

  SCREEN_INPUTS = 3 * BLOCK,
  SCREEN_UNITS = 24,
  SEED_INPUTS = 10 * BLOCK,
  HIDDEN_UNITS = 4 * BLOCK,  // In the first layer of the seed, track and frame networks.
  // An embedding is the vector in which a network sums up a seed for the next network. A seed's
  // neighbours see only its first block.
  EMBEDDING_UNITS = 2 * BLOCK,
  TRACK_INPUTS = 9 * BLOCK,
  FRAME_INPUTS = 7 * BLOCK,
  MAX_INPUTS = 10 * BLOCK,  // The most inputs that any of these networks has.
  STRIP_SUMS = 3 * BLOCK,   // Values in the summary of a strip for the frame network (judge.cl).

  TRACK_HOPS = 16,  // The links that are followed to each side of a seed.
  NEAR_HOPS = 4,    // The first of those links, which count as its close neighbourhood.
};

// Two more networks find a stripe's centres: the line network from one line's pixels, and the
// smoothing network from the hits on the lines beside it. Even values stay the same when a profile
// is mirrored, and odd values change their sign (mirrored.cl).
enum {
  PROFILE_MOMENTS = 10,  // Chebyshev moments of a profile, for each of two channels.
  LINE_EVEN_INPUTS = PROFILE_MOMENTS + 22,
  LINE_ODD_INPUTS = PROFILE_MOMENTS + 6,
  LINE_INPUTS = LINE_EVEN_INPUTS + LINE_ODD_INPUTS,
  LINE_FIRST_UNITS = 24,
  LINE_SECOND_UNITS = 24,
  LINE_EVEN_OUTPUTS = 4,
  LINE_ODD_OUTPUTS = 2,  // Only the first is used, but units are computed in pairs.

  SMOOTHING_EVEN_INPUTS = BLOCK + 12,
  SMOOTHING_ODD_INPUTS = BLOCK,
  SMOOTHING_UNITS = 24,
  SMOOTHING_OUTPUTS = 4,
};

// The number of weights in a layer with even and odd units. Only the even units have biases.
#define LAYER_SIZE(evens, odds, even_units, odd_units) \
  (((evens) + 1) * (even_units) + (odds) * (odd_units))

// The index of each layer's first weight. The heads of the first four networks are padded to whole
// blocks, so that the layers after them stay aligned.
enum {
  SCREEN_LAYER = 0,
  SCREEN_HEAD = SCREEN_LAYER + (SCREEN_INPUTS + 1) * SCREEN_UNITS,
  SEED_LAYER = (SCREEN_HEAD + SCREEN_UNITS + BLOCK) / BLOCK * BLOCK,
  SEED_EMBEDDING_LAYER = SEED_LAYER + (SEED_INPUTS + 1) * HIDDEN_UNITS,
  TRACK_LAYER = SEED_EMBEDDING_LAYER + (HIDDEN_UNITS + 1) * EMBEDDING_UNITS,
  TRACK_EMBEDDING_LAYER = TRACK_LAYER + (TRACK_INPUTS + 1) * HIDDEN_UNITS,
  TRACK_HEAD = TRACK_EMBEDDING_LAYER + (HIDDEN_UNITS + 1) * EMBEDDING_UNITS,
  FRAME_LAYER = TRACK_HEAD + EMBEDDING_UNITS + BLOCK,
  FRAME_EMBEDDING_LAYER = FRAME_LAYER + (FRAME_INPUTS + 1) * HIDDEN_UNITS,
  FRAME_HEAD = FRAME_EMBEDDING_LAYER + (HIDDEN_UNITS + 1) * BLOCK,
  DETECTOR_WEIGHTS = FRAME_HEAD + 2 * BLOCK,

  LINE_FIRST_LAYER = DETECTOR_WEIGHTS,
  LINE_SECOND_LAYER = LINE_FIRST_LAYER + LAYER_SIZE(LINE_EVEN_INPUTS, LINE_ODD_INPUTS,
                                                    LINE_FIRST_UNITS, LINE_FIRST_UNITS),
  LINE_HEAD = LINE_SECOND_LAYER +
              LAYER_SIZE(LINE_FIRST_UNITS, LINE_FIRST_UNITS, LINE_SECOND_UNITS, LINE_SECOND_UNITS),
  SMOOTHING_LAYER = LINE_HEAD + LAYER_SIZE(LINE_SECOND_UNITS, LINE_SECOND_UNITS, LINE_EVEN_OUTPUTS,
                                           LINE_ODD_OUTPUTS),
  SMOOTHING_GATES = SMOOTHING_LAYER + LAYER_SIZE(SMOOTHING_EVEN_INPUTS, SMOOTHING_ODD_INPUTS,
                                                 SMOOTHING_UNITS, SMOOTHING_UNITS),
  SMOOTHING_HEAD = SMOOTHING_GATES + (SMOOTHING_UNITS + 1) * BLOCK,
  MODEL_WEIGHTS = SMOOTHING_HEAD + (SMOOTHING_UNITS + 1) * SMOOTHING_OUTPUTS,

  WEIGHT_SCALE = 1024,  // The files in weights/ hold each weight times this, as an integer.

  // On the device, the float weights are followed by a packed copy for fixed_point.cl, in which
  // each layer and head starts PACKED_WEIGHTS words after its floats. A packed layer has one row of
  // `units` words for every two inputs, each word holding a unit's two weights as 16-bit integers.
  // A row of 32-bit biases follows if the layer has them. All are multiplied by WEIGHT_SCALE. The
  // even and the odd part of a layer are packed as two layers.
  PACKED_WEIGHTS = (MODEL_WEIGHTS + BLOCK - 1) / BLOCK * BLOCK,
  // The most that the magnitudes of a unit's packed weights and bias may add up to. With 16-bit
  // inputs, its sum then fits into 32 bits.
  MAX_UNIT_WEIGHT = 65535,
};

#endif
