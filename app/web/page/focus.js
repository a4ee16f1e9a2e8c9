// The focus view's panel: the spectrum of the patch, and its sharpness against the best so far.

import { byId, element, setText } from "./dom.js";
import { note } from "./widgets.js";

export function createFocus() {
  const canvas = element("canvas");
  const sharpness = element("strong");
  const level = element("div");
  const advice = note();
  const figure = element("div.figure", note("Sharpness"), sharpness);
  byId("focus").append(canvas, figure, element("div.meter", level), advice);
  byId("focus").title = "Turn the lens until the sharpness is highest.";
  let best = 0;
  let bestPatch = "";

  return {
    take({ spectrum }) {
      if (!spectrum) return;
      Object.assign(canvas, { width: spectrum.width, height: spectrum.height });
      canvas.getContext("2d").drawImage(spectrum, 0, 0);
      spectrum.close();
    },
    update({ state: { focus, view } }) {
      byId("focus").hidden = view.mode !== "focus";
      if (view.mode !== "focus") best = 0;
      if (focus) {
        best = String(focus.patch) === bestPatch ? Math.max(best, focus.sharpness) : focus.sharpness;
        bestPatch = String(focus.patch);
      }
      setText(sharpness, focus ? `${focus.sharpness.toFixed(1)}%` : "—");
      setText(advice, `best ${best.toFixed(1)}%`);
      level.style.width = `${focus && best > 0 ? (100 * focus.sharpness) / best : 0}%`;
    },
  };
}
