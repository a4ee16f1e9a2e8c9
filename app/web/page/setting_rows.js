// Builds a row for each setting that the server lists. The server also chooses the kind of widget,
// so a new setting needs no code here. Every edit is sent in the command line's text form.

import { element, keyedList } from "./dom.js";
import { bandColours, hueCaption, hueText, hueWindowOf } from "./hues.js";
import { scaleOf, slider } from "./slider.js";
import { button, row, segmented, setPressed, textField } from "./widgets.js";

const short = (value) => String(Number(value.toPrecision(4))).replace("-", "−");
const endsOf = (text) => text.split(":").map(Number);
const endNames = ({ label }) => [`${label}, from`, `${label}, to`];
const scaleOfSetting = ({ min, max, step }) => scaleOf(min, max, step);

// Each of these takes the setting, `send(value, drag)` and the page. It returns its elements, and a
// function that shows the setting as it is in a set-up.
const WIDGETS = {
  text(setting, send) {
    const field = textField(setting.label, setting.syntax, send);
    return [[field.root], ({ value }) => field.set(value)];
  },

  seconds(setting, send) {
    const field = textField(setting.label, "", (text) => send(text.replace(/\s*s$/, "")));
    return [[field.root], ({ value }) => field.set(`${value} s`)];
  },

  length(setting, send, page) {
    const withUnit = (text) => (Number.isNaN(Number(text)) ? text : text + page.setup.length.unit);
    const field = textField(setting.label, "off", (text) => send(text === "" ? "off" : withUnit(text)));
    return [[field.root], ({ value }, { length }) =>
      field.set(value === "off" ? "" : `${Number((value * length.per_value).toPrecision(6))} ${length.unit}`)];
  },

  words(setting, send) {
    const choice = segmented(setting.label, send);
    return [[choice.root], ({ choices, value, unit }) => {
      const other = { name: value + (unit === "deg" ? "°" : ""), value };
      choice.set(choices.some((each) => each.value === value) ? choices : [...choices, other], value);
    }];
  },

  number(setting, send) {
    const bar = slider([setting.label], ([value], drag) => send(value, drag));
    const captionOf = ([value]) => `${short(value)}${setting.syntax === "FACTOR" ? "×" : ""} ${setting.unit}`;
    return [[bar.root], ({ value }) => bar.set([Number(value)], scaleOfSetting(setting), captionOf)];
  },

  interval(setting, send) {
    const bar = slider(endNames(setting), (ends, drag) => send(ends.join(":"), drag));
    const captionOf = (ends) => `${ends.map(short).join(" – ")} ${setting.unit}`;
    return [[bar.root], ({ value }) => bar.set(endsOf(value), scaleOfSetting(setting), captionOf)];
  },

  lengths(setting, send) {
    const isAll = ([min, max]) => min === setting.min && max === setting.max;
    const bar = slider(endNames(setting), (ends, drag) => send(isAll(ends) ? "all" : ends.join(":"), drag));
    const captionOf = (ends, length) =>
      (isAll(ends) ? "all" : `${ends.map((end) => short(end * length.per_value)).join(" to ")} ${length.unit}`);
    return [[bar.root], ({ value }, { length }) => bar.set(
      value === "all" ? [setting.min, setting.max] : endsOf(value),
      scaleOfSetting(setting),
      (ends) => captionOf(ends, length))];
  },

  hue(setting, send) {
    const bar = slider(endNames(setting), (ends, drag) => send(hueText(ends), drag));
    const follow = button("Follow", "Use the default hue window around the laser's colour.", () => send("auto"));
    bar.root.classList.add("hues");
    follow.classList.add("beside");
    return [[element("div.buttons", bar.root, follow)], ({ value }, { gate }) => {
      const startDeg = gate.band_start_deg;
      bar.root.style.background = `linear-gradient(to right, ${bandColours(startDeg, 55, 30)})`;
      bar.set(hueWindowOf(gate), scaleOf(startDeg, startDeg + 360, 1), hueCaption);
      setPressed(follow, value === "auto");
    }];
  },

  lines(setting, send) {
    const kinds = segmented(setting.label, send);
    const field = textField("Scan lines", setting.syntax, send);
    return [[kinds.root, field.root], ({ choices, value }) => {
      const chosen = choices.find(({ name }) => name === value.split(":")[0]);
      kinds.set(choices, chosen && chosen.value);
      field.root.hidden = value === "auto";
      field.set(value);
    }];
  },

  region(setting, send, page) {
    const field = textField(setting.label, "all", (text) => send(text || "all"));
    const draw = button("Draw", "Drag out the region on the picture.", () => page.usePointerFor("region"));
    draw.classList.add("beside");
    return [[element("div.buttons", field.root, draw)], ({ value }) => {
      field.set(value === "all" ? "" : value);
      setPressed(draw, page.pointerUse === "region");
    }];
  },
};

/** A row's label unfolds its help, a field for the exact value, and the way back to a shared value. */
function createSettingRow(setting, page) {
  const { name, label, help, syntax, shared } = setting;
  const send = (value, drag) =>
    page.act({ action: "set", name, value, ...(drag ? { drag } : {}), ...(shared ? {} : page.editedLaser()) });
  const [elements, show] = (WIDGETS[setting.widget] || WIDGETS.text)(setting, send, page);
  const { root, details, disable } = row(label, `${help} As an option: --${name} ${syntax}`, ...elements);
  const exact = textField(`${label}, as on the command line`, syntax, send);
  const useShared = button("Use the shared value", "Remove this laser's own value.", () =>
    page.act({ action: "use_shared", name, laser: page.setup.lasers[page.setup.laser] }));
  details.append(exact.root, useShared);
  root.dataset.setting = name;
  return {
    root,
    update(now, setup) {
      show(now, setup);
      exact.set(now.value);
      disable(now.disabled);
      useShared.hidden = !now.own;
      root.classList.toggle("own", now.own);
    },
  };
}

/** Shows the settings for which `belongs(setting)` holds. */
export function createSettingRows(page, belongs) {
  const root = element("div.stack");
  const show = keyedList(root, (setting) => setting.name, (setting) => createSettingRow(setting, page));
  return { root, showSetup: (setup) => show(setup.settings.filter(belongs), setup) };
}
