// Numbers and lists as text.

export function number(value, digits = 8) {
  const size = Math.abs(value);
  const notation = size >= 1e9 || (size > 0 && size < 1e-5) ? "scientific" : "standard";
  return (value + 0).toLocaleString("en", { maximumSignificantDigits: digits, notation }).replaceAll("-", "−");
}

// With the decimals that give the number ``beside`` it so many digits.
export function fixed(value, beside, digits, signDisplay = "negative") {
  const decimals = Math.min(20, Math.max(0, digits - Math.ceil(Math.log10(Math.abs(beside) || 1))));
  return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay }).replace("-", "−");
}

export const signed = (change) => (change > 0 ? "+" : "") + number(change, 6);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;
export const countedOptima = (amount) => counted(amount, "optimum", "optima");
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// Ends with "and 3 more" where there are many names.
export function listed(names, most = Infinity) {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join();
}
