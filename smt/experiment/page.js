"use strict";
// Users' text reaches a page only as text nodes.

const COLOURS = 6;
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Write `text` with runs of it marked. A run is {start, end, classes, phrase}, counted in code points. */
function paint(box, text, runs) {
  const letters = [...text];
  const bounds = [...new Set([0, letters.length, ...runs.flatMap((run) => [run.start, run.end])])];
  bounds.sort((a, b) => a - b);
  box.replaceChildren();
  bounds.slice(1).forEach((end, place) => {
    const span = element("span", {}, letters.slice(bounds[place], end).join(""));
    for (const run of runs.filter((run) => run.start <= bounds[place] && end <= run.end)) {
      span.classList.add(...run.classes);
      if ("phrase" in run) span.dataset.phrase = run.phrase;
    }
    box.append(span);
  });
}

/** The runs of one side (0 or 1) of links like those of phrase_links.py. A pair's two runs have one colour. */
function phraseRuns(links, side) {
  return links.map((link, phrase) => ({
    start: link[2 * side],
    end: link[2 * side + 1],
    classes: ["phrase", `c${phrase % COLOURS}`, link[4]],
    phrase,
  }));
}

/** Pointing at a phrase lights it up in each box of its card that has the class "linked". */
document.addEventListener("mouseover", ({ target }) => {
  document.querySelectorAll(".lit").forEach((span) => span.classList.remove("lit"));
  if (!target.matches(".linked [data-phrase]")) return;
  const pair = target.closest(".card").querySelectorAll(`.linked [data-phrase="${target.dataset.phrase}"]`);
  pair.forEach((span) => span.classList.add("lit"));
});

/** Show a translation's phrases in `box`. While it is pointed at or has the focus, `sourceBox` shows their sources. */
function linkPhrases(sourceBox, source, box, translation, otherRuns = []) {
  paint(box, translation.text, [...phraseRuns(translation.links, 1), ...otherRuns]);
  const follow = () => {
    sourceBox.closest(".card").querySelectorAll(".linked").forEach((other) => other.classList.remove("linked"));
    [sourceBox, box].forEach((side) => side.classList.add("linked"));
    paint(sourceBox, source, phraseRuns(translation.links, 0));
  };
  box.tabIndex = 0;
  box.addEventListener("pointerover", () => box.matches(".linked") || follow());
  box.addEventListener("focus", follow);
  return follow;
}

/** A box for text in the "source" or the "target" language, whose direction the page's <main> states. */
function textBox(side, text = "") {
  const { dataset } = document.querySelector("main");
  return element("p", { className: `text ${side}`, lang: dataset[`${side}Lang`], dir: dataset[`${side}Dir`] }, text);
}
