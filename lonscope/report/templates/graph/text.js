// Numbers, names and elements. Text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function number(value, digits = 8) {
  const size = Math.abs(value);
  const notation = size >= 1e9 || (size > 0 && size < 1e-5) ? "scientific" : "standard";
  return (value + 0).toLocaleString("en", { maximumSignificantDigits: digits, notation }).replaceAll("-", "−");
}

const signed = (change) => (change > 0 ? "+" : "") + number(change, 6);
const counted = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;
const countedOptima = (amount) => counted(amount, "optimum", "optima");
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
// Ends with "and 3 more" where there are many names.
function listed(names, most = Infinity) {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join();
}

// Replaces a part of the page. The keyboard stays on the control with the same key, or else in that part.
function refill(part, children) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.replaceChildren(...children.filter(Boolean));
  if (!focused) return;
  const same = [...part.querySelectorAll("button, input")].find(({ key }) => key && key === focused.key);
  (same ?? part).focus({ preventScroll: true });
}

const font = (size) => `${size}px ${getComputedStyle(document.body).fontFamily}`;
