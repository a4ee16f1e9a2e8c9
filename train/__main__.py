"""Trains the models for stripes, centres and pointers, and writes them to kernels/weights."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch

from train import examples
from train.batches import Batch
from train.centres.check import check_centres_against_kernels
from train.centres.examples import centre_examples
from train.centres.fit import fit_centres
from train.centres.network import CentreModel
from train.dataset import DataConfig, load_config
from train.fit import fine_tune, fit_classifier, fit_screening_network, make_batches
from train.network import DetectorModel, collate
from train.picture import Array, Example
from train.weights import read_weights, write_weights
from train.workers import ExampleMaker, generate_examples

ROOT = Path(__file__).resolve().parent.parent
# The models in the order of their training, since `centre` needs `line`. The number of pictures
# also sets the length of every stage.
DEFAULT_PICTURES = {"line": 54_000, "centre": 48_000, "dot": 26_000}
# The kernels and PyTorch must agree on the probability within this, for this share of the seeds.
MAX_PROBABILITY_DIFFERENCE = 0.02
AGREEING_SHARE = 0.95
FINE_TUNING_ROUNDS = 2
FINE_TUNING_BATCH_PICTURES = 200
# Few unaltered photos fool the model, so each one that does is repeated.
PHOTO_NEGATIVE_REPEATS = 4
_START = time.monotonic()


def log(text: str) -> None:
    print(f"{time.monotonic() - _START:5.0f} s  {text}", flush=True)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def check_against_kernels(model: DetectorModel, samples: list[Example]) -> None:
    """Stops if network.py no longer computes what the kernels computed with the same weights."""
    batch = collate(samples, model.device)
    with torch.no_grad():
        differences = (model(batch)[1].sigmoid() - batch["probability"])[batch["passed_gate"]].abs()
    if float(differences.quantile(AGREEING_SHARE)) > MAX_PROBABILITY_DIFFERENCE:
        raise RuntimeError(
            "the kernels and train/network.py give different probabilities: "
            "update network.py to match kernels/track.cl and kernels/judge.cl"
        )


class ExampleStream:
    """Generates examples with the model's current weights, never using a picture number twice."""

    def __init__(self, config: DataConfig, model: DetectorModel) -> None:
        self._config, self._model, self._next_number = config, model, 0

    def take(self, maker: ExampleMaker, pictures: int) -> list[Example]:
        numbers = range(self._next_number, self._next_number + pictures)
        self._next_number = numbers.stop
        return generate_examples(self._config, maker, self._model.weights(), numbers)


def train_detector(config: DataConfig, pictures: int) -> Array:
    """Trains `line` or `dot` from random weights, and returns the result."""
    torch.manual_seed(config.seed)
    model = DetectorModel().to(best_device())
    stream = ExampleStream(config, model)
    steps = pictures // 6

    # The screening network comes first, because it chooses the seeds that the others see.
    log("training the screening network")
    peaks = stream.take(examples.peak_examples, pictures // 10)
    fit_screening_network(model, peaks, steps // 3, config.dot)
    del peaks

    log(f"drawing {pictures} pictures")
    ordinary = stream.take(examples.seed_examples, pictures)
    # A short first round makes the model good enough to mine hard negatives with.
    log("training the seed, track and frame networks")
    fit_classifier(model, make_batches(ordinary, model.device), steps // 5, config.dot)

    log("mining hard negatives")
    negatives = stream.take(examples.hard_negatives, pictures // 4)
    check_against_kernels(model, negatives[:200])
    if config.dot:
        steps = steps * 7 // 10
        negatives += mine_photo_negatives(stream, pictures // 6)
    log(f"training with {len(negatives) // 2} hard negatives")
    batches = make_batches(ordinary + negatives, model.device)
    del ordinary, negatives
    fit_classifier(model, batches, steps, config.dot)
    if not config.dot:
        fine_tune_on_mistakes(model, stream, batches, pictures)
    return np.asarray(model.weights())


def mine_photo_negatives(stream: ExampleStream, pictures: int) -> list[Example]:
    return PHOTO_NEGATIVE_REPEATS * stream.take(examples.photo_hard_negatives, pictures)


def fine_tune_on_mistakes(
    model: DetectorModel, stream: ExampleStream, ordinary: list[Batch], pictures: int
) -> None:
    """Fine-tunes `line` on its mistakes, which are too rare to count in the main round.

    Each round adds the mistakes that the round before has left.
    """
    hard = stream.take(examples.chart_examples, pictures // 14)
    for _ in range(FINE_TUNING_ROUNDS):
        log("mining misclassified pictures")
        hard += stream.take(examples.misclassified_examples, pictures // 4)
        hard += mine_photo_negatives(stream, pictures // 10)
        log(f"fine-tuning with {len(hard) // 2} hard pictures")
        batches = make_batches(hard, model.device, FINE_TUNING_BATCH_PICTURES)
        fine_tune(model, ordinary, batches, steps=pictures // 50)


def train_centres(config: DataConfig, pictures: int, line_weights: Array) -> Array:
    """Trains `centre` from random weights, on the stripes that the model `line` accepts."""
    torch.manual_seed(config.seed)
    model = CentreModel().to(best_device())
    log(f"drawing {pictures} pictures")
    hits = generate_examples(config, centre_examples, line_weights, range(pictures))
    log("training the line and smoothing networks")
    fit_centres(model, hits, steps=pictures // 2)
    check_centres_against_kernels(config, model, line_weights)
    return np.asarray(model.weights())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run train", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="a folder that './run gather' has filled")
    add("--model", choices=DEFAULT_PICTURES, help="train only this model")
    add("--pictures", type=int, help=f"how many pictures to draw; default: {DEFAULT_PICTURES}")
    add("--seed", type=int, default=1, help="the seed of the pictures and the initial weights")
    add("--out", type=Path, default=ROOT / "kernels/weights", help="the folder for the weights")
    tap = ROOT / "build/librangeline_tap.so"
    add("--tap", type=Path, default=tap, help="the library that is built from train/tap.cpp")
    options = parser.parse_args()
    for name in [options.model] if options.model else DEFAULT_PICTURES:
        config = load_config(options.folder, options.tap, options.seed, dot=name == "dot")
        photos, frames = len(set(config.photos)), len(set(config.real_frames))
        log(f"training {name} from {photos} photos and {frames} real frames")
        pictures = options.pictures or DEFAULT_PICTURES[name]
        if name == "centre":
            weights = train_centres(config, pictures, read_weights(options.out / "line.inc"))
        else:
            weights = train_detector(config, pictures)
        path = options.out / f"{name}.inc"
        write_weights(path, weights)
        log(f"wrote {path}")


if __name__ == "__main__":
    main()
