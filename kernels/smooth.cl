// Refines each hit from the hits on the lines beside it, by fitting a straight line through them
// with weighted least squares. The smoothing network sets each neighbour's weight, so that jumps,
// corners and bumps in the stripe stay sharp. Out come the final centre, its standard deviation,
// and the probability that the point is right. docs/detector.md defines the terms.

enum { SMOOTHING_INPUTS = SMOOTHING_EVEN_INPUTS + SMOOTHING_ODD_INPUTS };

// Writes the smoothing network's inputs. The even ones are each neighbour's reliability and then
// facts about the hit, and the odd ones are the neighbours' residuals from the common slope.
INLINE void describe_neighbours(const Hit* hit, const Neighbour* neighbours, LineFloats slope,
                                LineFloats* inputs) {
  const LineFloats variance = hit->sigma * hit->sigma + variance_floor;
  LineFloats* even = inputs;
  LineFloats* odd = inputs + SMOOTHING_EVEN_INPUTS;
  LineFloats reliability_sum = 1;
  LineFloats features[2] = {(LineFloats)0, (LineFloats)0};
  FOR_NEIGHBOURS(i, 0, NEIGHBOURS) {
    const Neighbour neighbour = neighbours[i];
    // This is 1 for a close neighbour that is as precise as the hit itself, and at most 2.
    const LineFloats reliability =
        estimated_ratio(2 * variance * neighbour.closeness, variance + neighbour.variance);
    const LineFloats residual = neighbour.offset - slope * lines_away[i];
    even[i] = reliability;
    odd[i] = 2 * reliability *
             estimated_ratio(residual,
                             fabs(residual) + (residual_knee_sigmas * hit->sigma + variance_floor));
    reliability_sum += reliability;
    features[0] += reliability * neighbour.features[0];
    features[1] += reliability * neighbour.features[1];
  }
  even += NEIGHBOURS;
  even[0] = 2 * hit->presence - 1;
  even[1] = SOFT_LIMIT_2(hit->sigma, sigma_knee_steps);
  even[2] = SOFT_LIMIT_2(hit->sigma, hit->width / widths_per_sigma_at_knee + sigma_floor_steps);
  even[3] = SOFT_LIMIT_2(hit->width, line_width_knee_steps);
  even[4] = hit->features[0];
  even[5] = hit->features[1];
  even[6] = features[0] / reliability_sum;
  even[7] = features[1] / reliability_sum;
  // Blur carries a stripe past its end, where it fades from line to line. The heights on the
  // nearest lines to each side show that.
  enum { FADE_LINES = 2 };
#pragma unroll
  for (int i = 0; i < 2 * FADE_LINES; ++i) {
    const Neighbour near = neighbours[NEIGHBOUR_LINES - FADE_LINES + i];
    even[8 + i] = BALANCE(near.closeness * near.height, hit->height + line_height_floor_levels);
  }
}

OUTLINED void run_smoothing_network(Weights weights, const LineFloats* inputs, LineFloats* gates,
                                    LineFloats* out) {
  const MirroredLayer layer = {.evens = SMOOTHING_EVEN_INPUTS,
                               .odds = SMOOTHING_ODD_INPUTS,
                               .units = SMOOTHING_UNITS,
                               .input_limit = HIDDEN_LIMIT};
  LineActivations in[SMOOTHING_INPUTS / PER_ACTIVATIONS];
  LineActivations hidden[2 * SMOOTHING_UNITS / PER_ACTIVATIONS];
  to_activations(inputs, SMOOTHING_INPUTS, layer.input_limit, in);
  mirrored_layer(weights + SMOOTHING_LAYER, layer, in, hidden);
  dense_layer(weights + SMOOTHING_GATES, hidden, SMOOTHING_UNITS, gates, NEIGHBOURS, true);
  dense_layer(weights + SMOOTHING_HEAD, hidden, SMOOTHING_UNITS, out, SMOOTHING_OUTPUTS, true);
}

// The value of a fitted straight line at the hit's own line.
typedef struct {
  LineFloats offset;    // From the hit's step.
  LineFloats leverage;  // The variance of `offset`, relative to that of the hit alone.
} LineFit;

// Fits a straight line to the neighbours' offsets by weighted least squares. The hit itself lies at
// the origin, with a weight of 1. A neighbour's weight is the product of its inverse variance, its
// closeness, the network's gate for it, and a robust factor. That factor falls as the neighbour
// misses the line of the given `slope` through the hit, in units of `tolerance`.
INLINE LineFit fit_line(ParamsPtr p, const Neighbour* neighbours, const LineFloats* gates,
                        LineFloats own_variance, LineFloats slope, LineFloats tolerance) {
  // This ridge term, in squared lines, keeps the fit solvable when no neighbour has any weight.
  const float slope_regularisation = 0.05f;
  // No neighbour counts as more than this many times as precise as the hit, which keeps the sums
  // well conditioned.
  const float max_precision_ratio = 64;
  const LineFloats per_tolerance = 1 / tolerance;
  const int first = NEIGHBOUR_LINES - p->smoothing_lines;
  const int end = NEIGHBOUR_LINES + p->smoothing_lines;
  // Two short loops are faster than one long chain of dependent operations.
  LineFloats weights[NEIGHBOURS];
  FOR_NEIGHBOURS(i, first, end) {
    const LineFloats miss = (neighbours[i].offset - slope * lines_away[i]) * per_tolerance;
    // Squaring keeps the gate positive. Unlike a clamp, it has no flat part where training stalls.
    const LineFloats gate = estimated_ratio(gates[i], 1 + miss * miss);
    const LineFloats precision =
        estimated_ratio(own_variance, neighbours[i].variance + own_variance / max_precision_ratio);
    weights[i] = gate * gate * (precision * neighbours[i].closeness);
  }
  LineFloats n = 1;
  LineFloats sx = 0;
  LineFloats sy = 0;
  LineFloats sxx = slope_regularisation;
  LineFloats sxy = 0;
  FOR_NEIGHBOURS(i, first, end) {
    const LineFloats moment = weights[i] * lines_away[i];
    n += weights[i];
    sx += moment;
    sy += weights[i] * neighbours[i].offset;
    sxx += moment * lines_away[i];
    sxy += moment * neighbours[i].offset;
  }
  const LineFloats inverse = 1 / (n * sxx - sx * sx);
  return (LineFit){(sxx * sy - sx * sxy) * inverse, sxx * inverse};
}

