"""The losses for `line` and `dot`, and the functions that train their networks.

The seed, track and frame networks are trained together, and are here called the classifier. Every
loss is built on binary cross-entropy, which is softplus(-logit) for a positive example and
softplus(logit) for a negative one.
"""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from train.batches import Batch, concatenated, random_batch, to_batch
from train.labels import NEGATIVE, POSITIVE, UNLABELLED
from train.network import MONO_INPUT, DetectorModel, collate
from train.optimiser import minimise
from train.picture import Example

# Of the strips that hold a laser, the screening network must pass a true peak in this share.
SCREEN_RECALL = 0.985
DOT_SCREEN_RECALL = 0.96
SCREEN_FALSE_PEAK_COST = 0.5
SCREEN_BATCH_STRIPS = 1024
SCREEN_WEIGHT_DECAY = 0.02


class FalseCosts(NamedTuple):
    """The weights of a picture's false positives. Its mean loss on true seeds has a weight of 1."""

    per_strip: float  # For the summed loss of all false seeds, divided by the number of strips.
    worst: float  # For the loss of the worst false seed.


# Reporting a laser in a picture that has none is the worst fault. In a picture with a stripe,
# losing the stripe's faint parts is just as bad, so false seeds cost less there.
FALSE_COSTS_UNLIT = FalseCosts(per_strip=6.0, worst=0.8)
FALSE_COSTS_LIT = FalseCosts(per_strip=4.0, worst=0.2)
FALSE_COSTS_DOT = FalseCosts(per_strip=6.0, worst=4.0)
# A picture with this many true seeds gets costs halfway between the unlit and the lit ones.
HALF_LIT_SEEDS = 6
# In mono a bright wire looks exactly like a laser, and at full cost the model would reject much of
# the stripe. So false seeds in mono cost this share less, or down to half of it beside a stripe.
MONO_DISCOUNT = 0.8
# This is added to a stripe's number of seeds when averaging, so that each seed of a very short
# stripe does not get a huge weight.
SHORT_STRIPE_SEEDS = 3
# The weight of the track network's own loss, beside that of the final logits.
TRACK_LOSS_WEIGHT = 0.3
# The cost if all of a stripe is found in one version of a picture, and none in the other.
INCONSISTENCY_COST = 1.0
WEIGHT_DECAY = 0.08
DOT_WEIGHT_DECAY = 0.02
BATCH_PICTURES = 800

FINE_TUNING_RATE = 0.0008
# The weight of the hard examples' loss in fine-tuning, beside that of the ordinary examples.
HARD_EXAMPLE_WEIGHT = 0.6
# In fine-tuning, it costs this much to move the logits of ordinary examples by 1.
DRIFT_COST = 0.3
# Logits may move freely beyond this, where the probability is within 0.1% of 0 or 1.
MAX_DRIFT_LOGIT = 7


def fit_screening_network(
    model: DetectorModel, examples: Sequence[Example], steps: int, dot: bool
) -> None:
    """Trains the screening network, and then shifts its bias to reach the required recall."""
    strips = to_batch(concatenated(examples), model.device)
    inputs, labels = strips["inputs"], strips["label"]
    has_laser = (labels == POSITIVE).any(1)
    # Balance the classes. This matters most for pointers, which light few strips.
    positive_weight = float(1 / has_laser.float().mean())

    def logits_of(rows: Tensor) -> tuple[Tensor, Tensor]:
        """Returns a logit for each of these strips that has a laser, and for each false peak.

        One true peak passing is enough for a strip, so its logit is their soft maximum.
        """
        logits = model.screen(inputs[rows].float())[..., 0]
        best = logits.masked_fill(labels[rows] != POSITIVE, -1e4).logsumexp(1)
        return best[has_laser[rows]], logits[labels[rows] == NEGATIVE]

    def next_loss() -> Tensor:
        rows = torch.randint(len(labels), (SCREEN_BATCH_STRIPS,), device=model.device)
        positive, negative = logits_of(rows)
        miss_loss = positive_weight * softplus(-positive).sum()
        return (miss_loss + SCREEN_FALSE_PEAK_COST * softplus(negative).sum()) / SCREEN_BATCH_STRIPS

    minimise(model.screen.parameters(), steps, next_loss, SCREEN_WEIGHT_DECAY)
    with torch.no_grad():
        positive, negative = logits_of(torch.arange(len(labels), device=model.device))
        threshold = positive.quantile(1 - (DOT_SCREEN_RECALL if dot else SCREEN_RECALL))
        # Layer 2 is the output layer. The kernels pass a peak unless its logit is negative.
        model.screen.get_parameter("2.bias").sub_(threshold)
    passed = int((negative >= threshold).sum()) / len(labels)
    print(f"  the screening network passes {passed:.2f} false peaks per strip")


