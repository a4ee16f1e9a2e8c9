"""Runs the real kernels and the simulator from Python, through the library built from tap.cpp.

The constants and record types here repeat kernels/layout.h, model.h and hits.cl, which explain each
field. docs/detector.md defines the terms strip, peak, seed, link, track and hit.
"""

import ctypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from train.picture import Array, Picture

STRIP_LINES = 8
TILE_STRIPS = 16  # The number of strips is rounded up to a multiple of this.
STRIP_PEAKS = 16
STRIP_SEEDS = 4
LINE_HITS = 2
HIT_MARGIN = 3 * STRIP_LINES  # The buffer of hits has this many empty lines at each end.
NO_STEP = -1e4  # The step of an empty slot in that buffer.
VERDICT_CHOSEN = 0  # The verdict of a seed that has passed every test so far.

BLOCK = 16  # The networks' inputs and units come in blocks of this many values.
SCREEN_INPUTS = 3 * BLOCK
SEED_INPUTS = 10 * BLOCK
TRACK_INPUTS = 9 * BLOCK
TRACK_SHAPE_INPUTS = BLOCK  # The track network's last inputs, which do not depend on its weights.
EMBEDDING_UNITS = 2 * BLOCK
LINE_EVEN_INPUTS = 32
LINE_ODD_INPUTS = 16
LINE_INPUTS = LINE_EVEN_INPUTS + LINE_ODD_INPUTS

# The fields of Hit and of OutputPoint, in the kernels' order.
HIT_FIELDS: tuple[str, ...] = ("step", "score", "slope", "height", "width", "sigma", "presence")
HIT_FIELDS += ("embedding 0", "embedding 1", "crowded", "clipped", "probability")
POINT_FIELDS: tuple[str, ...] = ("status", "u_px", "v_px", "x_m", "y_m", "z_m", "range_m")
POINT_FIELDS += ("bearing_rad", "sigma_m", "intensity", "width_px", "sigma_px", "probability")

TRAINING_INPUTS = np.dtype(
    [
        ("peak_steps", "f4", STRIP_PEAKS),
        ("peak_scales", "f4", STRIP_PEAKS),
        ("screen", "f4", (SCREEN_INPUTS, STRIP_PEAKS)),
        ("seed", "f4", (STRIP_SEEDS, SEED_INPUTS)),
        ("track", "f4", (STRIP_SEEDS, TRACK_INPUTS)),
        # Each line tries the seeds of three strips. The rough centre follows the network's inputs.
        ("line", "f4", (3 * STRIP_SEEDS, LINE_INPUTS + 1, STRIP_LINES)),
    ]
)
SEED = np.dtype(
    [
        ("verdict", "i4"),
        ("line", "f4"),
        ("step", "f4"),
        ("slope", "f4"),
        ("width", "f4"),
        ("averaged_width", "f4"),
        ("height", "f4"),
        ("noise", "f4"),
        ("whiteness", "f4"),
        ("added", "f4", 3),
        ("appearance", "f4", 4),
        ("flags", "i4", 2),
        ("embedding", "f4", EMBEDDING_UNITS),
    ]
)
LINK = np.dtype([("seed", "i4", 2), ("misfit", "f4", 2)])
TRACK = np.dtype([("verdict", "i4"), ("unused", "f4", 5 + EMBEDDING_UNITS)])
# See kernels/judge.cl. `statistics` starts with 1 if the strip was searched, and then has six
# measures of its brightness, tint and roughness.
STRIP_SUMS = np.dtype(
    [
        ("unused", "f4", 2 * BLOCK + 8),
        ("statistics", "f4", 7),
        ("best_step", "f4"),
    ]
)
SEED_DECISION = np.dtype([("verdict", "i4"), ("probability", "f4"), ("unused", "f4", 3)])


@dataclass
class KernelBuffers:
    """The kernels' buffers after one picture, in the order in which tap_read() numbers them.

    Seed number `rank` of a strip is in slot `strip * STRIP_SEEDS + rank`.
    """

    training_inputs: Array  # By strip.
    seeds: Array  # By slot.
    links: Array  # By slot.
    tracks: Array  # By slot.
    sums: Array  # By strip.
    decisions: Array  # By slot.
    hits: Array  # By rank, field and line, with HIT_MARGIN lines at each end.
    points: Array  # By line and field. For a pointer there is only one point.


def _pointer(array: Array | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


class Engine:
    def __init__(self, library: Path) -> None:
        self._tap = ctypes.CDLL(str(library))
        self._tap.tap_read.restype = ctypes.c_bool
        self._weight_count: int = self._tap.tap_weight_count()

    def detect(self, picture: Picture, dot: bool, weights: Array) -> KernelBuffers:
        """Runs the detector on the picture's columns.

        `weights` are the detector's, optionally followed by the centre model's. Missing weights are
        taken as zero.
        """
        weights = np.pad(weights, (0, self._weight_count - len(weights)))
        jpeg = picture.jpeg or b""
        data = np.frombuffer(jpeg, np.uint8) if jpeg else np.ascontiguousarray(picture.bgr)
        dark = None if picture.background is None else np.ascontiguousarray(picture.background)
        height, width = picture.bgr.shape[:2]
        hue = ctypes.c_double(picture.hue_deg)
        self._tap.tap_detect(
            _pointer(data), len(jpeg), _pointer(dark), width, height, hue, dot, _pointer(weights)
        )
        strips = -(-width // (STRIP_LINES * TILE_STRIPS)) * TILE_STRIPS
        slots = strips * STRIP_SEEDS
        lines = strips * STRIP_LINES + 2 * HIT_MARGIN
        buffers = KernelBuffers(
            training_inputs=np.empty(strips, TRAINING_INPUTS),
            seeds=np.empty(slots, SEED),
            links=np.empty(slots, LINK),
            tracks=np.empty(slots, TRACK),
            sums=np.empty(strips, STRIP_SUMS),
            decisions=np.empty(slots, SEED_DECISION),
            hits=np.empty((LINE_HITS, len(HIT_FIELDS), lines), np.float32),
            points=np.empty((1 if dot else width, len(POINT_FIELDS)), np.float32),
        )
        for index, (name, buffer) in enumerate(vars(buffers).items()):
            if not self._tap.tap_read(index, _pointer(buffer), ctypes.c_size_t(buffer.nbytes)):
                raise RuntimeError(
                    f"the kernels' buffer of {name} is not of the size that train/engine.py "
                    "expects: update that file to match kernels/layout.h"
                )
        return buffers

    def simulate(
        self, seed: int, width: int, height: int, hue_deg: float, dot: bool
    ) -> tuple[Array, Array]:
        """Renders a random scene. Returns the BGR picture and the laser's true points.

        Each point is a row of u, v, `graded` and `joined`. `graded` is 1 if a detector should find
        the point, and `joined` is 1 if the stripe runs unbroken to it from the previous point.
        """
        bgr = np.empty((height, width, 3), np.uint8)
        points = np.empty((16 * width, 4), np.float32)
        hue = ctypes.c_double(hue_deg)
        count = self._tap.tap_simulate(
            seed, width, height, hue, dot, _pointer(bgr), _pointer(points), len(points)
        )
        return bgr, points[:count]


@cache
def load_engine(library: Path) -> Engine:
    """Returns this process's Engine, and loads the library on the first call."""
    return Engine(library)
