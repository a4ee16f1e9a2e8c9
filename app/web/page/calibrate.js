// The Calibrate tab. The server holds the whole calibration and its wording, so a page that is
// reloaded, or a second browser, finds it where it was.

import { createFields } from "./calibrate_fields.js";
import { createNeeds, createViews, paintBoard } from "./calibrate_progress.js";
import { createMessage, createReport } from "./calibrate_report.js";
import { element, keyedList, setText, withAttributes } from "./dom.js";
import { button, heading, note } from "./widgets.js";

// A longer hint gets smaller letters, so that it does not move the buttons below it.
const LONG_HINT_CHARACTERS = 75;
const CAPTURE_BUZZ_MS = 60;

function createButtons(press) {
  const root = element("div.buttons.calibration-buttons");
  const show = keyedList(root, ({ action }) => action, ({ action }) => {
    const made = button("", "", () => press(action));
    made.dataset.action = action;
    return {
      root: made,
      update({ label, help, primary, enabled, fills_row: fillsRow }) {
        setText(made, label);
        Object.assign(made, { title: help, disabled: !enabled });
        made.classList.toggle("primary", primary);
        made.classList.toggle("whole-row", fillsRow);
      },
    };
  });
  return { root, show };
}

/** The comparison of the range in the middle of the picture with a known distance. */
function createCheck(act) {
  const fields = createFields(act, () => {});
  const outcomes = element("div.stack");
  const showOutcomes = keyedList(outcomes, (_, index) => index, () => createMessage("p.callout"));
  const root = element("div.stack.calibration-check", heading("Check"), fields.root, outcomes);
  return {
    root,
    show(check) {
      root.hidden = !check;
      fields.show(check ? [check.field] : []);
      showOutcomes(check ? check.outcomes : []);
    },
  };
}

/** Tells a user who is looking at the board, and not at the phone, that a view was captured. */
function buzz() {
  if (navigator.vibrate && navigator.userActivation && navigator.userActivation.hasBeenActive) {
    navigator.vibrate(CAPTURE_BUZZ_MS);
  }
}

/** `act(action)` sends an action, and resolves to whether it was carried out. */
export function createCalibrateTab(container, act) {
  let shown = null;

  const fields = createFields(act, () => shown && shown.stage === "capturing" && press("calibration.capture"));
  const buttons = createButtons(press);
  const title = element("h2.calibration-title");
  const hint = createMessage("p.calibration-hint");
  const problem = createMessage("p.callout");
  const saving = createMessage("p.callout");
  const [task, remark] = [note(), note()];
  const needs = createNeeds();
  const views = createViews((view) => act({ action: "calibration.remove", view }));
  const check = createCheck(act);
  const report = createReport();
  const offline = note("Without a connection, the calibration cannot be shown. It is kept while rangeline runs.");
  withAttributes(hint.root, { role: "status" });
  withAttributes(problem.root, { role: "alert" });
  const root = element("div.stack.calibration", title, hint.root, needs.root, fields.root, problem.root, saving.root,
    buttons.root, task, remark, views.root, check.root, report.root);
  container.append(root, offline);

  /** Start and Capture carry the fields' texts, so that they act on just what the user sees. */
  async function press(action) {
    if (action !== "calibration.start" && action !== "calibration.capture") return act({ action });
    fields.finishTyping();
    const done = await act({ action, fields: fields.texts() });
    if (done) fields.forgetTyping();
    return done;
  }

  function update({ calibration }) {
    root.hidden = !calibration;
    offline.hidden = !root.hidden;
    if (!calibration) return;
    if (shown && shown.stage !== calibration.stage) {
      root.scrollIntoView({ block: "start" });
    } else if (shown && calibration.views.length > shown.views.length) {
      buzz();
    }
    shown = calibration;
    root.dataset.stage = calibration.stage;
    title.hidden = !calibration.heading;
    setText(title, calibration.heading);
    hint.update(calibration.hint);
    hint.root.classList.toggle("long", calibration.hint.text.length > LONG_HINT_CHARACTERS);
    needs.show(calibration.needs);
    fields.show(calibration.fields);
    problem.update({ text: calibration.problem, tone: "danger" });
    saving.update(calibration.saving);
    buttons.show(calibration.buttons);
    setText(task, calibration.task);
    setText(remark, calibration.note);
    views.show(calibration.views, calibration.frame_px);
    check.show(calibration.check);
    report.show(calibration.report ? calibration.report.sections : []);
  }

  function drawOverlay(context, toCanvas, { calibration }) {
    if (calibration && calibration.board && calibration.frame_px) paintBoard(context, toCanvas, calibration);
  }

  return { update, drawOverlay };
}
