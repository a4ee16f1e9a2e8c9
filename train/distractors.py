"""Distractors: things that can be mistaken for a laser, such as cables, clouds, signs and lamps.

Each function takes a scene in linear light. with_*() returns a new scene, and add_*() changes the
scene in place. `hue_deg` is the hue of the laser that the distractor should resemble.
"""

import cv2
import numpy as np

from train import laser
from train.camera import LUMA, coloured, hue_to_bgr
from train.picture import Array, Spot
from train.sampling import Random
from train.scenes import shaded, smooth_noise


def _random_albedo(rng: Random, hue_deg: float) -> Array:
    """Returns a random BGR albedo, mostly near the laser's hue."""
    if rng.bernoulli(0.15):
        return np.full(3, rng.uniform(0.4, 1), np.float32)
    hue = hue_deg + rng.normal(12) if rng.bernoulli(0.75) else rng.uniform(0, 360)
    paleness = rng.log_uniform(0.02, 0.5)
    return np.asarray((paleness + (1 - paleness) * hue_to_bgr(hue)) * rng.uniform(0.25, 1))


def with_lines(rng: Random, scene: Array, hue_deg: float) -> Array:
    """Draws cables or printed lines, in the same shapes as stripes.

    A laser adds light to a surface. These lines hide the surface instead, and are about as bright
    as the scene's white at most.
    """
    height, width = scene.shape[:2]
    grey = cv2.transform(scene, LUMA)
    white = float(np.quantile(grey[::8, ::8], 0.95)) * rng.uniform(0.7, 1.5)
    shade = cv2.pow(laser.blurred(grey, 40) / (grey.mean() + 1e-4) + 0.05, rng.uniform(0, 0.7))
    colour = _random_albedo(rng, hue_deg) * white
    width_px = rng.log_uniform(1.2, 14)
    coverage: Array = np.zeros((height, width), np.float32)
    for _ in range(1 if rng.bernoulli(0.6) else 2 + rng.integer(3)):
        for piece in laser.lay_out_stripe(rng, grey, width_px, rng.bernoulli(0.4)):
            piece.power[:] = 1
            laser.draw_piece(coverage, piece, rng.uniform(3, 8))
    coverage = cv2.GaussianBlur(np.minimum(coverage, 1), (0, 0), rng.uniform(0.3, 0.9))
    if rng.bernoulli(0.4):  # Darken the surroundings, as the line's shadow or a groove would.
        shifted = np.roll(coverage, int(rng.normal(width_px * 0.6)), 0)
        shadow = np.minimum(laser.blurred(shifted, width_px * rng.uniform(0.3, 1.5)) * 3, 1)
        scene = shaded(scene, 1 - shadow * rng.uniform(0.3, 0.9))
    lit = np.minimum(shade, 1.3) * coverage
    highlight = np.roll(coverage, rng.sign() * int(width_px * 0.6), 0) * coverage
    highlight *= white * rng.uniform(0.05, 0.5) if rng.bernoulli(0.3) else 0
    return np.asarray(
        shaded(scene, 1 - coverage) + cv2.merge([lit * c + highlight for c in colour.tolist()])
    )


def with_clouds(rng: Random, scene: Array, hue_deg: float) -> Array:
    """Replaces the top of the scene with a sky of soft streaks, like clouds lit by a low sun."""
    height, width = scene.shape[:2]
    stretch, grain_px = rng.log_uniform(2, 12), rng.log_uniform(12, 60)
    columns = max(int(width / stretch), 4)
    field = smooth_noise(rng, columns, height, grain_px)
    for octave in (1, 2, 3):
        field += smooth_noise(rng, columns, height, grain_px / 2**octave) * 0.55**octave
    shear = np.array([[stretch, 0, 0], [rng.normal(0.2) * stretch, 1, 0]])
    field = cv2.warpAffine(field, shear, (width, height), borderMode=cv2.BORDER_REFLECT)
    cloud = np.clip((field - rng.uniform(-1, 1.2)) * rng.uniform(0.2, 0.8), 0, 1) ** 2
    sky = _random_albedo(rng, rng.uniform(0, 360)) * 0.25 + rng.uniform(0.03, 0.5)
    glow = _random_albedo(rng, hue_deg) * rng.log_uniform(0.1, 0.8)
    horizon = np.clip((rng.uniform(0.3, 1.2) * height - np.arange(height)) / 3, 0, 1)
    coverage = np.repeat(horizon.astype(np.float32)[:, None], width, 1)
    clouds = cv2.merge([a + b * cloud for a, b in zip(sky.tolist(), glow.tolist(), strict=True)])
    return np.asarray(shaded(scene, 1 - coverage) + shaded(clouds, coverage))


