"""network.py repeats how the kernels feed these networks, and must not drift from them."""

import numpy as np
import torch

from train.centres.close_up import close_up
from train.centres.examples import NO_FLAT, hits_of
from train.centres.network import CentreModel, joined
from train.engine import READING_FIELDS
from train.examples import Recipe, engine_of
from train.picture import Array, Dice


def check_centres_against_kernels(recipe: Recipe, model: CentreModel, detector: Array) -> None:
    engine, sigmas_apart = engine_of(recipe.library), []
    for number in range(20):
        picture = close_up(Dice(recipe.seed, number), recipe.photos, 0)
        hits = hits_of(engine.look(picture, False, detector), picture.bgr.shape[1])
        if len(hits["line"]) == 0:
            continue
        hits["flat"] = np.full(len(hits["line"]), NO_FLAT)
        with torch.no_grad():
            smoothed = model(joined([hits], model.away.device))[1]
        readings = engine.look(picture, False, np.append(detector, model.weights())).readings
        step, sigma = (
            readings[hits["line"], READING_FIELDS.index(n)] for n in ("v_px", "sigma_px")
        )
        sigmas_apart += [np.abs(hits["step"] + smoothed.shift_px.cpu().numpy() - step) / sigma]
    if np.nanquantile(np.concatenate(sigmas_apart), 0.8) > 0.1:
        raise RuntimeError("the kernels and centres/network.py give different centres")
