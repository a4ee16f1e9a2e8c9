"""The Python module, against the program."""

import ast
import contextlib
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import rangeline
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

ROOT = Path(__file__).parents[2]


def run_program(*arguments: object) -> str:
    command = [os.environ["RANGELINE"], *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_python(script: str) -> "subprocess.CompletedProcess[str]":
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
    return subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)


def table_of(csv: str) -> NDArray[Any]:
    return np.genfromtxt(csv.splitlines(), delimiter=",", names=True, dtype=None, encoding="ascii")


class Module(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.recording = cls.folder / "drive.mkv"
        scene = ["sim:floor", "--size", "320x180", "--frames", 3, "--height", "2cm:1m"]
        cls.rows = table_of(run_program("scan", *scene, "--record", cls.recording))
        with rangeline.open_source(cls.recording) as source:
            cls.rig = source.rig
            cls.image = next(source).image
        cls.ranger = rangeline.Ranger(cls.rig)

    def assert_same(self, points: NDArray[Any], rows: NDArray[Any]) -> None:
        self.assertGreater(np.count_nonzero(points["status"] == "ok"), 20)
        assert_array_equal(points["status"], rows["status"])
        for name in set(rows.dtype.names) - {"status", "clipped", "laser"}:
            rounding = 1e-6 if name.endswith(("_m", "_rad", "_s")) else 0.0051
            assert_allclose(points[name], rows[name], atol=rounding, rtol=0, err_msg=name)

    def test_a_source_gives_the_programs_rows(self) -> None:
        with rangeline.open_source(self.recording) as source, rangeline.Ranger() as ranger:
            points = np.concatenate([ranger.measure(frame).points for frame in source])
        self.assert_same(points, self.rows)
        self.assertLessEqual(set(self.rows.dtype.names), set(points.dtype.names))
        self.assertEqual(source.health.captured, 3)
        self.assertRaisesRegex(rangeline.Error, "closed", ranger.measure, self.image)

    def test_a_pipeline_gives_the_programs_rows_and_takes_settings(self) -> None:
        with rangeline.Pipeline(self.recording) as pipeline:
            results = list(pipeline)
        self.assert_same(np.concatenate([each.scan.points for each in results]), self.rows)
        assert_array_equal(results[0].frame.image, self.image)
        self.assertEqual(results[0].rig.lens.fx_px, self.rig.lens.fx_px)
        self.assertEqual(pipeline.health.captured, 3)

        pipeline = rangeline.Pipeline(self.recording, lines="columns:8", guard="5m")
        scan = next(pipeline).scan
        self.assertEqual((len(scan.points), scan.guard is None), (8, False))
        pipeline.set(lines="columns:5")
        self.assertEqual(len(next(pipeline).scan.points), 5)
        self.assertRaisesRegex(rangeline.Error, "laser", rangeline.Pipeline, "sim", lazer="red")

    def test_a_guard_without_a_calibration_is_an_error(self) -> None:
        ranger = rangeline.Ranger()
        ranger.set(guard="1m")
        self.assertRaisesRegex(rangeline.Error, "calibrat", ranger.measure, self.image)

    def test_arrays_of_any_stride_give_the_same_scan(self) -> None:
        image = self.image
        padded = np.zeros((200, 700, 4), np.uint8)
        padded[10:190, 20:660:2, :3] = image
        layouts = {
            "plain": image,
            "a region": np.pad(image, ((3, 4), (5, 6), (0, 0)))[3:-4, 5:-6],
            "RGB, reversed": image[..., ::-1].copy()[..., ::-1],
            "upside down": image[::-1].copy()[::-1],
            "every other column": padded[10:190, 20:660:2, :3],
            "BGRA": padded[10:190, 20:660:2],
            "by columns": np.asfortranarray(image),
        }
        for name, array in layouts.items():
            with self.subTest(name):
                self.assert_same(self.ranger.measure(array).points, self.rows[:320])

    def test_a_stack_gives_the_scans_of_its_frames(self) -> None:
        stack = np.stack([np.roll(self.image, 3 * i, axis=1) for i in range(40)])
        singly = [self.ranger.measure(image).points.tobytes() for image in stack]
        self.assertEqual(len(set(singly)), 40)
        for name, images in {"an array": stack, "a list": list(stack)}.items():
            with self.subTest(name):
                scans = self.ranger.measure_stack(images)
                self.assertEqual([scan.points.tobytes() for scan in scans], singly)
        pose = (1, 2, 3, 0, 0, 0, 1)
        first, second = self.ranger.measure_stack(
            stack[:2, ..., ::-1].copy(), order="rgb", poses=[None, pose], times_s=[0.5, 2]
        )
        self.assertEqual((first.pose, tuple(second.pose), second.time_s), (None, pose, 2))
        self.assertEqual(
            first.points.tobytes(), self.ranger.measure(self.image, time_s=0.5).points.tobytes()
        )
        self.assertEqual(self.ranger.measure_stack([]), [])
        with rangeline.open_source(self.recording) as source:
            scans = rangeline.Ranger().measure_stack(source)
        self.assert_same(np.concatenate([scan.points for scan in scans]), self.rows)

    def test_a_faulty_stack_is_refused_with_the_cause(self) -> None:
        measure_stack = self.ranger.measure_stack
        self.assertRaisesRegex(rangeline.Error, "one image", measure_stack, self.image)
        self.assertRaisesRegex(rangeline.Error, "one image", measure_stack, self.image[..., 0])
        self.assertRaisesRegex(rangeline.Error, "only arrays", measure_stack, [self.image, "a.png"])
        self.assertRaisesRegex(
            rangeline.Error, r"images\[1\]", measure_stack, [self.image, self.image / 2]
        )
        self.assertRaisesRegex(
            rangeline.Error, "2 entries", measure_stack, [self.image], times_s=[0, 1]
        )
        self.assertRaisesRegex(
            rangeline.Error, "320x90", measure_stack, [self.image, self.image[:90]]
        )

    def test_a_live_source_is_refused_as_a_stack(self) -> None:
        pipe = self.folder / "camera"
        os.mkfifo(pipe)
        video = b"YUV4MPEG2 W16 H16 F30:1 Cmono\n" + 3 * (b"FRAME\n" + bytes(256))
        threading.Thread(target=pipe.write_bytes, args=[video]).start()
        with rangeline.open_source(pipe) as source:
            self.assertRaisesRegex(
                rangeline.Error, "live source", self.ranger.measure_stack, source
            )
            list(source)

    def test_ten_bits_in_sixteen_are_not_black(self) -> None:
        grey = self.image[..., 2]
        shallow = self.ranger.measure(grey).points
        deep = self.ranger.measure(grey.astype(np.uint16) * 4).points
        self.assertGreater(np.count_nonzero(shallow["status"] == "ok"), 20)
        assert_allclose(np.nanmedian(deep["range_m"]), np.nanmedian(shallow["range_m"]), 0.002)

    def test_a_dark_frame_takes_away_what_it_shows(self) -> None:
        self.assertIsNone(self.ranger.measure(self.image, dark=self.image).nearest())

    def test_settings_lie_over_a_sources_own(self) -> None:
        ranger = rangeline.Ranger()
        ranger.set(coordinates="robot", range=("10cm", 3))
        nearest = ranger.measure(next(rangeline.open_source(self.recording))).nearest()
        self.assertAlmostEqual(nearest.range_m, np.hypot(nearest.x_m, nearest.y_m), 5)
        self.assertEqual(ranger.rig.settings["range"], "0.1:3")

    def test_a_rig_is_edited_saved_and_pickled(self) -> None:
        rig = rangeline.Rig(str(self.rig))
        rig.mounting.yaw_deg = 90
        rig.settings["laser"] = "green"
        rig.camera.set_control("gain", 3)
        self.assertNotEqual(rig, self.rig)
        rangeline.save_rig(rig, self.folder / "saved.yaml")
        loaded = rangeline.load_rig(self.folder / "saved.yaml")
        self.assertEqual((loaded.mounting.yaw_deg, loaded.camera.controls), (90, {"gain": "3"}))
        self.assertEqual(pickle.loads(pickle.dumps(loaded)), rig)

    def test_errors_are_exceptions_that_name_the_cause(self) -> None:
        for cause, action in {
            "missing.yaml": lambda: rangeline.load_rig("missing.yaml"),
            "missing.mp4": lambda: rangeline.open_source("missing.mp4"),
            "float64": lambda: self.ranger.measure(self.image / 255),
            "calibrated at 320x180": lambda: self.ranger.measure(self.image[:100]),
            "Did you mean 'laser'": lambda: self.ranger.set(lazer="red"),
        }.items():
            self.assertRaisesRegex(rangeline.Error, cause, action)
        self.assertRaises(TypeError, self.ranger.measure, None)

    def test_a_skipped_frame_is_a_warning(self) -> None:
        pictures = self.folder / "pictures"
        pictures.mkdir()
        (pictures / "1.pgm").write_bytes(b"P5 4 4 255 " + bytes(16))
        (pictures / "2.pgm").write_bytes(b"P5 4 4 255 ")
        with self.assertWarnsRegex(rangeline.SourceWarning, "2.pgm"):
            self.assertEqual(len(list(rangeline.open_source(pictures))), 1)

    def test_other_threads_run_and_ctrl_c_works_while_a_source_is_silent(self) -> None:
        os.mkfifo(self.folder / "silent")

        def interrupt() -> None:
            # Opening a pipe to write waits for its reader.
            self.addCleanup(os.close, os.open(self.folder / "silent", os.O_WRONLY))
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        with self.assertRaises(KeyboardInterrupt):
            next(rangeline.open_source(self.folder / "silent"))

    def test_an_rgb_array_gives_a_warning_and_no_points_unless_it_is_declared(self) -> None:
        rgb = self.image[..., ::-1].copy()
        rgb[20:23, :] = (20, 30, 230)  # A blue cable, which is red if the array is taken for BGR.
        ranger = rangeline.Ranger(self.rig)
        ranger.set(guard="10cm")
        with self.assertWarnsRegex(rangeline.SourceWarning, "looks like RGB"):
            scan = ranger.measure(rgb)
        self.assertEqual((scan.nearest(), scan.guard), (None, "blind"))
        scan = ranger.measure(rgb, order="rgb")
        self.assertEqual(scan.guard, "clear")
        expected = ranger.measure(self.image).nearest()
        self.assertAlmostEqual(scan.nearest().range_m, expected.range_m, 2)

    def test_a_forked_child_gets_an_error_that_names_spawn(self) -> None:
        outcome = run_python("""
import os, numpy, rangeline
ranger, source = rangeline.Ranger(), rangeline.open_source("sim")
image = numpy.zeros((32, 32, 3), numpy.uint8)
if os.fork() == 0:
    for action in (rangeline.Ranger, lambda: ranger.measure(image), lambda: next(source)):
        try:
            action()
        except rangeline.Error as error:
            print(error)
else:
    print("status", os.wait()[1], len(ranger.measure(image).points))
""")
        self.assertEqual(outcome.stdout.count("spawn"), 3)
        self.assertIn("status 0 32", outcome.stdout)

    def test_the_laser_goes_off_however_python_ends(self) -> None:
        endings = {
            "os.kill(os.getpid(), signal.SIGTERM)": -signal.SIGTERM,
            "os.kill(os.getpid(), signal.SIGHUP)": -signal.SIGHUP,
            "os._exit(3)": 3,
            "pass": 0,
        }
        for ending, status in endings.items():
            controller, port = os.openpty()
            with self.subTest(ending), open(controller, "rb", buffering=0) as heard:
                name = os.ttyname(port)
                outcome = run_python(f"""
import os, signal, threading, rangeline
signal.signal(signal.SIGHUP, signal.SIG_DFL)
rig = rangeline.Rig("camera: {{size: 160x120, strobe: 'serial:{name}:ciclop'}}")
running = threading.Event()
def watch():
    ranger = rangeline.Ranger()
    for frame in rangeline.open_source("sim:drive", rig):
        ranger.measure(frame)
        running.set()
    threading.Event().wait()
threading.Thread(target=watch, daemon=True).start()
running.wait()
{ending}
""")
                os.close(port)
                self.assertEqual((outcome.returncode, outcome.stderr), (status, ""))
                sent = b""
                with contextlib.suppress(OSError):  # A terminal ends with an error.
                    while part := heard.read(4096):
                        sent += part
                self.assertIn(b"M71 T1\n", sent)
                self.assertTrue(sent.endswith(b"M70 T1\n"))

    def test_the_stubs_have_every_name(self) -> None:
        stubs = ast.parse((ROOT / "python/rangeline/_core.pyi").read_text())
        for stub in stubs.body:
            if isinstance(stub, ast.ClassDef) and not stub.bases:
                named = {getattr(each, "name", None) or each.target.id for each in stub.body}
                actual = set(dir(getattr(rangeline, stub.name)))
                self.assertLessEqual(named, actual)
                self.assertLessEqual({name for name in actual if name[0] != "_"}, named)

    def test_the_readmes_example_stops_for_an_obstacle(self) -> None:
        (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
        rangeline.save_rig(self.rig, self.folder / "rig.yaml")
        example = example.replace('"/dev/video0"', '"drive.mkv"')
        outcome = subprocess.run(
            [sys.executable, "-c", example], cwd=self.folder, check=True, capture_output=True
        )
        self.assertIn(b"stop", outcome.stdout)
