"""Draws close-ups of a stripe on a board or a part, whose true centres are known exactly.

The pictures concentrate on what biases a centre: print under the stripe, steps in depth, an uneven
beam, stray light, and the camera's handling of colour.
"""

import copy
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from train import distractors, laser, scenes
from train.camera import Camera, coloured, hue_to_bgr
from train.centres.stripe_path import StripePath, random_path
from train.centres.surfaces import random_albedo, random_paint
from train.picture import Array, Picture, Stripe
from train.sampling import Random

PICTURE_WIDTH_PX = 384


def _incident_light(
    rng: Random, path: StripePath, y_px: Array, width_px: float
) -> tuple[Array, Array]:
    """Returns the laser light that falls on the scene, and its width along each column."""
    count = path.surface.max() + 1
    across_px = width_px * np.exp(rng.standard_normal(count) * rng.uniform(0, 0.25))[path.surface]
    along_px = np.minimum(across_px * np.hypot(1, path.slope), 128).astype(np.float32)
    rows_px = np.nan_to_num(path.row_px, nan=-1e4).astype(np.float32)
    offset = np.clip((y_px[:, None] - rows_px) * (2 / along_px), -8, 8)
    if rng.bernoulli(0.4):  # Skew the profile, and shift it so that its centroid stays in place.
        skew = np.float32(np.clip(rng.normal(0.15), -0.4, 0.4))
        offset += skew * 1.2
        offset /= 1 + skew * np.sign(offset)
    exponent = rng.log_uniform(1.6, 3 + width_px / 8) if rng.bernoulli(0.6) else 2
    light = cv2.exp(np.maximum(cv2.pow(np.abs(offset), exponent), 1e-9).clip(0, 40) * -math.log(2))
    if rng.bernoulli(0.25):  # A cheap lens throws a faint second line beside the first.
        beside = (offset - rng.sign() * rng.uniform(1, 3)) * rng.log_uniform(0.5, 1.5)
        light += cv2.exp(-np.minimum(beside**2, 40)) * rng.log_uniform(0.01, 0.1)
    return light, along_px


def _with_materials(rng: Random, albedo: Array, path: StripePath) -> Array:
    """Multiplies each surface between two steps in depth by a colour of its own."""
    paints = [
        random_paint(rng, rng.bernoulli(0.5)) if rng.bernoulli(0.6) else np.ones(3, np.float32)
        for _ in range(path.surface.max() + 1)
    ]
    return np.asarray(albedo * np.array(paints)[np.maximum.accumulate(path.surface)])


def _with_band_in_gaps(
    rng: Random, albedo: Array, path: StripePath, y_px: Array, width_px: float
) -> Array:
    """Paints a pale band, such as a shelf's edge, that continues the stripe through its gaps."""
    gap = np.isnan(path.row_px)
    last_lit = np.maximum.accumulate(np.where(gap, 0, np.arange(len(gap))))
    rows_px = path.row_px[last_lit][gap] + rng.normal(0.2 * width_px)
    band = np.abs(y_px[:, None] - rows_px) < width_px * rng.log_uniform(0.3, 1)
    surface = random_paint(rng, True)
    if rng.bernoulli(0.4):
        surface = np.maximum(surface, hue_to_bgr(rng.integer(3) * 120) * rng.uniform(0.4, 1))
    albedo[:, gap] = np.where(band[..., None], random_paint(rng, False), surface)
    return albedo


def _speckled(rng: Random, light: Array, width_px: float) -> Array:
    """Multiplies the light by speckle, and by streaks that vary along the stripe."""
    height, width = light.shape
    if rng.bernoulli(0.85):
        grain = scenes.smooth_noise(rng, width, height, rng.log_uniform(1, 2.5 + width_px / 4))
        light = light * cv2.exp(grain * rng.log_uniform(0.03, 0.6))
    if rng.bernoulli(0.5):
        streaks = scenes.smooth_noise(rng, width, 1, rng.log_uniform(2, 60))
        light = light * np.exp(streaks * rng.uniform(0.05, 0.5))
    return light


def _stray_light(
    rng: Random, light: Array, albedo: Array, stripe: Stripe, width_px: float
) -> Array:
    """Returns the light with glow added, and sometimes flare, a reflection or haze."""
    total = laser.with_glow(rng, light, albedo, width_px)
    if rng.bernoulli(0.35):  # Flare and subsurface scattering spread more to one side.
        shifted = np.roll(light, round(rng.normal(1.5 * width_px + 2)), 0)
        flare = laser.blurred(shifted, width_px * rng.log_uniform(1, 4))
        total += flare * rng.log_uniform(0.02, 0.5)
    if rng.bernoulli(0.08):
        total += laser.random_reflection(rng, light, width_px)
    if rng.bernoulli(0.1) and not np.isnan(stripe.row).all():
        total += laser.random_haze(rng, light, stripe.row)
    return total


def _crossing_bands(rng: Random, stripe: Stripe, height: int, width_px: float) -> Array:
    """Returns bands of sunlight, as from blinds, that cross the stripe at a shallow angle."""
    columns = np.flatnonzero(~np.isnan(stripe.row))
    spacing_px, slope = width_px * rng.log_uniform(5, 10), rng.sign() * rng.log_uniform(0.02, 0.3)
    rows_px = np.interp(np.arange(PICTURE_WIDTH_PX), columns, stripe.row[columns])
    drift_px = slope * np.arange(PICTURE_WIDTH_PX) + rng.uniform(0, spacing_px)
    rows_px += drift_px % spacing_px - spacing_px / 2
    offset = np.abs(np.arange(height)[:, None] - rows_px) / (width_px * rng.log_uniform(0.3, 1.2))
    band = np.exp2(-np.minimum(offset ** rng.log_uniform(2, 4), 40)).astype(np.float32)
    return coloured(band, distractors.sunlight_colour(rng)) * rng.log_uniform(0.25, 2)


