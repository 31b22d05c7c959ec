"""Time each command and Python entry point on one line, on the UN data and on a multiple of it, and on other text.

python tools/benchmark_commands.py --data DIR --models DIR -o DIR [--scale 10] [--only WORD ...]
"""

import argparse
import json
import shlex
import sys
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from benchmark_runs import SMT, Shell, quoted
from comparison.bench import apart

_SYSTEMS = "surface", "pos", "best"
_PYTHON = f"{shlex.quote(sys.executable)} -P -c"
_VARIED = 10  # one word type in this many is respelt in each copy of the training text

# In order, since some read what an earlier one wrote. "en" and "ar" are training text, and "test.*" test text.
_COMMANDS = {
    "clean": f"{SMT} clean en ar -o clean",
    "corpus convert": f"{SMT} corpus convert en ar -o pairs.tmx",
    "corpus split": f"{SMT} corpus split en ar -o parts --dev 0 --test 0; rm -r parts",
    "tokenize en": f"{SMT} tokenize clean.en --lang en --lowercase -o tokens.en",
    "tokenize ar": f"{SMT} tokenize clean.ar --lang ar -o tokens.ar",
    "tokenize --segment": f"{SMT} tokenize ar --lang ar --segment -o segments",
    "detokenize": f"{SMT} detokenize segments --lang ar -o out",
    "tag en": f"{SMT} tag en --lang en -o out",
    "tag ar": f"{SMT} tag ar --lang ar -o out",
    "align": f"{SMT} align tokens.en tokens.ar -o links",
    "symmetrize": f"{SMT} symmetrize links links -o out",
    "extract": f"{SMT} extract tokens.en tokens.ar links -o tables; rm -r tables",
    "lm train": f"{SMT} lm train tokens.ar --order 5 -o lm.arpa",
    "lm score": f"{SMT} lm score lm.arpa tokens.ar > out",
    "lexicon embed, one epoch": f"{SMT} lexicon embed en --lang en --epochs 1 --min-count 1 -o vectors; rm -r vectors",
    "train surface": f"{SMT} train en ar --system surface --no-tune -o model; rm -r model",
    **{f"translate {name}": f"{SMT} translate $MODELS/{name} test.en -o {name}.ar" for name in _SYSTEMS},
    "translate, one thread": f"{SMT} translate $MODELS/surface test.en --threads 1 -o out",
    "translate --json": f"{SMT} translate $MODELS/surface test.en --json -o out",
    "explain": f"{SMT} explain $MODELS/surface test.en > out",
    "tune, one round": f"cp -rl $MODELS/surface copy; {SMT} tune copy test.en test.ar --iterations 1; rm -r copy",
    "memory add": f"cp -rl $MODELS/best copy; {SMT} memory add copy test.en test.ar; rm -r copy",
    "score --against": f"{SMT} score best.ar --ref test.ar --against surface.ar > out",
    "Python translate": f"{_PYTHON} \"import smt; smt.load('$MODELS/surface').translate(open('test.en'))\"",
    "Python score": f"{_PYTHON} \"import smt; smt.score(list(open('best.ar')), list(open('test.ar')))\"",
}


def copies(lines: list[str], count: int) -> Iterator[str]:
    """Plain copies would bring no new phrase, so each further one doubles the second letter of some word types."""
    yield from lines
    for copy in range(1, count):
        words = {word for line in lines for word in line.split() if word.isalpha() and len(word) > 3}
        varied = {word: word[:2] + word[1:] for word in words if zlib.crc32(word.encode()) % _VARIED == copy % _VARIED}
        yield from (" ".join([varied.get(word, word) for word in line.split()]) for line in lines)


def write_inputs(data: Path, output: Path, scale: int) -> None:
    from smt.corpus.files import read_lines, write_lines

    for name in "line", "1x", f"{scale}x", "other":
        (output / name).mkdir(parents=True, exist_ok=True)
    for lang in "en", "ar":
        for path, name in (f"un/train.{lang}.gz", lang), (f"un/test.{lang}", f"test.{lang}"):
            lines = read_lines(data / path)
            write_lines(output / "line" / name, lines[:1])
            write_lines(output / "1x" / name, lines)
            write_lines(output / f"{scale}x" / name, copies(lines, scale))
    words, news = 0, read_lines(next(data.glob("news/ntrex.en*")))
    sentences = [line for line in news if (words := words + len(line.split())) <= 5000]
    texts = {
        "ntrex": news,
        "hansards": read_lines(data / "alignment/hansards.en.gz")[:2000],
        "novels": read_lines(next(data.glob("mono/eltec.en*z")))[:1000],
        "5,000 words": sentences,
        "5,000 words in a line": [" ".join(sentences)],
    }
    for name, lines in texts.items():
        write_lines(output / "other" / f"{name}.txt", lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds un/, news/, alignment/ and mono/")
    parser.add_argument("--models", type=Path, required=True, help=f"holds the models {', '.join(_SYSTEMS)}")
    parser.add_argument("-o", "--output", type=Path, required=True, help="gets the inputs and commands.json")
    parser.add_argument("--scale", type=int, default=10)
    parser.add_argument("--only", nargs="+", default=[""], help="time the rows whose names hold one of these")
    arguments = parser.parse_args()
    output, models = arguments.output.resolve(), quoted(arguments.models.resolve())
    apart(write_inputs, arguments.data, output, arguments.scale)
    rows = {name: [(size, c) for size in ("line", "1x", f"{arguments.scale}x")] for name, c in _COMMANDS.items()}
    for text in sorted((output / "other").glob("*.txt")):
        commands = (f"{SMT} translate $MODELS/{name} {quoted(text)} --no-split -o out" for name in _SYSTEMS)
        rows[f"{text.stem} ({len(text.read_bytes().split()):,} words)"] = [("other", command) for command in commands]
    print(f"Seconds and peak MB: on one line, 1x and {arguments.scale}x; on other text, with {', '.join(_SYSTEMS)}")
    results = {}
    for name, runs in rows.items():
        if any(word in name for word in arguments.only):
            costs = [Shell(output / folder, output).run(f"MODELS={models}; {command}") for folder, command in runs]
            print(f"{name:40}", *(f"{cost.seconds:8.2f} s{cost.peak_mb:7.0f}" for cost in costs), flush=True)
            results[name] = list(map(asdict, costs))
            (output / "commands.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
