#!/usr/bin/env python3
"""Measures what the web page costs the ranging, and how soon it shows an edit.

    tests/bench/web/page_bench.py build/rangeline [latency] [rate] [viewers]

It makes a 1080p MJPEG clip from the simulator, and needs ffmpeg. docs/web-api.md gives the method.
"""

import contextlib
import http.client
import itertools
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

CAMERA_FRAMES_PER_S = 30
CLIP_FRAMES = 900
RATE_ROUNDS = 5
EDITS = 40
VIEWERS = 20
VIEWING_S = 60
SCAN = ["./rangeline", "scan", "--rig", "sim/rig.yaml", "--summary"]
SERVE = ["--serve", "0"]

Json = dict[str, Any]


class Client:
    """One connection to the page, as a browser or a script would keep it."""

    def __init__(self, url: str) -> None:
        parts = urllib.parse.urlsplit(url)
        self.connection = http.client.HTTPConnection(parts.netloc, timeout=60)
        self.query = parts.query
        self.number = 0

    def request(self, path: str, query: str = "", body: str | None = None) -> bytes:
        method = "GET" if body is None else "POST"
        self.connection.request(method, f"{path}?{self.query}{query}", body)
        response = self.connection.getresponse()
        if response.status != http.HTTPStatus.OK:
            raise ConnectionError(response.read().decode())
        return response.read()

    def act(self, **action: str) -> None:
        self.request("/api/action", body=json.dumps(action))

    def next_frame(self) -> Json:
        body = self.request("/api/frame", f"&width=960&after={self.number}")
        frame: Json = json.loads(body[4 : 4 + int.from_bytes(body[:4], "big")])
        self.number = frame["number"]
        return frame

    def wait_for(self, condition: Callable[[Json], bool]) -> None:
        while not condition(self.next_frame()["state"]):
            pass

    def watch(self) -> float:
        """Follows the frames until the run ends, and returns the pictures per second."""
        start, pictures = time.perf_counter(), 0
        with contextlib.suppress(ConnectionError):
            while True:
                picture = self.next_frame()["picture"]
                pictures += bool(picture and picture["bytes"])
        return pictures / (time.perf_counter() - start)


def start_scan(arguments: list[str]) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    return subprocess.Popen(SCAN + arguments, stdin=pipe, stdout=pipe, stderr=pipe)


def printed_url(process: "subprocess.Popen[bytes]") -> str:
    assert process.stderr
    for line in process.stderr:
        if b"http://" in line:
            return line.split()[-1].decode()
    sys.exit("rangeline printed no address")


def sees_stripe(state: Json) -> bool:
    return state["nearest_m"] is not None


@contextlib.contextmanager
def live_run(pool: ThreadPoolExecutor) -> Iterator[tuple[str, int]]:
    """Pipes JPEGs to `scan` at a camera's pace. Gives the page's address and the process id."""
    jpegs = [path.read_bytes() for path in sorted(Path().glob("*.jpg"))]
    stop = threading.Event()
    with start_scan(["-", *SERVE]) as process:

        def play() -> None:
            assert process.stdin
            due = time.perf_counter()
            for jpeg in itertools.cycle(jpegs):
                process.stdin.write(jpeg)
                process.stdin.flush()
                due = max(due + 1 / CAMERA_FRAMES_PER_S, time.perf_counter())
                if stop.wait(due - time.perf_counter()):
                    return

        assert process.stdout
        camera = pool.submit(play)
        output = pool.submit(process.stdout.read)
        try:
            url = printed_url(process)
            Client(url).wait_for(sees_stripe)
            yield url, process.pid
        finally:
            stop.set()
            camera.exception()
            process.terminate()
            output.result()


def time_edit(viewer: Client, slider: Client, pool: ThreadPoolExecutor, hide: bool) -> float:
    """Returns the seconds from an edit of the hue window until a frame shows its effect."""
    shown = pool.submit(viewer.wait_for, lambda state: sees_stripe(state) != hide)
    time.sleep(random.uniform(0.2, 0.4))
    start = time.perf_counter()
    slider.act(action="set", name="hue", value="170:190" if hide else "320:40")
    shown.result()
    return time.perf_counter() - start


def measure_latency(pool: ThreadPoolExecutor) -> None:
    with live_run(pool) as (url, _):
        viewer, slider = Client(url), Client(url)
        for mode in ("colour", "mask"):
            slider.act(action="view", mode=mode, tab="tune")
            # The first two edits may have to compile kernels.
            times_s = [time_edit(viewer, slider, pool, i % 2 == 0) for i in range(EDITS + 2)][2:]
            print(
                f"from an edit to its picture, {mode} view: median"
                f" {1000 * statistics.median(times_s):.0f} ms, longest {1000 * max(times_s):.0f} ms"
            )


