"""`smt.train`: from users' files to a stored model."""

from collections.abc import Callable, Iterable, Sequence

from smt.corpus.files import StrPath
from smt.corpus.store import require_replaceable
from smt.errors import SmtError
from smt.experiment.config_files import Settings, blamed_on, load_system, origin_of
from smt.experiment.extensions import Extension
from smt.experiment.lines import Corpus, Lines
from smt.experiment.model import KIND, Model
from smt.experiment.trainer import Trainer
from smt.text import language_of
from smt.work import Progress, silent


def train(
    source: StrPath | Iterable[str],
    target: StrPath | Iterable[str],
    output: StrPath | None = None,
    *,
    dev: tuple[StrPath | Iterable[str], StrPath | Iterable[str]] | None = None,
    tune: bool = True,
    system: StrPath | Settings = "best",
    mono: Sequence[StrPath | Iterable[str]] = (),
    src_lang: str = "en",
    tgt_lang: str = "ar",
    extensions: Sequence[Extension] = (),
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda message: None,
) -> Model:
    """Train a system on raw parallel text, given as two paths or two lists of lines, and store it in `output`.

    Args:
        dev: The source and target to tune on. Without them, pairs are held out if the corpus is large enough.
        tune: False keeps the system's starting weights.
        system: A preset's name, a TOML file, or a mapping like one.
        mono: Further texts in the target language, each for one more language model.
        extensions: Users' own factors and features.
        progress: Told of each step as it advances.
        report: Given each message, such as the counts of dropped pairs.
    """
    if dev and not tune:
        raise SmtError("A dev set is for tuning, and tuning is off. Give one or the other.")
    config, languages = load_system(system), (language_of(src_lang), language_of(tgt_lang))
    if output is not None:
        require_replaceable(output, KIND)

    def corpus(texts: Iterable[StrPath | Iterable[str]], role: str) -> Corpus:
        names = f"the {role} source", f"the {role} target"
        first, second = (Lines.of(text, name, encoding) for text, name in zip(texts, names, strict=True))
        return Corpus(first, second, *languages)

    trainer = Trainer(corpus([source, target], "training"), extensions, seed, threads, progress, report)
    trainer.monolingual = [Lines.of(text, "the monolingual text", encoding) for text in mono]
    with blamed_on(origin_of(system)):
        trainer.check(config)
    model = trainer.train(config, corpus(dev, "dev") if dev else None, tune)
    if output is not None:
        model.save(output)
    return model
