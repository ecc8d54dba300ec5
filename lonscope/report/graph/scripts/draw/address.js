// Keeps what the reader has chosen in the address: the page's own, or that of the report around it.

import { DEFAULTS, change, onChange, state } from "draw/state.js";
import { answer, features, isEmbedded, lon } from "draw/study.js";
import { fromAddress, toAddress } from "logic/address.js";
import { NO_QUESTION } from "logic/questions.js";

// Browsers refuse a page that changes its address more often.
const MOST_A_SECOND = 10;

// A notebook's address is not ours to change.
const owner = frameElement?.id === "graph" ? parent : location.protocol !== "about:" && window;
let [written, recent, pending] = ["", [], undefined];

function write() {
  const { feature, node } = state.selection;
  const text = toAddress({ ...state, feature, optimum: node?.isPlateau ? undefined : node?.id }, DEFAULTS, features);
  clearTimeout(pending);
  recent = recent.filter((time) => time > Date.now() - 1000);
  if (text === written) return;
  if (recent.length === MOST_A_SECOND) {
    pending = setTimeout(write, 1000 / MOST_A_SECOND);
    return;
  }
  recent.push(Date.now());
  written = text;
  owner.history.replaceState(null, "", `${owner.location.href.split("#")[0]}${text && "#"}${text}`);
}

// ``choices`` has the values that each control allows.
export function followAddress(choices) {
  function read(hash) {
    const { feature, optimum, question, ...chosen } = fromAddress(hash.slice(1), DEFAULTS, { ...choices, kept: answer?.kept ?? [] }, features);
    const node = lon.optima[optimum];
    const selection = answer && feature !== undefined ? { feature } : { node };
    change({ ...chosen, selection, question: answer ? question : NO_QUESTION, opened: node ? [lon.plateaus[node.plateau]] : [] });
    if (hash && isEmbedded) frameElement?.scrollIntoView();
  }

  // An address without a value leads to a section of the report.
  const hash = () => (owner && owner.location.hash.includes("=") ? owner.location.hash : "");
  read(hash());
  if (!owner) return;
  written = hash().slice(1);
  onChange(write);
  owner.addEventListener("hashchange", () => (hash() || !isEmbedded ? read(hash()) : (written = "")));
}
