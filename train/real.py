"""Loads the real laser frames that gather.py has written, and varies their size and colour.

Here `rig` is a folder with the frames of one camera and laser. A hue of NaN means a mono camera.
"""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from train import augment
from train.picture import Array, Picture, Spot, Stripe, even, read_image
from train.sampling import Random

HUES_DEG = {"red": 0.0, "green": 120.0, "blue": 240.0, "mono": math.nan}
# The label of a laser pointer's spot gives only its position, so this width is assumed.
SPOT_WIDTH_PX = 5


@cache
def load_labels(rig: Path) -> dict[str, Array]:
    """Reads the labels.npz in a rig's folder. gather.write_rig() describes its contents."""
    with np.load(rig / "labels.npz") as labels:
        return dict(labels)


def shows_dots(rig: Path) -> bool:
    return any(key.endswith("-dot") for key in load_labels(rig))


def _load_frame(path: Path) -> Picture:
    labels = load_labels(path.parent)
    key = path.stem if path.stem in labels else f"{path.stem}-dot"
    picture = Picture(read_image(path), HUES_DEG[str(labels["laser"])])
    values = labels[key].astype(np.float32)
    if key.endswith("-dot"):
        picture.spots = [Spot(values[0], values[1], SPOT_WIDTH_PX, True)]
    else:
        picture.stripes = [Stripe(row, width_px, visible > 0) for row, width_px, visible in values]
    return picture


def _random_crop(rng: Random, picture: Picture) -> Picture:
    """Zooms, mirrors and shears a frame at random, and crops it around a point of the laser."""
    height, width = picture.bgr.shape[:2]
    zoom = 1 if rng.bernoulli(0.3) else rng.log_uniform(0.4, 2.4)
    zoom = max(zoom, 120 / min(width, height))
    size = even(min(width * zoom, 1100)), even(min(height * zoom, 560))
    laser_points = [(spot.u_px, spot.v_px) for spot in picture.spots]
    for stripe in picture.stripes:
        laser_points += [
            (column, stripe.row[column]) for column in np.flatnonzero(stripe.visible)[::16]
        ]
    target = np.array(rng.choice(laser_points) if laser_points else (width / 2, height / 2))
    half = np.array(size) / 2
    middle = target + half / zoom * rng.generator.uniform(-0.8, 0.8, 2)
    middle = np.clip(middle, half / zoom, np.maximum([width, height] - half / zoom, half / zoom))
    shear = rng.normal(0.35) if rng.bernoulli(0.3) and not picture.spots else 0
    linear = zoom * np.array([[rng.sign(), 0], [shear, rng.sign()]])
    # Shift by whole pixels, so that interpolation does not widen a stripe that is one pixel wide.
    shift = np.round(half - 0.5 - linear @ middle)
    return augment.warped(picture, np.column_stack([linear, shift]), size)


def _with_laser_hue(rng: Random, picture: Picture, hue_deg: float) -> Picture:
    """Makes the laser appear in another hue, by rotating the channels, or converts to mono.

    A mono frame is returned unchanged. So is any frame if the hue is not red, green or blue.
    """
    if math.isnan(picture.hue_deg) or (not math.isnan(hue_deg) and hue_deg % 120 != 0):
        return picture
    laser_channel = 2 - int(picture.hue_deg) // 120
    if math.isnan(hue_deg):
        # The weights range from a mono camera with a band-pass filter to one without.
        weights = np.eye(3)[laser_channel] + rng.log_uniform(0.01, 0.5)
        matrix = np.tile(weights / weights.sum(), (3, 1))
    else:
        order = np.roll(np.arange(3), 2 - int(hue_deg) // 120 - laser_channel)
        saturation = rng.log_uniform(0.7, 1.3) if rng.bernoulli(0.5) else 1
        matrix = saturation * np.eye(3)[order] + (1 - saturation) / 3
    picture = augment.with_colour_matrix(picture, matrix)
    picture.hue_deg = hue_deg
    return picture


def real_picture(rng: Random, path: Path, hue_deg: float) -> Picture:
    """Returns a randomly augmented frame, whose laser has `hue_deg` if the frame allows that."""
    picture = _with_laser_hue(rng, _random_crop(rng, _load_frame(path)), hue_deg)
    if rng.bernoulli(0.4):
        picture = augment.with_colour_cast(rng, picture, 0.1)
    if rng.bernoulli(0.6):
        # Change the gamma and the exposure, and sometimes raise the black level as flare does.
        black = rng.uniform(0, 0.35) if rng.bernoulli(0.3) else 0
        tone = np.linspace(0, 1, 256) ** rng.log_uniform(0.7, 1.4) * rng.log_uniform(0.6, 1.7)
        levels = 255 * np.clip(np.hypot(black, tone), 0, 1)
        picture.bgr = cv2.LUT(picture.bgr, np.round(levels).astype(np.uint8))
    if rng.bernoulli(0.2):
        height, width = picture.bgr.shape[:2]
        noise = cv2.merge([rng.standard_normal(height, width) * rng.log_uniform(0.5, 4)] * 3)
        picture.bgr = cv2.add(picture.bgr, noise, dtype=cv2.CV_8U)
    return picture
