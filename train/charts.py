"""Small test charts of the hardest cases: stripes, and distractors that look nearly the same.

Such cases are too rare in drawn scenes for the networks to learn them, so fine-tuning gets many of
these charts. They are painted directly in 8-bit levels, without a camera model, and for a red
laser or a mono camera.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np

from train.picture import Array, Picture, Stripe
from train.sampling import Random


class Chart:
    """A picture with one line across it, which may be a laser's stripe on some of its columns."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        width, height = 8 * (12 + rng.integer(24)), 8 * (10 + rng.integer(12))
        self.x, self.y = np.arange(width), np.arange(height)[:, None]
        slope = rng.normal(0.2) if rng.bernoulli(0.4) else 0
        self.row = height * rng.uniform(0.35, 0.65) + slope * (self.x - width / 2)
        self.width_px = rng.log_uniform(2.5, 7)
        self.levels = np.zeros((height, width, 3))
        self.lit = np.zeros(width, bool)
        self.reflection_row = np.full(width, np.nan)
        self.is_mono = False

    def colour(self, blue: float, green: float, red: float, sigma: float = 8) -> Array:
        """Returns that colour with a random gain, and with noise of `sigma` levels on it."""
        return np.asarray(
            np.array([blue, green, red]) * self.rng.log_uniform(0.8, 1.25)
            + self.rng.standard_normal(3) * sigma
        )

    def add(self, colour: Array, where: Array | bool = True) -> None:
        self.levels += np.broadcast_to(where, self.levels.shape[:2])[..., None] * colour

    def line(self, colour: Array, columns: Array | bool = True, is_laser: bool = False) -> None:
        """Adds the line, with a Gaussian profile, on the columns that the mask selects."""
        self.add(colour, np.exp2(-4 * ((self.y - self.row) / self.width_px) ** 2) * columns)
        self.lit |= is_laser & columns

    def stripe(self, columns: Array | bool = True) -> None:
        """Adds the line as a red laser's stripe."""
        leak = self.rng.uniform(0, 0.25)
        self.line(np.array([leak, leak, 1]) * self.rng.log_uniform(80, 220), columns, True)

    def random_columns(self, shortest: float, longest: float) -> Array:
        """Returns a mask of adjacent columns, between `shortest` and `longest` in number."""
        first = self.rng.uniform(0.2, 0.6) * len(self.x)
        return np.asarray(
            (self.x >= first) & (self.x < first + self.rng.log_uniform(shortest, longest))
        )


def _wire_on_coloured_surface(chart: Chart) -> None:
    """A stripe or a grey wire on a green or blue surface. Both are redder than that surface."""
    surface = chart.colour(60, 130, 50) if chart.rng.bernoulli(0.6) else chart.colour(130, 60, 40)
    chart.add(surface)
    if chart.rng.bernoulli(0.3):
        chart.stripe()
    else:  # The wire is grey, and partly hides the coloured surface.
        chart.line(chart.rng.uniform(0.1, 0.6) * -surface + chart.colour(85, 85, 90, 10))


def _band_continuing_stripe(chart: Chart) -> None:
    """A stripe on a pale surface ends at a red one, on which a pale band continues its line."""
    lit = (chart.x - chart.rng.uniform(0.3, 0.7) * len(chart.x)) * chart.rng.sign() > 0
    chart.add(chart.colour(40, 40, 165))
    band = np.abs(chart.y - chart.row) <= chart.width_px * chart.rng.uniform(0.3, 0.7)
    chart.add(chart.colour(120, 120, 0, 5), lit | band)
    chart.stripe(lit)


def _pole_or_led(chart: Chart) -> None:
    """A very short stripe, as on a thin pole, or the round spot of a red LED."""
    chart.add(chart.colour(90, 90, 90))
    if chart.rng.bernoulli(0.6):
        chart.width_px = chart.rng.uniform(2, 4)
        chart.stripe(chart.random_columns(2 * chart.width_px, 14))
    else:
        chart.width_px = chart.rng.log_uniform(5, 16)
        along = (chart.x - chart.rng.uniform(0.2, 0.8) * len(chart.x)) / chart.width_px
        chart.add(
            chart.colour(40, 40, 160),
            np.exp2(-4 * (along**2 + ((chart.y - chart.row) / chart.width_px) ** 2)),
        )


def _edge_beside_stripe(chart: Chart) -> None:
    """The edge of a brighter surface, mostly with a stripe right beside it."""
    chart.add(chart.colour(55, 55, 55))
    beyond_px = (chart.y - chart.row) * chart.rng.sign()
    chart.add(chart.colour(70, 70, 70, 4), beyond_px > chart.width_px * chart.rng.uniform(0, 1.2))
    if chart.rng.bernoulli(0.85):
        chart.stripe()


def _white_core_on_red(chart: Chart) -> None:
    """A stripe on a red surface, so bright that its core clips to white."""
    chart.add(chart.colour(45, 45, 200))
    chart.line(chart.colour(240, 260, 900, 30) * chart.rng.log_uniform(0.7, 2), True, True)


def _cable_in_front_of_shadow(chart: Chart) -> None:
    """A red line in a shadow: a stripe, or a cable that goes on as a dark line outside it."""
    shadow = chart.random_columns(32, 90)
    surface = chart.colour(140, 160, 170)
    chart.add(surface)
    chart.add(-chart.rng.uniform(0.6, 0.8) * surface, shadow[None])
    is_cable = chart.rng.bernoulli(0.5)
    chart.line(chart.colour(-15, -20, 110, 6), shadow, not is_cable)
    if is_cable:
        chart.line(chart.colour(-115, -130, 0), ~shadow)


