// The choice of the picture's view, and the buttons that write files.

import { byId, setText } from "./dom.js";
import { button, segmented } from "./widgets.js";

export const MODES = ["Colour", "Grey", "Mask", "Response", "Focus"]
  .map((name) => ({ name, value: name.toLowerCase() }));

export function createHeader(page) {
  const modes = segmented("View", (mode) => page.act({ action: "view", mode }));
  const snapshot = button("Snapshot", "Save this frame as PNG and CSV files, on the machine that runs rangeline.", () =>
    page.act({ action: "snapshot" }));
  const record = button("Record", "Record the frames and the rig, on the machine that runs rangeline.", () =>
    page.act({ action: "record", on: !(page.state && page.state.recording) }));
  const save = button("Save rig", "", () => page.act({ action: "save" }));
  byId("modes").append(modes.root);
  byId("commands").append(snapshot, record, save);
  byId("commands").classList.add("buttons");

  return {
    update({ state, setup }) {
      modes.set(MODES, state.view.mode);
      setText(record, state.recording ? "Stop" : "Record");
      record.classList.toggle("alarm", state.recording);
      save.classList.toggle("primary", setup.unsaved && !setup.why_no_saving);
      save.title = setup.why_no_saving || "Save the calibration and the settings in the rig's file (Ctrl+S).";
      setText(save, setup.unsaved ? "Save rig •" : "Save rig");
    },
  };
}
