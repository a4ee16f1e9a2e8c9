#!/usr/bin/env python3
"""Measures `rangeline scan` as a whole: its speed against ffmpeg's, start-up and memory.

    tests/bench/whole_program.py build/rangeline [speed] [folder] [start] [memory] [cloud]

It makes its own 1080p clips from the simulator, and needs ffmpeg and 2 GB in the temporary folder.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CLIP_FRAMES = 300
ROUNDS = 5
COLD_ROUNDS = 3
CODECS = {
    "mjpeg.avi": "-c:v mjpeg -q:v 4 -pix_fmt yuvj422p",
    "h264.mp4": "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p",
}


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def run(command: str) -> Cost:
    """Runs a command and discards its output. The command is split at every space."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command.split(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    wall_s = time.perf_counter() - start
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def first_result_s(command: str) -> float:
    """Returns the time from starting a command until its first line of results."""
    start = time.perf_counter()
    with subprocess.Popen(
        command.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout is not None
        process.stdout.readline()  # The header.
        process.stdout.readline()
        return time.perf_counter() - start


def make_clips() -> None:
    run("./rangeline simulate --size 1920x1080 --frames 30 --out sim")
    for name, codec in CODECS.items():
        run(f"ffmpeg -r 30 -pattern_type glob -i sim/*.png {codec} short-{name}")
        run(f"ffmpeg -stream_loop -1 -i short-{name} -frames:v {CLIP_FRAMES} -c copy {name}")


def measure_speed() -> None:
    for name in CODECS:
        scan = f"./rangeline scan {name} --rig sim/rig.yaml"
        run(f"{scan} --frames 1")  # Fills the kernel cache.
        pairs = [(run(f"ffmpeg -i {name} -f null -"), run(scan)) for _ in range(ROUNDS)]
        theirs, ours = (
            1000 * statistics.median(cost.wall_s for cost in side) / CLIP_FRAMES
            for side in zip(*pairs, strict=True)
        )
        work = 1000 * statistics.median(b.cpu_s - a.cpu_s for a, b in pairs) / CLIP_FRAMES
        first = statistics.median(first_result_s(scan) for _ in range(ROUNDS))
        print(
            f"{name}: ffmpeg {theirs:.2f} ms a frame, scan {ours:.2f} ms ({ours - theirs:+.2f};"
            f" processor time {work:+.2f}); first result after {first:.2f} s"
        )


def measure_folder() -> None:
    """Compares a folder of JPEG files with the same bytes as one MJPEG file."""
    Path("jpegs").mkdir()
    run("ffmpeg -i mjpeg.avi -c copy jpegs/%04d.jpg")
    scans = [
        f"./rangeline scan {name} --rig sim/rig.yaml --summary" for name in ("mjpeg.avi", "jpegs")
    ]
    run(f"{scans[0]} --frames 1")
    pairs = [[run(scan) for scan in scans] for _ in range(ROUNDS)]
    video, folder = (
        1000 * statistics.median(cost.wall_s for cost in side) / CLIP_FRAMES
        for side in zip(*pairs, strict=True)
    )
    print(
        f"one MJPEG file: {video:.2f} ms a frame;"
        f" a folder of JPEG files: {folder:.2f} ms ({folder / video - 1:+.0%})"
    )


def measure_start() -> None:
    """Times the first scan on the CPU, with an empty kernel cache and then with a full one."""
    scan = "./rangeline scan mjpeg.avi --rig sim/rig.yaml --device cpu --frames 1"
    starts = [f"env POCL_CACHE_DIR={Path.cwd()}/cache-{i} {scan}" for i in range(COLD_ROUNDS)]
    cold, warm = (statistics.median(first_result_s(start) for start in starts) for _ in range(2))
    print(
        f"first result on the CPU: {cold:.1f} s with an empty kernel cache,"
        f" {warm:.2f} s with a full one"
    )


def measure_memory() -> None:
    run("ffmpeg -stream_loop -1 -i short-h264.mp4 -frames:v 10000 -c copy long.mp4")
    scan = "./rangeline scan long.mp4 --rig sim/rig.yaml --frames"
    run(f"{scan} 1")
    few, many = (run(f"{scan} {frames}").peak_mb for frames in (100, 10_000))
    print(
        f"peak memory: {few:.0f} MB for 100 frames,"
        f" {many:.0f} MB for 10,000 ({many / few - 1:+.1%})"
    )


def measure_cloud() -> None:
    """Accumulates a minute of 1080p at 30 frames/s, with poses at 1 kHz, into one PLY."""
    run("ffmpeg -stream_loop -1 -i short-mjpeg.avi -frames:v 1800 -c copy minute.avi")
    rows = (f"{ms / 1000} {ms / 10_000} 0 0 0 0 0 1\n" for ms in range(60_001))
    Path("poses.txt").write_text("".join(rows))
    scan = "./rangeline scan minute.avi --rig sim/rig.yaml --poses poses.txt --out cloud.ply"
    run(f"{scan} --frames 1")
    few, all_frames = (run(f"{scan} --frames {n}").peak_mb for n in (100, 1800))
    print(
        f"peak memory of a cloud: {few:.0f} MB for 100 frames, {all_frames:.0f} MB for 1,800;"
        f" the file has {Path('cloud.ply').stat().st_size / 1e6:.0f} MB"
    )


def main() -> None:
    parts = {
        "speed": measure_speed,
        "folder": measure_folder,
        "start": measure_start,
        "memory": measure_memory,
        "cloud": measure_cloud,
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("rangeline").symlink_to(program)
        make_clips()
        for part in sys.argv[2:] or parts:
            parts[part]()


if __name__ == "__main__":
    main()
