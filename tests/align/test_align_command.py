import gzip
from xml.etree import ElementTree

import pytest

from smt.align import Gold, align, dictionary, draw_grid, evaluate, save_aligner, train_aligner
from smt.align.formats import format_links, read_gold, read_pairs
from smt.corpus.files import read_lines
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.text import Tokenizer

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def folder(tmp_path, toy):
    for name, lines in ("en", toy[0]), ("ar", toy[1]), ("gold", list(format_links(Links.from_lists(toy[2][:20])))):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return tmp_path


def test_everything_at_once(smt_cli, folder, toy):
    options = "-o links --save saved --scores scores --dictionary words --gold gold --svg grid.svg --line 3"
    result = smt_cli("align", "en", "ar", *options.split(), cwd=folder)
    assert result.stdout == "precision 100.00  recall 100.00  AER 0.00\n"
    links = (folder / "links").read_text()
    assert links.splitlines() == list(format_links(align(*map(Text.from_tokenized, toy[:2]))))
    assert len([float(score) for score in (folder / "scores").read_text().splitlines()]) == len(toy[0])
    assert "noun7\tاسم7\t" in (folder / "words").read_text("utf-8")
    assert len(ElementTree.parse(folder / "grid.svg").findall(f"{SVG}circle")) == len(toy[2][2])

    loaded = smt_cli("align", "en", "ar", "--load", "saved", "--gold", "gold", "-q", cwd=folder)
    assert (loaded.stdout, loaded.stderr) == (links, result.stdout)
    new = smt_cli("align", "--load", "saved", stdin="zebra ||| حمار\nnoun1 |||\n\nadj1 noun2 ||| اسم2 صفة1", cwd=folder)
    assert new.stdout == "0-0\n\n\n0-1 1-0\n"


@pytest.mark.parametrize("option", ["--misaligned", "--aligner saved"])
def test_clean_drops_misaligned_pairs(smt_cli, folder, toy, option):
    good = list(zip(toy[0], toy[1], strict=True))
    bad = [
        ("adj1 noun2 noun3 adj4 noun5", "اسم11 صفة7 اسم12 اسم13 صفة8"),
        ("noun20 noun21", "اسم30 اسم31"),
    ]
    for name, lines in zip("st", zip(("empty", ""), bad[0], *good, bad[1], strict=True), strict=True):
        (folder / name).write_text("\n".join(lines), "utf-8")
    texts = [Text.from_sentences(map(Tokenizer("en").tokenize, side)) for side in toy[:2]]
    save_aligner(train_aligner(*texts)[0], folder / "saved")
    result = smt_cli("clean", "s", "t", "-o", "out", *option.split(), cwd=folder)
    assert "1 empty, 0 too long, 0 badly proportioned, 2 misaligned." in result.stderr
    assert list(zip(read_lines(folder / "out.en"), read_lines(folder / "out.ar"), strict=True)) == good


def test_encodings_and_letter_case(smt_cli, folder, toy):
    lines = "\r\n".join(map(" ||| ".join, zip(toy[0], toy[1], strict=True)))
    (folder / "both.gz").write_bytes(gzip.compress(lines.encode("windows-1256")))
    plain = smt_cli("align", "en", "ar", "--model", "ibm2", "--symmetrize", "union", cwd=folder)
    options = "--encoding windows-1256 --model IBM2 --symmetrize Union"
    assert smt_cli("align", "both.gz", *options.split(), cwd=folder).stdout == plain.stdout
    assert "--encoding" in smt_cli("align", "both.gz", status=1, cwd=folder).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("en gold", 1, "en has 400, gold has 20"),
        ("en", 1, "en, line 1: has 0 |||"),
        ("en ar -o ar", 1, "is an input too"),
        ("en ar -o out --scores out", 1, "two outputs"),
        ("en ar --save .", 1, "is not a word aligner"),
        ("en ar --load .", 1, "is not a word aligner"),
        ("en ar --svg out --line 401", 1, "no line 401"),
        ("en ar --model ibm5", 2, "not an alignment model"),
        ("en ar --symmetrize both", 2, "not a way to symmetrise"),
        ("en ar --load saved --no-stems", 2, "does not train"),
    ],
)
def test_mistakes_are_named_and_write_nothing(smt_cli, folder, arguments, status, message):
    assert message in smt_cli("align", *arguments.split(), status=status, cwd=folder).stderr
    assert sorted(path.name for path in folder.iterdir()) == ["ar", "en", "gold"]


def test_only_a_whole_token_parts_the_sides(tmp_path):
    (tmp_path / "both").write_text("a|||b |||| c\t|||\td\n||| e\n")
    assert [list(text.sentences()) for text in read_pairs(tmp_path / "both", None)] == [
        [["a|||b", "||||", "c"], []],
        [["d"], ["e"]],
    ]
    (tmp_path / "both").write_text("a ||| b\na ||| b ||| c\n")
    with pytest.raises(SmtError, match="line 2: has 2"):
        read_pairs(tmp_path / "both", None)


@pytest.mark.parametrize(
    ("gold", "message"),
    [("0-0\n1?2\n", "line 2: link 1-2 lies outside"), ("0-0\n\n\n", "gold has 3"), ("0p1\n", "no sure link")],
)
def test_gold_links_must_fit(tmp_path, gold, message):
    (tmp_path / "gold").write_text(gold)
    text = Text.from_tokenized(["a b", "c d"])
    with pytest.raises(SmtError, match=message):
        read_gold(tmp_path / "gold", text, text)


def test_error_rate():
    sure = [(0, 0), (1, 1), (2, 2)]
    gold = Gold(Links.from_lists([sure]), Links.from_lists([[*sure, (2, 3)]]))
    found = evaluate(Links.from_lists([[(0, 0), (1, 1), (2, 3), (3, 3)], [(9, 9)]]), gold)
    assert (found.precision, found.recall, found.aer) == pytest.approx((75, 200 / 3, 100 * (1 - 5 / 7)))


def test_dictionary():
    source, target = Text.from_tokenized(["b a", "a", "a"]), Text.from_tokenized(["x x", "y", "y"])
    links = Links.from_lists([[(0, 0), (1, 1)], [(0, 0)], [(0, 0)]])
    entries = [("a", "y", 2, 2 / 3, 1), ("a", "x", 1, 1 / 3, 0.5), ("b", "x", 1, 1, 0.5)]
    assert list(dictionary(source, target, links)) == entries
    assert list(dictionary(source, target, links, least_share=0.4)) == entries[::2]


def test_the_grid_keeps_words_whole_and_escapes_them():
    grid = ElementTree.fromstring(draw_grid(["<s>", "a&b\x01"], ["الأمم"], [(1, 0)]))
    assert [text.text.strip("\u2068\u2069") for text in grid.iter(f"{SVG}text")] == ["<s>", "a&b\ufffd", "الأمم"]
