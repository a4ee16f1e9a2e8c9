"""The gradient-descent loop that trains every network."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn

LEARNING_RATE = 0.012
# The learning rate rises linearly from 0, so fast that it would peak after 1/20 of the steps.
WARM_UP_SPEED = 20
MAX_GRADIENT_NORM = 1.0
# A layer with at most this many outputs is an output head, which Adam trains.
MAX_HEAD_OUTPUTS = 4
PROGRESS_REPORTS = 5
# The most that the magnitudes of a unit's weights may add up to. With its bias they must stay below
# 64, or its 32-bit sum could overflow: see MAX_UNIT_WEIGHT in kernels/model.h.
MAX_UNIT_WEIGHT = 60


def _bound_units(parameters: Iterable[nn.Parameter]) -> None:
    for each in parameters:
        if each.dim() == 2:
            values = each.detach()
            values.div_((values.abs().sum(1, keepdim=True) / MAX_UNIT_WEIGHT).clamp(min=1))


def minimise(
    parameters: Iterable[nn.Parameter],
    steps: int,
    next_loss: Callable[[], Tensor],
    weight_decay: float,
    learning_rate: float = LEARNING_RATE,
) -> None:
    """Trains for `steps` steps. `next_loss` must return the loss of a fresh batch at each call.

    After a short warm-up, the learning rate falls linearly to 0. Hidden layers are trained by Muon,
    which orthogonalises their updates and here reaches a tenth less loss. Biases and output heads
    are trained by Adam.
    """
    trained = list(parameters)
    hidden = [each for each in trained if each.dim() == 2 and len(each) > MAX_HEAD_OUTPUTS]
    rest = [each for each in trained if each.dim() == 1 or len(each) <= MAX_HEAD_OUTPUTS]
    optimisers = [
        torch.optim.Muon(hidden, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(rest),
    ]
    report_steps = max(steps // PROGRESS_REPORTS, 1)
    loss_sum = torch.zeros(())
    for step in range(steps):
        loss = next_loss()
        loss.backward()
        nn.utils.clip_grad_norm_(trained, MAX_GRADIENT_NORM)
        schedule = min(WARM_UP_SPEED * (step + 1) / steps, 1 - step / steps)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * schedule
            optimiser.step()
            optimiser.zero_grad()
        _bound_units(trained)
        loss_sum = loss_sum + loss.detach()
        if (step + 1) % report_steps == 0:
            print(f"  step {step + 1}: loss {float(loss_sum) / report_steps:.4f}", flush=True)
            loss_sum = torch.zeros(())
