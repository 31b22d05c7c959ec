
const PAUSE_MS = 300;
const ALTERNATIVES = 3;
let timer;
let latest;

function sentenceCard({ source, translations, match }) {
  const sourceBox = textBox("source");
  const [best, ...others] = translations.map(() => textBox("target"));
  const card = element("div", { className: "card" }, sourceBox, best);
  const note = (text) => element("p", { className: "note" }, text);
  if (match?.exact) card.append(note("From the translation memory"));
  if (others.length) card.append(element("div", { className: "alternatives", dir: best.dir }, note("Alternatives"), ...others));
  if (match && !match.exact) {
    const summary = `Nearest in the translation memory: ${Math.min(99, Math.round(100 * match.similarity))}%`;
    const pair = [textBox("source", match.source), textBox("target", match.target)];
    card.append(element("details", {}, element("summary", { className: "note" }, summary), ...pair));
  }
  const [showBest] = [best, ...others].map((box, rank) => linkPhrases(sourceBox, source, box, translations[rank]));
  showBest();
  return card;
}

function show({ translatedText = "", sentences = [], error = "" }) {
  byId("output").textContent = translatedText;
  byId("output").ariaBusy = false;
  byId("error").textContent = error;
  byId("details").hidden = !sentences.length;
  byId("sentences").replaceChildren(...sentences.map(sentenceCard));
}

async function translate() {
  const asked = (latest = {});
  const body = new URLSearchParams({ q: byId("input").value, alternatives: ALTERNATIVES, api_key: byId("key")?.value ?? "" });
  byId("output").ariaBusy = true;
  const answer = await fetch("phrases", { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ error: "The server does not answer. Check that it is running." }));
  if (asked === latest) show(answer);
}

document.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(translate, PAUSE_MS);
});
