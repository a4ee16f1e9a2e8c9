// The Calibrate tab's fields, as the server describes them.

import { element, keyedList, withAttributes } from "./dom.js";
import { row, segmented, textField } from "./widgets.js";

const MOST_CHARACTERS = 64; // The server refuses a longer text.

/** `onEnter()` is called when Enter is pressed in a text field. */
export function createFields(act, onEnter) {
  const root = element("div.stack");
  // What was typed is kept until the server's state has it. Otherwise a frame that was already on
  // its way would put the old text back, and Start would take that.
  const typed = new Map();

  const send = (key, value) => act({ action: "calibration.set", fields: { [key]: value } });
  const textOf = ({ key, value }) => (typed.has(key) ? typed.get(key) : value);

  function createChoice({ key, label }) {
    const choice = segmented(label || "Method", (value) => send(key, value));
    return {
      root: choice.root,
      update: ({ choices, value }) => choice.set(choices.map((name) => ({ name, value: name })), value),
    };
  }

  function createText({ key, label }) {
    const input = textField(label, "", () => send(key, input.root.value));
    withAttributes(input.root, { name: key, maxlength: MOST_CHARACTERS });
    input.root.addEventListener("input", () => typed.set(key, input.root.value));
    input.root.addEventListener("keyup", (event) => event.key === "Enter" && onEnter());
    return {
      root: input.root,
      update(field) {
        if (typed.get(key) === field.value) typed.delete(key);
        input.root.placeholder = field.placeholder;
        input.set(textOf(field));
      },
    };
  }

  const showRows = keyedList(root, ({ key, label }) => `${key} ${label}`, (field) => {
    const widget = field.choices.length > 0 ? createChoice(field) : createText(field);
    return { root: field.label ? row(field.label, field.help, widget.root).root : widget.root, update: widget.update };
  });

  return {
    root,
    show(fields) {
      root.hidden = fields.length === 0;
      for (const key of typed.keys()) {
        if (!fields.some((field) => field.key === key)) typed.delete(key);
      }
      showRows(fields);
    },
    /** Returns the text that each text field shows, by its key. */
    texts() {
      const inputs = [...root.querySelectorAll("input")];
      return Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
    },
    /**
     * Leaves the field that has the focus, which sends its text. Pressing a button does not do that in
     * Safari, and a text that was sent after the button's action would be taken for the next capture's.
     */
    finishTyping() {
      for (const input of root.querySelectorAll("input")) input.blur();
    },
    /** Lets the fields show the server's texts again. */
    forgetTyping: () => typed.clear(),
  };
}
