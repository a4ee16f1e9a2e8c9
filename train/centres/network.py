"""The two networks of `centre` in PyTorch.

The line network corrects a hit's rough centre from the pixels of its own line. The smoothing
network then weights the hits on neighbouring lines, for a straight-line fit that gives the final
centre.

Both are equivariant under mirroring the stripe's profile. Their values are either even, which stay
the same, or odd, which change sign. So a symmetric stripe is never shifted.

This file repeats kernels/measure_line.cl, mirrored.cl, neighbours.cl and smooth.cl number for
number, and must be changed together with them. They explain the constants, and check.py compares
the results.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from train.batches import Batch, concatenated, reindexed, start_indices, to_batch
from train.centres.examples import NEIGHBOUR_LINES, NEIGHBOUR_OFFSETS, NO_FLAT
from train.engine import LINE_EVEN_INPUTS, LINE_ODD_INPUTS
from train.network import squash
from train.picture import Array, Example
from train.weights import quantised

LINE_UNITS = (24, 24)
SMOOTHING_UNITS = 24
NEIGHBOURS = 2 * NEIGHBOUR_LINES
# The kernels drop a hit whose presence from the line network is not above this.
MIN_LINE_PRESENCE = 0.005
# This input of the line network holds 3 * squash(the seed's width, 6).
SEED_WIDTH_INPUT = 19
# The line network's shift and sigma are multiples of the seed's width, or of this if it is greater.
MIN_SCALE_PX = 3.5


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    """Joins the hits of several pictures into one batch.

    Flat stretches are renumbered from 1 throughout the batch, and 0 means none.
    """
    hits = np.array([len(each["step"]) for each in examples])
    flats = np.array([each["flat"].max() + 1 for each in examples])
    arrays = concatenated(examples)
    arrays["neighbours"] = reindexed(arrays["neighbours"], hits)
    first_flat = np.repeat(start_indices(flats), hits) + 1
    arrays["flat"] = np.where(arrays["flat"] == NO_FLAT, 0, arrays["flat"] + first_flat)
    return to_batch(arrays, device)


class Centres(NamedTuple):
    """A network's output, with one value for each hit."""

    shift_px: Tensor  # The correction to the rough centre.
    sigma_px: Tensor  # The standard deviation of the corrected centre.
    presence: Tensor  # The probability that the stripe is really there.


class Neighbours(NamedTuple):
    """The hits on the neighbouring lines, by hit and neighbour."""

    offset: Tensor  # In pixels, from where the hit's own centre and slope point.
    closeness: Tensor  # The neighbour's presence, which falls to 0 as its offset grows.
    variance: Tensor
    height: Tensor
    embeddings: Tensor  # The line network's two spare outputs, along an extra first axis.


def _approximate_sigmoid(value: Tensor) -> Tensor:
    return 0.5 + 0.5 * value * (value * value + 1).rsqrt()


def _approximate_exp(value: Tensor) -> Tensor:
    series = 1 + value.abs() + value * value / 2
    return torch.where(value > 0, series, 1 / series)


class EquivariantLinear(nn.Module):
    """A linear layer that keeps even and odd values apart. A bias is even, so odd ones get none."""

    def __init__(self, even_inputs: int, odd_inputs: int, even_units: int, odd_units: int) -> None:
        super().__init__()
        self.even = nn.Linear(even_inputs, even_units)
        self.odd = nn.Linear(odd_inputs, odd_units, bias=False)

    def forward(self, even: Tensor, odd: Tensor) -> tuple[Tensor, Tensor]:
        return self.even(even), self.odd(odd)


def _equivariant_relu(even: Tensor, odd: Tensor) -> tuple[Tensor, Tensor]:
    """Applies a ReLU for the profile and for its mirror image. Returns the sum and difference."""
    original, mirrored = (even + odd).relu(), (even - odd).relu()
    return original + mirrored, original - mirrored


