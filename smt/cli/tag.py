"""`smt tag`, `smt tagger train` and `smt tagger eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import (
    Encoding,
    Input,
    Json,
    Language,
    Output,
    Quiet,
    Seed,
    Threads,
    require_apart,
    say,
    show_progress,
)

app = typer.Typer()
tagger_app = typer.Typer(help="Train and score built-in taggers.", no_args_is_help=True)
app.add_typer(tagger_app, name="tagger")

Treebank = Annotated[Path, typer.Argument(metavar="CONLLU", help="A treebank; - is standard input.")]


@app.command()
def tag(
    lang: Language,
    path: Input = None,
    output: Output = None,
    factors: Annotated[str, typer.Option(help="Any of pos, lemma and morph, with commas between.")] = "pos",
    tagger: Annotated[str, typer.Option(help="builtin, stanza, nltk, or a trained tagger's folder.")] = "builtin",
    tokenized: Annotated[bool, typer.Option("--tokenized", help="Split the input at spaces only.")] = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Tokenise and tag text. Each token comes out as word|POS, or with the factors that you name."""
    from smt.cli.batches import answer_batches, read_raw, written
    from smt.corpus.files import write_batches
    from smt.corpus.text import Text
    from smt.factors import BuiltinTagger, load_tagger

    require_apart([output], [path])
    names = [name.strip() for name in factors.lower().split(",")]
    annotator = load_tagger(tagger, lang)
    annotator.require(names)
    # Other libraries' taggers are given the threads, and one batch at a time.
    across, within = (threads, 1) if isinstance(annotator, BuiltinTagger) else (1, threads)

    def tagged(lines: list[str]) -> list[str]:
        text = Text.from_tokenized(lines) if tokenized else read_raw(lines, lang)
        values = annotator.annotate(text, names, threads=within)
        return written([text, *(values[name] for name in names)])

    write_batches(output, answer_batches(tagged, path, encoding, across))


@tagger_app.command()
def train(
    treebank: Treebank,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TAGGER", help="The folder to write.")],
    raw: Annotated[Path | None, typer.Option(help="Tokenised, unlabelled text to learn word classes from.")] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the treebank.")] = 10,
    prune: Annotated[float, typer.Option(min=0, help="Drop smaller weights, for a smaller tagger.")] = 1.0,
    seed: Seed = 0,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a tagger on a CoNLL-U file: its splits of tokens, tags, features and lemmas, whichever it has."""
    from smt.corpus.conllu import read_treebank
    from smt.corpus.files import read_lines
    from smt.corpus.store import require_replaceable
    from smt.corpus.text import Text
    from smt.factors import TaggerSettings, raw_lexicon, train_tagger
    from smt.factors.builtin import KIND

    require_replaceable(output, KIND)
    settings, sentences = TaggerSettings(epochs, prune, seed), read_treebank(treebank, encoding)
    with show_progress(quiet) as progress:
        lexicon = None
        if raw:
            text = Text.from_tokenized(read_lines(raw, encoding))
            lexicon = raw_lexicon(text, seed=seed, threads=threads, progress=progress)
        tagger = train_tagger(sentences, settings, lexicon, threads=threads, progress=progress)
    tagger.save(output)
    say(f"Wrote {output}, which learnt {', '.join(tagger.factors)} from {len(sentences):,} sentences.", quiet)


@tagger_app.command("eval")
def evaluate(
    treebank: Treebank,
    tagger: Annotated[str, typer.Option(help="A trained tagger's folder, or builtin, stanza or nltk with --lang.")],
    lang: Language = "",
    as_json: Json = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a tagger from 0 to 100: upos, xpos, feats and lemma on gold words, and word_f1 of its splits."""
    from smt.corpus.conllu import read_treebank
    from smt.factors import evaluate_tagger, load_tagger
    from smt.factors.loading import NAMES

    if tagger.lower() in NAMES and not lang:
        raise typer.BadParameter(f"{tagger} needs --lang.", param_hint="--tagger")
    scores = evaluate_tagger(load_tagger(tagger, lang), read_treebank(treebank, encoding), threads=threads)
    if as_json:
        print(json.dumps({name: score and round(score, 2) for name, score in scores.items()}))
    else:
        print("\n".join(f"{name:8}{score:7.2f}" for name, score in scores.items() if score is not None))
