"""From lines of text to Scores."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

from smt.arrays import Doubles
from smt.corpus.files import require_same_length
from smt.errors import SmtError
from smt.metrics import bootstrap
from smt.metrics.results import METRICS, Scores
from smt.metrics.segments import Segments
from smt.metrics.tokens import MTEVAL_TOKENIZATIONS, TOKENIZERS, default_tokenization


def score(
    hypotheses: Sequence[str],
    references: Sequence[str] | Sequence[Sequence[str]],
    *,
    lang: str = "ar",
    tokenize: str | None = None,
    against: Sequence[str] | None = None,
    metrics: Iterable[str] = METRICS,
    seed: int = 0,
) -> Scores:
    """Score raw lines against a list of reference lines, or against several such lists.

    `tokenize` is "canonical", "13a", "intl" or "none"; by default it follows `lang`, the language of the lines.
    `against` is a second system's output, to be compared by paired bootstrap.
    """
    tokenize = _choice(tokenize or default_tokenization(lang), TOKENIZERS, "tokenisation")
    names = [_choice(name, METRICS, "metric") for name in ([metrics] if isinstance(metrics, str) else metrics)]
    if seed < 0:
        raise SmtError(f"The seed is {seed}. Give 0 or more.")
    several = not all(isinstance(line, str) for line in references)
    versions = cast(Sequence[Sequence[str]], references if several else [references])
    systems = {"the output": hypotheses} | ({} if against is None else {"the other output": against})
    _check_lines(systems | {f"reference {number}": lines for number, lines in enumerate(versions, 1)})

    split = TOKENIZERS[tokenize]
    wanted = [list(map(split, lines)) for lines in versions]
    return _score_systems(
        [Segments(list(map(split, lines)), wanted) for lines in systems.values()], names, tokenize, seed
    )


def _choice(name: str, choices: Collection[str], what: str) -> str:
    if name.lower() not in choices:
        raise SmtError(f"{name!r} is not a {what}. Choose from {', '.join(choices)}.")
    return name.lower()


def _check_lines(texts: Mapping[str, Sequence[str]]) -> None:
    for name, lines in texts.items():
        if isinstance(lines, str) or not all(isinstance(line, str) for line in lines):
            raise SmtError(f"Give {name} as a list of strings, one for each segment.")
    require_same_length(texts)
    if not any(map(len, texts.values())):
        raise SmtError("There is nothing to score. Give at least one line and its reference.")


def _score_systems(systems: Sequence[Segments], names: Sequence[str], tokenize: str, seed: int) -> Scores:
    """The first system's scores, compared with the second's if there is one."""
    from smt.metrics.measures import Bleu, Chrf, NgramMetric, Nist, Ter  # sacrebleu is slow to import

    known = {"bleu": Bleu(tokenize in MTEVAL_TOKENIZATIONS), "nist": Nist(), "chrf": Chrf(), "ter": Ter()}
    metrics = {name: known[name] for name in names}

    def measure(segments: Segments) -> tuple[Scores, dict[str, Doubles]]:
        values, samples, tables = {}, {}, {}
        for name, metric in metrics.items():
            statistics = metric.statistics(segments)
            values[name] = metric.score(statistics.sum(axis=0))
            samples[name] = bootstrap.resample(statistics, metric.score, seed)
            if isinstance(metric, NgramMetric):
                tables[name] = metric.table(statistics.sum(axis=0))
        intervals = {name: bootstrap.interval(scores) for name, scores in samples.items()}
        length, *expected = segments.lengths.sum(axis=1).tolist()
        ratio = length * len(expected) / sum(expected) if any(expected) else 0.0
        return Scores(
            values, intervals, tables, len(segments), ratio, _signature(len(expected), tokenize, seed)
        ), samples

    scores, ours = measure(systems[0])
    if len(systems) == 1:
        return scores
    against, theirs = measure(systems[1])
    p_values = {name: bootstrap.p_value(ours[name], theirs[name], metrics[name].higher_is_better) for name in metrics}
    return replace(scores, against=against, p_values=p_values)


def _signature(references: int, tokenize: str, seed: int) -> str:
    """All that must be equal for two scores on one test set to be comparable."""
    from importlib.metadata import version

    fields = {
        "nrefs": references,
        "tok": tokenize,
        "case": "mixed" if tokenize == "none" else "lc",
        "smooth": "mteval" if tokenize in MTEVAL_TOKENIZATIONS else "exp",
        "bs": bootstrap.SAMPLES,
        "seed": seed,
        "smt": version("factored-smt"),
        "sacrebleu": version("sacrebleu"),
    }
    return "|".join(f"{key}:{value}" for key, value in fields.items())
