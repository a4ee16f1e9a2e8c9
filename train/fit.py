"""What the networks are trained for, and the loop that does it."""

import copy
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from train.examples import Batch
from train.labels import UNSURE
from train.network import Model, Tensors, joined

# The share of the stripe's strips that the screen is to let through.
SCREEN_RECALL = 0.985
DOT_SCREEN_RECALL = 0.96
# A miss costs its share of a picture's stripe. A false seed costs its share of the picture's strips
# times the first of each pair, and the worst one of each picture the second besides. To see a laser
# where there is none is the worst fault. Beside a sure stripe, to lose its faint pieces is as bad.
FALSE_COSTS_UNLIT = (6.0, 0.8)
FALSE_COSTS_LIT = (4.0, 0.2)
FALSE_DOT_COST = 4.0
# In mono a bright wire cannot be told from a laser, and at full cost much of the stripe is lost.
MONO_DISCOUNT = 0.8
RATE = 0.012
WEIGHT_DECAY = 0.08
DOT_WEIGHT_DECAY = 0.02
BATCH_PICTURES = 800
# It costs this much if the found shares of a stripe in two versions of a picture differ wholly.
UNSTEADY_COST = 1.0
POLISHING_RATE = 0.0008
# While mistakes are mended, it costs this much to move the logits on ordinary pictures by 1.
DRIFT_COST = 0.3