def _picture_losses(batch: Batch, logits: Tensor, counted: Tensor, dot: bool) -> Tensor:
    """Returns each picture's loss for misses and false positives among the `counted` seeds."""
    picture, strip_counts = batch["picture"], batch["picture_statistics"][:, 0]
    is_positive = (batch["label"] == POSITIVE) & counted
    is_negative = (batch["label"] == NEGATIVE) & counted
    zeros = logits.new_zeros(len(strip_counts))
    positives = zeros.index_add(0, picture, is_positive.float())
    lit_share = positives / (positives + HALF_LIT_SEEDS)
    is_mono = batch["inputs"][:, MONO_INPUT]
    discount = MONO_DISCOUNT * is_mono * (1 if dot else 1 - lit_share[picture] / 2)
    false_losses = softplus(logits) * is_negative * (1 - discount)
    worst = zeros.scatter_reduce(0, picture, false_losses, "amax")
    missed = zeros.index_add(0, picture, softplus(-logits) * is_positive)
    # A whole spot may be a single seed, so nothing is added to a spot's count.
    missed = missed / (positives + (1e-6 if dot else SHORT_STRIPE_SEEDS))
    per_strip = zeros.index_add(0, picture, false_losses) / strip_counts
    if dot:
        return missed + FALSE_COSTS_DOT.per_strip * per_strip + FALSE_COSTS_DOT.worst * worst
    unlit, lit = (
        costs.per_strip * per_strip + costs.worst * worst
        for costs in (FALSE_COSTS_UNLIT, FALSE_COSTS_LIT)
    )
    return missed + torch.lerp(unlit, lit, lit_share)


def _consistency_losses(batch: Batch, logits: Tensor) -> Tensor:
    """Returns, for each pair of versions, the squared difference in the share of stripe found."""
    on_stripe = ((batch["label"] != NEGATIVE) & batch["passed_gate"]).float()
    zeros = logits.new_zeros(len(batch["picture_statistics"]))
    found = zeros.index_add(0, batch["picture"], logits.sigmoid() * on_stripe).view(-1, 2)
    seeds = zeros.index_add(0, batch["picture"], on_stripe).view(-1, 2)
    shares = found / seeds.clamp(min=1)
    fewest = seeds.amin(1)
    return (shares[:, 0] - shares[:, 1]).square() * fewest / (fewest + SHORT_STRIPE_SEEDS)


def _classifier_loss(batch: Batch, logits: tuple[Tensor, Tensor], dot: bool) -> Tensor:
    track_logits, final_logits = logits
    losses = _picture_losses(batch, final_logits, batch["passed_gate"], dot)
    # Users can widen the colour gate, so the track network also learns the seeds that it rejects.
    is_labelled = batch["label"] != UNLABELLED
    losses += TRACK_LOSS_WEIGHT * _picture_losses(batch, track_logits, is_labelled, dot)
    return losses.mean() + INCONSISTENCY_COST * _consistency_losses(batch, final_logits).mean()


def make_batches(
    examples: Sequence[Example], device: torch.device, batch_pictures: int = BATCH_PICTURES
) -> list[Batch]:
    """Spreads the examples evenly over batches, and keeps each pair of versions adjacent."""
    count = max(len(examples) // batch_pictures, 1)
    pairs = list(zip(examples[::2], examples[1::2], strict=True))
    return [
        collate([each for pair in pairs[first::count] for each in pair], device)
        for first in range(count)
    ]


def _classifier_parameters(model: DetectorModel) -> list[nn.Parameter]:
    return [each for name, each in model.named_parameters() if not name.startswith("screen")]


def fit_classifier(model: DetectorModel, batches: Sequence[Batch], steps: int, dot: bool) -> None:
    def next_loss() -> Tensor:
        batch = random_batch(batches)
        return _classifier_loss(batch, model(batch), dot)

    weight_decay = DOT_WEIGHT_DECAY if dot else WEIGHT_DECAY
    minimise(_classifier_parameters(model), steps, next_loss, weight_decay)


def fine_tune(
    model: DetectorModel, ordinary: Sequence[Batch], hard: Sequence[Batch], steps: int
) -> None:
    """Trains `line` on hard examples, and penalises any change in its logits on ordinary ones."""
    original = copy.deepcopy(model).requires_grad_(False)

    def clamped(logits: tuple[Tensor, Tensor]) -> Tensor:
        return torch.stack(logits).clamp(-MAX_DRIFT_LOGIT, MAX_DRIFT_LOGIT)

    def next_loss() -> Tensor:
        ordinary_batch, hard_batch = random_batch(ordinary), random_batch(hard)
        ordinary_logits, hard_logits = model(ordinary_batch), model(hard_batch)
        drift = (clamped(ordinary_logits) - clamped(original(ordinary_batch))) ** 2
        return (
            _classifier_loss(ordinary_batch, ordinary_logits, dot=False)
            + HARD_EXAMPLE_WEIGHT * _classifier_loss(hard_batch, hard_logits, dot=False)
            + DRIFT_COST * drift.mean()
        )

    minimise(_classifier_parameters(model), steps, next_loss, 0, FINE_TUNING_RATE)
