"""Several lasers, and poses, through the Python module."""

import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import rangeline
from numpy.testing import assert_allclose
from numpy.typing import NDArray

WIDTH, HEIGHT, FOCAL_PX, BASELINE_M = 320, 240, 300.0, 0.06


def rig_of_two() -> rangeline.Rig:
    """Returns a rig with both lasers above the lens, where geometry cannot tell them apart."""
    rig = rangeline.Rig()
    rig.image_size = (WIDTH, HEIGHT)
    rig.lens = rangeline.Lens(FOCAL_PX, FOCAL_PX, WIDTH / 2, HEIGHT / 2)
    rig.lasers = [
        rangeline.Laser("near", rangeline.LaserPlane((0, -1, 0), BASELINE_M)),
        rangeline.Laser("far", rangeline.LaserPlane((0, -1, 0), 2 * BASELINE_M)),
    ]
    return rig


def wall(baseline_m: float, bgr: tuple[int, int, int] = (15, 15, 120)) -> NDArray[np.float64]:
    """Returns the light that a laser adds to a wall 1 m away."""
    rows = np.arange(HEIGHT) - (HEIGHT / 2 - FOCAL_PX * baseline_m)
    return np.exp2(-4 * (rows / 4) ** 2)[:, None, None] * np.ones((1, WIDTH, 1)) * bgr


def picture(light: NDArray[np.float64]) -> NDArray[np.uint8]:
    return (90 + light + np.random.default_rng(1).normal(0, 1.5, light.shape)).astype(np.uint8)


class Lasers(unittest.TestCase):
    def test_a_pipeline_gives_the_programs_rows(self) -> None:
        command = [os.environ["RANGELINE"], "scan", "sim:two-colours", "--frames", "1"]
        text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        rows = list(csv.DictReader(text.splitlines()))
        with rangeline.Pipeline("sim:two-colours") as pipeline:
            scan = next(pipeline).scan
        self.assertEqual(scan.lasers, ["upper", "lower"])
        for name in "laser", "line", "status":
            self.assertEqual([str(each) for each in scan.points[name]], [r[name] for r in rows])
        own = scan.points[scan.points["laser"] == "lower"]
        assert_allclose(scan.of_laser("lower").points["range_m"], own["range_m"])

    def test_colours_or_turns_tell_lasers_apart(self) -> None:
        ranger = rangeline.Ranger(rig_of_two())
        together = ranger.measure(picture(wall(BASELINE_M) + wall(2 * BASELINE_M)))
        self.assertEqual(set(together.points["status"]), {"ambiguous"})

        turns = {"near": picture(wall(BASELINE_M)), "far": picture(wall(2 * BASELINE_M))}
        assert_allclose(ranger.measure(turns).points["z_m"], 1, atol=0.01)

        ranger.set(far={"laser": "green"})
        coloured = picture(wall(BASELINE_M) + wall(2 * BASELINE_M, (15, 120, 15)))
        assert_allclose(ranger.measure(coloured).points["z_m"], 1, atol=0.01)
        self.assertEqual(ranger.rig.of_laser("far").settings["laser"], "green")
        self.assertEqual(rangeline.Rig(str(ranger.rig)), ranger.rig)
        with self.assertRaisesRegex(rangeline.Error, "near, far"):
            ranger.set(left={"laser": "green"})

    def test_a_pose_moves_the_points_to_the_fixed_frame(self) -> None:
        ranger = rangeline.Ranger(rig_of_two().of_laser("near"))
        ranger.set(coordinates="fixed")
        half_turn_about_y = (0, 0, 5, 0, 1, 0, 0)
        scan = ranger.measure(picture(wall(BASELINE_M)), pose=half_turn_about_y)
        self.assertEqual(scan.pose, list(half_turn_about_y))
        assert_allclose(scan.points["z_m"], 4, atol=0.01)
        with self.assertRaisesRegex(rangeline.Error, "unit length"):
            ranger.measure(picture(wall(BASELINE_M)), pose=(0, 0, 0, 0, 0, 0, 2))

    def test_scans_without_a_pose_are_left_out_and_counted(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            poses = Path(folder) / "poses.csv"
            poses.write_text("frame,x_m,y_m,z_m,qx,qy,qz,qw\n0,1,0,0,0,0,0,1\n2,3,0,0,0,0,0,1\n")
            warns = self.assertWarns(rangeline.SourceWarning)
            with warns, rangeline.Pipeline("sim:drive", poses=poses) as pipeline:
                scans = [next(pipeline).scan for _ in range(2)]
                self.assertGreaterEqual(pipeline.scans_without_pose, 1)
        self.assertEqual([(s.frame, s.pose[0]) for s in scans], [(0, 1), (2, 3)])
