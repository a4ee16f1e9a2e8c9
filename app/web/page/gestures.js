// Turns the pointers on the picture into taps, drags and zooming.

import { preventFlings } from "./drag.js";

const TAP_SLOP_PX = 6;
const DOUBLE_TAP_MS = 300;
const DOUBLE_TAP_SLOP_PX = 24;
const ZOOM_PER_WHEEL_PX = 1.002;
const WHEEL_LINE_PX = 32;

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
const offset = (from, to) => [to[0] - from[0], to[1] - from[1]];

/**
 * Calls `tap(place)`, `doubleTap()`, `drag(start, place, shift)`, `drop(start, place)` and
 * `pinch(factor, anchor, shift)`. The wheel counts as a pinch. Places are [x, y] on the target.
 */
export function onGestures(target, on) {
  const pointers = new Map();
  let start = null; // It is null once a second finger has come down.
  let dragged = false;
  let lastTap = null;
  const placeOf = (event) => {
    const box = target.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };

  preventFlings(target, () => dragged || !start);
  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    target.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    start = pointers.size === 1 ? placeOf(event) : null;
    dragged = false;
  });

  target.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const place = placeOf(event);
    const other = [...pointers.values()].find((each) => each !== before);
    pointers.set(event.pointerId, place);
    if (other) {
      const factor = Math.max(1, distance(place, other)) / Math.max(1, distance(before, other));
      on.pinch(factor, middle(before, other), offset(middle(before, other), middle(place, other)));
    } else if (!start) {
      on.pinch(1, place, offset(before, place));
    } else if (dragged || distance(start, place) > TAP_SLOP_PX) {
      dragged = true;
      on.drag(start, place, offset(before, place));
    }
  });

  target.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  target.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId) || !start) return;
    if (dragged) return on.drop(start, placeOf(event));
    const isSecond = lastTap && event.timeStamp - lastTap.time < DOUBLE_TAP_MS &&
      distance(lastTap.place, start) < DOUBLE_TAP_SLOP_PX;
    lastTap = isSecond ? null : { time: event.timeStamp, place: start };
    if (isSecond) on.doubleTap();
    else on.tap(start);
  });

  target.addEventListener("wheel", (event) => {
    event.preventDefault();
    const scrollPx = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
    on.pinch(ZOOM_PER_WHEEL_PX ** -scrollPx, placeOf(event), [0, 0]);
  }, { passive: false });
}
