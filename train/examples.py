"""Makes training examples for `line` and `dot`, by running the kernels on random pictures.

Each public function is an ExampleMaker for workers.py. All but peak_examples() return their
examples in pairs, which are two versions of one picture, because the consistency loss in fit.py
compares the two. Those that mine hard examples return nothing for a picture that is easy.
"""

import itertools

import cv2
import numpy as np

from train import augment, charts, drawn, scenes
from train.dataset import DataConfig, Kind, random_picture
from train.engine import (
    STRIP_LINES,
    STRIP_PEAKS,
    STRIP_SEEDS,
    TRACK_SHAPE_INPUTS,
    VERDICT_CHOSEN,
    load_engine,
)
from train.labels import NEGATIVE, POSITIVE, UNLABELLED, label_ridges
from train.picture import Array, Example, Picture, even, read_image
from train.sampling import Random

# The share of each kind of picture, in training each model and in mining for mistakes.
LINE_SHARES = {
    Kind.REAL: 0.25,
    Kind.DRAWN: 0.56,
    Kind.PLAIN: 0.04,
    Kind.IDEAL: 0.08,
    Kind.SIMULATED: 0.07,
}
DOT_SHARES = {Kind.REAL: 0.1, Kind.DRAWN: 0.78, Kind.IDEAL: 0.1, Kind.SIMULATED: 0.02}
MINING_SHARES = {
    Kind.REAL: 0.22,
    Kind.IDEAL: 0.45,
    Kind.DRAWN_WITH_LASER: 0.13,
    Kind.SIMULATED: 0.2,
}

# A picture without a laser is a hard negative if some seed has a probability above this. The second
# threshold is for photos in their own colours.
HARD_NEGATIVE_PROBABILITY = 0.1
PHOTO_HARD_NEGATIVE_PROBABILITY = 0.05
# The detector accepts a seed above this probability, at its default sensitivity.
ACCEPTED_PROBABILITY = 0.5
# A picture is misclassified if this many false seeds are accepted,
MIN_FALSE_SEEDS = 2
# or if the true seeds that are missed exceed this number plus this share of all true seeds.
MAX_MISSED_SEEDS, MAX_MISSED_SHARE = 2, 0.3


def _two_random_versions(config: DataConfig, rng: Random) -> tuple[Picture, Picture]:
    picture, _ = random_picture(config, rng, DOT_SHARES if config.dot else LINE_SHARES)
    return augment.two_versions(rng, picture)


