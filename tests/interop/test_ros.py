"""Checks that rclpy, ROS 2's own client, sees the node and can read its topics.

It must run within tests/ros/isolated.sh.
"""

import contextlib
import os
import signal
import subprocess
import time
import unittest
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, LaserScan, PointCloud2
from std_msgs.msg import String

WaitFor = Callable[[Callable[[], object]], None]


@contextlib.contextmanager
def publishing(scene: str = "floor", /, **variables: str) -> Iterator[tuple[Node, WaitFor]]:
    """Runs `rangeline scan --ros` on a simulated scene, with these environment variables.

    Yields a node to subscribe with, and a function that spins that node until a condition holds.
    """
    scan = ["scan", f"sim:{scene}", "--size=640x360", "--frames=1000000", "--height=2cm:1m"]
    ros = ["--guard", "1m", "--ros", "--ros-picture"]
    context = rclpy.Context()
    with (
        mock.patch.dict(os.environ, variables),
        subprocess.Popen([os.environ["RANGELINE"], *scan, *ros]) as program,
    ):
        try:
            rclpy.init(context=context)
            node = Node("listener", context=context)
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)

            def wait_for(condition: Callable[[], object]) -> None:
                limit = time.monotonic() + 60
                while not condition():
                    assert time.monotonic() < limit, "the expected messages did not arrive in time"
                    executor.spin_once(timeout_sec=0.1)

            yield node, wait_for
            node.destroy_node()
        finally:
            program.send_signal(signal.SIGINT)
            context.try_shutdown()


def heights_in(cloud: PointCloud2) -> Any:  # noqa: ANN401
    """Returns the z of each point, whose five floats are x, y, z, intensity and sigma."""
    return np.frombuffer(cloud.data, np.float32).reshape(-1, 5)[:, 2]


@unittest.skipUnless("RANGELINE_ISOLATED" in os.environ, "DDS needs a network of its own")
class Live(unittest.TestCase):
    def test_every_topic_is_read(self) -> None:
        types = {
            "/scan": LaserScan,
            "/points": PointCloud2,
            "/obstacles": PointCloud2,
            "/clearing": PointCloud2,
            "/drops": PointCloud2,
            "/guard": String,
            "/camera_info": CameraInfo,
            "/image_raw/compressed": CompressedImage,
            "/diagnostics": DiagnosticArray,
        }
        got: dict[str, Any] = {}
        with publishing(ROS_DOMAIN_ID="3", ROS_DISTRO="kilted") as (node, wait_for):
            for topic, kind in types.items():
                node.create_subscription(kind, topic, lambda m, t=topic: got.update({t: m}), 10)
            wait_for(lambda: len(got) == len(types))
            wait_for(lambda: ("rangeline", "/") in node.get_node_names_and_namespaces())
            published = dict(node.get_publisher_names_and_types_by_node("rangeline", "/"))
        self.assertEqual(set(published), {*types, "/tf_static"})
        self.assertEqual(len(got["/scan"].ranges), 640)
        self.assertAlmostEqual(got["/scan"].header.stamp.sec, time.time(), delta=120)
        self.assertEqual(got["/guard"].data, "stop")
        self.assertEqual(got["/camera_info"].width, 640)
        self.assertGreaterEqual(heights_in(got["/obstacles"]).min(), 0.02)
        self.assertAlmostEqual(np.median(heights_in(got["/clearing"])), 0, delta=0.005)
        self.assertEqual(bytes(got["/image_raw/compressed"].data[:2]), b"\xff\xd8")
        self.assertEqual(got["/diagnostics"].status[0].name, "rangeline: camera")

    def test_each_laser_has_a_scan_that_belongs_to_the_node(self) -> None:
        scans: dict[str, LaserScan] = {}
        topics = {"/scan_floor", "/scan_level"}
        with publishing("floor-and-level", ROS_DISTRO="kilted") as (node, wait_for):
            for topic in topics:
                node.create_subscription(
                    LaserScan, topic, lambda m, t=topic: scans.update({t: m}), 10
                )
            wait_for(lambda: set(scans) == topics)
            wait_for(lambda: ("rangeline", "/") in node.get_node_names_and_namespaces())
            published = node.get_publisher_names_and_types_by_node
            wait_for(lambda: topics <= set(dict(published("rangeline", "/"))))
        self.assertEqual(scans["/scan_level"].header.frame_id, "rangeline_laser_level")
        self.assertGreater(np.isfinite(scans["/scan_level"].ranges).sum(), 400)

    def test_a_sensor_data_subscriber_on_localhost_is_served(self) -> None:
        scans: list[LaserScan] = []
        with publishing(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST") as (node, wait_for):
            node.create_subscription(LaserScan, "/scan", scans.append, qos_profile_sensor_data)
            wait_for(lambda: len(scans) > 10)
        self.assertEqual(scans[0].header.frame_id, "rangeline_laser")
