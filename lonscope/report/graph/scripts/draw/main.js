// The start of the page, and what is drawn again after each change.

import { followAddress } from "draw/address.js";
import { showBoard } from "draw/board.js";
import { showControls, startControls } from "draw/controls.js";
import { byId, element } from "draw/dom.js";
import { flat } from "draw/flat.js";
import { showLegend } from "draw/legend.js";
import { showOutcome } from "draw/outcome.js";
import { showPanel } from "draw/panel.js";
import { measures } from "draw/phrases.js";
import { showQuestion, startQuestion } from "draw/question.js";
import { bringIntoView, layOut, renderer, stage } from "draw/stage.js";
import { isOnBoard, onChange, searched, select, state } from "draw/state.js";
import { answer, isEmbedded, namesOf } from "draw/study.js";
import { adviserOf } from "logic/questions.js";
import { listed } from "logic/words.js";

const adviser = answer && adviserOf(answer);
let reply;

// On a phone the panel covers the foot of the window, so what it tells of must stand above it.
function scrollToSelection() {
  byId("panel").scrollTop = 0;
  const isCovering = getComputedStyle(byId("panel")).position === "fixed";
  const box = byId("board").querySelector("[aria-current]") ?? (isCovering && (searched ? byId("controls") : !isOnBoard() && stage));
  for (const part of [isCovering && frameElement, box]) if (part) part.scrollIntoView({ block: "nearest" });
}

onChange((changes) => {
  document.body.classList.toggle("on-board", isOnBoard());
  document.body.dataset.view = state.view;
  showControls();
  if (answer && changes.question) showOutcome(state.question, (reply = adviser.reply(state.question)), changes.unknown ?? []);
  if (state.view === "subsets") showQuestion(reply.subset?.columns ?? []);
  showBoard();
  // The legend takes its room first, and the stage has what is left.
  showLegend();
  showPanel();
  if (changes.scene) layOut();
  else if (!isOnBoard()) renderer().paint();
  if ("floor" in changes && !changes.selection && renderer() === flat) flat.fit();
  if (changes.question) byId("board").scrollTop = 0;
  if (changes.selection) {
    bringIntoView();
    scrollToSelection();
  }
});

document.body.classList.toggle("embedded", isEmbedded);
document.addEventListener("keydown", ({ key }) => key === "Escape" && select({}));
byId("skip").onclick = () => (isOnBoard() ? byId("board") : stage).focus();
if (answer) {
  const { recommended } = answer;
  byId("recommended").append(element("b", {}, "Recommended: "), `${listed(namesOf(recommended.columns))} (${measures(recommended).join(", ")})`);
  startQuestion();
  setTimeout(adviser.prepare, 100);
}
followAddress(startControls());
