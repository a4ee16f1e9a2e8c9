// What is drawn over the picture: the scan lines, the search region, the points and their ranges.

import { chipBox, faded, ink, overlap, paintChip, paintDot, paintLine, paintRing, pointColours } from "./paint.js";

const OUTLINE = "#000000aa";
const LEAST_LINE_SPACING_PX = 18;
const DOT_SPACING_PX = 7;
const LABEL_OFFSET_PX = 20;

function paintScanLines(context, viewport, { lines, selected, drawn_by_user: drawnByUser }) {
  const ends = ([x0, y0, x1, y1]) => [viewport.toCanvas(x0, y0), viewport.toCanvas(x1, y1)];
  let last = null; // Lines that would lie too close together on the screen are left out.
  for (const line of lines.map(ends)) {
    if (last && Math.hypot(line[1][0] - last[0], line[1][1] - last[1]) < LEAST_LINE_SPACING_PX) continue;
    last = line[1];
    paintLine(context, line, faded("#ffffff", drawnByUser ? 0.55 : 0.11));
  }
  if (selected) paintLine(context, ends(selected), faded(ink.accent, 0.8));
}

/** Outlines a region, and dims the frame outside it. */
export function paintRegion(context, viewport, region) {
  context.beginPath();
  context.rect(...viewport.rectangleOf([0, 0, ...viewport.frame]));
  context.rect(...viewport.rectangleOf(region));
  context.fillStyle = faded(ink.backdrop, 0.6);
  context.fill("evenodd");
  context.strokeStyle = ink.text;
  context.lineWidth = 1;
  context.strokeRect(...viewport.rectangleOf(region));
}

function paintCrosshair(context, viewport) {
  const [x, y] = viewport.toCanvas((viewport.frame[0] - 1) / 2, (viewport.frame[1] - 1) / 2);
  const arms = [[1, 0], [-1, 0], [0, 1], [0, -1]].flatMap(
    ([dx, dy]) => [[x + 3 * dx, y + 3 * dy], [x + 10 * dx, y + 10 * dy], null]);
  paintLine(context, arms, OUTLINE, 3);
  paintLine(context, arms, ink.text);
}

function paintMarker(context, place, radius, colour) {
  paintRing(context, place, radius, OUTLINE, 4);
  paintRing(context, place, radius, colour, 2);
}

/**
 * Draws one dot in each interval of a fixed grid, so that the stripe stays visible and the dots do
 * not crawl along it. A jump in depth gets another dot. Returns the dots' places.
 */
function paintPoints(context, viewport, overlay, points, colourOf) {
  const [along, across] = overlay.upright ? [1, 0] : [0, 1];
  const places = [];
  points.line.forEach((_, i) => {
    const place = viewport.toCanvas(points.u_px[i], points.v_px[i]);
    if (place.some((at, axis) => at < 0 || at > viewport.area[axis])) return;
    const last = places[places.length - 1];
    const slotOf = (at) => Math.floor(at[along] / DOT_SPACING_PX);
    if (last && slotOf(last) === slotOf(place) && Math.abs(last[across] - place[across]) < DOT_SPACING_PX / 2) return;
    places.push(place);
    const colour = colourOf(points.status[i], points.range_m[i]);
    if (overlay.pointer) return paintMarker(context, place, 9, colour);
    paintDot(context, place, 2.8, OUTLINE);
    paintDot(context, place, 2, colour);
  });
  return places;
}

/** Writes as many ranges as there is room for, clear of the dots and of the boxes in `taken`. */
function paintLabels(context, viewport, overlay, dots, taken) {
  const [width, height] = viewport.area;
  const gap = Math.min(width, height) / 14;
  const placed = [];
  const coversDot = (box) => dots.some(([x, y]) => overlap(box, { x, y, width: 0, height: 0 }, 3));
  const isFree = (box) => box.y >= 0 && box.y + box.height <= height && !coversDot(box) &&
    !taken.some((other) => overlap(box, other, 2));
  for (const label of overlay.labels) {
    const [x, y] = viewport.toCanvas(label.u_px, label.v_px);
    if (x < 0 || x > width || y < 0 || y > height) continue;
    const boxAt = (place) => chipBox(context, label.text, place, 2, width - 2);
    const reach = boxAt([x, y]).width / 2 + LABEL_OFFSET_PX / 2;
    const box = [-1, 1]
      .map((side) => boxAt(overlay.upright ? [x - side * reach, y] : [x, y + side * LABEL_OFFSET_PX]))
      .find(isFree);
    if (!box || placed.some((other) => overlap(box, other, gap))) continue;
    placed.push(box);
    paintChip(context, label.text, box);
  }
}

/** `taken` holds the boxes of the elements that lie over the canvas. */
export function paintOverlay(context, viewport, state, palette, taken) {
  const { overlay } = state;
  const colourOf = pointColours(state, palette);
  if (overlay.region) paintRegion(context, viewport, overlay.region);
  paintScanLines(context, viewport, overlay);
  paintCrosshair(context, viewport);
  const dots = state.lasers.flatMap((laser, index) =>
    paintPoints(context, viewport, overlay, laser.points, (status, rangeM) => colourOf(index, status, rangeM)));
  const nearest = overlay.labels[0]; // The server lists the nearest point's label first.
  if (nearest && !overlay.pointer) paintMarker(context, viewport.toCanvas(nearest.u_px, nearest.v_px), 5, ink.text);
  paintLabels(context, viewport, overlay, dots, taken);
  if (state.focus) {
    context.strokeStyle = ink.warning;
    context.lineWidth = 1;
    context.strokeRect(...viewport.rectangleOf(state.focus.patch));
  }
}
