"""The random distributions from which training pictures are drawn."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from train.picture import Array

T = TypeVar("T")


class Random:
    """A seeded generator. Each picture gets its own, so it is the same in any worker process."""

    def __init__(self, *seed: int) -> None:
        self.generator = np.random.default_rng(seed)

    def bernoulli(self, probability: float) -> bool:
        """Returns True with that probability."""
        return bool(self.generator.random() < probability)

    def uniform(self, low: float, high: float) -> float:
        return float(self.generator.uniform(low, high))

    def log_uniform(self, low: float, high: float) -> float:
        """Returns a value whose logarithm is uniform, so 1 to 2 is as likely as 2 to 4."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def normal(self, sigma: float) -> float:
        """Returns a Gaussian value with a mean of 0."""
        return float(self.generator.normal(0, sigma))

    def integer(self, end: int) -> int:
        """Returns an integer from 0 to `end` - 1."""
        return int(self.generator.integers(end))

    def choice(self, items: Sequence[T]) -> T:
        return items[self.integer(len(items))]

    def sign(self) -> int:
        return 1 if self.bernoulli(0.5) else -1

    def standard_normal(self, *shape: int) -> Array:
        return self.generator.standard_normal(shape, dtype=np.float32)
