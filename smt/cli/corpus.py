"""`smt corpus`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt.cli.options import Encoding, Json, Quiet, Seed, SourceLanguage, TargetLanguage, require_apart, say
from smt.cli.parallel import OptionalTarget, SourceOrBoth

if TYPE_CHECKING:
    from smt.experiment.parallel import PairFiles

app = typer.Typer(name="corpus", help="Fetch, convert and split parallel text.", no_args_is_help=True)

Catalogue = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Default: the bundled catalogue.")]
Documents = Annotated[
    bool, typer.Option("--documents/--no-documents", help="Use the documents that the file, or a NAME.doc, names.")
]
Size = Annotated[int | None, typer.Option(min=0, metavar="N", help="Pairs. Default: a tenth, up to 1,000.")]


@app.command("list")
def list_corpora(catalogue: Catalogue = None, as_json: Json = False) -> None:
    """Show the public corpora, with their licences."""
    from smt.corpus.catalogue import read_catalogue
    from smt.corpus.files import write_lines

    entries = read_catalogue(catalogue)
    if as_json:
        return write_lines(None, [json.dumps({name: entry.model_dump() for name, entry in entries.items()})])
    width = max(map(len, entries), default=0)
    for name, entry in entries.items():
        size = f"{entry.pairs:,} pairs. " if entry.pairs else ""
        write_lines(None, [f"{name:{width}}  {entry.title}", f"{'':{width}}  {size}Licence: {entry.licence}"])


@app.command()
def get(
    name: Annotated[str, typer.Argument(metavar="NAME", help="One that `smt corpus list` shows.")],
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Gets NAME.en and NAME.ar.")] = Path(),
    catalogue: Catalogue = None,
    quiet: Quiet = False,
) -> None:
    """Download a corpus and write it as line-aligned files."""
    from smt.corpus.catalogue import find_entry, read_catalogue
    from smt.experiment.corpora import get_corpus

    name, entry = find_entry(read_catalogue(catalogue), name)
    files = get_corpus(name, entry, folder, lambda message: say(message, quiet))
    say(_written(files, " and ".join(f"{folder / name}.{language}" for language in entry.languages)), quiet)
    say(f"Licence: {entry.licence}." + (f" Credit: {entry.credit}." if entry.credit else ""), quiet)


@app.command()
def split(
    source: SourceOrBoth,
    target: OptionalTarget = None,
    *,
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Gets train.en, dev.en and so on.")],
    dev: Size = None,
    test: Size = None,
    documents: Documents = True,
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Keep held-out pairs whose source other documents have too.")
    ] = False,
    src_lang: SourceLanguage = "en",
    tgt_lang: TargetLanguage = "ar",
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Make training, development and test sets that share no document and no source sentence."""
    from smt.corpus.formats.writing import aligned_files
    from smt.corpus.partition import PARTS
    from smt.experiment.corpora import split_corpus

    files = _files(source, target, (src_lang, tgt_lang), encoding, documents)
    require_apart([path for part in PARTS for path in aligned_files(folder / part, files.languages)], [source, target])
    result = split_corpus(
        files, folder, dev=dev, test=test, by_document=documents, keep_repeats=keep_repeats, seed=seed
    )
    *sizes, repeats = result.sizes
    counts = ", ".join(f"{size:,} {part}" for part, size in zip(PARTS, sizes, strict=True))
    say(f"Wrote {counts} pairs to {folder}{', by whole documents' * result.has_documents}.{_left_out(files)}", quiet)
    if repeats:
        say(f"Left out {repeats:,} held-out pairs whose source another part has too.", quiet)


@app.command()
def convert(
    source: SourceOrBoth,
    target: OptionalTarget = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="NAME.tmx, NAME.tsv, or the prefix of two files. Default: TSV, printed."),
    ] = None,
    documents: Documents = True,
    src_lang: SourceLanguage = "en",
    tgt_lang: TargetLanguage = "ar",
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Write the finished pairs of a corpus in another format."""
    from smt.corpus.formats.writing import output_files, write_pairs

    files = _files(source, target, (src_lang, tgt_lang), encoding, documents)
    require_apart(output_files(output, files.languages), [source, target])
    pairs = files.read_complete()
    write_pairs(output, pairs if documents else (pair._replace(document="") for pair in pairs), files.languages)
    say(_written(files, " and ".join(map(str, output_files(output, files.languages)[:2])) or "standard output"), quiet)


def _files(source: Path, target: Path | None, languages: tuple[str, str], encoding: str, listed: bool) -> "PairFiles":
    from smt.experiment.parallel import PairFiles

    files = PairFiles(source, target, languages, encoding)
    files.documents = files.list_beside() if listed else None
    return files


def _written(files: "PairFiles", place: str) -> str:
    return f"Wrote {files.complete:,} pairs to {place}.{_left_out(files)}"


def _left_out(files: "PairFiles") -> str:
    return f" Left out {files.incomplete:,} with an empty or unfinished side." if files.incomplete else ""
