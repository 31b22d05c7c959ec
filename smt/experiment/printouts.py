"""Inspections and explanations as text. Words stand last on a row, where right-to-left ones displace no figure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from smt.experiment.explanation import Derivation, Diagnosis, Explanation
from smt.experiment.inspection import NgramView, PhraseView, Summary, WordView
from smt.metrics.results import columns

_VERDICTS = {
    "produced": "The model produces the reference.",
    "scored lower": "The model can write the reference but scores it lower, by {:.3f}. More search would not help.",
    "lost in search": "The reference scores higher, by {:.3f}, but was lost in the search. Try a larger --beam.",
    "unreachable": "The model cannot reach the reference.",
}


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for figures, row in zip(columns([list(row[:-1]) for row in rows]), rows, strict=True):
        yield f"{figures}  {row[-1]}".rstrip()


def _figures(values: Iterable[float], form: str = ".3f") -> str:
    return " ".join(format(value + 0.0, form) for value in values)


def _factored(factors: Mapping[str, Sequence[str]]) -> str:
    return " ".join("|".join(value or "_" for value in word) for word in zip(*factors.values(), strict=True))


def _rest(count: int, top: int) -> list[str]:
    return [f"... and {count - top:,} more; raise --top to see them."] if count > top else []


def summary_lines(view: Summary) -> Iterator[str]:
    trained = f", trained on {view.pairs:,} pairs" if view.pairs else ""
    yield f"{' to '.join(view.languages)}{trained}; {view.memory:,} pairs in its memory"
    for side, sizes in ("source", view.source_vocabularies), ("target", view.target_vocabularies):
        yield f"{side} vocabularies: {', '.join(f'{name} {size:,}' for name, size in sizes.items())}"
    yield ""
    entries = {name: f"{count:,}" for name, count in view.entries.items()}
    rows = [[name, entries.get(name, ""), _figures(weights)] for name, weights in view.weights.items()]
    yield from _table([["feature", "entries", "weights"], *rows])


def phrase_lines(view: PhraseView, top: int) -> Iterator[str]:
    yield f"{len(view.options):,} option(s) for {_factored(view.source)}"
    if not view.options:
        return
    options = view.options[:top]
    steps = list(dict.fromkeys(name for option in options for name in option.probabilities))
    rows = [
        [
            f"{option.estimate:.3f}",
            *(_figures(option.probabilities.get(name, ()), ".4f") for name in steps),
            " ".join(f"{i}-{j}" for i, j in option.links),
            _factored(option.target),
        ]
        for option in options
    ]
    yield from _table([["estimate", *steps, "links", "|".join(options[0].target)], *rows])
    yield from _rest(len(view.options), top)
    yield "A translation table gives p(source|target), lex(source|target), p(target|source) and lex(target|source)."


def word_lines(view: WordView, top: int) -> Iterator[str]:
    yield f"{len(view.alignments):,} alignment(s) of {view.word} in {view.table}"
    rows = [
        [
            f"{found.share:.3f}",
            *("" if p is None else f"{p:.4f}" for p in (found.forward, found.backward)),
            found.target,
        ]
        for found in view.alignments[:top]
    ]
    yield from _table([["share", "w(target|source)", "w(source|target)", "linked to"], *rows]) if rows else ()
    yield from _rest(len(view.alignments), top)
    for example in view.examples:
        yield from ("", example.source, example.target, f"linked to: {example.linked or 'nothing'}")


def ngram_lines(view: NgramView) -> Iterator[str]:
    yield f"{view.model}, of order {view.order}: log10 probability {view.score:.4f}"
    rows = [["score", "part", "from", "words"]]
    for word in view.words:
        rows.append([f"{word.score:.4f}", "", "", word.word])
        rows += [["", f"{weight:.4f}", "back-off", " ".join(history)] for history, weight in word.backoffs]
        rows.append(["", f"{word.probability:.4f}", f"{len(word.ngram)}-gram", " ".join(word.ngram)])
    yield from _table(rows)


def explanation_lines(view: Explanation) -> Iterator[str]:
    yield from (f"line {view.line}: {view.source}", f"translation: {view.best.text}")
    if view.stored is not None:
        yield f"The memory holds this line, so `smt translate` gives: {view.stored}"
    if view.best.phrases:
        yield from ("", *_phrases(view.best), "")
        rows = [
            [name, f"{weighted:z.3f}", f"{_figures(view.best.features[name], '.4g')} × {_figures(view.weights[name])}"]
            for name, weighted in view.best.weighted.items()
        ]
        yield from _table([["feature", "weighted", "values × weights"], *rows, ["score", f"{view.best.score:.3f}", ""]])
    if view.reference:
        yield from ("", f"reference: {view.reference.text}", *_diagnosis(view.reference, view.best))
    yield ""


def _phrases(derivation: Derivation) -> Iterator[str]:
    rows = [
        [f"{p.start + 1}-{p.end}", p.origin, f"{_factored(p.source_factors)} → {_factored(p.target_factors)}"]
        for p in derivation.phrases
    ]
    first = derivation.phrases[0]
    return _table([["tokens", "from", f"{'|'.join(first.source_factors)} → {'|'.join(first.target_factors)}"], *rows])


def _diagnosis(view: Diagnosis, best: Derivation) -> Iterator[str]:
    forced = view.derivation
    yield _VERDICTS[view.verdict].format(abs(forced.score - best.score) if forced else 0)
    if forced is None:
        yield f"The search got through {view.reached} of its {len(view.tokens)} tokens."
        if view.unwritten:
            yield f"No option writes: {' '.join(view.unwritten)}"
        if view.untranslated:
            yield f"No option occurs in the reference for: {' '.join(view.untranslated)}"
        yield (
            f"It could with {view.remedy}."
            if view.remedy
            else "A search with more options and longer jumps failed too."
        )
    elif view.verdict != "produced":
        scores = [(name, value, forced.weighted[name]) for name, value in best.weighted.items()]
        scores = [*sorted(scores, key=lambda row: row[2] - row[1]), ("score", best.score, forced.score)]
        rows = [[name, f"{ours:z.3f}", f"{theirs:z.3f}", f"{theirs - ours:+z.3f}"] for name, ours, theirs in scores]
        yield from ("", *_phrases(forced), "", *columns([["feature", "translation", "reference", "gain"], *rows]))
