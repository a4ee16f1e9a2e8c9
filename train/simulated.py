"""Pictures from the simulator."""

import numpy as np

from train.engine import Engine
from train.picture import Array, Dice, Picture, Spot, Stripe


def _stripes_through(points: Array, width: int) -> list[Stripe]:
    """A column may meet the stripe twice, so one stripe has its first crossing and one its last."""
    (u0, v0, _, _), (u1, v1, graded, joined) = points[:-1].T, points[1:].T
    column = np.ceil(np.minimum(u0, u1))
    crosses = (joined > 0) & (column < np.maximum(u0, u1)) & (column >= 0) & (column < width)
    at = np.flatnonzero(crosses)
    rows = v0[at] + (v1 - v0)[at] * (column - u0)[at] / (u1 - u0)[at]
    stripes = []
    for order in slice(None), slice(None, None, -1):
        stripe = Stripe(np.full(width, np.nan), np.full(width, 4.0), np.zeros(width, bool))
        columns = column[at].astype(int)[order]
        stripe.row[columns] = rows[order]
        stripe.visible[columns] = graded[at][order] > 0
        stripes.append(stripe)
    return stripes


def simulated_picture(dice: Dice, engine: Engine, hue_deg: float, dot: bool) -> Picture:
    width = (640, 640, 960, 1280)[dice.below(4)]
    # The stripe runs near the middle, and the rest of a frame would cost more than it teaches.
    bgr, points = engine.simulate(dice.below(2**31), width, width * 3 // 8, hue_deg, dot)
    if dot:
        return Picture(bgr, hue_deg, spots=[Spot(u, v, 4, bool(ok)) for u, v, ok, _ in points])
    return Picture(bgr, hue_deg, _stripes_through(points, width))
