// Evaluates the layers of the line network and the smoothing network, with a line in each lane. The
// layers are equivariant to mirroring the stripe's profile: `even` values stay the same, and `odd`
// values change their sign. So a mirrored stripe gets the mirrored centre, and a symmetric stripe's
// centre is not moved at all.
//
// mirrored_float.cl and mirrored_fixed.cl each define the type LineActivations, which holds
// PER_ACTIVATIONS values for each line, and these functions:
//
// to_activations() limits a network's inputs, and converts them.
//
// mirrored_layer() computes a layer of rectified linear units that keeps the symmetry. Each unit is
// evaluated for the profile and for its mirror image. The sum of the two results is an even output,
// and their difference is an odd output. The even values come first in both `in` and `out`. Odd
// units have no bias, since a bias would not change its sign.
//
// dense_layer() computes a fully connected layer without an activation, from hidden units.
// `weights` has a row of `units` values for each input, followed by a row of biases if the layer is
// `biased`. `units` must be a multiple of 2.

// The shape of a layer. It is constant wherever it is used.
typedef struct {
  int evens;
  int odds;
  int units;
  // The inputs lie within plus or minus this power of two, and the outputs within HIDDEN_LIMIT.
  // Fixed point takes its scales from the two limits, and saturates at them.
  int input_limit;
  // The even inputs from the first of these to before the second are the same in all lanes.
  int first_shared;
  int end_shared;
} MirroredLayer;

enum {
  MAX_MIRRORED_UNITS = 24,
  // The limit of the hidden units and of the features. On real photos they stay below half of this.
  // The rounding error of the centres grows with it, and is about 0.0003 px RMS.
  HIDDEN_LIMIT = 64,
};

INLINE LineFloats limited(LineFloats value, float limit) { return min(max(value, -limit), limit); }

// These two have the shapes of the logistic and the exponential function, but cost less. They are
// not approximations that could be swapped for those: the networks are trained with them.
INLINE LineFloats fast_sigmoid(LineFloats value) {
  return 0.5f + 0.5f * value * rsqrt(value * value + 1);
}
INLINE LineFloats fast_exp(LineFloats value) {
  const LineFloats grown = 1 + fabs(value) + value * value / 2;
  return value > 0 ? grown : 1 / grown;
}
