// A slider with one handle, or with two for an interval.

import { clamp, element, setText, withAttributes } from "./dom.js";
import { onDrag, onStepKeys } from "./drag.js";

const GRIP_PX = 22;
const KEY_FRACTION = 0.01;

/** Maps values to fractions of a slider's length and back. Without a `step` it is logarithmic. */
export function scaleOf(min, max, step) {
  const rounded = step > 0
    ? (value) => Number((min + step * Math.round((value - min) / step)).toPrecision(12))
    : (value) => Number(value.toPrecision(2));
  const forward = step > 0 ? (value) => value : (value) => Math.log(Math.max(value, min));
  const back = step > 0 ? forward : Math.exp;
  const length = forward(max) - forward(min) || 1;
  return {
    min,
    max,
    fractionOf: (value) => clamp((forward(value) - forward(min)) / length, 0, 1),
    valueAt(fraction) {
      if (fraction <= 0 || fraction >= 1) return fraction <= 0 ? min : max;
      return clamp(rounded(back(forward(min) + fraction * length)), min, max);
    },
  };
}

/**
 * `names` has a name for each handle. `onChange(values, drag)` is called throughout a drag.
 * `set()` takes the values, their scale, and a function that gives their caption.
 */
export function slider(names, onChange) {
  const handles = names.map((name) =>
    withAttributes(element("div.handle"), { role: "slider", tabindex: 0, "aria-label": name }));
  const fill = element("div.fill");
  const track = element("div.track", fill, ...handles);
  const caption = element("span.caption");
  const root = element("div.slider", track, caption);
  let shown = null;
  let held = false;
  let waiting = null; // What set() was given during a drag.

  function show(next) {
    shown = next;
    const { values, scale } = shown;
    const percents = values.map((value) => 100 * scale.fractionOf(value));
    setText(caption, shown.captionOf(values));
    fill.style.left = `${values.length > 1 ? percents[0] : 0}%`;
    fill.style.right = `${100 - percents[values.length - 1]}%`;
    handles.forEach((handle, i) => {
      handle.style.left = `${percents[i]}%`;
      withAttributes(handle, {
        "aria-valuenow": values[i],
        "aria-valuemin": scale.min,
        "aria-valuemax": scale.max,
        "aria-valuetext": caption.textContent,
      });
    });
  }

  /** Moves a handle, which stops at the other one. Returns true if its value has changed. */
  function moveHandle(index, fraction, drag) {
    const values = [...shown.values];
    const value = shown.scale.valueAt(fraction);
    const other = values.length > 1 ? values[1 - index] : value;
    values[index] = index === 0 ? Math.min(value, other) : Math.max(value, other);
    if (values[index] === shown.values[index]) return false;
    waiting = null;
    show({ ...shown, values });
    onChange(values, drag);
    return true;
  }

  onDrag(root, (press) => {
    const box = track.getBoundingClientRect();
    const pressed = (press.clientX - box.left) / box.width;
    const places = shown.values.map(shown.scale.fractionOf);
    let index = places.length > 1 && pressed > (places[0] + places[1]) / 2 ? 1 : 0;
    // A handle that is gripped follows from where it is, and any other jumps to the pointer.
    const gripped = Math.abs(pressed - places[index]) * box.width < GRIP_PX;
    let undecided = gripped && places[0] === places[1];
    held = true;
    return {
      move(dx, _, drag) {
        if (undecided) index = dx > 0 ? 1 : 0;
        undecided = false;
        moveHandle(index, (gripped ? places[index] : pressed) + dx / box.width, drag);
      },
      tap: (drag) => gripped || moveHandle(index, pressed, drag),
      end() {
        held = false;
        if (waiting) show(waiting);
        waiting = null;
        handles[index].focus({ preventScroll: true });
      },
    };
  });

  handles.forEach((handle, index) => onStepKeys(handle, (steps, drag) => {
    // Go as far as it takes to reach another value.
    const from = shown.scale.fractionOf(shown.values[index]);
    for (let stride = KEY_FRACTION; stride <= 1; stride += KEY_FRACTION) {
      const to = from + steps * stride;
      const goesAsAsked = (shown.scale.valueAt(to) - shown.values[index]) * steps > 0;
      if (goesAsAsked && moveHandle(index, to, drag)) return;
    }
  }));

  return {
    root,
    set(values, scale, captionOf) {
      if (held) waiting = { values, scale, captionOf };
      else show({ values, scale, captionOf });
    },
  };
}
