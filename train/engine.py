"""The kernels and the simulator, through tap.cpp. The types are those of kernels/layout.h."""

import ctypes
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from train.picture import Array, Picture

STRIP_LINES = 8
TILE_STRIPS = 16
STRIP_PEAKS = 16
STRIP_SEEDS = 4
ROW = 16
SCREEN_INPUTS = 3 * ROW
SEED_INPUTS = 10 * ROW
TRACK_INPUTS = 9 * ROW
CODE_UNITS = 2 * ROW
CHOSEN = 0

EXAMPLE = np.dtype(
    [
        ("peak_steps", "f4", STRIP_PEAKS),
        ("peak_scales", "f4", STRIP_PEAKS),
        ("screen", "f4", (SCREEN_INPUTS, STRIP_PEAKS)),
        ("seed", "f4", (STRIP_SEEDS, SEED_INPUTS)),
        ("track", "f4", (STRIP_SEEDS, TRACK_INPUTS)),
    ]
)
SEED = np.dtype(
    [("verdict", "i4")]
    + [(name, "f4") for name in ("line", "step", "slope", "width", "smear", "height", "noise")]
    + [("added", "f4", 3), ("traits", "f4", 4), ("flags", "i4", 2), ("code", "f4", CODE_UNITS)]
)
LINK = np.dtype([("seed", "i4", 2), ("misfit", "f4", 2)])
TRACK = np.dtype([("verdict", "i4"), ("rest", "f4", 5 + CODE_UNITS)])
SUMS = np.dtype([("codes", "f4", 2 * ROW), ("of_seeds", "f4", 8), ("ambience", "f4", 8)])
BELIEF = np.dtype([("verdict", "i4"), ("probability", "f4"), ("rest", "f4", 4)])


@dataclass
class Look:
    """The kernels' buffers after one picture."""

    examples: Array
    seeds: Array
    links: Array
    tracks: Array
    sums: Array
    beliefs: Array


def _pointer(array: Array | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


class Engine:
    def __init__(self, library: Path) -> None:
        self._tap = ctypes.CDLL(str(library))
        self._tap.tap_read.restype = ctypes.c_bool
        self.weight_count: int = self._tap.tap_weight_count()

    def look(self, picture: Picture, dot: bool, weights: Array) -> Look:
        jpeg = picture.jpeg or b""
        data = np.frombuffer(jpeg, np.uint8) if jpeg else np.ascontiguousarray(picture.bgr)
        behind = None if picture.background is None else np.ascontiguousarray(picture.background)
        height, width = picture.bgr.shape[:2]
        hue = ctypes.c_double(picture.hue_deg)
        self._tap.tap_look(
            _pointer(data), len(jpeg), _pointer(behind), width, height, hue, dot, _pointer(weights)
        )
        strips = -(-width // (STRIP_LINES * TILE_STRIPS)) * TILE_STRIPS
        seeds = strips * STRIP_SEEDS
        counts = (strips, seeds, seeds, seeds, strips, seeds)
        kinds = (EXAMPLE, SEED, LINK, TRACK, SUMS, BELIEF)
        buffers = [np.empty(count, kind) for count, kind in zip(counts, kinds, strict=True)]
        for which, buffer in enumerate(buffers):
            if not self._tap.tap_read(which, _pointer(buffer), ctypes.c_size_t(buffer.nbytes)):
                raise RuntimeError(f"{buffer.dtype} no longer matches kernels/layout.h")
        return Look(*buffers)

    def simulate(
        self, seed: int, width: int, height: int, hue_deg: float, dot: bool
    ) -> tuple[Array, Array]:
        """A BGR picture, and a row of u, v and `graded` for each true point."""
        bgr = np.empty((height, width, 3), np.uint8)
        points = np.empty((16 * width, 3), np.float32)
        hue = ctypes.c_double(hue_deg)
        count = self._tap.tap_simulate(
            seed, width, height, hue, dot, _pointer(bgr), _pointer(points), len(points)
        )
        return bgr, points[:count]
