"""Data augmentation: changes to a picture that must not change what the detector finds in it."""

import math
from dataclasses import replace

import cv2
import numpy as np

from train.picture import Array, Picture, Spot, Stripe, even
from train.sampling import Random

# OpenCV's codes for chroma subsampling 4:2:0, 4:2:2, 4:4:0 and 4:4:4. Common ones are repeated.
_SAMPLINGS = (0x221111, 0x221111, 0x221111, 0x211111, 0x211111, 0x121111, 0x111111)


def warped(picture: Picture, transform: Array, size: tuple[int, int]) -> Picture:
    """Applies a 2x3 affine transform to a picture and its ground truth. `size` is width, height.

    Columns must stay upright, so `transform[0, 1]` must be 0.
    """
    (zoom_x, _, left), (shear, zoom_y, top) = transform
    width, height = size

    def warp(bgr: Array) -> Array:
        if abs(zoom_x) < 0.9:  # Blur before shrinking, against aliasing.
            bgr = cv2.GaussianBlur(bgr, (0, 0), 0.4 / abs(zoom_x))
        return cv2.warpAffine(bgr, transform, size, None, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)

    def warp_stripe(old: Stripe) -> Stripe:
        source = (np.arange(width) - left) / zoom_x
        columns = np.clip(np.round(source).astype(int), 0, len(old.row) - 1)
        row = shear * columns + zoom_y * old.row[columns] + top
        row[(row < 0) | (row > height - 1)] = np.nan
        width_px = np.maximum(old.width_px[columns] * abs(zoom_y), 1)
        return Stripe(row, width_px, old.visible[columns] & (np.abs(source - columns) < 1))

    def warp_spot(old: Spot) -> Spot:
        u_px, v_px = transform @ [old.u_px, old.v_px, 1]
        inside = 2 < u_px < width - 3 and 2 < v_px < height - 3
        return Spot(u_px, v_px, old.width_px * abs(zoom_y), old.visible and inside)

    return Picture(
        warp(picture.bgr),
        picture.hue_deg,
        [warp_stripe(each) for each in picture.stripes],
        [warp_spot(each) for each in picture.spots],
        None if picture.background is None else warp(picture.background),
    )


def with_colour_matrix(picture: Picture, matrix: Array) -> Picture:
    """Multiplies each pixel's blue, green and red by a 3x3 matrix."""
    background = None if picture.background is None else cv2.transform(picture.background, matrix)
    return replace(picture, bgr=cv2.transform(picture.bgr, matrix), background=background)


def with_colour_cast(rng: Random, picture: Picture, strength: float) -> Picture:
    """Gives each channel a random gain, whose logarithm has `strength` as its sigma.

    A mono picture gets the same gain on all channels.
    """
    if math.isnan(picture.hue_deg):
        return with_colour_matrix(picture, np.eye(3) * math.exp(rng.normal(strength)))
    return with_colour_matrix(
        picture, np.diag(np.exp(np.clip(rng.standard_normal(3), -2, 2) * strength))
    )


def jpeg_compressed(rng: Random, picture: Picture, quality: float) -> Picture:
    """Compresses a picture as a JPEG.

    The kernels get either the JPEG itself, as from a webcam, or the decoded BGR pixels. A picture
    with a laser-off frame is always decoded.
    """
    options = [cv2.IMWRITE_JPEG_QUALITY, int(quality)]
    options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, rng.choice(_SAMPLINGS)]

    def round_trip(bgr: Array) -> Array:
        pixels = cv2.imdecode(cv2.imencode(".jpg", bgr, options)[1], cv2.IMREAD_COLOR)
        assert pixels is not None
        return pixels

    if picture.background is not None:
        return replace(
            picture, bgr=round_trip(picture.bgr), background=round_trip(picture.background)
        )
    if rng.bernoulli(0.35):
        return replace(picture, bgr=round_trip(picture.bgr))
    return replace(picture, jpeg=cv2.imencode(".jpg", picture.bgr, options)[1].tobytes())


def two_versions(rng: Random, picture: Picture) -> tuple[Picture, Picture]:
    """Returns two versions of a picture, in which the detector should find the same stripe.

    The first is at most lightly compressed. The second is mirrored, and may also be shrunk, given a
    colour cast and compressed harder.
    """
    first = jpeg_compressed(rng, picture, rng.uniform(70, 99)) if rng.bernoulli(0.6) else picture
    height, width = picture.bgr.shape[:2]
    zoom = rng.uniform(0.45, 0.7) if min(width, height) >= 160 and rng.bernoulli(0.35) else 1
    size = even(width * zoom), even(height * zoom)
    second = warped(picture, np.array([[-zoom, 0, size[0] - 1], [0, zoom, 0.0]]), size)
    if rng.bernoulli(0.5):
        second = with_colour_cast(rng, second, 0.15)
    quality = rng.uniform(40, 75) if rng.bernoulli(0.55) else rng.uniform(75, 99)
    return first, jpeg_compressed(rng, second, quality) if rng.bernoulli(0.75) else second
