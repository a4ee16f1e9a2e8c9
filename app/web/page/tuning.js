// The Tune tab's commands, and the choice of automatic exposure.

import { element } from "./dom.js";
import { button, row, segmented, setPressed } from "./widgets.js";

export function createTuningCommands(page) {
  const forLasers = (action) => () => page.act({ action, ...page.editedLaser() });
  const auto = button("Auto", "Find the laser's colour, shape, direction and widths (a).", forLasers("auto"));
  const colour = button("Take colour", "Press this and then the stripe, to set the laser's hue from it.", () =>
    page.usePointerFor("colour"));
  const undo = button("Undo", "Ctrl+Z", () => page.act({ action: "undo" }));
  const redo = button("Redo", "Ctrl+Y", () => page.act({ action: "redo" }));
  const reset = button("Reset", "Restore the default detection. The laser and the guard stay.", forLasers("reset"));
  auto.classList.add("primary");
  return {
    root: element("div.buttons.pinned", auto, colour, undo, redo, reset),
    showSetup(setup) {
      setPressed(colour, page.pointerUse === "colour");
      undo.disabled = !setup.can_undo;
      redo.disabled = !setup.can_redo;
    },
  };
}

/** The choice between editing the selected laser and all of them. */
export function createEditScope(page) {
  const scope = segmented("Edit", (all) => page.editAllLasers(all));
  const { root } = row("Edit", "Whether an edit changes the selected laser or all lasers. A coloured bar marks a " +
    "value that is a laser's own. Edit all lasers to give each a guard.", scope.root);
  return {
    root,
    showSetup({ lasers, laser }) {
      root.hidden = lasers.length === 0;
      if (root.hidden) return;
      scope.set([{ name: lasers[laser], value: false }, { name: "all lasers", value: true }], page.editsAllLasers);
    },
  };
}

export function createAutoExposure(page) {
  const choice = segmented("Metering", (on) => page.act({ action: "auto_exposure", on }));
  const { root } = row("Metering", "Auto sets the exposure so that the stripe is bright but not clipped. " +
    "As an option: --exposure auto", choice.root);
  return {
    root,
    showSetup(setup) {
      root.hidden = !setup.controls.some((control) => control.sets_exposure);
      choice.set([{ name: "off", value: false }, { name: "auto", value: true }], setup.auto_exposure);
    },
  };
}

export function createBackground(page) {
  const toggle = button("", "", () => page.act({ action: "background", on: !page.setup.background }));
  return {
    root: row("Background", "Switch the laser off, then take this frame to subtract it from all others.", toggle).root,
    showSetup({ background }) {
      toggle.textContent = background ? "Clear" : "Take this frame";
      setPressed(toggle, background);
    },
  };
}
