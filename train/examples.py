"""Makes pictures, shows them to the kernels, and keeps what the networks are to learn from."""

import itertools
import math
import multiprocessing
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from train import changes, charts, drawn, ideal, real, rooms, simulated
from train.engine import CHOSEN, ROW, STRIP_LINES, STRIP_PEAKS, STRIP_SEEDS, Engine
from train.labels import UNSURE, label
from train.picture import Array, Dice, Picture

Batch = dict[str, Array]


@dataclass(frozen=True)
class Recipe:
    library: Path
    photos: tuple[Path, ...]  # Without a laser.
    frames: tuple[Path, ...]  # Of real rigs.
    seed: int
    dot: bool


Maker = Callable[[Recipe, Array, Dice], list[Batch]]


@cache
def engine_of(library: Path) -> Engine:
    return Engine(library)


def any_hue_deg(dice: Dice) -> float:
    hues_deg = [0.0] * 14 + [120.0] * 5 + [240.0] * 2 + [math.nan] * 4
    return dice.between(0, 360) if dice.chance(0.03) else hues_deg[dice.below(len(hues_deg))]


def any_picture(recipe: Recipe, dice: Dice) -> Picture:
    hue_deg = any_hue_deg(dice)
    kind = dice.between(0, 1)
    if kind < (0.1 if recipe.dot else 0.25) and recipe.frames:
        return real.real_picture(dice, recipe.frames[dice.below(len(recipe.frames))], hue_deg)
    if kind > (0.98 if recipe.dot else 0.93):
        return simulated.simulated_picture(dice, engine_of(recipe.library), hue_deg, recipe.dot)
    if kind > (0.88 if recipe.dot else 0.85):
        return ideal.ideal_picture(dice, hue_deg, recipe.dot)
    if kind > 0.81 and not recipe.dot:
        return ideal.plain_picture(dice, hue_deg)
    return drawn.drawn_picture(dice, recipe.photos, hue_deg, recipe.dot, dice.chance(0.62))