def range_clip(pool: ThreadPoolExecutor, serve: bool, view: dict[str, str]) -> list[float]:
    """Returns the frames per second, the processor's ms per frame and the pictures per second."""
    before = os.times()
    viewer: Future[float] | None = None
    with start_scan(["clip.avi", *(SERVE if serve else [])]) as process:
        if view:
            client = Client(printed_url(process))
            client.act(action="view", **view)
            viewer = pool.submit(client.watch)
        assert process.stdout
        times = [time.perf_counter() for _ in process.stdout]
    if len(times) != CLIP_FRAMES:
        sys.exit(f"only {len(times)} of {CLIP_FRAMES} frames were ranged")
    after = os.times()
    cpu_s = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    rate = (CLIP_FRAMES - 1) / (times[-1] - times[0])
    return [rate, 1000 * cpu_s / CLIP_FRAMES, viewer.result() if viewer else 0]


def measure_rate(pool: ThreadPoolExecutor) -> None:
    cases: dict[str, tuple[bool, dict[str, str]]] = {
        "without --serve": (False, {}),
        "nobody watching": (True, {}),
        "one viewer": (True, {"mode": "colour"}),
        "one viewer, tuning on the mask": (True, {"mode": "mask", "tab": "tune"}),
    }
    # The cases take turns, so that a drift in the machine's speed meets them all. The first round
    # only fills the kernel cache.
    rounds = [[range_clip(pool, *case) for case in cases.values()] for _ in range(RATE_ROUNDS + 1)][
        1:
    ]
    for i, name in enumerate(cases):
        rate, cpu_ms, pictures = map(
            statistics.median, zip(*(runs[i] for runs in rounds), strict=True)
        )
        change = statistics.median(runs[i][0] / runs[0][0] - 1 for runs in rounds)
        print(
            f"{name}: {rate:.0f} frames/s ({change:+.1%}), {cpu_ms:.2f} ms of processor time"
            f" a frame, {pictures:.1f} pictures/s shown"
        )


def stall(url: str, stops_midway: bool) -> None:
    """Asks for frames and never reads, or never ends its request. Reconnects when it is dropped."""
    parts = urllib.parse.urlsplit(url)
    request = f"GET /api/frame?{parts.query} HTTP/1.1\r\nHost: {parts.netloc}\r\n"
    with contextlib.suppress(ConnectionRefusedError):
        while True:
            with (
                socket.create_connection((parts.hostname, parts.port or 80)) as connection,
                contextlib.suppress(ConnectionError),
            ):
                connection.sendall(request.encode())
                while True:
                    connection.sendall(b"A" if stops_midway else f"\r\n{request}".encode())
                    time.sleep(0.1)


def resident_mb(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_viewers(pool: ThreadPoolExecutor) -> None:
    with live_run(pool) as (url, pid):
        time.sleep(2)
        before = Client(url).next_frame()["state"]["source"]
        viewers = [pool.submit(Client(url).watch) for _ in range(VIEWERS // 2)]
        for i in range(VIEWERS // 2):
            pool.submit(stall, url, i % 2 == 0)
        memory = []
        for _ in range(4):
            time.sleep(VIEWING_S / 4)
            memory.append(f"{resident_mb(pid):.0f}")
        after = Client(url).next_frame()["state"]["source"]
    print(
        f"{VIEWERS} viewers, half of them stalled: {after['frames'] - before['frames']} frames"
        f" ranged, {after['dropped'] - before['dropped']} dropped; the slowest of the others saw"
        f" {min(viewer.result() for viewer in viewers):.1f} pictures/s;"
        f" memory every {VIEWING_S / 4:.0f} s: {', '.join(memory)} MB"
    )


def make_clip() -> None:
    for command in (
        "./rangeline simulate --size 1920x1080 --frames 30 --out sim",
        "ffmpeg -pattern_type glob -i sim/*.png -q:v 4 -pix_fmt yuvj422p %02d.jpg",
        f"ffmpeg -loop 1 -r 30 -i %02d.jpg -frames:v {CLIP_FRAMES} -c copy clip.avi",
    ):
        subprocess.run(command.split(), check=True, stdin=subprocess.DEVNULL, capture_output=True)


def main() -> None:
    parts = {"latency": measure_latency, "rate": measure_rate, "viewers": measure_viewers}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2 * VIEWERS) as pool:
        os.chdir(folder)
        Path("rangeline").symlink_to(program)
        make_clip()
        for part in sys.argv[2:] or parts:
            parts[part](pool)


if __name__ == "__main__":
    main()
