"""A training picture and its ground truth."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
from numpy.typing import NDArray

Array = NDArray[Any]
# What the networks learn from one picture: their inputs and the labels, as named arrays.
Example = dict[str, Array]


@dataclass
class Stripe:
    """Where a stripe crosses the picture. Each array has one value for each column."""

    row: Array  # The stripe's centre, or NaN where there is no stripe.
    width_px: Array  # The full width at half height, measured along the column.
    visible: Array  # Where this is False, the model may find the stripe or miss it at no cost.


@dataclass
class Spot:
    """The spot of a laser pointer. `visible` means the same as in Stripe."""

    u_px: float
    v_px: float
    width_px: float
    visible: bool


@dataclass
class Picture:
    """An 8-bit picture with its lasers. Stripes run from left to right, across the columns."""

    bgr: Array
    hue_deg: float  # The hue of the laser that the detector is to look for, or NaN for mono.
    stripes: list[Stripe] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    background: Array | None = None  # The same view with the laser off.
    jpeg: bytes | None = None  # If this is set, the kernels get it in place of `bgr`.


def read_image(path: Path) -> Array:
    bgr = cv2.imread(str(path))
    if bgr is None:
        raise OSError(f"cannot read the picture {path}")
    return bgr


def even(length_px: float) -> int:
    """Rounds a width or height down to an even number, which suits subsampled chroma."""
    return int(length_px) // 2 * 2
