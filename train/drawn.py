"""Draws a laser into a room, or leaves it out. Both kinds pass through the same camera."""

import copy
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from train import decoys, laser, rooms
from train.camera import LUMA, Camera, colour_of, exposed, light_of
from train.picture import Array, Dice, Picture, Spot, Stripe


def _any_size(dice: Dice) -> tuple[int, int]:
    width = dice.spread(64, 320) if dice.chance(0.08) else dice.spread(320, 900)
    width = dice.spread(900, 2400) if dice.chance(0.06) else width
    height = min(max(width * dice.between(0.35, 0.95), 64), 700)
    return int(width) // 2 * 2, int(height) // 2 * 2


def _albedo(dice: Dice, room: Array, hue_deg: float) -> Array:
    """A guess, 1 on average: a bright part of a photo may be pale or only well lit."""
    own = cv2.transform(room, colour_of(hue_deg)[None])
    usual = float(own.mean()) + 1e-4
    return np.asarray(cv2.pow(np.clip(own / usual, 0.02, 4), dice.between(0.2, 1)))


def _draw_stripes(dice: Dice, light: Array, room: Array, width_px: float) -> list[Stripe]:
    grey = cv2.transform(room, LUMA)
    lines = [laser.lay_out(dice, grey, width_px, dice.chance(0.6))]
    if dice.chance(0.07):  # A second laser.
        lines.append(laser.lay_out(dice, grey, width_px, dice.chance(0.5)))
    elif dice.chance(0.03):
        lines = laser.grating(dice, lines[0], width_px)
    squareness = dice.spread(1.5, 3 + width_px / 4) if dice.chance(0.7) else 2
    return [laser.draw_stripe(light, pieces, squareness) for pieces in lines]


def _shine(
    dice: Dice, room: Array, hue_deg: float, dot: bool, zoom: float
) -> tuple[Array, Picture]:
    height, width = room.shape[:2]
    light = np.zeros((height, width), np.float32)
    truth = Picture(light, hue_deg)
    if dot:
        width_px = dice.spread(1.5, 7) if dice.chance(0.75) else dice.spread(7, 30)
        truth.spots = [
            Spot(dice.between(6, width - 6), dice.between(6, height - 6), width_px, True)
        ]
        laser.draw_spot(dice, light, truth.spots[0], 1)
    else:
        width_px = dice.spread(1.1, 7) if dice.chance(0.75) else dice.spread(7, 40)
        width_px = min(width_px * max(zoom, 1) ** dice.between(0.3, 1), height / 10)
        truth.stripes = _draw_stripes(dice, light, room, width_px)
    albedo = _albedo(dice, room, hue_deg)
    direct = laser.returned(dice, light, albedo, width_px)
    # A stripe is wide where it is near, and then it is bright.
    direct *= max(width_px / 6, 1) ** 0.7
    light = laser.scattered(dice, direct, albedo, width_px)
    if not dot and dice.chance(0.3):
        light += laser.reflected(dice, direct, width_px)
    if not dot and dice.chance(0.3):
        light += laser.spilt(dice, direct, truth.stripes[0].row, width_px)
    if not dot and dice.chance(0.07) and not np.isnan(truth.stripes[0].row).all():
        light += laser.hazy(dice, direct, truth.stripes[0].row)
    return light, truth


def _mark_visible(truth: Picture, camera: Camera, room: Array, levels: Array) -> None:
    def is_clear(rows: Array, columns: Array, times: float) -> Array:
        at = np.round(rows).astype(int)[None], np.round(columns).astype(int)[None]
        change = np.minimum(levels[at], 255) - np.minimum(camera.levels(room[at]), 255)
        return np.asarray(np.abs(change[0]).max(1) > times * max(9, 1.5 * camera.noise))

    for spot in truth.spots:
        spot.visible = bool(is_clear(np.array([spot.v_px]), np.array([spot.u_px]), 4)[0])
    for stripe in truth.stripes:
        columns = np.flatnonzero(~np.isnan(stripe.row))
        if len(columns) > 0:
            stripe.visible[columns] = is_clear(stripe.row[columns], columns, 1)


