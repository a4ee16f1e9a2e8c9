// Plots the candidates' saturation against their hue, with the colour gate as a box to drag.

import { clamp, element, withAttributes } from "./dom.js";
import { onDrag, onStepKeys } from "./drag.js";
import { bandColours, hueCaption, hueText, hueWindowOf, wrappedDeg } from "./hues.js";
import { faded, ink, paintDot } from "./paint.js";
import { Plot } from "./plot.js";

const SATURATIONS_SHOWN = [-0.1, 1.08];
const SATURATION_STEP = 0.01;

// The gate is [lowest hue, highest hue, lowest saturation, highest saturation].
const SIDE_NAMES = ["Lowest hue", "Highest hue", "Lowest saturation", "Highest saturation"];
const isHueSide = (side) => side < 2;

/** Returns the gate with some sides moved. A side stops short of the one opposite. */
function movedGate(gate, sides, byDeg, bySaturation) {
  const [from, to, low, high] = gate;
  const hundredths = (value) => Math.round(100 * value) / 100;
  if (sides.length > 1) {
    const rise = clamp(bySaturation, -low, 1 - high);
    return [from + Math.round(byDeg), to + Math.round(byDeg), hundredths(low + rise), hundredths(high + rise)];
  }
  const [side] = sides;
  const limits = [[to - 360, to - 1], [from + 1, from + 360], [0, high - SATURATION_STEP], [low + SATURATION_STEP, 1]];
  const [min, max] = limits[side];
  const moved = [...gate];
  moved[side] = isHueSide(side)
    ? Math.round(clamp(gate[side] + byDeg, min, max))
    : hundredths(clamp(clamp(gate[side] + bySaturation, min, max), 0, 1));
  return moved;
}

function paintBand(context, area, startDeg) {
  const gradient = context.createLinearGradient(area.x, 0, area.x + area.width, 0);
  bandColours(startDeg, 70, 52).forEach((colour, i, all) => gradient.addColorStop(i / (all.length - 1), colour));
  context.fillStyle = gradient;
  context.fillRect(area.x, area.y + area.height - 4, area.width, 4);
}

function paintGate(context, at, [from, to, low, high]) {
  // A part of the gate that is beyond one edge shows at the other.
  for (const turnDeg of [-360, 0, 360]) {
    const [left, top] = at(from + turnDeg, high);
    const [right, bottom] = at(to + turnDeg, low);
    context.fillStyle = faded(ink.accent, 0.12);
    context.fillRect(left, top, right - left, bottom - top);
    context.strokeStyle = ink.accent;
    context.strokeRect(left, top, right - left, bottom - top);
  }
}

export function createColourPlot(page) {
  const plot = new Plot("colours");
  const handles = SIDE_NAMES.map((name, side) => withAttributes(element("div.gate-handle"), {
    role: "slider",
    tabindex: 0,
    "aria-label": name,
    "aria-orientation": isHueSide(side) ? "horizontal" : "vertical",
    "aria-valuemin": 0,
    "aria-valuemax": isHueSide(side) ? 360 : 1,
  }));
  plot.holder.append(...handles);
  let gate = null;
  let gateSetup = null; // The set-up that `gate` was last taken from.
  let held = false;

  function change(next, drag) {
    const set = (name, value) => page.act({ action: "set", name, value, drag, ...page.editedLaser() });
    if (next[0] !== gate[0] || next[1] !== gate[1]) set("hue", hueText(next));
    if (next[2] !== gate[2] || next[3] !== gate[3]) set("saturation", `${next[2]}:${next[3]}`);
    gate = next;
    gateSetup = page.setup;
    page.redraw();
  }

  function beginDrag(sides) {
    const start = gate;
    const { width, height } = plot.area;
    const saturationPerPx = (SATURATIONS_SHOWN[1] - SATURATIONS_SHOWN[0]) / height;
    held = true;
    return {
      move: (dx, dy, drag) => change(movedGate(start, sides, (360 * dx) / width, -dy * saturationPerPx), drag),
      end() {
        held = false;
        page.redraw();
      },
    };
  }

  handles.forEach((handle, side) => {
    onDrag(handle, () => beginDrag([side]));
    onStepKeys(handle, (steps, drag) => change(movedGate(gate, [side], steps, steps * SATURATION_STEP), drag));
  });
  onDrag(plot.canvas, (press) => {
    const { x, width } = plot.area;
    const hueDeg = page.setup.gate.band_start_deg + (360 * (press.offsetX - x)) / width;
    const isInside = !page.setup.gate.mono && press.offsetX >= x && wrappedDeg(hueDeg - gate[0]) <= gate[1] - gate[0];
    return isInside ? beginDrag([0, 1, 2, 3]) : null;
  });

  function placeHandles(at, startDeg) {
    const [from, to, low, high] = gate;
    // A side that is exactly at the band's end stays there.
    const inBand = (deg) => (deg >= startDeg && deg <= startDeg + 360 ? deg : startDeg + wrappedDeg(deg - startDeg));
    const places = [[from, (low + high) / 2], [to, (low + high) / 2], [(from + to) / 2, low], [(from + to) / 2, high]];
    handles.forEach((handle, side) => {
      const [x, y] = at(inBand(places[side][0]), places[side][1]);
      Object.assign(handle.style, { left: `${x}px`, top: `${y}px` });
      handle.setAttribute("aria-valuenow", isHueSide(side) ? wrappedDeg(gate[side]) : gate[side]);
    });
  }

  function update({ state, setup }) {
    const { mono, judges, saturation, band_start_deg: startDeg } = setup.gate;
    if (!held && setup !== gateSetup) gate = [...hueWindowOf(setup.gate), ...saturation];
    if (!held) gateSetup = setup;
    const percents = gate.slice(2).map((end) => Math.round(100 * end)).join(" – ");
    plot.setTitle(judges === "pixel" ? "Pixels" : "Added light",
      mono ? "" : `hue ${hueCaption(gate.slice(0, 2))}, saturation ${percents}%`);
    for (const handle of handles) handle.hidden = mono;
    if (mono) return plot.blank("Mono: no colour gate");
    const band = [startDeg, startDeg + 360];
    const hueAxis = { shown: band, per_value: 1, step: 60, label: (deg) => `${wrappedDeg(deg)}°` };
    const saturationAxis = { shown: SATURATIONS_SHOWN, per_value: 100, step: 50, label: (percent) => `${percent}%` };
    plot.draw(hueAxis, saturationAxis, (context, at) => {
      paintBand(context, plot.area, startDeg);
      paintGate(context, at, gate);
      const candidates = [...(state.candidates || [])].sort((a, b) => a[2] - b[2]);
      for (const [hueDeg, level, chosen] of candidates) {
        paintDot(context, at(startDeg + wrappedDeg(hueDeg - startDeg), level), candidates.length < 100 ? 2 : 1.3,
          chosen ? faded(ink.text, 0.65) : `hsla(${hueDeg}, ${100 * level}%, 55%, 0.65)`);
      }
      placeHandles(at, startDeg);
    });
  }
  return { root: plot.root, update };
}
