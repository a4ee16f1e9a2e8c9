"""Calibrating from the page. The fits themselves are tested in tests/calib and tests/web."""

import re

from harness import LAPTOP, PHONE, PageTest, wait_for
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

BUTTON = ".calibration button"

# Presses Start as in Safari, where the field keeps the focus, and notes the actions that are sent.
START_WITHOUT_LEAVING_THE_FIELD = """
    const original = window.fetch;
    window.sent = [];
    window.fetch = (path, options) => {
      if (path === "api/action") window.sent.push(JSON.parse(options.body).action);
      return original(path, options);
    };
    document.querySelector("[data-action='calibration.start']").click();"""


class Calibrating(PageTest):
    expected_errors = "400 .Bad Request"

    def type_into(self, field: str, text: str) -> None:
        """Types without leaving the field, as on a phone."""
        self.place_of(f"input[name={field}]")
        self.browser.find_element(By.NAME, field).send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def test_the_floor_is_calibrated_used_and_saved_from_a_phone(self) -> None:
        server = self.serve(
            "scan", "sim:floor", "--size", "320x180", "--fps", "15", "--rig", "rig.yaml"
        )
        self.open(server, PHONE, "calibrate")
        self.press("Floor", BUTTON)
        self.type_into("lens_height", "401")
        self.press("Start", BUTTON)
        self.wait_for_text("#notices button", "Lens height: .* Give its unit")
        self.type_into("lens_height", "401mm")
        self.script(START_WITHOUT_LEAVING_THE_FIELD)
        self.wait_for_text(".calibration-hint", "^Good: pitch")
        self.assertEqual(self.script("return sent"), ["calibration.set", "calibration.start"])
        self.press("Use this calibration", BUTTON)
        self.press("Undo", BUTTON)
        self.press("Use this calibration", BUTTON)
        self.press("Save the rig", BUTTON)
        self.wait_for_text(".calibration .callout", "In use and saved")
        self.screenshot("calibration-result-phone")

        saved = dict(re.findall(r"(\w+): ([\d.]+)\n", (server.folder / "rig.yaml").read_text()))
        self.assertEqual(float(saved["height_m"]), 0.401)
        self.assertAlmostEqual(float(saved["pitch_deg"]), 20, delta=0.2)

    def test_a_reloaded_page_finds_the_views_and_removes_one(self) -> None:
        server = self.serve("scan", "sim:board", "--size", "480x270", "--fps", "4")
        self.open(server, LAPTOP, "calibrate")
        self.wait_for_text(".calibration .callout", "not be able to save")
        self.press("Start", BUTTON)
        self.wait_for_text(".calibration-views span", "^view 1(?![0-9])")
        self.browser.refresh()
        self.wait_for_text(".calibration-title", r"^Board: \d+ view")
        self.screenshot("calibration-board-laptop")

        self.press("Remove", BUTTON)
        wait_for(
            lambda: all(v["name"] != "view 1" for v in server.get("state")["calibration"]["views"]),
            "the view's removal",
        )
        self.press("Cancel", BUTTON)
        self.wait_for_text(BUTTON, "^Start$")
