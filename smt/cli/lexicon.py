"""`smt lexicon embed`, `map`, `induce`, `eval` and `run`."""

import json
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt.cli.options import Encoding, Json, Language, Output, Quiet, Seed, Threads, require_apart, say, show_progress

if TYPE_CHECKING:
    from smt.lexicon import CrossLingualMap

app = typer.Typer(name="lexicon", help="Induce translations from monolingual text.", no_args_is_help=True)


class Embedding(StrEnum):
    FASTTEXT = "fasttext"
    BPE = "bpe"


class Method(StrEnum):
    SUPERVISED = "supervised"
    SEMI_SUPERVISED = "semi-supervised"
    UNSUPERVISED = "unsupervised"


class Measure(StrEnum):
    CSLS = "csls"
    COSINE = "cosine"


Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]
MapFolder = Annotated[Path, typer.Argument(metavar="MAP", help="A folder that `smt lexicon map` wrote.")]
MeasureOption = Annotated[Measure, typer.Option(case_sensitive=False, help="How vectors are compared.")]
Weight = Annotated[
    float | None,
    typer.Option("--lambda", min=0, max=1, help="The measure's share of the score; spelling has the rest. Default: 1."),
]
Dev = Annotated[Path | None, typer.Option(metavar="TSV", help="Tune --lambda on this dictionary.")]


