// Builds and updates elements. Text is only ever set as text, so a name from a rig or a camera
// cannot become markup.

/** Makes an element. `selector` is a tag with classes, as in "p.note". */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

export function withAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
  return target;
}

export const byId = (id) => document.getElementById(id);

/** Leaves an unchanged text alone, so that it is neither laid out nor read aloud again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Returns a function that shows a list of items in `container`. An item keeps its element, and so
 * the focus, for as long as `keyOf` gives the same key. `create(item)` returns `{root, update}`.
 */
export function keyedList(container, keyOf, create) {
  let views = new Map();
  return (items, ...context) => {
    const kept = new Map();
    items.forEach((item, index) => {
      const key = keyOf(item, index);
      const view = views.get(key) || create(item, index);
      kept.set(key, view);
      view.update(item, ...context);
    });
    for (const [key, view] of views) {
      if (!kept.has(key)) view.root.remove();
    }
    [...kept.values()].forEach(({ root }, index) => {
      const present = container.children[index] || null;
      if (present !== root) container.insertBefore(root, present);
    });
    views = kept;
  };
}

export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
