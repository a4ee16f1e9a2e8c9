"""Measures the time that the Python module adds to ranging a 1080p frame.

Run it with PYTHONPATH=build/python.
"""

import statistics
import time
from collections.abc import Callable

import rangeline


def median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(500):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    wanted = rangeline.Rig()
    wanted.camera.size = (1920, 1080)
    with rangeline.open_source("sim:full-frame", wanted) as source:
        image = next(source).image
        ranger = rangeline.Ranger(source.rig)
    ranger.measure(image)

    def refused() -> None:
        """Times the binding alone: the engine refuses an image of the wrong size at once."""
        try:  # noqa: SIM105
            ranger.measure(image[1:])
        except rangeline.Error:
            return

    scans = [ranger.measure(image) for _ in range(500)]
    print(f"measure(), with the engine:  {median_ms(lambda: ranger.measure(image)):.3f} ms")
    print(f"all before the engine:       {median_ms(refused):.3f} ms")
    print(f"making scan.points:          {median_ms(lambda: scans.pop().points):.3f} ms")


if __name__ == "__main__":
    main()
