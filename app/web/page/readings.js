// What stays in view in every tab: the large readouts, the lasers, and a belt's present verdict.

import { byId, element, keyedList, setText } from "./dom.js";
import { button, note, setPressed } from "./widgets.js";

const TONE_OF_VERDICT = { pass: "good", fail: "danger", "cut off": "warning" };

function toneOfBelt({ latest, fault }) {
  if (latest) return TONE_OF_VERDICT[latest.verdict];
  return fault ? "warning" : "";
}

function createReadout() {
  const [name, remark, digits, unit] = ["name", "remark", "digits", "unit"].map((part) => element(`span.${part}`));
  return {
    root: element("div.readout", name, remark, element("span.value", digits, unit)),
    update(readout) {
      setText(name, readout.name);
      setText(remark, readout.note);
      setText(digits, readout.digits);
      digits.classList.toggle("unknown", readout.digits === "—");
      setText(unit, readout.unit);
    },
  };
}

function createLaserButton(page, name, index) {
  const [swatch, summary] = [element("span.swatch"), element("span")];
  const root = button("", "Select this laser for the readouts, the plots and tuning.", () =>
    page.act({ action: "view", laser: name }));
  swatch.style.background = page.setup.palette.lasers[index];
  root.append(swatch, element("span.name", name), summary);
  return {
    root,
    update(_, { lasers, view }) {
      setPressed(root, index === view.laser);
      setText(summary, lasers[index] ? lasers[index].summary : "—");
    },
  };
}

export function createReadings(page) {
  const showReadouts = keyedList(byId("readouts"), (_, index) => index, createReadout);
  const showLasers = keyedList(byId("lasers"), (name, index) => `${index} ${name}`,
    (name, index) => createLaserButton(page, name, index));
  const [verdict, reason] = [element("h2"), note()];
  byId("belt-verdict").append(verdict, reason);

  return {
    update({ state, setup }) {
      const { belt } = state;
      showReadouts(state.readouts);
      showLasers(setup.lasers, state);
      byId("lasers").hidden = setup.lasers.length === 0;
      document.body.style.setProperty("--laser", setup.lasers.length > 1 ? setup.palette.lasers[state.view.laser] : "");
      byId("belt-verdict").hidden = !belt;
      byId("belt-verdict").className = belt ? toneOfBelt(belt) : "";
      setText(verdict, belt ? belt.title : "");
      setText(reason, belt ? belt.note : "");
    },
  };
}
