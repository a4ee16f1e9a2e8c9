"""Labels peaks and seeds as laser or not, by their distance from a picture's ground truth.

A ridge that is close to a laser but not on it is left unlabelled, since it could fairly be either.
"""

import numpy as np

from train.engine import STRIP_LINES
from train.picture import Array, Picture, Spot, Stripe

POSITIVE = 1
NEGATIVE = 0
UNLABELLED = -1

# Each tolerance below is a constant in pixels plus a multiple of a width.
#
# A ridge is on a spot within this distance. The width is the ridge's or the spot's, whichever is
# greater, but at most MAX_SPOT_WIDTHS times the spot's.
ON_SPOT_PX, ON_SPOT_WIDTHS, MAX_SPOT_WIDTHS = 1, 0.35, 5
NEAR_SPOT_PX, NEAR_SPOT_WIDTHS = 3, 1.5
# A ridge is on a stripe within this distance. The width is the ridge's, limited to this range of
# multiples of the stripe's.
ON_STRIPE_PX, ON_STRIPE_WIDTHS = 1.2, 0.45
MIN_STRIPE_WIDTHS, MAX_STRIPE_WIDTHS = 0.7, 4
# It must also be centred, by the more generous of these shares of the stripe's width and its own. A
# wide ridge whose middle misses the stripe is an edge or a glow beside it.
CENTRED_PX, CENTRED_STRIPE_WIDTHS, CENTRED_RIDGE_WIDTHS = 2, 0.6, 0.2
# Its width must be plausible, as a multiple of the stripe's.
MIN_WIDTH_RATIO, MAX_WIDTH_RATIO, WIDTH_SLACK_PX = 0.25, 8, 6
# All of that must hold on this many of the strip's lines.
MIN_MATCHING_LINES = 2
# A ridge is near a stripe within this distance, if it is also at most a pixel from being on it.
NEAR_STRIPE_PX, NEAR_STRIPE_WIDTHS = 3, 1.2


def _match_spot(spot: Spot, line: Array, step: Array, width: Array) -> tuple[Array, Array]:
    """Returns which ridges are on the spot, and which are near it."""
    # A ridge spans its strip, so the distance counts from the strip's edge.
    along = np.maximum(np.abs(line - spot.u_px) - STRIP_LINES / 2, 0)
    distance = np.hypot(np.abs(step - spot.v_px), along)
    scale = np.minimum(np.maximum(width, spot.width_px), MAX_SPOT_WIDTHS * spot.width_px)
    is_on = (distance <= ON_SPOT_PX + ON_SPOT_WIDTHS * scale) & spot.visible
    return is_on, distance <= NEAR_SPOT_PX + NEAR_SPOT_WIDTHS * spot.width_px


def _match_stripe(
    stripe: Stripe, line: Array, step: Array, slope: Array, width: Array
) -> tuple[Array, Array]:
    """Returns which ridges are on the stripe, and which are near it."""
    # Nearness is tested on one more line to each side of the strip, because a stripe that ends just
    # short of a strip still glows into it.
    offsets = np.arange(STRIP_LINES + 2) - (STRIP_LINES + 1) / 2
    columns = np.clip(np.round(line[:, None] + offsets).astype(int), 0, len(stripe.row) - 1)
    distance = np.abs(step[:, None] + slope[:, None] * offsets - stripe.row[columns])
    width, true_width = width[:, None], stripe.width_px[columns]

    scale = np.clip(width, MIN_STRIPE_WIDTHS * true_width, MAX_STRIPE_WIDTHS * true_width)
    tolerance = ON_STRIPE_PX + ON_STRIPE_WIDTHS * scale
    is_centred = distance <= CENTRED_PX + np.maximum(
        CENTRED_STRIPE_WIDTHS * true_width, CENTRED_RIDGE_WIDTHS * width
    )
    width_fits = width > MIN_WIDTH_RATIO * true_width
    width_fits &= width < MAX_WIDTH_RATIO * true_width + WIDTH_SLACK_PX
    matches = (distance <= tolerance) & is_centred & width_fits & stripe.visible[columns]
    near_px = np.minimum(tolerance + 1, NEAR_STRIPE_PX + NEAR_STRIPE_WIDTHS * true_width)
    return matches[:, 1:-1].sum(1) >= MIN_MATCHING_LINES, (distance <= near_px).any(1)


def label_ridges(picture: Picture, line: Array, step: Array, slope: Array, width: Array) -> Array:
    """Returns POSITIVE, NEGATIVE or UNLABELLED for each ridge.

    A ridge passes through row `step` of column `line`, with a slope in rows per column and a width
    in pixels.
    """
    matches = [_match_spot(spot, line, step, width) for spot in picture.spots]
    matches += [_match_stripe(stripe, line, step, slope, width) for stripe in picture.stripes]
    on_any, near_any = np.zeros((2, len(step)), bool)
    for is_on, is_near in matches:
        on_any |= is_on
        near_any |= is_near
    return np.where(on_any, POSITIVE, np.where(near_any, UNLABELLED, NEGATIVE)).astype(np.int8)