// Returns where a hit is certain enough to report. A doubtful hit within a stripe is at worst a
// little off. A doubtful hit at a stripe's end may be blur that has crossed a jump in depth, and
// its range would be far off, so it needs a higher presence.
INLINE Mask is_reliable(ParamsPtr p, int line, LineFloats presence, const Neighbour* neighbours) {
  // Support is the sum of the neighbours' closeness, and so is about a number of lines.
  const float min_side_support = 3;      // With less on either side, the hit is at a stripe's end.
  const float min_total_support = 0.5f;  // With less in all, the hit is isolated, and is dropped.
  enum { FRAME_EDGE_LINES = 4 };  // This close to the frame's edge, the stripe is only cut off.
  LineFloats sides[2] = {(LineFloats)0, (LineFloats)0};
#pragma unroll
  for (int i = 0; i < NEIGHBOURS; ++i) sides[i / NEIGHBOUR_LINES] += neighbours[i].closeness;
  const LineInts lines = line + LANE_INDICES;
  const Mask is_inner = (sides[0] >= min_side_support || lines < FRAME_EDGE_LINES) &&
                        (sides[1] >= min_side_support || lines >= p->lines - FRAME_EDGE_LINES);
  return sides[0] + sides[1] >= min_total_support &&
         presence >= (is_inner ? (LineFloats)min_inner_presence : (LineFloats)min_end_presence);
}

// Returns the hits of one rank on the lanes that start at `line`, with their final step, sigma,
// score and probability. A hit that is unreliable, or outside the user's limits on width, gets
// NO_STEP.
OUTLINED Hit smoothed_hit(ParamsPtr p, Weights weights, Hits hits, int rank, int line) {
  if (!has_hits(p, hits, rank, line)) return NO_HIT;
  Hit hit = load_hits(p, hits, rank, line);
  Neighbour neighbours[NEIGHBOURS];
  find_neighbours(p, hits, &hit, line, neighbours);
  LineFloats inputs[SMOOTHING_INPUTS];
  const LineFloats variance = hit.sigma * hit.sigma + variance_floor;
  const LineFloats slope = common_slope(neighbours, variance);
  describe_neighbours(&hit, neighbours, slope, inputs);
  LineFloats gates[NEIGHBOURS];
  LineFloats out[SMOOTHING_OUTPUTS];
  run_smoothing_network(weights, inputs, gates, out);

  // The outputs are the presence, two parts of the variance, and the fit's tolerance. These
  // constants are their values for an output of 0, and the weights depend on them.
  const float tolerance_sigmas = 4;
  const float shared_variance_share = 0.1f;
  const float tolerance_floor_steps = 1e-3f;  // This avoids a division by zero.
  const LineFit fit =
      fit_line(p, neighbours, gates, variance, slope,
               tolerance_sigmas * hit.sigma * fast_exp(out[3]) + tolerance_floor_steps);
  // The first part of the variance is noise, which the fit reduces. The second is the error that
  // neighbouring lines share, which it cannot reduce.
  const LineFloats growth =
      fit.leverage * fast_exp(out[1]) + shared_variance_share * fast_exp(out[2]);
  const float compression_sigma =
      !p->gate.mono && p->pixels.channel[1].x_shift ? subsampled_sigma_px : 0;
  const LineFloats margin =
      hit.clipped != 0 ? (LineFloats)clipped_sigma_margin : (LineFloats)sigma_margin;
  hit.sigma = sqrt(margin * margin * variance * growth + compression_sigma * compression_sigma);
  const LineFloats presence = fast_sigmoid(out[0]);
  // A hit on a crowded line is kept however doubtful it is, so that the line is reported as
  // ambiguous.
  const Mask found = hit.step != NO_STEP && hit.width <= p->width_max_px &&
                     hit.width >= p->width_min_px &&
                     (is_reliable(p, line, presence, neighbours) || hit.crowded != 0);
  hit.step = found ? hit.step + fit.offset : NO_STEP;
  // A sigma above that of a clean stripe lowers the score, so that a bright blotch loses to a
  // stripe on the same line. The score halves when the squared excess times the penalty equals the
  // width.
  const float clean_sigma_px = 0.7f;
  const float excess_sigma_penalty = 16;  // Per pixel.
  const LineFloats excess = max(hit.sigma - clean_sigma_px, 0.0f);
  hit.score = found ? hit.score * presence * hit.width /
                          (hit.width + excess_sigma_penalty * excess * excess)
                    : 0.0f;
  // This multiplies the presence's odds by false_point_cost, which undoes the bias of training.
  hit.probability *= false_point_cost * presence / (1 + (false_point_cost - 1) * presence);
  return hit;
}
