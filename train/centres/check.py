"""Checks that centres/network.py computes the same centres as the kernels do."""

import numpy as np
import torch

from train.centres.close_up import close_up_picture
from train.centres.examples import NO_FLAT, extract_hits
from train.centres.network import CentreModel, collate
from train.dataset import DataConfig
from train.engine import POINT_FIELDS, load_engine
from train.picture import Array
from train.sampling import Random

CHECKED_PICTURES = 20
# The two must agree within this many of the kernels' sigmas, for this share of the hits.
MAX_DIFFERENCE_SIGMAS = 0.1
AGREEING_SHARE = 0.8


def check_centres_against_kernels(
    config: DataConfig, model: CentreModel, line_weights: Array
) -> None:
    """Finds the centres of some close-ups both ways, and raises RuntimeError if they differ."""
    engine, differences = load_engine(config.tap_library), []
    all_weights = np.append(line_weights, model.weights())
    for number in range(CHECKED_PICTURES):
        picture = close_up_picture(Random(config.seed, number), config.photos, hue_deg=0)
        hits = extract_hits(engine.detect(picture, False, line_weights), picture.bgr.shape[1])
        if len(hits["line"]) == 0:
            continue
        hits["flat"] = np.full(len(hits["line"]), NO_FLAT)
        with torch.no_grad():
            smoothed = model(collate([hits], model.device))[1]
        points = engine.detect(picture, False, all_weights).points[hits["line"]]
        step, sigma = (points[:, POINT_FIELDS.index(name)] for name in ("v_px", "sigma_px"))
        differences.append(np.abs(hits["step"] + smoothed.shift_px.cpu().numpy() - step) / sigma)
    if np.nanquantile(np.concatenate(differences), AGREEING_SHARE) > MAX_DIFFERENCE_SIGMAS:
        raise RuntimeError(
            "the kernels and train/centres/network.py give different centres: "
            "update network.py to match kernels/measure_line.cl and kernels/smooth.cl"
        )
