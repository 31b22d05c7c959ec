import random
from math import log

import numpy as np
import pytest

from smt.corpus import files
from smt.corpus.files import read_lines
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.moses import tables
from smt.moses.escape import escape, escaped, unescape
from smt.phrases import Entry, ReorderingModel, table_from_entries

AWKWARD = [
    "|",
    "a|b",
    "|||",
    "<s>",
    "</s>",
    "&amp;",
    "&#124;",
    "&bar;",
    "[X]",
    "it's",
    '"',
    "في",
    "~",
    "a",
    "a\x01",
    "ab",
]


def vocabularies(count=1):
    return [Vocabulary() for _ in range(count)]


def spelt(table, source, target):
    """The entries with their words as strings."""

    def phrase(words, factors):
        return " ".join("|".join(v.words[i] for v, i in zip(factors, word, strict=True)) for word in words)

    return [e._replace(source=phrase(e.source, source), target=phrase(e.target, target)) for e in table.entries()]


@pytest.fixture
def read(tmp_path):
    def run(content, reader=tables.read_phrase_table, last=1, factors=(1, 1)):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        source, target = map(vocabularies, factors)
        return spelt(reader(tmp_path / "table", source, target, last), source, target)

    return run


def test_escaping_is_reversible_and_keeps_ids():
    assert escape("<a|'b'>&[\"]") == "&lt;a&#124;&apos;b&apos;&gt;&amp;&#91;&quot;&#93;"
    assert unescape("&bar;&bra;&ket;&amp;lt;&nbsp;") == "|[]&lt;&nbsp;"
    assert [unescape(word) for word in escaped(Vocabulary(AWKWARD))] == AWKWARD


def test_unsorted_lines_keep_their_order_and_spelling(read):
    entries = read(
        "b ||| z|y ||| 1 ||| 0-0\na &amp; ||| ||| 0\n\nb|||<s> x|||1e-60|||0-1 0-0 0-1|||1 1 1||| ||| {{Counts 1}}"
    )
    assert entries == [
        Entry("b", "z|y", (0,), ((0, 0),)),
        Entry("b", "<s> x", (-100,), ((0, 0), (0, 1))),
        Entry("a &amp;", "", (-100,)),
    ]


def test_known_words_keep_their_ids(tmp_path):
    (tmp_path / "table").write_text("new old ||| old ||| 1\n")
    words = Vocabulary(["unused", "old"])
    (entry,) = tables.read_phrase_table(tmp_path / "table", [words], [words], 1).entries()
    assert (entry.source, entry.target, words.words) == (((2,), (1,)), ((1,),), ["unused", "old", "new"])


@pytest.mark.parametrize(
    "text", ["0.5", ".25", "3.", "+2", "1E3", "6.24068e-07", "1e+2", "0." + "0" * 30 + "7" * 30, "9" * 30]
)
def test_numbers_are_read(read, text):
    assert read(f"a ||| b ||| {text}")[0].scores == pytest.approx([log(float(text))], rel=1e-6)


def test_numbers_are_written_as_printf_would(tmp_path):
    logs = [*np.random.default_rng(0).uniform(-100, 20, 2000), 0, log(0.5), log(1e-4), log(1e5), -np.inf]
    words = [Vocabulary("a")]
    tables.write_phrase_table(tmp_path / "table", table_from_entries([Entry([(0,)], [(0,)], logs)]), words, words)
    expected = " ".join(f"{value:g}" for value in np.exp(np.float32(logs).astype(float)))
    assert read_lines(tmp_path / "table") == [f"a ||| a ||| {expected} ||| ||| ||| |||"]


def test_file_variants_read_alike(read, monkeypatch):
    clean = "a ||| في ||| 0.5 ||| 0-0\na ||| c ||| 1\nd ||| e ||| 1\n"
    expected = read(clean)
    monkeypatch.setattr(files, "_BLOCK", 5)
    assert read("\ufeff" + clean.replace("\n", "\r\n \r\n").replace(" ", " \t").rstrip()) == expected
    assert read("") == []


