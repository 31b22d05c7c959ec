"""A trained system: what `smt.train` makes and `smt.load` opens."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, TypeAlias, get_args, overload

from smt.arrays import Doubles
from smt.corpus.files import StrPath
from smt.corpus.store import Component, described_by, load_folder, save_folder, stored_in, update_settings
from smt.decode import Decoder, LogLinearModel, NBest, SearchSettings
from smt.decode.guesses import GUESSES
from smt.decode.python_features import Words as FactorWords
from smt.decode.storage import pack_model, unpack_model
from smt.errors import SmtError, nearest
from smt.experiment.extensions import Extension, Phrase, function_named
from smt.experiment.glossary import Glossary
from smt.experiment.lines import Corpus, Lines
from smt.experiment.memory import Match
from smt.experiment.pipeline import Input, Pipeline
from smt.experiment.reader import Tokens
from smt.experiment.translations import Translation, describe
from smt.experiment.unknown_words import Handling, with_guesses, without_unknown
from smt.work import IN_MEMORY, Progress, Workspace, silent

if TYPE_CHECKING:
    from smt.tune import TuneResult, TuneSettings

KIND = "model"
_DECODING, _TRAINING, _VERSION = "decoding", "training", 1
_BATCH = 2000  # lines that are analysed at once

Terms: TypeAlias = Glossary | Mapping[str, str] | Iterable[tuple[str, str]] | None


class Model:
    """Translates raw text. Several threads may use one model at once.

    Attributes:
        training: How it was trained: the settings, and counts of what went in.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        features: LogLinearModel,
        weights: Doubles,
        search: SearchSettings,
        training: Mapping[str, Any],
        folder: StrPath | None = None,
    ) -> None:
        self._folder = folder
        self.pipeline, self.features, self.training = pipeline, features, dict(training)
        self.decoder = Decoder(features, weights, search)

    @property
    def weights(self) -> dict[str, list[float]]:
        return self.features.by_name(self.decoder.weights)

    @property
    def tune_settings(self) -> "TuneSettings":
        """Those of the system that it was trained as."""
        from smt.tune import TuneSettings

        return TuneSettings(**self.training.get("settings", {}).get("tune", {}))

    def with_search(self, **changes: Any) -> "Model":
        """The same model with other SearchSettings, such as `beam` or `distortion_limit`."""
        search = replace(self.decoder.settings, **changes)
        return Model(self.pipeline, self.features, self.decoder.weights, search, self.training, self._folder)

    def with_unknown(self, handling: Handling) -> "Model":
        """The same model, which will "copy", "drop" or "mark" each unknown word, or "guess" at it if it can."""
        if handling not in get_args(Handling):
            raise SmtError(f"Cannot {handling!r} unknown words. {nearest(handling, get_args(Handling))}")
        pipeline, decoder = replace(self.pipeline, unknown=handling), self.decoder
        return Model(pipeline, self.features, decoder.weights, decoder.settings, self.training, self._folder)

    def glossary(self, terms: Terms) -> Glossary | None:
        """Terms made ready for this model, which saves time where they serve many calls."""
        if terms is None or isinstance(terms, Glossary):
            return terms
        return self.pipeline.glossary(terms.items() if isinstance(terms, Mapping) else terms)

    @overload
    def translate(  # type: ignore[overload-overlap]
        self,
        lines: str,
        *,
        glossary: Terms = None,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> str: ...
    @overload
    def translate(
        self,
        lines: Iterable[str] | Lines,
        *,
        glossary: Terms = None,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> list[str]: ...
    def translate(
        self,
        lines: str | Iterable[str] | Lines,
        *,
        glossary: Terms = None,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> str | list[str]:
        """One translation for each line; given one string, a string with a line for each of its lines."""
        if isinstance(lines, str):
            return "\n".join(
                self.translate(
                    lines.split("\n"), glossary=glossary, threads=threads, workspace=workspace, progress=progress
                )
            )
        results = self._decode(lines, 1, glossary, threads, workspace, progress, search_stored=False)
        with stored_in(self._folder):
            return [
                stored.target if stored else self.pipeline.type(item, next(found), 0) for item, found, stored in results
            ]

    def n_best(
        self,
        lines: Iterable[str] | Lines,
        count: int,
        *,
        glossary: Terms = None,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> list[list[Translation]]:
        """For each line, up to `count` different translations, best first, with their features and phrases."""
        if isinstance(lines, str) or count < 1:
            raise SmtError("Give n_best a list of lines and a count of at least 1.")
        results = self._decode(lines, count, glossary, threads, workspace, progress, search_stored=True)
        with stored_in(self._folder):
            return [
                describe(self.pipeline, self.features, item, next(found), stored)[:count]
                for item, found, stored in results
            ]

    def prepare(self, tokens: Tokens, glossary: Glossary | None = None, threads: int | None = None) -> list[Input]:
        """The decoder's input for analysed lines, with the options for their terms and unknown words."""
        pipeline, inputs = self.pipeline, self.pipeline.prepare(tokens, glossary, threads)
        if pipeline.unknown == "guess" and pipeline.guesser:
            return list(with_guesses(inputs, pipeline, self.features.columns[GUESSES].start, threads))
        return list(map(without_unknown, inputs)) if pipeline.unknown == "drop" else inputs

    def _decode(
        self,
        lines: Iterable[str] | Lines,
        count: int,
        terms: Terms,
        threads: int | None,
        workspace: Workspace,
        progress: Progress,
        search_stored: bool,
    ) -> Iterator[tuple[Input, Iterator[NBest], Match | None]]:
        """Each line's input and exact match. The caller takes the next n-best list for each line that is searched."""
        text, glossary = _lines(lines, "the input"), self.glossary(terms)
        decoder = workspace.share(self.decoder)
        for start in range(0, len(text), _BATCH):
            batch = replace(text, lines=text.lines[start : start + _BATCH], first_line=text.first_line + start)
            inputs = self.prepare(self.pipeline.analyse(batch, threads), glossary, threads)
            matches = self.pipeline.exact_matches(batch.lines, inputs)
            searched = [
                item.sentence for item, stored in zip(inputs, matches, strict=True) if search_stored or not stored
            ]
            found = decoder.decode(searched, count, [0], threads if searched[1:] else 1, workspace)
            for done, (item, stored) in enumerate(zip(inputs, matches, strict=True), start + 1):
                yield item, found, stored
                progress("Translating", done, len(text))

    def remember(
        self, source: Iterable[str] | Lines, target: Iterable[str] | Lines, *, threads: int | None = None
    ) -> int:
        """Add pairs to the memory, where they win over older ones, and count them. `save` stores the change."""
        from smt.experiment.corrections import with_corrections

        before = self.pipeline.memory
        memory = with_corrections(self.pipeline, self._corpus(source, target, "corrected"), threads)
        self.pipeline = replace(self.pipeline, memory=memory)
        return len(memory.archive) - len(before.archive if before else ())

    def forget(self) -> None:
        """Drop the memory. `save` stores the change."""
        self.pipeline = replace(self.pipeline, memory=None)

    def _corpus(self, source: Iterable[str] | Lines, target: Iterable[str] | Lines, role: str) -> Corpus:
        languages = self.pipeline.source_reader.lang, self.pipeline.target_reader.lang
        return Corpus(_lines(source, f"the {role} source"), _lines(target, f"the {role} target"), *languages)

    def tune(
        self,
        source: Iterable[str] | Lines,
        target: Iterable[str] | Lines,
        settings: "TuneSettings | None" = None,
        *,
        seed: int = 0,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> "TuneResult":
        """Take the weights that translate `source` most like `target`. The stored model changes only when saved."""
        from smt.experiment.tuning import tune_weights

        dev = self._corpus(source, target, "dev")
        tokens, reference = (
            self.pipeline.analyse(dev.source, threads),
            self.pipeline.read_pairs(*dev.sides, threads)[1].surface,
        )
        usable = (tokens.surface.lengths > 0) & (reference.lengths > 0)
        if not usable.any():
            raise SmtError(
                f"{dev.source.name} and {dev.target.name} hold no pair to tune on. Give a few hundred pairs."
            )
        sentences = [item.sentence for item in self.prepare(tokens.select(usable), threads=threads)]
        decoder = self.decoder
        self.features, result = tune_weights(
            *(self.features, decoder.weights, decoder.settings, sentences, reference.select(usable)),
            settings or self.tune_settings,
            segmented=self.pipeline.typist.joins_clitics,
            seed=seed,
            threads=threads,
            workspace=workspace,
            progress=progress,
        )
        self.decoder = Decoder(self.features, result.weights, decoder.settings)
        return result

    def save(self, folder: StrPath) -> None:
        """Store the model. An earlier one in `folder` stays whole until this one is."""
        own = {
            _DECODING: Component(_DECODING, _VERSION, settings=self._decoding()),
            _TRAINING: Component(_TRAINING, _VERSION, settings=self.training),
        }
        save_folder(folder, KIND, own | self.pipeline.pack() | pack_model(self.features))

    def save_weights(self, folder: StrPath) -> None:
        """Store the weights and search settings in the folder that this model was loaded from."""
        if self.features.sparse:  # its weights are an array, which must change together with the others
            self.save(folder)
        else:
            update_settings(folder, KIND, _DECODING, self._decoding())

    def _decoding(self) -> dict[str, Any]:
        return {"weights": self.weights, "search": asdict(self.decoder.settings)}


def load(folder: StrPath, extensions: Sequence[Extension] = ()) -> Model:
    """Open a stored model. It runs no code of its own; one that was trained with `extensions` needs them again."""
    components = load_folder(folder, KIND)
    with described_by(folder):
        pipeline = Pipeline.unpack(components, extensions)
        features = unpack_model(components, lambda name: on_phrases(function_named(extensions, name), pipeline))
        decoding = components[_DECODING].expect(_DECODING, _VERSION).settings
        weights, search = features.weights(decoding["weights"]), SearchSettings(**decoding["search"])
        return Model(pipeline, features, weights, search, components[_TRAINING].settings, folder)


def _lines(text: Iterable[str] | Lines, name: str) -> Lines:
    return text if isinstance(text, Lines) else Lines.of(text, name)


def on_phrases(function: Callable[..., Any], pipeline: Pipeline) -> Callable[[FactorWords, FactorWords], Any]:
    """A user's feature function, which takes Phrases, as the decoder calls it."""
    source_factors, target_factors = pipeline.source.factors, pipeline.target.factors

    def call(source: FactorWords, target: FactorWords) -> Any:
        return function(
            Phrase(dict(zip(source_factors, source, strict=True))),
            Phrase(dict(zip(target_factors, target, strict=True))),
        )

    return call
