"""A trained system in Moses's formats, and raw text as that export wants it."""

from collections.abc import Iterable, Iterator

from smt.corpus.files import StrPath
from smt.experiment.lines import Lines
from smt.experiment.model import Model
from smt.experiment.pipeline import Pipeline
from smt.moses.layout import Layout
from smt.moses.model_writer import MOSES_ORDER, write_model
from smt.work import Progress, silent


def _text_notes(pipeline: Pipeline) -> Iterator[str]:
    yield "Moses does not tokenise, tag or escape: prepare its input with `smt tokenize --model`."
    yield "Case restoration and detokenising stay behind: Moses writes lower-cased, escaped tokens."
    if pipeline.typist.joins_clitics:
        yield "Moses writes Arabic clitics apart, marked with +. `smt detokenize --lang ar` joins them."
    if pipeline.slots:
        yield (
            "Moses reads and writes the names of slots, such as SlotYear, and cannot fill in their values. For a model "
            "to use in Moses, train with --system surface or pos, or set numbers.slots = false."
        )
    if pipeline.memory:
        yield "The translation memory stays behind."


def export(
    model: Model,
    folder: StrPath,
    *,
    max_order: int = MOSES_ORDER,
    threads: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Write moses.ini and its tables into `folder`. Gives a sentence on each thing that cannot be carried over."""
    source, target = (list(side.vocabularies.values()) for side in (model.pipeline.source, model.pipeline.target))
    return list(_text_notes(model.pipeline)) + write_model(
        folder, model.decoder, source, target, max_order=max_order, threads=threads, progress=progress
    )


def moses_input(model: Model, lines: Iterable[str] | Lines, *, threads: int | None = None) -> list[str]:
    """Raw lines as the exported model reads them: tokenised, lower-cased, factored and escaped."""
    pipeline, layout = model.pipeline, Layout.of(model.features)
    text = lines if isinstance(lines, Lines) else Lines.of(lines, "the input")
    prepared = []
    for item in pipeline.prepare(pipeline.analyse(text, threads)):
        sentence = item.sentence
        copies = [words.spell(ids) for words, ids in zip(sentence.target, sentence.copies.tolist(), strict=True)]
        prepared.append(" ".join(map(layout.spell, zip(*sentence.tokens, strict=True), zip(*copies, strict=True))))
    return prepared