def _with_degraded_chroma(rng: Random, bgr: Array) -> Array:
    """Shifts and blurs the chroma: webcams denoise it heavily, and decoders often misalign it."""
    planes = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
    shift = np.array([[1, 0, rng.normal(0.5)], [0, 1, rng.normal(0.6)]])
    size = bgr.shape[1::-1]
    colour = cv2.warpAffine(planes, shift, size, borderMode=cv2.BORDER_REPLICATE)
    if rng.bernoulli(0.5):
        wide = cv2.GaussianBlur(colour, (0, 0), rng.log_uniform(1, 4))
        share = rng.uniform(0.3, 1)
        colour = cv2.addWeighted(colour, 1 - share, wide, share, 0)
    if rng.bernoulli(0.4):  # Each row of chroma is repeated, as in 4:2:0.
        colour[1::2] = colour[::2]
    planes[..., 1:] = colour[..., 1:]
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)


def close_up_picture(rng: Random, photos: Sequence[Path], hue_deg: float) -> Picture:
    """Returns a picture with one stripe, whose ground truth has the exact centre of each column."""
    mono = math.isnan(hue_deg)
    draw_hue_deg = 0 if mono else hue_deg  # A mono picture is drawn with a red laser.
    width_px = rng.log_uniform(1.2, 8) if rng.bernoulli(0.72) else rng.log_uniform(8, 30)
    width_px = rng.uniform(30, 128) if rng.bernoulli(0.035) else width_px
    extra_px = rng.log_uniform(8, 100) if rng.bernoulli(0.3) else 0
    height = 2 * int(24 + min(4 * width_px, 260) + extra_px)
    # A thin stripe and the edges under it are supersampled, and then averaged over each pixel. A
    # `crisp` picture has neither that nor lens blur, like one that has been scaled down.
    crisp = rng.bernoulli(0.15)
    samples_per_px = 3 if width_px < 8 and not crisp else 1
    x_px, y_px = (
        (np.arange(n * samples_per_px) - samples_per_px // 2) / samples_per_px
        for n in (PICTURE_WIDTH_PX, height)
    )
    path = random_path(rng, x_px, height, width_px)
    light, along_px = _incident_light(rng, path, y_px.astype(np.float32), width_px)
    albedo = random_albedo(
        rng, photos, (len(x_px), len(y_px)), samples_per_px, path.row_px, width_px
    )
    albedo = _with_materials(rng, albedo, path) if rng.bernoulli(0.5) else albedo
    if np.isnan(path.row_px).any() and rng.bernoulli(0.5):
        albedo = _with_band_in_gaps(rng, albedo, path, y_px, width_px)
    light *= cv2.transform(albedo, hue_to_bgr(draw_hue_deg)[None] / hue_to_bgr(draw_hue_deg).sum())
    light, albedo = (
        cv2.resize(each, (PICTURE_WIDTH_PX, height), interpolation=cv2.INTER_AREA)
        for each in (light, albedo)
    )
    pixel_centres = slice(samples_per_px // 2, None, samples_per_px)
    stripe = Stripe(
        path.row_px[pixel_centres], along_px[pixel_centres], np.ones(PICTURE_WIDTH_PX, bool)
    )

    # Add the lens's blur, the ambient light and stray light.
    in_focus = rng.bernoulli(0.7)
    blur_px = rng.log_uniform(0.3, 0.8) if in_focus else rng.log_uniform(0.8, 1.2 + width_px / 8)
    blur_px = 0.1 if crisp else blur_px
    light = cv2.GaussianBlur(_speckled(rng, light, width_px), (0, 0), blur_px)
    lit_scene = rng.bernoulli(0.45)
    ambient = rng.log_uniform(0.05, 0.5) if lit_scene else rng.log_uniform(0.0005, 0.5)
    scene = cv2.GaussianBlur(albedo, (0, 0), blur_px) * ambient
    light = _stray_light(rng, light, albedo[..., 1].clip(0, 2), stripe, width_px)
    if lit_scene:
        power = ambient * rng.log_uniform(0.6, 10)
    else:
        power = max(rng.log_uniform(0.15, 20), ambient)
    if lit_scene and rng.bernoulli(0.08):
        distractors.add_sunlight(rng, scene)
    elif lit_scene and not mono and rng.bernoulli(0.25):
        scene += _crossing_bands(rng, stripe, height, width_px) * (power * float(albedo.mean()))
    if rng.bernoulli(0.4 if mono else 0.02):
        distractors.add_sparks(rng, scene, mono)

    camera = Camera.random(rng, mono, rng.bernoulli(0.25))
    leak = rng.log_uniform(0.02, 0.5)
    response = np.ones(3) if mono else laser.sensor_response(rng, draw_hue_deg, leak)
    levels = camera.levels(scene, light, response * power)
    replay_rng = copy.deepcopy(rng)
    picture = Picture(camera.develop(rng, levels), hue_deg, [stripe])
    if not mono and rng.bernoulli(0.45):
        picture.bgr = _with_degraded_chroma(rng, picture.bgr)
    elif rng.bernoulli(0.1):
        picture.background = camera.laser_off_frame(rng, replay_rng, scene, 0.04)
    return picture
