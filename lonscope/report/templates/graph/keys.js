// The keyboard's way to the marks of the stage, best first.

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity };

stage.addEventListener("keydown", (event) => {
  const { node } = state.selection;
  if (event.key === "Enter") togglePlateau(node);
  if (!(event.key in STEPS) || !scene.nodes.length) return;
  event.preventDefault();
  const ranked = [...scene.nodes].reverse();
  select({ node: ranked[Math.max(0, Math.min(ranked.length - 1, ranked.indexOf(node) + STEPS[event.key]))] });
});

// vis-network makes its frame a second stop of the Tab key, at which nothing can be done.
byId("flat").firstChild.removeAttribute("tabindex");
document.addEventListener("keydown", ({ key }) => key === "Escape" && select({}));
