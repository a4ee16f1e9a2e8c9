"""Labels the stripe in a real frame by classical image processing, independently of the detector.

Each pixel is scored for how much laser light it may hold, by a top-hat filter on its brightness and
its tint. The strongest ridges of that score are found in each column. A column's best ridge is
labelled as the stripe if it clearly beats the others and is part of a long, smooth run. Anything
else that might be laser light is marked so that training ignores it.
"""

from typing import NamedTuple

import cv2
import numpy as np

from train.picture import Array, Stripe

CHANNELS = {"blue": 0, "green": 1, "red": 2}
# Brightness and tint are filtered as integers, for speed, with this many units to a grey level.
UNITS_PER_LEVEL = 16
MAX_WIDTH_PX = 81
RIDGES_PER_COLUMN = 6

# A channel counts as clipped from this level.
CLIPPED_LEVEL = 220
MAX_CORE_WIDTH_PX = 61
# Brightness counts as laser light only up to these multiples of the tint: of an unclipped pixel's,
# of a clipped pixel's, and of the fringes around a clipped pixel.
MAX_TINT_RATIO, MAX_CLIPPED_TINT_RATIO, MAX_FRINGE_TINT_RATIO = 2, 3, 4
# This share of the tint is added to the score.
TINT_WEIGHT = 0.2
# A white core had more light than it shows. If its fringes have this tint, its score is multiplied
# by this gain, which sets it apart from its glow.
MIN_FRINGE_TINT_LEVELS, WHITE_CORE_GAIN = 40, 1.5

# The noise is the median height of the columns' weakest ridges, but at least this.
MIN_NOISE_LEVELS = 2.0
# A stripe is faint if this percentile of the columns' best ridges is under this multiple of that
# median.
FAINT_PERCENTILE, FAINT_RATIO = 92, 3.5
# The stripe's typical height is the one that a twelfth of the columns reach.
STRONG_COLUMNS_DIVISOR = 12
# A ridge is clear if it exceeds the column's second ridge by this factor,
MIN_LEAD_RATIO = 1.35
# and this multiple of the noise plus these levels,
CLEAR_NOISE_RATIO, CLEAR_LEVELS = 1.5, 3
# and this share of the typical height. The second share is for a mono frame without a laser-off
# partner, in which only brightness marks the laser.
MIN_HEIGHT_SHARE, MIN_MONO_HEIGHT_SHARE = 0.25, 0.45
# From one column to the next, a run moves by less than this constant plus this share of its width.
MAX_JUMP_PX, MAX_JUMP_WIDTHS = 2, 0.25
# A run must be at least this many columns long, and this many times its width.
MIN_RUN_COLUMNS, MIN_RUN_WIDTHS = 12, 2.5
# A frame is used only if the stripe is sure in this many columns, and in this share of the columns
# that have a ridge of half the typical height.
MIN_SURE_COLUMNS, MIN_SURE_SHARE = 30, 0.3

# Where a reflection or a glint merges with the stripe, its width or its centre is an outlier. The
# width must stay under this multiple of its running median plus this constant,
WIDTH_MEDIAN_COLUMNS, MAX_WIDTH_RATIO, WIDTH_SLACK_PX = 101, 1.6, 4
# and well within the window in which it is measured.
MAX_SURE_WIDTH_PX = 0.7 * MAX_WIDTH_PX
# The centre must be within this constant plus this share of the width from its running median.
ROW_MEDIAN_COLUMNS, MAX_OFFSET_PX, MAX_OFFSET_WIDTHS = 9, 1, 0.15

# Training ignores any other ridge that exceeds this multiple of the noise plus these levels. The
# first pair is for a column's best ridge, and the second for the rest.
IGNORED_BEST_NOISE_RATIO, IGNORED_BEST_LEVELS = 1.15, 1
IGNORED_NOISE_RATIO, IGNORED_LEVELS = 1.5, 2
# Such a ridge is marked this many times as wide as it is, plus this constant.
IGNORED_WIDTH_RATIO, IGNORED_MARGIN_PX = 1.5, 2
# Training also ignores the stripe's continuation for this many columns, with this much more width.
BRIDGE_COLUMNS, BRIDGE_MARGIN_PX = 60, 6


class _Ridges(NamedTuple):
    """The strongest ridges of each column, by rank and then by column."""

    row: Array
    width_px: Array  # At half height.
    height: Array  # In grey levels.


def _top_hat(plane: Array) -> Array:
    """Keeps what is brighter than the pixels above and below it, and narrow enough for a stripe."""
    smooth = cv2.GaussianBlur(plane, (0, 0), sigmaX=1.6, sigmaY=1.0)
    return cv2.morphologyEx(smooth, cv2.MORPH_TOPHAT, np.ones((MAX_WIDTH_PX, 1), np.uint8))


