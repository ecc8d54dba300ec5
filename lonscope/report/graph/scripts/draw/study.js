// The study that the page was made of.

import { byId } from "draw/dom.js";
import { answerOf } from "logic/answer.js";
import { networkOf } from "logic/network.js";

const read = (id) => JSON.parse(byId(id).textContent);

export const study = read("study");
export const visOptions = read("options");
export const lon = networkOf(study, read("optima"), read("escapes"));
export const answer = study.answer && answerOf(study.answer, lon.optima, study.isPriced);
export const { features, palette } = study;
// What an optimum is made of.
export const noun = study.isOfConfigurations ? "value" : "feature";
export const isEmbedded = window.self !== window.top;
export const namesOf = (columns) => columns.map((column) => features[column]);
