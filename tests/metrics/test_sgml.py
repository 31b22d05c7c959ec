import random

import pytest

from smt.errors import SmtError
from smt.metrics import SgmlSet, is_sgml, read_sgml

LOOSE = """<?xml version="1.0"?>
<!-- <seg id=0>no segment</seg> -->
<SrcSet SetID=news SrcLang='English'>
<DOC DocID=AFP/1 genre="a > b">
<hl><seg=767>R&D: 1 < 2 &amp; <s></seg></hl>
<p><SEG ID = 9 >two
   lines &#1601;&#x64A; &#xD800; &nbsp;</SEG ></p>
</DOC>
<doc docid="b"><seg>first</seg><seg id="2"/></doc>
</SrcSet>""".splitlines()


def read(text):
    return read_sgml(text.split("\n"), "x.sgm")


def ids(sgml):
    return [(document.id, [segment.id for segment in document.segments]) for document in sgml.documents]


def test_loose_markup():
    sgml = read_sgml(LOOSE, "x.sgm")
    assert (sgml.kind, sgml.attributes) == ("srcset", {"setid": "news", "srclang": "English"})
    assert ids(sgml) == [("AFP/1", ["767", "9"]), ("b", ["1", "2"])]
    assert sgml.documents[0].attributes == {"genre": "a > b"}
    assert sgml.segments() == ["R&D: 1 < 2 & <s>", "two lines في &#xD800; &nbsp;", "first", ""]


def test_a_translation_keeps_documents_and_ids():
    source = read_sgml(LOOSE, "x.sgm")
    result = read_sgml(source.translated(["a", "</seg>", "", "d"], system="mine").to_lines(), "y.sgm")
    assert (result.kind, result.attributes) == ("tstset", {"setid": "news", "srclang": "English", "trglang": "ar"})
    assert ids(result) == ids(source)
    assert list(result.by_system()) == ["mine"]
    assert result.segments(source) == ["a", "</seg>", "", "d"]
    with pytest.raises(SmtError, match="has 4, the translation has 1"):
        source.translated(["a"])


@pytest.mark.parametrize("kind", ["srcset", "refset", "tstset"])
def test_what_is_written_comes_back(kind):
    rng = random.Random(kind)
    pieces = [*"&<>\"'= \t\r\u2028/0ع", "</seg>", "<seg id=1>", "</doc>", "&amp;", "&#48;", "<!--", "-->", "sysid="]
    for _ in range(100):
        lines = ["".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(12)]
        documents = rng.choices(["".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(3)], k=12)
        sgml = SgmlSet.from_lines(kind, lines, documents, set_id=documents[0], system=documents[1])
        assert is_sgml(sgml.to_lines())
        back = read_sgml(sgml.to_lines(), "x.sgm")
        assert back == sgml
        assert back.segments() == back.translated(lines).segments() == lines
        assert [document.id for document in back.documents] == list(dict.fromkeys(documents))


def test_segments_are_matched_by_id():
    first = read("<doc docid=a><seg id=1>a1</seg><seg id=2>a2</seg></doc><doc docid=b><seg id=1>b1</seg></doc>")
    second = read("<doc docid=b><seg id=1>B1</seg></doc><doc docid=a><seg id=2>A2</seg><seg id=1>A1</seg></doc>")
    assert second.segments(first) == ["A1", "A2", "B1"]
    short = read_sgml(["<doc docid=a><seg id=1>x</seg><seg id=2>y</seg></doc>"], "short.sgm")
    for one, other in (short, first), (first, short):
        with pytest.raises(SmtError, match=r"short\.sgm lacks segment 1 of document 'b'.*2 and 3 segments"):
            one.segments(other)


def test_references_named_by_their_sets():
    sets = (f'<refset refid="{name}"><doc docid="d"><seg id="1">{name}!</seg></doc></refset>' for name in "AB")
    sgml = read(f"<mteval>{''.join(sets)}</mteval>")
    assert {name: part.segments() for name, part in sgml.by_system().items()} == {"A": ["A!"], "B": ["B!"]}
    with pytest.raises(SmtError, match=r"several systems \(A, B\)"):
        sgml.segments()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<doc>\n<seg id=1>a\n<seg id=2>b</seg></doc>", "line 2: this segment is never closed"),
        ("<tstset>\n<doc>\n<seg id=1>a</seg>", "line 2: <doc> is never closed"),
        ("<tstset>\n<doc><seg id=1>a</seg></doc>", "line 1: <tstset> is never closed"),
        ("<doc>\n<seg id=1>a</seg>\nb</seg></doc>", "line 3: </seg> closes nothing"),
        ("<seg id=1>a</seg>\n<seg id=1>b</seg>", "line 2: segment 1 occurs twice"),
        ("<doc docid=a></doc>\n<doc docid=a></doc>", "line 2: document 'a' occurs twice"),
        ("<srcset></srcset>\n<refset></refset>", "line 2: a refset follows a srcset"),
        ("<srcset setid=a></srcset>", "no segments"),
    ],
)
def test_broken_files(text, message):
    with pytest.raises(SmtError, match=f"x.sgm.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (LOOSE, True),
        (["", '<tstset setid="a">'], True),
        (["<DOC docid=a>", "<p>", "<seg id=1>a</seg>"], True),
        (["<seg=767>a</seg>"], True),
        ([], False),
        (["<s> a </s>"], False),
        (["<doc> is a tag", "<seg id=1>so is this</seg>"], False),
        (['<doc id="1">', "An article.", "</doc>"], False),
        (["<srcset> opens a source set"], False),
        (["<seg> opens a segment"], False),
        (["<document><segment id=1>"], False),
    ],
)
def test_is_sgml(lines, expected):
    assert is_sgml(lines) == expected