def _brightness_and_tint(bgr: Array, laser: str) -> tuple[Array, Array]:
    """Returns the mean of the laser's channel and the other two's average, and their difference."""
    planes = [plane.astype(np.int16) for plane in cv2.split(bgr)]
    half_laser = planes.pop(CHANNELS.get(laser, 1)) * (UNITS_PER_LEVEL // 2)
    half_others = (planes[0] + planes[1]) * (UNITS_PER_LEVEL // 4)
    return half_laser + half_others, (half_laser - half_others) * 2


def _laser_score(bgr: Array, laser_off: Array | None, laser: str) -> Array:
    """Returns how much of each pixel may be laser light, in grey levels."""
    brightness, tint = _brightness_and_tint(bgr, laser)
    if laser_off is not None:
        off_brightness, off_tint = _brightness_and_tint(laser_off, laser)
        # The two frames may differ in exposure. The offset steadies the ratio of dark pixels.
        offset = 5.0 * UNITS_PER_LEVEL
        gain = np.median((brightness[::8, ::8] + offset) / (off_brightness[::8, ::8] + offset))
        brightness, tint = (
            cv2.addWeighted(on, 1, off, -float(gain), 0)
            for on, off in ((brightness, off_brightness), (tint, off_tint))
        )
    brightness = _top_hat(brightness)
    if laser not in CHANNELS:
        return np.asarray(brightness, np.float32) / UNITS_PER_LEVEL
    # A white core has no tint of its own, so a morphological closing gives it that of its fringes.
    clipped = bgr[..., CHANNELS[laser]] >= CLIPPED_LEVEL
    fringe_tint = cv2.morphologyEx(
        cv2.blur(tint, (3, 3)), cv2.MORPH_CLOSE, np.ones((MAX_CORE_WIDTH_PX, 1), np.uint8)
    )
    tint = _top_hat(np.where(clipped, np.maximum(fringe_tint, tint), tint))
    clipped_limit = np.maximum(tint * MAX_CLIPPED_TINT_RATIO, fringe_tint * MAX_FRINGE_TINT_RATIO)
    light = np.minimum(brightness, np.where(clipped, clipped_limit, tint * MAX_TINT_RATIO))
    score = np.asarray(cv2.addWeighted(light, 1, tint, TINT_WEIGHT, 0), np.float32)
    score /= UNITS_PER_LEVEL
    is_white = cv2.inRange(bgr, np.full(3, CLIPPED_LEVEL), np.full(3, 255)) > 0
    score[is_white & (fringe_tint > UNITS_PER_LEVEL * MIN_FRINGE_TINT_LEVELS)] *= WHITE_CORE_GAIN
    return score


def _central_run(flags: Array) -> Array:
    """Keeps, in each row of flags, only the unbroken run that includes the middle one."""
    middle = flags.shape[1] // 2
    before = np.logical_and.accumulate(flags[:, middle::-1], 1)
    return np.hstack([before[:, :0:-1], np.logical_and.accumulate(flags[:, middle:], 1)])


def _find_ridges(score: Array) -> _Ridges:
    """Measures each column's highest ridge, erases it, and repeats that for the next ranks."""
    reach = MAX_WIDTH_PX // 2
    profiles = np.pad(cv2.transpose(score), ((0, 0), (reach, reach)))
    remaining = profiles.copy()
    columns = np.arange(len(profiles))[:, None]
    offsets = np.arange(-reach, reach + 1)
    found = []
    for _ in range(RIDGES_PER_COLUMN):
        peak = np.clip(remaining.argmax(1), reach, profiles.shape[1] - reach - 1)[:, None]
        rows = peak + offsets
        window = remaining[columns, rows]
        height = window[:, reach]
        # The centre is the centroid of the part above half height.
        body = _central_run(window >= height[:, None] / 2)
        weight = np.where(body, window - height[:, None] / 2, 0) + 1e-6
        row = peak[:, 0] - reach + (weight * offsets).sum(1) / weight.sum(1)
        found.append((row, body.sum(1), height))
        # Erase the flanks too, for as long as they keep falling.
        is_falling = profiles[columns, rows] <= profiles[columns, rows - np.sign(offsets)]
        remaining[columns, rows] = np.where(_central_run(body | is_falling), 0, window)
    return _Ridges(*(np.array(each, np.float64) for each in zip(*found, strict=True)))


def _in_long_runs(row: Array, width_px: Array, usable: Array) -> Array:
    """Returns which usable columns are in a long, smooth run, as a glint or noise would not be."""
    is_smooth = np.abs(np.diff(row)) < MAX_JUMP_PX + MAX_JUMP_WIDTHS * width_px[1:]
    run = np.concatenate([[0], np.cumsum(~(usable[1:] & usable[:-1] & is_smooth))])
    length = np.bincount(run)
    mean_width = np.bincount(run, width_px) / length
    is_long = length >= np.maximum(MIN_RUN_COLUMNS, MIN_RUN_WIDTHS * mean_width)
    return np.asarray(usable & is_long[run])


def _running_median(values: Array, count: int) -> Array:
    padded = np.pad(values, count // 2, mode="edge")
    return np.asarray(np.median(np.lib.stride_tricks.sliding_window_view(padded, count), axis=1))


def _is_inlier(row: Array, width_px: Array) -> Array:
    """Returns the columns whose width and centre agree with those of the columns around them."""
    max_width_px = MAX_WIDTH_RATIO * _running_median(width_px, WIDTH_MEDIAN_COLUMNS)
    width_fits = width_px < np.minimum(max_width_px + WIDTH_SLACK_PX, MAX_SURE_WIDTH_PX)
    offset_px = np.abs(row - _running_median(row, ROW_MEDIAN_COLUMNS))
    return np.asarray(width_fits & (offset_px < MAX_OFFSET_PX + MAX_OFFSET_WIDTHS * width_px))


def _ignored_stripes(ridges: _Ridges, sure: Array, noise: float, min_share: float) -> list[Stripe]:
    """Returns whatever may be laser light besides the `sure` columns, with nothing visible."""
    row, width_px, height = ridges
    stripes, invisible = [], np.zeros_like(sure)
    floor = np.maximum(IGNORED_NOISE_RATIO * noise + IGNORED_LEVELS, min_share / 2 * height[0])
    for rank in range(RIDGES_PER_COLUMN):
        if rank == 0:
            doubtful = ~sure & (height[0] > IGNORED_BEST_NOISE_RATIO * noise + IGNORED_BEST_LEVELS)
        else:
            doubtful = height[rank] > floor
        if doubtful.any():
            marked_px = IGNORED_WIDTH_RATIO * width_px[rank] + IGNORED_MARGIN_PX
            stripes.append(Stripe(np.where(doubtful, row[rank], np.nan), marked_px, invisible))
    # The stripe may continue through a short gap, too faintly to be traced.
    known, columns = np.flatnonzero(sure), np.arange(len(sure))
    window = np.ones(2 * BRIDGE_COLUMNS + 1)
    is_close = np.convolve(sure, window)[BRIDGE_COLUMNS:-BRIDGE_COLUMNS] > 0
    bridge = np.where(is_close & ~sure, np.interp(columns, known, row[0][known]), np.nan)
    bridge_px = np.interp(columns, known, width_px[0][known]) + BRIDGE_MARGIN_PX
    return [*stripes, Stripe(bridge, bridge_px, invisible)]


def trace(bgr: Array, laser_off: Array | None, laser: str) -> list[Stripe]:
    """Returns the stripe that runs across the columns, followed by the regions to be ignored.

    `laser_off` is the same view without the stripe, if there is one. `laser` is red, green, blue or
    mono. Returns an empty list if the frame is too doubtful to learn from.
    """
    if bgr.shape[1] < MIN_SURE_COLUMNS:
        return []
    score = _laser_score(bgr, laser_off, laser)
    ridges = _find_ridges(score)
    strong = np.percentile(ridges.height[0], FAINT_PERCENTILE)
    if strong < FAINT_RATIO * np.median(ridges.height[-1]):
        # The stripe hardly stands out of the noise, so average it over more columns.
        ridges = _find_ridges(cv2.GaussianBlur(score, (0, 0), sigmaX=5, sigmaY=1.2))
    row, width_px, height = (values[0] for values in ridges)
    noise = max(float(np.median(ridges.height[-1])), MIN_NOISE_LEVELS)
    typical = float(np.sort(height)[-max(MIN_SURE_COLUMNS, len(height) // STRONG_COLUMNS_DIVISOR)])
    brightness_only = laser not in CHANNELS and laser_off is None
    min_share = MIN_MONO_HEIGHT_SHARE if brightness_only else MIN_HEIGHT_SHARE

    min_height = max(CLEAR_NOISE_RATIO * noise + CLEAR_LEVELS, min_share * typical)
    is_clear = height > np.maximum(MIN_LEAD_RATIO * ridges.height[1], min_height)
    is_clear &= (row > width_px) & (row < len(score) - 1 - width_px)
    sure = _in_long_runs(row, width_px, is_clear)
    if sure.sum() < MIN_SURE_SHARE * (height > typical / 2).sum():
        return []
    sure &= _is_inlier(row, width_px)
    if sure.sum() < MIN_SURE_COLUMNS:
        return []
    stripe = Stripe(np.where(sure, row, np.nan), np.maximum(width_px, 2), sure)
    return [stripe, *_ignored_stripes(ridges, sure, noise, min_share)]
