// The progress of a calibration: what it still needs, the captured views, and the marks on the picture.

import { element, keyedList, setText, withAttributes } from "./dom.js";
import { faded, ink, paintDot, paintLine } from "./paint.js";
import { button } from "./widgets.js";

const SKETCH_WIDTH_PX = 128;

/** A bar for each thing that a good calibration needs. */
export function createNeeds() {
  const root = element("div.calibration-needs");
  const showBars = keyedList(root, ({ label }) => label, ({ label }) => {
    const [amount, fill] = [element("span"), element("div")];
    const bar = withAttributes(element("div", element("span", label), amount, element("div.bar", fill)),
      { role: "progressbar", "aria-label": label });
    return {
      root: bar,
      update({ share, hint }) {
        const percent = Math.round(100 * share);
        withAttributes(bar, { title: hint, "aria-valuenow": percent });
        bar.classList.toggle("good", share >= 1);
        setText(amount, share >= 1 ? "done" : `${percent}%`);
        fill.style.width = `${percent}%`;
      },
    };
  });
  return {
    root,
    show(needs) {
      root.hidden = needs.length === 0;
      showBars(needs);
    },
  };
}

/** Returns a small picture of where the board lay in the frame. */
function sketchOf({ outline_px: outline, has_stripe: hasStripe }, [width, height]) {
  const scale = SKETCH_WIDTH_PX / width;
  const canvas = Object.assign(element("canvas"), { width: SKETCH_WIDTH_PX, height: Math.round(height * scale) });
  const context = canvas.getContext("2d");
  const colour = hasStripe ? ink.good : ink.muted;
  paintLine(context, [...outline, outline[0]].map(([u, v]) => [u * scale, v * scale]), colour, 2);
  context.fillStyle = faded(colour, 0.25);
  context.fill();
  return canvas;
}

/** The captured views. A new one goes last, so that no Remove button moves under a finger. */
export function createViews(remove) {
  const root = element("div.calibration-views");
  let framePx = null;
  const showRows = keyedList(root, (view) => `${view.name} ${view.outline_px} ${view.has_stripe}`, (view) => {
    const text = element("small");
    const remover = button("Remove", "Forgets this capture.", () => remove(view.name));
    withAttributes(remover, { "aria-label": `Remove ${view.name}` });
    const sketch = framePx && view.outline_px.length > 0 ? [sketchOf(view, framePx)] : [];
    return {
      root: element("div", ...sketch, element("span", view.name, text), remover),
      update: (present) => setText(text, present.text),
    };
  });
  return {
    root,
    show(views, size) {
      framePx = size;
      root.hidden = views.length === 0;
      showRows(views);
    },
  };
}

/** Shades the parts of the picture that no board has covered yet, and draws the board's marks. */
export function paintBoard(context, toCanvas, { board, frame_px: [width, height] }) {
  // The frame's edge lies half a pixel outside the centres of its outermost pixels.
  const cornerOf = (column, row) => toCanvas((column * width) / board.columns - 0.5, (row * height) / board.rows - 0.5);
  context.fillStyle = faded(ink.backdrop, 0.45);
  context.strokeStyle = faded(ink.text, 0.3);
  context.lineWidth = 1;
  board.covered.forEach((covered, index) => {
    if (covered) return;
    const [column, row] = [index % board.columns, Math.floor(index / board.columns)];
    const [[left, top], [right, bottom]] = [cornerOf(column, row), cornerOf(column + 1, row + 1)];
    context.fillRect(left, top, right - left, bottom - top);
    context.strokeRect(left, top, right - left, bottom - top);
  });
  const radius = context.canvas.clientWidth < 500 ? 2 : 3;
  for (const [u, v] of board.marks_px) {
    paintDot(context, toCanvas(u, v), radius + 1, ink.backdrop);
    paintDot(context, toCanvas(u, v), radius, board.is_new ? ink.warning : ink.good);
  }
}
