"""Reads the MCAP, PLY and JSON Lines outputs with other projects' readers.

Each must give the same numbers as the CSV. Run this with `./run test interop`.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from mcap.reader import make_reader
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from plyfile import PlyData  # type: ignore[import-untyped]
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

CSV_ROUNDING_M = 1e-6
Array = NDArray[Any]


class Run:
    """One run of `rangeline scan` on a simulated scene, written in every format."""

    def __init__(self, test: type[unittest.TestCase], *arguments: str) -> None:
        folder = Path(test.enterClassContext(tempfile.TemporaryDirectory()))
        self.mcap, self.ply, self.jsonl, csv = (
            folder / f"out.{ending}" for ending in ("mcap", "ply", "jsonl", "csv")
        )
        outputs = [f"--out={path}" for path in (self.mcap, self.ply, self.jsonl, csv)]
        command = [os.environ["RANGELINE"], "scan", *arguments, *outputs]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        self.rows: Array = np.genfromtxt(
            csv, delimiter=",", names=True, dtype=None, encoding="ascii"
        )
        self.ok: Array = self.rows[self.rows["status"] == "ok"]

    def messages(self, topic: str) -> list[Any]:
        """Returns a topic's messages, decoded by ROS 2's own definitions and not the file's."""
        store = get_typestore(Stores.ROS2_HUMBLE)
        with AnyReader([self.mcap]) as bag:
            wanted = [each for each in bag.connections if each.topic == topic]
            return [
                store.deserialize_cdr(raw, each.msgtype) for each, _, raw in bag.messages(wanted)
            ]

    def pose(self, parent: str, child: str) -> Array:
        """Returns the 4x4 matrix that takes points from the child's frame to the parent's."""
        (message,) = self.messages("/tf_static")
        links = {link.child_frame_id: link for link in message.transforms}
        pose = np.eye(4)
        while child != parent:
            pose = matrix_of(links[child].transform) @ pose
            child = links[child].header.frame_id
        return pose


def matrix_of(transform: Any) -> Array:  # noqa: ANN401 (the reader makes its types at run time)
    """Returns the 4x4 matrix of a geometry_msgs/Transform, whose rotation is a quaternion."""
    rotation, translation = transform.rotation, transform.translation
    cross = np.cross(np.eye(3), [rotation.x, rotation.y, rotation.z])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * rotation.w * cross + 2 * cross @ cross
    matrix[:3, 3] = translation.x, translation.y, translation.z
    return matrix


def points_of(cloud: Any) -> Array:  # noqa: ANN401
    """Returns the points of a sensor_msgs/PointCloud2, with the fields that it declares."""
    layout = np.dtype(
        {
            "names": [field.name for field in cloud.fields],
            "offsets": [field.offset for field in cloud.fields],
            "formats": [{6: "<u4", 7: "<f4"}[field.datatype] for field in cloud.fields],
            "itemsize": cloud.point_step,
        }
    )
    return np.frombuffer(cloud.data.tobytes(), layout, cloud.width * cloud.height)


def ray_ends(scan: Any) -> Array:  # noqa: ANN401
    """Returns where the rays of a sensor_msgs/LaserScan end, in its own frame."""
    angles = np.linspace(scan.angle_min, scan.angle_max, len(scan.ranges))
    known = np.isfinite(scan.ranges)
    ranges, angles = scan.ranges[known], angles[known]
    return np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles), 0 * ranges])


def transformed(pose: Array, points: Array) -> Array:
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def columns(table: Array, *names: str) -> Array:
    return np.column_stack([table[name] for name in names])


def positions(rows: Array) -> Array:
    return columns(rows, "x_m", "y_m", "z_m")


