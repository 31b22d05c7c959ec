"""The model that a moses.ini describes, checked before any of its files is read."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from smt._ext.search_stacks import LONGEST_JUMP
from smt.decode import Path, SearchSettings
from smt.decode.decoder import Algorithm
from smt.decode.model import MAX_FACTORS
from smt.errors import SmtError
from smt.moses import feature_lines
from smt.moses.feature_lines import GENERATION, LM, REORDERING, TRANSLATION, FeatureLine, factor_list
from smt.moses.parameters import Parameters

_MAX_MODELS = 10  # MAX_STATES of decode_types.pxd
_NO_LIMIT = 2**30 - 1
_ALGORITHMS: dict[str, Algorithm] = {"0": "stack", "1": "cube", "screen": "screen"}


@dataclass(frozen=True)
class Configuration:
    """Factors have Moses's numbers here. The decoder's number is the place in `source_factors` or `target_factors`."""

    parameters: Parameters
    features: list[FeatureLine]
    weights: dict[str, list[float]]
    paths: list[Path]

    @classmethod
    def of(cls, parameters: Parameters) -> "Configuration":
        features = feature_lines.read_features(parameters)
        weights = feature_lines.read_weights(parameters, features)
        configuration = cls(parameters, features, weights, _read_paths(parameters, features))
        configuration._check()
        return configuration

    @cached_property
    def source_factors(self) -> tuple[int, ...]:
        """In the order in which an input word lists them."""
        return factor_list(self.parameters.words("input-factors")) or (0,)

    @cached_property
    def target_factors(self) -> tuple[int, ...]:
        return tuple(sorted({factor for step in self.of_kind(TRANSLATION, GENERATION) for factor in step.outputs}))

    def of_kind(self, *kinds: str) -> list[FeatureLine]:
        return [feature for feature in self.features if feature.kind in kinds]

    def search(self) -> SearchSettings:
        """The search's settings, with the threshold in Moses's unit: a difference of scores."""
        one = self.parameters.one
        algorithm = one("search-algorithm", "0").choice(_ALGORITHMS)
        stack, pops = one("stack", "200").integer(), one("cube-pruning-pop-limit", "1000").integer(1)
        share = one("beam-threshold", "0.00001").number(0, 1)
        jump = one("distortion-limit", "-1").integer(-1, LONGEST_JUMP)
        length = one("max-phrase-length", "20").integer(1)
        return SearchSettings(
            algorithm=algorithm,
            beam=pops if algorithm == "cube" else stack or _NO_LIMIT,
            threshold=max(-math.log(share), 1e-6) if share else math.inf,
            distortion_limit=LONGEST_JUMP if jump < 0 else jump,
            max_phrase_length=length,
            step_limit=length,  # Moses bounds a later step's options by this number too
        )

    def _check(self) -> None:
        if len(self.of_kind(LM, REORDERING)) > _MAX_MODELS or len(self.target_factors) > MAX_FACTORS:
            raise SmtError(
                f"{self.parameters.ini}: use at most {_MAX_MODELS} language and reordering models in all, "
                f"and {MAX_FACTORS} target factors."
            )
        for table in self.of_kind(TRANSLATION, REORDERING):
            if missing := set(table.inputs) - set(self.source_factors):
                table.line.refuse(f"{table.name} reads source factor {min(missing)}. Add it to [input-factors].")
        for step in self.of_kind(GENERATION):
            if missing := set(step.inputs) - set(self.target_factors):
                step.line.refuse(f"{step.name} reads target factor {min(missing)}. Add a step that writes it.")
        for number, path in enumerate(self.paths):
            for reader, missing in self._unwritten(path):
                if missing:
                    reader.line.refuse(
                        f"{reader.name} reads target factor {min(missing)}, which no earlier step of path {number} "
                        "writes. Correct its factors or [mapping]."
                    )

    def _unwritten(self, path: Path) -> Iterator[tuple[FeatureLine, set[int]]]:
        """Each feature that reads target factors, and those of them that the path has not written by then."""
        by_name = {feature.name: feature for feature in self.features}
        written: set[int] = set()
        for step in map(by_name.__getitem__, path.steps):
            if step.kind == GENERATION:
                yield step, set(step.inputs) - written
            written.update(step.outputs)
        for model in self.of_kind(LM, REORDERING):
            yield model, set(model.outputs) - written


def _read_paths(parameters: Parameters, features: list[FeatureLine]) -> list[Path]:
    tables = {
        kind: [feature.name for feature in features if feature.kind == kind] for kind in (TRANSLATION, GENERATION)
    }
    paths: list[list[str]] = []
    for line in parameters.all("mapping"):
        if len(words := line.words()) not in (2, 3):
            line.refuse("write a mapping step as `PATH T TABLE` or `PATH G TABLE`, numbered from 0.")
        number = words[0].integer(max(len(paths) - 1, 0), len(paths)) if words[2:] else 0
        kind, table = words[-2].choice({"t": TRANSLATION, "g": GENERATION}), words[-1].integer()
        if table >= len(tables[kind]):
            line.refuse(f"there is no {kind} number {table}. Count those under [feature] from 0.")
        if number == len(paths):
            if kind != TRANSLATION:
                line.refuse("this path starts with generation. Put a translation step first.")
            paths.append([])
        paths[number].append(tables[kind][table])
    if not paths:
        raise SmtError(f"{parameters.ini}: has no [mapping]. Add one, such as `0 T 0`.")
    backoffs = [word.integer() for word in parameters.words("decoding-graph-backoff")]
    backoffs = [0, *backoffs[1:], *[0] * len(paths)]  # the first path has none before it to back off from
    return [Path(tuple(steps), backoff) for steps, backoff in zip(paths, backoffs, strict=False)]
