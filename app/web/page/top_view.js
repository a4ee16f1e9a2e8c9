// The points as seen from above, to scale, with the guard's zone.

import { faded, ink, paintDot, paintLine, paintRing, paintText, pointColours } from "./paint.js";
import { Plot, roundStep, steadyAxis } from "./plot.js";

const LEAST_EXTENT_M = 0.05;
const GRID_PX = 52;
const GUARD_INKS = { clear: ink.good, stop: ink.danger, blind: ink.warning };
const TRAIL_INKS = { floor: ink.muted, obstacle: ink.warning, drop: ink.danger };

/** Shades the space that the light has crossed. Scan lines without a point leave a gap. */
function paintFreeSpace(context, camera, places, { points, stride }) {
  context.beginPath();
  places.forEach((place, i) => {
    if (!place || !places[i - 1] || points.line[i] - points.line[i - 1] >= 2 * stride) return;
    context.moveTo(...camera);
    context.lineTo(...places[i - 1]);
    context.lineTo(...place);
  });
  context.fillStyle = faded(ink.accent, 0.08);
  context.fill();
}

function paintGuardZones(context, origin, pxPerM, state) {
  const colour = GUARD_INKS[state.guard] || ink.muted;
  for (const guardM of new Set(state.lasers.map((laser) => laser.guard_m))) {
    if (guardM === null) continue;
    const radius = guardM * pxPerM;
    paintDot(context, origin, radius, faded(colour, 0.12));
    context.setLineDash([5, 4]);
    paintRing(context, origin, radius, colour, 1);
    context.setLineDash([]);
    paintText(context, "guard", [origin[0] + radius + 5, origin[1] - 8], "left", colour);
  }
}

function paintTrail(context, at, trail) {
  for (const [across, ahead, age, kind] of trail) {
    const [x, y] = at(across, ahead);
    context.fillStyle = faded(TRAIL_INKS[kind], kind === "floor" ? 0.3 - 0.25 * age : 1 - 0.65 * age);
    context.fillRect(x - 1, y - 1, 2.5, 2.5);
  }
}

export function createTopView() {
  const plot = new Plot("top-view");
  const [followAcross, followAhead] = [steadyAxis(), steadyAxis()];
  plot.setTitle("From above");

  function update({ state, setup }) {
    const view = state.top_view;
    plot.root.classList.toggle("unavailable", !setup.calibrated);
    if (!view) return plot.blank(setup.calibrated ? "No ranges" : "This needs a rig from the Calibrate tab.");
    plot.setTitle(view.title, view.caption);
    const [left, right] = followAcross(view.across_m, LEAST_EXTENT_M);
    const [near, far] = followAhead(view.ahead_m, LEAST_EXTENT_M);
    const { width, height } = plot.area;
    const pxPerM = Math.min(width / (right - left), height / (far - near));
    const step = roundStep((GRID_PX / pxPerM) * view.x_axis.per_value);
    const halfWidthM = width / pxPerM / 2;
    const xAxis = { ...view.x_axis, step, shown: [(left + right) / 2 - halfWidthM, (left + right) / 2 + halfWidthM] };
    const yAxis = { ...view.y_axis, step, shown: [near, near + height / pxPerM] };
    const colourOf = pointColours(state, setup.palette);

    plot.draw(xAxis, yAxis, (context, at) => {
      const camera = at(...view.camera_m);
      paintGuardZones(context, at(...view.origin_m), pxPerM, state);
      paintTrail(context, at, view.trail);
      // The selected laser comes last, so that no other laser's points hide its own.
      const isSelected = ([index]) => index === state.view.laser;
      [...state.lasers.entries()].sort((a, b) => isSelected(a) - isSelected(b)).forEach(([index, laser]) => {
        const { points } = laser;
        const places = points.across_m.map((across, i) => (across === null ? null : at(across, points.ahead_m[i])));
        if (index === state.view.laser) {
          paintFreeSpace(context, camera, places, laser);
          const groupOf = (line) => Math.floor(line / laser.stride);
          const selected = points.line.findIndex((line) => state.line && groupOf(line) === groupOf(state.line.index));
          if (places[selected]) paintLine(context, [camera, places[selected]], faded(ink.accent, 0.7));
        }
        const radius = places.length < 200 ? 2 : 1.2;
        places.forEach((place, i) => place &&
          paintDot(context, place, radius, colourOf(index, points.status[i], points.range_m[i])));
      });
      paintDot(context, camera, 4, ink.text);
    });
  }
  return { root: plot.root, update };
}
