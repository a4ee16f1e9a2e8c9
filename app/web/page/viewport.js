// Maps between the frame's pixels and the canvas, with zoom and pan. Each browser has its own.

import { clamp } from "./dom.js";

const FEWEST_ROWS_IN_VIEW = 24;

export class Viewport {
  constructor() {
    this.frame = [1, 1];
    this.area = [1, 1];
    this.magnification = 1; // Relative to the zoom at which the whole frame just fits.
    this.centre = [0, 0]; // The place in the frame that lies in the middle of the canvas.
  }

  /** Takes the sizes of the frame and the canvas. Another size of frame resets the zoom. */
  resize(frame, area) {
    if (String(frame) !== String(this.frame)) this.magnification = 1;
    this.frame = frame;
    this.area = area.map((side) => Math.max(side, 1));
    this.panBy([0, 0]);
  }

  /** The number of CSS pixels for each pixel of the frame. */
  get zoom() {
    return this.magnification * Math.min(this.area[0] / this.frame[0], this.area[1] / this.frame[1]);
  }

  /** (0, 0) is the centre of the frame's top left pixel. */
  toCanvas(u, v) {
    const { zoom, area, centre } = this;
    return [area[0] / 2 + (u - centre[0]) * zoom, area[1] / 2 + (v - centre[1]) * zoom];
  }

  toFrame(place) {
    return place.map((at, axis) => this.centre[axis] + (at - this.area[axis] / 2) / this.zoom);
  }

  /** Returns the frame's pixel that is nearest to a place on the canvas. */
  pixelAt(place) {
    return this.toFrame(place).map((at, axis) => clamp(Math.round(at), 0, this.frame[axis] - 1));
  }

  /** Takes a rectangle of pixels, [x, y, width, height], to the canvas. */
  rectangleOf([x, y, width, height]) {
    return [...this.toCanvas(x - 0.5, y - 0.5), width * this.zoom, height * this.zoom];
  }

  /** Returns the rectangle of pixels between two places on the canvas. */
  regionBetween(a, b) {
    const [[x0, y0], [x1, y1]] = [this.pixelAt(a), this.pixelAt(b)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0) + 1, Math.abs(y1 - y0) + 1];
  }

  /** Zooms so that the point under `anchor` does not move. */
  zoomBy(factor, anchor = this.area.map((side) => side / 2)) {
    const held = this.toFrame(anchor);
    this.magnification = clamp(this.magnification * factor, 1, Math.max(1, this.frame[1] / FEWEST_ROWS_IN_VIEW));
    if (this.magnification < 1.01) this.magnification = 1;
    const moved = this.toCanvas(...held);
    this.panBy([anchor[0] - moved[0], anchor[1] - moved[1]]);
  }

  /** The frame keeps filling the canvas, or stays centred where it is too small to. */
  panBy(shift) {
    this.centre = this.centre.map((centre, axis) => {
      const middle = (this.frame[axis] - 1) / 2;
      const reach = Math.max(0, this.frame[axis] - this.area[axis] / this.zoom) / 2;
      return clamp(centre - shift[axis] / this.zoom, middle - reach, middle + reach);
    });
  }
}
