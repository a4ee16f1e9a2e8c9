// The banners and the problem over the picture, the notices, and the status bar.

import { byId, element, keyedList, setText } from "./dom.js";
import { button } from "./widgets.js";

const OWN_NOTICE_MS = 8000;
const STATUS_PERIOD_MS = 400; // Figures that change faster cannot be read.
const PROMPTS = {
  colour: { text: "Press on the stripe", tone: "prompt", help: "Esc cancels. Enter takes the middle of the view." },
  region: { text: "Drag out the region to search", tone: "prompt", help: "Esc cancels." },
};

/** Returns a message that calls `onPress` with its item. */
function createMessage(classes, onPress) {
  let shown = null;
  const root = button("", "", () => onPress(shown));
  return {
    root,
    update(item) {
      shown = item;
      root.className = `${classes} ${item.tone || item.severity}`;
      root.title = item.help || "";
      setText(root, item.text);
    },
  };
}

function createFigure() {
  const root = element("span");
  return {
    root,
    update({ text, warns }) {
      setText(root, text);
      root.classList.toggle("warning", warns);
    },
  };
}

export function createMessages(page) {
  let ownNotice = null; // One that only this browser shows.
  let ownTimer = 0;
  let statusDue = 0;

  function tell(text, severity) {
    ownNotice = text ? { text, severity } : null;
    clearTimeout(ownTimer);
    if (text) ownTimer = setTimeout(() => tell(""), OWN_NOTICE_MS);
    page.redraw();
  }
  const dismiss = (notice) => (notice === ownNotice ? tell("") : page.act({ action: "dismiss", text: notice.text }));
  const showBanners = keyedList(byId("banners"), (_, index) => index,
    () => createMessage("chip", ({ help }) => tell(help, "info")));
  const showNotices = keyedList(byId("notices"), ({ text }) => text, () => createMessage("", dismiss));
  const showFigures = keyedList(byId("status-figures"), (_, index) => index, createFigure);

  function showStatus({ source, fresh }) {
    if (fresh && performance.now() < statusDue) return;
    statusDue = fresh ? performance.now() + STATUS_PERIOD_MS : 0;
    setText(byId("source-name"), source ? source.name : "");
    setText(byId("status-source"), source ? source.text : "");
    showFigures(source ? source.figures : [{ text: "not connected", warns: true }]);
  }

  return {
    tell,
    showProblem(problem) {
      document.body.classList.toggle("stale", problem !== null);
      byId("problem").hidden = problem === null;
      setText(byId("problem-title"), problem ? problem.title : "");
      setText(byId("problem-text"), problem ? problem.text : "");
    },
    update({ state }) {
      showBanners([...state.banners, PROMPTS[page.pointerUse]].filter(Boolean));
      showNotices([...state.notices, ownNotice].filter(Boolean));
      showStatus(state);
    },
  };
}
