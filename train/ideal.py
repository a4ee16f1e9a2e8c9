"""Stripes and spots as a test chart has them: Gaussian, even, and added to the levels."""

import math

import cv2
import numpy as np

from train import laser, rooms
from train.camera import colour_of
from train.picture import Array, Dice, Picture, Spot, Stripe


def _straight(dice: Dice, width: int, height: int, width_px: float, slope: float) -> laser.Piece:
    columns = np.arange(width)
    rows = dice.between(0.1, 0.9) * height + slope * (columns - width / 2)
    along_px = np.full(width, min(width_px * math.hypot(1, slope), 128))
    return laser.Piece(columns, rows, along_px, np.ones(width))


def _lines(dice: Dice, light: Array, width_px: float, slope: float) -> list[list[laser.Piece]]:
    height, width = light.shape
    line = _straight(dice, width, height, width_px, slope)
    if dice.chance(0.3) and width_px < 8:  # On a pole, with nothing behind it.
        first = dice.below(width // 2)
        part = slice(first, first + round(1.7 * width_px + dice.spread(1, 12)))
        return [[laser.Piece(*(values[part] for values in vars(line).values()))]]
    if dice.chance(0.3):  # With others, fainter or not.
        others = [_straight(dice, width, height, width_px, slope) for _ in range(1 + dice.below(2))]
        for other in others:
            other.power *= min(dice.between(0.3, 1.2), 1)
        return [[each] for each in (line, *others)]
    pieces = laser.lay_out(dice, light, width_px, dice.chance(0.8)) if dice.chance(0.4) else [line]
    for piece in pieces:
        piece.power[:] = 1
    return laser.grating(dice, pieces, width_px) if dice.chance(0.25) else [pieces]


def _with_paint(dice: Dice, levels: Array, cover: Array, hue_deg: float) -> Array:
    """A grey wire, or a highlight in a ground's own colour. Either may add the laser's colour."""
    ground = levels.reshape(-1, 3).mean(0)
    own, others = ground[colour_of(hue_deg).argmax()], np.sort(ground)[:2]
    if own == ground.max() and others[1] - others[0] < 0.25 * (own - others[0]):
        return levels  # On a ground of the laser's colour, a highlight cannot be told from it.
    if dice.chance(0.5):
        return np.asarray(levels * (1 + cover[..., None] * dice.between(0.4, 1.4)))
    paint = dice.between(0.3, 1) * ground + dice.between(40, 110) + dice.noise(3) * 9
    return np.asarray(levels + cover[..., None] * (paint - levels))


def _with_thing(
    dice: Dice, levels: Array, light: Array, hue_deg: float, dot: bool, slope: float
) -> Array:
    """A diode, a rim in a gap, or a line that is dark, painted or of another hue."""
    height, width = light.shape
    own = np.ones(3) if math.isnan(hue_deg) else colour_of(hue_deg)
    if not dot and dice.chance(0.3):
        u_px, v_px = dice.between(0.1, 0.9) * width, dice.between(0.1, 0.9) * height
        laser.draw_spot(dice, light, Spot(u_px, v_px, dice.spread(4, 20), True), 1)
        return np.asarray(levels + light[..., None] * (own + 0.2) * dice.between(60, 200))
    laser.draw(light, _straight(dice, width, height, dice.spread(2, 10), slope))
    if dice.chance(0.15):
        gap = 1 - dice.between(0.5, 0.85) * (light > dice.spread(1e-4, 1e-2))
        pale = np.maximum(own, dice.between(0.55, 1)) * levels.mean() * dice.between(0.3, 0.8)
        return np.asarray(levels * gap[..., None] + light[..., None] * pale)
    if not dot and not math.isnan(hue_deg) and dice.chance(0.35):
        return _with_paint(dice, levels, light, hue_deg)
    colours = [-np.ones(3)]
    if not math.isnan(hue_deg):
        # A camera's colour matrix takes more from the other channels for green than for red.
        painted = own * dice.between(0.1, 1.9 if hue_deg == 0 else 0.7) - (1 - own)
        colours += [painted / max(painted.max(), 1), np.ones(3), np.ones(3)]
        colours += [0.1 + colour_of(hue_deg + dice.between(50, 260))]
    if dot:
        colours += [own + 0.1]
    return np.asarray(
        levels + light[..., None] * colours[dice.below(len(colours))] * dice.between(40, 140)
    )


def _ending_in_band(dice: Dice, levels: Array, light: Array, stripe: Stripe) -> Array:
    """Cuts the stripe short. A pale band on a coloured ground goes on in line with it."""
    height, width = light.shape
    beyond = (np.arange(width) - dice.between(0.3, 0.7) * width) * dice.sign() > 0
    off_px = np.abs(np.arange(height)[:, None] - stripe.row)
    band = off_px < stripe.width_px * dice.between(0.3, 0.8)
    pale = dice.between(110, 200) + dice.noise(3) * 6
    paint = pale * np.maximum(colour_of(120 * dice.below(3)), dice.between(0.1, 0.6))
    levels = np.broadcast_to(pale if dice.chance(0.5) else levels, (height, width, 3)).copy()
    levels[:, beyond] = np.where(band[:, beyond, None], pale, paint)
    light[:, beyond], stripe.row[beyond] = 0, np.nan
    return levels


def ideal_picture(dice: Dice, hue_deg: float, dot: bool) -> Picture:
    width, height = (2 * int(dice.spread(32, 350)) for _ in range(2))
    picture = Picture(rooms.plain_room(dice, width, height), hue_deg)
    grey = np.maximum(dice.between(0, 150) + dice.noise(3) * dice.spread(0.1, 25), 0)
    if not dot and not math.isnan(hue_deg) and dice.chance(0.3):
        grey = (dice.between(0.15, 0.6) + colour_of(dice.between(0, 360))) * dice.between(40, 120)
    levels = picture.bgr * dice.between(0.2, 0.8) if dice.chance(0.3) else grey
    light = np.zeros((height, width), np.float32)
    width_px = min(dice.spread(1.5, 10) if dice.chance(0.75) else dice.spread(10, 128), height / 4)
    slope = laser.any_slope(dice, True) if dice.chance(0.6) else 0
    for _ in range(1 + dice.below(3) if dice.chance(0.55) else 0):
        levels = _with_thing(dice, levels, light.copy(), hue_deg, dot, slope)

    if not dot and dice.chance(0.15):  # The edge of a paler surface.
        rows = np.arange(height)[:, None, None] - dice.between(0.1, 0.9) * height
        levels = levels + (rows * dice.sign() > 0) * np.full((1, width, 3), dice.between(20, 90))
    lit = dice.chance(0.8)
    if lit and dot:
        u_px, v_px = dice.between(0.1, 0.9) * width, dice.between(0.1, 0.9) * height
        picture.spots = [Spot(u_px, v_px, min(width_px, 30, width / 5), True)]
        laser.draw_spot(dice, light, picture.spots[0], 1)
    elif lit:
        lines = _lines(dice, light, width_px, slope)
        picture.stripes = [laser.draw_stripe(light, each, 2) for each in lines]
        for stripe in picture.stripes:
            stripe.visible[:] = True
        if len(lines) == 1 and not math.isnan(hue_deg) and dice.chance(0.1):
            levels = _ending_in_band(dice, levels, light, picture.stripes[0])
        elif dice.chance(0.12) and not math.isnan(hue_deg):  # It lies on a dark rail.
            levels = levels * (1 - dice.between(0.3, 0.8) * (light > 1e-5))[..., None]
        elif dice.chance(0.25):  # It lies beside an edge.
            edge = picture.stripes[0].row + dice.normal(width_px)
            beyond = (np.arange(height)[:, None] - edge) * dice.sign() > 0
            levels = levels + beyond[..., None] * dice.between(20, 90)
    colour = np.ones(3) if math.isnan(hue_deg) else colour_of(hue_deg)
    leak = dice.between(-0.55 if hue_deg == 120 and dice.chance(0.3) else -0.2, 0.35)
    colour = np.where(colour > 0.5, colour, leak + 0.05 * dice.noise(3))
    levels = levels + light[..., None] * colour * dice.spread(40, 300 if dice.chance(0.8) else 2500)
    if dice.chance(0.15) and not dot:  # A white core.
        levels += (light ** dice.spread(2, 20) * dice.spread(100, 600))[..., None]
    levels += dice.noise(height, width, 3) * (dice.spread(0.5, 6) if dice.chance(0.7) else 0)
    picture.bgr = cv2.convertScaleAbs(np.maximum(levels, 0))
    return picture


def plain_picture(dice: Dice, hue_deg: float) -> Picture:
    """One bright stripe on empty ground, in linear light, however much it leaks and clips."""
    width, height = 2 * int(dice.spread(60, 500)), 2 * int(dice.spread(50, 200))
    light = np.zeros((height, width), np.float32)
    width_px = min(dice.spread(1.3, 20), height / 8)
    slope = dice.normal(0.07) if dice.chance(0.8) else laser.any_slope(dice, True)
    stripe = laser.draw_stripe(light, [_straight(dice, width, height, width_px, slope)], 2)
    stripe.visible[:] = True
    mono = math.isnan(hue_deg)
    leak = dice.between(0.02, 0.55) * np.exp(dice.noise(3) * (0.15 if dice.chance(0.3) else 0))
    response = np.ones(3) if mono else np.maximum(colour_of(hue_deg), leak)
    cast = np.ones(3) if mono else dice.generator.uniform(0.65, 1.35, 3)
    ground = cast * dice.spread(0.001, 0.45) * dice.chance(0.95)
    linear = np.minimum(ground + light[..., None] * response * dice.spread(0.3, 60), 1)
    levels = 255 * linear.astype(np.float32) ** (1 / 2.2 if dice.chance(0.8) else 1)
    noise = dice.between(0, 5) * dice.chance(0.85)
    levels += dice.noise(height, width, 1 if mono else 3) * noise
    # A camera of 14 bits that is saved in 16 reaches only a quarter of white.
    levels *= dice.between(0.2, 1) if dice.chance(0.15) else 1
    return Picture(cv2.convertScaleAbs(np.maximum(levels, 0)), hue_deg, [stripe])