def _groove_with_reflection(chart: Chart) -> None:
    """A stripe across a shiny V groove, each of whose flanks is continued by a reflection.

    Both count as the laser's light. The kernels tell them apart by the shapes of their tracks.
    """
    rng = chart.rng
    chart.add(chart.colour(60, 60, 60))
    depth_px, slope, side = rng.uniform(14, 32), rng.uniform(0.25, 0.8), rng.sign()
    rise_px = slope * np.abs(chart.x - rng.uniform(0.35, 0.65) * len(chart.x))
    bottom_row = np.full(len(chart.x), len(chart.y) / 2)
    colour = np.array([*[rng.uniform(0, 0.25)] * 2, 1]) * rng.log_uniform(80, 190)
    chart.row = bottom_row + side * rise_px
    chart.line(colour * rng.uniform(0.7, 1.5), rise_px < depth_px)
    chart.reflection_row = np.where(rise_px < depth_px, chart.row, np.nan)
    chart.row = bottom_row - side * np.minimum(rise_px, depth_px)
    chart.line(colour, True, True)


def _edge_of_lit_haze(chart: Chart) -> None:
    """A pale stripe at the edge of the haze that it lights, with specks of dust in that haze."""
    rng = chart.rng
    chart.add(chart.colour(50, 50, 70))
    light = np.array([*[rng.uniform(0.2, 0.5)] * 2, 1]) * rng.log_uniform(55, 130)
    is_hazy = (chart.y - chart.row) * rng.sign() > 0
    chart.add(light * rng.uniform(0.3, 1.2), is_hazy)
    for _ in range(rng.integer(30)):
        across_px = chart.y - rng.uniform(0, len(chart.y))
        distance_px = np.hypot(chart.x - rng.uniform(0, len(chart.x)), across_px)
        speck = np.exp2(-4 * (distance_px / rng.uniform(2, 4)) ** 2)
        chart.add(light * rng.uniform(0.4, 1.1), speck * is_hazy)
    chart.line(light, True, True)


def _parts_on_dark_belt(chart: Chart) -> None:
    """A dim, straight stripe on dark ground. Parts displace pieces of it, or hide them."""
    rng = chart.rng
    chart.add(np.full(3, rng.log_uniform(4, 40)))
    chart.row = np.full(len(chart.x), len(chart.y) * rng.uniform(0.35, 0.65))
    power = np.full(len(chart.x), rng.log_uniform(50, 180))
    shows = np.ones(len(chart.x), bool)
    for _ in range(1 + rng.integer(3)):
        part = np.abs(chart.x - rng.uniform(0, len(chart.x))) < rng.uniform(10, 40)
        chart.row[part] += rng.sign() * rng.uniform(5, 20)
        power[part] *= rng.log_uniform(0.6, 1.8)
        shows[part] = rng.bernoulli(0.6)
    colour = np.array([*[rng.uniform(0, 0.2)] * 2, 1])
    profile = np.exp2(-4 * ((chart.y - chart.row) / chart.width_px) ** 2) * power * shows
    chart.levels += profile[..., None] * colour
    if rng.bernoulli(0.5):  # The light was linear, and the camera applies a gamma.
        chart.levels = 150 * (chart.levels / 150) ** rng.uniform(0.45, 0.8)
    chart.lit = shows


def _sparks_across_stripe(chart: Chart) -> None:
    """A mono picture of a straight stripe, which the brighter trails of welding sparks cross."""
    rng = chart.rng
    chart.is_mono = True
    chart.add(np.full(3, rng.uniform(15, 90)))
    chart.line(np.full(3, rng.uniform(60, 170)), True, True)
    trails = np.zeros(chart.levels.shape[:2], np.uint8)
    for _ in range(1 + rng.integer(4)):
        column = rng.integer(len(chart.x))
        crossing = np.array([column, chart.row[column]])
        angle_rad = rng.sign() * rng.uniform(0.5, math.pi / 2)
        direction = np.array([math.cos(angle_rad), math.sin(angle_rad)])
        ends = crossing - direction * rng.uniform(0, 70), crossing + direction * rng.uniform(15, 70)
        first, last = ((int(x), int(y)) for x, y in ends)
        cv2.line(trails, first, last, int(rng.uniform(70, 255)), 1 + rng.integer(3))
    chart.levels += cv2.GaussianBlur(trails, (0, 0), rng.uniform(0.5, 1.1))[..., None]


_KINDS: tuple[Callable[[Chart], None], ...] = (
    _wire_on_coloured_surface,
    _band_continuing_stripe,
    _pole_or_led,
    _edge_beside_stripe,
    _white_core_on_red,
    _cable_in_front_of_shadow,
    _groove_with_reflection,
    _edge_of_lit_haze,
    _parts_on_dark_belt,
    _sparks_across_stripe,
)


def chart_picture(rng: Random) -> Picture:
    chart = Chart(rng)
    rng.choice(_KINDS)(chart)
    # Rotating the channels turns the red laser into a green or a blue one.
    rotations = 0 if rng.bernoulli(0.8) else 1 + rng.integer(2)
    levels = np.roll(chart.levels, -rotations, 2)
    levels += rng.standard_normal(*levels.shape[:2], 1 if chart.is_mono else 3) * rng.uniform(0, 3)
    stripes = []
    for row in np.where(chart.lit, chart.row, np.nan), chart.reflection_row:
        shows = (row >= 0) & (row < len(chart.y))
        widths_px = np.full(len(row), chart.width_px)
        stripes.append(Stripe(np.where(shows, row, np.nan), widths_px, shows))
    hue_deg = math.nan if chart.is_mono else 120.0 * rotations
    return Picture(cv2.convertScaleAbs(np.maximum(levels, 0)), hue_deg, stripes)
