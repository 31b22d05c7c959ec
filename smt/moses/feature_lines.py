"""The [feature] and [weight] sections of a moses.ini."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from smt.errors import SmtError, nearest
from smt.moses.parameters import Parameters, Value
from smt.phrases import ReorderingModel

TRANSLATION, GENERATION, REORDERING, LM = "PhraseDictionaryMemory", "Generation", "LexicalReordering", "KENLM"
UNKNOWN_PENALTY = "UnknownWordPenalty"

_TABLE = ["path", "input-factor", "output-factor"]
_ARGUMENTS = {
    UNKNOWN_PENALTY: [],
    "WordPenalty": [],
    "PhrasePenalty": [],
    "Distortion": [],
    TRANSLATION: [*_TABLE, "table-limit", "cache-size"],
    GENERATION: _TABLE,
    REORDERING: [*_TABLE, "type"],
    LM: ["path", "factor", "order", "lazyken", "load", "oov-feature"],
}
_COMMON = ["name", "num-features", "tuneable", "filterable", "verbosity"]
_TEXT_TABLE = f"Give the text table that it was made from, as {TRANSLATION}."
_REMEDIES = {
    **dict.fromkeys(["PhraseDictionaryCompact", "PhraseDictionaryOnDisk", "PhraseDictionaryBinary"], _TEXT_TABLE),
    "ProbingPT": _TEXT_TABLE,
    **dict.fromkeys(["SRILM", "IRSTLM"], f"Give its ARPA file as {LM}."),
}


@dataclass(frozen=True)
class FeatureLine:
    """One feature. A language model's factor is its one output; only a table has inputs."""

    kind: str
    name: str
    line: Value
    tuneable: bool
    size: int = 1
    path: str = ""
    inputs: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()
    limit: int = 0
    reordering: ReorderingModel | None = None

    def file(self, ini: Path) -> Path:
        """Moses looks in the working folder, for the path and then for path.gz. The ini's folder comes next."""
        for folder in (Path(), ini.parent):
            for suffix in ("", ".gz"):
                if (path := folder / f"{self.path}{suffix}").is_file():
                    return path
        self.line.refuse(f"{self.name} needs the text file {self.path}, which is not there. Correct its path.")


def read_features(parameters: Parameters) -> list[FeatureLine]:
    """The features in the ini's order, with -feature-overwrite applied."""
    changes = {words[0].text: words for line in parameters.all("feature-overwrite") if (words := line.words())}
    unnamed: Counter[str] = Counter()
    features: dict[str, FeatureLine] = {}
    for line in parameters.all("feature"):
        kind = line.text.partition(" ")[0].partition("\t")[0]
        if kind not in _ARGUMENTS:
            line.refuse(f"the feature {kind} is not supported. {_REMEDIES.get(kind) or nearest(kind, _ARGUMENTS)}")
        arguments = _arguments(kind, line.words()[1:])
        name = arguments["name"].text if "name" in arguments else f"{kind}{unnamed[kind]}"
        unnamed[kind] += "name" not in arguments
        if name in features:
            line.refuse(f"a second feature is named {name}. Give each its own name.")
        features[name] = _feature(kind, name, line, arguments | _arguments(kind, changes.pop(name, [])[1:]))
    for name, words in changes.items():
        words[0].refuse(f"{name} is not a feature. {nearest(name, features)}")
    if sum(feature.kind == UNKNOWN_PENALTY for feature in features.values()) != 1:
        raise SmtError(f"{parameters.ini}: [feature] must list {UNKNOWN_PENALTY} once, with the other features.")
    return list(features.values())


def _arguments(kind: str, words: Iterable[Value]) -> dict[str, Value]:
    arguments = {}
    for word in words:
        key, _, text = word.text.partition("=")
        if key not in (valid := _ARGUMENTS[kind] + _COMMON):
            word.refuse(f"the argument {key} of {kind} is not supported. {nearest(key, valid)}")
        if not text or key in arguments:
            word.refuse(f"give {key} once, as {key}=VALUE without spaces.")
        arguments[key] = replace(word, text=text, place=f"{word.place}, {key}")
    return arguments


