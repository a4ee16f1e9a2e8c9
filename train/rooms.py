"""What the laser falls on: a part of a photo, or a plain or patterned surface."""

from pathlib import Path

import cv2
import numpy as np

from train.picture import Array, Dice


def smooth_noise(dice: Dice, width: int, height: int, grain_px: float) -> Array:
    coarse = dice.noise(int(height / grain_px) + 2, int(width / grain_px) + 2)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def shaded(room: Array, factor: Array) -> Array:
    return cv2.multiply(room, cv2.merge([factor] * 3))


def read_photo(path: Path) -> Array:
    photo = cv2.imread(str(path))
    if photo is None:
        raise OSError(f"cannot read {path}")
    return photo


def whole_photo(dice: Dice, path: Path) -> Array:
    """As its photographer took it, but for its size and perhaps its colours."""
    photo, zoom = read_photo(path), dice.spread(0.55, 1.4)
    size = int(photo.shape[1] * zoom) // 2 * 2, int(photo.shape[0] * zoom) // 2 * 2
    photo = cv2.resize(photo, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    return recoloured(dice, photo) if dice.chance(0.5) else photo


def part_of_photo(dice: Dice, path: Path, width: int, height: int, zoom: float) -> Array:
    """Mirrored where the photo ends."""
    photo = read_photo(path)
    if dice.chance(0.4):
        photo = cv2.transpose(photo)
    across, down = (
        min(round(n / zoom), most)
        for n, most in zip((width, height), photo.shape[1::-1], strict=True)
    )
    left, top = dice.below(photo.shape[1] - across + 1), dice.below(photo.shape[0] - down + 1)
    method = cv2.INTER_AREA if zoom < 0.75 else cv2.INTER_CUBIC
    part = cv2.resize(photo[top : top + down, left : left + across], None, None, zoom, zoom, method)
    lacking = max(height - part.shape[0], 0), max(width - part.shape[1], 0)
    part = cv2.copyMakeBorder(part, 0, lacking[0], 0, lacking[1], cv2.BORDER_REFLECT)[
        :height, :width
    ]
    if dice.chance(0.15):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), dice.between(-45, 45), 1)
        part = cv2.warpAffine(part, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    return part if dice.chance(0.25) else cv2.flip(part, dice.below(3) - 1)


def recoloured(dice: Dice, bgr: Array) -> Array:
    """With another hue, any coloured line in a photo can stand in for a red one."""
    mix: Array
    if dice.chance(0.4):
        mix = np.eye(3)[dice.generator.permutation(3)]
    else:
        angle = dice.between(0, 2 * np.pi) if dice.chance(0.6) else dice.normal(0.4)
        mix = cv2.Rodrigues(np.full(3, angle / np.sqrt(3)))[0]
    saturation = dice.spread(0.7, 1.4)
    return cv2.transform(bgr, saturation * mix + (1 - saturation) / 3)


def _any_colour(dice: Dice) -> Array:
    tint = np.exp(dice.noise(3) * (0.5 if dice.chance(0.4) else 0.06))
    return np.asarray(np.minimum(dice.between(25, 240) * tint, 255), np.float32)


def plain_room(dice: Dice, width: int, height: int) -> Array:
    """Walls, boxes, poles and bands."""
    room = cv2.repeat(_any_colour(dice)[None, None], height, width)
    for _ in range(dice.below(7) if dice.chance(0.7) else 0):
        across, down = int(dice.spread(4, width)), int(dice.spread(height / 6, 2 * height))
        left, top = dice.below(width), max(dice.below(height) - down // 2, 0)
        box = room[top : top + down, left : left + across]
        box[:] = _any_colour(dice)
        if dice.chance(0.3):
            y, x = np.ogrid[: box.shape[0], : box.shape[1]]
            slant = dice.normal(0.2) if dice.chance(0.6) else dice.normal(3)
            wave = np.sin((y + slant * x) / (np.hypot(1, slant) * dice.spread(1, 8)))
            if dice.chance(0.3):
                wave = wave * np.sin(x / dice.spread(1, 8))
            box[wave > 0] = (
                box[0, 0] * dice.between(0.3, 0.8) if dice.chance(0.6) else _any_colour(dice)
            )
    if dice.chance(0.75):
        texture = smooth_noise(dice, width, height, dice.spread(2, 80)) * dice.spread(0.01, 0.25)
        room = shaded(room, 1 + texture)
    return np.asarray(np.clip(cv2.GaussianBlur(room, (0, 0), 0.6), 0, 255), np.uint8)
