"""A random camera, which turns linear light into an 8-bit picture.

Light is linear, with 1 as white. An 8-bit level is 255 times the square root of the light, which
approximates the usual gamma. Channels are in OpenCV's order: blue, green, red.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from train.picture import Array
from train.sampling import Random
from train.scenes import shaded, smooth_noise

# The weights of blue, green and red in a grey level.
LUMA = np.array([[0.114, 0.587, 0.299]], np.float32)
# Each picture's noise is cut from this field, which is quicker than generating new noise.
_NOISE = np.random.default_rng(0).standard_normal((1800, 2600, 3), dtype=np.float32)


def to_linear(bgr: Array) -> Array:
    """Converts 8-bit levels to linear light."""
    return cv2.LUT(bgr, (np.arange(256, dtype=np.float32) / 255) ** 2)


def hue_to_bgr(hue_deg: float) -> Array:
    """Returns a fully saturated hue as blue, green and red, each from 0 to 1."""
    apart_deg = np.abs((hue_deg - np.array([240, 120, 0]) + 180) % 360 - 180)
    return np.asarray(np.clip(2 - apart_deg / 60, 0, 1), np.float32)


def coloured(light: Array, bgr: Sequence[float]) -> Array:
    """Turns one plane of light into a BGR image of the given colour."""
    return cv2.merge([light * share for share in bgr])


@dataclass
class Camera:
    """A sensor and its image processing. levels() models the sensor, and develop() the rest."""

    matrix: Array  # The colour correction matrix, from the sensor's channels to the file's.
    full_well: Array  # The light at which each channel of the sensor clips, after white balance.
    tone: Array  # The tone curve, as a look-up table of 256 levels.
    noise: float  # The standard deviation of the noise, in levels.
    mono: bool
    mosaic: bool  # The picture goes through a Bayer mosaic and is demosaiced.
    gentle: bool  # The processing is mild, so that a photo stays much as it is.

    @staticmethod
    def random(rng: Random, mono: bool, gentle: bool) -> "Camera":
        cross_talk = (1 - np.eye(3)) * np.exp(rng.standard_normal(3, 3) * 0.4) * np.array([1, 2, 1])
        strength = 0.0 if mono or rng.bernoulli(0.25) else rng.uniform(0, 1) ** 1.5
        # Each row sums to 1, so the matrix raises the saturation and leaves grey unchanged.
        subtracted = strength * cross_talk / cross_talk.sum(1, keepdims=True)
        matrix = (1 + strength) * np.eye(3) - subtracted
        full_well = np.array([rng.log_uniform(1, 2), 1, rng.log_uniform(1, 2)])
        if rng.bernoulli(0.45):
            full_well[:] = rng.log_uniform(1, 1.5)
        tone = np.linspace(0, 1, 256)
        if not gentle:
            # Mix in an S-curve, and then vary the black level, the white level and the gamma.
            tone += rng.uniform(-0.2, 0.7) * (tone * tone * (3 - 2 * tone) - tone)
            black = rng.uniform(-0.08, 0.08) if rng.bernoulli(0.4) else 0
            white = rng.uniform(0.8, 1) if rng.bernoulli(0.12) else 1
            tone = black + (white - black) * tone ** rng.log_uniform(0.8, 1.3)
        noise = rng.log_uniform(0.3, 3) if rng.bernoulli(0.85) else rng.log_uniform(3, 12)
        return Camera(
            matrix.astype(np.float32),
            full_well,
            np.round(255 * np.clip(tone, 0, 1)).astype(np.uint8),
            0 if rng.bernoulli(0.6 if gentle else 0.05) else noise,
            mono,
            not (mono or gentle) and rng.bernoulli(0.35),
            gentle,
        )

    def levels(self, scene: Array, laser: Array | None = None, response: Array = LUMA[0]) -> Array:
        """Returns the noiseless levels, as floats, after clipping, colour correction and gamma.

        `laser` is one plane of laser light, and `response` is each channel's sensitivity to it.
        """
        # Convert the scene to the sensor's raw channels, scaled so that each clips at 1.
        well = np.diag(1 / self.full_well)
        to_raw = well @ np.linalg.inv(self.matrix)
        if laser is not None:
            # The laser is stored as a fourth channel, so one matrix product mixes it in.
            scene = cv2.cvtColor(scene, cv2.COLOR_BGR2BGRA)
            scene[..., 3] = laser
            to_raw = np.column_stack([to_raw, well @ response])
        raw = cv2.transform(scene, to_raw)
        cv2.threshold(raw, 1, 1, cv2.THRESH_TRUNC, raw)
        matrix = np.repeat(LUMA, 3, 0) if self.mono else self.matrix
        squares = cv2.transform(raw, 255**2 * matrix * self.full_well)
        cv2.threshold(squares, 0, 0, cv2.THRESH_TOZERO, squares)
        return np.asarray(np.sqrt(squares, out=squares))

    def develop(self, rng: Random, levels: Array) -> Array:
        """Returns the 8-bit picture for noiseless levels.

        It adds noise and applies the tone curve. Then, each at random, come demosaicing, chroma
        blur and sharpening.
        """
        height, width = levels.shape[:2]
        if self.noise > 0:
            grain = rng.uniform(1, 2.2) if rng.bernoulli(0.4) else 1
            rows, columns = int(height / grain), int(width / grain)
            top, left = rng.integer(len(_NOISE) - rows), rng.integer(_NOISE.shape[1] - columns)
            noise = cv2.resize(_NOISE[top : top + rows, left : left + columns], (width, height))
            chroma_share = 0 if self.mono else rng.uniform(0.2, 1)
            mix = chroma_share * np.eye(3) + (1 - chroma_share) / np.sqrt(3)
            bgr = cv2.add(levels, cv2.transform(noise, self.noise * mix), dtype=cv2.CV_8U)
        else:
            bgr = cv2.convertScaleAbs(levels)
        bgr = cv2.LUT(bgr, self.tone)
        if self.mosaic:
            bayer = bgr[..., 1].copy()
            bayer[::2, ::2], bayer[1::2, 1::2] = bgr[::2, ::2, 2], bgr[1::2, 1::2, 0]
            method = cv2.COLOR_BayerBG2BGR_EA if rng.bernoulli(0.5) else cv2.COLOR_BayerBG2BGR
            bgr = cv2.cvtColor(bayer, method)
        if not self.mono and rng.bernoulli(0.2 if self.gentle else 0.45):
            planes = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
            planes[..., 1:] = cv2.GaussianBlur(planes, (0, 0), rng.log_uniform(0.5, 2.6))[..., 1:]
            bgr = cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)
        if rng.bernoulli(0.2 if self.gentle else 0.45):
            amount = rng.uniform(0.2, 1.3)
            soft = cv2.GaussianBlur(bgr, (0, 0), rng.log_uniform(0.7, 2))
            bgr = cv2.addWeighted(bgr, 1 + amount, soft, -amount, 0)
        return bgr

    def laser_off_frame(
        self, rng: Random, replay_rng: Random, scene: Array, exposure_sigma: float
    ) -> Array:
        """Returns the scene without the laser, at a slightly different exposure.

        `replay_rng` must be a copy of the generator from just before the lit frame was developed,
        so that both frames get the same processing. That also repeats the lit frame's noise, so
        independent noise is added first.
        """
        height, width = scene.shape[:2]
        levels = self.levels(scene * math.exp(rng.normal(exposure_sigma)))
        return self.develop(replay_rng, levels + self.noise * rng.standard_normal(height, width, 1))


def relit(rng: Random, scene: Array, gain: float) -> Array:
    """Multiplies the light by `gain`, shifts its colour temperature, and may shade it unevenly."""
    height, width = scene.shape[:2]
    warmth = rng.uniform(-0.3, 1) if rng.bernoulli(0.35) else rng.normal(0.08)
    scene = cv2.transform(scene, gain * np.diag(np.exp(warmth * np.array([-1.3, -0.3, 0.2]))))
    if rng.bernoulli(0.3):
        shade = np.exp(smooth_noise(rng, width, height, width / 2) * rng.uniform(0.1, 0.7))
        scene = shaded(scene, shade)
    return scene
