"""The networks of kernels/model.h, for many pictures at once, fed as the kernels feed them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from train.engine import CODE_UNITS, ROW, SCREEN_INPUTS, SEED_INPUTS, STRIP_SEEDS, TRACK_INPUTS
from train.examples import Batch
from train.picture import Array

Tensors = dict[str, Tensor]

SCREEN_UNITS = 24
HIDDEN_UNITS = 4 * ROW
FRAME_INPUTS = 7 * ROW
TRACK_HOPS = 16
NEAR_HOPS = 4
WEIGHT_STEPS = 1024


def joined(pictures: Sequence[Batch], device: torch.device) -> Tensors:
    """Lays pictures side by side, with enough empty strips between that none sees another."""
    seeds = np.array([len(each["label"]) for each in pictures])
    strips = np.array([len(each["ambience"]) for each in pictures]) + TRACK_HOPS
    picture = np.repeat(np.arange(len(pictures)), seeds)
    whole = {name: np.concatenate([each[name] for each in pictures]) for name in pictures[0]}
    first_seed = (np.cumsum(seeds) - seeds)[picture, None]
    # No link is one to a last, empty seed.
    whole["links"] = np.where(whole["links"] < 0, len(picture), whole["links"] + first_seed)
    whole["slot"] = whole["slot"] + (np.cumsum(strips) - strips)[picture] * STRIP_SEEDS
    whole["picture"] = picture
    whole["strip_picture"] = np.repeat(np.arange(len(pictures)), strips)
    whole["ambience"] = np.stack([each["ambience"].sum(0) for each in pictures])
    return {name: torch.from_numpy(values).to(device) for name, values in whole.items()}


def rounded(weights: Array) -> Array:
    """As the generated files hold them."""
    return np.asarray(np.round(weights * WEIGHT_STEPS) / WEIGHT_STEPS, np.float32)


def squash(value: Tensor, knee: Tensor | float) -> Tensor:
    return value / (value.abs() + knee)


def _sorted_sides(sides: Tensor) -> Tensor:
    """The lesser and then the greater of two sides, which lie along the first axis."""
    return torch.cat([torch.minimum(sides[0], sides[1]), torch.maximum(sides[0], sides[1])], 1)


def _trails(codes: Tensor, links: Tensor) -> list[Tensor]:
    """The mean code over 1, NEAR_HOPS and TRACK_HOPS links, by doubling the reach."""
    count = len(codes) + 1
    to = pad(links.T, (0, 1), value=count - 1) + torch.tensor([[0], [count]], device=links.device)
    to = to.flatten()
    sums = pad(codes, (0, 0, 0, 1)).repeat(2, 1).index_select(0, to)
    trails, hops = [], 1
    while hops <= TRACK_HOPS:
        if hops in (1, NEAR_HOPS, TRACK_HOPS):
            trails.append(_sorted_sides(sums.view(2, count, ROW)[:, :-1] / hops))
        sums, to, hops = sums + sums.index_select(0, to), to[to], 2 * hops
    return trails


def _surroundings(batch: Tensors, chance: Tensor) -> tuple[Tensor, Tensor]:
    """The frame network's last row of inputs, and each strip's best probability."""
    step, smear, height = batch["shape"].T
    slot, strip = batch["slot"], batch["slot"] // STRIP_SEEDS
    grid = chance.new_zeros(len(batch["strip_picture"]) * STRIP_SEEDS, 4)
    grid[slot] = torch.stack([chance, step, smear, height], 1)
    grid = grid.view(-1, STRIP_SEEDS, 4)
    best = grid[torch.arange(len(grid), device=grid.device), grid[..., 0].argmax(1)]

    everyone = torch.arange(len(slot), device=slot.device)
    others = grid[strip]
    others[everyone, slot % STRIP_SEEDS, 0] = 0
    rival = others[everyone, others[..., 0].argmax(1)]
    higher = (rival[:, 3] - height) / (rival[:, 3] + height)
    apart = squash((rival[:, 1] - step).abs(), 2 * rival[:, 2] + 1e-6)
    rivalry = rival[:, :1] * torch.stack([torch.ones_like(step), higher, apart], 1)

    away = torch.arange(1, TRACK_HOPS + 1, device=slot.device)
    beside = best[strip[None, :, None] + torch.stack([-away, away])[:, None]]
    near = beside[:, :, :NEAR_HOPS]
    off = (near[..., 1] - step[:, None]) / (24 + 2 * smear[:, None])
    company = [near[..., 0].mean(2), (near[..., 0] / (1 + off**2)).mean(2), beside[..., 0].mean(2)]
    linked = pad(chance, (0, 1))[batch["links"].T][..., None]
    own = [rivalry, _sorted_sides(torch.stack(company, 2)), _sorted_sides(linked), chance[:, None]]
    return torch.cat([2 * torch.cat(own, 1), batch["inputs"][:, -4:].float()], 1), best[:, 0]


def _frame_inputs(batch: Tensors, codes: Tensor, chance: Tensor) -> Tensor:
    picture = batch["picture"]

    def total(values: Tensor, of: Tensor = picture) -> Tensor:
        sums = values.new_zeros(len(batch["ambience"]), values.shape[1])
        return sums.index_add(0, of, values).index_select(0, picture)

    surroundings, best = _surroundings(batch, chance)
    own, admitted, sure = codes[:, :ROW], batch["admitted"].float()[:, None], chance[:, None] ** 2
    weight, chances, seeds = total(torch.cat([sure, chance[:, None], admitted], 1)).split(1, 1)
    strips, ambience = batch["ambience"][picture].split([1, 6], 1)
    usual = total(sure * own) / (weight + 0.1)
    return torch.cat(
        [
            codes,
            usual,
            (own - usual).abs(),
            total(admitted * own) / (strips + seeds),
            2 * (batch["traits"] - total(sure * batch["traits"]) / (weight + 0.1)),
            3 * squash(weight, 2),
            3 * squash(weight, 24),
            2 * weight / (chances + 0.1),
            3 * total(best[:, None], batch["strip_picture"]) / strips,
            seeds / strips,
            3 * squash(chances - chance[:, None], 1),
            ambience / strips,
            surroundings,
        ],
        1,
    )


def _two_layers(inputs: int, units: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, units), nn.ReLU(), nn.Linear(units, outputs), nn.ReLU())


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.screen = _two_layers(SCREEN_INPUTS, SCREEN_UNITS, 1)[:-1]
        self.seed = _two_layers(SEED_INPUTS, HIDDEN_UNITS, CODE_UNITS)
        self.track = _two_layers(TRACK_INPUTS, HIDDEN_UNITS, CODE_UNITS)
        self.track_head = nn.Linear(CODE_UNITS, 1)
        self.frame = _two_layers(FRAME_INPUTS, HIDDEN_UNITS, ROW)
        self.frame_head = nn.Linear(ROW, 1)

    def forward(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        """Each seed's logit by its track, and by the whole frame."""
        codes = self.seed(batch["inputs"].float())
        trails = _trails(codes[:, :ROW], batch["links"])
        codes = self.track(torch.cat([codes, *trails, batch["course"].float()], 1))
        by_track = self.track_head(codes)[:, 0]
        chance = by_track.detach().sigmoid() * batch["admitted"]
        by_frame = self.frame_head(self.frame(_frame_inputs(batch, codes, chance)))[:, 0]
        return by_track, by_track + by_frame

    def weights(self) -> Array:
        """As the kernels have them: in their order, and rounded as the generated file is."""
        flat = np.zeros(0, np.float32)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                rows = torch.cat([layer.weight.T, layer.bias[None]]).detach().cpu()
                flat = np.append(flat, rows.numpy())
                if layer.out_features == 1:
                    flat = np.pad(flat, (0, -len(flat) % ROW))
        return rounded(flat)
