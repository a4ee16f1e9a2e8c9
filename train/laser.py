"""Draws laser light: a broken stripe or a spot, with speckle, glow, reflections and haze.

`light` is always one plane of linear light. Stripes run from left to right, across the columns.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from train.camera import hue_to_bgr
from train.picture import Array, Spot, Stripe
from train.sampling import Random
from train.scenes import smooth_noise

# The steepest stripe that is drawn, in rows per column. The detector copes with about 80°.
MAX_SLOPE = math.tan(math.radians(81))


@dataclass
class Piece:
    """An unbroken part of a stripe. Each array has one value for each of its columns."""

    columns: Array
    rows: Array
    width_px: Array  # The full width at half height, measured along the column.
    power: Array


def random_slope(rng: Random, bent: bool) -> float:
    """Returns a slope in rows per column, which is nearly level unless `bent`."""
    if not bent or rng.bernoulli(0.45):
        return rng.normal(0.08)
    return rng.sign() * (
        rng.uniform(0, 1) if rng.bernoulli(0.55) else rng.log_uniform(1, MAX_SLOPE)
    )


def _rows_of_piece(rng: Random, start: float, slope: float, count: int, bent: bool) -> Array:
    """Returns the rows of a straight, curved or wavy piece of `count` columns."""
    along = np.linspace(-1, 1, count)
    slopes = np.full(count, slope)
    if rng.bernoulli(0.3):  # The stripe crosses a cylinder.
        slopes += rng.normal(0.6 if bent else 0.15) * along / np.sqrt(1.03 - along**2)
    if bent and rng.bernoulli(0.3):
        slopes += smooth_noise(rng, count, 1, rng.log_uniform(5, 60))[0] * rng.log_uniform(0.1, 1)
    return np.asarray(start + np.cumsum(np.clip(slopes, -MAX_SLOPE, MAX_SLOPE)))


def lay_out_stripe(rng: Random, grey: Array, width_px: float, full_width: bool) -> list[Piece]:
    """Lays out a random stripe from left to right, as pieces with jumps and gaps between them.

    `grey` is the scene's brightness. The stripe spans the picture if `full_width`, or else a random
    part of it.
    """
    height, width = grey.shape
    column, end = 0, width
    if not full_width:
        length = int(width * rng.uniform(0.15, 0.8))
        column = rng.integer(width - length)
        end = column + length
    # A `bent` stripe may have steep and wavy pieces. With `poles`, every piece is short.
    bent, poles = rng.bernoulli(0.6), rng.bernoulli(0.08 if width_px < 7 else 0)
    tilt = rng.normal(0.03) if rng.bernoulli(0.8) else rng.normal(0.6)
    typical_length = rng.log_uniform(35, 2 * width)
    jump_px, unevenness = rng.log_uniform(4, height / 3), rng.uniform(0.1, 1.1)
    row = rng.uniform(0.05, 0.95) * height
    pieces: list[Piece] = []
    while column < end - 3:
        short = poles or rng.bernoulli(0.08)
        count = rng.log_uniform(2, 14) if short else typical_length * rng.log_uniform(0.3, 2)
        # Make a wide piece longer. A short, wide one would look like any bright blob.
        count += width_px * min(1.8 + max(width_px - 6, 0) / 2, 6)
        count = min(max(int(count), 4), end - column)
        rows = _rows_of_piece(rng, row, tilt + random_slope(rng, bent and not short), count, bent)
        slopes = np.gradient(rows)
        outside = np.flatnonzero((rows < 1) | (rows > height - 2))
        count = int(outside[0]) if len(outside) else count
        if count > 24 and column + count < end:
            # A real stripe breaks where one object hides another, so end the piece at the
            # strongest edge under its second half.
            under = grey[rows[:count].astype(int), np.arange(column, column + count)]
            count = count // 2 + 1 + int(np.argmax(np.abs(np.diff(under[count // 2 :]))))
        if count >= 3:
            slant = np.hypot(1, slopes[:count])
            # A nearer surface makes the piece both brighter and wider.
            nearness = rng.normal(unevenness)
            drift = np.linspace(-1, 1, count) * rng.normal(0.5 * unevenness)
            power = np.exp(nearness + drift) * slant ** -rng.uniform(0, 0.9)
            if pieces and rng.bernoulli(0.12):  # The piece lies on a dark or glossy surface.
                power *= rng.log_uniform(0.04, 0.4)
            across = width_px * np.exp(0.25 * (nearness + drift) + rng.normal(0.12))
            along = np.minimum(np.maximum(across, 1.1) * slant, 125)
            pieces.append(Piece(np.arange(column, column + count), rows[:count], along, power))
            row = rows[count - 1]
        column += max(count, 1)
        if poles or len(outside) or rng.bernoulli(0.7):
            row += rng.normal(jump_px)
            row = row if 4 < row < height - 4 else rng.uniform(0.05, 0.95) * height
            column += int(rng.log_uniform(3, 80)) if poles or rng.bernoulli(0.35) else 0
    return pieces


def draw_piece(light: Array, piece: Piece, exponent: float = 2) -> None:
    """Adds a piece to `light`, with a super-Gaussian profile.

    An `exponent` of 2 gives a Gaussian, and a higher one gives a flatter top.
    """
    reach = int(piece.width_px.max() * (2.5 if exponent < 2 else 1.8)) + 2
    rows = np.round(piece.rows).astype(int) + np.arange(-reach, reach + 1)[:, None]
    offset = (np.abs(rows - piece.rows) * 2 / piece.width_px).astype(np.float32)
    values = piece.power * np.exp2(-np.minimum(offset**exponent, 60))
    inside = (rows >= 0) & (rows < len(light))
    light[rows[inside], np.broadcast_to(piece.columns, rows.shape)[inside]] += values[inside]


def parallel_copies(rng: Random, pieces: list[Piece], width_px: float) -> list[list[Piece]]:
    """Returns evenly spaced copies of a stripe, as from a multi-line projector."""
    widest_px = max([width_px, *(float(piece.width_px.max()) for piece in pieces)])
    spacing_px = 3 * widest_px + rng.log_uniform(8, 80)
    return [
        [Piece(p.columns, p.rows + n * spacing_px, p.width_px, p.power) for p in pieces]
        for n in range(-rng.integer(7), 2 + rng.integer(7))
    ]


def draw_stripe(light: Array, pieces: list[Piece], exponent: float) -> Stripe:
    """Adds all pieces to `light`. Returns their ground truth, with no column marked visible."""
    height, width = light.shape
    stripe = Stripe(np.full(width, np.nan), np.ones(width), np.zeros(width, bool))
    for piece in pieces:
        draw_piece(light, piece, exponent)
        stripe.row[piece.columns] = piece.rows
        stripe.width_px[piece.columns] = piece.width_px
    stripe.row[(stripe.row < 0) | (stripe.row > height - 1)] = np.nan
    return stripe


def draw_spot(rng: Random, light: Array, spot: Spot, power: float) -> None:
    """Adds a round or slightly elliptical spot to `light`."""
    reach = int(5 * spot.width_px) + 2
    top, left = max(int(spot.v_px) - reach, 0), max(int(spot.u_px) - reach, 0)
    box = light[top : top + 2 * reach, left : left + 2 * reach]
    y, x = np.ogrid[: box.shape[0], : box.shape[1]]
    # Offsets are complex numbers, so that one product rotates them.
    offset = (x + left - spot.u_px + 1j * (y + top - spot.v_px)) * np.exp(1j * rng.uniform(0, 3.14))
    stretch = rng.log_uniform(1, 1.5) if rng.bernoulli(0.4) else 1
    radius = np.hypot(offset.real / stretch, offset.imag * stretch) * 2 / spot.width_px
    box += power * np.exp2(-np.minimum(radius ** rng.uniform(1.7, 3), 60))


def blurred(light: Array, sigma_px: float) -> Array:
    """Applies a Gaussian blur. A wide blur is done at reduced resolution, for speed."""
    shrink = int(sigma_px / 2)
    if shrink < 2:
        return cv2.GaussianBlur(light, (0, 0), sigma_px)
    height, width = light.shape
    size = (max(width // shrink, 2), max(height // shrink, 2))
    small = cv2.resize(light, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma_px / shrink), (width, height))


def with_albedo_and_speckle(rng: Random, light: Array, albedo: Array, width_px: float) -> Array:
    """Returns the light that the surfaces reflect: times their albedo, with speckle and streaks."""
    height, width = light.shape
    light = light * albedo
    if rng.bernoulli(0.85):
        grain = smooth_noise(rng, width, height, rng.log_uniform(1, 2 + width_px / 3))
        light *= cv2.exp(grain * rng.log_uniform(0.05, 0.8))
    if rng.bernoulli(0.4):
        light *= np.exp(smooth_noise(rng, width, 1, rng.log_uniform(4, 60)) * rng.uniform(0.1, 0.7))
    return cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 0.7))


def with_glow(rng: Random, light: Array, albedo: Array, width_px: float) -> Array:
    """Adds a narrow glow, as from the lens, and a wide glow that lights nearby surfaces."""
    height, width = light.shape
    total = light.copy()
    if rng.bernoulli(0.75):
        total += blurred(light, width_px * rng.log_uniform(0.6, 2.5)) * rng.log_uniform(0.02, 0.6)
    if rng.bernoulli(0.55):
        sigma_px = min(width_px * rng.log_uniform(2.5, 14), 80)
        glow = blurred(light, sigma_px) * rng.log_uniform(0.02, 0.6)
        if rng.bernoulli(0.6):
            patches = smooth_noise(rng, width, height, rng.log_uniform(4, 100))
            glow *= albedo * cv2.exp(patches * rng.uniform(0.1, 0.8))
        total += glow
    return total


def random_reflection(rng: Random, light: Array, width_px: float) -> Array:
    """Returns a reflection of parts of the stripe: displaced, fainter and usually blurred."""
    height, width = light.shape
    skew = rng.normal(0.5) if rng.bernoulli(0.6) else 0
    shift = rng.sign() * rng.log_uniform(4 * width_px + 6, 4 * width_px + height / 2)
    middle = float(np.average(np.arange(height), weights=light.sum(1) + 1e-9))
    flip = rng.sign()
    transform = [
        [1, 0, rng.normal(10)],
        [skew, flip, (1 - flip) * middle + shift - skew * width / 2],
    ]
    image = cv2.warpAffine(light, np.array(transform), (width, height))
    image *= np.clip(smooth_noise(rng, width, 1, rng.log_uniform(20, 300)), 0, 1)
    return blurred(image, width_px * rng.log_uniform(0.2, 3)) * rng.log_uniform(0.015, 0.25)


def reflection_past_end(rng: Random, light: Array, rows: Array, width_px: float) -> Array:
    """Returns a blurred mirror image that continues the stripe past one of its ends.

    A glossy floor does this. `rows` is the stripe's row in each column, or NaN.
    """
    height, width = light.shape
    ends = np.flatnonzero(np.diff(np.isnan(rows)) | (np.abs(np.diff(rows)) > 4 * MAX_SLOPE))
    if len(ends) == 0:
        return np.zeros_like(light)
    end = int(ends[rng.integer(len(ends))])
    skew = rng.normal(0.25)
    mirror = np.array([[-1, 0, 2 * end], [skew, 1, -skew * end]])
    offset = (np.arange(width, dtype=np.float32) - end) * (1 if np.isnan(rows[end + 1]) else -1)
    fade = np.exp(-np.abs(offset) / (width_px * rng.log_uniform(4, 40))) * (offset > 0)
    image = blurred(
        cv2.warpAffine(light, mirror, (width, height)) * fade, width_px * rng.log_uniform(1.2, 6)
    )
    grain = smooth_noise(rng, width, height, rng.log_uniform(1.5, 10)) * rng.uniform(0, 0.5)
    return np.asarray(image * cv2.exp(grain) * rng.log_uniform(0.1, 1.2))


def random_haze(rng: Random, light: Array, rows: Array) -> Array:
    """Returns the light that fog or murky water scatters, with specks of dust.

    The laser's plane shows on its way to the surface, so the haze lies on one side of the stripe.
    """
    height, width = light.shape
    to_stripe_px = (rows - np.arange(height)[:, None]) * rng.sign()
    density = rng.uniform(0.1, 1) + np.exp(-np.abs(to_stripe_px) / rng.log_uniform(20, 400))
    haze = np.where(to_stripe_px > 0, density, 0).astype(np.float32)
    patches = smooth_noise(rng, width, height, rng.log_uniform(5, 100))
    haze *= cv2.exp(patches * rng.uniform(0, 0.15))
    dust = np.zeros_like(light)
    for _ in range(int(rng.log_uniform(10, 400)) if rng.bernoulli(0.7) else 0):
        u_px, v_px = rng.uniform(0, width - 1), rng.uniform(0, height - 1)
        spot = Spot(u_px, v_px, rng.log_uniform(1.5, 5), True)
        draw_spot(rng, dust, spot, rng.log_uniform(0.2, 3))
    stripe_height = float(np.median(light.max(0)[~np.isnan(rows)]))
    lit = blurred(haze, 1) * rng.log_uniform(0.04, 0.9) + dust * (haze > 0)
    return np.asarray(lit * stripe_height, np.float32)


def sensor_response(rng: Random, hue_deg: float, leak: float) -> Array:
    """Returns the sensitivity of the blue, green and red channels to a laser.

    Every colour filter passes a share of about `leak`, which is why a strong laser looks white.
    """
    response = np.maximum(hue_to_bgr(hue_deg), leak * np.exp(rng.standard_normal(3) * 0.25))
    if hue_deg == 0:  # Blue filters often pass deep red.
        response[0] *= rng.log_uniform(0.7, 2.5)
        response[1] = min(response[1] * rng.log_uniform(0.6, 1.3), response[0] + 0.08)
    elif hue_deg == 120:
        response[0] *= rng.log_uniform(0.7, 3)
    elif hue_deg == 240:  # Violet lasers leak into red, and make paper fluoresce blue-green.
        response[1 + rng.integer(2)] *= rng.log_uniform(1, 4)
    return np.asarray(np.minimum(response, np.maximum(hue_to_bgr(hue_deg), 0.8)))
