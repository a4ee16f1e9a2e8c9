"""The loss for `centre`, and the function that trains it.

The loss has a regression term for each centre and its sigma, and a classification term for its
presence: the probability that the point is right. Both apply to the smoothing network's final
output and, with less weight, to the line network's own output.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from train.batches import Batch, random_batch
from train.centres.network import CentreModel, Centres, collate
from train.optimiser import minimise
from train.picture import Example

BATCH_PICTURES = 96
WEIGHT_DECAY = 0.01

# Errors are modelled by Student's t, whose heavy tails keep a few outliers from dominating.
DEGREES_OF_FREEDOM = 3
# This is added to each sigma. Otherwise noiseless pictures would dominate the likelihood.
MIN_SIGMA_PX = 0.005
# The weight of the line network's likelihood, beside the smoothing network's.
UNSMOOTHED_LIKELIHOOD_WEIGHT = 0.2
# The likelihood tolerates a large error if the sigma is large too, so the absolute error is also
# penalised. It is rounded off near zero, and measured against a constant plus a share of the width.
ABSOLUTE_ERROR_WEIGHT = 2.0
ERROR_ROUNDING_PX = 0.1
ERROR_SCALE_PX, ERROR_SCALE_WIDTHS = 0.5, 1 / 8

# A hit is on the stripe if its rough centre is within this constant plus this share of its width.
ON_STRIPE_PX, ON_STRIPE_WIDTHS = 1.5, 0.75
# A final point is right if it is also within this distance, or its width divided by this if that
# is greater.
RIGHT_POINT_PX, RIGHT_POINT_WIDTH_DIVISOR = 2, 6
# The weight of the smoothing network's presence, beside the line network's.
SMOOTHED_PRESENCE_WEIGHT = 3
# A wrong point costs this many times as much as a missing one. kernels/thresholds.h has the same
# number, with which it converts the presence back to a probability.
FALSE_POINT_COST = 1.6


def _negative_log_likelihood(error_px: Tensor, centres: Centres) -> Tensor:
    """Uses Student's t, scaled so that its standard deviation is the predicted sigma."""
    sigma = centres.sigma_px + MIN_SIGMA_PX
    squares = ((error_px - centres.shift_px) / sigma) ** 2 / (DEGREES_OF_FREEDOM - 2)
    return sigma.log() + (DEGREES_OF_FREEDOM + 1) / 2 * squares.log1p()


def _presence_loss(is_right: Tensor, centres: Centres, false_cost: float) -> Tensor:
    """Returns the binary cross-entropy, times `false_cost` for the hits that are wrong."""
    presence = centres.presence.clamp(1e-5, 1 - 1e-5)
    return -torch.where(is_right, presence.log(), false_cost * (1 - presence).log())


def _without_flat_offsets(batch: Batch, error_px: Tensor, centres: Centres) -> Tensor:
    """Shifts the labels of each flat stretch so that, on average, they match the model's centres.

    A real flat surface shows that the centres lie on a smooth curve, but not where that curve lies
    across the stripe. So a constant offset must not be penalised.
    """
    residual_px = error_px - centres.shift_px.detach()
    # These are the weights of a robust mean under Student's t.
    weight = 1 / (centres.sigma_px.detach() ** 2 + residual_px**2 / DEGREES_OF_FREEDOM)
    zeros, flat = torch.zeros_like(weight), batch["flat"]
    mean_px = zeros.index_add(0, flat, weight * residual_px) / zeros.index_add(0, flat, weight)
    return error_px - torch.where(flat > 0, mean_px[flat], 0)


def _centre_loss(batch: Batch, unsmoothed: Centres, smoothed: Centres) -> Tensor:
    width, has_centre = batch["width"], batch["has_centre_label"]
    on_stripe = batch["error"].abs() < ON_STRIPE_PX + ON_STRIPE_WIDTHS * width
    error_px = _without_flat_offsets(batch, batch["error"].nan_to_num(), smoothed)
    tolerance_px = (width / RIGHT_POINT_WIDTH_DIVISOR).clamp(min=RIGHT_POINT_PX)
    is_right = on_stripe & (((error_px - smoothed.shift_px).abs() < tolerance_px) | ~has_centre)

    regression = UNSMOOTHED_LIKELIHOOD_WEIGHT * _negative_log_likelihood(error_px, unsmoothed)
    regression = regression + _negative_log_likelihood(error_px, smoothed)
    absolute_px = torch.hypot(error_px - smoothed.shift_px, error_px.new_tensor(ERROR_ROUNDING_PX))
    scale_px = ERROR_SCALE_PX + ERROR_SCALE_WIDTHS * width
    regression += ABSOLUTE_ERROR_WEIGHT * absolute_px / scale_px

    presence = _presence_loss(on_stripe, unsmoothed, 1)
    presence += SMOOTHED_PRESENCE_WEIGHT * _presence_loss(is_right, smoothed, FALSE_POINT_COST)
    return (regression * (on_stripe & has_centre) + presence * batch["has_presence_label"]).mean()


def fit_centres(model: CentreModel, examples: Sequence[Example], steps: int) -> None:
    count = max(len(examples) // BATCH_PICTURES, 1)
    batches = [collate(examples[first::count], model.device) for first in range(count)]

    def next_loss() -> Tensor:
        batch = random_batch(batches)
        return _centre_loss(batch, *model(batch))

    minimise(model.parameters(), steps, next_loss, WEIGHT_DECAY)
