// The profile with the measuring tools on it, and the selected scan line's reading over time.

import { CHIP_HEIGHT, chipBox, faded, ink, overlap, paintChip, paintDot, paintLine, pointColours } from "./paint.js";
import { Plot, extentOf, steadyAxis } from "./plot.js";

const LABEL_ROWS = [0, 1, 2];

const toolInk = ({ passed }) => (passed === null ? ink.accent : passed ? ink.good : ink.danger);

function paintTools(context, at, area, tools) {
  const labels = [];
  for (const tool of tools.filter(({ windows }) => windows.length > 0)) {
    const spans = tool.windows.map((ends) => ends.map((end) => at(end, 0)[0]));
    context.fillStyle = faded(toolInk(tool), 0.1);
    for (const [left, right] of spans) context.fillRect(left, area.y, right - left, area.height);
    paintLine(context, tool.sketch.map((place) => at(...place)), toolInk(tool), 1.5);
    const [left, right] = spans[Math.floor(spans.length / 2)];
    const text = `${tool.name}  ${tool.text}`;
    const box = LABEL_ROWS
      .map((row) => [(left + right) / 2, area.y + (row + 0.6) * (CHIP_HEIGHT + 3)])
      .map((place) => chipBox(context, text, place, area.x, area.x + area.width))
      .find((place) => !labels.some((other) => overlap(place, other.box, 2)));
    if (box) labels.push({ text, box, plate: toolInk(tool) });
  }
  for (const { text, box, plate } of labels) paintChip(context, text, box, ink.backdrop, plate);
}

export function createProfilePlot() {
  const plot = new Plot("profile");
  const [followAcross, followLevel] = [steadyAxis(), steadyAxis()];
  plot.setTitle("Profile");

  function update({ state, setup }) {
    const { profile } = state;
    if (!profile) return plot.blank(state.fresh ? "A pointer has no profile." : "No ranges");
    plot.setTitle(profile.title);
    if (profile.across.length === 0) return plot.blank("No points");
    const across = followAcross(extentOf(profile.across), 100 * profile.resolution);
    const [low, high] = followLevel(extentOf(profile.level), (setup.calibrated ? 20 : 200) * profile.resolution);
    const labelRoom = state.tools.length > 0 ? 0.4 * (high - low) : 0;
    const colourOf = pointColours(state, setup.palette);
    const yAxis = { ...profile.y_axis, shown: [low, high + labelRoom] };
    plot.draw({ ...profile.x_axis, shown: across }, yAxis, (context, at) => {
      profile.across.forEach((place, i) =>
        paintDot(context, at(place, profile.level[i]), 1.2, colourOf(state.view.laser, "ok", profile.range_m[i])));
      paintTools(context, at, plot.area, state.tools);
    });
  }
  return { root: plot.root, update };
}

export function createHistoryPlot() {
  const plot = new Plot("history");
  const followValue = steadyAxis();

  function update({ state: { line } }) {
    plot.setTitle(line ? line.title : "Line", line ? line.spread : "");
    const extent = line && extentOf(line.value);
    if (!extent) return plot.blank(line ? "No reading on this line" : "No ranges");
    const time = { unit: "s", per_value: 1, negative: "ago", shown: [Math.min(-2, Math.floor(line.time_s[0])), 0] };
    plot.draw(time, { ...line.y_axis, shown: followValue(extent, 20 * line.resolution) }, (context, at) => {
      const places = line.value.map((value, i) => (value === null ? null : at(line.time_s[i], value)));
      paintLine(context, places, ink.accent, 1.2);
      // A reading without a neighbour, such as a still picture's, makes no line.
      const isolated = places.filter((place, i) => place && !places[i - 1] && !places[i + 1]);
      for (const place of isolated) paintDot(context, place, 3, ink.accent);
    });
  }
  return { root: plot.root, update };
}
