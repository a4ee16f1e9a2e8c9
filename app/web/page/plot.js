// A plot with a title, a grid and labelled axes.

import { element, setText, withAttributes } from "./dom.js";
import { clearedContext, ink, paintLine, paintText } from "./paint.js";

const LABEL_ROW_PX = 18;
const GUTTER_SLACK_PX = 24; // The labels may get this much shorter before the plot moves.

/** Returns the smallest of 1, 2 or 5 times a power of ten that is at least `least`. */
export function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * [1, 2, 5, 10].find((factor) => factor * decade >= least * (1 - 1e-9));
}

/** Returns [min, max] of the values that are not null, or null if there are none. */
export function extentOf(values) {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? [Math.min(...known), Math.max(...known)] : null;
}

/**
 * Returns a function that gives the interval to show for the data's extent. The interval changes
 * only when the data leave it or fill less than half of it, so that noise does not shake the plot.
 */
export function steadyAxis() {
  let shown = null;
  return (extent, leastLength) => {
    if (!extent) return shown || [0, 1];
    const [min, max] = extent;
    const needed = Math.max(max - min, leastLength);
    if (!shown || min < shown[0] || max > shown[1] || 2 * needed < shown[1] - shown[0]) {
      shown = [(min + max) / 2 - 0.6 * needed, (min + max) / 2 + 0.6 * needed];
    }
    return shown;
  };
}

/** Returns the grid's values with their labels, in which a word stands for the sign. */
function ticksOf(axis, lengthPx, spacingPx) {
  const [min, max] = axis.shown.map((end) => end * axis.per_value);
  if (!(max > min && lengthPx > 0)) return [];
  const step = axis.step || roundStep(((max - min) * spacingPx) / lengthPx);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-6));
  const ticks = [];
  for (let count = Math.ceil(min / step); count * step <= max; ++count) {
    const value = count * step;
    const word = count === 0 ? "" : (count < 0 ? axis.negative : axis.positive) || "";
    const digits = (count < 0 && !word ? "−" : "") + Math.abs(value).toFixed(decimals);
    const text = axis.label ? axis.label(value) : `${digits} ${axis.unit} ${word}`.trim();
    ticks.push({ value: value / axis.per_value, text });
  }
  return ticks;
}

export class Plot {
  constructor(name) {
    this.gutterPx = 0; // The room for the upright axis's labels.
    this.title = element("h2");
    this.caption = element("span.note");
    this.canvas = withAttributes(element("canvas"), { role: "img" });
    this.holder = element("div.area", this.canvas);
    this.root = element(`figure.plot.${name}`, element("figcaption", this.title, this.caption), this.holder);
  }

  setTitle(title, caption = "") {
    setText(this.title, title);
    setText(this.caption, caption);
    this.canvas.setAttribute("aria-label", title);
  }

  /** The rectangle within the axes. */
  get area() {
    const { clientWidth, clientHeight } = this.canvas;
    return { x: this.gutterPx, y: 0, width: clientWidth - this.gutterPx, height: clientHeight - LABEL_ROW_PX };
  }

  /** Empties the plot, and writes a message in it. */
  blank(message) {
    const context = clearedContext(this.canvas);
    const { clientWidth, clientHeight } = this.canvas;
    context.fillStyle = ink.inset;
    context.fillRect(0, 0, clientWidth, clientHeight);
    paintText(context, message, [clientWidth / 2, clientHeight / 2], "center", ink.muted);
  }

  /**
   * Draws the axes, and then calls `paint(context, at)`, in which `at(x, y)` gives a place on the
   * canvas. An axis is as the server describes it, with the interval `shown`.
   */
  draw(xAxis, yAxis, paint) {
    const context = clearedContext(this.canvas);
    const rows = ticksOf(yAxis, this.area.height, 30);
    const neededPx = Math.ceil(Math.max(0, ...rows.map(({ text }) => context.measureText(text).width))) + 8;
    if (neededPx > this.gutterPx || neededPx < this.gutterPx - GUTTER_SLACK_PX) this.gutterPx = neededPx;
    const { x, y, width, height } = this.area;
    if (width <= 0 || height <= 0) return;
    const fractionOf = (value, [min, max]) => (value - min) / (max - min);
    const at = (across, up) =>
      [x + width * fractionOf(across, xAxis.shown), y + height * (1 - fractionOf(up, yAxis.shown))];
    context.fillStyle = ink.inset;
    context.fillRect(x, y, width, height);
    let labelsEnd = 0;
    for (const { value, text } of ticksOf(xAxis, width, 80)) {
      const place = Math.round(at(value, 0)[0]) + 0.5;
      const half = context.measureText(text).width / 2;
      const middle = Math.min(place, x + width - half);
      paintLine(context, [[place, y], [place, y + height]], ink.grid);
      if (middle - half < labelsEnd) continue;
      paintText(context, text, [middle, y + height + 11], "center", ink.muted);
      labelsEnd = middle + half + 6;
    }
    for (const { value, text } of rows) {
      const place = Math.round(at(0, value)[1]) + 0.5;
      paintLine(context, [[x, place], [x + width, place]], ink.grid);
      paintText(context, text, [x - 6, Math.max(place, 6)], "right", ink.muted);
    }
    context.save();
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    paint(context, at);
    context.restore();
  }
}
