"""Real frames of a laser, as gather.py writes them, in many sizes, colours and exposures."""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from train import changes
from train.picture import Array, Dice, Picture, Spot, Stripe

HUES_DEG = {"red": 0.0, "green": 120.0, "blue": 240.0, "mono": math.nan}


@cache
def labels_of(rig: Path) -> dict[str, Array]:
    with np.load(rig / "labels.npz") as labels:
        return dict(labels)


def shows_dots(rig: Path) -> bool:
    return any(key.endswith("-dot") for key in labels_of(rig))


def _labelled_frame(path: Path) -> Picture:
    labels = labels_of(path.parent)
    key = path.stem if path.stem in labels else f"{path.stem}-dot"
    bgr = cv2.imread(str(path))
    if bgr is None:
        raise OSError(f"cannot read {path}")
    picture = Picture(bgr, HUES_DEG[str(labels["laser"])])
    values = labels[key].astype(np.float32)
    if key.endswith("-dot"):
        picture.spots = [Spot(values[0], values[1], 5, True)]
    else:
        picture.stripes = [Stripe(row, width_px, seen > 0) for row, width_px, seen in values]
    return picture


def _cropped(dice: Dice, picture: Picture) -> Picture:
    """Zoomed, mirrored and sheared, and cut down to a part that holds some of the laser."""
    height, width = picture.bgr.shape[:2]
    zoom = 1 if dice.chance(0.3) else dice.spread(0.4, 2.4)
    zoom = max(zoom, 120 / min(width, height))
    size = min(int(width * zoom), 1100) // 2 * 2, min(int(height * zoom), 560) // 2 * 2
    lit = [(spot.u_px, spot.v_px) for spot in picture.spots]
    for stripe in picture.stripes:
        lit += [(column, stripe.row[column]) for column in np.flatnonzero(stripe.visible)[::16]]
    aim = np.array(lit[dice.below(len(lit))] if lit else (width / 2, height / 2))
    half = np.array(size) / 2
    middle = aim + half / zoom * dice.generator.uniform(-0.8, 0.8, 2)
    middle = np.clip(middle, half / zoom, np.maximum([width, height] - half / zoom, half / zoom))
    shear = dice.normal(0.35) if dice.chance(0.3) and not picture.spots else 0
    linear = zoom * np.array([[dice.sign(), 0], [shear, dice.sign()]])
    # A shift by whole pixels leaves a stripe that is one pixel wide as thin as the camera gave it.
    shift = np.round(half - 0.5 - linear @ middle)
    return changes.moved(picture, np.column_stack([linear, shift]), size)


def _recoloured(dice: Dice, picture: Picture, hue_deg: float) -> Picture:
    """With its channels swapped, a laser of one colour can stand in for one of another."""
    if math.isnan(picture.hue_deg) or (not math.isnan(hue_deg) and hue_deg % 120 != 0):
        return picture
    own = 2 - int(picture.hue_deg) // 120
    if math.isnan(hue_deg):
        # A mono camera has a filter for the laser's colour, or sees all colours.
        weights = np.eye(3)[own] + dice.spread(0.01, 0.5)
        matrix = np.tile(weights / weights.sum(), (3, 1))
    else:
        order = np.roll(np.arange(3), 2 - int(hue_deg) // 120 - own)
        saturation = dice.spread(0.7, 1.3) if dice.chance(0.5) else 1
        matrix = saturation * np.eye(3)[order] + (1 - saturation) / 3
    picture = changes.mixed(picture, matrix)
    picture.hue_deg = hue_deg
    return picture


def real_picture(dice: Dice, path: Path, hue_deg: float) -> Picture:
    """Its laser has that hue if the frame allows it."""
    picture = _recoloured(dice, _cropped(dice, _labelled_frame(path)), hue_deg)
    if dice.chance(0.4):
        picture = changes.with_cast(dice, picture, 0.1)
    if dice.chance(0.6):
        # Another tone curve, with another exposure and perhaps some flare.
        black = dice.between(0, 0.35) if dice.chance(0.3) else 0
        tone = np.linspace(0, 1, 256) ** dice.spread(0.7, 1.4) * dice.spread(0.6, 1.7)
        levels = 255 * np.clip(np.hypot(black, tone), 0, 1)
        picture.bgr = cv2.LUT(picture.bgr, np.round(levels).astype(np.uint8))
    if dice.chance(0.2):
        height, width = picture.bgr.shape[:2]
        noise = cv2.merge([dice.noise(height, width) * dice.spread(0.5, 4)] * 3)
        picture.bgr = cv2.add(picture.bgr, noise, dtype=cv2.CV_8U)
    return picture
