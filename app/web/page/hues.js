// Hues lie on a circle. A slider or an axis cuts it open at the gate's `band_start_deg`, opposite
// the laser's hue, so that a window around the laser is in one piece.

export const wrappedDeg = (deg) => deg - 360 * Math.floor(deg / 360);

/** Returns the gate's hues as [from, to] along the band. `to` may lie beyond the band's end. */
export function hueWindowOf({ hue_deg: [min, max], band_start_deg: start }) {
  if (max - min >= 360) return [start, start + 360];
  const from = start + wrappedDeg(min - start);
  return [from, from + (max >= min ? max - min : max - min + 360)];
}

/** Returns a window along the band as the value of the setting `hue`. */
export function hueText([from, to]) {
  return to - from >= 360 ? "0:360" : `${wrappedDeg(Math.round(from))}:${wrappedDeg(Math.round(to))}`;
}

export const hueCaption = (window) => window.map((deg) => `${wrappedDeg(Math.round(deg))}°`).join(" – ");

/** Returns the band's colours, at even steps. */
export function bandColours(startDeg, saturation, lightness) {
  return [0, 1, 2, 3, 4, 5, 6].map((step) => `hsl(${startDeg + 60 * step}, ${saturation}%, ${lightness}%)`);
}