def _feature(kind: str, name: str, line: Value, arguments: dict[str, Value]) -> FeatureLine:
    def argument(key: str, default: str = "") -> Value:
        if key not in arguments and not default:
            line.refuse(f"{name} lacks the argument {key}. Add {key}=VALUE to its line.")
        return arguments.get(key) or replace(line, text=default)

    feature = FeatureLine(kind, name, line, argument("tuneable", str(kind != UNKNOWN_PENALTY)).truth())
    if kind == LM:
        if argument("oov-feature", "0").truth():
            line.refuse("oov-feature is not supported. Remove it and its weight, and tune again.")
        feature = replace(feature, path=argument("path").text, outputs=(argument("factor", "0").integer(),))
    elif kind == REORDERING:
        model = _reordering_model(argument("type"))
        outputs = factor_list(argument("output-factor").words(",")) if model.conditioned == "fe" else ()
        feature = replace(feature, size=model.columns, outputs=outputs, reordering=model)
    elif kind in (TRANSLATION, GENERATION):
        size, limit = argument("num-features").integer(1, 1000), argument("table-limit", "20").integer()
        feature = replace(feature, size=size, outputs=factor_list(argument("output-factor").words(",")), limit=limit)
    if kind in (TRANSLATION, GENERATION, REORDERING):
        feature = replace(feature, path=argument("path").text, inputs=factor_list(argument("input-factor").words(",")))
    if argument("num-features", str(feature.size)).integer() != feature.size:
        line.refuse(f"{name} has {feature.size} score(s). Correct its num-features.")
    return feature


def _reordering_model(value: Value) -> ReorderingModel:
    try:
        return ReorderingModel.parse(value.text)
    except SmtError as error:
        value.refuse(str(error))


def factor_list(words: Sequence[Value]) -> tuple[int, ...]:
    factors = tuple(word.integer() for word in words)
    if len(set(factors)) < len(factors):
        words[-1].refuse("a factor is listed twice. List each once.")
    return factors


def read_weights(parameters: Parameters, features: Sequence[FeatureLine]) -> dict[str, list[float]]:
    """Each feature's weights, with -weight-overwrite applied. As in Moses, an untuneable one's default to 1."""
    sizes = {feature.name: feature.size for feature in features}
    weights = {feature.name: [1.0] * feature.size for feature in features if not feature.tuneable}
    for label, values in [*_groups(parameters.words("weight")), *_groups(parameters.words("weight-overwrite"))]:
        name = label.text.removesuffix("=")
        if name not in sizes:
            label.refuse(f"there are weights for {name}, which is not a feature. {nearest(name, sizes)}")
        if len(values) != sizes[name]:
            label.refuse(f"{name} has {len(values)} weight(s). Give it {sizes[name]}.")
        weights[name] = [
            weights[name][i] if value.text == "x" and name in weights else value.number()
            for i, value in enumerate(values)
        ]
    for feature in features:
        if feature.name not in weights:
            feature.line.refuse(f"{feature.name} has no weights. Add a line `{feature.name}= ...` under [weight].")
    return weights


def _groups(words: Iterable[Value]) -> list[tuple[Value, list[Value]]]:
    groups: list[tuple[Value, list[Value]]] = []
    for word in words:
        if word.text.endswith("="):
            groups.append((word, []))
        elif groups:
            groups[-1][1].append(word)
        else:
            word.refuse(f"{word.text!r} follows no feature's name. Write weights as `NAME= 0.5 0.2`.")
    return groups


def reported_order(features: Iterable[FeatureLine]) -> list[FeatureLine]:
    """Moses lists the features that keep state before the others."""
    return sorted(features, key=lambda feature: feature.kind not in (REORDERING, LM, "Distortion"))
