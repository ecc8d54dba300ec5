// Elements. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A name that may break after its underscores and dots, before it breaks within a word.
export const breakable = (name) => element("bdi", {}, name.split(/(?<=[_.\/])/).flatMap((part, place) => [place > 0 && element("wbr", {}), part]));
// Figures that each stay on one line if they can.
export const dotted = (texts) => texts.flatMap((text, place) => [place > 0 && " · ", element("span", { className: "whole" }, text)]).filter(Boolean);
export const heading = (text) => element("h2", {}, text);
export const paragraph = (text) => element("p", { className: "muted" }, text);
export const button = (text, onclick) => element("button", { type: "button", onclick }, text);

// Replaces a part of the page. The keyboard stays on the control with the same key, or else in that part.
export function refill(part, children) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.replaceChildren(...children.filter(Boolean));
  if (!focused) return;
  const same = [...part.querySelectorAll("button")].find(({ key }) => key && key === focused.key);
  (same ?? part).focus({ preventScroll: true });
}
