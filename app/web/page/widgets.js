// The plain widgets. One that shows a value is an object with its `root` element and a `set()`.

import { element, keyedList, setText, withAttributes } from "./dom.js";

export function button(text, help, onClick) {
  const made = withAttributes(element("button", text), { type: "button", title: help });
  made.addEventListener("click", onClick);
  return made;
}

export const setPressed = (target, pressed) => target.setAttribute("aria-pressed", pressed);
export const isPressed = (target) => target.getAttribute("aria-pressed") === "true";
export const heading = (text) => element("h2.heading", text);
export const note = (text = "") => element("p.note", text);

/** A choice among a few. `set()` takes the choices as `{name, value}`, and the chosen one's value. */
export function segmented(label, onChoose) {
  const root = withAttributes(element("div.segmented"), { role: "group", "aria-label": label });
  const show = keyedList(root, (choice) => `${choice.name}=${choice.value}`, ({ name, value }) => {
    const made = button(name, "", () => isPressed(made) || onChoose(value));
    return { root: made, update: (_, chosen) => setPressed(made, value === chosen) };
  });
  return { root, set: show };
}

/** A choice among many, with the same `set()` as segmented(). The values are numbers. */
export function menu(label, onChoose) {
  const root = withAttributes(element("select"), { "aria-label": label });
  root.addEventListener("change", () => onChoose(Number(root.value)));
  const show = keyedList(root, (choice) => choice.value, ({ value }) => {
    const option = withAttributes(element("option"), { value });
    return { root: option, update: ({ name }) => setText(option, name) };
  });
  return {
    root,
    set(choices, chosen) {
      show(choices);
      root.value = chosen;
    },
  };
}

/** A field whose text is handed over on Enter or on leaving it. Esc discards what was typed. */
export function textField(label, placeholder, onEnter) {
  const root = withAttributes(element("input"), {
    "aria-label": label,
    placeholder,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "done",
  });
  let known = "";
  let typing = false;
  root.addEventListener("input", () => (typing = true));
  root.addEventListener("change", () => {
    typing = false;
    onEnter(root.value.trim());
  });
  root.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    typing = false;
    root.value = known;
  });
  root.addEventListener("blur", () => (typing = false));
  return {
    root,
    set(text) {
      known = text;
      if (!typing && root.value !== text) root.value = text;
    },
  };
}

/**
 * A label with its widgets. Pressing the label unfolds `details`, which starts with the help, since
 * a touch screen has no tooltips. `disable()` takes the reason, or an empty text to enable the row.
 */
export function row(text, help, ...widgets) {
  const label = withAttributes(element("span.label", text), {
    role: "button",
    tabindex: 0,
    title: help,
    "aria-expanded": false,
  });
  const reason = note();
  const details = element("div.details.stack", note(help), reason);
  details.hidden = true;
  const root = withAttributes(element("fieldset.row", label, ...widgets, details), { "aria-label": text });
  const unfold = () => {
    details.hidden = !details.hidden;
    label.setAttribute("aria-expanded", !details.hidden);
  };
  label.addEventListener("click", unfold);
  label.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    unfold();
  });
  return {
    root,
    details,
    disable(why) {
      root.disabled = why !== "";
      root.title = why;
      setText(reason, why);
    },
  };
}
