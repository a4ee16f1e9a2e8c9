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
LINE_EVEN_INPUTS = 32
LINE_ODD_INPUTS = 16
LINE_INPUTS = LINE_EVEN_INPUTS + LINE_ODD_INPUTS
LINE_HITS = 2
HIT_MARGIN = 3 * STRIP_LINES
NO_STEP = -1e4
# Of kernels/hits.cl and of kernels/layout.h, in their order.
HIT_FIELDS: tuple[str, ...] = ("step", "score", "slope", "height", "width", "sigma", "presence")
HIT_FIELDS += ("code 0", "code 1", "crowded", "clipped", "probability")
READING_FIELDS: tuple[str, ...] = ("status", "u_px", "v_px", "x_m", "y_m", "z_m", "range_m")
READING_FIELDS += ("bearing_rad", "sigma_m", "intensity", "width_px", "sigma_px", "probability")

EXAMPLE = np.dtype(
    [
        ("peak_steps", "f4", STRIP_PEAKS),
        ("peak_scales", "f4", STRIP_PEAKS),
        ("screen", "f4", (SCREEN_INPUTS, STRIP_PEAKS)),
        ("seed", "f4", (STRIP_SEEDS, SEED_INPUTS)),
        ("track", "f4", (STRIP_SEEDS, TRACK_INPUTS)),
        ("line", "f4", (3 * STRIP_SEEDS, LINE_INPUTS + 1, STRIP_LINES)),
    ]
)
SEED = np.dtype(
    [("verdict", "i4")]
    + [(name, "f4") for name in ("line", "step", "slope", "width", "smear", "height", "noise")]
    + [
        ("whiteness", "f4"),
        ("added", "f4", 3),
        ("traits", "f4", 4),
        ("flags", "i4", 2),
        ("code", "f4", CODE_UNITS),
    ]
)
LINK = np.dtype([("seed", "i4", 2), ("misfit", "f4", 2)])
TRACK = np.dtype([("verdict", "i4"), ("rest", "f4", 5 + CODE_UNITS)])
SUMS = np.dtype([("codes", "f4", 2 * ROW), ("of_seeds", "f4", 8), ("ambience", "f4", 8)])
BELIEF = np.dtype([("verdict", "i4"), ("probability", "f4"), ("rest", "f4", 3)])


@dataclass
class Look:
    """The kernels' buffers after one picture."""

    examples: Array
    seeds: Array
    links: Array
    tracks: Array
    sums: Array
    beliefs: Array
    hits: Array  # By rank, field and line, with HIT_MARGIN lines to each side.
    readings: Array  # By line and field.


def _pointer(array: Array | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


class Engine:
    def __init__(self, library: Path) -> None:
        self._tap = ctypes.CDLL(str(library))
        self._tap.tap_read.restype = ctypes.c_bool
        self.weight_count: int = self._tap.tap_weight_count()

    def look(self, picture: Picture, dot: bool, weights: Array) -> Look:
        """Weights that are left out, such as those for centres, are zero."""
        weights = np.pad(weights, (0, self.weight_count - len(weights)))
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
        lines = strips * STRIP_LINES + 2 * HIT_MARGIN
        buffers.append(np.empty((LINE_HITS, len(HIT_FIELDS), lines), np.float32))
        buffers.append(np.empty((width, len(READING_FIELDS)), np.float32))
        for which, buffer in enumerate(buffers):
            if not self._tap.tap_read(which, _pointer(buffer), ctypes.c_size_t(buffer.nbytes)):
                raise RuntimeError(f"{buffer.dtype} no longer matches kernels/layout.h")
        return Look(*buffers)

    def simulate(
        self, seed: int, width: int, height: int, hue_deg: float, dot: bool
    ) -> tuple[Array, Array]:
        """A BGR picture, and a row of u, v, `graded` and `joined` for each true point."""
        bgr = np.empty((height, width, 3), np.uint8)
        points = np.empty((16 * width, 4), np.float32)
        hue = ctypes.c_double(hue_deg)
        count = self._tap.tap_simulate(
            seed, width, height, hue, dot, _pointer(bgr), _pointer(points), len(points)
        )
        return bgr, points[:count]
