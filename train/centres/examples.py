"""Makes training examples for `centre`: the hits in a picture, with their inputs and labels.

A hit is a stripe's centre on one column. The kernels first find a rough centre, which the networks
then correct. An example has a row for each hit, with the arrays of extract_hits() and these labels:

    error               the true centre minus the rough one, in pixels; NaN if there is no stripe
    has_centre_label    whether `error` is exact enough to learn from
    has_presence_label  whether to learn from this hit that the stripe is, or is not, there
    flat                in a real frame, the number of the flat stretch that it lies on, or NO_FLAT
"""

import numpy as np

from train import augment
from train.centres.flats import flat_stretches
from train.dataset import DataConfig, Kind, random_picture
from train.engine import (
    HIT_FIELDS,
    HIT_MARGIN,
    LINE_INPUTS,
    NO_STEP,
    STRIP_LINES,
    KernelBuffers,
    load_engine,
)
from train.picture import Array, Example, Picture
from train.sampling import Random

CENTRE_SHARES = {
    Kind.REAL: 0.2,
    Kind.SIMULATED: 0.14,
    Kind.IDEAL: 0.08,
    Kind.PLAIN: 0.02,
    Kind.CHART: 0.08,
    Kind.DRAWN_WITH_LASER: 0.04,
    Kind.CLOSE_UP: 0.44,
}

NO_FLAT = -1
# The smoothing network sees this many lines to each side of a hit.
NEIGHBOUR_LINES = 8
NEIGHBOUR_OFFSETS = np.array([n for n in range(-NEIGHBOUR_LINES, NEIGHBOUR_LINES + 1) if n != 0])

# Each tolerance is a constant in pixels plus a multiple of the hit's width.
#
# In a synthetic picture, a hit gets a presence label if a stripe is this near on its own line,
NEAR_STRIPE_PX, NEAR_STRIPE_WIDTHS = 6, 3
# or if a stripe is this well in line with the hit, up to this many lines away.
IN_LINE_PX, IN_LINE_WIDTHS, IN_LINE_LINES = 2, 1, 2 * STRIP_LINES
# In a real frame, a hit must be this near to the traced stripe.
TRACED_PX, TRACED_WIDTHS = 1, 0.5


def extract_hits(buffers: KernelBuffers, lines: int) -> Example:
    """Returns each hit's position and shape, its line network's inputs, and its neighbours' rows.

    The kernels must have run without the weights of `centre`, so that each hit is still at its
    rough centre.
    """
    fields = dict(zip(HIT_FIELDS, buffers.hits.transpose(1, 0, 2), strict=True))
    steps = fields["step"]
    rank, line = np.nonzero(steps[:, HIT_MARGIN : HIT_MARGIN + lines] != NO_STEP)
    padded_line = line + HIT_MARGIN
    hits = {name: fields[name][rank, padded_line] for name in ("step", "slope", "width", "height")}
    # The kernels keep inputs for every seed that they tried on a line. Find the hit's own seed by
    # its rough centre, which is stored after the inputs.
    strip, line_in_strip = np.divmod(line, STRIP_LINES)
    tried = buffers.training_inputs["line"]
    matches = tried[strip, :, LINE_INPUTS, line_in_strip] == hits["step"][:, None]
    assert matches.any(1).all()
    seed_slot = matches.argmax(1)
    # Of a neighbouring line's two hits, take the one nearer to where the hit's slope points.
    neighbour_lines = padded_line[:, None] + NEIGHBOUR_OFFSETS
    expected = hits["step"][:, None] + hits["slope"][:, None] * NEIGHBOUR_OFFSETS
    nearer_rank = np.abs(steps[:, neighbour_lines] - expected).argmin(0)
    row_of_hit = np.full(steps.shape, -1, np.int32)
    row_of_hit[rank, padded_line] = np.arange(len(rank))
    return hits | {
        "line": line.astype(np.int32),
        "inputs": tried[strip, seed_slot, :LINE_INPUTS, line_in_strip].astype(np.float16),
        "neighbours": row_of_hit[nearer_rank, neighbour_lines],
    }


def _errors_px(picture: Picture, line: Array, step: Array) -> Array:
    """Returns the nearest true centre on each line minus `step`, or NaN if the line has none."""
    none = np.full(len(line), np.nan)
    errors = np.array([none] + [stripe.row[line] - step for stripe in picture.stripes])
    nearest = np.nan_to_num(np.abs(errors), nan=np.inf).argmin(0)
    return np.asarray(errors[nearest, np.arange(len(line))], np.float32)


def _synthetic_labels(hits: Example, picture: Picture) -> Example:
    """Labels the hits of a picture whose ground truth is exact.

    A hit far from any stripe is a mistake of the model `line`, and gets no presence label. If these
    networks learnt to reject such hits, they would also reject every faint or pale stripe, although
    `line` sees far more of the picture than they do.
    """
    error = _errors_px(picture, hits["line"], hits["step"])
    is_near = np.abs(error) < NEAR_STRIPE_PX + NEAR_STRIPE_WIDTHS * hits["width"]
    for offset in range(-IN_LINE_LINES, IN_LINE_LINES + 1, 2):
        line = np.clip(hits["line"] + offset, 0, picture.bgr.shape[1] - 1)
        miss_px = _errors_px(picture, line, hits["step"] + offset * hits["slope"])
        is_near |= np.abs(miss_px) < IN_LINE_PX + IN_LINE_WIDTHS * hits["width"]
    return {
        "error": error,
        "has_centre_label": np.ones(len(error), bool),
        "has_presence_label": is_near,
        "flat": np.full(len(error), NO_FLAT, np.int32),
    }


def _real_labels(hits: Example, picture: Picture) -> Example:
    """Labels the hits of a real frame.

    The traced stripe may be incomplete, so only hits on it get a presence label. It is also
    inexact, so only hits on flat surfaces get a centre label, from a curve fitted through them.
    """
    error = _errors_px(picture, hits["line"], hits["step"])
    is_traced = np.abs(error) < TRACED_PX + TRACED_WIDTHS * hits["width"]
    flat = np.full(len(error), NO_FLAT, np.int32)
    # Take one traced hit from each line, in the order of the lines.
    rows = np.flatnonzero(is_traced)
    rows = rows[np.unique(hits["line"][rows], return_index=True)[1]]
    stretches = flat_stretches(*(hits[name][rows] for name in ("line", "step", "width")))
    for number, (part, fitted_steps) in enumerate(stretches):
        error[rows[part]] = fitted_steps - hits["step"][rows[part]]
        flat[rows[part]] = number
    return {
        "error": error,
        "has_centre_label": flat != NO_FLAT,
        "has_presence_label": is_traced,
        "flat": flat,
    }


def centre_examples(config: DataConfig, line_weights: Array, rng: Random) -> list[Example]:
    """Returns the example for one random picture, or nothing if the kernels find no hit in it."""
    picture, kind = random_picture(config, rng, CENTRE_SHARES)
    if rng.bernoulli(0.3):
        picture = augment.with_colour_cast(rng, picture, 0.15)
    if rng.bernoulli(0.6):
        quality = rng.uniform(50, 85) if rng.bernoulli(0.4) else rng.uniform(85, 100)
        picture = augment.jpeg_compressed(rng, picture, quality)
    buffers = load_engine(config.tap_library).detect(picture, False, line_weights)
    hits = extract_hits(buffers, picture.bgr.shape[1])
    if len(hits["step"]) == 0:
        return []
    return [hits | (_real_labels if kind is Kind.REAL else _synthetic_labels)(hits, picture)]
