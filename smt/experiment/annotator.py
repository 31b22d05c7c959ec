"""Works out the factors that a text does not bring."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from smt.corpus.text import Text
from smt.errors import SmtError
from smt.experiment.reader import Tokens
from smt.text.clitics import role_of
from smt.text.slots import SLOTS
from smt.work import IN_MEMORY, Progress, Workspace, silent

if TYPE_CHECKING:
    from smt.factors import Tagger

_FROM_TAGGER = {"pos": ["pos"], "lemma": ["lemma"], "morph": ["morph"], "agreement": ["pos", "morph"]}
_AGREEING = ("Gender=", "Number=", "Definite=", "Person=")


def tagged_factors(names: Iterable[str], available: Iterable[str]) -> list[str]:
    """What a tagger must give so that `names` can be had, where some factors are `available` without it."""
    present = set(available)
    wanted = (part for name in names if name not in present for part in _FROM_TAGGER.get(name, ()))
    return [name for name in dict.fromkeys(wanted) if name not in present]


@dataclass(frozen=True)
class Annotator:
    """One side's sources of factors.

    Attributes:
        tagger: For pos, lemma and morph.
        classes: Gives the class factor of the surface.
        custom: The functions of users' own factors.
    """

    lang: str
    tagger: "Tagger | None"
    classes: Callable[[Text], Text]
    custom: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def annotate(
        self,
        tokens: Tokens,
        names: Iterable[str],
        *,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> Tokens:
        factors = dict(tokens.factors)
        missing = [name for name in dict.fromkeys(names) if name not in factors]
        if self.tagger and (tagged := tagged_factors(missing, [*factors, *self.custom])):
            factors |= _tag(self.tagger, tokens, tagged, threads, workspace, progress)
        for name in sorted(missing, key=lambda name: name not in self.custom):
            if name in self.custom:
                factors[name] = Text.from_sentences(self._custom_values(name, tokens.typed))
            elif name == "stem":
                from smt.factors import stemmer

                factors[name] = tokens.surface.map_types(stemmer(self.lang))
            elif name == "class":
                factors[name] = self.classes(tokens.surface)
            elif name == "agreement" and {"pos", "morph"} <= factors.keys():
                factors[name] = _agreement(factors["pos"], factors["morph"])
            elif name not in factors:
                raise SmtError(f"The text lacks the factor {name}, which this system needs. Give text that has it.")
        return Tokens(tokens.typed, factors)

    def _custom_values(self, name: str, typed: Text) -> Iterator[list[str]]:
        for words in typed.sentences():
            values = [str(value) for value in self.custom[name](words)] if words else []
            if len(values) != len(words) or any(value.split() != [value] for value in values):
                raise SmtError(
                    f"Factor {name} gave {values} for the tokens {words}. Return one string per token, without spaces."
                )
            yield values


def _tag(
    tagger: "Tagger", tokens: Tokens, names: list[str], threads: int | None, workspace: Workspace, progress: Progress
) -> dict[str, Text]:
    """A clitic that was split off, or a slot, is its own value of every factor."""
    surface, words = tokens.surface, tokens.surface.vocabulary.words
    own = np.flatnonzero(np.array([bool(role_of(word)) or word in SLOTS for word in words], bool)[surface.ids])
    bare = tokens.typed.map_types(lambda word: word.strip("+") if role_of(word) else word) if len(own) else tokens.typed
    factors = tagger.annotate(bare, names, threads=threads, workspace=workspace, progress=progress)
    if "lemma" in factors:
        factors["lemma"] = factors["lemma"].map_types(str.lower)
    return {name: text.replaced(own, surface.ids[own], words.__getitem__) for name, text in factors.items()}


def _agreement(pos: Text, morph: Text) -> Text:
    """The part of speech with the features that words must agree in (Green and DeNero 2012)."""
    tags = pos.vocabulary.words
    features = morph.map_types(
        lambda value: ";".join(part for part in value.replace("+", ";").split(";") if part.startswith(_AGREEING))
    )
    values, width = features.vocabulary.words, len(features.vocabulary)
    pairs = pos.ids.astype(np.int64) * width + features.ids
    return pos.replaced(np.arange(len(pairs)), pairs, lambda pair: f"{tags[pair // width]}:{values[pair % width]}")
