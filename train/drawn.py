"""Synthetic pictures: a photo or a plain scene, with distractors, and with or without a laser.

Pictures with and without a laser go through the same camera model, so that the networks cannot tell
them apart by its artefacts. A `scene` holds linear light. `levels` are pixel values on the 8-bit
scale, after the camera's gamma and before its noise.
"""

import copy
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from train import distractors, laser, scenes
from train.camera import LUMA, Camera, hue_to_bgr, relit, to_linear
from train.picture import Array, Picture, Spot, Stripe, even
from train.sampling import Random

# The model is only asked to find laser light that changes some channel by more than this many
# levels, and by more than this multiple of the camera's noise.
MIN_VISIBLE_LEVELS = 9
MIN_VISIBLE_SIGMAS = 1.5
# A pointer's spot must be this many times as strong as that.
SPOT_VISIBILITY_FACTOR = 4


def _random_size(rng: Random) -> tuple[int, int]:
    width = rng.log_uniform(64, 320) if rng.bernoulli(0.08) else rng.log_uniform(320, 900)
    width = rng.log_uniform(900, 2400) if rng.bernoulli(0.06) else width
    height = min(max(width * rng.uniform(0.35, 0.95), 64), 700)
    return even(width), even(height)


def _random_zoom(rng: Random) -> float:
    if rng.bernoulli(0.4):
        return 1
    return rng.log_uniform(0.55, 2) if rng.bernoulli(0.8) else rng.log_uniform(2, 5)


def _estimate_albedo(rng: Random, scene: Array, hue_deg: float) -> Array:
    """Estimates the scene's albedo in the laser's colour, scaled so that 1 is typical.

    A bright part of a photo may be pale or only well lit, so the brightness is raised to a random
    power of up to 1.
    """
    brightness = cv2.transform(scene, hue_to_bgr(hue_deg)[None])
    mean_light = float(brightness.mean()) + 1e-4
    return np.asarray(cv2.pow(np.clip(brightness / mean_light, 0.02, 4), rng.uniform(0.2, 1)))


def _draw_stripes(rng: Random, light: Array, scene: Array, width_px: float) -> list[Stripe]:
    grey = cv2.transform(scene, LUMA)
    lines = [laser.lay_out_stripe(rng, grey, width_px, rng.bernoulli(0.6))]
    if rng.bernoulli(0.07):  # A second laser.
        lines.append(laser.lay_out_stripe(rng, grey, width_px, rng.bernoulli(0.5)))
    elif rng.bernoulli(0.03):
        lines = laser.parallel_copies(rng, lines[0], width_px)
    exponent = rng.log_uniform(1.5, 3 + width_px / 4) if rng.bernoulli(0.7) else 2
    return [laser.draw_stripe(light, pieces, exponent) for pieces in lines]


def _draw_laser(
    rng: Random, scene: Array, hue_deg: float, dot: bool, zoom: float
) -> tuple[Array, Picture]:
    """Returns a one-channel image of the laser light that reaches the camera, and its ground truth.

    The ground truth is a Picture whose pixels are still to be set.
    """
    height, width = scene.shape[:2]
    light = np.zeros((height, width), np.float32)
    truth = Picture(light, hue_deg)
    if dot:
        width_px = rng.log_uniform(1.5, 7) if rng.bernoulli(0.75) else rng.log_uniform(7, 30)
        truth.spots = [Spot(rng.uniform(6, width - 6), rng.uniform(6, height - 6), width_px, True)]
        laser.draw_spot(rng, light, truth.spots[0], 1)
    else:
        width_px = rng.log_uniform(1.1, 7) if rng.bernoulli(0.75) else rng.log_uniform(7, 40)
        width_px = min(width_px * max(zoom, 1) ** rng.uniform(0.3, 1), height / 10)
        truth.stripes = _draw_stripes(rng, light, scene, width_px)
    albedo = _estimate_albedo(rng, scene, hue_deg)
    direct = laser.with_albedo_and_speckle(rng, light, albedo, width_px)
    # A wide stripe is usually near the camera, and so is also bright.
    direct *= max(width_px / 6, 1) ** 0.7
    light = laser.with_glow(rng, direct, albedo, width_px)
    if not dot and rng.bernoulli(0.3):
        light += laser.random_reflection(rng, direct, width_px)
    if not dot and rng.bernoulli(0.3):
        light += laser.reflection_past_end(rng, direct, truth.stripes[0].row, width_px)
    if not dot and rng.bernoulli(0.07) and not np.isnan(truth.stripes[0].row).all():
        light += laser.random_haze(rng, direct, truth.stripes[0].row)
    return light, truth


def _mark_visible(truth: Picture, camera: Camera, scene: Array, levels: Array) -> None:
    """Sets the ground truth's `visible` flags, by comparing `levels` with the unlit scene."""

    def is_visible(rows: Array, columns: Array, factor: float) -> Array:
        at = np.round(rows).astype(int)[None], np.round(columns).astype(int)[None]
        change = np.minimum(levels[at], 255) - np.minimum(camera.levels(scene[at]), 255)
        threshold = max(MIN_VISIBLE_LEVELS, MIN_VISIBLE_SIGMAS * camera.noise)
        return np.asarray(np.abs(change[0]).max(1) > factor * threshold)

    for spot in truth.spots:
        rows, columns = np.array([spot.v_px]), np.array([spot.u_px])
        spot.visible = bool(is_visible(rows, columns, SPOT_VISIBILITY_FACTOR)[0])
    for stripe in truth.stripes:
        columns = np.flatnonzero(~np.isnan(stripe.row))
        if len(columns) > 0:
            stripe.visible[columns] = is_visible(stripe.row[columns], columns, 1)


