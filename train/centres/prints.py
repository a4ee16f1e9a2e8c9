"""The albedo of what a stripe falls on: photos, chessboards, markers, lettering and edges."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from train import rooms
from train.camera import light_of
from train.picture import Array, Dice


def any_paint(dice: Dice, dark: bool) -> Array:
    """An albedo for blue, green and red."""
    tint = np.exp(dice.noise(3) * (0.7 if dice.chance(0.25) else 0.04))
    level = dice.spread(0.025, 0.4) if dark else dice.between(0.5, 1)
    return np.asarray(np.minimum(level * tint, 1), np.float32)


def _ink(dice: Dice, size: tuple[int, int], per_px: int, rows_px: Array, width_px: float) -> Array:
    """Where a print is dark. It is 0 or 1 for each sample, of which a pixel has `per_px` a side."""
    y, x = (np.arange(count, dtype=np.float32) / per_px for count in size[::-1])
    columns = np.flatnonzero(~np.isnan(rows_px))
    anchor = columns[dice.below(len(columns))]
    # Boards mostly lie nearly square to the stripe, so that their edges run along under it.
    slope = float(np.nanmedian(np.diff(rows_px))) * per_px
    angle = np.arctan(slope) + (dice.normal(0.06) if dice.chance(0.65) else dice.between(0, 3.14))
    x, y = x[None] - x[anchor], y[:, None] - np.float32(rows_px[anchor] + dice.normal(width_px))
    cos, sin = np.float32(np.cos(angle)), np.float32(np.sin(angle))
    along, across = x * cos + y * sin, y * cos - x * sin
    kind = dice.between(0, 1)
    if kind < 0.15:
        return np.asarray(across * dice.sign() > 0, np.float32)
    if kind < 0.25:  # Bars.
        return np.asarray(across / (width_px * dice.spread(0.8, 8)) % 1 < 0.4, np.float32)
    if kind < 0.33:  # A single line.
        return np.asarray(np.abs(across) < width_px * dice.spread(0.1, 1), np.float32)
    side_px = dice.spread(2 * width_px + 6, 2 * width_px + 90) if kind < 0.7 else dice.spread(3, 25)
    column, row = ((each / side_px + 4096).astype(np.int32) for each in (along, across))
    if kind < 0.7:
        return np.asarray((column + row) & 1, np.float32)
    cells = dice.generator.random((32, 32)) < dice.between(0.2, 0.8)
    return np.asarray(cells[row & 31, column & 31], np.float32)


def any_albedo(
    dice: Dice,
    photos: Sequence[Path],
    size: tuple[int, int],
    per_px: int,
    rows_px: Array,
    width_px: float,
) -> Array:
    """Of `size` samples. `rows_px` has the stripe's row for each column of them."""
    width, height = size
    if dice.chance(0.2):
        photo, zoom = photos[dice.below(len(photos))], dice.spread(0.7, 3)
        bgr = rooms.part_of_photo(dice, photo, width // per_px, height // per_px, zoom)
        albedo = cv2.resize(light_of(bgr), size) + 0.02
        return np.asarray(albedo / float(np.quantile(albedo[::8, ::8], 0.95)))
    if dice.chance(0.16):  # Tiles of all colours.
        tiles = np.array(
            [[(0.1 + dice.generator.random(3)) ** 2 / 1.2 for _ in range(12)] for _ in range(5)],
            np.float32,
        )
        sides = per_px * dice.spread(3, 40), per_px * dice.spread(1.5, 20) * max(width_px / 5, 1)
        stretch = np.array([[sides[0], 0, 0], [dice.normal(0.08) * sides[0], sides[1], 0]])
        return cv2.warpAffine(tiles, stretch, size, None, cv2.INTER_NEAREST, cv2.BORDER_WRAP)
    paper = any_paint(dice, dice.chance(0.15))
    painted: Array = cv2.repeat(paper[None, None], height, width)
    if dice.chance(0.6):
        ink = _ink(dice, size, per_px, rows_px, width_px)
        painted += cv2.merge([ink * each for each in (any_paint(dice, True) - paper).tolist()])
    if dice.chance(0.5):
        grain = rooms.smooth_noise(dice, width, height, per_px * dice.spread(1.5, 30))
        painted = rooms.shaded(painted, cv2.exp(grain * dice.spread(0.01, 0.25)))
    return painted