@app.command()
def embed(
    output: Folder,
    path: Annotated[
        Path | None, typer.Argument(metavar="[TEXT]", help="Raw text. Default, or -: standard input.")
    ] = None,
    lang: Language = "en",
    method: Annotated[Embedding, typer.Option(case_sensitive=False, help="The sub-words.")] = Embedding.FASTTEXT,
    dimensions: Annotated[int, typer.Option(min=1, help="The length of a vector.")] = 300,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 5,
    min_count: Annotated[int, typer.Option(min=1, help="A rarer word is unknown.")] = 5,
    pieces: Annotated[int, typer.Option(min=1, help="The most pieces that BPE makes.")] = 20_000,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train sub-word embeddings on monolingual text."""
    from smt import lexicon
    from smt.corpus.files import display_name
    from smt.corpus.store import require_replaceable
    from smt.experiment.config_files import blamed_on
    from smt.experiment.lexicon_files import read_text

    require_replaceable(output, lexicon.embeddings.KIND)
    settings = lexicon.EmbedSettings(dimensions, epochs, min_count, pieces)
    with show_progress(quiet) as progress:
        progress("Reading the text", 0, 0)
        text = read_text(path, lang, encoding)
        with blamed_on(display_name(path)):
            embeddings = lexicon.embed(text, method, settings, seed=seed, progress=progress)
    lexicon.save_embeddings(output, embeddings)
    say(f"Wrote the vectors of {len(embeddings):,} words, from {len(text.ids):,} tokens, to {output}.", quiet)


@app.command("map")
def map_(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="Embeddings: a folder, or a .bin or .vec file.")],
    target: Annotated[Path, typer.Argument(metavar="TGT", help="The same for the target language.")],
    output: Folder,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="From a dictionary, a few pairs or none.")
    ] = Method.SUPERVISED,
    dictionary: Annotated[Path | None, typer.Option(metavar="TSV", help="The pairs to start from.")] = None,
    max_words: Annotated[int, typer.Option(min=2, help="Of a .bin or .vec file, read the first so many.")] = 200_000,
    threads: Threads = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Bring two languages' embeddings into one space."""
    from smt import lexicon
    from smt.corpus.store import require_replaceable
    from smt.experiment.config_files import blamed_on
    from smt.experiment.lexicon_files import read_dictionary

    if (method == Method.UNSUPERVISED) == bool(dictionary):
        need = "takes none" if dictionary else "needs one; without, use --method unsupervised"
        raise typer.BadParameter(f"The {method} method {need}.", param_hint="--dictionary")
    require_replaceable(output, lexicon.maps.KIND)
    pairs = read_dictionary(dictionary, encoding) if dictionary else []
    with show_progress(quiet) as progress:
        progress("Reading the embeddings", 0, 0)
        first, second = (lexicon.read_embeddings(path, max_words, encoding) for path in (source, target))
        with blamed_on(dictionary or source):
            mapping = lexicon.learn_map(first, second, method, pairs, seed=seed, threads=threads, progress=progress)
    lexicon.save_map(output, mapping)
    fit = mapping.fit
    say(f"Wrote {output}: {fit.pairs:,} seed pairs, {fit.iterations} iterations, agreement {fit.agreement:.2f}.", quiet)
    _warn_if_failed(output, mapping)


@app.command()
def induce(
    folder: MapFolder,
    path: Annotated[
        Path | None, typer.Argument(metavar="[WORDS]", help="A word a line. Default, or -: standard input.")
    ] = None,
    n_best: Annotated[int, typer.Option("--n-best", "-n", min=1, help="Candidates for each word.")] = 10,
    measure: MeasureOption = Measure.CSLS,
    weight: Weight = None,
    dev: Dev = None,
    as_json: Json = False,
    output: Output = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Write each word and its best translations, parted by tabs."""
    from smt import lexicon
    from smt.corpus.files import read_batches, write_batches

    require_apart([output], [path, dev])
    mapping, chosen = _open(folder, measure, weight, dev, threads, encoding, quiet)

    def answer(typed: str, word: str, found: list[tuple[str, float]]) -> str:
        if not as_json:
            return "\t".join([typed, *(target for target, _ in found)])
        candidates = [{"word": target, "score": round(score, 6)} for target, score in found]
        known = word in mapping.source.vocabulary
        return json.dumps({"word": typed, "known": known, "candidates": candidates}, ensure_ascii=False)

    def answers() -> Iterator[list[str]]:
        for lines in read_batches(path, encoding):
            typed = [" ".join(line.split()) for line in lines]
            words = list(map(lexicon.fold, typed))
            asked = list(dict.fromkeys(filter(None, words)))
            found = lexicon.induce(mapping, asked, n_best, measure=measure, weight=chosen, threads=threads)
            by_word = dict(zip(asked, found, strict=True))
            yield [answer(line, word, by_word.get(word, [])) for line, word in zip(typed, words, strict=True)]

    write_batches(output, answers())


@app.command("eval")
def eval_(
    folder: MapFolder,
    path: Annotated[Path, typer.Argument(metavar="TSV", help="Test words and their translations, a pair a line.")],
    measure: MeasureOption = Measure.CSLS,
    weight: Weight = None,
    dev: Dev = None,
    as_json: Json = False,
    threads: Threads = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Score a map's translations against a dictionary."""
    from smt import lexicon
    from smt.corpus.files import write_lines
    from smt.experiment.lexicon_files import read_dictionary
    from smt.experiment.lexicon_report import score_table

    pairs = read_dictionary(path, encoding)
    mapping, chosen = _open(folder, measure, weight, dev, threads, encoding, quiet)
    [scores] = lexicon.evaluate(mapping, pairs, [chosen], measure=measure, seed=seed, threads=threads)
    scores["converged"] = mapping.fit.converged
    write_lines(None, [json.dumps(scores, indent=1)] if as_json else score_table(scores))


@app.command()
def run(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="A grid's TOML file, or lexicon.")],
    output: Folder,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The data's folder. Default: CONFIG's.")] = None,
    threads: Threads = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Embed, map and score every cell of a grid. Finished steps are reused."""
    from smt.corpus.files import write_lines
    from smt.experiment.lexicon_config import load_grid
    from smt.experiment.lexicon_grid import run_grid
    from smt.experiment.lexicon_report import grid_table

    with show_progress(quiet) as progress:
        cells = run_grid(load_grid(config, data), output, seed, threads, encoding, progress)
    say(f"Wrote the embeddings, the dictionaries and results.json to {output}.", quiet)
    write_lines(None, grid_table(cells))


def _open(
    folder: Path, measure: str, weight: float | None, dev: Path | None, threads: int | None, encoding: str, quiet: bool
) -> tuple["CrossLingualMap", float]:
    """The map, and the λ to use with it."""
    from smt.lexicon import load_map, tune_weight

    if dev and weight is not None:
        raise typer.BadParameter("Give it, or tune it with --dev, but not both.", param_hint="--lambda")
    mapping = load_map(folder)
    _warn_if_failed(folder, mapping)
    if dev:
        from smt.experiment.lexicon_files import read_dictionary

        weight = tune_weight(mapping, read_dictionary(dev, encoding), measure=measure, threads=threads)
        say(f"The best --lambda on {dev} is {weight}.", quiet)
    return mapping, 1.0 if weight is None else weight


def _warn_if_failed(folder: Path, mapping: "CrossLingualMap") -> None:
    if not mapping.fit.converged:
        say(
            f"warning: {folder} failed to converge, so expect wrong translations. "
            "Give a larger dictionary, or embeddings of more text on like subjects."
        )
