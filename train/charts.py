"""Small test charts of what is hardest to tell from a stripe, each beside its like that is one.

Drawn rooms hold too few of these to settle them, so the last round of training gets many.
Levels are added as they are stored, and the laser is red until the channels are turned at the end.
"""

from collections.abc import Callable

import cv2
import numpy as np

from train.picture import Array, Dice, Picture, Stripe


class Chart:
    """A picture with one line across it, which may be a laser's stripe on some of its columns."""

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        width, height = 8 * (12 + dice.below(24)), 8 * (10 + dice.below(12))
        self.x, self.y = np.arange(width), np.arange(height)[:, None]
        slope = dice.normal(0.2) if dice.chance(0.4) else 0
        self.row = height * dice.between(0.35, 0.65) + slope * (self.x - width / 2)
        self.width_px = dice.spread(2.5, 7)
        self.levels = np.zeros((height, width, 3))
        self.lit = np.zeros(width, bool)

    def colour(self, blue: float, green: float, red: float, spread: float = 8) -> Array:
        """Roughly that one."""
        return np.asarray(
            np.array([blue, green, red]) * self.dice.spread(0.8, 1.25) + self.dice.noise(3) * spread
        )

    def add(self, colour: Array, where: Array | bool = True) -> None:
        self.levels += np.broadcast_to(where, self.levels.shape[:2])[..., None] * colour

    def line(self, colour: Array, columns: Array | bool = True, is_laser: bool = False) -> None:
        self.add(colour, np.exp2(-4 * ((self.y - self.row) / self.width_px) ** 2) * columns)
        self.lit |= is_laser & columns

    def stripe(self, columns: Array | bool = True) -> None:
        leak = self.dice.between(0, 0.25)
        self.line(np.array([leak, leak, 1]) * self.dice.spread(80, 220), columns, True)

    def some_columns(self, least: float, most: float) -> Array:
        first = self.dice.between(0.2, 0.6) * len(self.x)
        return np.asarray((self.x >= first) & (self.x < first + self.dice.spread(least, most)))


def _wire_before_colour(chart: Chart) -> None:
    ground = chart.colour(60, 130, 50) if chart.dice.chance(0.6) else chart.colour(130, 60, 40)
    chart.add(ground)
    if chart.dice.chance(0.3):
        chart.stripe()
    else:  # The wire hides a part of the ground, and is grey.
        chart.line(chart.dice.between(0.1, 0.6) * -ground + chart.colour(85, 85, 90, 10))


def _band_beyond_the_end(chart: Chart) -> None:
    lit = (chart.x - chart.dice.between(0.3, 0.7) * len(chart.x)) * chart.dice.sign() > 0
    chart.add(chart.colour(40, 40, 165))
    band = np.abs(chart.y - chart.row) <= chart.width_px * chart.dice.between(0.3, 0.7)
    chart.add(chart.colour(120, 120, 0, 5), lit | band)
    chart.stripe(lit)


def _pole_or_diode(chart: Chart) -> None:
    chart.add(chart.colour(90, 90, 90))
    if chart.dice.chance(0.6):
        chart.width_px = chart.dice.between(2, 4)
        chart.stripe(chart.some_columns(2 * chart.width_px, 14))
    else:
        chart.width_px = chart.dice.spread(5, 16)
        away = (chart.x - chart.dice.between(0.2, 0.8) * len(chart.x)) / chart.width_px
        chart.add(
            chart.colour(40, 40, 160),
            np.exp2(-4 * (away**2 + ((chart.y - chart.row) / chart.width_px) ** 2)),
        )


def _edge_beside(chart: Chart) -> None:
    chart.add(chart.colour(55, 55, 55))
    beyond_px = (chart.y - chart.row) * chart.dice.sign()
    chart.add(chart.colour(70, 70, 70, 4), beyond_px > chart.width_px * chart.dice.between(0, 1.2))
    if chart.dice.chance(0.85):
        chart.stripe()


def _white_core_on_red(chart: Chart) -> None:
    chart.add(chart.colour(45, 45, 200))
    chart.line(chart.colour(240, 260, 900, 30) * chart.dice.spread(0.7, 2), True, True)


def _cable_before_a_shadow(chart: Chart) -> None:
    shadow = chart.some_columns(32, 90)
    ground = chart.colour(140, 160, 170)
    chart.add(ground)
    chart.add(-chart.dice.between(0.6, 0.8) * ground, shadow[None])
    is_cable = chart.dice.chance(0.5)
    chart.line(chart.colour(-15, -20, 110, 6), shadow, not is_cable)
    if is_cable:
        chart.line(chart.colour(-115, -130, 0), ~shadow)


_KINDS: tuple[Callable[[Chart], None], ...] = (
    _wire_before_colour,
    _band_beyond_the_end,
    _pole_or_diode,
    _edge_beside,
    _white_core_on_red,
    _cable_before_a_shadow,
)


def chart_picture(dice: Dice) -> Picture:
    chart = Chart(dice)
    _KINDS[dice.below(len(_KINDS))](chart)
    turns = 0 if dice.chance(0.8) else 1 + dice.below(2)
    levels = np.roll(chart.levels, -turns, 2) + dice.noise(*chart.levels.shape) * dice.between(0, 3)
    row = np.where(chart.lit & (chart.row >= 0) & (chart.row < len(chart.y)), chart.row, np.nan)
    stripe = Stripe(row, np.full(len(row), chart.width_px), chart.lit)
    return Picture(cv2.convertScaleAbs(np.maximum(levels, 0)), 120.0 * turns, [stripe])
