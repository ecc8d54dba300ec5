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
const font = (size) => `${size}px ${getComputedStyle(document.body).fontFamily}`;
