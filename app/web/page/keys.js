// The keyboard's shortcuts, which are among the window's.

import { MODES } from "./header.js";

export function listenForKeys(page, picture) {
  const acts = (action) => () => page.act(action);
  const plain = {
    "+": picture.zoomIn,
    "=": picture.zoomIn,
    "-": picture.zoomOut,
    0: picture.fit,
    h: picture.toggleMarks,
    a: () => page.act({ action: "auto", ...page.editedLaser() }),
    escape: () => page.usePointerFor("select"),
    ...Object.fromEntries(MODES.map(({ value }, index) => [index + 1, acts({ action: "view", mode: value })])),
  };
  const withControl = { z: acts({ action: "undo" }), y: acts({ action: "redo" }), s: acts({ action: "save" }) };

  document.addEventListener("keydown", (event) => {
    if (!page.setup || event.altKey || event.target.matches("input, select, textarea")) return;
    const key = event.key.toLowerCase();
    const isRedo = key === "z" && event.shiftKey;
    const shortcut = event.ctrlKey || event.metaKey ? withControl[isRedo ? "y" : key] : plain[key];
    if (!shortcut) return;
    event.preventDefault();
    shortcut();
  });
}
