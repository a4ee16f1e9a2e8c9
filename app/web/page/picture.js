// The picture with its overlay, and what a tap, a drag or a key does on it.

import { byId, element, setText } from "./dom.js";
import { onGestures } from "./gestures.js";
import { paintOverlay, paintRegion } from "./overlay.js";
import { clearedContext, pixelRatio } from "./paint.js";
import { Viewport } from "./viewport.js";
import { isPressed, setPressed } from "./widgets.js";

const STRIPE_REACH_PX = 16;
const KEY_ZOOM = 1.5;
const KEY_PAN_PX = 40;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function createLegend() {
  const [near, bar, far] = [element("span"), element("span.bar"), element("span")];
  byId("legend").append(near, bar, far);
  return (scale, palette) => {
    byId("legend").hidden = !scale;
    setText(near, scale ? scale.near : "");
    setText(far, scale ? scale.far : "");
    if (!bar.style.background) bar.style.background = `linear-gradient(to right, ${palette.ranges})`;
  };
}

/** `paintForTab(context, toCanvas, state)` draws the open tab's own marks. */
export function createPicture(page, paintForTab) {
  const canvas = byId("picture-canvas");
  const viewport = new Viewport();
  const showLegend = createLegend();
  let bitmap = null;
  let picture = null; // The server's description of `bitmap`.
  let draggedRegion = null;

  function boxesOverCanvas() {
    const origin = canvas.getBoundingClientRect();
    return [...document.querySelectorAll("#picture .chip:not([hidden])")].map((chip) => {
      const { x, y, width, height } = chip.getBoundingClientRect();
      return { x: x - origin.x, y: y - origin.y, width, height };
    });
  }

  function update({ state, setup }) {
    byId("line-reading").hidden = !state.line;
    setText(byId("line-reading"), state.line ? `${state.line.title} · ${state.line.text}` : "");
    showLegend(state.overlay && state.overlay.scale, setup.palette);
    const context = clearedContext(canvas);
    if (!bitmap) return;
    viewport.resize([picture.frame_width, picture.frame_height], [canvas.clientWidth, canvas.clientHeight]);
    byId("fit").hidden = viewport.magnification === 1;
    setText(byId("fit"), `${viewport.magnification.toFixed(1)}× · Fit`);
    const { x, y, width, height } = picture.region;
    context.imageSmoothingEnabled = viewport.zoom < 3 || bitmap.width < width;
    context.drawImage(bitmap, ...viewport.rectangleOf([x, y, width, height]));
    if (!state.fresh) return;
    if (isPressed(byId("marks"))) paintOverlay(context, viewport, state, setup.palette, boxesOverCanvas());
    if (draggedRegion && page.pointerUse === "region") paintRegion(context, viewport, draggedRegion);
    context.save();
    paintForTab(context, (u, v) => viewport.toCanvas(u, v), state);
    context.restore();
  }

  function zoomBy(factor, anchor, shift = [0, 0]) {
    viewport.zoomBy(factor, anchor);
    viewport.panBy(shift);
    page.redraw();
  }

  function toggleMarks() {
    setPressed(byId("marks"), !isPressed(byId("marks")));
    page.redraw();
  }

  function takeColour(x, y) {
    page.act({ action: "take_colour", x, y, ...page.editedLaser() });
    page.usePointerFor("select");
  }

  onGestures(canvas, {
    tap(place) {
      if (!page.state.fresh) return;
      const [x, y] = viewport.pixelAt(place);
      if (page.pointerUse === "colour") takeColour(x, y);
      else page.act({ action: "select", x, y, reach_px: STRIPE_REACH_PX / viewport.zoom });
    },
    doubleTap: () => zoomBy(0),
    drag(start, place, shift) {
      if (page.pointerUse === "region") draggedRegion = viewport.regionBetween(start, place);
      else viewport.panBy(shift);
      page.redraw();
    },
    drop(start, place) {
      draggedRegion = null;
      if (page.pointerUse !== "region") return;
      const value = viewport.regionBetween(start, place).join();
      page.act({ action: "set", name: "roi", value, ...page.editedLaser() });
      page.usePointerFor("select");
    },
    pinch: zoomBy,
  });

  canvas.addEventListener("keydown", (event) => {
    const { line, overlay } = page.state || {};
    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) {
      zoomBy(1, undefined, arrow.map((sign) => -sign * KEY_PAN_PX));
    } else if (arrow && line) {
      page.act({ action: "select", line: Math.max(0, line.index + arrow[0] + arrow[1]) }, "key");
    } else if (event.key === "Enter" && page.pointerUse === "colour" && overlay) {
      takeColour(...viewport.pixelAt(viewport.area.map((side) => side / 2)));
    } else {
      return;
    }
    event.preventDefault();
  });
  byId("marks").addEventListener("click", toggleMarks);
  byId("fit").addEventListener("click", () => zoomBy(0));

  return {
    update,
    toggleMarks,
    zoomIn: () => zoomBy(KEY_ZOOM),
    zoomOut: () => zoomBy(1 / KEY_ZOOM),
    fit: () => zoomBy(0),
    take(frame) {
      if (!frame.bitmap) return;
      if (bitmap) bitmap.close();
      ({ bitmap, picture } = frame);
      document.body.style.setProperty("--picture-shape", picture.frame_height / picture.frame_width);
    },
    /** Returns the parameters of a request for what is in view, at a share of the screen's detail. */
    wanted(share) {
      const widthOf = (cssPx) => Math.max(16, Math.round(cssPx * pixelRatio() * share));
      if (!bitmap) return { width: widthOf(canvas.clientWidth) };
      const region = viewport.regionBetween([0, 0], viewport.area);
      const width = widthOf(region[2] * viewport.zoom);
      return viewport.magnification === 1 ? { width } : { width, region: region.join() };
    },
  };
}
