"""The page never shows an old result as a present one, and it recovers by itself."""

import http.server
import signal
import threading
import time

from harness import LAPTOP, PHONE, SMALL_AND_SLOW, PageTest, Server, wait_for

# Counts the coloured pixels of the plots that are shown. An empty plot has only greys.
PLOTTED_PIXELS = """
    let count = 0;
    for (const canvas of document.querySelectorAll(".plot canvas")) {
      if (!canvas.checkVisibility()) continue;
      const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
      for (let i = 0; i < pixels.length; i += 4) count += Math.abs(pixels[i] - pixels[i + 2]) > 90;
    }
    return count;"""

COUNT_REQUESTS = """
    const original = window.fetch;
    Object.assign(window, { askedWhileHidden: 0, hiddenWith: null });
    window.fetch = (...parameters) => {
      window.askedWhileHidden += document.hidden && parameters[0].startsWith("api/frame");
      return original(...parameters);
    };
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) window.hiddenWith = document.querySelector(".digits").textContent;
    });"""

# Moves the clock on as a sleep does, and notes the first thing that the page then shows.
SLEEP = """
    const now = Date.now;
    Date.now = () => now() + 60000;
    const digits = document.querySelector(".digits");
    new MutationObserver(() => (window.wokeWith = window.wokeWith || digits.textContent))
      .observe(document.body, { attributeFilter: ["class"] });"""


class StreamingCamera(http.server.ThreadingHTTPServer):
    """A network camera on loopback, which sends its pictures only while `running` is set."""

    def __init__(self, pictures: list[bytes]) -> None:
        running = self.running = threading.Event()
        running.set()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if not running.is_set():
                    return
                self.send_response_only(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                while running.is_set():
                    pictures.reverse()
                    self.wfile.write(head % len(pictures[0]) + pictures[0] + b"\r\n")
                    time.sleep(0.1)

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """The program may hang up at any time."""

    def close(self) -> None:
        self.running.clear()
        self.shutdown()
        self.server_close()


class Losses(PageTest):
    server: Server
    expected_errors = "willReadFrequently|401 .Unauthorized|503 .Service|net::ERR_"

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Server("scan", "sim:parts", *SMALL_AND_SLOW, "--guard", "1cm")
        cls.addClassCleanup(cls.server.close)

    def assert_blank(self, title: str) -> None:
        self.wait_for_text("#problem-title", title)
        self.assertEqual(set(self.texts(".readout .digits, .result strong")), {"—"})
        self.assertEqual(self.texts("#line-reading, #legend, .result.good, #banners .good"), [])
        self.assertNotIn("frames/s", self.texts("#status-figures")[0])
        self.assertEqual(self.script(PLOTTED_PIXELS), 0)

    def wait_for_results(self) -> None:
        self.wait_for_text(".result strong", r"\d mm")
        wait_for(lambda: self.script(PLOTTED_PIXELS) > 100, "the profile")
        wait_for(lambda: not self.texts("#problem"), "the problem to go")

    def test_a_silent_server_a_lost_token_and_a_sleep(self) -> None:
        self.open(self.server, LAPTOP)
        self.wait_for_results()
        self.screenshot("tools")
        self.server.process.send_signal(signal.SIGSTOP)
        self.assert_blank("Connection lost")
        self.assertEqual(self.texts("#banners button"), ["Guard: no verdict"])
        self.screenshot("connection-lost")
        self.server.process.send_signal(signal.SIGCONT)
        self.wait_for_results()

        cookies = self.browser.get_cookies()
        self.browser.delete_all_cookies()
        self.assert_blank("Token not accepted")
        for cookie in cookies:
            self.browser.add_cookie({"name": cookie["name"], "value": cookie["value"]})
        self.wait_for_results()

        self.script(SLEEP)
        self.assertEqual(wait_for(lambda: self.script("return window.wokeWith"), "waking"), "—")
        self.wait_for_results()

    def test_a_hidden_tab_asks_for_nothing_and_comes_back_blank(self) -> None:
        self.open(self.server, PHONE)
        self.script(COUNT_REQUESTS)
        page = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        frames = self.server.get("state")["source"]["frames"]
        wait_for(lambda: self.server.get("state")["source"]["frames"] > frames + 3, "more frames")
        self.browser.close()
        self.browser.switch_to.window(page)
        self.wait_for_results()
        self.assertEqual(self.script("return [askedWhileHidden, hiddenWith]"), [0, "—"])

    def test_a_lost_camera(self) -> None:
        pictures: set[bytes] = set()
        wait_for(
            lambda: pictures.add(self.server.read("picture.jpg")) or len(pictures) > 1, "noise"
        )
        camera = StreamingCamera(list(pictures))
        self.addCleanup(camera.close)
        server = self.serve("scan", f"http://127.0.0.1:{camera.server_port}/video.mjpg")
        self.open(server, PHONE)
        self.wait_for_text(".readout .digits", r"\d")
        camera.running.clear()
        self.assert_blank("Source lost")
        self.screenshot("camera-lost")
        camera.running.set()
        self.wait_for_text(".readout .digits", r"\d")

    def test_a_name_stays_text_and_an_ended_run_is_reported(self) -> None:
        name = "<img src=x onerror=alert(1)><b>.jpg"
        tool = "<b>step</b>&amp;"
        picture = self.server.read("picture.jpg")
        server = self.serve(
            "measure", name, "--tool", f"{tool}=height:10px:60px", files={name: picture}
        )
        self.open(server, LAPTOP)
        self.assertEqual(self.texts(".result > span"), [tool])
        self.assertEqual(self.texts("#source-name"), [name])
        self.assertEqual(self.script("return document.querySelectorAll('b, [onerror]').length"), 0)
        server.process.terminate()
        self.assert_blank("Connection lost")
