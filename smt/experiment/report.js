
const PAGE = 25;
const { systems, tests } = JSON.parse(byId("data").textContent);
let chosen = [];

/** Searching ignores case, accents, vowel marks, the hamza's seat and tatweel. */
const fold = (text) => text.normalize("NFKD").replace(/[\p{M}\p{Cf}\u0640]/gu, "").replace(/\s+/g, " ").toLowerCase();

const FILTERS = {
  all: () => true,
  differing: ({ translations }) => translations.some(({ text }) => text !== translations[0].text),
  unknown: ({ translations }) => translations.some(({ links }) => links.some((link) => link[4] === "unknown")),
};

function card({ line, source, reference, translations }) {
  const sourceBox = textBox("source");
  const boxes = translations.map(() => textBox("target"));
  const version = (box, ...title) => element("div", { dir: box.dir }, element("p", { className: "note" }, ...title), box);
  const columns = boxes.map((box, place) => {
    const name = element("bdi", { className: `system c${place % COLOURS}` }, `${systems[place]} ${translations[place].agreement}%`);
    return version(box, name);
  });
  const versions = element("div", { className: "versions" }, version(textBox("target", reference), "reference"), ...columns);
  const made = element("div", { className: "card" }, element("p", { className: "note" }, `line ${line}`), sourceBox, versions);
  const links = translations.map((translation, place) => {
    const differences = translation[byId("compared").value] ?? [];
    const runs = differences.map(([start, end]) => ({ start, end, classes: ["differs"] }));
    return linkPhrases(sourceBox, source, boxes[place], translation, runs);
  });
  links.at(-1)();
  return made;
}

function showMore() {
  const shown = byId("sentences").childElementCount;
  byId("sentences").append(...chosen.slice(shown, shown + PAGE).map(card));
  byId("more").hidden = shown + PAGE >= chosen.length;
}

function choose() {
  const { sentences } = tests[byId("test").value];
  const query = fold(byId("search").value).trim();
  const holdsQuery = (sentence) => {
    const texts = [sentence.source, sentence.reference, ...sentence.translations.map(({ text }) => text)];
    return (sentence.folded ??= texts.map(fold).join("\n")).includes(query);
  };
  const [system, sign] = byId("order").value.split(" ").map(Number);
  const gain = ({ translations }) => sign * (translations[system].agreement - translations[0].agreement);
  chosen = sentences.filter(FILTERS[byId("filter").value]).filter((sentence) => !query || holdsQuery(sentence));
  chosen.sort((a, b) => gain(b) - gain(a));
  byId("count").textContent = `${chosen.length.toLocaleString("en")} of ${sentences.length.toLocaleString("en")} lines`;
  byId("sentences").replaceChildren();
  showMore();
}

tests.forEach(({ sentences }) => sentences.forEach((sentence, place) => (sentence.line = place + 1)));
byId("controls").addEventListener("input", choose);
byId("more").addEventListener("click", showMore);
byId("unknown").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  byId("test").value = button.dataset.test;
  byId("search").value = button.value;
  byId("filter").value = "unknown";
  choose();
  byId("side-by-side").scrollIntoView();
});
choose();
