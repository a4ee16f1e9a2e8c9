// Drawing on a canvas, in CSS pixels and in the style sheet's colours.

import { clamp } from "./dom.js";

const style = getComputedStyle(document.documentElement);
const INK_NAMES = ["backdrop", "inset", "grid", "shade", "text", "muted", "accent", "good", "warning", "danger"];
export const ink = Object.fromEntries(INK_NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));

/** Gives a colour of the form #rrggbb an opacity from 0 to 1. */
export const faded = (colour, opacity) => colour + Math.round(255 * opacity).toString(16).padStart(2, "0");

// Finer screens gain little, and cost a phone much time.
export const pixelRatio = () => Math.min(window.devicePixelRatio, 2);

/** Fits the canvas to its size on the screen, clears it, and returns its context. */
export function clearedContext(canvas) {
  const width = Math.round(canvas.clientWidth * pixelRatio());
  const height = Math.round(canvas.clientHeight * pixelRatio());
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(pixelRatio(), 0, 0, pixelRatio(), 0, 0);
  context.clearRect(0, 0, canvas.clientWidth + 1, canvas.clientHeight + 1);
  context.font = `${canvas.clientWidth < 500 ? 11 : 12}px ${style.fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/** Draws a line through places of the form [x, y]. A null among them leaves a gap. */
export function paintLine(context, places, colour, width = 1) {
  context.beginPath();
  places.forEach((place, i) => place && (places[i - 1] ? context.lineTo(...place) : context.moveTo(...place)));
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

export function paintDot(context, [x, y], radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

export function paintRing(context, [x, y], radius, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}

export function paintText(context, text, [x, y], align, colour) {
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(text, x, y);
}

export const CHIP_HEIGHT = 19;

/** Returns the box of a text on a plate, centred on a place but kept between `left` and `right`. */
export function chipBox(context, text, [x, y], left, right) {
  const width = context.measureText(text).width + 10;
  return { x: clamp(x - width / 2, left, right - width), y: y - CHIP_HEIGHT / 2, width, height: CHIP_HEIGHT };
}

export function paintChip(context, text, box, colour = ink.text, plate = ink.shade) {
  context.fillStyle = plate;
  context.beginPath();
  context.roundRect(box.x, box.y, box.width, box.height, 4);
  context.fill();
  paintText(context, text, [box.x + box.width / 2, box.y + box.height / 2 + 0.5], "center", colour);
}

export function overlap(a, b, gap) {
  return a.x < b.x + b.width + gap && b.x < a.x + a.width + gap &&
    a.y < b.y + b.height + gap && b.y < a.y + a.height + gap;
}

/** Returns a function that gives a point's colour from its laser, status and range. */
export function pointColours(state, palette) {
  const scale = state.overlay.scale;
  return (laser, status, rangeM) => {
    if (status === "drop") return ink.danger;
    const isObstacle = status === "ok" || status === "too_near";
    if (state.lasers.length > 1) return faded(palette.lasers[laser], isObstacle ? 1 : 0.55);
    if (status !== "ok") return ink.muted;
    if (!scale || rangeM === null) return ink.accent;
    const [nearM, farM] = scale.ends_m;
    return palette.ranges[Math.round(clamp((rangeM - nearM) / (farM - nearM), 0, 1) * (palette.ranges.length - 1))];
  };
}
