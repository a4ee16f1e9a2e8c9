"""The line network and the smoothing network, fed as kernels/locate.cl and settle.cl feed them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from train.centres.examples import LINES_AWAY, NEIGHBOUR_LINES, NO_FLAT
from train.engine import LINE_EVEN_INPUTS, LINE_ODD_INPUTS
from train.examples import Batch
from train.network import Tensors, rounded, squash
from train.picture import Array

LINE_UNITS = (24, 24)
SMOOTHING_UNITS = 24
NEIGHBOURS = 2 * NEIGHBOUR_LINES
LEAST_LINE_PRESENCE = 0.005
SEED_WIDTH_INPUT = 19


def joined(pictures: Sequence[Batch], device: torch.device) -> Tensors:
    """The hits of several pictures in one list. Flats are numbered from 1, and 0 is none."""
    hits = np.array([len(each["step"]) for each in pictures])
    flats = np.array([each["flat"].max() + 1 for each in pictures])
    whole = {name: np.concatenate([each[name] for each in pictures]) for name in pictures[0]}
    first_hit = np.repeat(np.cumsum(hits) - hits, hits)[:, None]
    # A missing neighbour is a last, empty hit.
    whole["neighbours"] = np.where(
        whole["neighbours"] < 0, hits.sum(), whole["neighbours"] + first_hit
    )
    first_flat = np.repeat(np.cumsum(flats) - flats, hits) + 1
    whole["flat"] = np.where(whole["flat"] == NO_FLAT, 0, whole["flat"] + first_flat)
    return {name: torch.from_numpy(values).to(device) for name, values in whole.items()}


class Centres(NamedTuple):
    """A value for each hit."""

    shift_px: Tensor  # From the rough centre.
    sigma_px: Tensor
    presence: Tensor


class Neighbours(NamedTuple):
    """The struct Neighbour of kernels/settle.cl, by hit and neighbour."""

    offset: Tensor
    closeness: Tensor
    variance: Tensor
    height: Tensor
    codes: Tensor


def _share_of(value: Tensor) -> Tensor:
    return 0.5 + 0.5 * value * (value * value + 1).rsqrt()


def _positive_of(value: Tensor) -> Tensor:
    grown = 1 + value.abs() + value * value / 2
    return torch.where(value > 0, grown, 1 / grown)


class Layer(nn.Module):
    """The function linear_layer of kernels/mirrored.cl."""

    def __init__(self, evens: int, odds: int, even_units: int, odd_units: int) -> None:
        super().__init__()
        self.even = nn.Linear(evens, even_units)
        self.odd = nn.Linear(odds, odd_units, bias=False)

    def forward(self, even: Tensor, odd: Tensor) -> tuple[Tensor, Tensor]:
        return self.even(even), self.odd(odd)


def _rectified(even: Tensor, odd: Tensor) -> tuple[Tensor, Tensor]:
    straight, mirrored = (even + odd).relu(), (even - odd).relu()
    return straight + mirrored, straight - mirrored


def _neighbours_of(batch: Tensors, alone: Centres, codes: Tensor, away: Tensor) -> Neighbours:
    presence = alone.presence.detach() * (alone.presence > LEAST_LINE_PRESENCE)
    rows = [batch["step"], alone.shift_px, alone.sigma_px, presence, batch["height"]]
    table = nn.functional.pad(torch.stack([*rows, *codes.T]), (0, 1))
    picked = table.index_select(1, batch["neighbours"].flatten()).view(len(table), -1, NEIGHBOURS)
    rough, shift, sigma, presence, height = picked[:5]
    offset = rough - rows[0][:, None] - batch["slope"][:, None] * away + shift - rows[1][:, None]
    miss = offset.detach() / (2 + batch["width"][:, None] / 2 + 0.3 * away.abs())
    closeness = (1 - miss * miss).relu() * presence
    return Neighbours(offset * (closeness > 0), closeness, sigma * sigma + 1e-6, height, picked[5:])


def _common_slope(neighbours: Neighbours, variance: Tensor) -> Tensor:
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
    batch: Tensors, alone: Centres, codes: Tensor, neighbours: Neighbours, residual: Tensor
) -> tuple[Tensor, Tensor]:
    sigma, width = alone.sigma_px, batch["width"]
    variance = sigma[:, None] ** 2 + 1e-6
    trust = 2 * neighbours.closeness * variance / (variance + neighbours.variance)
    own = [
        alone.presence - 0.5,
        squash(sigma, 0.3),
        squash(sigma, width / 16 + 0.01),
        squash(width, 6),
    ]
    mean_codes = (trust * neighbours.codes).sum(2).T / (trust.sum(1, keepdim=True) + 1)
    nearest = slice(NEIGHBOUR_LINES - 2, NEIGHBOUR_LINES + 2)
    heights = (neighbours.closeness * neighbours.height)[:, nearest]
    height = batch["height"][:, None] + 2
    balances = 2 * (heights - height) / (heights + height)
    even = torch.cat([trust, 2 * torch.stack(own, 1), codes, mean_codes, balances], 1)
    return even, 2 * trust * squash(residual, 3 * sigma[:, None] + 1e-6)


class CentreModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, second = LINE_UNITS
        self.line_first = Layer(LINE_EVEN_INPUTS, LINE_ODD_INPUTS, first, first)
        self.line_second = Layer(first, first, second, second)
        self.line_head = Layer(second, second, 4, 2)
        self.smoothing = Layer(NEIGHBOURS + 12, NEIGHBOURS, SMOOTHING_UNITS, SMOOTHING_UNITS)
        self.gates = nn.Linear(SMOOTHING_UNITS, NEIGHBOURS)
        self.head = nn.Linear(SMOOTHING_UNITS, 4)
        # Training starts near the rough centres, with every gate half open.
        with torch.no_grad():
            for layer in self.line_head.even, self.line_head.odd, self.gates, self.head:
                layer.weight *= 0.2
            self.gates.bias.fill_(0.7)
        self.away: Tensor
        self.register_buffer("away", torch.from_numpy(LINES_AWAY).float())

    def forward(self, batch: Tensors) -> tuple[Centres, Centres]:
        """The centres from each line alone, and after smoothing."""
        inputs = batch["inputs"].float()
        hidden = _rectified(*self.line_first(*inputs.split([LINE_EVEN_INPUTS, LINE_ODD_INPUTS], 1)))
        even, odd = self.line_head(*_rectified(*self.line_second(*hidden)))
        squashed_width = inputs[:, SEED_WIDTH_INPUT] / 3
        scale = (6 * squashed_width / (1 - squashed_width)).clamp(min=3.5)
        sigma = scale / 32 * _positive_of(even[:, 1])
        alone, codes = Centres(scale / 8 * odd[:, 0], sigma, _share_of(even[:, 0])), even[:, 2:]

        neighbours = _neighbours_of(batch, alone, codes, self.away)
        variance = sigma[:, None] ** 2 + 1e-6
        residual = neighbours.offset - _common_slope(neighbours, variance) * self.away
        described = _smoothing_inputs(batch, alone, codes, neighbours, residual)
        even, _ = _rectified(*self.smoothing(*described))
        out = self.head(even)
        tolerance = 4 * sigma * _positive_of(out[:, 3]) + 1e-3
        gates = self.gates(even) / (1 + (residual / tolerance[:, None]) ** 2)
        weight = gates**2 * neighbours.closeness * variance / (neighbours.variance + variance / 64)
        n, sx, sxx = 1 + weight.sum(1), weight @ self.away, weight @ self.away**2 + 0.05
        sy, sxy = (weight * neighbours.offset).sum(1), (weight * neighbours.offset) @ self.away
        determinant = n * sxx - sx * sx
        growth = sxx / determinant * _positive_of(out[:, 1]) + 0.1 * _positive_of(out[:, 2])
        shift = alone.shift_px + (sxx * sy - sx * sxy) / determinant
        return alone, Centres(shift, sigma * growth.sqrt(), _share_of(out[:, 0]))

    def weights(self) -> Array:
        """As the kernels have them: in their order, and rounded as the generated file is."""
        # A layer's weights come by input, and then its biases.
        return rounded(
            torch.cat([each.detach().t().flatten() for each in self.parameters()]).cpu().numpy()
        )
