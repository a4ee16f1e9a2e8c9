"""The detector's four networks (screening, seed, track and frame) in PyTorch.

The kernels supply the inputs that come from pixels. Inputs that depend on an earlier network's
output must be recomputed here, so that gradients can flow through them. That code repeats
kernels/track.cl and kernels/judge.cl number for number, and must be changed together with them.
Only the kernels skip the frame network for a seed whose fate is plain (kernels/thresholds.h).
The layer sizes repeat kernels/model.h.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from train import engine
from train.batches import Batch, concatenated, reindexed, start_indices, to_batch
from train.engine import SCREEN_INPUTS, SEED_INPUTS, STRIP_SEEDS, TRACK_INPUTS
from train.picture import Array, Example
from train.weights import quantised

SCREEN_UNITS = 24
HIDDEN_UNITS = 4 * engine.BLOCK
FRAME_INPUTS = 7 * engine.BLOCK
# Other seeds see only this many of the units of a seed's embedding.
SHARED_UNITS = engine.BLOCK
# The far and the near neighbourhood of a seed, in links or in strips to each side.
TRACK_HOPS = 16
NEAR_HOPS = 4
# The seed network's last four inputs describe the settings: mono or not, whether a dark frame was
# subtracted, and two values for the laser's colour.
SETTING_INPUTS = slice(-4, None)
MONO_INPUT = -4


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    """Joins the seeds of several pictures into one batch.

    The pictures are laid side by side, with enough empty strips between them that no seed has
    another picture's seeds as neighbours. The batch gains `picture` and `strip_picture`, which give
    the picture of each seed and of each strip. `picture_statistics` is the sum of each picture's
    strip statistics, so its first column counts the strips that were searched.
    """
    seeds = np.array([len(each["label"]) for each in examples])
    strips = np.array([len(each["strip_statistics"]) for each in examples]) + TRACK_HOPS
    arrays = concatenated(examples)
    arrays["picture"] = np.repeat(np.arange(len(examples)), seeds)
    arrays["strip_picture"] = np.repeat(np.arange(len(examples)), strips)
    arrays["links"] = reindexed(arrays["links"], seeds)
    arrays["slot"] = arrays["slot"] + start_indices(strips)[arrays["picture"]] * STRIP_SEEDS
    arrays["picture_statistics"] = np.stack([each["strip_statistics"].sum(0) for each in examples])
    del arrays["strip_statistics"]
    return to_batch(arrays, device)


def squash(value: Tensor, knee: Tensor | float) -> Tensor:
    """A softsign: it maps any value to between -1 and 1, and `knee` to 0.5."""
    return value / (value.abs() + knee)


def _sorted_sides(sides: Tensor) -> Tensor:
    """Returns the minimum and then the maximum of the left and right values in `sides`.

    The result is the same for a mirrored picture.
    """
    return torch.cat([torch.minimum(sides[0], sides[1]), torch.maximum(sides[0], sides[1])], 1)


def _embeddings_along_track(embeddings: Tensor, links: Tensor) -> list[Tensor]:
    """Returns the mean embedding over the next 1, NEAR_HOPS and TRACK_HOPS links to each side.

    Links beyond a track's end count as zeros. The sums are found by pointer jumping: each round
    doubles the number of links that they cover.
    """
    # Both sides share one table, in which each side ends with a row of zeros that links to itself.
    count = len(embeddings) + 1
    side_starts = torch.tensor([[0], [count]], device=links.device)
    target = (pad(links.T, (0, 1), value=count - 1) + side_starts).flatten()
    sums = pad(embeddings, (0, 0, 0, 1)).repeat(2, 1).index_select(0, target)
    means, hops = [], 1
    while hops <= TRACK_HOPS:
        if hops in (1, NEAR_HOPS, TRACK_HOPS):
            means.append(_sorted_sides(sums.view(2, count, SHARED_UNITS)[:, :-1] / hops))
        sums, target, hops = sums + sums.index_select(0, target), target[target], 2 * hops
    return means


def _neighbour_inputs(batch: Batch, probability: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the frame network's last block of inputs, and each strip's highest probability."""
    step, averaged_width, height = batch["ridge"].T
    slot, strip = batch["slot"], batch["slot"] // STRIP_SEEDS
    # The table holds four values for each slot of each strip, and zeros for an empty slot.
    table = probability.new_zeros(len(batch["strip_picture"]) * STRIP_SEEDS, 4)
    table[slot] = torch.stack([probability, step, averaged_width, height], 1)
    table = table.view(-1, STRIP_SEEDS, 4)
    best = table[torch.arange(len(table), device=table.device), table[..., 0].argmax(1)]

    # A seed's rival is the most probable other seed in its strip.
    rows = torch.arange(len(slot), device=slot.device)
    others = table[strip]
    others[rows, slot % STRIP_SEEDS, 0] = 0
    rival = others[rows, others[..., 0].argmax(1)]
    rival_probability, rival_step, rival_width, rival_height = rival.T
    higher = (rival_height - height) / (rival_height + height)
    distance = squash((rival_step - step).abs(), 2 * rival_width + 1e-6)
    rivalry = rival_probability[:, None] * torch.stack([torch.ones_like(step), higher, distance], 1)

    # The support from each side is the mean of the best probabilities in the near strips, the same
    # weighted by nearness to this seed's step, and the mean in the far strips.
    offsets = torch.arange(1, TRACK_HOPS + 1, device=slot.device)
    far = best[strip[None, :, None] + torch.stack([-offsets, offsets])[:, None]]
    near = far[:, :, :NEAR_HOPS]
    miss = (near[..., 1] - step[:, None]) / (24 + 2 * averaged_width[:, None])
    support = [near[..., 0].mean(2), (near[..., 0] / (1 + miss**2)).mean(2), far[..., 0].mean(2)]
    linked = pad(probability, (0, 1))[batch["links"].T][..., None]
    sides = [_sorted_sides(torch.stack(support, 2)), _sorted_sides(linked)]
    inputs = 2 * torch.cat([rivalry, *sides, probability[:, None]], 1)
    return torch.cat([inputs, batch["inputs"][:, SETTING_INPUTS].float()], 1), best[:, 0]