def _gather_neighbours(
    batch: Batch, own: Centres, embeddings: Tensor, line_offsets: Tensor
) -> Neighbours:
    presence = own.presence.detach() * (own.presence > MIN_LINE_PRESENCE)
    fields = [batch["step"], own.shift_px, own.sigma_px, presence, batch["height"], *embeddings.T]
    # The padding is the empty hit that stands for a missing neighbour.
    table = nn.functional.pad(torch.stack(fields), (0, 1))
    picked = table.index_select(1, batch["neighbours"].flatten()).view(len(table), -1, NEIGHBOURS)
    rough, shift, sigma, presence, height = picked[:5]
    rough_offset = rough - batch["step"][:, None] - batch["slope"][:, None] * line_offsets
    offset = rough_offset + shift - own.shift_px[:, None]
    miss = offset.detach() / (2 + batch["width"][:, None] / 2 + 0.3 * line_offsets.abs())
    closeness = (1 - miss * miss).relu() * presence
    return Neighbours(offset * (closeness > 0), closeness, sigma * sigma + 1e-6, height, picked[5:])


def _robust_slope(neighbours: Neighbours, variance: Tensor) -> Tensor:
    """Returns the mean change in offset from line to line, giving little weight to large jumps."""

    def with_own(values: Tensor, own: Tensor) -> Tensor:
        return torch.cat([values[:, :NEIGHBOUR_LINES], own, values[:, NEIGHBOUR_LINES:]], 1)

    change = with_own(neighbours.offset, torch.zeros_like(variance)).diff()
    with torch.no_grad():
        closeness = with_own(neighbours.closeness, torch.ones_like(variance))
        variances = with_own(neighbours.variance, variance)
        spread = variances[:, 1:] + variances[:, :-1] + 0.05 + change * change
        weight = closeness[:, 1:] * closeness[:, :-1] / spread
        weight /= weight.sum(1, keepdim=True) + 1e-3 / variance
    return (weight * change).sum(1, keepdim=True)


def _smoothing_inputs(
    batch: Batch, own: Centres, embeddings: Tensor, neighbours: Neighbours, residual: Tensor
) -> tuple[Tensor, Tensor]:
    """Returns the smoothing network's even inputs and its odd inputs."""
    sigma, width = own.sigma_px, batch["width"]
    variance = sigma[:, None] ** 2 + 1e-6
    # This is 1 for a close neighbour that is as precise as the hit itself, and at most 2.
    trust = 2 * neighbours.closeness * variance / (variance + neighbours.variance)
    own_inputs = [
        own.presence - 0.5,
        squash(sigma, 0.3),
        squash(sigma, width / 16 + 0.01),
        squash(width, 6),
    ]
    mean_embeddings = (trust * neighbours.embeddings).sum(2).T / (trust.sum(1, keepdim=True) + 1)
    # The heights on the four nearest lines show whether the stripe is fading out at its end.
    nearest = slice(NEIGHBOUR_LINES - 2, NEIGHBOUR_LINES + 2)
    heights = (neighbours.closeness * neighbours.height)[:, nearest]
    height = batch["height"][:, None] + 2
    contrasts = 2 * (heights - height) / (heights + height)
    even = [trust, 2 * torch.stack(own_inputs, 1), embeddings, mean_embeddings, contrasts]
    return torch.cat(even, 1), 2 * trust * squash(residual, 3 * sigma[:, None] + 1e-6)


