"""`smt clean`, `smt tokenize` and `smt detokenize`."""

from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import (
    Encoding,
    Extensions,
    Input,
    Language,
    Output,
    Quiet,
    Source,
    SourceLanguage,
    Target,
    TargetLanguage,
    Threads,
    require_apart,
    say,
    show_progress,
)

app = typer.Typer()

_REMEMBERED_CHUNKS = 1 << 18


@app.command()
def clean(
    source: Source,
    target: Target,
    prefix: Annotated[Path, typer.Option("--output", "-o", metavar="PREFIX", help="Writes PREFIX.en and PREFIX.ar.")],
    max_length: Annotated[int, typer.Option(min=1, help="The most tokens on a side.")] = 100,
    max_ratio: Annotated[float, typer.Option(min=1, help="The most that one side may outnumber the other.")] = 9,
    misaligned: Annotated[
        bool, typer.Option("--misaligned", help="Also drop pairs that do not translate each other.")
    ] = False,
    aligner: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Like --misaligned, judged by what `smt align --save` wrote.")
    ] = None,
    src_lang: SourceLanguage = "en",
    tgt_lang: TargetLanguage = "ar",
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Drop empty, over-long, badly proportioned and, if asked, misaligned pairs. The others stay as typed."""
    import smt.align as aligning
    from smt.align.pairs import MAX_WORDS
    from smt.corpus import cleaning
    from smt.corpus.files import write_together
    from smt.experiment.lines import Corpus, Lines
    from smt.experiment.reader import Reader

    if src_lang == tgt_lang:
        raise typer.BadParameter("--src-lang and --tgt-lang name the two output files, so they must differ.")
    outputs = [Path(f"{prefix}.{lang}") for lang in (src_lang, tgt_lang)]
    require_apart(outputs, [source, target])
    judge = aligning.load_aligner(aligner) if aligner else None
    if (misaligned or judge) and max_length > MAX_WORDS:
        raise typer.BadParameter(f"at most {MAX_WORDS} tokens can be aligned.", param_hint="--max-length")
    corpus = Corpus(Lines.of(source, "", encoding), Lines.of(target, "", encoding), src_lang, tgt_lang)
    texts = Reader(src_lang).words(corpus.source).surface, Reader(tgt_lang).words(corpus.target).surface
    result = cleaning.clean(texts[0].lengths, texts[1].lengths, cleaning.CleanSettings(max_length, max_ratio))
    if misaligned or judge:
        first, second = (text.select(result.kept) for text in texts)
        with show_progress(quiet) as progress:
            faulty = aligning.misaligned(first, second, judge, threads=threads, progress=progress)
        result = result.without("misaligned", faulty)
    sides = [compress(text.lines, result.kept) for text in (corpus.source, corpus.target)]
    write_together(dict(zip(outputs, sides, strict=True)))
    say(str(result), quiet)


@app.command()
def tokenize(
    source: Input = None,
    *,
    lang: Annotated[str | None, typer.Option(metavar="L", help="Language, such as en or ar.")] = None,
    model: Annotated[Path | None, typer.Option(help="Instead of --lang: make input for this model's export.")] = None,
    extensions: Extensions = None,
    segment: Annotated[bool, typer.Option("--segment", help="Split off Arabic clitics too.")] = False,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Lower-case the tokens.")] = False,
    output: Output = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Normalise text and put a space between its tokens."""
    from smt.corpus.files import read_batches, write_batches
    from smt.text import Tokenizer, language_of

    require_apart([output], [source])
    if model and not (lang or segment or lowercase):
        return _tokenize_for_moses(model, extensions or [], source, output, threads, encoding)
    if model or extensions or not lang:
        raise typer.BadParameter("give --lang, with any --segment or --lowercase, or --model, with any --extensions.")
    lang = language_of(lang)
    if segment:
        return _segment(lang, lowercase, source, output, threads, encoding)
    split = Tokenizer(lang).split_chunk

    @lru_cache(_REMEMBERED_CHUNKS)
    def spaced(chunk: str) -> str:
        return " ".join(split(chunk)).lower() if lowercase else " ".join(split(chunk))

    batches = read_batches(source, encoding)
    write_batches(output, ([" ".join(filter(None, map(spaced, line.split()))) for line in lines] for lines in batches))


def _segment(
    lang: str, lowercase: bool, source: Path | None, output: Path | None, threads: int | None, encoding: str
) -> None:
    from smt.cli.batches import answer_batches, read_raw, written
    from smt.corpus.files import write_batches
    from smt.factors.loading import clitic_splitter

    splitter = clitic_splitter(lang)

    def answer(lines: list[str]) -> list[str]:
        text = splitter.segment(read_raw(lines, lang), threads=1)
        return written([text.map_types(str.lower) if lowercase else text])

    write_batches(output, answer_batches(answer, source, encoding, threads))


def _tokenize_for_moses(
    folder: Path, extensions: list[Path], source: Path | None, output: Path | None, threads: int | None, encoding: str
) -> None:
    from smt.corpus.files import write_batches
    from smt.experiment.documents import Document
    from smt.experiment.export import moses_input
    from smt.experiment.extensions import load_extensions
    from smt.experiment.model import load

    model = load(folder, load_extensions(extensions))
    batches = Document(source, encoding).batches()
    write_batches(output, (moses_input(model, batch, threads=threads) for batch in batches))


@app.command()
def detokenize(source: Input = None, *, lang: Language, output: Output = None, encoding: Encoding = "utf-8") -> None:
    """Join tokens, and marked Arabic clitics, into text that looks typed."""
    from smt.corpus.files import read_batches, write_batches
    from smt.text import Detokenizer
    from smt.text.clitics import join_clitics

    require_apart([output], [source])
    join = Detokenizer(lang).detokenize

    def answer(line: str) -> str:
        return join(join_clitics(line.split()) if lang == "ar" and "+" in line else line.split())

    write_batches(output, (map(answer, lines) for lines in read_batches(source, encoding)))