def peak_examples(config: DataConfig, weights: Array, rng: Random) -> list[Example]:
    """Returns the screening network's inputs and labels for one picture, by strip and peak."""
    picture = rng.choice(_two_random_versions(config, rng))
    buffers = load_engine(config.tap_library).detect(picture, config.dot, weights)
    strips = buffers.training_inputs[: -(-picture.bgr.shape[1] // STRIP_LINES)]
    strip, rank = np.nonzero(strips["peak_steps"] >= 0)
    line = strip * STRIP_LINES + (STRIP_LINES - 1) / 2
    step = strips["peak_steps"][strip, rank]
    width_px = 2 * 2 ** strips["peak_scales"][strip, rank]
    labels = np.full((len(strips), STRIP_PEAKS), UNLABELLED, np.int8)
    labels[strip, rank] = label_ridges(picture, line, step, np.zeros_like(line), width_px)
    # Adjacent strips are much alike, so keep every other one, and the rare ones with a pointer.
    kept = (np.arange(len(strips)) % 2 == 0) | ((labels == POSITIVE).any(1) & config.dot)
    inputs = strips["screen"][kept].transpose(0, 2, 1).astype(np.float16)
    return [{"inputs": inputs, "label": labels[kept]}]


def _seed_example(picture: Picture, config: DataConfig, weights: Array) -> Example:
    """Returns what the seed, track and frame networks need, with a row for each seed."""
    buffers = load_engine(config.tap_library).detect(picture, config.dot, weights)
    slots = np.flatnonzero(buffers.seeds["verdict"] == VERDICT_CHOSEN)
    seeds, inputs = buffers.seeds[slots], buffers.training_inputs
    strip, rank = np.divmod(slots, STRIP_SEEDS)
    # The extra last entry maps the slot -1, which means no link, to -1.
    row_of_slot = np.full(len(buffers.seeds) + 1, -1, np.int32)
    row_of_slot[slots] = np.arange(len(slots))
    labels = label_ridges(picture, seeds["line"], seeds["step"], seeds["slope"], seeds["width"])
    return {
        "inputs": inputs["seed"][strip, rank].astype(np.float16),
        "track_shape": inputs["track"][strip, rank, -TRACK_SHAPE_INPUTS:].astype(np.float16),
        # The rows of the linked seeds to the left and to the right, or -1.
        "links": row_of_slot[buffers.links["seed"][slots]],
        "ridge": np.column_stack([seeds["step"], seeds["averaged_width"], seeds["height"]]),
        "appearance": seeds["appearance"].copy(),
        # Whether the seed passed the colour gate and the fixed tests of width and length.
        "passed_gate": buffers.tracks["verdict"][slots] == VERDICT_CHOSEN,
        "slot": slots.astype(np.int32),
        "label": labels,
        # The kernels' result with `weights`. It serves mining and checking, not training.
        "probability": buffers.decisions["probability"][slots],
        # This array alone has a row for each strip.
        "strip_statistics": buffers.sums["statistics"],
    }


def _has_seed_above(example: Example, probability: float) -> bool:
    return bool((example["probability"][example["passed_gate"]] > probability).any())


def seed_examples(config: DataConfig, weights: Array, rng: Random) -> list[Example]:
    """Returns the pair for an ordinary picture, however well the model does on it."""
    return [_seed_example(each, config, weights) for each in _two_random_versions(config, rng)]


def hard_negatives(config: DataConfig, weights: Array, rng: Random) -> list[Example]:
    """Mines six views of a picture without a laser, for those in which the model suspects one.

    The views are the picture and its transpose, each with three permutations of its channels.
    """
    hue_deg = 0 if rng.bernoulli(0.7) else 120
    if rng.bernoulli(0.5):
        bgr = drawn.drawn_picture(
            rng, config.photos, hue_deg, config.dot, lit=False, laser_extras=False
        ).bgr
    else:
        bgr = scenes.whole_photo(rng, rng.choice(config.photos))
    pairs = []
    for oriented in bgr, cv2.transpose(bgr):
        for order in rng.generator.permutation(list(itertools.permutations(range(3))))[:3]:
            view = augment.with_colour_matrix(Picture(oriented, hue_deg), np.eye(3)[order])
            compressed = augment.jpeg_compressed(rng, view, rng.uniform(75, 98))
            first = _seed_example(compressed, config, weights)
            if _has_seed_above(first, HARD_NEGATIVE_PROBABILITY):
                pairs += [first, _seed_example(augment.two_versions(rng, view)[1], config, weights)]
    return pairs


def photo_hard_negatives(config: DataConfig, weights: Array, rng: Random) -> list[Example]:
    """Mines photos in their own colours, for those in which the model suspects a red laser."""
    photo = read_image(rng.choice(config.photos))
    picture = Picture(photo[: even(photo.shape[0]), : even(photo.shape[1])], hue_deg=0)
    versions = augment.two_versions(rng, picture)
    first = _seed_example(versions[0], config, weights)
    if not _has_seed_above(first, PHOTO_HARD_NEGATIVE_PROBABILITY):
        return []
    return [first, _seed_example(versions[1], config, weights)]


def _is_misclassified(example: Example, kind: Kind) -> bool:
    accepted = example["passed_gate"] & (example["probability"] > ACCEPTED_PROBABILITY)
    on_stripe = example["passed_gate"] & (example["label"] == POSITIVE)
    false_seeds = (accepted & (example["label"] == NEGATIVE)).sum()
    missed_seeds = (on_stripe & ~accepted).sum()
    # False seeds do not count in a real frame, whose labels may lack a part of the stripe.
    if kind is not Kind.REAL and false_seeds >= MIN_FALSE_SEEDS:
        return True
    # Misses do not count in a drawn scene, whose stripe may be too faint for any detector.
    allowed_misses = MAX_MISSED_SEEDS + MAX_MISSED_SHARE * on_stripe.sum()
    return kind is not Kind.DRAWN_WITH_LASER and bool(missed_seeds > allowed_misses)


def misclassified_examples(config: DataConfig, weights: Array, rng: Random) -> list[Example]:
    """Mines pictures in which the model misses much of a stripe, or accepts a distractor."""
    picture, kind = random_picture(config, rng, MINING_SHARES)
    pair = [_seed_example(each, config, weights) for each in augment.two_versions(rng, picture)]
    # The second version's heavy compression may erase what tells a distractor from a stripe, so a
    # mistake in that version counts only for a real frame.
    tested = pair if kind is Kind.REAL else pair[:1]
    return pair if any(_is_misclassified(each, kind) for each in tested) else []


def chart_examples(config: DataConfig, weights: Array, rng: Random) -> list[Example]:
    """Returns the pair for a test chart: the chart as it was drawn, and an augmented version."""
    chart = charts.chart_picture(rng)
    versions = chart, augment.two_versions(rng, chart)[1]
    return [_seed_example(each, config, weights) for each in versions]
