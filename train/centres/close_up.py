"""A narrow picture of a stripe on a board or a part, whose true centres are known exactly."""

import copy
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from train import decoys, laser, rooms
from train.camera import Camera, colour_of
from train.centres.prints import any_albedo, any_paint
from train.centres.shapes import Course, any_course
from train.picture import Array, Dice, Picture, Stripe

WIDTH_PX = 384


def _sheet(dice: Dice, course: Course, y_px: Array, width_px: float) -> tuple[Array, Array]:
    """The laser's light before any surface has reflected it, and its width along each column."""
    count = course.surface.max() + 1
    own_px = width_px * np.exp(dice.noise(count) * dice.between(0, 0.25))[course.surface]
    along_px = np.minimum(own_px * np.hypot(1, course.slope), 128).astype(np.float32)
    rows_px = np.nan_to_num(course.row_px, nan=-1e4).astype(np.float32)
    away = np.clip((y_px[:, None] - rows_px) * (2 / along_px), -8, 8)
    if dice.chance(0.4):  # One side of the beam is wider. Its centre is then its centroid.
        lean = np.float32(np.clip(dice.normal(0.15), -0.4, 0.4))
        away += lean * 1.2
        away /= 1 + lean * np.sign(away)
    squareness = dice.spread(1.6, 3 + width_px / 8) if dice.chance(0.6) else 2
    light = cv2.exp(np.maximum(cv2.pow(np.abs(away), squareness), 1e-9).clip(0, 40) * -math.log(2))
    if dice.chance(0.25):  # A cheap lens throws a faint second line beside the first.
        beside = (away - dice.sign() * dice.between(1, 3)) * dice.spread(0.5, 1.5)
        light += cv2.exp(-np.minimum(beside**2, 40)) * dice.spread(0.01, 0.1)
    return light, along_px


def _with_materials(dice: Dice, albedo: Array, course: Course) -> Array:
    """The surfaces to the two sides of a step in depth often differ."""
    paints = [
        any_paint(dice, dice.chance(0.5)) if dice.chance(0.6) else np.ones(3, np.float32)
        for _ in range(course.surface.max() + 1)
    ]
    return np.asarray(albedo * np.array(paints)[np.maximum.accumulate(course.surface)])


def _with_band_in_gaps(
    dice: Dice, albedo: Array, course: Course, y_px: Array, width_px: float
) -> Array:
    """Where the stripe ends, a pale band such as a shelf's edge goes on in line with it."""
    gap = np.isnan(course.row_px)
    last_lit = np.maximum.accumulate(np.where(gap, 0, np.arange(len(gap))))
    rows_px = course.row_px[last_lit][gap] + dice.normal(0.2 * width_px)
    band = np.abs(y_px[:, None] - rows_px) < width_px * dice.spread(0.3, 1)
    ground = any_paint(dice, True)
    if dice.chance(0.4):
        ground = np.maximum(ground, colour_of(dice.below(3) * 120) * dice.between(0.4, 1))
    albedo[:, gap] = np.where(band[..., None], any_paint(dice, False), ground)
    return albedo


def _speckled(dice: Dice, light: Array, width_px: float) -> Array:
    height, width = light.shape
    if dice.chance(0.85):
        grain = rooms.smooth_noise(dice, width, height, dice.spread(1, 2.5 + width_px / 4))
        light = light * cv2.exp(grain * dice.spread(0.03, 0.6))
    if dice.chance(0.5):
        streaks = rooms.smooth_noise(dice, width, 1, dice.spread(2, 60))
        light = light * np.exp(streaks * dice.between(0.05, 0.5))
    return light


def _stray_light(dice: Dice, light: Array, albedo: Array, stripe: Stripe, width_px: float) -> Array:
    seen = laser.scattered(dice, light, albedo, width_px)
    if dice.chance(0.35):  # A lens's flare, and light under a surface, spread more to one side.
        aside = np.roll(light, round(dice.normal(1.5 * width_px + 2)), 0)
        seen += laser.blurred(aside, width_px * dice.spread(1, 4)) * dice.spread(0.02, 0.5)
    if dice.chance(0.08):
        seen += laser.reflected(dice, light, width_px)
    if dice.chance(0.1) and not np.isnan(stripe.row).all():
        seen += laser.hazy(dice, light, stripe.row)
    return seen


def _crossing_band(dice: Dice, stripe: Stripe, height: int, width_px: float) -> Array:
    """White or warm light, such as sunlight through blinds, across the stripe at a low angle."""
    columns = np.flatnonzero(~np.isnan(stripe.row))
    apart_px, slope = width_px * dice.spread(5, 10), dice.sign() * dice.spread(0.02, 0.3)
    rows_px = np.interp(np.arange(WIDTH_PX), columns, stripe.row[columns])
    rows_px += (slope * np.arange(WIDTH_PX) + dice.between(0, apart_px)) % apart_px - apart_px / 2
    away = np.abs(np.arange(height)[:, None] - rows_px) / (width_px * dice.spread(0.3, 1.2))
    band = np.exp2(-np.minimum(away ** dice.spread(2, 4), 40)).astype(np.float32)
    warmth = dice.between(0.65, 1)
    return cv2.merge([band * warmth**2.5, band * warmth, band]) * dice.spread(0.25, 2)


