"""Time and peak memory of converting and splitting a large six-language TMX, made by repeating the sample.

python tools/benchmark_formats.py [--megabytes N]
"""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path
from xml.sax.saxutils import escape

from benchmark_runs import SMT, Shell

SAMPLE = Path(__file__).resolve().parents[1] / "corpora" / "sample.train.tsv"
LANGUAGES = ("EN", "ar-EG", "ES", "FR", "RU", "ZH")
SENTENCES_A_UNIT, UNITS_A_DOCUMENT = 4, 50


def write_tmx(path: Path, size: int) -> int:
    """Write distinct units of paragraph length with inline markup, up to `size` bytes, and count them."""
    pairs = cycle([escape(line).split("\t") for line in SAMPLE.read_text("utf-8").splitlines()])
    units = 0
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4"><header/><body>\n')
        while file.tell() < size:
            sides = zip(*(next(pairs) for _ in range(SENTENCES_A_UNIT)), strict=True)
            texts = [
                f'{units}. <hi type="lead">{first}</hi> {" ".join(rest)}<ph>&lt;br/></ph>' for first, *rest in sides
            ]
            variants = (f'<tuv xml:lang="{c}"><seg>{text}</seg></tuv>\n' for c, text in zip(LANGUAGES, cycle(texts)))
            file.write(f'<tu tuid="{units // UNITS_A_DOCUMENT}:{units}">\n{"".join(variants)}</tu>\n'.encode())
            units += 1
        file.write(b"</body></tmx>\n")
    return units


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        shell = Shell(folder := Path(name), folder)
        units = write_tmx(folder / "big.tmx", args.megabytes << 20)
        print(f"{args.megabytes:,} MB, {units:,} units")
        for command in ("convert big.tmx -o big", "split big.en big.ar -o parts"):
            cost = shell.run(f"{SMT} corpus {command}")
            print(f"{command:30}{cost.seconds:7.1f} s{cost.cpu_seconds:7.1f} CPU s{cost.peak_mb:6.0f} MB at the peak")
        print((folder / "log").read_text("utf-8"), end="")


if __name__ == "__main__":
    main()
