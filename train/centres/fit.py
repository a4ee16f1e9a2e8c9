"""What the networks for centres are trained for."""

from collections.abc import Sequence

import torch
from torch import Tensor

from train.centres.network import CentreModel, Centres, joined
from train.examples import Batch
from train.fit import any_of, descend
from train.network import Tensors

BATCH_PICTURES = 96
WEIGHT_DECAY = 0.01
# Errors are taken to follow Student's t, whose long tails keep a few wild ones from dominating.
DEGREES_OF_FREEDOM = 3
# Without this, the noiseless pictures would draw all the effort.
LEAST_SIGMA_PX = 0.005
# A point that should not be there costs this many times as much as a missing one.
# kernels/thresholds.h has the same number.
FALSE_POINT_COST = 1.6
DISTANCE_COST = 2.0


def _error_loss(error_px: Tensor, centres: Centres) -> Tensor:
    """The negative log likelihood, for a distribution whose standard deviation is the sigma."""
    sigma = centres.sigma_px + LEAST_SIGMA_PX
    squares = ((error_px - centres.shift_px) / sigma) ** 2 / (DEGREES_OF_FREEDOM - 2)
    return sigma.log() + (DEGREES_OF_FREEDOM + 1) / 2 * squares.log1p()


def _presence_loss(is_right: Tensor, centres: Centres, false_cost: float) -> Tensor:
    presence = centres.presence.clamp(1e-5, 1 - 1e-5)
    return -torch.where(is_right, presence.log(), false_cost * (1 - presence).log())


def _with_flats_aligned(batch: Tensors, error_px: Tensor, centres: Centres) -> Tensor:
    """A real flat shows that the stripe is straight, but not where across its width it lies."""
    off_px = error_px - centres.shift_px.detach()
    weight = 1 / (centres.sigma_px.detach() ** 2 + off_px**2 / 3)
    zeros, flat = torch.zeros_like(weight), batch["flat"]
    mean_px = zeros.index_add(0, flat, weight * off_px) / zeros.index_add(0, flat, weight)
    return error_px - torch.where(flat > 0, mean_px[flat], 0)


def centre_loss(batch: Tensors, alone: Centres, smoothed: Centres) -> Tensor:
    on_stripe = batch["error"].abs() < 1.5 + 0.75 * batch["width"]
    error_px = _with_flats_aligned(batch, batch["error"].nan_to_num(), smoothed)
    is_near = (error_px - smoothed.shift_px).abs() < (batch["width"] / 6).clamp(min=2)
    is_right = on_stripe & (is_near | ~batch["has_centre_label"])
    errors = 0.2 * _error_loss(error_px, alone) + _error_loss(error_px, smoothed)
    # That likelihood lets large errors be, as long as the sigma admits them. This term does not.
    off_px = torch.hypot(error_px - smoothed.shift_px, error_px.new_tensor(0.1))
    errors += DISTANCE_COST * off_px / (0.5 + batch["width"] / 8)
    presences = _presence_loss(on_stripe, alone, 1) + 3 * _presence_loss(
        is_right, smoothed, FALSE_POINT_COST
    )
    return (
        errors * (on_stripe & batch["has_centre_label"]) + presences * batch["has_presence_label"]
    ).mean()


def fit_centres(model: CentreModel, pictures: Sequence[Batch], steps: int) -> None:
    count = max(len(pictures) // BATCH_PICTURES, 1)
    batches = [joined(pictures[first::count], model.away.device) for first in range(count)]

    def loss_at(_: int) -> Tensor:
        batch = any_of(batches)
        return centre_loss(batch, *model(batch))

    descend(model.parameters(), steps, loss_at, WEIGHT_DECAY)