class Room(unittest.TestCase):
    FRAMES = 135  # This is enough for several MCAP chunks.
    scan: Run

    @classmethod
    def setUpClass(cls) -> None:
        cls.scan = Run(cls, "sim", f"--frames={cls.FRAMES}", "--step=0,1mm,0")

    def test_json_lines_hold_every_column(self) -> None:
        frames = [json.loads(line) for line in self.scan.jsonl.read_text().splitlines()]
        self.assertEqual([frame["frame"] for frame in frames], list(range(self.FRAMES)))
        assert_array_equal(
            np.concatenate([frame["status"] for frame in frames]), self.scan.rows["status"]
        )
        for name in ("u_px", "v_px", "x_m", "y_m", "z_m", "range_m", "bearing_rad", "sigma_m"):
            assert_array_equal(
                np.array([frame[name] for frame in frames], float).ravel(), self.scan.rows[name]
            )
        first = self.scan.ok[self.scan.ok["frame"] == 0]
        self.assertEqual(frames[0]["nearest_range_m"], first["range_m"].min())

    def test_ply_is_the_points_moved_by_the_step(self) -> None:
        vertices = PlyData.read(self.scan.ply)["vertex"].data
        expected = positions(self.scan.ok) + np.outer(self.scan.ok["frame"], [0, 0.001, 0])
        assert_allclose(columns(vertices, "x", "y", "z"), expected, atol=CSV_ROUNDING_M, rtol=0)
        self.assertGreater(np.ptp(vertices["blue"]), 100)

    def test_point_clouds_are_the_points(self) -> None:
        clouds = self.scan.messages("/points")
        self.assertEqual(len(clouds), self.FRAMES)
        for frame, cloud in enumerate(clouds):
            rows = self.scan.ok[self.scan.ok["frame"] == frame]
            points = points_of(cloud)
            assert_allclose(
                columns(points, "x", "y", "z", "sigma"),
                columns(rows, "x_m", "y_m", "z_m", "sigma_m"),
                atol=CSV_ROUNDING_M,
                rtol=0,
            )
            stamp = cloud.header.stamp
            self.assertAlmostEqual(stamp.sec + stamp.nanosec / 1e9, rows["time_s"][0], places=6)

    def test_every_ray_of_the_laser_scan_ends_at_a_measured_point(self) -> None:
        for frame, scan in list(enumerate(self.scan.messages("/scan")))[::30]:
            angles = np.linspace(scan.angle_min, scan.angle_max, len(scan.ranges))
            self.assertAlmostEqual(angles[1] - angles[0], scan.angle_increment, places=7)
            ranges = scan.ranges[np.isfinite(scan.ranges)]
            pose = self.scan.pose("rangeline_camera_optical_frame", scan.header.frame_id)
            ends = transformed(pose, ray_ends(scan))
            measured = positions(self.scan.ok[self.scan.ok["frame"] == frame])
            apart = np.linalg.norm(ends[:, None] - measured[None], axis=2).min(axis=1)
            self.assertGreater(len(ends), 0.9 * len(measured))
            self.assertLess((apart / ranges).max(), 0.005)
            self.assertLess(np.median(apart / ranges), scan.angle_increment / 2)
            self.assertTrue(scan.range_min <= ranges.min() and ranges.max() <= scan.range_max)

    def test_camera_info_is_the_rig(self) -> None:
        info = self.scan.messages("/camera_info")[0]
        self.assertEqual((info.width, info.height, info.distortion_model), (1280, 720, "plumb_bob"))
        assert_array_equal(info.k, [900, 0, 639.5, 0, 900, 359.5, 0, 0, 1])
        assert_array_equal(info.d, [-0.09, 0.04, 0, 0, 0])

    def test_definitions_in_the_file_are_those_of_ros(self) -> None:
        store = get_typestore(Stores.ROS2_HUMBLE)
        with AnyReader([self.scan.mcap]) as bag:
            self.assertEqual(len(bag.connections), 9)  # The step gives poses, and so /tf.
            for each in bag.connections:
                self.assertEqual(
                    bag.typestore.hash_rihs01(each.msgtype), store.hash_rihs01(each.msgtype)
                )

    def test_index_and_checksums_hold(self) -> None:
        with self.scan.mcap.open("rb") as file:
            reader = make_reader(file, validate_crcs=True)
            summary = reader.get_summary()
            assert summary is not None and summary.statistics is not None
            self.assertEqual(reader.get_header().profile, "ros2")
            self.assertGreater(len(summary.chunk_indexes), 1)
            self.assertEqual(summary.statistics.message_count, 7 * self.FRAMES + 1)
            self.assertEqual(len(list(reader.iter_messages())), 7 * self.FRAMES + 1)
            self.assertEqual(len(list(reader.iter_messages(["/scan"], starting_at=4 * 10**9))), 15)


