"""`smt.train`: from users' files to a stored model."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from smt.corpus.cleaning import look_swapped
from smt.corpus.files import StrPath
from smt.corpus.formats.kinds import format_named
from smt.corpus.store import require_replaceable
from smt.errors import SmtError
from smt.experiment.config_files import Settings, blamed_on, load_system, origin_of
from smt.experiment.extensions import Extension
from smt.experiment.lines import Corpus, Lines
from smt.experiment.model import KIND, Model
from smt.experiment.parallel import Given, read_texts
from smt.experiment.trainer import Trainer
from smt.lexicon import CrossLingualMap, load_map
from smt.text import language_of
from smt.work import Progress, silent
from smt.workspace import Cluster, open_workspace


def train(
    source: Given,
    target: Given | None = None,
    output: StrPath | None = None,
    *,
    dev: StrPath | tuple[Given, Given | None] | None = None,
    tune: bool = True,
    system: StrPath | Settings = "best",
    mono: Sequence[Given] = (),
    src_mono: Sequence[Given] = (),
    lexicon: StrPath | CrossLingualMap | None = None,
    src_lang: str = "en",
    tgt_lang: str = "ar",
    extensions: Sequence[Extension] = (),
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    temp_dir: StrPath | None = None,
    cluster: "Cluster | None" = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda message: None,
) -> Model:
    """Train a system on raw parallel text, given as two paths or two lists of lines, and store it in `output`.

    One bilingual file stands in for both, as in `train("memory.tmx", "my-model")`.

    Args:
        dev: A bilingual file, or a source and a target, to tune on. By default a large corpus has pairs held out.
        tune: False keeps the system's starting weights.
        system: A preset's name, a TOML file, or a mapping like one.
        mono: Further texts in the target language, each for one more language model. One that is written in the
            source language's script instead counts as `src_mono`.
        src_mono: Further texts in the source language. With `mono`, they give a lexicon for unknown words.
        lexicon: Such a lexicon that is learnt already: a cross-lingual map, or its folder.
        extensions: Users' own factors and features.
        memory, temp_dir, cluster: As `open_workspace` takes them. They change nothing in the model.
        progress: Told of each step as it advances.
        report: Given each message, such as the counts of dropped pairs.
    """
    if dev and not tune:
        raise SmtError("A dev set is for tuning, and tuning is off. Give one or the other.")
    if output is None and _names_bilingual_file_and_folder(source, target):
        target, output = None, cast(StrPath, target)
    config, languages = load_system(system), (language_of(src_lang), language_of(tgt_lang))
    if output is not None:
        require_replaceable(output, KIND)

    def corpus(texts: StrPath | tuple[Given, Given | None], role: str) -> Corpus:
        first, second = (texts, None) if isinstance(texts, str | os.PathLike) else texts
        return Corpus(*read_texts(first, second, languages, encoding, role), *languages)

    with open_workspace(memory, temp_dir, cluster, beside=output) as workspace:
        trainer = Trainer(corpus((source, target), "training"), extensions, seed, threads, progress, report, workspace)
        source_texts, target_texts = [Lines.of(text, "the monolingual source text", encoding) for text in src_mono], []
        for text in (Lines.of(text, "the monolingual text", encoding) for text in mono):
            if any(map(str.strip, text.lines)) and look_swapped(trainer.corpus.target.lines, text.lines, *languages):
                report(f"Taking {text.name} as source text, since it is in the script of {languages[0]}.")
                source_texts.append(text)
            else:
                target_texts.append(text)
        trainer.source_monolingual, trainer.monolingual = source_texts, target_texts
        trainer.lexicon = load_map(lexicon) if isinstance(lexicon, str | os.PathLike) else lexicon
        with blamed_on(origin_of(system)):
            trainer.check(config)
        model = trainer.train(config, corpus(dev, "dev") if dev else None, tune)
        if output is not None:
            model.save(output)
    return model


def _names_bilingual_file_and_folder(first: Given, second: Given | None) -> bool:
    if not isinstance(first, str | os.PathLike) or not isinstance(second, str | os.PathLike):
        return False
    return bool(format_named(first)) and not format_named(second) and not Path(second).is_file()
