// The tabs. Each is a list of parts, and a part is `{root, update(page), showSetup(setup)}`, in
// which either function may be missing. Only the open tab is kept up to date.

import { createCalibrateTab } from "./calibrate.js";
import { createColourPlot } from "./colour_plot.js";
import { createControlRows } from "./control_rows.js";
import { byId, element, withAttributes } from "./dom.js";
import { createHistoryPlot, createProfilePlot } from "./profile_plots.js";
import { createReadingOptions } from "./reading_options.js";
import { createBeltResults, createToolResults } from "./results.js";
import { createSettingRows } from "./setting_rows.js";
import { createTopView } from "./top_view.js";
import { createAutoExposure, createBackground, createEditScope, createTuningCommands } from "./tuning.js";
import { button, note } from "./widgets.js";

// With this much room, a tab's plots go below the picture. layout.css has the same condition.
const hasRoomBelowPicture = matchMedia("(min-width: 900px) and (min-height: 560px)");

function plotsOf(...parts) {
  const root = element("div.stack.plots", ...parts.map((part) => part.root));
  const home = element("div", root);
  return { root: home, plots: root, update: (page) => parts.forEach((part) => part.update(page)) };
}

function createCalibration(page) {
  const root = element("div.stack");
  const { update, drawOverlay } = createCalibrateTab(root, (action) => page.act(action));
  return { root, drawOverlay, update: ({ state }) => update(state) };
}

function createCameraNote() {
  const root = note("This source has no controls. Only a camera and the simulator have them.");
  return { root, showSetup: ({ controls }) => (root.hidden = controls.length > 0) };
}

function tabsOf(page) {
  // The Ranges tab sets the guard of all lasers at once, so that it covers every one of them.
  const allLasers = Object.create(page, { editedLaser: { value: () => ({}) } });
  const controls = createControlRows(page, () => true);
  controls.root.classList.add("wide-labels");
  return [
    ["Ranges", "ranges", [
      createTopView(),
      plotsOf(createProfilePlot(), createHistoryPlot()),
      createSettingRows(allLasers, ({ name }) => name === "guard"),
      createReadingOptions(page),
    ]],
    ["Tune", "tune", [
      createTuningCommands(page),
      createEditScope(page),
      createControlRows(page, (control) => control.sets_exposure),
      createAutoExposure(page),
      plotsOf(createColourPlot(page), createProfilePlot()),
      createSettingRows(page, () => true),
      createBackground(page),
    ]],
    ["Camera", "source", [controls, createCameraNote()]],
    ["Calibrate", "calibrate", [createCalibration(page)]],
    ["Measure", "measure", [
      createBeltResults(),
      createToolResults(),
      plotsOf(createProfilePlot()),
      createReadingOptions(page),
    ]],
  ];
}

export function createTabs(page) {
  let open = null;
  let shownFor = null; // The set-up and the choices that the open tab's widgets show.
  let claimDue = 0;

  const tabs = tabsOf(page).map(([label, name, parts]) => {
    const panel = withAttributes(element("div.stack", ...parts.map((part) => part.root)),
      { id: `${name}-panel`, role: "tabpanel", "aria-label": label });
    const tab = { name, parts, panel, button: button(label, "", () => choose(tab)) };
    withAttributes(tab.button, { id: `${name}-tab`, role: "tab", "aria-controls": panel.id });
    return tab;
  });

  function arrange() {
    for (const tab of tabs) {
      tab.panel.hidden = tab !== open;
      withAttributes(tab.button, { "aria-selected": tab === open, tabindex: tab === open ? 0 : -1 });
      for (const { root, plots } of tab.parts.filter((part) => part.plots)) {
        root.hidden = hasRoomBelowPicture.matches;
        (root.hidden && tab === open ? byId("lower") : root).append(plots);
      }
    }
    shownFor = null;
    page.redraw();
  }

  function choose(tab) {
    if (tab !== open) page.act({ action: "view", tab: tab.name });
    open = tab;
    byId("panel").scrollTop = 0;
    history.replaceState(null, "", `${location.pathname}#${tab.name}`);
    page.usePointerFor("select");
    arrange();
  }

  byId("tabs").addEventListener("keydown", (event) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    if (!step) return;
    choose(tabs[(tabs.indexOf(open) + step) % tabs.length]);
    open.button.focus();
  });
  hasRoomBelowPicture.addEventListener("change", arrange);

  /** The server finds the colour plot's candidates only while its tab is "tune". */
  function claimCandidates({ fresh, view }) {
    const CLAIM_PERIOD_MS = 1000;
    if (open.name !== "tune" || !fresh || view.tab === "tune" || performance.now() < claimDue) return;
    claimDue = performance.now() + CLAIM_PERIOD_MS;
    page.act({ action: "view", tab: "tune" });
  }

  return {
    update({ state, setup, pointerUse, editsAllLasers }) {
      if (!open) {
        byId("tabs").append(...tabs.map((tab) => tab.button));
        byId("panel").append(...tabs.map((tab) => tab.panel));
        const first = location.hash.slice(1) || (state.belt || state.tools.length > 0 ? "measure" : "ranges");
        choose(tabs.find(({ name }) => name === first) || tabs[0]);
      }
      const now = [setup, pointerUse, editsAllLasers];
      const widgetsAreOld = !shownFor || now.some((each, i) => each !== shownFor[i]);
      shownFor = now;
      for (const part of open.parts) {
        if (part.showSetup && widgetsAreOld) part.showSetup(setup);
      }
      for (const part of open.parts) {
        if (part.update) part.update(page);
      }
      claimCandidates(state);
    },
    drawOverlay(...parameters) {
      for (const part of open.parts) {
        if (part.drawOverlay) part.drawOverlay(...parameters);
      }
    },
  };
}