def add_sparks(rng: Random, scene: Array, mono: bool) -> None:
    """Adds a welding arc with its glow, and the straight trails of sparks that fly from it."""
    height, width = scene.shape[:2]
    arc = np.array([rng.uniform(0.1, 0.9) * width, rng.uniform(0, 1.1) * height])
    light = np.zeros((height, width), np.float32)
    aim_rad, fan_rad = rng.sign() * np.pi / 2 + rng.normal(0.4), rng.uniform(0.7, 2)
    for _ in range(int(rng.log_uniform(6, 60))):
        angle = aim_rad + rng.uniform(-fan_rad, fan_rad)
        direction = np.array([np.cos(angle), np.sin(angle)]) * max(width, height)
        start = rng.uniform(0.02, 0.25)
        ends = [arc + share * direction for share in (start, start + rng.log_uniform(0.05, 0.8))]
        # cv2.line is told that these coordinates have four fractional bits.
        first, last = ((int(16 * x), int(16 * y)) for x, y in ends)
        cv2.line(light, first, last, rng.log_uniform(0.15, 3), 1 + rng.integer(3), cv2.LINE_8, 4)
    light = laser.blurred(light, rng.uniform(0.5, 1.1))
    y, x = np.ogrid[:height, :width]
    distance = np.hypot(x - arc[0], y - arc[1]) / (width * rng.log_uniform(0.03, 0.2))
    light += (rng.log_uniform(0.05, 2) / (1 + distance**2)).astype(np.float32)
    warmth = 1 if mono else rng.uniform(0.4, 1)
    scene += coloured(light, [warmth**3, warmth, 1])


def sunlight_colour(rng: Random) -> list[float]:
    """Returns the blue, green and red of white to warm sunlight."""
    warmth = rng.uniform(0.65, 1)
    return [warmth**2.5, warmth, 1]


def add_sunlight(rng: Random, scene: Array) -> None:
    """Adds parallel bands of sunlight, as from window blinds."""
    height, width = scene.shape[:2]
    y, x = np.ogrid[:height, :width]
    period_px = rng.log_uniform(14, 90)
    phase = (y + rng.normal(0.3) * x) / period_px % 1
    bands = np.abs(phase - 0.5) * period_px < rng.uniform(1, period_px / 5)
    left = rng.uniform(-0.2, 0.5) * width
    bands &= (x > left) & (x < left + rng.uniform(0.3, 1) * width)
    light = laser.blurred(bands.astype(np.float32), rng.log_uniform(0.7, 2.5))
    light *= rng.log_uniform(0.8, 6)
    scene *= 1 + coloured(light, sunlight_colour(rng))


def add_sign(rng: Random, scene: Array, hue_deg: float) -> None:
    """Adds lettering of neon tubes or LEDs, sometimes with a border."""
    height, width = scene.shape[:2]
    sign = np.zeros((height, width), np.uint8)
    text = "".join(rng.generator.choice(list("ABCDEFGHLMNOPRSTUZaegnops"), 3 + rng.integer(4)))
    letter_px = rng.log_uniform(0.06, 0.35) * min(width, 2 * height)
    tube_px = max(int(letter_px * rng.log_uniform(0.02, 0.12)), 1)
    left, base = int(rng.uniform(-0.1, 0.5) * width), int(rng.uniform(0.3, 0.9) * height)
    cv2.putText(sign, text, (left, base), cv2.FONT_HERSHEY_SIMPLEX, letter_px / 22, 255, tube_px)
    if rng.bernoulli(0.6):  # Keep only the letters' outlines.
        sign[cv2.erode(sign, np.ones((2 * tube_px + 1,) * 2, np.uint8)) > 0] = 0
    if rng.bernoulli(0.4):
        corners = cv2.boundingRect(sign) + np.array([-1, -1, 2, 2]) * int(letter_px / 4)
        cv2.rectangle(sign, corners.tolist(), 255, tube_px)
    rotation = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(12), 1)
    light = cv2.warpAffine(sign, rotation, (width, height)).astype(np.float32) / 255
    if rng.bernoulli(0.25):  # Break the strokes into a grid of LEDs.
        y, x = np.ogrid[:height, :width]
        pitch_px = 2.5 * tube_px + 3
        light *= (x % pitch_px < pitch_px / 2) & (y % pitch_px < pitch_px / 2)
    light = laser.blurred(light, 0.5 + tube_px / 6)
    light = laser.with_glow(rng, light, np.ones_like(light), tube_px + 2) * rng.log_uniform(0.4, 12)
    # Vary the hue, since a real neon tube is orange rather than red.
    tube_hue_deg = hue_deg + rng.uniform(-40, 40) * rng.bernoulli(0.7)
    colour = laser.sensor_response(rng, tube_hue_deg, rng.log_uniform(0.02, 0.3))
    scene += coloured(light, colour.tolist())


def add_lights(rng: Random, scene: Array, hue_deg: float | None) -> None:
    """Adds LEDs of the given hue or, if it is None, lamps with an orange or yellow glow."""
    height, width = scene.shape[:2]
    light = np.zeros((height, width), np.float32)
    row = rng.uniform(0, height - 1)
    for _ in range(1 + rng.integer(3 if rng.bernoulli(0.7) else 12)):
        row = min(max(row + rng.normal(rng.log_uniform(2, 200)), 0), height - 1)
        spot = Spot(rng.uniform(0, width - 1), row, rng.log_uniform(2.5, 25), True)
        laser.draw_spot(rng, light, spot, rng.log_uniform(0.2, 15))
    light = laser.with_glow(rng, light, np.ones_like(light), 8)
    warmth = rng.uniform(0.35, 0.75)
    colour = np.array([warmth ** rng.uniform(2.2, 4), warmth, 1])
    if hue_deg is not None:
        colour = laser.sensor_response(rng, hue_deg, rng.log_uniform(0.02, 0.4))
    scene += coloured(light, colour.tolist())
