// Builds a row for each of the camera's controls, as its driver describes them.

import { element, keyedList } from "./dom.js";
import { scaleOf, slider } from "./slider.js";
import { button, menu, row, segmented, textField } from "./widgets.js";

const OFF_AND_ON = [{ name: "off", value: 0 }, { name: "on", value: 1 }];

/** Sends a typed number. Anything else is sent as it is, so that the server says what is wrong. */
const typedNumber = (text) => (text !== "" && Number.isFinite(Number(text)) ? Number(text) : text);

function scaleOfControl({ min, max, step, logarithmic }) {
  const scale = scaleOf(min, max, logarithmic ? 0 : step);
  return { ...scale, valueAt: (fraction) => Math.round(scale.valueAt(fraction)) };
}

/** Returns the control's widget, and a function that shows the control's value in it. */
function widgetOf({ kind, label, typed, ms_per_step: msPerStep }, send) {
  if (kind === "button") return [button("Trigger", "", () => send(1)), () => {}];
  if (kind === "boolean" || kind === "menu") {
    const choice = (kind === "menu" ? menu : segmented)(label, send);
    return [choice.root, ({ choices, value }) => choice.set(kind === "menu" ? choices : OFF_AND_ON, value)];
  }
  if (typed) {
    const field = textField(label, "", (text) => send(typedNumber(text)));
    return [field.root, ({ value }) => field.set(String(value))];
  }
  const bar = slider([label], ([value], drag) => send(value, drag));
  const captionOf = ([value]) => (msPerStep ? `${(value * msPerStep).toFixed(1)} ms` : String(value));
  return [bar.root, (control) => bar.set([control.value], scaleOfControl(control), captionOf)];
}

function createControlRow(control, page) {
  const { name, label, kind, min, max } = control;
  const send = (value, drag) => page.act({ action: "control", name, value }, drag);
  const [widget, show] = widgetOf(control, send);
  const help = `As an option: --control ${name}=VALUE. Undo does not change the camera's controls.`;
  const { root, details, disable } = row(label, help, widget);
  const exact = textField(`${label}, in the camera's steps`, `${min} to ${max}`, (text) => send(typedNumber(text)));
  if (kind === "integer") details.append(exact.root);
  root.dataset.control = name;
  return {
    root,
    update(now) {
      show(now);
      exact.set(String(now.value));
      disable(now.disabled);
    },
  };
}

/** Shows the controls for which `belongs(control)` holds. */
export function createControlRows(page, belongs) {
  const root = element("div.stack");
  const show = keyedList(root, ({ name, kind }) => `${name} ${kind}`, (control) => createControlRow(control, page));
  return {
    root,
    showSetup({ controls }) {
      show(controls.filter(belongs));
      root.hidden = root.children.length === 0;
    },
  };
}
