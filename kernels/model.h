// The shape of the trained model, for the host and the kernels. train/network.py has the same.
//
// Four small networks judge in turn, each seeing more: a peak's profile, a seed's pixels, the track
// that it lies on, and the whole frame. A layer is stored as a row of weights for each input, and a
// row of biases. A head, which gives a logit, is a weight for each input and then a bias.
#ifndef RANGELINE_KERNELS_MODEL_H
#define RANGELINE_KERNELS_MODEL_H

enum {
  ROW = 16,  // Inputs, units and sums come in rows of this many.

  SCREEN_INPUTS = 3 * ROW,
  SCREEN_UNITS = 24,
  SEED_INPUTS = 10 * ROW,
  HIDDEN_UNITS = 4 * ROW,  // Of the first layer of the seed's, the track's and the frame's network.
  CODE_UNITS = 2 * ROW,    // What a network makes of a seed. Other seeds see the first row.
  TRACK_INPUTS = 9 * ROW,
  FRAME_INPUTS = 7 * ROW,
  MOST_INPUTS = 10 * ROW,
  STRIP_SUMS = 3 * ROW,  // What each strip tells the rest of the frame.

  TRACK_HOPS = 16,  // How many links are followed to each side.
  NEAR_HOPS = 4,
};

// Two more networks give a stripe's centres: the line network from one line's pixels, and the
// smoothing network from the lines beside it. mirrored.cl says what even and odd values are.
enum {
  PROFILE_MOMENTS = 10,
  LINE_EVEN_INPUTS = PROFILE_MOMENTS + 22,
  LINE_ODD_INPUTS = PROFILE_MOMENTS + 6,
  LINE_INPUTS = LINE_EVEN_INPUTS + LINE_ODD_INPUTS,
  LINE_FIRST_UNITS = 24,
  LINE_SECOND_UNITS = 24,
  LINE_EVEN_OUTPUTS = 4,
  LINE_ODD_OUTPUTS = 2,  // Units come in pairs, so the last one is unused.

  SMOOTHING_EVEN_INPUTS = ROW + 12,
  SMOOTHING_ODD_INPUTS = ROW,
  SMOOTHING_UNITS = 24,
  SMOOTHING_OUTPUTS = 4,
};

// The number of weights in a layer of those networks.
#define LAYER_SIZE(evens, odds, even_units, odd_units) \
  (((evens) + 1) * (even_units) + (odds) * (odd_units))

// Where each part starts among the weights.
enum {
  SCREEN_LAYER = 0,
  SCREEN_HEAD = SCREEN_LAYER + (SCREEN_INPUTS + 1) * SCREEN_UNITS,
  SEED_LAYER = (SCREEN_HEAD + SCREEN_UNITS + ROW) / ROW * ROW,
  SEED_CODE = SEED_LAYER + (SEED_INPUTS + 1) * HIDDEN_UNITS,
  TRACK_LAYER = SEED_CODE + (HIDDEN_UNITS + 1) * CODE_UNITS,
  TRACK_CODE = TRACK_LAYER + (TRACK_INPUTS + 1) * HIDDEN_UNITS,
  TRACK_HEAD = TRACK_CODE + (HIDDEN_UNITS + 1) * CODE_UNITS,
  FRAME_LAYER = TRACK_HEAD + CODE_UNITS + ROW,
  FRAME_CODE = FRAME_LAYER + (FRAME_INPUTS + 1) * HIDDEN_UNITS,
  FRAME_HEAD = FRAME_CODE + (HIDDEN_UNITS + 1) * ROW,
  DETECTOR_WEIGHTS = FRAME_HEAD + 2 * ROW,

  LINE_FIRST_LAYER = DETECTOR_WEIGHTS,
  LINE_SECOND_LAYER = LINE_FIRST_LAYER + LAYER_SIZE(LINE_EVEN_INPUTS, LINE_ODD_INPUTS,
                                                    LINE_FIRST_UNITS, LINE_FIRST_UNITS),
  LINE_HEAD = LINE_SECOND_LAYER +
              LAYER_SIZE(LINE_FIRST_UNITS, LINE_FIRST_UNITS, LINE_SECOND_UNITS, LINE_SECOND_UNITS),
  SMOOTHING_LAYER = LINE_HEAD + LAYER_SIZE(LINE_SECOND_UNITS, LINE_SECOND_UNITS, LINE_EVEN_OUTPUTS,
                                           LINE_ODD_OUTPUTS),
  SMOOTHING_GATES = SMOOTHING_LAYER + LAYER_SIZE(SMOOTHING_EVEN_INPUTS, SMOOTHING_ODD_INPUTS,
                                                 SMOOTHING_UNITS, SMOOTHING_UNITS),
  SMOOTHING_HEAD = SMOOTHING_GATES + (SMOOTHING_UNITS + 1) * ROW,
  MODEL_WEIGHTS = SMOOTHING_HEAD + (SMOOTHING_UNITS + 1) * SMOOTHING_OUTPUTS,

  WEIGHT_STEPS = 1024,  // The generated file holds weights as multiples of one over this.
};

#endif
