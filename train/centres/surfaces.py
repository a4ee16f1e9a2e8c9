"""The albedo of the surface under a close-up's stripe: photos, tiles and printed patterns."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from train import scenes
from train.camera import coloured, to_linear
from train.picture import Array
from train.sampling import Random


def random_paint(rng: Random, dark: bool) -> Array:
    """Returns a dark or a pale BGR albedo, which is usually nearly grey."""
    tint = np.exp(rng.standard_normal(3) * (0.7 if rng.bernoulli(0.25) else 0.04))
    level = rng.log_uniform(0.025, 0.4) if dark else rng.uniform(0.5, 1)
    return np.asarray(np.minimum(level * tint, 1), np.float32)


def _ink_pattern(
    rng: Random, size: tuple[int, int], samples_per_px: int, rows_px: Array, width_px: float
) -> Array:
    """Returns a printed pattern that passes under the stripe: 1 for ink and 0 for paper."""
    y, x = (np.arange(count, dtype=np.float32) / samples_per_px for count in size[::-1])
    columns = np.flatnonzero(~np.isnan(rows_px))
    anchor = columns[rng.integer(len(columns))]
    # Boards are usually held nearly square to the stripe, so printed edges run along under it.
    slope = float(np.nanmedian(np.diff(rows_px))) * samples_per_px
    angle = np.arctan(slope) + (rng.normal(0.06) if rng.bernoulli(0.65) else rng.uniform(0, 3.14))
    x, y = x[None] - x[anchor], y[:, None] - np.float32(rows_px[anchor] + rng.normal(width_px))
    cos, sin = np.float32(np.cos(angle)), np.float32(np.sin(angle))
    along, across = x * cos + y * sin, y * cos - x * sin
    kind = rng.uniform(0, 1)
    if kind < 0.15:  # A single edge.
        return np.asarray(across * rng.sign() > 0, np.float32)
    if kind < 0.25:  # Bars.
        return np.asarray(across / (width_px * rng.log_uniform(0.8, 8)) % 1 < 0.4, np.float32)
    if kind < 0.33:  # A single line.
        return np.asarray(np.abs(across) < width_px * rng.log_uniform(0.1, 1), np.float32)
    side_px = (
        rng.log_uniform(2 * width_px + 6, 2 * width_px + 90)
        if kind < 0.7
        else rng.log_uniform(3, 25)
    )
    column, row = ((each / side_px + 4096).astype(np.int32) for each in (along, across))
    if kind < 0.7:  # A chessboard.
        return np.asarray((column + row) & 1, np.float32)
    # Random squares, as in a marker or small lettering.
    squares = rng.generator.random((32, 32)) < rng.uniform(0.2, 0.8)
    return np.asarray(squares[row & 31, column & 31], np.float32)


def random_albedo(
    rng: Random,
    photos: Sequence[Path],
    size: tuple[int, int],
    samples_per_px: int,
    rows_px: Array,
    width_px: float,
) -> Array:
    """Returns a BGR albedo. `size` is its width and height, with `samples_per_px` to a pixel.

    `rows_px` has the stripe's row for each column of samples, and `width_px` is the stripe's width.
    """
    width, height = size
    if rng.bernoulli(0.2):
        photo, zoom = rng.choice(photos), rng.log_uniform(0.7, 3)
        bgr = scenes.photo_crop(rng, photo, width // samples_per_px, height // samples_per_px, zoom)
        albedo = cv2.resize(to_linear(bgr), size) + 0.02
        return np.asarray(albedo / float(np.quantile(albedo[::8, ::8], 0.95)))
    if rng.bernoulli(0.16):  # Tiles of all colours.
        tiles = np.array(
            [[(0.1 + rng.generator.random(3)) ** 2 / 1.2 for _ in range(12)] for _ in range(5)],
            np.float32,
        )
        sides = (
            samples_per_px * rng.log_uniform(3, 40),
            samples_per_px * rng.log_uniform(1.5, 20) * max(width_px / 5, 1),
        )
        stretch = np.array([[sides[0], 0, 0], [rng.normal(0.08) * sides[0], sides[1], 0]])
        return cv2.warpAffine(tiles, stretch, size, None, cv2.INTER_NEAREST, cv2.BORDER_WRAP)
    paper = random_paint(rng, rng.bernoulli(0.15))
    painted: Array = cv2.repeat(paper[None, None], height, width)
    if rng.bernoulli(0.6):
        ink = _ink_pattern(rng, size, samples_per_px, rows_px, width_px)
        painted += coloured(ink, (random_paint(rng, True) - paper).tolist())
    if rng.bernoulli(0.5):
        grain = scenes.smooth_noise(rng, width, height, samples_per_px * rng.log_uniform(1.5, 30))
        painted = scenes.shaded(painted, cv2.exp(grain * rng.log_uniform(0.01, 0.25)))
    return painted
