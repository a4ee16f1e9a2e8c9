// Connects the server to the page's parts. They all share one object, `page`, which holds the
// server's state and set-up, and the few choices that are this browser's own.

import { createActions } from "./actions.js";
import { byId } from "./dom.js";
import { createFocus } from "./focus.js";
import { followFrames } from "./frames.js";
import { createHeader } from "./header.js";
import { listenForKeys } from "./keys.js";
import { createMessages } from "./messages.js";
import { createPicture } from "./picture.js";
import { createReadings } from "./readings.js";
import { createTabs } from "./tabs.js";

/** Returns the state to show without a connection. It keeps names and choices, and no result. */
function blankState(problem, { view, recording, readouts, tools, belt, guard }) {
  const nulls = ["source", "frame", "overlay", "top_view", "profile", "line", "candidates", "focus", "calibration"];
  const noResult = { text: "—", sigma_text: "", verdict: "", passed: null, windows: [], sketch: [] };
  const noParts = { counts: null, latest: null, last_reject: null };
  return {
    ...Object.fromEntries(nulls.map((key) => [key, null])),
    fresh: false,
    problem,
    view,
    recording,
    guard: guard && "unknown",
    banners: guard ? [{ text: "Guard: no verdict", tone: "warning", help: problem.text }] : [],
    notices: [],
    lasers: [],
    readouts: readouts.map(({ name, unit }) => ({ name, unit, digits: "—", note: "" })),
    tools: tools.map(({ name, limits }) => ({ name, limits, ...noResult })),
    belt: belt && { title: "No verdict", note: `${problem.title}.`, fault: true, ...noParts },
  };
}

// The cookie has taken the token's place. In the address it would be copied, shared and stored.
history.replaceState(null, "", location.pathname + location.hash);

let redrawIsDue = false;
const page = {
  state: null,
  setup: null,
  pointerUse: "select", // What the pointer does on the picture: "select", "colour" or "region".
  editsAllLasers: false,

  act: (action, drag) => actions.act(action, drag),
  redraw() {
    if (!redrawIsDue) requestAnimationFrame(() => redrawIsDue && draw());
    redrawIsDue = true;
  },
  /** Choosing the present use again cancels it. */
  usePointerFor(use) {
    page.pointerUse = page.pointerUse === use ? "select" : use;
    page.redraw();
  },
  editAllLasers(all) {
    page.editsAllLasers = all;
    page.redraw();
  },
  /** Returns the field by which an action names the laser to edit. Without it, all are edited. */
  editedLaser() {
    const { lasers, laser } = page.setup;
    return lasers.length > 0 && !page.editsAllLasers ? { laser: lasers[laser] } : {};
  },
};

const messages = createMessages(page);
const actions = createActions((setup) => {
  page.setup = setup;
  page.redraw();
}, (text) => messages.tell(text, "warning"));
const tabs = createTabs(page);
const focus = createFocus();
const picture = createPicture(page, tabs.drawOverlay);
// The picture comes last, because the others decide how much room it has.
const parts = [createHeader(page), createReadings(page), messages, focus, tabs, picture];

function draw() {
  redrawIsDue = false;
  if (!page.state || !page.setup) return;
  messages.showProblem(page.state.problem);
  for (const part of parts) part.update(page);
}

function showFrame(frame) {
  page.state = frame.state;
  picture.take(frame);
  focus.take(frame);
  actions.noteSetupNumber(frame.setup_number);
  draw();
}

/** This draws at once, since a hidden page gets no animation frames and is seen again as it was. */
function showLoss(problem) {
  actions.noteSetupNumber(null);
  messages.showProblem(problem);
  if (page.state) page.state = blankState(problem, page.state);
  draw();
}

new ResizeObserver(page.redraw).observe(byId("picture"));
listenForKeys(page, picture);
followFrames(picture.wanted, showFrame, showLoss);
