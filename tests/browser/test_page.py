"""The web page, as a user works with it at a laptop's size and at a phone's."""

import re

from harness import LAPTOP, PHONE, SMALL_AND_SLOW, PageTest, Server, wait_for
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

# Adds a setting to the server's answer, as a new entry in the table of settings would.
NEW_SETTING = """
    const original = window.fetch;
    window.fetch = async (path, options) => {
      if (path === "api/action" && options.body.includes("speckle")) {
        window.sent = JSON.parse(options.body);
        return new Response("{}");
      }
      const response = await original(path, options);
      if (path !== "api/setup") return response;
      const setup = await response.json();
      const like = setup.settings.find(({ name }) => name === "smoothing");
      setup.settings.push({ ...like, name: "speckle", label: "Speckle", value: "0", max: 4 });
      return new Response(JSON.stringify(setup));
    };"""

MEAN_COLOURFULNESS = """
    const canvas = document.getElementById("picture-canvas");
    const [x, y] = [canvas.width / 2 - 50, canvas.height * 0.75];
    const pixels = canvas.getContext("2d").getImageData(x, y, 40, 10).data;
    let sum = 0;
    for (let i = 0; i < pixels.length; i += 4) sum += Math.abs(pixels[i] - pixels[i + 2]);
    return sum / 400;"""


