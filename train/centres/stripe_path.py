"""The path of a close-up's stripe over flat surfaces, steps, corners, bumps, poles and gaps."""

import math
from dataclasses import dataclass

import numpy as np

from train.picture import Array
from train.sampling import Random
from train.scenes import smooth_noise


@dataclass
class StripePath:
    """Each array has one value for each sample position along the stripe."""

    row_px: Array  # The stripe's centre, or NaN in a gap.
    slope: Array  # In rows per column, without the surface's small features.
    surface: Array  # The surface's number, which goes up by one at each step in depth.


def _random_slope(rng: Random) -> float:
    if rng.bernoulli(0.7):
        return rng.normal(0.05)
    return rng.normal(0.4) if rng.bernoulli(0.65) else rng.sign() * rng.log_uniform(0.8, 5.7)


def _surface_detail_px(rng: Random, x_px: Array) -> Array:
    """Returns the rows by which bumps, ripples and curvature displace the stripe on a surface.

    These small features are real shape, which the smoothing network must learn to keep.
    """
    detail = np.zeros_like(x_px)
    length_px = x_px[-1] - x_px[0] + 1
    if rng.bernoulli(0.3):
        for _ in range(1 + int(length_px / rng.log_uniform(30, 150))):
            along = (x_px - rng.uniform(x_px[0], x_px[-1])) / rng.log_uniform(2, 12)
            bump = np.exp(-np.minimum(np.abs(along) ** rng.log_uniform(2, 20), 50) * math.log(2))
            detail += bump * rng.sign() * rng.log_uniform(0.6, 3)
    if rng.bernoulli(0.12):
        knots = smooth_noise(rng, int(length_px) + 1, 1, rng.log_uniform(6, 50))[0]
        detail += np.interp(x_px - x_px[0], np.arange(len(knots)), knots) * rng.log_uniform(0.3, 3)
    if rng.bernoulli(0.15):  # The stripe crosses a cylinder.
        along = (x_px - x_px.mean()) / (length_px / 2)
        detail += rng.normal(0.2) * min(length_px, 150) * (np.sqrt(1.04 - along**2) - 0.2)
    return detail


def random_path(rng: Random, x_px: Array, height_px: int, width_px: float) -> StripePath:
    """Lays out a path at the evenly spaced positions `x_px`, one surface after another."""
    path = StripePath(np.full_like(x_px, np.nan), np.zeros_like(x_px), np.zeros(len(x_px), int))
    samples_per_px = round(1 / (x_px[1] - x_px[0]))
    # A typical length of 1e4 gives one surface across the whole picture.
    typical_length_px = 1e4 if rng.bernoulli(0.4) else rng.log_uniform(25, 250) + 2 * width_px
    margin_px = 1.3 * width_px + 5
    first, surface, row_px = 0, 0, height_px * rng.uniform(0.35, 0.65)
    slope = _random_slope(rng)
    while first < len(x_px):
        is_pole = typical_length_px < 1e4 and rng.bernoulli(0.12)
        if is_pole:
            length_px = rng.log_uniform(3, 14) + width_px
        else:
            length_px = typical_length_px * rng.log_uniform(0.4, 2)
        part = slice(first, first + int(length_px * samples_per_px))
        part_x_px = x_px[part]
        rows = row_px + slope * (part_x_px - part_x_px[0]) + _surface_detail_px(rng, part_x_px)
        rows -= rows[0] - row_px
        outside = np.flatnonzero(np.abs(rows - height_px / 2) > height_px / 2 - margin_px)
        count = max(int(outside[0]) if len(outside) else len(rows), 1)
        part = slice(first, first + count)
        path.row_px[part], path.surface[part] = rows[:count], surface
        path.slope[part] = slope
        first, row_px = part.stop, float(rows[count - 1])
        if len(outside) and rng.bernoulli(0.5):  # A corner turns the stripe back into the picture.
            slope = -slope * rng.log_uniform(0.3, 1.5)
        elif not len(outside) and rng.bernoulli(0.25):  # Any other corner.
            slope = _random_slope(rng)
        else:  # A step in depth, sometimes with a gap.
            surface += 1
            row_px += rng.sign() * rng.log_uniform(0.6, 5 * width_px + 25)
            if abs(row_px - height_px / 2) > height_px / 2 - margin_px - 2:
                row_px = rng.uniform(margin_px + 1, height_px - margin_px - 1)
            slope = slope if rng.bernoulli(0.6) else _random_slope(rng)
            first += int(rng.log_uniform(1.5, 100) * samples_per_px) if rng.bernoulli(0.3) else 0
    return path
