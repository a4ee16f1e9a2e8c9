"""Finds the stretches of a real stripe that lie on a flat surface, where its centres are known.

A sheet of light meets a flat surface in a straight line, which a lens bends gently. No other thing
in the training pictures keeps a stripe that straight for a hundred lines.
"""

import numpy as np

from train.picture import Array

LEAST_LINES = 100
LONGEST_GAP_LINES = 24


def _curve_through(line: Array, step: Array) -> Array:
    """The steps of a parabola that is fitted to the centres, less their outliers."""
    kept = np.ones(len(line), bool)
    for _ in range(4):
        fitted = np.asarray(np.polynomial.Polynomial.fit(line[kept], step[kept], 2)(line))
        off_px = np.abs(step - fitted)
        kept = off_px <= max(4 * np.median(off_px), 0.05)
    return fitted


def flat_stretches(line: Array, step: Array, width_px: Array) -> list[tuple[slice, Array]]:
    """Each flat stretch of rough centres, which are sorted by line, with its true steps."""
    if len(line) < LEAST_LINES:
        return []
    fitted = _curve_through(line, step)
    off_px = step - fitted
    # Print under a stripe moves its centres by a share of its width, and then lets them return.
    typical_px = float(np.median(width_px))
    is_near = np.abs(off_px) < 0.5 + 0.4 * typical_px
    ends_fit = all(
        abs(np.median(end)) < 0.1 + 0.1 * typical_px for end in (off_px[:16], off_px[-16:])
    )
    gap = int(np.diff(line).argmax())
    if line[gap + 1] - line[gap] > LONGEST_GAP_LINES:
        cut = gap + 1
    elif (
        is_near.mean() > 0.98 and np.median(np.abs(off_px)) < 0.05 + 0.06 * typical_px and ends_fit
    ):
        return [(slice(0, len(line)), fitted)]
    else:
        chord = np.interp(line, line[[0, -1]], step[[0, -1]])
        cut = int(np.clip(np.abs(step - chord).argmax(), 8, len(line) - 8))
    stretches = []
    for part in slice(0, max(cut - 4, 0)), slice(cut + 4, len(line)):
        for own, steps in flat_stretches(line[part], step[part], width_px[part]):
            stretches.append((slice(own.start + part.start, own.stop + part.start), steps))
    return stretches