class Tuning(PageTest):
    server: Server
    expected_errors = "willReadFrequently|400 .Bad Request"

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Server("scan", "sim", *SMALL_AND_SLOW, "--guard", "30cm", "--rig", "rig.yaml")
        cls.addClassCleanup(cls.server.close)

    def wait_for_setting(self, name: str, pattern: str) -> None:
        wait_for(lambda: re.fullmatch(pattern, self.server.setting(name)), f"{name} {pattern}")

    def test_a_laptop_shows_the_picture_and_its_ranges(self) -> None:
        self.open(self.server, LAPTOP)
        self.assertNotIn(self.server.token, self.browser.current_url)
        self.wait_for_text(".readout .digits", r"^\d\.\d+$")
        self.wait_for_text("#banners button", "Guard: clear")
        self.assertEqual(len(self.texts("#lower .plot")), 2)
        wait_for(lambda: self.script(MEAN_COLOURFULNESS) > 20, "the wooden floor")
        self.screenshot("laptop")

        # Zooming in on the left part of the picture brings other scan lines under the middle.
        x, y = self.place_of("#picture-canvas", at=(0.2, 0.5))
        self.devtools(
            "Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=-900
        )
        self.wait_for_text("#fit", "×")
        self.drag((x, y), (900, 0))
        self.trace([self.place_of("#picture-canvas")])
        self.wait_for_text("#line-reading", r"^Line [1-5]\d · ")
        self.press("", "#fit")

        self.press("mm")
        self.wait_for_text(".readout .value", r"^\d{3,4}mm$")
        self.press("Mask")
        wait_for(lambda: self.script(MEAN_COLOURFULNESS) < 2, "the mask")
        ActionChains(self.browser).send_keys("5").perform()
        self.wait_for_text("#focus strong", r"\d%")
        self.server.act("view", mode="colour", unit="m")

    def test_a_drag_of_the_gate_is_one_undo_step_in_every_browser(self) -> None:
        self.open(self.server, LAPTOP, "tune")
        first = self.browser.current_window_handle
        self.browser.switch_to.new_window("window")
        self.open(self.server, LAPTOP, "tune")
        self.drag(self.place_of("[aria-label='Lowest saturation']"), (0, -60))
        self.wait_for_setting("saturation", r"0\.[2-6]\d?:1")
        self.drag(self.place_of("[aria-label='Highest hue']"), (60, 0))
        self.wait_for_setting("hue", r"270:[5-9]\d")
        self.screenshot("laptop-tune")
        self.browser.close()

        self.browser.switch_to.window(first)
        self.wait_for_text("[data-setting=hue] .caption", r"270° – [5-9]\d°")
        self.press("Undo")
        self.wait_for_setting("hue", "auto")
        self.assertNotEqual(self.server.setting("saturation"), "0:1")
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys("z").key_up(
            Keys.CONTROL
        ).perform()
        self.wait_for_text("[data-setting=saturation] .caption", "^0 – 1")

        self.browser.find_element(By.CSS_SELECTOR, "[data-setting=smoothing] .handle").send_keys(
            Keys.LEFT
        )
        self.wait_for_setting("smoothing", "7")
        guard = self.browser.find_element(By.CSS_SELECTOR, "#tune-panel [data-setting=guard] input")
        guard.send_keys(Keys.CONTROL, "a", Keys.NULL, "far", Keys.ENTER)
        self.wait_for_text("#notices button", "guard: 'far'")
        wait_for(lambda: guard.get_property("value") == "0.3 m", "the guard's old length")

    def test_a_phone_tunes_by_touch_with_the_picture_in_view(self) -> None:
        self.open(self.server, PHONE)
        self.screenshot("phone")
        x, y = self.place_of("#picture-canvas")
        self.trace([(x - 20, y), (x - 40, y), (x - 60, y)], [(x + 20, y), (x + 40, y), (x + 60, y)])
        self.wait_for_text("#fit", "^3.0×")
        self.press("", "#fit")

        self.press("Tune")
        self.press("Draw")
        self.wait_for_text("#banners button", "Drag out the region")
        self.drag(self.place_of("#picture-canvas", at=(0.25, 0.25)), (189, 106))
        self.wait_for_setting("roi", r"(79|80),4[45],16\d,9\d")
        self.server.act("undo")
        self.drag(self.place_of("[aria-label='Lowest hue']"), (30, 0))
        self.wait_for_setting("hue", r"3\d\d:28")
        self.screenshot("phone-tune")
        self.drag(self.place_of("#tune-panel [data-control] .handle"), (-30, 0))
        wait_for(
            lambda: self.server.get("setup")["controls"][0]["value"] < 60, "a shorter exposure"
        )
        self.server.act("control", name="exposure_time_absolute", value=100)
        self.press("Undo")
        self.wait_for_setting("hue", "auto")

        too_small = """
            return [...document.querySelectorAll("button, input, .slider, .gate-handle")]
              .filter((each) => each.checkVisibility() && !each.closest("#picture"))
              .filter((each) => each.offsetHeight < 44 || each.offsetWidth < 40)
              .map((each) => each.outerHTML);"""
        self.assertEqual(self.script(too_small), [])

        # A finger that scrolls over a slider leaves it alone.
        before = self.server.setting("sensitivity")
        start = self.place_of("[data-setting=sensitivity] .slider", at=(0.9, 0.5))
        scrolled = self.script("return panel.scrollTop")
        self.drag(start, (6, -100))
        wait_for(lambda: self.script("return panel.scrollTop") > scrolled, "scrolling")
        self.assertEqual(self.server.setting("sensitivity"), before)
        box = self.script("return document.getElementById('picture').getBoundingClientRect()")
        self.assertTrue(
            box["top"] >= 0 and box["bottom"] < PHONE.height / 2 and box["height"] > 200
        )
        self.assertEqual(self.script("return document.documentElement.scrollWidth"), PHONE.width)

    def test_every_setting_gets_a_widget_and_so_does_a_new_one(self) -> None:
        self.open(self.server, LAPTOP, "tune")
        labels = [setting["label"] for setting in self.server.get("setup")["settings"]]
        self.assertEqual(self.texts("[data-setting] .label"), labels)
        self.script(NEW_SETTING)
        self.press("Auto")
        self.trace([self.place_of("[data-setting=speckle] .slider", at=(0.75, 0.5))])
        sent = wait_for(lambda: self.script("return window.sent"), "the new setting's action")
        self.assertEqual((sent["action"], sent["name"], sent["value"]), ("set", "speckle", 3))
        wait_for(lambda: self.server.setting("width") != "0.5:128", "Auto's widths")
        self.press("Reset")
        self.wait_for_setting("width", "0.5:128")

    def test_writes_a_snapshot_a_recording_and_the_rig(self) -> None:
        self.open(self.server, PHONE)
        self.press("Snapshot")
        self.wait_for_text("#notices button", r"Saved .*rangeline-.*\.png")
        self.press("Record")
        wait_for(lambda: list(self.server.folder.glob("*.mkv")), "the recording")
        self.press("Stop")
        self.wait_for_text("#commands button", "Record")
        self.server.act("set", name="peak", value="nearest")
        self.press("Save rig •")
        self.wait_for_text("#commands button", "^Save rig$")
        self.assertIn("peak: nearest", (self.server.folder / "rig.yaml").read_text())
        self.assertEqual(len(list(self.server.folder.glob("*.png"))), 2)


class OtherRigs(PageTest):
    def test_edits_one_of_several_lasers(self) -> None:
        server = self.serve("scan", "sim:two-colours", *SMALL_AND_SLOW)
        self.open(server, LAPTOP, "tune")
        self.press("lower", "#lasers button")
        self.wait_for_text("#line-reading", "lower")
        self.press("nearest")
        self.wait_for_text(".own[data-setting] .label", "Peak")
        self.screenshot("lasers")
        server.act("view", laser="upper")
        self.assertEqual(server.setting("peak"), "best")