def _with_smeared_colour(dice: Dice, bgr: Array) -> Array:
    """Webcams denoise colour heavily, and decoders often shift it by half a pixel."""
    planes = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
    shift = np.array([[1, 0, dice.normal(0.5)], [0, 1, dice.normal(0.6)]])
    size = bgr.shape[1::-1]
    colour = cv2.warpAffine(planes, shift, size, borderMode=cv2.BORDER_REPLICATE)
    if dice.chance(0.5):
        wide = cv2.GaussianBlur(colour, (0, 0), dice.spread(1, 4))
        share = dice.between(0.3, 1)
        colour = cv2.addWeighted(colour, 1 - share, wide, share, 0)
    if dice.chance(0.4):
        colour[1::2] = colour[::2]
    planes[..., 1:] = colour[..., 1:]
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)


def close_up(dice: Dice, photos: Sequence[Path], hue_deg: float) -> Picture:
    mono = math.isnan(hue_deg)
    own_hue = 0 if mono else hue_deg
    width_px = dice.spread(1.2, 8) if dice.chance(0.72) else dice.spread(8, 30)
    width_px = dice.between(30, 128) if dice.chance(0.035) else width_px
    height = 2 * int(24 + min(4 * width_px, 260) + (dice.spread(8, 100) if dice.chance(0.3) else 0))
    # Edges and thin stripes are drawn finer than pixels, whose area then averages them. A picture
    # that has been scaled down is as crisp as its pixels.
    crisp = dice.chance(0.15)
    per_px = 3 if width_px < 8 and not crisp else 1
    x_px, y_px = ((np.arange(n * per_px) - per_px // 2) / per_px for n in (WIDTH_PX, height))
    course = any_course(dice, x_px, height, width_px)
    light, along_px = _sheet(dice, course, y_px.astype(np.float32), width_px)
    albedo = any_albedo(dice, photos, (len(x_px), len(y_px)), per_px, course.row_px, width_px)
    albedo = _with_materials(dice, albedo, course) if dice.chance(0.5) else albedo
    if np.isnan(course.row_px).any() and dice.chance(0.5):
        albedo = _with_band_in_gaps(dice, albedo, course, y_px, width_px)
    light *= cv2.transform(albedo, colour_of(own_hue)[None] / colour_of(own_hue).sum())
    light, albedo = (
        cv2.resize(each, (WIDTH_PX, height), interpolation=cv2.INTER_AREA)
        for each in (light, albedo)
    )
    middles = slice(per_px // 2, None, per_px)
    stripe = Stripe(course.row_px[middles], along_px[middles], np.ones(WIDTH_PX, bool))

    blur_px = dice.spread(0.3, 0.8) if dice.chance(0.7) else dice.spread(0.8, 1.2 + width_px / 8)
    blur_px = 0.1 if crisp else blur_px
    light = cv2.GaussianBlur(_speckled(dice, light, width_px), (0, 0), blur_px)
    lit_room = dice.chance(0.45)
    ambient = dice.spread(0.05, 0.5) if lit_room else dice.spread(0.0005, 0.5)
    room = cv2.GaussianBlur(albedo, (0, 0), blur_px) * ambient
    light = _stray_light(dice, light, albedo[..., 1].clip(0, 2), stripe, width_px)
    power = ambient * dice.spread(0.6, 10) if lit_room else max(dice.spread(0.15, 20), ambient)
    if lit_room and dice.chance(0.08):
        decoys.add_sunlight(dice, room)
    elif lit_room and not mono and dice.chance(0.25):
        room += _crossing_band(dice, stripe, height, width_px) * (power * float(albedo.mean()))
    if dice.chance(0.4 if mono else 0.02):
        decoys.add_sparks(dice, room, mono)

    camera = Camera.random(dice, mono, dice.chance(0.25))
    leak = dice.spread(0.02, 0.5)
    response = np.ones(3) if mono else laser.sensor_response(dice, own_hue, leak)
    levels = camera.levels(room, light, response * power)
    same_steps = copy.deepcopy(dice)
    picture = Picture(camera.develop(dice, levels), hue_deg, [stripe])
    if not mono and dice.chance(0.45):
        picture.bgr = _with_smeared_colour(dice, picture.bgr)
    elif dice.chance(0.1):
        dark = camera.levels(room * math.exp(dice.normal(0.04)))
        noise = camera.noise * dice.noise(height, WIDTH_PX, 1)
        picture.background = camera.develop(same_steps, dark + noise)
    return picture
