"""Damaged files give a result or an SmtError, and soon.

For a long run, build with SMT_BOUNDS_CHECK=1 and set SMT_FUZZ_ROUNDS, under a `ulimit -v` that spares the machine.
SMT_FUZZ_SEED gives other cases, and SMT_FUZZ_SYSTEMS lists the systems whose stored models are damaged.
"""

import io
import json
import os
import random
import re
import time
import zipfile

import pytest

import smt
from smt.align.formats import read_gold
from smt.align.giza import read_directions
from smt.cli.decode import run as run_moses
from smt.corpus.conllu import read_factored
from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.experiment.documents import Document
from smt.experiment.parallel import PairFiles
from smt.metrics.sgml import could_be_sgml, is_sgml, read_sgml
from smt.text.passage import Passage
from smt.text.placeholders import Marks

# A kernel that cannot raise reports a failed bounds check as an unraisable exception.
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning", "error::RuntimeWarning")

ROUNDS, SEED = int(os.environ.get("SMT_FUZZ_ROUNDS", "30")), os.environ.get("SMT_FUZZ_SEED", "0")
HUNG = 10  # CPU seconds, for a file that takes milliseconds
NUMBERS = [0, -1, 1, 2, 7, 64, 255, 256, 65536, 2**31 - 1, 2**31, 2**32, 2**63, 10**30, 0.5, -0.5, 1e38, 1e-320, 1e308]
ODDITIES = [
    *(str(number).encode() for number in NUMBERS),
    *(word.encode() for word in ("nan", "inf", "-inf", "٣", "²", "\u2028", "\x85", "\ufeff", "İ", "9" * 5000)),
    *(bytes([byte]) for byte in b"\0\xff\r\n\t <>\"'=|&-,[]{}\\#%/"),
    *(b"|||", b"<!--", b"<s>", b"</s>", b"<unk>", b"&#xD800;", b""),
]

MOSES = {
    "moses.ini": """[input-factors]\n0\n[mapping]\n0 T 0\n0 G 0\n[distortion-limit]\n6\n[stack]\n20
[xml-input]\ninclusive
[search-algorithm]\n1\n[cube-pruning-pop-limit]\n20\n[max-phrase-length]\n5\n[beam-threshold]\n0.01\n[verbose]\n0
[feature]\nUnknownWordPenalty\nWordPenalty\nPhrasePenalty\nDistortion
PhraseDictionaryMemory name=TM num-features=2 path=phrases input-factor=0 output-factor=0 table-limit=20
LexicalReordering name=RM num-features=4 type=monotonicity-bidirectional-fe input-factor=0 output-factor=0 path=order
Generation name=GM num-features=2 path=generation input-factor=0 output-factor=1
KENLM name=LM factor=0 path=lm.arpa order=3
[weight]\nUnknownWordPenalty0= 1\nWordPenalty0= -0.5\nPhrasePenalty0= 0.25\nDistortion0= 0.1\nTM= 0.5 0.25
RM= 1 1 1 1\nGM= 0.3 0.1\nLM= 1\n""",
    "phrases": "cat ||| chat ||| 0.5 0.5 ||| 0-0\ncat ||| قط ||| 0.25 1e-3 ||| 0-0 ||| 1 2 1 ||| |||\n"
    "the ||| le ||| 1 1 ||| 0-0\nthe cat ||| le chat ||| 0.01 0.01 ||| 1-1 0-0\n",
    "order": "cat ||| chat ||| 0.5 0.5 0.1 0.9\nthe cat ||| le chat ||| 0.2 0.8 0.5 0.5\n",
    "generation": "chat N 0.5 1\nchat V 0.5 0.1\nle D 1 1\nقط N 1 1\n",
    "lm.arpa": "\\data\\\nngram 1=5\nngram 2=3\nngram 3=1\n\n\\1-grams:\n-3\t<unk>\n-99\t<s>\t-0.5\n-1\t</s>\n"
    "-1\tle\t-0.2\n-1\tchat\t0\n\n\\2-grams:\n-0.1\t<s> le\t-0.3\n-0.1\tle chat\n-0.1\tchat </s>\n\n"
    "\\3-grams:\n-0.2\t<s> le chat\n\n\\end\\\n",
    "input": 'the cat\n\nthe <n translation="chien||le" prob="0.8||0.2" span="1-1">dog</n> cat\n',
}
TMX = (
    '<?xml version="1.0"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n<tmx><body>\n'
    '<tu tuid="a:1"><prop type="x-file">a</prop>\n'
    '<tuv xml:lang="EN"><seg>a <hi>b</hi><ph>c</ph></seg></tuv>\n<tuv lang="ar"><seg>أ</seg></tuv></tu>\n</body></tmx>'
)
XLIFF_1 = """<xliff version="1.2"><file source-language="en" target-language="ar"><body>\n<trans-unit id="1">
<source>a</source>\n<target state="final">أ</target>\n</trans-unit>\n<trans-unit>\n<source>a</source>\n<seg-source>
<mrk mtype="seg" mid="1">a <g id="1">b %s</g> <bx rid="2"/>c<ex rid="2"/><x/></mrk>\n<mrk mtype="seg" mid="2">d</mrk>
</seg-source>\n<target>\n<mrk mtype="seg" mid="1"/>\n</target>\n</trans-unit>\n</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:x" srcLang="en"><file>\n<unit>\n<notes/>\n<segment>\n<source>a <pc id="1">b</pc></source>
</segment>\n<segment state="final">\n<source>c</source>\n<target>أ</target>\n</segment>\n</unit>\n</file></xliff>"""
PO = """# a\nmsgid ""\nmsgstr ""\n"Language: ar\\n"\n"Plural-Forms: nplurals=6;\\n"\n\n#, c-format
#| msgid "z"\nmsgctxt "c"
msgid "a %d"\nmsgid_plural "b %d\\n"\nmsgstr[0] ""\nmsgstr[1] ""\n\nmsgid ""\n"c"\nmsgstr "أ"\n\nmsgid "e"\nmsgstr ""
#~ msgid "d"\n#~ msgstr "د"\n"""


