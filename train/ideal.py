"""Idealised pictures: stripes and spots of even brightness on simple surfaces, as in a unit test.

There is no speckle, glow or camera model. The light is added directly to the 8-bit levels, except
in plain_picture().

`levels` is the BGR picture in floating point, on a scale of 0 to 255. `light` is a single channel
that holds the relative intensity of what is drawn. `hue_deg` is the laser's hue, or NaN for a mono
camera. `dot` means that the detector is to find a laser pointer's spot instead of a stripe. A
distractor is something that resembles the laser but must not be detected. The leak is the laser's
cross-talk into the other colour channels.
"""

import math

import cv2
import numpy as np

from train import laser, scenes
from train.camera import hue_to_bgr
from train.picture import Array, Picture, Spot, Stripe
from train.sampling import Random


def _laser_colour(hue_deg: float) -> Array:
    return np.ones(3) if math.isnan(hue_deg) else hue_to_bgr(hue_deg)


def _straight_piece(
    rng: Random, width: int, height: int, width_px: float, slope: float
) -> laser.Piece:
    """Returns a straight line across the whole picture, at a random height."""
    columns = np.arange(width)
    rows = rng.uniform(0.1, 0.9) * height + slope * (columns - width / 2)
    along_px = np.full(width, min(width_px * math.hypot(1, slope), 128))
    return laser.Piece(columns, rows, along_px, np.ones(width))