def test_reordering_and_generation_layouts(read):
    halves = pytest.approx([log(0.5)] * 2)
    by_pair, by_source = (ReorderingModel.parse(f"monotonicity-{side}") for side in ("fe", "f"))
    assert read("a ||| b ||| .5 .5", tables.read_reordering_table, by_pair) == [Entry("a", "b", (), (), halves)]
    assert read("a b ||| .5 .5", tables.read_reordering_table, by_source, (1, 0)) == [Entry("a b", "", (), (), halves)]
    assert read("<s> b|c .5  .5 1", tables.read_generation_table, 2, (1, 2)) == [Entry("<s>", "b|c", halves, ((0, 0),))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a|A ||| b", "lacks a field"),
        (" ||| b ||| 1", "no source"),
        ("a ||| b ||| 1", "'a' has the wrong number of factors"),
        ("a|A|x ||| b ||| 1", "factors"),
        ("a|A ||| " + "b " * 256 + "||| 1", "255 words"),
        ("a|A ||| b |||", "not 1 scores"),
        ("a|A ||| b ||| 1 1", "not 1 scores"),
        *((f"a|A ||| b ||| {text}", "not a probability") for text in ("-0.5", "nan", "1e", "1e-", ".", "1.2.3", "0,5")),
        *((f"a|A ||| b ||| 1 ||| {text}", "not a link") for text in ("1-0", "0-1", "0", "0-", "-0", "0-" + "9" * 30)),
        ("a|A ||| b ||| 1 ||| ||| ||| domain_news 1", "domain_news"),
        ("a|A ||| b ||| 1 ||| ||| ||| ||| {{Counts 1}} {{LexRO 0.5 0.5}}", "LexRO"),
        ("a|A ||| في ||| 1".encode("cp1256"), "UTF-8"),
        ("a|A ||| b ||| 1".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_malformed_line_is_named(read, monkeypatch, line, cause):
    monkeypatch.setattr(files, "_BLOCK", 50)
    with pytest.raises(SmtError, match=f"table, line 12: .*{cause}"):
        read(b"a|A ||| b ||| 1\n" * 10 + b"\n" + (line.encode() if isinstance(line, str) else line), factors=(2, 1))


def test_missing_and_truncated_files(tmp_path):
    files.write_lines(tmp_path / "cut.gz", [f"{n} ||| b ||| 1" for n in range(1000)])
    (tmp_path / "cut.gz").write_bytes((tmp_path / "cut.gz").read_bytes()[:-20])
    for name in ("cut.gz", "missing"):
        with pytest.raises(SmtError, match=f"{name}: cannot be read"):
            tables.read_phrase_table(tmp_path / name, vocabularies(), vocabularies(), 1)


@pytest.mark.parametrize("factors", [1, 2])
def test_round_trip_is_sorted_and_loses_nothing(tmp_path, factors):
    rng, path = random.Random(factors), tmp_path / "table.gz"
    words = [escaped(Vocabulary(AWKWARD))] * factors

    def phrase(shortest):
        return tuple(tuple(rng.randrange(len(AWKWARD)) for _ in words) for _ in range(rng.randint(shortest, 3)))

    pairs = sorted({(phrase(1), phrase(0)) for _ in range(1500)})
    logs = [np.log(rng.choices([1, 0.5, 0.25, 1e-9], k=2)) for _ in pairs]
    entries = [Entry(s, t, x, [(0, len(t) - 1)] if t else [], x[::-1]) for (s, t), x in zip(pairs, logs, strict=True)]
    table = table_from_entries(entries, factors, factors)
    expected = sorted(spelt(table, words, words))
    source, target = vocabularies(factors), vocabularies(factors)

    tables.write_phrase_table(path, table, words, words)
    assert read_lines(path) == sorted(read_lines(path), key=str.encode)
    found = spelt(tables.read_phrase_table(path, source, target, 2), source, target)
    assert sorted(found) == [entry._replace(orientations=()) for entry in expected]

    tables.write_reordering_table(path, table, words, words)
    found = spelt(
        tables.read_reordering_table(path, source, target, ReorderingModel.parse("leftright-fe")), source, target
    )
    assert sorted(found) == [entry._replace(scores=(), links=()) for entry in expected]


def test_empty_table_is_written(tmp_path):
    tables.write_phrase_table(tmp_path / "table", table_from_entries([], 2, 2), vocabularies(2), vocabularies(2))
    assert read_lines(tmp_path / "table") == []


@pytest.mark.parametrize(
    ("writer", "words", "cause"),
    [
        (tables.write_phrase_table, ["a b"], "break its line"),
        (tables.write_phrase_table, ["|"], "break its line"),
        (tables.write_phrase_table, [], "do not fit"),
        (tables.write_reordering_table, ["a"], "no orientations"),
        (tables.write_generation_table, ["a"], "one word"),
    ],
)
def test_what_could_not_be_read_back_is_not_written(tmp_path, writer, words, cause):
    table = table_from_entries([Entry([(0,), (0,)], [(0, 0)], [0])], 1, 2)
    with pytest.raises(SmtError, match=cause):
        writer(tmp_path / "table", table, [Vocabulary(words)], [Vocabulary(words)] * 2)
    assert not list(tmp_path.iterdir())


def test_moses_table_is_written_back_as_it_was(shared, tmp_path):
    original, source, target = shared / "moses" / "reordering-table.hier-mslr.gz", vocabularies(), vocabularies()
    table = tables.read_reordering_table(original, source, target, ReorderingModel("hier", "mslr"))
    tables.write_reordering_table(tmp_path / "table", table, source, target)
    assert read_lines(tmp_path / "table") == read_lines(original)


def test_moses_factored_table_is_read(shared):
    path, source, target = shared / "moses" / "phrase-table.pos.gz", vocabularies(), vocabularies(2)
    table, rows = tables.read_phrase_table(path, source, target, 4), [line.split(" ||| ") for line in read_lines(path)]
    expected = np.log(np.array([row[2].split() for row in rows], float))
    np.testing.assert_allclose(np.sort(table.scores, axis=0), np.sort(expected, axis=0), atol=1e-5)
    assert set(target[1]) == {word.split("|")[1] for row in rows for word in row[1].split()}
