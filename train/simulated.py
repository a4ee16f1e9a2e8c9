"""Pictures from the project's simulator (docs/simulator.md), with their ground truth."""

import numpy as np

from train.engine import Engine
from train.picture import Array, Picture, Spot, Stripe
from train.sampling import Random

# The simulator's true points have no width, so the stripe or spot is assumed to be this wide.
WIDTH_PX = 4.0


def _stripes_through(points: Array, width: int) -> list[Stripe]:
    """Interpolates the true points, as Engine.simulate() returns them, at each column.

    The stripe may cross a column twice, so this returns two Stripes: one with each column's first
    crossing, and one with its last.
    """
    (u0, v0, _, _), (u1, v1, graded, joined) = points[:-1].T, points[1:].T
    column = np.ceil(np.minimum(u0, u1))
    crosses = (joined > 0) & (column < np.maximum(u0, u1)) & (column >= 0) & (column < width)
    at = np.flatnonzero(crosses)
    rows = v0[at] + (v1 - v0)[at] * (column - u0)[at] / (u1 - u0)[at]
    stripes = []
    for order in slice(None), slice(None, None, -1):
        stripe = Stripe(np.full(width, np.nan), np.full(width, WIDTH_PX), np.zeros(width, bool))
        columns = column[at].astype(int)[order]
        stripe.row[columns] = rows[order]
        stripe.visible[columns] = graded[at][order] > 0
        stripes.append(stripe)
    return stripes


def simulated_picture(rng: Random, engine: Engine, hue_deg: float, dot: bool) -> Picture:
    width = rng.choice((640, 640, 960, 1280))
    # The stripe runs near the middle, so a frame of half the usual height saves time.
    bgr, points = engine.simulate(rng.integer(2**31), width, width * 3 // 8, hue_deg, dot)
    if dot:
        return Picture(
            bgr, hue_deg, spots=[Spot(u, v, WIDTH_PX, bool(ok)) for u, v, ok, _ in points]
        )
    return Picture(bgr, hue_deg, _stripes_through(points, width))