def _expose_with_laser(
    rng: Random, scene: Array, camera: Camera, hue_deg: float, dot: bool, zoom: float
) -> tuple[Array, Picture]:
    """Returns the noiseless levels of the scene with a laser in it, and the ground truth."""
    light, truth = _draw_laser(rng, scene, hue_deg, dot, zoom)
    mean_light = float(scene[::8, ::8].mean()) + 0.012
    is_relative = rng.bernoulli(0.6)
    power = mean_light * rng.log_uniform(0.5, 15) if is_relative else rng.log_uniform(0.3, 25)
    # This is the fraction of the laser's light that the other colours' filters let through.
    leak = rng.log_uniform(0.03, 0.55)
    if not dot and rng.bernoulli(0.1):  # A weak laser in a lit room.
        power = mean_light * rng.log_uniform(0.3, 1.3)
    if dot:
        power = rng.log_uniform(0.4, 40)
        leak = rng.uniform(0.3, 0.8) if rng.bernoulli(0.4) else leak
    response = np.ones(3) if camera.mono else laser.sensor_response(rng, hue_deg, leak)
    levels = camera.levels(scene, light, response * power)
    _mark_visible(truth, camera, scene, levels)
    return levels, truth


def drawn_picture(
    rng: Random,
    photos: Sequence[Path],
    hue_deg: float,
    dot: bool,
    lit: bool,
    laser_extras: bool = True,
) -> Picture:
    """Draws a picture. If `lit`, it holds a stripe or, with `dot`, a pointer's spot.

    `hue_deg` is the laser's hue, or NaN for a monochrome camera.

    A few unlit pictures hold a laser of the wrong kind, and a few of all pictures come with a
    laser-off frame. `laser_extras=False` rules out both.
    """
    mono = math.isnan(hue_deg)
    draw_hue_deg = 0 if mono else hue_deg  # A mono picture is drawn with a red laser.
    width, height = _random_size(rng)
    zoom = _random_zoom(rng)
    plain = rng.bernoulli(0.4 if width < 320 else 0.13)
    if plain:
        bgr = scenes.plain_scene(rng, width, height)
    else:
        bgr = scenes.photo_crop(rng, rng.choice(photos), width, height, zoom)
        bgr = scenes.recoloured(rng, bgr) if rng.bernoulli(0.5) else bgr
    scene = to_linear(bgr)
    if rng.bernoulli(0.55 if plain else 0.17):
        scene = distractors.with_lines(rng, scene, draw_hue_deg)
    if rng.bernoulli(0.05):
        scene = distractors.with_clouds(rng, scene, draw_hue_deg)
    # Laser rigs are usually underexposed on purpose, while ordinary photos are well exposed.
    # A `gentle` picture keeps the scene's own exposure, and gets only mild camera processing.
    gentle = rng.bernoulli((0.1 if mono else 0.3) if lit else 0.6)
    if not gentle:
        dim = rng.bernoulli(0.6 if mono else 0.25)
        scene = relit(rng, scene, rng.log_uniform(0.002, 0.2) if dim else rng.log_uniform(0.2, 1.4))
    if not dot and rng.bernoulli(0.2 if plain else 0.06):
        distractors.add_lights(rng, scene, draw_hue_deg)
    if not mono and rng.bernoulli(0.06):
        distractors.add_lights(rng, scene, None)
    if not dot and rng.bernoulli(0.3 if mono else 0.015):
        distractors.add_sparks(rng, scene, mono)
    if not dot and not mono and rng.bernoulli(0.04):
        distractors.add_sign(rng, scene, draw_hue_deg)
    if not dot and rng.bernoulli(0.02):
        distractors.add_sunlight(rng, scene)
    camera = Camera.random(rng, mono, gentle)

    picture = Picture(bgr, hue_deg)
    if lit:
        levels, picture = _expose_with_laser(rng, scene, camera, draw_hue_deg, dot, zoom)
    elif laser_extras and (dot or not mono) and rng.bernoulli(0.06):
        # Add a stripe that must be rejected. When a pointer's spot is sought, that is any stripe.
        # When a stripe is sought, it is one of another hue.
        wrong_hue_deg = draw_hue_deg if dot else (draw_hue_deg + 120 * rng.sign()) % 360
        levels, _ = _expose_with_laser(rng, scene, camera, wrong_hue_deg, False, zoom)
    else:
        levels = camera.levels(scene)
    # This copy of the generator lets the laser-off frame repeat the same random processing.
    replay_rng = copy.deepcopy(rng)
    picture.bgr, picture.hue_deg = camera.develop(rng, levels), hue_deg
    if laser_extras and rng.bernoulli(0.06):
        picture.background = camera.laser_off_frame(rng, replay_rng, scene, 0.06)
    return picture
