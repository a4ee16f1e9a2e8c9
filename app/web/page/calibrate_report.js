// A calibration's messages and its report.

import { element, setText } from "./dom.js";

// The style sheet's class for each of the server's tones.
const TONE_CLASSES = { muted: "muted", prompt: "info", good: "good", warning: "warning", danger: "danger" };

function setTone(target, tone) {
  for (const [name, toneClass] of Object.entries(TONE_CLASSES)) target.classList.toggle(toneClass, name === tone);
}

/** An element that shows a message of the form `{text, tone}`, and is hidden if it has no text. */
export function createMessage(selector) {
  const root = element(selector);
  return {
    root,
    update({ text, tone }) {
      root.hidden = text === "";
      setText(root, text);
      setTone(root, tone);
    },
  };
}

function lineOf({ label, text, help, tone }) {
  const line = label ? element("p.pair", element("span", label), element("span", text)) : element("p", text);
  line.title = help;
  setTone(line, tone);
  return line;
}

function sectionOf({ title, detail, lines }) {
  return detail
    ? element("details", element("summary", title), ...lines.map(lineOf))
    : element("section", element("h3", title), ...lines.map(lineOf));
}

/** The report is built only when it changes, so that what the user has unfolded stays open. */
export function createReport() {
  const root = element("div.calibration-report");
  let shownText = null;
  return {
    root,
    show(sections) {
      const text = JSON.stringify(sections);
      if (text === shownText) return;
      shownText = text;
      root.hidden = sections.length === 0;
      root.replaceChildren(...sections.map(sectionOf));
    },
  };
}
