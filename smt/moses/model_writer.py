"""Writing a log-linear model as a folder of Moses's text files with a moses.ini."""

import math
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from smt.arrays import Ids
from smt.corpus.files import StrPath, temporary_beside, unwritable, write_lines
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, features
from smt.decode.decoder import weight_scale
from smt.errors import SmtError
from smt.lm import write_arpa
from smt.moses import tables
from smt.moses.escape import escaped
from smt.moses.kenlm_orders import with_order
from smt.moses.layout import MOSES_FACTORS, Layout, fuse
from smt.phrases.build import word_keys
from smt.work import Progress, silent

INI = "moses.ini"
MOSES_ORDER = 6
"""The highest order of language model that a default build of Moses loads."""

_HEADING = "# Written by smt export."
_BREAKS_INI = re.compile(r"[\s#=]")
_NAMES: dict[type[features.Feature], str] = {
    features.UnknownPenalty: "UnknownWordPenalty",
    features.WordPenalty: "WordPenalty",
    features.PhrasePenalty: "PhrasePenalty",
    features.Distortion: "Distortion",
    features.Ngrams: "LM",
    features.Translation: "TranslationModel",
    features.Generation: "GenerationModel",
    features.Reordering: "LexicalReordering",
}


def write_model(
    folder: StrPath,
    decoder: Decoder,
    source: Sequence[Vocabulary],
    target: Sequence[Vocabulary],
    *,
    max_order: int = MOSES_ORDER,
    threads: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Write the decoder's model, weights and settings. Gives a sentence on each thing that Moses will do otherwise."""
    final = Path(folder).resolve()
    _require_replaceable(folder)
    staged = temporary_beside(final)
    home = Path() if _BREAKS_INI.search(str(final)) else final
    words = list(map(escaped, source)), list(map(escaped, target))
    writer = _Writer(decoder, Layout.of(decoder.model), *words, staged, home, max_order, threads)
    try:
        writer.write(progress)
        final.mkdir(exist_ok=True)
        for path in sorted(staged.iterdir(), key=lambda path: path.name == INI):
            path.replace(final / path.name)
    except OSError as error:
        raise unwritable(folder, error) from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    if home != final:
        writer.notes.append(f"{INI} cannot hold a path with a space, # or =, so start Moses in {folder}.")
    return writer.notes + list(_differences(decoder, writer.layout))


def _require_replaceable(folder: StrPath) -> None:
    path, ini = Path(folder), Path(folder, INI)
    is_free = not path.exists() or (path.is_dir() and not any(path.iterdir()))
    if not is_free and not (ini.is_file() and ini.read_bytes().startswith(_HEADING.encode())):
        raise SmtError(f"{folder}: exists and is not an export, so it is left alone. Choose a new or empty folder.")


@dataclass
class _Writer:
    """Writes into `staged` the files that the ini will seek in `home`."""

    decoder: Decoder
    layout: Layout
    source: Sequence[Vocabulary]
    target: Sequence[Vocabulary]
    staged: Path
    home: Path
    max_order: int
    threads: int | None
    notes: list[str] = field(default_factory=list)

    def write(self, progress: Progress) -> None:
        model = self.decoder.model
        weights = model.by_name(self.decoder.weights)
        counts: Counter[type] = Counter()
        numbers, lines, weight_lines = {}, [], []
        for done, feature in enumerate(model.features):
            if type(feature) not in _NAMES:
                self.notes.append(f"{feature.name} is left out: Moses has no such feature. Tune the rest again.")
            else:
                progress("Exporting", done, len(model.features))
                numbers[feature.name] = number = counts[type(feature)]
                counts[type(feature)] += 1
                name = f"{_NAMES[type(feature)]}{number}"
                lines += [f"# {feature.name}", self._feature(feature, name, number)]
                weight_lines.append(f"{name}= {' '.join(map(repr, weights[feature.name]))}")
        sections = self._settings(numbers) | {"feature": lines, "weight": weight_lines}
        text = [line for name, values in sections.items() if values for line in ["", f"[{name}]", *map(str, values)]]
        write_lines(self.staged / INI, [_HEADING, *text])

    def _settings(self, numbers: dict[str, int]) -> dict[str, Sequence[object]]:
        model, search = self.decoder.model, self.decoder.settings
        letters = {step.name: "G" if isinstance(step, features.Generation) else "T" for step in model.features}
        backoffs = [path.backoff for path in model.paths]
        is_stack = search.algorithm in ("stack", "screen")
        return {
            "input-factors": self.layout.input_factors,
            "mapping": [
                f"{n} {letters[step]} {numbers[step]}" for n, path in enumerate(model.paths) for step in path.steps
            ],
            "decoding-graph-backoff": backoffs if any(backoffs) else [],
            "distortion-limit": [search.distortion_limit],
            "max-phrase-length": [search.max_phrase_length],
            "search-algorithm": [0 if is_stack else 1],
            "stack" if is_stack else "cube-pruning-pop-limit": [search.beam],
            "beam-threshold": [f"{math.exp(-search.threshold * weight_scale(model, self.decoder.weights)):g}"],
        }

    def _feature(self, feature: features.Feature, name: str, number: int) -> str:
        """Write the feature's file, if it has one, and give its line."""
        if isinstance(feature, features.Ngrams):
            return f"KENLM name={name} {self._language_model(feature, f'lm.{number}.arpa.gz')}"
        head = f"name={name} num-features={feature.size}"
        if isinstance(feature, features.Translation):
            arguments = self._step(feature, f"phrase-table.{number}.gz")
            return f"PhraseDictionaryMemory {head} {arguments} table-limit={feature.limit}"
        if isinstance(feature, features.Generation):
            return f"Generation {head} {self._step(feature, f'generation.{number}.gz')}"
        if isinstance(feature, features.Reordering):
            arguments = self._reordering(feature, f"reordering-table.{number}.gz")
            return f"LexicalReordering {head} type={feature.model}-allff {arguments}"
        return _NAMES[type(feature)]

    def _language_model(self, feature: features.Ngrams, file: str) -> str:
        order = feature.model.order
        if order > self.max_order:
            self.notes.append(
                f"{feature.name} is cut from order {order} to {self.max_order}, so its scores differ. To keep it "
                f"whole, give --max-order {order} and build Moses with --max-kenlm-order={order}."
            )
        elif order > MOSES_ORDER:
            self.notes.append(f"{feature.name} needs a Moses built with --max-kenlm-order={order}.")
        model = with_order(feature.model, max(2, min(order, self.max_order)))
        write_arpa(self.staged / file, model, self.target[feature.factor])
        return f"factor={feature.factor} path={self.home / file} order={model.order}"

    def _step(self, step: features.Step, file: str) -> str:
        fused = self.layout.fused_by(step)
        columns = [self._fused_target(step, self.layout.target[number]) for number in fused]
        table = replace(step.table, target_words=np.vstack([step.table.target_words, *(ids for ids, _ in columns)]))
        target = [self.target[factor] for factor in step.outputs] + [vocabulary for _, vocabulary in columns]
        if isinstance(step, features.Generation):
            inputs, keys = step.inputs, [self.target[factor] for factor in step.inputs]
            tables.write_generation_table(self.staged / file, table, keys, target, threads=self.threads)
        else:
            inputs = [self.layout.source_number([factor]) for factor in step.inputs]
            keys = [self.source[factor] for factor in step.inputs]
            tables.write_phrase_table(self.staged / file, table, keys, target, threads=self.threads)
        return self._table_arguments(file, inputs, [*step.outputs, *fused])

    def _reordering(self, feature: features.Reordering, file: str) -> str:
        table, source = feature.table, self.source[feature.inputs[0]]
        if feature.inputs[1:]:
            source = _fused_words(table.source_keys, [self.source[factor] for factor in feature.inputs])
        table = replace(table, source_keys=np.empty((0, 1), np.int32))
        target, outputs = [self.target[factor] for factor in feature.outputs], []
        if key := self.layout.reordering[feature.name]:
            if len(key) < len(feature.outputs):
                self.notes.append(f"{feature.name} is keyed by its first target factor alone, so some scores differ.")
            ids, words = self._fused_target(feature, key)
            table, target, outputs = replace(table, target_words=ids[None]), [words], [self.layout.target.index(key)]
        tables.write_reordering_table(self.staged / file, table, [source], target, feature.model, threads=self.threads)
        return self._table_arguments(file, [self.layout.source_number(feature.inputs)], outputs)

    def _fused_target(self, feature: features.TableFeature, key: Sequence[int]) -> tuple[Ids, Vocabulary]:
        """The table's target words in the one factor that holds `key`, and that factor's vocabulary."""
        rows, ids = word_keys(feature.table.target_words[[list(feature.outputs).index(factor) for factor in key]])
        vocabularies = [self.target[factor] for factor in key]
        return ids, _fused_words(rows, vocabularies) if key[1:] else vocabularies[0]

    def _table_arguments(self, file: str, inputs: Iterable[int], outputs: Iterable[int]) -> str:
        source, target = (",".join(map(str, factors)) for factors in (inputs, outputs))
        return f"path={self.home / file} input-factor={source}" + (f" output-factor={target}" if target else "")


def _fused_words(rows: Ids, vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    words = [vocabulary.words for vocabulary in vocabularies]
    return Vocabulary(fuse(words[factor][number] for factor, number in enumerate(row)) for row in rows.tolist())


def _differences(decoder: Decoder, layout: Layout) -> Iterator[str]:
    model, search = decoder.model, decoder.settings
    if (factors := max(layout.input_factors[-1] + 1, len(layout.target))) > MOSES_FACTORS:
        yield f"The model has {factors} factors on a side, so it needs a Moses built with --max-factors={factors}."
    for feature in model.features:
        if isinstance(feature, features.Ngrams) and feature.factor in layout.uncopied:
            yield f"{feature.name} scores unknown words otherwise, as Moses's input has no factor left for them."
    if search.algorithm == "refine":
        yield "Moses has no state refinement, so the search is cube pruning. It may need a higher pop limit."
    if search.algorithm == "screen":
        yield "Moses screens no options, so its stack search of the same size is much slower."
    if search.mbr:
        yield "Minimum-Bayes-risk output is not carried over. Give Moses -mbr for its own."
    if any(path.backoff for path in model.paths):
        yield "Moses also takes a back-off path for longer spans than its limit, so some translations will differ."
    if any(path.steps[1:] for path in model.paths):
        kept = search.max_phrase_length
        yield f"After a path's second step Moses keeps {kept} to {2 * kept} options, so a few translations may differ."
        yield "Moses2 has no paths of several steps. Use the classic decoder."
    elif model.target_factors > 1 or layout.input_factors[1:]:
        yield "Moses2 ignores a factored model's text reordering table and crashes on unknown words. Use classic Moses."
