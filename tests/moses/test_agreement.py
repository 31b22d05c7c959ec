"""`smt decode` against Moses's own output, and under Moses's own tuning script."""

import re
import shlex
import sys

import pytest

from smt.cli.decode import run


def best_lines(path):
    """Each sentence's best translation, the names of its features, their values, and its score."""
    best = {}
    for line in path.read_text().splitlines():
        number, text, features, score = line.split(" ||| ")
        values = [float(field) for field in features.split() if not field.endswith("=")]
        best.setdefault(int(number), (text, re.findall(r"\S+=", features), values, float(score)))
    return list(best.values())


@pytest.mark.parametrize("system", ["surface", "pos", "generation"])
def test_best_translations_have_moses_scores(shared, tmp_path, capsys, system):
    folder, listed = shared / "moses", tmp_path / "list"
    flags = "-f", folder / f"{system}.ini", "-i", folder / "input.en", "-s", 3000, "-n-best-list", listed, 5, "distinct"
    run(list(map(str, flags)))
    pairs = list(zip(best_lines(listed), best_lines(folder / f"{system}.nbest"), strict=True))
    assert capsys.readouterr().out.splitlines() == [ours[0] for ours, _ in pairs]
    assert sum(abs(ours[3] - theirs[3]) <= 0.01 for ours, theirs in pairs) >= 48
    for ours, theirs in pairs:
        assert ours[1] == theirs[1]
        if ours[0] == theirs[0]:
            assert ours[2] == pytest.approx(theirs[2], abs=0.002)


@pytest.mark.parametrize(
    "flags",
    [
        "-t -print-alignment-info -output-factors 1 0 -mark-unknown -print-id -output-hypo-score",
        "-report-all-factors -drop-unknown",
        "-n-best-list - 1 -t -include-segmentation-in-n-best -print-alignment-info-in-n-best",
        "-n-best-list - 1 -labeled-n-best-list false -xml-input exclusive",
        "-show-weights",
    ],
)
def test_output_is_moses_to_the_character(toy, run_peer, flags):
    text = 'the black cat\n\nred wine k9\nthe dog\n<n translation="gros|A chat|N" prob="0.3">cat</n> black\n'
    text = text if "xml" in flags else text.rpartition("<n")[0]
    theirs = run_peer("moses", "-f", "moses.ini", *flags.split(), stdin=text, cwd=toy.folder)
    assert toy.decode(text, *flags.split()) == theirs.splitlines()


def test_mert_moses_tunes_with_our_decoder(toy, peer, run_peer):
    source, reference = "the cat black the cat black\n" * 2, "le minou noir le minou noir"
    toy.edit("[distortion-limit]\n6", "[distortion-limit]\n0")
    assert toy.decode(source)[0].strip() != reference
    toy.write("reference", f"{reference}\n" * 2)
    toy.write("smt-moses", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m smt decode "$@"\n')
    (toy.folder / "smt-moses").chmod(0o755)
    toy.edit("path=", f"path={toy.folder}/")
    files = [toy.folder / name for name in ("input", "reference", "smt-moses", "moses.ini")]
    options = "--mertdir", peer("evaluator").parent, "--maximum-iterations", 2, "--predictable-seeds", "--nbest", 200
    run_peer("mert-moses.pl", *files, *options, "--decoder-flags", "-threads 2 -v 0", cwd=toy.folder)
    toy.ini = toy.folder / "mert-work" / "moses.ini"
    assert toy.decode(source)[0].strip() == reference
