"""The gathered files that training uses, and the random choice among the kinds of picture."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from train import charts, drawn, ideal, real, simulated
from train.centres.close_up import close_up_picture
from train.engine import load_engine
from train.picture import Picture
from train.sampling import Random

# A source is sampled in proportion to its number of files raised to this power, so that a large
# repository does not swamp the small ones.
PHOTO_SOURCE_EXPONENT = 1 / 2
FRAME_SOURCE_EXPONENT = 1 / 3
# The files of the largest source are listed this often, which limits the rounding of the others.
MIN_REPEATS = 3
# The probability that a picture of the kind DRAWN has a laser in it.
LASER_PROBABILITY = 0.62


@dataclass(frozen=True)
class DataConfig:
    """Everything that a worker process needs to generate pictures."""

    tap_library: Path  # The library that is built from tap.cpp.
    photos: tuple[Path, ...]  # Photos without a laser. Some are repeated, to balance the sources.
    real_frames: tuple[Path, ...]  # Frames from real laser rigs, repeated in the same way.
    seed: int
    dot: bool  # The model to be trained is the one for pointers.


class Kind(Enum):
    """The kinds of picture. random_picture() shows which module makes each."""

    REAL = auto()
    DRAWN = auto()
    DRAWN_WITH_LASER = auto()
    PLAIN = auto()
    IDEAL = auto()
    SIMULATED = auto()
    CHART = auto()
    CLOSE_UP = auto()


def _balanced(
    paths: list[Path], source_of: Callable[[Path], object], exponent: float
) -> tuple[Path, ...]:
    """Repeats paths so that each source's share is proportional to its size to that power."""
    sizes = Counter(map(source_of, paths))
    largest = max(sizes.values(), default=0)
    return tuple(
        path
        for path in paths
        for _ in range(round(MIN_REPEATS * (largest / sizes[source_of(path)]) ** (1 - exponent)))
    )


def _repository_of(frame: Path) -> str:
    """A rig's folder is named OWNER+NAME+RIG. The rigs of a repository mostly share one camera."""
    return frame.parent.name.rpartition("+")[0]


def load_config(folder: Path, tap_library: Path, seed: int, dot: bool) -> DataConfig:
    """Lists the training files in a folder that gather.py has filled."""
    photos = sorted(folder.glob("training/free/*/*.jpg"))
    if not photos:
        raise SystemExit(f"{folder} holds no photos: run './run gather {folder}' first")
    frames = sorted(folder.glob("training/lit/*/*.jpg"))
    frames = [frame for frame in frames if real.shows_dots(frame.parent) == dot]
    return DataConfig(
        tap_library,
        _balanced(photos, lambda photo: photo.parent, PHOTO_SOURCE_EXPONENT),
        _balanced(frames, _repository_of, FRAME_SOURCE_EXPONENT),
        seed,
        dot,
    )


def _random_hue_deg(rng: Random) -> float:
    """Returns a laser's hue: mostly red, then green, mono (NaN) and blue, and rarely any other."""
    hues_deg = [0.0] * 14 + [120.0] * 5 + [240.0] * 2 + [math.nan] * 4
    return rng.uniform(0, 360) if rng.bernoulli(0.03) else rng.choice(hues_deg)


def _random_kind(config: DataConfig, rng: Random, shares: Mapping[Kind, float]) -> Kind:
    remainder = rng.uniform(0, 1)
    for kind, share in shares.items():
        remainder -= share
        if remainder < 0 and (kind is not Kind.REAL or config.real_frames):
            break
    return kind


def random_picture(
    config: DataConfig, rng: Random, shares: Mapping[Kind, float]
) -> tuple[Picture, Kind]:
    """Returns a picture and its kind. `shares` has each kind's probability, and adds up to 1.

    If there are no real frames, their share goes to the kind that follows them in `shares`.
    """
    hue_deg = _random_hue_deg(rng)
    kind = _random_kind(config, rng, shares)
    if kind is Kind.REAL:
        picture = real.real_picture(rng, rng.choice(config.real_frames), hue_deg)
    elif kind in (Kind.DRAWN, Kind.DRAWN_WITH_LASER):
        lit = kind is Kind.DRAWN_WITH_LASER or rng.bernoulli(LASER_PROBABILITY)
        picture = drawn.drawn_picture(rng, config.photos, hue_deg, config.dot, lit)
    elif kind is Kind.PLAIN:
        picture = ideal.plain_picture(rng, hue_deg)
    elif kind is Kind.IDEAL:
        picture = ideal.ideal_picture(rng, hue_deg, config.dot)
    elif kind is Kind.SIMULATED:
        engine = load_engine(config.tap_library)
        picture = simulated.simulated_picture(rng, engine, hue_deg, config.dot)
    elif kind is Kind.CHART:
        picture = charts.chart_picture(rng)
    else:
        picture = close_up_picture(rng, config.photos, hue_deg)
    return picture, kind
