// Follows a drag by mouse, finger or key. Each drag has a name, so that the server can make all its
// edits one undo step.

const TAP_SLOP_PX = 4;

const newDragName = () => Math.random().toString(36).slice(2);

/**
 * Keeps a finger's moves from the browser while `isDragging()`. Chromium would take a quick drag for a
 * fling, although nothing scrolls, and would swallow the next tap to stop it.
 */
export function preventFlings(target, isDragging) {
  target.addEventListener("touchmove", (event) => {
    if (event.cancelable && isDragging()) event.preventDefault();
  }, { passive: false });
}

/**
 * `begin(event)` is called at the press, and returns `{move, tap, end}`, or null to ignore it.
 * `move(dx, dy, name)` gets the offset from the press. A finger that scrolls the panel never moves.
 */
export function onDrag(target, begin) {
  let moved = false;
  preventFlings(target, () => moved);
  target.addEventListener("pointerdown", (press) => {
    const drag = press.isPrimary && press.button === 0 ? begin(press) : null;
    if (!drag) return;
    const name = newDragName();
    const listening = new AbortController();
    const listen = (type, listener) => target.addEventListener(
      type, (event) => event.pointerId === press.pointerId && listener(event), { signal: listening.signal });
    const mayScroll = press.pointerType !== "mouse" && getComputedStyle(target).touchAction !== "none";
    target.setPointerCapture(press.pointerId);
    listen("pointermove", (event) => {
      const dx = event.clientX - press.clientX;
      const dy = event.clientY - press.clientY;
      moved = moved || (Math.hypot(dx, dy) > TAP_SLOP_PX && !(mayScroll && Math.abs(dy) > Math.abs(dx)));
      if (moved) drag.move(dx, dy, name);
    });
    const end = (event) => {
      listening.abort();
      if (!moved && event.type === "pointerup" && drag.tap) drag.tap(name);
      moved = false;
      drag.end();
    };
    listen("pointerup", end);
    listen("pointercancel", end);
  });
}

const STEPS_OF_KEY = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };

/** Calls `move(steps, name)` for the arrow and page keys. A key that is held down is one drag. */
export function onStepKeys(target, move) {
  let name = "";
  target.addEventListener("keydown", (event) => {
    const steps = STEPS_OF_KEY[event.key];
    if (!steps || event.altKey || event.metaKey || target.closest("fieldset:disabled")) return;
    event.preventDefault();
    if (!event.repeat) name = newDragName();
    move(steps, name);
  });
}
