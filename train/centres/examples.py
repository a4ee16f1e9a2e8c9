"""Shows pictures to the kernels, and keeps each hit with its inputs and the truth."""

import numpy as np

from train import changes, charts, drawn, ideal, real, simulated
from train.centres.close_up import close_up
from train.centres.flats import flat_stretches
from train.engine import HIT_FIELDS, HIT_MARGIN, LINE_INPUTS, NO_STEP, STRIP_LINES, Look
from train.examples import Batch, Recipe, any_hue_deg, engine_of
from train.picture import Array, Dice, Picture

NO_FLAT = -1
NEIGHBOUR_LINES = 8
LINES_AWAY = np.array([n for n in range(-NEIGHBOUR_LINES, NEIGHBOUR_LINES + 1) if n != 0])


def any_picture(recipe: Recipe, dice: Dice) -> tuple[Picture, bool]:
    """Also whether it is a real frame."""
    hue_deg, kind = any_hue_deg(dice), dice.between(0, 1)
    if kind < 0.18 and recipe.frames:
        frame = recipe.frames[dice.below(len(recipe.frames))]
        return real.real_picture(dice, frame, hue_deg), True
    if kind < 0.32:
        return simulated.simulated_picture(dice, engine_of(recipe.library), hue_deg, False), False
    if kind < 0.4:
        return ideal.ideal_picture(dice, hue_deg, False), False
    if kind < 0.42:
        return ideal.plain_picture(dice, hue_deg), False
    if kind < 0.45:
        return charts.chart_picture(dice), False
    if kind < 0.49:
        return drawn.drawn_picture(dice, recipe.photos, hue_deg, False, True), False
    return close_up(dice, recipe.photos, hue_deg), False


def hits_of(look: Look, lines: int) -> Batch:
    """The weights for centres must have been zero, so that each hit lies at its rough centre."""
    fields = dict(zip(HIT_FIELDS, look.hits.transpose(1, 0, 2), strict=True))
    steps = fields["step"]
    rank, place = np.nonzero(steps[:, HIT_MARGIN : HIT_MARGIN + lines] != NO_STEP)
    padded = place + HIT_MARGIN
    hits = {name: fields[name][rank, padded] for name in ("step", "slope", "width", "height")}
    # Of the seeds that were tried on a line, the hit's own is the one with its rough centre.
    strip, lane = np.divmod(place, STRIP_LINES)
    tried = look.examples["line"]
    matches = tried[strip, :, LINE_INPUTS, lane] == hits["step"][:, None]
    assert matches.any(1).all()
    turn = matches.argmax(1)
    # Each neighbouring line offers the hit that is nearer to where the stripe is heading.
    beside = padded[:, None] + LINES_AWAY
    expected = hits["step"][:, None] + hits["slope"][:, None] * LINES_AWAY
    index = np.full(steps.shape, -1, np.int32)
    index[rank, padded] = np.arange(len(rank))
    return hits | {
        "line": place.astype(np.int32),
        "inputs": tried[strip, turn, :LINE_INPUTS, lane].astype(np.float16),
        "neighbours": index[np.abs(steps[:, beside] - expected).argmin(0), beside],
    }


def _errors_px(hits: Batch, picture: Picture) -> Array:
    """How far the nearest true centre lies beyond each rough one. NaN if the line has no stripe."""
    line = hits["line"]
    none = np.full(len(line), np.nan)
    errors = np.array([none] + [stripe.row[line] - hits["step"] for stripe in picture.stripes])
    nearest = np.nan_to_num(np.abs(errors), nan=np.inf).argmin(0)
    return np.asarray(errors[nearest, np.arange(len(line))], np.float32)


def _drawn_truth(hits: Batch, picture: Picture) -> Batch:
    """A hit far from any stripe is the detector's mistake, and gets no label.

    Trained on those, the networks for centres would overrule the detector, which sees much more,
    on every faint or pale stripe.
    """
    error = _errors_px(hits, picture)
    judged = np.abs(error) < 6 + 3 * hits["width"]
    for away in range(-2 * STRIP_LINES, 2 * STRIP_LINES + 1, 2):
        line = np.clip(hits["line"] + away, 0, picture.bgr.shape[1] - 1)
        beside = {"line": line, "step": hits["step"] + away * hits["slope"]}
        judged |= np.abs(_errors_px(beside, picture)) < 2 + hits["width"]
    every, none = np.ones(len(error), bool), np.full(len(error), NO_FLAT, np.int32)
    return {"error": error, "has_centre_label": every, "has_presence_label": judged, "flat": none}


def _real_truth(hits: Batch, picture: Picture) -> Batch:
    """A trace says where the stripe is, but not where it is not. Only flats give exact centres."""
    error = _errors_px(hits, picture)
    traced = np.abs(error) < 1 + hits["width"] / 2
    flat = np.full(len(error), NO_FLAT, np.int32)
    chosen = np.flatnonzero(traced)
    chosen = chosen[np.unique(hits["line"][chosen], return_index=True)[1]]
    stretches = flat_stretches(*(hits[name][chosen] for name in ("line", "step", "width")))
    for number, (part, steps) in enumerate(stretches):
        error[chosen[part]] = steps - hits["step"][chosen[part]]
        flat[chosen[part]] = number
    return {
        "error": error,
        "has_centre_label": flat != NO_FLAT,
        "has_presence_label": traced,
        "flat": flat,
    }


def centres_of(recipe: Recipe, weights: Array, dice: Dice) -> list[Batch]:
    picture, is_real = any_picture(recipe, dice)
    if dice.chance(0.3):
        picture = changes.with_cast(dice, picture, 0.15)
    if dice.chance(0.6):
        quality = dice.between(50, 85) if dice.chance(0.4) else dice.between(85, 100)
        picture = changes.stored(dice, picture, quality)
    look = engine_of(recipe.library).look(picture, False, weights)
    hits = hits_of(look, picture.bgr.shape[1])
    if len(hits["step"]) == 0:
        return []
    return [hits | (_real_truth if is_real else _drawn_truth)(hits, picture)]