def _laser_in(
    dice: Dice, room: Array, camera: Camera, hue_deg: float, dot: bool, zoom: float
) -> tuple[Array, Picture]:
    """The levels with the laser on, and a picture that holds only the truth."""
    light, truth = _shine(dice, room, hue_deg, dot, zoom)
    usual = float(room[::8, ::8].mean()) + 0.012
    power = usual * dice.spread(0.5, 15) if dice.chance(0.6) else dice.spread(0.3, 25)
    leak = dice.spread(0.03, 0.55)
    if not dot and dice.chance(0.1):  # A weak laser in a lit room.
        power = usual * dice.spread(0.3, 1.3)
    if dot:
        power = dice.spread(0.4, 40)
        leak = dice.between(0.3, 0.8) if dice.chance(0.4) else leak
    response = np.ones(3) if camera.mono else laser.sensor_response(dice, hue_deg, leak)
    levels = camera.levels(room, light, response * power)
    _mark_visible(truth, camera, room, levels)
    return levels, truth


def drawn_picture(
    dice: Dice, photos: Sequence[Path], hue_deg: float, dot: bool, lit: bool, any_laser: bool = True
) -> Picture:
    mono = math.isnan(hue_deg)
    own_hue = 0 if mono else hue_deg
    width, height = _any_size(dice)
    zoom = (
        1 if dice.chance(0.4) else dice.spread(0.55, 2) if dice.chance(0.8) else dice.spread(2, 5)
    )
    plain = dice.chance(0.4 if width < 320 else 0.13)
    if plain:
        bgr = rooms.plain_room(dice, width, height)
    else:
        bgr = rooms.part_of_photo(dice, photos[dice.below(len(photos))], width, height, zoom)
        bgr = rooms.recoloured(dice, bgr) if dice.chance(0.5) else bgr
    room = light_of(bgr)
    if dice.chance(0.55 if plain else 0.17):
        room = decoys.with_lines(dice, room, own_hue)
    if dice.chance(0.05):
        room = decoys.with_clouds(dice, room, own_hue)
    # Those who use a laser turn the exposure down, and those who take photos do not.
    gentle = dice.chance((0.1 if mono else 0.3) if lit else 0.6)
    if not gentle:
        dim = dice.chance(0.6 if mono else 0.25)
        room = exposed(dice, room, dice.spread(0.002, 0.2) if dim else dice.spread(0.2, 1.4))
    if not dot and dice.chance(0.2 if plain else 0.06):
        decoys.add_lights(dice, room, own_hue)
    if not mono and dice.chance(0.06):
        decoys.add_lights(dice, room, None)
    if not dot and dice.chance(0.3 if mono else 0.015):
        decoys.add_sparks(dice, room, mono)
    if not dot and not mono and dice.chance(0.04):
        decoys.add_sign(dice, room, own_hue)
    if not dot and dice.chance(0.02):
        decoys.add_sunlight(dice, room)
    camera = Camera.random(dice, mono, gentle)

    picture = Picture(bgr, hue_deg)
    if lit:
        levels, picture = _laser_in(dice, room, camera, own_hue, dot, zoom)
    elif any_laser and (dot or not mono) and dice.chance(0.06):
        # A stripe is no pointer, and one of another colour is no more wanted than a cable.
        foreign_hue = own_hue if dot else (own_hue + 120 * dice.sign()) % 360
        levels, _ = _laser_in(dice, room, camera, foreign_hue, False, zoom)
    else:
        levels = camera.levels(room)
    same_steps = copy.deepcopy(dice)
    picture.bgr, picture.hue_deg = camera.develop(dice, levels), hue_deg
    if any_laser and dice.chance(0.06):
        dark = camera.levels(room * math.exp(dice.normal(0.06)))
        picture.background = camera.develop(
            same_steps, dark + camera.noise * dice.noise(height, width, 1)
        )
    return picture
