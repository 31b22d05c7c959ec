"""Fetching, converting and splitting whole corpora."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from smt.corpus.catalogue import Entry, download
from smt.corpus.formats.pairs import Pair
from smt.corpus.formats.writing import open_aligned, write_pairs
from smt.corpus.partition import LEFT_OUT, PARTS, Partition, partition
from smt.errors import SmtError
from smt.experiment.parallel import PairFiles


def get_corpus(name: str, entry: Entry, folder: Path, report: Callable[[str], None]) -> PairFiles:
    """Download into `folder/downloads`, and write NAME.en, NAME.ar and any NAME.doc into `folder`."""
    if not entry.files:
        raise SmtError(f"{name}: {entry.instructions or 'the catalogue lists no file for it. Add one.'}")
    paths = []
    for file in entry.files:
        report(f"Fetching {file.url}")
        path, digest = download(file, folder / "downloads" / name)
        paths.append(path)
        if not file.sha256:
            report(f"The catalogue has no checksum to compare with. This copy's SHA-256 is {digest}.")
    source, target, documents = [*paths, None, None][:3]
    files = PairFiles(paths[0], target, entry.languages, documents=documents)

    def checked() -> Iterator[Pair]:
        try:
            yield from files.read_complete()
            if entry.pairs not in (None, count := files.complete + files.incomplete):
                raise SmtError(f"{source}: holds {count:,} pairs, where the catalogue expects {entry.pairs:,}.")
        except SmtError as error:
            raise SmtError(f"{error} To download it again, delete {paths[0].parent}.") from None

    write_pairs(folder / name, checked(), entry.languages)
    return files


def split_corpus(
    files: PairFiles,
    folder: Path,
    *,
    dev: int | None = None,
    test: int | None = None,
    by_document: bool = True,
    keep_repeats: bool = False,
    seed: int = 0,
) -> Partition:
    """Write train, dev and test into `folder`, each in the corpus's order. Files are read twice, to save memory."""
    held = None if files.can_be_reread else list(files.read_complete())

    def pairs() -> Iterator[Pair]:
        found = files.read_complete() if held is None else iter(held)
        return found if by_document else (Pair(pair.source, pair.target) for pair in found)

    result = partition(pairs(), dev, test, seed, keep_repeats)
    with ExitStack() as stack:
        writers = [open_aligned(stack, folder / part, files.languages, result.has_documents) for part in PARTS]
        for pair, part in zip(pairs(), result.parts.tolist(), strict=True):
            if part != LEFT_OUT:
                writers[part](pair)
    return result