class TwoLasersOnAMovingRobot(unittest.TestCase):
    """The CSV is in the fixed frame, so the bag's messages must reach it through /tf."""

    FRAMES = 40
    LASERS = ("floor", "level")
    scan: Run

    @classmethod
    def setUpClass(cls) -> None:
        scene = ["sim:floor-and-level", "--size=640x360", f"--frames={cls.FRAMES}"]
        cls.scan = Run(cls, *scene, "--poses=sim", "--coordinates=fixed")

    def last_pose(self, child: str) -> Array:
        (link,) = self.scan.messages("/tf")[-1].transforms
        self.assertEqual((link.header.frame_id, link.child_frame_id), ("odom", "base_link"))
        self.assertGreater(link.transform.translation.x, 0.2)
        return np.asarray(matrix_of(link.transform) @ self.scan.pose("base_link", child))

    def last_rows(self) -> Array:
        return np.asarray(self.scan.ok[self.scan.ok["frame"] == self.FRAMES - 1])

    def test_json_lines_hold_the_lasers_and_the_pose(self) -> None:
        frames = [json.loads(line) for line in self.scan.jsonl.read_text().splitlines()]
        for name in ("laser", "line"):
            assert_array_equal(
                np.concatenate([each[name] for each in frames]), self.scan.rows[name]
            )
        self.assertEqual(tuple(laser["name"] for laser in frames[0]["lasers"]), self.LASERS)
        self.assertAlmostEqual(frames[-1]["pose"]["x_m"], self.last_pose("base_link")[0, 3], 5)

    def test_the_point_cloud_is_the_points_of_both_lasers(self) -> None:
        cloud = self.scan.messages("/points")[-1]
        points = points_of(cloud)
        moved = transformed(self.last_pose(cloud.header.frame_id), columns(points, "x", "y", "z"))
        assert_allclose(moved, positions(self.last_rows()), atol=2 * CSV_ROUNDING_M, rtol=0)
        assert_array_equal(np.take(self.LASERS, points["laser"]), self.last_rows()["laser"])

    def test_each_laser_scan_ends_at_its_own_lasers_points(self) -> None:
        for laser in self.LASERS:
            scan = self.scan.messages(f"/scan_{laser}")[-1]
            ends = transformed(self.last_pose(scan.header.frame_id), ray_ends(scan))
            measured = positions(self.last_rows()[self.last_rows()["laser"] == laser])
            apart = np.linalg.norm(ends[:, None] - measured[None], axis=2).min(axis=1)
            self.assertGreater(len(ends), 0.6 * len(measured))
            self.assertLess((apart / np.linalg.norm(ray_ends(scan), axis=1)).max(), 0.005)

    def test_topics_that_were_added_with_the_first_scan_are_indexed(self) -> None:
        with self.scan.mcap.open("rb") as file:
            reader = make_reader(file, validate_crcs=True)
            for topic in ("/tf", "/clearing_floor", "/obstacles_level"):
                self.assertEqual(len(list(reader.iter_messages([topic]))), self.FRAMES)


class OtherScenes(unittest.TestCase):
    def test_height_keeps_the_floor_out_and_the_transforms_agree(self) -> None:
        scan = Run(type(self), "sim:floor", "--frames=1", "--height=1cm:1m")
        pose = scan.pose("base_link", "rangeline_camera_optical_frame")
        floor = transformed(pose, positions(scan.rows[scan.rows["status"] == "out_of_height"]))
        self.assertGreater(len(floor), 500)
        self.assertLess(abs(np.median(floor[:, 2])), 0.001)
        self.assertGreater(transformed(pose, positions(scan.ok))[:, 2].min(), 0.0099)
        self.assertEqual(scan.messages("/points")[0].width, len(scan.ok))

    def test_turntable_sweep_is_the_cube(self) -> None:
        scan = Run(
            type(self),
            "sim:turntable",
            "--size=640x360",
            "--range=0.2:0.36",
            "--turntable=0,0,30cm:0,-1,0:2",
        )
        points = columns(PlyData.read(scan.ply)["vertex"].data, "x", "y", "z") - [0, 0, 0.3]
        sides = points[(points[:, 1] > 0.005) & (points[:, 1] < 0.035)]
        off_the_cube = np.abs(np.abs(sides[:, [0, 2]]).max(axis=1) - 0.035)
        self.assertGreater(len(sides), 5000)
        self.assertLess(np.percentile(off_the_cube, 95), 0.001)
