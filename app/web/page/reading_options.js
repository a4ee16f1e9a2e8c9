// The rows for the unit, the averaging and the zero.

import { element } from "./dom.js";
import { button, row, segmented, setPressed } from "./widgets.js";

const FRAME_COUNTS = [1, 4, 16, 64].map((value) => ({ name: value === 1 ? "off" : String(value), value }));

export function createReadingOptions(page) {
  const unit = segmented("Unit", (name) => page.act({ action: "view", unit: name }));
  const average = segmented("Average", (frames) => page.act({ action: "average", frames }));
  const zero = button("", "", () => page.act({ action: "zero", on: !page.setup.zero }));
  const root = element("div.stack",
    row("Unit", "The unit of the lengths on this page. Files are always in metres.", unit.root).root,
    row("Average", "Averages the readouts, plots and tools over this many frames. Points that move are not averaged.",
      average.root).root,
    row("Zero", "Measures relative to the present scene.", zero).root);
  return {
    root,
    showSetup(setup) {
      unit.set(setup.units.map((name) => ({ name, value: name })), setup.length.unit);
      average.set(FRAME_COUNTS, setup.average_frames);
      zero.textContent = setup.zero ? "Clear zero" : "Set zero";
      setPressed(zero, setup.zero);
    },
  };
}