def zipped(name, text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def sgml(path):
    lines = read_lines(path)
    could_be_sgml(lines), is_sgml(lines)
    for part in read_sgml(lines, "a").by_system().values():
        texts = part.segments()
        assert len(read_sgml(part.translated(texts).to_lines(), "b").segments(like=part)) == len(texts)


def gold(path):
    read_gold(path, *[Text.from_tokenized(["a b c"] * 3)] * 2)


def bilingual(path):
    assert all("\n" not in "".join(pair) for pair in PairFiles(path, None, ("en", "ar")).read())


def form(path):
    blank = Document(path).form(("en", "ar"))
    passages = [Passage(*pair) for pair in blank.blanks]
    path.write_bytes(blank.filled([(passage.marked(passage.lines), 50) for passage in passages]))
    try:
        Document(path).form(("en", "ar"))
    except smt.SmtError as error:
        pytest.fail(f"the filled file cannot be read: {error}")


def markup(path):
    for is_html in (False, True):
        passage = Passage((marks := Marks(is_html=is_html)).read("\n".join(read_lines(path))), marks)
        passage.join(passage.lines)


PARSERS = {
    "a.sgm": (
        "<!-- c -->\n<refset setid=a srclang=\"en\">\n<DOC docid='d' sysid=r>\n<p>\n<seg id=1>&amp; &#1571; <</seg>\n"
        "<seg=767>b</seg>\n<seg id=3/>\n</p>\n</DOC>\n<doc docid=e sysid=r><seg>c\nd</seg></doc>\n</refset>\n",
        sgml,
    ),
    "links": ("0-0 1-2 2-1\n\n2-2 0-1\n", lambda path: read_directions(path, path)),
    "gold": ("0-0 1?2 2p1\n\n2-2 0-1\n", gold),
    "a3": (
        "# Sentence pair (1) source length 2 target length 2\nx y\nNULL ({ 1 }) a ({ }) b ({ 2 })\n"
        "# Sentence pair (2)\nz\nNULL ({ }) c ({ 1 })\n",
        lambda path: read_directions(path, path),
    ),
    "a.conllu": (
        "# c\n1-2\tبه" + "\t_" * 8 + "\n1\tب\tب\tADP" + "\t_" * 6 + "\n2\tه\t_\tPRON" + "\t_" * 6,
        read_factored,
    ),
    "a.tmx": (TMX, bilingual),
    "a.zip": (zipped("a.tmx", TMX), bilingual),
    "a.tsv": ('en\tar\tdocument\na\t"أ ""ب"""\td\n', bilingual),
    "a.csv": ('source;target\n"a;\nb";"أ ""ب"""\n', bilingual),
    "a.xlf": (XLIFF_1, bilingual),
    "a.po": (PO, bilingual),
    "form.xlf": (XLIFF_1, form),
    "form.xliff": (XLIFF_2, form),
    "form.po": (PO, form),
    "markup": (
        '<p>A <a href="x">b <i>%1$s</i></a> {c}. Dr. D &amp; <code>e</code> %d {n, select, a {#}}%s</p>',
        markup,
    ),
}


def mutated(data, rng):
    """`data` with a few bytes, words or lines replaced, dropped, moved or repeated, or cut short."""
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        pieces = re.findall(rng.choice([rb"(?s).", rb"(?s)[\w.]+|.", rb"(?s)[\w.]+|.", rb"(?s)[^\n]+\n?|."]), data) or [
            b""
        ]
        place = rng.randrange(len(pieces))
        numbers = [n for n, piece in enumerate(pieces) if piece[:1].isdigit()]
        match rng.randrange(12):
            case 0:
                del pieces[place:]
            case 1 | 2:
                del pieces[place]
            case 3 | 4:
                pieces.insert(place, rng.choice(pieces))
            case 5 if len(data) < 5000:
                pieces[place] = b"".join(pieces[place : place + rng.choice([1, 2, 5])]) * rng.choice([2, 300, 20_000])
            case 6 | 7 | 8 if numbers:
                pieces[rng.choice(numbers)] = rng.choice(ODDITIES[: len(NUMBERS) + 10])
            case _:
                pieces[place] = rng.choice(ODDITIES) + rng.choice([b"", pieces[place]])
        data = b"".join(pieces)[:200_000]
    return data


def fuzz(paths, damage, use, rounds=ROUNDS):
    """Damage one of the files in each round. When a round fails, its file is left as it was then."""
    use()
    for number in range(rounds):
        rng = random.Random(f"{SEED} {number}")
        original = (path := rng.choice(paths)).read_bytes()
        path.write_bytes(damage(original, rng))
        started = time.process_time()
        try:
            use()
        except (smt.SmtError, SystemExit) as error:
            assert "Out of bounds on buffer" not in f"{error} {error.__context__}", f"Round {number} left {path}"
        except Exception as error:
            error.add_note(f"Round {number} left {path}")
            raise
        assert time.process_time() - started < HUNG, f"Round {number} left {path}"
        path.write_bytes(original)


@pytest.mark.parametrize("name", PARSERS)
def test_text_files(tmp_path, name):
    (content, use), path = PARSERS[name], tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    fuzz([path], mutated, lambda: use(path))


@pytest.mark.parametrize("name", MOSES)
def test_a_moses_model(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for file, content in MOSES.items():
        (tmp_path / file).write_bytes(content.encode())
    flags = ["-f", "moses.ini", "-i", "input", "-n-best-list", "-", "3", "-threads", "1"]
    fuzz([tmp_path / name], mutated, lambda: run_moses(flags))


def other_setting(data, rng):
    """A manifest in which one value is replaced or dropped."""
    holder = manifest = json.loads(data)
    holder = holder["components"] if rng.random() < 0.98 else holder
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        key = "settings" if isinstance(holder, dict) and holder.get("settings") and rng.random() < 0.8 else key
        if not isinstance(holder[key], dict | list) or not holder[key] or rng.random() < 0.1:
            break
        holder = holder[key]
    if rng.random() < 0.2:
        del holder[key]
    else:
        oddities = [None, True, "", "x", [], [0, 0], [-1], {}, float("nan"), float("inf")]
        holder[key] = rng.choice(NUMBERS if isinstance(holder[key], int | float) and rng.random() < 0.7 else oddities)
    return json.dumps(manifest).encode()


def other_bytes(data, rng):
    """An array file of the same size and with the same stamp, which is all that opening compares."""
    damaged, start = bytearray(data), 0 if rng.random() < 0.05 else data.index(b"\n") + 1
    places = range(start, len(data) - 8)
    byte = rng.choice([None, 0, 1, 0x7F, 0x80, 0xFF])
    for place in rng.sample(places, min(len(places), rng.choice([1, 20, len(places) // 10, len(places)]))):
        damaged[place] = rng.randrange(256) if byte is None else byte
    return damaged


@pytest.mark.parametrize(("files", "damage"), [("manifest.json", other_setting), ("*.npy", other_bytes)])
@pytest.mark.parametrize("system", os.environ.get("SMT_FUZZ_SYSTEMS", "best").split())
def test_a_stored_model(sample, tmp_path, monkeypatch, system, files, damage):
    monkeypatch.setattr("smt.corpus.store._SMALL", 512)  # in a real model, most of these arrays are large
    source, target = (side[:60] for side in sample["train"])
    smt.train(source, target, tmp_path / "model", system=system, tune=False, threads=1)
    lines = [source[0], f"{source[1]} Zork paid 1,250 {source[2]}", source[3].replace(" ", " new ", 1), ""]

    def use():
        assert len(smt.load(tmp_path / "model").n_best(lines, 3, threads=1)) == len(lines)

    fuzz(sorted((tmp_path / "model").glob(files)), damage, use, ROUNDS // 3)