def _fit_line(x: Tensor, y: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Fits a straight line through the neighbours and the hit, by weighted least squares.

    The hit lies at the origin, with a weight of 1. Returns the line's value at x = 0, and its
    leverage: that value's variance divided by the hit's own.
    """
    n, sx, sxx = 1 + weight.sum(1), weight @ x, weight @ x**2 + 0.05
    sy, sxy = (weight * y).sum(1), (weight * y) @ x
    determinant = n * sxx - sx * sx
    leverage = sxx / determinant
    return (sxx * sy - sx * sxy) / determinant, leverage


class CentreModel(nn.Module):
    """The model `centre`. The layers are declared in the order of the kernels' weights."""

    def __init__(self) -> None:
        super().__init__()
        first, second = LINE_UNITS
        self.line_first = EquivariantLinear(LINE_EVEN_INPUTS, LINE_ODD_INPUTS, first, first)
        self.line_second = EquivariantLinear(first, first, second, second)
        # The even outputs are the presence, the sigma and two embedding values. The first odd
        # output is the shift. The second is unused, but the kernels compute units in pairs.
        self.line_head = EquivariantLinear(second, second, 4, 2)
        units = SMOOTHING_UNITS
        self.smoothing = EquivariantLinear(NEIGHBOURS + 12, NEIGHBOURS, units, units)
        # A gate scales one neighbour's weight in the fit.
        self.gates = nn.Linear(units, NEIGHBOURS)
        # The outputs are the presence, the independent and the shared part of the variance, and the
        # tolerance for a neighbour's residual.
        self.head = nn.Linear(units, 4)
        # Training starts near the rough centres, with every squared gate at about a half.
        with torch.no_grad():
            for layer in self.line_head.even, self.line_head.odd, self.gates, self.head:
                layer.weight *= 0.2
            self.gates.bias.fill_(0.7)
        self.line_offsets: Tensor
        self.register_buffer("line_offsets", torch.from_numpy(NEIGHBOUR_OFFSETS).float())

    @property
    def device(self) -> torch.device:
        return self.line_offsets.device

    def forward(self, batch: Batch) -> tuple[Centres, Centres]:
        """Returns the centres from the line network alone, and the centres after smoothing."""
        unsmoothed, embeddings = self._locate(batch["inputs"].float())
        return unsmoothed, self._smooth(batch, unsmoothed, embeddings)

    def _locate(self, inputs: Tensor) -> tuple[Centres, Tensor]:
        even, odd = inputs.split([LINE_EVEN_INPUTS, LINE_ODD_INPUTS], 1)
        even, odd = _equivariant_relu(*self.line_first(even, odd))
        even, odd = _equivariant_relu(*self.line_second(even, odd))
        even, odd = self.line_head(even, odd)
        # Undo the squashing, to get the seed's width back.
        squashed_width = inputs[:, SEED_WIDTH_INPUT] / 3
        scale_px = (6 * squashed_width / (1 - squashed_width)).clamp(min=MIN_SCALE_PX)
        sigma_px = scale_px / 32 * _approximate_exp(even[:, 1])
        centres = Centres(scale_px / 8 * odd[:, 0], sigma_px, _approximate_sigmoid(even[:, 0]))
        return centres, even[:, 2:]

    def _smooth(self, batch: Batch, own: Centres, embeddings: Tensor) -> Centres:
        neighbours = _gather_neighbours(batch, own, embeddings, self.line_offsets)
        variance = own.sigma_px[:, None] ** 2 + 1e-6
        residual = neighbours.offset - _robust_slope(neighbours, variance) * self.line_offsets
        inputs = _smoothing_inputs(batch, own, embeddings, neighbours, residual)
        hidden, _ = _equivariant_relu(*self.smoothing(*inputs))
        out = self.head(hidden)

        tolerance = 4 * own.sigma_px * _approximate_exp(out[:, 3]) + 1e-3
        gates = self.gates(hidden) / (1 + (residual / tolerance[:, None]) ** 2)
        weight = gates**2 * neighbours.closeness * variance / (neighbours.variance + variance / 64)
        offset, leverage = _fit_line(self.line_offsets, neighbours.offset, weight)
        # The fit reduces independent noise, but not the error that neighbouring lines share.
        variance_ratio = leverage * _approximate_exp(out[:, 1]) + 0.1 * _approximate_exp(out[:, 2])
        sigma_px = own.sigma_px * variance_ratio.sqrt()
        return Centres(own.shift_px + offset, sigma_px, _approximate_sigmoid(out[:, 0]))

    def weights(self) -> Array:
        """Returns all the weights as one quantised array, laid out as kernels/model.h describes."""
        # The kernels store a layer's weights by input, which is the transpose of PyTorch's order.
        flat = torch.cat([each.detach().t().flatten() for each in self.parameters()])
        return quantised(flat.cpu().numpy())
