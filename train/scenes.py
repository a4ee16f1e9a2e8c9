"""The scenes that a laser is drawn into: photos, and plain or patterned surfaces."""

from pathlib import Path

import cv2
import numpy as np

from train.picture import Array, even, read_image
from train.sampling import Random


def smooth_noise(rng: Random, width: int, height: int, grain_px: float) -> Array:
    """Returns a smooth random field around 0, whose features are about `grain_px` across."""
    coarse = rng.standard_normal(int(height / grain_px) + 2, int(width / grain_px) + 2)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def shaded(scene: Array, factor: Array) -> Array:
    """Multiplies all three channels by the plane `factor`."""
    return cv2.multiply(scene, cv2.merge([factor] * 3))


def whole_photo(rng: Random, path: Path) -> Array:
    """Returns an uncropped photo in a random size, and half the time with other hues."""
    photo, zoom = read_image(path), rng.log_uniform(0.55, 1.4)
    size = even(photo.shape[1] * zoom), even(photo.shape[0] * zoom)
    photo = cv2.resize(photo, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    return recoloured(rng, photo) if rng.bernoulli(0.5) else photo


def photo_crop(rng: Random, path: Path, width: int, height: int, zoom: float) -> Array:
    """Returns a random crop of a photo, zoomed and perhaps transposed, rotated or flipped.

    If the photo is too small for the crop, it is extended by mirroring.
    """
    photo = read_image(path)
    if rng.bernoulli(0.4):
        photo = cv2.transpose(photo)
    columns, rows = (
        min(round(n / zoom), limit)
        for n, limit in zip((width, height), photo.shape[1::-1], strict=True)
    )
    left, top = rng.integer(photo.shape[1] - columns + 1), rng.integer(photo.shape[0] - rows + 1)
    method = cv2.INTER_AREA if zoom < 0.75 else cv2.INTER_CUBIC
    part = photo[top : top + rows, left : left + columns]
    part = cv2.resize(part, None, None, zoom, zoom, method)
    padding = max(height - part.shape[0], 0), max(width - part.shape[1], 0)
    part = cv2.copyMakeBorder(part, 0, padding[0], 0, padding[1], cv2.BORDER_REFLECT)
    part = part[:height, :width]
    if rng.bernoulli(0.15):
        rotation = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-45, 45), 1)
        part = cv2.warpAffine(part, rotation, (width, height), borderMode=cv2.BORDER_REFLECT)
    return part if rng.bernoulli(0.25) else cv2.flip(part, rng.integer(3) - 1)


def recoloured(rng: Random, bgr: Array) -> Array:
    """Changes all hues, so that a line of any colour in a photo can serve as a red distractor."""
    mix: Array
    if rng.bernoulli(0.4):
        mix = np.eye(3)[rng.generator.permutation(3)]
    else:
        angle = rng.uniform(0, 2 * np.pi) if rng.bernoulli(0.6) else rng.normal(0.4)
        # A rotation about the grey axis of the colour cube shifts every hue.
        mix = cv2.Rodrigues(np.full(3, angle / np.sqrt(3)))[0]
    saturation = rng.log_uniform(0.7, 1.4)
    return cv2.transform(bgr, saturation * mix + (1 - saturation) / 3)


def _random_colour(rng: Random) -> Array:
    tint = np.exp(rng.standard_normal(3) * (0.5 if rng.bernoulli(0.4) else 0.06))
    return np.asarray(np.minimum(rng.uniform(25, 240) * tint, 255), np.float32)


def plain_scene(rng: Random, width: int, height: int) -> Array:
    """Returns a wall with up to six rectangles on it, which are plain, striped or checked."""
    scene = cv2.repeat(_random_colour(rng)[None, None], height, width)
    for _ in range(rng.integer(7) if rng.bernoulli(0.7) else 0):
        columns, rows = int(rng.log_uniform(4, width)), int(rng.log_uniform(height / 6, 2 * height))
        left, top = rng.integer(width), max(rng.integer(height) - rows // 2, 0)
        box = scene[top : top + rows, left : left + columns]
        box[:] = _random_colour(rng)
        if rng.bernoulli(0.3):
            y, x = np.ogrid[: box.shape[0], : box.shape[1]]
            slant = rng.normal(0.2) if rng.bernoulli(0.6) else rng.normal(3)
            wave = np.sin((y + slant * x) / (np.hypot(1, slant) * rng.log_uniform(1, 8)))
            if rng.bernoulli(0.3):
                wave = wave * np.sin(x / rng.log_uniform(1, 8))
            box[wave > 0] = (
                box[0, 0] * rng.uniform(0.3, 0.8) if rng.bernoulli(0.6) else _random_colour(rng)
            )
    if rng.bernoulli(0.75):
        texture = smooth_noise(rng, width, height, rng.log_uniform(2, 80))
        scene = shaded(scene, 1 + texture * rng.log_uniform(0.01, 0.25))
    return np.asarray(np.clip(cv2.GaussianBlur(scene, (0, 0), 0.6), 0, 255), np.uint8)