def _frame_inputs(batch: Batch, embeddings: Tensor, probability: Tensor) -> Tensor:
    """Returns the frame network's inputs, which compare each seed with the rest of its picture.

    `embeddings` and `probability` come from the track network.
    """
    picture = batch["picture"]

    def total(values: Tensor, picture_of_row: Tensor = picture) -> Tensor:
        """Sums the values over each picture, and gives each seed its own picture's sum."""
        sums = values.new_zeros(len(batch["picture_statistics"]), values.shape[1])
        return sums.index_add(0, picture_of_row, values).index_select(0, picture)

    neighbour_inputs, strip_best = _neighbour_inputs(batch, probability)
    shared, passed = embeddings[:, :SHARED_UNITS], batch["passed_gate"].float()[:, None]
    # Averages that are weighted by the squared probability describe the picture's real stripe.
    weight = probability[:, None] ** 2
    totals = total(torch.cat([weight, probability[:, None], passed], 1))
    weight_sum, probability_sum, seed_count = totals.split(1, 1)
    strip_count, statistics = batch["picture_statistics"][picture].split([1, 6], 1)
    typical = total(weight * shared) / (weight_sum + 0.1)
    return torch.cat(
        [
            embeddings,
            typical,
            (shared - typical).abs(),
            total(passed * shared) / (strip_count + seed_count),
            2 * (batch["appearance"] - total(weight * batch["appearance"]) / (weight_sum + 0.1)),
            3 * squash(weight_sum, 2),
            3 * squash(weight_sum, 24),
            2 * weight_sum / (probability_sum + 0.1),
            3 * total(strip_best[:, None], batch["strip_picture"]) / strip_count,
            seed_count / strip_count,
            3 * squash(probability_sum - probability[:, None], 1),
            statistics / strip_count,
            neighbour_inputs,
        ],
        1,
    )


def _two_layers(inputs: int, units: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, units), nn.ReLU(), nn.Linear(units, outputs), nn.ReLU())


class DetectorModel(nn.Module):
    """The model `line` or `dot`. The layers are declared in the order of the kernels' weights."""

    def __init__(self) -> None:
        super().__init__()
        # The screening network's output is a logit, so it has no final ReLU.
        self.screen = _two_layers(SCREEN_INPUTS, SCREEN_UNITS, 1)[:-1]
        self.seed = _two_layers(SEED_INPUTS, HIDDEN_UNITS, engine.EMBEDDING_UNITS)
        self.track = _two_layers(TRACK_INPUTS, HIDDEN_UNITS, engine.EMBEDDING_UNITS)
        self.track_head = nn.Linear(engine.EMBEDDING_UNITS, 1)
        self.frame = _two_layers(FRAME_INPUTS, HIDDEN_UNITS, engine.BLOCK)
        self.frame_head = nn.Linear(engine.BLOCK, 1)

    @property
    def device(self) -> torch.device:
        return self.track_head.weight.device

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Returns each seed's logit from the track network, and its final logit.

        The final logit includes the frame network's correction. The screening network is not run:
        the kernels have already used it to choose the seeds.
        """
        embeddings = self.seed(batch["inputs"].float())
        along_track = _embeddings_along_track(embeddings[:, :SHARED_UNITS], batch["links"])
        track_inputs = torch.cat([embeddings, *along_track, batch["track_shape"].float()], 1)
        embeddings = self.track(track_inputs)
        track_logits = self.track_head(embeddings)[:, 0]
        probability = track_logits.detach().sigmoid() * batch["passed_gate"]
        hidden = self.frame(_frame_inputs(batch, embeddings, probability))
        return track_logits, track_logits + self.frame_head(hidden)[:, 0]

    def weights(self) -> Array:
        """Returns all the weights as one quantised array, laid out as kernels/model.h describes."""
        flat = np.zeros(0, np.float32)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                rows = torch.cat([layer.weight.T, layer.bias[None]]).detach().cpu()
                flat = np.append(flat, rows.numpy())
                if layer.out_features == 1:  # An output head is padded to a whole block.
                    flat = np.pad(flat, (0, -len(flat) % engine.BLOCK))
        return quantised(flat)
