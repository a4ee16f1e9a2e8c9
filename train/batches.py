"""Examples, and the helpers that join them into batches for PyTorch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from train.picture import Array, Example

# Several examples joined into one, on the training device.
Batch = dict[str, Tensor]


def concatenated(examples: Sequence[Example]) -> Example:
    return {name: np.concatenate([each[name] for each in examples]) for name in examples[0]}


def start_indices(counts: Array) -> Array:
    """Returns where each part starts when parts of these lengths are concatenated."""
    return np.asarray(np.cumsum(counts) - counts)


def reindexed(indices: Array, counts: Array) -> Array:
    """Converts rows of indices within each picture to indices within the batch.

    `counts` is each picture's number of rows. An index of -1 means none. It becomes the index just
    past the batch's last row, where the networks append a row of zeros.
    """
    starts = np.repeat(start_indices(counts), counts)[:, None]
    return np.asarray(np.where(indices < 0, counts.sum(), indices + starts))


def to_batch(arrays: Example, device: torch.device) -> Batch:
    return {name: torch.from_numpy(values).to(device) for name, values in arrays.items()}


def random_batch(batches: Sequence[Batch]) -> Batch:
    return batches[int(torch.randint(len(batches), ()))]