def descend(
    parameters: Iterable[nn.Parameter],
    steps: int,
    loss_at: Callable[[int], Tensor],
    weight_decay: float,
    rate: float = RATE,
) -> None:
    # Muon, which evens out the directions in which a layer learns, reaches a tenth less loss.
    every = list(parameters)
    layers = [each for each in every if each.dim() == 2 and len(each) > 4]
    rest = [each for each in every if each.dim() == 1 or len(each) <= 4]
    optimisers = [
        torch.optim.Muon(layers, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(rest),
    ]
    recent = torch.zeros(())
    for step in range(steps):
        loss = loss_at(step)
        loss.backward()
        nn.utils.clip_grad_norm_(every, 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(20 * (step + 1) / steps, 1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        recent = recent + loss.detach()
        if (step + 1) % (steps // 5) == 0:
            print(f"  step {step + 1}: loss {float(recent) / (steps // 5):.4f}", flush=True)
            recent = torch.zeros(())


def fit_screen(model: Model, pictures: Sequence[Batch], steps: int, dot: bool) -> None:
    device = model.track_head.weight.device
    inputs, labels = (
        torch.from_numpy(np.concatenate([each[name] for each in pictures])).to(device)
        for name in ("inputs", "label")
    )
    lit = (labels == 1).any(1)
    # Pointers light few strips.
    rarity = float(1 / lit.float().mean())

    def logits_of(some: Tensor) -> tuple[Tensor, Tensor]:
        """It is enough that one peak of a stripe passes in each strip, so the best one counts."""
        logits = model.screen(inputs[some].float())[..., 0]
        best = logits.masked_fill(labels[some] != 1, -1e4).logsumexp(1)
        return best[lit[some]], logits[labels[some] == 0]

    def loss_at(_: int) -> Tensor:
        right, false = logits_of(torch.randint(len(labels), (1024,), device=device))
        return (rarity * softplus(-right).sum() + 0.5 * softplus(false).sum()) / 1024

    descend(model.screen.parameters(), steps, loss_at, 0.02)
    with torch.no_grad():
        right, false = logits_of(torch.arange(len(labels), device=device))
        threshold = right.quantile(1 - (DOT_SCREEN_RECALL if dot else SCREEN_RECALL))
        model.screen.get_parameter("2.bias").sub_(threshold)
    passed = int((false >= threshold).sum()) / len(labels)
    print(f"  the screen passes {passed:.2f} false peaks a strip")


def picture_losses(batch: Tensors, logits: Tensor, judged: Tensor, dot: bool) -> Tensor:
    picture, count = batch["picture"], len(batch["ambience"])
    right = (batch["label"] == 1) & judged
    false = (batch["label"] == 0) & judged
    zeros = logits.new_zeros(count)
    rights = zeros.index_add(0, picture, right.float())
    litness = rights / (rights + 6)
    discount = MONO_DISCOUNT * batch["inputs"][:, -4] * (1 if dot else 1 - litness[picture] / 2)
    invented = softplus(logits) * false * (1 - discount)
    worst = zeros.scatter_reduce(0, picture, invented, "amax")
    # One seed is enough for a spot. A stripe of a few seeds does not make each worth many.
    missed = zeros.index_add(0, picture, softplus(-logits) * right) / (
        rights + (1e-6 if dot else 3)
    )
    spread = zeros.index_add(0, picture, invented) / batch["ambience"][:, 0]
    if dot:
        return missed + FALSE_COSTS_UNLIT[0] * spread + FALSE_DOT_COST * worst
    unlit, lit = (a * spread + b * worst for a, b in (FALSE_COSTS_UNLIT, FALSE_COSTS_LIT))
    return missed + torch.lerp(unlit, lit, litness)


def unsteadiness(batch: Tensors, logits: Tensor) -> Tensor:
    """How far the found shares of the stripe differ between two versions, which are neighbours."""
    on_stripe = ((batch["label"] != 0) & batch["admitted"]).float()
    zeros = logits.new_zeros(len(batch["ambience"]))
    found = zeros.index_add(0, batch["picture"], logits.sigmoid() * on_stripe).view(-1, 2)
    seeds = zeros.index_add(0, batch["picture"], on_stripe).view(-1, 2)
    shares = found / seeds.clamp(min=1)
    fewest = seeds.amin(1)
    return (shares[:, 0] - shares[:, 1]).square() * fewest / (fewest + 3)


def dealt(
    pictures: Sequence[Batch], device: torch.device, each_batch: int = BATCH_PICTURES
) -> list[Tensors]:
    """Into batches, with the two versions of each picture side by side."""
    count = max(len(pictures) // each_batch, 1)
    pairs = list(zip(pictures[::2], pictures[1::2], strict=True))
    return [
        joined([each for pair in pairs[first::count] for each in pair], device)
        for first in range(count)
    ]


def _judging_loss(batch: Tensors, by_track: Tensor, by_frame: Tensor, dot: bool) -> Tensor:
    losses = picture_losses(batch, by_frame, batch["admitted"], dot)
    # Users open the colour gate, so what it keeps out by default must be known as well.
    losses += 0.3 * picture_losses(batch, by_track, batch["label"] != UNSURE, dot)
    return losses.mean() + UNSTEADY_COST * unsteadiness(batch, by_frame).mean()


def any_of(batches: Sequence[Tensors]) -> Tensors:
    return batches[int(torch.randint(len(batches), ()))]


def _judges_of(model: Model) -> list[nn.Parameter]:
    return [each for name, each in model.named_parameters() if not name.startswith("screen")]


def fit_judges(model: Model, batches: Sequence[Tensors], steps: int, dot: bool) -> None:
    def loss_at(_: int) -> Tensor:
        batch = any_of(batches)
        by_track, by_frame = model(batch)
        return _judging_loss(batch, by_track, by_frame, dot)

    descend(_judges_of(model), steps, loss_at, DOT_WEIGHT_DECAY if dot else WEIGHT_DECAY)


def mend_mistakes(
    model: Model, ordinary: Sequence[Tensors], mistakes: Sequence[Tensors], steps: int
) -> None:
    """Trains on pictures that the model gets wrong, and holds it to its answers on others."""
    before = copy.deepcopy(model).requires_grad_(False)

    def loss_at(_: int) -> Tensor:
        usual, wrong = any_of(ordinary), any_of(mistakes)
        logits, mended = model(usual), model(wrong)
        drift = (torch.stack(logits).clamp(-7, 7) - torch.stack(before(usual)).clamp(-7, 7)) ** 2
        return (
            _judging_loss(usual, logits[0], logits[1], False)
            + 0.6 * _judging_loss(wrong, mended[0], mended[1], False)
            + DRIFT_COST * drift.mean()
        )

    descend(_judges_of(model), steps, loss_at, 0, POLISHING_RATE)