def peaks_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    """For the screen: a picture's peaks, a row for each strip."""
    picture = changes.two_versions(dice, any_picture(recipe, dice))[dice.below(2)]
    look = engine_of(recipe.library).look(picture, recipe.dot, weights)
    examples = look.examples[: -(-picture.bgr.shape[1] // STRIP_LINES)]
    strip, rank = np.nonzero(examples["peak_steps"] >= 0)
    line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2
    width = 2 * 2 ** examples["peak_scales"][strip, rank]
    labels = np.full((len(examples), STRIP_PEAKS), UNSURE, np.int8)
    labels[strip, rank] = label(picture, line, examples["peak_steps"][strip, rank], 0 * line, width)
    # Neighbouring strips are much alike.
    kept = (np.arange(len(examples)) % 2 == 0) | ((labels == 1).any(1) & recipe.dot)
    inputs = examples["screen"][kept].transpose(0, 2, 1).astype(np.float16)
    return [{"inputs": inputs, "label": labels[kept]}]


def _seeds_in(picture: Picture, recipe: Recipe, weights: Array) -> Batch:
    """The seeds that passed the screen. Indices count within the picture."""
    look = engine_of(recipe.library).look(picture, recipe.dot, weights)
    slots = np.flatnonzero(look.seeds["verdict"] == CHOSEN)
    seeds = look.seeds[slots]
    strip, rank = np.divmod(slots, STRIP_SEEDS)
    index = np.full(len(look.seeds) + 1, -1, np.int32)
    index[slots] = np.arange(len(slots))
    return {
        "inputs": look.examples["seed"][strip, rank].astype(np.float16),
        "course": look.examples["track"][strip, rank, -ROW:].astype(np.float16),
        "links": index[look.links["seed"][slots]],
        "shape": np.column_stack([seeds["step"], seeds["smear"], seeds["height"]]),
        "traits": seeds["traits"].copy(),
        "admitted": look.tracks["verdict"][slots] == CHOSEN,
        "slot": slots.astype(np.int32),
        "label": label(picture, seeds["line"], seeds["step"], seeds["slope"], seeds["width"]),
        "probability": look.beliefs["probability"][slots],
        "ambience": look.sums["ambience"][:, :7],
    }


def seeds_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    """Two versions of one picture."""
    versions = changes.two_versions(dice, any_picture(recipe, dice))
    return [_seeds_in(version, recipe, weights) for version in versions]


def false_alarms_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    """Two versions of each of six views without a laser in which the model all but sees one."""
    hue_deg = 0 if dice.chance(0.7) else 120
    if dice.chance(0.5):
        bgr = drawn.drawn_picture(dice, recipe.photos, hue_deg, recipe.dot, False, False).bgr
    else:
        bgr = rooms.whole_photo(dice, recipe.photos[dice.below(len(recipe.photos))])
    alarms = []
    for turned in bgr, cv2.transpose(bgr):
        for order in dice.generator.permutation(list(itertools.permutations(range(3))))[:3]:
            view = changes.mixed(Picture(turned, hue_deg), np.eye(3)[order])
            first = changes.stored(dice, view, dice.between(75, 98))
            seeds = _seeds_in(first, recipe, weights)
            if (seeds["probability"][seeds["admitted"]] > 0.1).any():
                alarms += [seeds, _seeds_in(changes.two_versions(dice, view)[1], recipe, weights)]
    return alarms


def plain_alarms_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    """Two versions of a photo in its own colours, if the model all but sees a red laser in it."""
    photo = rooms.read_photo(recipe.photos[dice.below(len(recipe.photos))])
    first, second = changes.two_versions(
        dice, Picture(photo[: len(photo) // 2 * 2, : photo.shape[1] // 2 * 2], 0)
    )
    seeds = _seeds_in(first, recipe, weights)
    is_alarm = (seeds["probability"][seeds["admitted"]] > 0.05).any()
    return [seeds, _seeds_in(second, recipe, weights)] if is_alarm else []


def _is_mistaken(seeds: Batch, is_real: bool, is_drawn: bool) -> bool:
    believed = seeds["admitted"] & (seeds["probability"] > 0.5)
    on_stripe = seeds["admitted"] & (seeds["label"] == 1)
    # A trace may leave out a part of a real stripe, and a drawn one may be too faint for anyone.
    invents = not is_real and (believed & (seeds["label"] == 0)).sum() >= 2
    misses = not is_drawn and (on_stripe & ~believed).sum() > 2 + 0.3 * on_stripe.sum()
    return bool(invents or misses)


def mistakes_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    """Two versions of a picture with a stripe or with decoys, if the model gets either wrong."""
    hue_deg, kind = any_hue_deg(dice), dice.between(0, 1)
    is_real, is_drawn = kind < 0.25 and len(recipe.frames) > 0, kind > 0.88
    if is_real:
        picture = real.real_picture(dice, recipe.frames[dice.below(len(recipe.frames))], hue_deg)
    elif is_drawn:
        picture = drawn.drawn_picture(dice, recipe.photos, hue_deg, False, True)
    else:
        picture = ideal.ideal_picture(dice, hue_deg, False)
    pair = [_seeds_in(each, recipe, weights) for each in changes.two_versions(dice, picture)]
    # Compression may wipe out what marks a decoy, so only a real stripe must survive any change.
    judged = pair if is_real else pair[:1]
    return pair if any(_is_mistaken(each, is_real, is_drawn) for each in judged) else []


def charts_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    """A test chart as it is, and changed."""
    picture = charts.chart_picture(dice)
    return [
        _seeds_in(each, recipe, weights)
        for each in (picture, changes.two_versions(dice, picture)[1])
    ]


_job: list[Callable[[int], list[Batch]]] = []


def _take_job(recipe: Recipe, maker: Maker, weights: Array) -> None:
    os.nice(10)
    _job.append(lambda number: maker(recipe, weights, Dice(recipe.seed, recipe.dot, number)))


def _make(number: int) -> list[Batch]:
    return _job[0](number)


def collect(recipe: Recipe, maker: Maker, weights: Array, numbers: range) -> list[Batch]:
    """On all cores. A picture depends only on the recipe and its number."""
    one_thread = (
        "POCL_MAX_PTHREAD_COUNT",
        "POCL_CPU_MAX_CU_COUNT",
        "OPENBLAS_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    )
    os.environ |= dict.fromkeys(one_thread, "1")
    # Otherwise every picture's arrays come fresh from the kernel, page by page.
    os.environ |= dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(1 << 30))
    with multiprocessing.get_context("spawn").Pool(
        None, _take_job, (recipe, maker, weights)
    ) as pool:
        examples = pool.imap(_make, numbers, chunksize=50)
        return [batch for batches in examples for batch in batches]
