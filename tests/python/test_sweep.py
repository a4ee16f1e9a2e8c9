"""Sweeps, clouds and meshes through the Python module."""

import signal
import tempfile
import unittest
from pathlib import Path

import numpy as np
import rangeline
from numpy.testing import assert_allclose, assert_array_equal


def small_rig() -> rangeline.Rig:
    rig = rangeline.Rig("sweep: {resolution_m: 2mm}")
    rig.camera.size = (160, 120)
    rig.camera.frames_per_s = 15  # Half the usual rate makes half as many scans.
    return rig


class Sweeps(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.stages = set()
        cls.cloud = rangeline.sweep(
            ["left=sim:scanner", "right=sim:scanner"],
            small_rig(),
            progress=lambda stage, _share: cls.stages.add(stage),
        )

    def test_a_cloud_has_a_row_for_each_point(self) -> None:
        cloud, count = self.cloud, len(self.cloud)
        self.assertIn("ranging", self.stages)
        self.assertEqual(cloud.lasers, ["left", "right"])
        self.assertEqual(set(cloud.laser), {0, 1})
        self.assertEqual(len(cloud.report.start_deg), 2)
        self.assertEqual(cloud.colours.shape, (count, 3))
        self.assertTrue((cloud.sigma_m > 0).all())
        assert_allclose(np.linalg.norm(cloud.normals, axis=1), np.ones(count), atol=1e-3)
        self.assertAlmostEqual(cloud.points[:, 2].max(), 0.045, delta=0.003)
        self.assertFalse(cloud.points.flags.writeable)

    def test_an_array_outlives_its_cloud(self) -> None:
        is_right = self.cloud.laser == 1
        assert_array_equal(self.cloud.select(is_right).points, self.cloud.points[is_right])
        self.assertEqual(self.cloud.select(self.cloud.laser > 1).points.shape, (0, 3))
        with self.assertRaisesRegex(rangeline.Error, "one value for each"):
            self.cloud.select(is_right[1:])

    def test_a_mesh_encloses_its_volume_and_is_saved(self) -> None:
        mesh = rangeline.make_mesh(self.cloud)
        self.assertAlmostEqual(mesh.resolution_m, 0.002)
        corners = mesh.vertices[mesh.triangles].astype(float)
        self.assertAlmostEqual(np.linalg.det(corners).sum() / 6 / mesh.volume_m3, 1, delta=1e-3)
        self.assertTrue(0.5 < mesh.seen.mean() < 1)
        with tempfile.TemporaryDirectory() as folder:
            stl, ply = Path(folder, "part.stl"), Path(folder, "part.ply")
            mesh.save(stl)
            self.cloud.save(ply)
            self.assertEqual(stl.stat().st_size, 84 + 50 * len(mesh.triangles))
            self.assertIn(b"element vertex %d\n" % len(self.cloud), ply.read_bytes())

    def test_ctrl_c_ends_a_scan_and_the_sweep_keeps_what_it_has(self) -> None:
        sweep = rangeline.Sweep()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous)
        with self.assertRaises(KeyboardInterrupt):
            sweep.scan(
                "left=sim:scanner",
                small_rig(),
                frames=10**9,
                progress=lambda *_: signal.raise_signal(signal.SIGINT),
            )
        self.assertGreater(sweep.scans, 0)

    def test_the_scans_outlive_an_exception_in_a_single_call(self) -> None:
        def cancel(_stage: str, _share: float) -> None:
            raise InterruptedError

        with self.assertRaises(InterruptedError) as raised:
            rangeline.sweep("left=sim:scanner", small_rig(), frames=10**9, progress=cancel)
        self.assertGreater(raised.exception.sweep.scans, 0)

    def test_a_sweep_takes_the_results_of_a_pipeline(self) -> None:
        sweep = rangeline.Sweep()
        with rangeline.Pipeline("sim:scanner", small_rig(), only=["left"]) as pipeline:
            result = next(pipeline)
        sweep.add(result)
        self.assertEqual(sweep.points, (result.scan.points["status"] == "ok").sum())
        with self.assertRaisesRegex(rangeline.Error, "It has left, right"):
            sweep.scan("middle=sim:scanner", small_rig())
        with self.assertRaisesRegex(rangeline.Error, "another turntable"):
            sweep.scan("sim:turntable", small_rig())
        self.assertEqual(sweep.scans, 1)
