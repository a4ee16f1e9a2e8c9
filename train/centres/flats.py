"""Finds the stretches of a real stripe that lie on a flat surface, where its centres are known.

A plane of light meets a flat surface in a straight line, which lens distortion bends gently. So a
parabola through the rough centres is far more exact than any one of them. Nothing else in the
training pictures keeps a stripe that straight for a hundred lines. The stripe is split recursively,
as in the Douglas-Peucker algorithm, until each part fits a parabola or is too short.
"""

import numpy as np

from train.picture import Array

MIN_LINES = 100
MAX_GAP_LINES = 24
# A split is at least this many centres from either end, and drops this many to each side of it.
MIN_SPLIT_CENTRES = 8
DROPPED_CENTRES = 4

FIT_ROUNDS = 4
# An outlier's residual exceeds both this multiple of the median residual and this distance.
OUTLIER_MEDIANS, MIN_OUTLIER_PX = 4, 0.05

# Print under a stripe shifts its centres in proportion to its width. So each tolerance is a
# constant in pixels plus a share of the stripe's width.
#
# More than this share of the residuals must be within the first tolerance,
MIN_INLIER_SHARE, INLIER_PX, INLIER_WIDTHS = 0.98, 0.5, 0.4
# their median size must be within the second,
MEDIAN_PX, MEDIAN_WIDTHS = 0.05, 0.06
# and the median of this many residuals at each end must be within the third.
END_CENTRES, END_PX, END_WIDTHS = 16, 0.1, 0.1


def _fit_parabola(line: Array, step: Array) -> Array:
    """Fits a parabola to the centres, leaving out outliers, and returns its step on each line."""
    kept = np.ones(len(line), bool)
    for _ in range(FIT_ROUNDS):
        fitted = np.asarray(np.polynomial.Polynomial.fit(line[kept], step[kept], 2)(line))
        residual_px = np.abs(step - fitted)
        kept = residual_px <= max(OUTLIER_MEDIANS * np.median(residual_px), MIN_OUTLIER_PX)
    return fitted


def _is_flat(residual_px: Array, width_px: float) -> bool:
    size_px = np.abs(residual_px)
    ends = residual_px[:END_CENTRES], residual_px[-END_CENTRES:]
    return bool(
        (size_px < INLIER_PX + INLIER_WIDTHS * width_px).mean() > MIN_INLIER_SHARE
        and np.median(size_px) < MEDIAN_PX + MEDIAN_WIDTHS * width_px
        and all(abs(np.median(end)) < END_PX + END_WIDTHS * width_px for end in ends)
    )


def flat_stretches(line: Array, step: Array, width_px: Array) -> list[tuple[slice, Array]]:
    """Takes rough centres that are sorted by line. Returns each flat's slice and fitted steps."""
    if len(line) < MIN_LINES:
        return []
    widest_gap = int(np.diff(line).argmax())
    if line[widest_gap + 1] - line[widest_gap] > MAX_GAP_LINES:
        split = widest_gap + 1
    else:
        fitted = _fit_parabola(line, step)
        if _is_flat(step - fitted, float(np.median(width_px))):
            return [(slice(0, len(line)), fitted)]
        chord = np.interp(line, line[[0, -1]], step[[0, -1]])
        farthest = np.abs(step - chord).argmax()
        split = int(np.clip(farthest, MIN_SPLIT_CENTRES, len(line) - MIN_SPLIT_CENTRES))
    left = slice(0, max(split - DROPPED_CENTRES, 0))
    right = slice(split + DROPPED_CENTRES, len(line))
    return [
        (slice(part.start + flat.start, part.start + flat.stop), steps)
        for part in (left, right)
        for flat, steps in flat_stretches(line[part], step[part], width_px[part])
    ]
