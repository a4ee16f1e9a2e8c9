// The measuring tools' results, on the present profile or on a belt's parts.

import { element, keyedList, setText } from "./dom.js";
import { note } from "./widgets.js";

const COUNTS = [
  { key: "parts", label: "parts", selector: "div" },
  { key: "passed", label: "pass", selector: "div.good" },
  { key: "failed", label: "fail", selector: "div.danger" },
  { key: "cut_off", label: "cut off", selector: "div.warning" },
];

function createResult() {
  const [name, value, limits, verdict] = [element("span"), element("strong"), element("small"), element("small")];
  const root = element("div.result", name, value, limits, verdict);
  return {
    root,
    update(tool) {
      root.classList.toggle("good", tool.passed === true);
      root.classList.toggle("danger", tool.passed === false);
      setText(name, tool.name);
      setText(value, tool.text);
      setText(limits, tool.limits);
      setText(verdict, [tool.sigma_text, tool.verdict].filter(Boolean).join(" · "));
    },
  };
}

function createResultList() {
  const root = element("div.results");
  return { root, show: keyedList(root, (_, index) => index, createResult) };
}

export function createToolResults() {
  const list = createResultList();
  const hint = note("No tool measures the profile. Give tools in the rig file, or with measure --tool. " +
    "To inspect parts on a belt, run measure --parts.");
  const root = element("div.stack", list.root, hint);
  return {
    root,
    update({ state }) {
      root.hidden = state.belt !== null;
      hint.hidden = !state.fresh || state.tools.length > 0;
      list.show(state.tools);
    },
  };
}

function createPart(title) {
  const [heading, reason, list] = [element("h2.heading"), note(), createResultList()];
  const root = element("div.stack", heading, reason, list.root);
  return {
    root,
    show(part) {
      root.hidden = !part;
      setText(heading, part ? `${title}: ${part.name.toLowerCase()}, ${part.verdict}` : "");
      setText(reason, part ? part.reason : "");
      list.show(part ? part.tools : []);
    },
  };
}

export function createBeltResults() {
  const counts = COUNTS.map(({ key, label, selector }) => {
    const digits = element("strong");
    return { key, digits, root: element(selector, digits, note(label)) };
  });
  const tally = element("div.counts", ...counts.map((count) => count.root));
  const [latest, reject] = [createPart("Latest"), createPart("Last reject")];
  const root = element("div.stack", tally, latest.root, reject.root);
  return {
    root,
    update({ state: { belt } }) {
      root.hidden = !belt;
      for (const { key, digits } of counts) setText(digits, belt && belt.counts ? String(belt.counts[key]) : "—");
      latest.show(belt && belt.latest);
      const isLatest = belt && belt.latest && belt.last_reject && belt.latest.number === belt.last_reject.number;
      reject.show(belt && !isLatest ? belt.last_reject : null);
    },
  };
}
