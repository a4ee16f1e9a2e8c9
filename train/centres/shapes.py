"""The course of a stripe over boards and parts: flats, steps, corners, bumps, poles and gaps."""

import math
from dataclasses import dataclass

import numpy as np

from train.picture import Array, Dice
from train.rooms import smooth_noise


@dataclass
class Course:
    """A value for each of the places `x_px` along the stripe."""

    row_px: Array  # NaN in a shadow.
    slope: Array  # Of the surface, without its small features.
    surface: Array  # Counts the steps in depth, at which the material may change too.


def _any_slope(dice: Dice) -> float:
    if dice.chance(0.7):
        return dice.normal(0.05)
    return dice.normal(0.4) if dice.chance(0.65) else dice.sign() * dice.spread(0.8, 5.7)


def _relief_px(dice: Dice, x_px: Array) -> Array:
    """Small features on one surface, which smoothing must not flatten."""
    relief = np.zeros_like(x_px)
    length_px = x_px[-1] - x_px[0] + 1
    if dice.chance(0.3):
        for _ in range(1 + int(length_px / dice.spread(30, 150))):
            along = (x_px - dice.between(x_px[0], x_px[-1])) / dice.spread(2, 12)
            bump = np.exp(-np.minimum(np.abs(along) ** dice.spread(2, 20), 50) * math.log(2))
            relief += bump * dice.sign() * dice.spread(0.6, 3)
    if dice.chance(0.12):
        knots = smooth_noise(dice, int(length_px) + 1, 1, dice.spread(6, 50))[0]
        relief += np.interp(x_px - x_px[0], np.arange(len(knots)), knots) * dice.spread(0.3, 3)
    if dice.chance(0.15):  # A round thing.
        along = (x_px - x_px.mean()) / (length_px / 2)
        relief += dice.normal(0.2) * min(length_px, 150) * (np.sqrt(1.04 - along**2) - 0.2)
    return relief


def any_course(dice: Dice, x_px: Array, height_px: int, width_px: float) -> Course:
    course = Course(np.full_like(x_px, np.nan), np.zeros_like(x_px), np.zeros(len(x_px), int))
    per_px = round(1 / (x_px[1] - x_px[0]))
    usual_px = 1e4 if dice.chance(0.4) else dice.spread(25, 250) + 2 * width_px
    margin_px = 1.3 * width_px + 5
    first, surface, row_px = 0, 0, height_px * dice.between(0.35, 0.65)
    slope = _any_slope(dice)
    while first < len(x_px):
        is_pole = usual_px < 1e4 and dice.chance(0.12)
        length_px = dice.spread(3, 14) + width_px if is_pole else usual_px * dice.spread(0.4, 2)
        part = slice(first, first + int(length_px * per_px))
        own_x = x_px[part]
        rows = row_px + slope * (own_x - own_x[0]) + _relief_px(dice, own_x)
        rows -= rows[0] - row_px
        outside = np.flatnonzero(np.abs(rows - height_px / 2) > height_px / 2 - margin_px)
        count = max(int(outside[0]) if len(outside) else len(rows), 1)
        part = slice(first, first + count)
        course.row_px[part], course.surface[part] = rows[:count], surface
        course.slope[part] = slope
        first, row_px = part.stop, float(rows[count - 1])
        if len(outside) and dice.chance(0.5):  # A corner that leads back into the picture.
            slope = -slope * dice.spread(0.3, 1.5)
        elif not len(outside) and dice.chance(0.25):
            slope = _any_slope(dice)
        else:
            surface += 1
            row_px += dice.sign() * dice.spread(0.6, 5 * width_px + 25)
            if abs(row_px - height_px / 2) > height_px / 2 - margin_px - 2:
                row_px = dice.between(margin_px + 1, height_px - margin_px - 1)
            slope = slope if dice.chance(0.6) else _any_slope(dice)
            first += int(dice.spread(1.5, 100) * per_px) if dice.chance(0.3) else 0
    return course