def _lay_out_stripes(
    rng: Random, light: Array, width_px: float, slope: float
) -> list[list[laser.Piece]]:
    """Lays out one or more stripes, each as a list of pieces."""
    height, width = light.shape
    line = _straight_piece(rng, width, height, width_px, slope)
    if rng.bernoulli(0.3) and width_px < 8:  # A short piece, as on a pole with nothing behind it.
        first = rng.integer(width // 2)
        part = slice(first, first + round(1.7 * width_px + rng.log_uniform(1, 12)))
        return [[laser.Piece(*(values[part] for values in vars(line).values()))]]
    if rng.bernoulli(0.3):  # Several parallel stripes, some of them fainter.
        others = [
            _straight_piece(rng, width, height, width_px, slope) for _ in range(1 + rng.integer(2))
        ]
        for other in others:
            other.power *= min(rng.uniform(0.3, 1.2), 1)
        return [[each] for each in (line, *others)]
    pieces = [line]
    if rng.bernoulli(0.4):  # A bent and broken stripe instead.
        pieces = laser.lay_out_stripe(rng, light, width_px, rng.bernoulli(0.8))
    for piece in pieces:
        piece.power[:] = 1
    return laser.parallel_copies(rng, pieces, width_px) if rng.bernoulli(0.25) else [pieces]


def _with_wire_or_highlight(rng: Random, levels: Array, coverage: Array, hue_deg: float) -> Array:
    """Paints a grey wire or a highlight where `coverage` is above 0.

    Either one may raise the laser's channel above its surroundings, as a stripe does.
    """
    surface = levels.reshape(-1, 3).mean(0)
    laser_level, others = surface[hue_to_bgr(hue_deg).argmax()], np.sort(surface)[:2]
    if laser_level == surface.max() and others[1] - others[0] < 0.25 * (laser_level - others[0]):
        # On a surface of the laser's colour, a highlight would look exactly like a stripe.
        return levels
    if rng.bernoulli(0.5):
        return np.asarray(levels * (1 + coverage[..., None] * rng.uniform(0.4, 1.4)))
    paint = rng.uniform(0.3, 1) * surface + rng.uniform(40, 110) + rng.standard_normal(3) * 9
    return np.asarray(levels + coverage[..., None] * (paint - levels))


def _with_distractor(
    rng: Random, levels: Array, light: Array, hue_deg: float, dot: bool, slope: float
) -> Array:
    """Adds an LED, a pale rim in a dark groove, or a line that is dark, painted or off-colour.

    `light` is an empty plane to draw in.
    """
    height, width = light.shape
    laser_colour = _laser_colour(hue_deg)
    if not dot and rng.bernoulli(0.3):  # An LED.
        u_px, v_px = rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height
        laser.draw_spot(rng, light, Spot(u_px, v_px, rng.log_uniform(4, 20), True), 1)
        return np.asarray(levels + light[..., None] * (laser_colour + 0.2) * rng.uniform(60, 200))
    laser.draw_piece(light, _straight_piece(rng, width, height, rng.log_uniform(2, 10), slope))
    if rng.bernoulli(0.15):  # A pale rim in a dark groove.
        gap = 1 - rng.uniform(0.5, 0.85) * (light > rng.log_uniform(1e-4, 1e-2))
        tint = np.maximum(laser_colour, rng.uniform(0.55, 1))
        pale = tint * levels.mean() * rng.uniform(0.3, 0.8)
        return np.asarray(levels * gap[..., None] + light[..., None] * pale)
    if not dot and not math.isnan(hue_deg) and rng.bernoulli(0.35):
        return _with_wire_or_highlight(rng, levels, light, hue_deg)
    # Choose what the line adds to the levels: darkness, paint, white, or light of another hue.
    colours = [-np.ones(3)]
    if not math.isnan(hue_deg):
        # Paint of the laser's hue darkens the other two channels. After a camera's colour matrix a
        # laser does so too, a green one more than a red one. So for hues other than red, the paint
        # must darken them more, relative to what it adds, to be distinguishable from the laser.
        painted = laser_colour * rng.uniform(0.1, 1.9 if hue_deg == 0 else 0.7) - (1 - laser_colour)
        colours += [painted / max(painted.max(), 1), np.ones(3), np.ones(3)]
        colours += [0.1 + hue_to_bgr(hue_deg + rng.uniform(50, 260))]
    if dot:  # A stripe is a distractor for a pointer.
        colours += [laser_colour + 0.1]
    return np.asarray(levels + light[..., None] * rng.choice(colours) * rng.uniform(40, 140))


def _end_stripe_in_band(rng: Random, levels: Array, light: Array, stripe: Stripe) -> Array:
    """Cuts the stripe short, and continues its line with a pale band on a coloured surface.

    Returns the new levels, and changes `light` and `stripe` in place.
    """
    height, width = light.shape
    beyond = (np.arange(width) - rng.uniform(0.3, 0.7) * width) * rng.sign() > 0
    off_px = np.abs(np.arange(height)[:, None] - stripe.row)
    band = off_px < stripe.width_px * rng.uniform(0.3, 0.8)
    pale = rng.uniform(110, 200) + rng.standard_normal(3) * 6
    paint = pale * np.maximum(hue_to_bgr(120 * rng.integer(3)), rng.uniform(0.1, 0.6))
    levels = np.broadcast_to(pale if rng.bernoulli(0.5) else levels, (height, width, 3)).copy()
    levels[:, beyond] = np.where(band[:, beyond, None], pale, paint)
    light[:, beyond], stripe.row[beyond] = 0, np.nan
    return levels


def ideal_picture(rng: Random, hue_deg: float, dot: bool) -> Picture:
    """Draws up to three distractors and, four times in five, stripes or a pointer's spot."""
    width, height = (2 * int(rng.log_uniform(32, 350)) for _ in range(2))
    picture = Picture(scenes.plain_scene(rng, width, height), hue_deg)
    grey = np.maximum(rng.uniform(0, 150) + rng.standard_normal(3) * rng.log_uniform(0.1, 25), 0)
    if not dot and not math.isnan(hue_deg) and rng.bernoulli(0.3):
        grey = (rng.uniform(0.15, 0.6) + hue_to_bgr(rng.uniform(0, 360))) * rng.uniform(40, 120)
    levels = picture.bgr * rng.uniform(0.2, 0.8) if rng.bernoulli(0.3) else grey
    light = np.zeros((height, width), np.float32)
    width_px = rng.log_uniform(1.5, 10) if rng.bernoulli(0.75) else rng.log_uniform(10, 128)
    width_px = min(width_px, height / 4)
    slope = laser.random_slope(rng, True) if rng.bernoulli(0.6) else 0
    for _ in range(1 + rng.integer(3) if rng.bernoulli(0.55) else 0):
        levels = _with_distractor(rng, levels, light.copy(), hue_deg, dot, slope)

    if not dot and rng.bernoulli(0.15):  # The edge of a paler surface.
        rows = np.arange(height)[:, None, None] - rng.uniform(0.1, 0.9) * height
        levels = levels + (rows * rng.sign() > 0) * np.full((1, width, 3), rng.uniform(20, 90))
    lit = rng.bernoulli(0.8)
    if lit and dot:
        u_px, v_px = rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height
        picture.spots = [Spot(u_px, v_px, min(width_px, 30, width / 5), True)]
        laser.draw_spot(rng, light, picture.spots[0], 1)
    elif lit:
        lines = _lay_out_stripes(rng, light, width_px, slope)
        picture.stripes = [laser.draw_stripe(light, each, 2) for each in lines]
        for stripe in picture.stripes:
            stripe.visible[:] = True
        if len(lines) == 1 and not math.isnan(hue_deg) and rng.bernoulli(0.1):
            levels = _end_stripe_in_band(rng, levels, light, picture.stripes[0])
        elif rng.bernoulli(0.12) and not math.isnan(hue_deg):  # The stripe lies on a dark rail.
            levels = levels * (1 - rng.uniform(0.3, 0.8) * (light > 1e-5))[..., None]
        elif rng.bernoulli(0.25):  # The stripe lies beside an edge.
            edge = picture.stripes[0].row + rng.normal(width_px)
            beyond = (np.arange(height)[:, None] - edge) * rng.sign() > 0
            levels = levels + beyond[..., None] * rng.uniform(20, 90)
    colour = _laser_colour(hue_deg)
    # The leak into the other channels may be negative, as after a camera's colour matrix.
    leak = rng.uniform(-0.55 if hue_deg == 120 and rng.bernoulli(0.3) else -0.2, 0.35)
    colour = np.where(colour > 0.5, colour, leak + 0.05 * rng.standard_normal(3))
    peak_levels = rng.log_uniform(40, 300 if rng.bernoulli(0.8) else 2500)
    levels = levels + light[..., None] * colour * peak_levels
    if rng.bernoulli(0.15) and not dot:  # A white core.
        levels += (light ** rng.log_uniform(2, 20) * rng.log_uniform(100, 600))[..., None]
    noise = rng.standard_normal(height, width, 3)
    levels += noise * (rng.log_uniform(0.5, 6) if rng.bernoulli(0.7) else 0)
    picture.bgr = cv2.convertScaleAbs(np.maximum(levels, 0))
    return picture


def plain_picture(rng: Random, hue_deg: float) -> Picture:
    """Draws one straight stripe on a uniform surface.

    It is drawn in linear light, over a wide range of power and of leak into the other channels, so
    that every degree of clipping occurs.
    """
    width, height = 2 * int(rng.log_uniform(60, 500)), 2 * int(rng.log_uniform(50, 200))
    light = np.zeros((height, width), np.float32)
    width_px = min(rng.log_uniform(1.3, 20), height / 8)
    slope = rng.normal(0.07) if rng.bernoulli(0.8) else laser.random_slope(rng, True)
    stripe = laser.draw_stripe(light, [_straight_piece(rng, width, height, width_px, slope)], 2)
    stripe.visible[:] = True
    mono = math.isnan(hue_deg)
    typical_leak = rng.uniform(0.02, 0.55)
    leak = typical_leak * np.exp(rng.standard_normal(3) * (0.15 if rng.bernoulli(0.3) else 0))
    response = np.ones(3) if mono else np.maximum(hue_to_bgr(hue_deg), leak)
    cast = np.ones(3) if mono else rng.generator.uniform(0.65, 1.35, 3)
    surface = cast * rng.log_uniform(0.001, 0.45) * rng.bernoulli(0.95)
    linear = np.minimum(surface + light[..., None] * response * rng.log_uniform(0.3, 60), 1)
    levels = 255 * linear.astype(np.float32) ** (1 / 2.2 if rng.bernoulli(0.8) else 1)
    noise = rng.uniform(0, 5) * rng.bernoulli(0.85)
    levels += rng.standard_normal(height, width, 1 if mono else 3) * noise
    # Some cameras clip below white: 14-bit data in a 16-bit file reaches only a quarter of it.
    levels *= rng.uniform(0.2, 1) if rng.bernoulli(0.15) else 1
    return Picture(cv2.convertScaleAbs(np.maximum(levels, 0)), hue_deg, [stripe])
