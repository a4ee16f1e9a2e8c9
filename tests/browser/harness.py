"""Runs `rangeline --serve` on loopback, and drives its page in Debian's Chromium.

RANGELINE names the program. If SCREENSHOTS names a folder, the tests leave their screenshots in it.
All tests share one browser, since starting it costs more than most of them do.
"""

import atexit
import functools
import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
import urllib.request
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

T = TypeVar("T")
Place = tuple[float, float]

PATIENCE_S = 120  # This only keeps a failing test from hanging.
SMALL_AND_SLOW = ("--size", "320x180", "--fps", "4")


@dataclass(frozen=True)
class Screen:
    width: int
    height: int
    touch: bool


PHONE = Screen(390, 844, touch=True)
LAPTOP = Screen(1440, 900, touch=False)


def wait_for(condition: Callable[[], T], what: str) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.1)
    return value


class Server:
    """A run of the program in a temporary folder. `files` are written there first."""

    def __init__(self, *arguments: str, files: dict[str, bytes] | None = None) -> None:
        self._temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self._temporary.name)
        for name, content in (files or {}).items():
            (self.folder / name).write_bytes(content)
        log = self.folder / "stderr.log"
        program = Path(os.environ["RANGELINE"]).resolve()
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                [program, *arguments, "--serve", "127.0.0.1:0"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )

        def address() -> re.Match[str] | None:
            assert self.process.poll() is None, log.read_text()
            return re.search(r"(http://127\.0\.0\.1:\d+/)\?token=(\w+)\s", log.read_text())

        found = wait_for(address, "the printed address")
        assert found
        self.url, self.root, self.token = found[0].strip(), found[1], found[2]

    def read(self, route: str, body: bytes | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request(f"{self.root}api/{route}", body, headers)
        with opener.open(request, timeout=PATIENCE_S) as answer:
            return bytes(answer.read())

    def get(self, route: str) -> dict[str, Any]:
        return dict(json.loads(self.read(route)))

    def act(self, action: str, **fields: object) -> None:
        self.read("action", json.dumps({"action": action, **fields}).encode())

    def setting(self, name: str) -> str:
        return next(str(s["value"]) for s in self.get("setup")["settings"] if s["name"] == name)

    def close(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.wait(PATIENCE_S)
        self._temporary.cleanup()


@functools.cache
def browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in (
        "--headless=new",
        "--no-sandbox",  # Chromium's sandbox does not start as root or in a container.
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--disable-extensions",
        # The browser reaches nothing but loopback.
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    driver = webdriver.Chrome(service=Service("chromedriver"), options=options)
    atexit.register(driver.quit)
    return driver


class PageTest(unittest.TestCase):
    """Presses and drags are real input events. A test fails if the console shows an error."""

    screen = LAPTOP
    expected_errors = "$^"  # A pattern for the console's messages that the test causes on purpose.

    def setUp(self) -> None:
        self.browser = browser()

    def tearDown(self) -> None:
        messages = [entry["message"] for entry in self.browser.get_log("browser")]
        self.browser.get("about:blank")
        self.assertEqual([m for m in messages if not re.search(self.expected_errors, m)], [])

    def serve(self, *arguments: str, files: dict[str, bytes] | None = None) -> Server:
        server = Server(*arguments, files=files)
        self.addCleanup(server.close)
        return server

    def devtools(self, command: str, **parameters: object) -> dict[str, Any]:
        return dict(self.browser.execute_cdp_cmd(command, parameters))

    def resize(self, screen: Screen) -> None:
        self.screen = screen
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            width=screen.width,
            height=screen.height,
            deviceScaleFactor=1,
            mobile=screen.touch,
        )
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=screen.touch, maxTouchPoints=2)

    def open(self, server: Server, screen: Screen, tab: str = "") -> None:
        """Opens the printed address, and waits for the first ranges."""
        self.resize(screen)
        self.browser.get(server.url + (tab and f"#{tab}"))
        self.wait_until_fresh()

    def script(self, body: str, *arguments: object) -> Any:  # noqa: ANN401
        return self.browser.execute_script(body, *arguments)

    def texts(self, selector: str) -> list[str]:
        """Returns the texts of the matching elements that are shown."""
        return list(
            self.script(
                "return [...document.querySelectorAll(arguments[0])]"
                ".filter((each) => each.checkVisibility()).map((each) => each.textContent)",
                selector,
            )
        )

    def wait_for_text(self, selector: str, pattern: str) -> None:
        wait_for(
            lambda: any(re.search(pattern, text) for text in self.texts(selector)),
            f"'{pattern}' in {selector}",
        )

    def wait_until_fresh(self) -> None:
        wait_for(lambda: self.texts("body:not(.stale) .readout"), "a present frame")

    def place_of(self, selector: str, text: str = "", at: Place = (0.5, 0.5)) -> Place:
        """Scrolls to the first enabled element that is shown and starts with this text. Returns a
        place on it, where `at` gives fractions of its width and height."""
        find = """
            const [selector, text, [across, down]] = arguments;
            const found = [...document.querySelectorAll(selector)].find((each) =>
              each.checkVisibility() && !each.disabled && each.textContent.startsWith(text));
            if (!found) return null;
            if (found.closest("#panel")) found.scrollIntoView({ block: "center" });
            const box = found.getBoundingClientRect();
            return [box.x + across * box.width, box.y + down * box.height];"""
        x, y = wait_for(lambda: self.script(find, selector, text, at), f"{selector} '{text}'")
        return x, y

    def trace(self, *paths: Sequence[Place]) -> None:
        """Presses at the start of each path, follows it and lets go. Two paths need two fingers."""
        steps = list(zip(*paths, strict=True))
        for index, places in enumerate([*steps, steps[-1]]):
            phase = 0 if index == 0 else 2 if index == len(steps) else 1
            if self.screen.touch:
                points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
                self.devtools(
                    "Input.dispatchTouchEvent",
                    type=("touchStart", "touchMove", "touchEnd")[phase],
                    touchPoints=[] if phase == 2 else points,
                )
            else:
                self.devtools(
                    "Input.dispatchMouseEvent",
                    type=("mousePressed", "mouseMoved", "mouseReleased")[phase],
                    x=places[0][0],
                    y=places[0][1],
                    button="left",
                    buttons=int(phase != 2),
                    clickCount=1,
                )

    def press(self, text: str, selector: str = "button") -> None:
        self.trace([self.place_of(selector, text)])

    def drag(self, start: Place, by: Place) -> None:
        moves = 4
        x, y = start
        self.trace([(x + by[0] * i / moves, y + by[1] * i / moves) for i in range(moves + 1)])

    def screenshot(self, name: str) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(str(Path(folder) / f"{name}.png"))
