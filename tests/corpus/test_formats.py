import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from smt.corpus.formats.pairs import Pair
from smt.corpus.formats.reading import read_bilingual
from smt.corpus.formats.writing import write_pairs
from smt.errors import SmtError
from smt.experiment.parallel import PairFiles, read_texts

EN_AR = "en", "ar"
PAIRS = [("Open the door, please", "افتح الباب"), ('He said "no" & left', 'قال "لا" وغادر')]
XML = [(source.replace("&", "&amp;"), target) for source, target in PAIRS]
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def tmx(*units, doctype=""):
    body = "".join(f"<tu>{unit}</tu>\n" for unit in units)
    return f'{DECLARATION}{doctype}<tmx version="1.4"><header srclang="en"/><body>\n{body}</body></tmx>\n'


def tuv(language, text):
    return f'<tuv xml:lang="{language}"><seg>{text}</seg></tuv>'


def xliff(units, source="en-US", target="ar"):
    return (
        f'{DECLARATION}<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">\n'
        f'<file source-language="{source}" target-language="{target}"><body>\n{units}</body></file></xliff>\n'
    )


CLEAN = {
    "tmx": tmx(*(tuv("en", s) + tuv("ar", t) for s, t in XML)),
    "xlf": xliff("".join(f"<trans-unit><source>{s}</source><target>{t}</target></trans-unit>\n" for s, t in XML)),
    "xliff": f'{DECLARATION}<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="ar"><file>\n'
    + "".join(f"<unit><segment><source>{s}</source><target>{t}</target></segment></unit>\n" for s, t in XML)
    + "</file></xliff>\n",
    "po": "".join('msgid "{}"\nmsgstr "{}"\n\n'.format(*(text.replace('"', '\\"') for text in p)) for p in PAIRS),
    "tsv": "".join(f"{source}\t{target}\n" for source, target in PAIRS),
    "csv": '"Open the door, please",افتح الباب\n"He said ""no"" & left","قال ""لا"" وغادر"\n',
}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def pairs(name, content, languages=EN_AR, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [pair[:2] for pair in PairFiles(tmp_path / name, None, languages, encoding).read()]

    return pairs


@pytest.mark.parametrize("suffix", CLEAN)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, suffix):
    text, name = CLEAN[suffix], f"a.{suffix}"
    variants = [
        (name, text),
        (name.upper(), "\ufeff" + text.replace("\n", "\r\n")),
        (name, "\n" + text.replace("\n", "\n\n").rstrip()),
        (f"{name}.gz", gzip.compress(text.encode())),
        (f"{name}.XZ", lzma.compress(text.encode())),
        (f"{name}.bz2", bz2.compress(text.encode())),
        ("a.zip", zipped({f"folder/{name}": text, f"__MACOSX/._{name}": "\0", "README": "x"})),
        *([] if suffix == "csv" else [("export.txt", text)]),
    ]
    assert [read(*variant) for variant in variants] == [PAIRS] * len(variants)
    for encoding in ("windows-1256", "utf-16"):
        assert read(name, text.encode(encoding), encoding=encoding) == PAIRS
    with pytest.raises(SmtError, match=rf"a\.{suffix}, line \d.*--encoding"):
        read(name, text.encode("windows-1256"))


@pytest.mark.parametrize(("declared", "real"), [("UTF-16", "utf-16"), ("utf-16", "utf-8"), ("windows-1256", "cp1256")])
def test_xml_names_its_own_encoding(read, declared, real):
    assert read("a.tmx", CLEAN["tmx"].replace("UTF-8", declared).encode(real)) == PAIRS


def test_tmx_with_six_languages_and_inline_markup(read):
    english = (
        '<hi type="lead">Recalling</hi> <bpt i="1">&lt;b></bpt>its<ept i="1">&lt;/b></ept>\n   report'
        '<sub type="fnote">See A/1.</sub>,<!-- why --> one<ph>&lt;br/></ph>two&nbsp;<ut>{\\b}</ut>&lt;3'
    )
    others = "".join(tuv(language, "x") for language in ("FR", "ES", "RU", "ZH"))
    content = tmx(
        tuv("ar-EG", "") + others + tuv("EN", english) + tuv("AR-sa", "إذ يشير") + tuv("ar", "آخر"),
        '<tuv lang="eng"><note>n</note><seg><![CDATA[a < b]]></seg></tuv>',
        doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">',
    )
    assert read("a.tmx", content) == [("Recalling its report, one two\u00a0<3", "إذ يشير"), ("a < b", "")]
    assert read("a.tmx", content, ("ar", "fr"))[0] == ("إذ يشير", "x")
    with pytest.raises(SmtError, match="holds ar, en, es, fr, ru, zh, and no text in both en and de"):
        read("a.tmx", content, ("en", "de"))


def test_xliff_gives_only_finished_translations(read):
    units = """
        <trans-unit><source>a <g>b</g> <ph>%s</ph></source><target state="final">أ <g>ب</g></target>
          <alt-trans><source>x</source><target>س</target></alt-trans></trans-unit>
        <group translate="no"><trans-unit><source>c</source><target>c</target></trans-unit></group>
        <trans-unit><source>d</source><target state="needs-review-translation">د</target></trans-unit>
        <trans-unit><source>e. f.</source>
          <seg-source><mrk mtype="seg" mid="1">e.</mrk> <mrk mtype="seg" mid="2">f.</mrk></seg-source>
          <target><mrk mtype="seg" mid="2">ف.</mrk><mrk mtype="seg" mid="1">ي.</mrk></target></trans-unit>"""
    expected = [("a b", "أ ب"), ("d", ""), ("e.", "ي."), ("f.", "ف.")]
    assert read("a.sdlxliff", xliff(units)) == expected
    assert read("a.xlf", xliff(units), ("ar", "en")) == [pair[::-1] for pair in expected]
    with pytest.raises(SmtError, match="holds en, fr, and no text"):
        read("a.xlf", xliff(units, target="fr"))


def test_po_with_plurals_fuzzy_and_obsolete_entries(read):
    forms = "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(["صفر", "ملف", "ملفان", "ملفات", "م", "م"]))
    content = (
        'msgid ""\nmsgstr "Language: ar_EG\\n"\n\n#no space\n'
        'msgctxt "menu"\nmsgid ""\n"a\\n"\n"b\u2028c"\nmsgstr "أ"\n\n'
        f'#,fuzzy\nmsgid "d"\nmsgstr "د"\n\nmsgid "file"\nmsgid_plural "files"\n{forms}\n#~ msgid "e"\n#~ msgstr "ي"\n'
    )
    assert read("a.po", content) == [("a b c", "أ"), ("d", ""), ("file", "ملف"), ("files", "ملفات")]
    assert read("a.po", content, ("ar", "en"))[0] == ("أ", "a b c")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Our terms\t\t\n\nID\tArabic\tEN-gb\n1\tنعم\tyes, sir\t\n\t\t\n"),
        ("a.tsv", '"source"\t"target"\n"yes, sir"\t"نعم"\n'),
        ("a.tsv", " yes, sir \tنعم\t\t\n"),
        ("a.csv", "yes, sir;نعم\n"),
        ("a.csv", 'sep=,\nar,en\nنعم,"yes,\nsir"\n'),
    ],
)
def test_tables_as_spreadsheets_save_them(read, name, content):
    assert read(name, content) == [("yes, sir", "نعم")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "a\tأ\nb ب\n", "a.tsv, line 2: expected 2 cells"),
        ("a.tsv", "1\ta\tأ\n", "line 1: .* header row must name two of them en and ar"),
        ("a.tsv", "نعم\tyes\n", "swapped.*a row that says ar and en"),
        ("a.tsv", "a\tأ\rb\tب\r", "CR alone"),
        ("a.tsv", "", "no finished translation"),
        ("a.csv", 'a,أ\n"b,ب\n', "a.csv, line 2"),
        ("a.en", "One language.\n", "give the file with its translation"),
        ("a.tmx", CLEAN["tmx"][:-30], "a.tmx, line 4"),
        ("a.tmx", CLEAN["tmx"].replace("&amp;", "&"), "a.tmx, line 4"),
        ("a.tmx", "", "a.tmx, line 1"),
        ("a.tmx", "<html/>", "begins with <html>, not <tmx>"),
        ("a.po", CLEAN["po"][:-5], "a.po, line 5"),
        ("a.po", 'msgid "a"\nmsgstr "أ"\nmsgid_plural "b"\n', "a.po, line 3"),
        ("a.po", 'msgid ""\nmsgstr "Language: fr\\n"\n', "holds fr"),
        ("a.zip", zipped({"a.tmx": CLEAN["tmx"]})[:-9], "cannot be read"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<a/>"}), "save it as CSV"),
        ("a.zip", zipped({"x.en": "a\nb\nc\n", "x.ar": "أ\n"}), "x.en has 3, .*x.ar has 1"),
    ],
    ids=lambda value: value if len(value) < 7 else "",
)
def test_faults_are_named(read, name, content, message):
    with pytest.raises(SmtError, match=message):
        read(name, content)


def test_a_table_with_every_cell_quoted(read):
    assert read("a.tsv", '"a"\t"أ"\n"""b"""\t"ب"\n') == [("a", "أ"), ('"b"', "ب")]


@pytest.mark.parametrize("suffix", ["tmx", "xlf"])
def test_entities_are_refused(read, tmp_path, suffix):
    (tmp_path / "outside.txt").write_text("private words")
    nested = '<!ENTITY e0 "lol">' + "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for entities in (nested, f'<!ENTITY e9 SYSTEM "{(tmp_path / "outside.txt").as_uri()}">'):
        content = CLEAN[suffix].replace("?>\n", f"?>\n<!DOCTYPE a [{entities}]>").replace("door", "&e9;")
        with pytest.raises(SmtError, match=r"entit") as refusal:
            read(f"a.{suffix}", content)
        assert "private" not in str(refusal.value)


def test_an_external_dtd_is_not_opened(read, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY e "private words">')
    doctype = f'<!DOCTYPE tmx SYSTEM "{(tmp_path / "a.dtd").as_uri()}">'
    assert read("a.tmx", tmx(tuv("en", "a &e;") + tuv("ar", "أ"), doctype=doctype)) == [("a &e;", "أ")]


@pytest.mark.parametrize("member", ["../x.tsv", "a/../../x.tsv", "..\\x.tsv", "/x.tsv"])
def test_a_member_that_points_outside_its_archive_is_refused(read, tmp_path, member):
    (tmp_path / "inner").mkdir()
    with pytest.raises(SmtError, match="points outside"):
        read("inner/a.zip", zipped({member: CLEAN["tsv"]}))
    assert [path.name for path in tmp_path.rglob("*")] == ["inner", "a.zip"]


def test_an_archive_of_opus(read):
    members = {"README": "x", "UN.ar-en.ar": "أ\nب\n", "UN.ar-en.en": "a\nb\n", "UN.ar-en.xml": "<cesAlign/>"}
    assert read("ar-en.txt.zip", zipped(members)) == [("a", "أ"), ("b", "ب")]


@pytest.mark.parametrize("name", ["a.tmx", "a.tsv.gz"])
def test_what_is_written_comes_back(tmp_path, name):
    texts = ["Source", '"a ""b"" c"', '"a"', "<seg>&amp; ]]> '", "a\u2028b\u00a0c"]
    pairs = [Pair(text, "Target" if text == "Source" else text, "d&1" * name.endswith("tmx")) for text in texts]
    write_pairs(tmp_path / name, pairs, EN_AR)
    assert list(read_bilingual(tmp_path / name, EN_AR)) == pairs


def test_sgml_files_pair_by_their_ids(tmp_path):
    (tmp_path / "en").write_text("<DOC docid=d>\n<seg id=1>a</seg>\n<seg id=7>b</seg>\n</DOC>\n")
    (tmp_path / "ar").write_text("<DOC docid=d>\n<p>\n<seg=7>ب</seg>\n<seg=1>أ</seg>\n</DOC>\n", "utf-8")
    assert list(PairFiles(tmp_path / "en", tmp_path / "ar", EN_AR).read()) == [("a", "أ", "d"), ("b", "ب", "d")]
    assert read_texts(tmp_path / "en", tmp_path / "ar", EN_AR)[1].lines == ("أ", "ب")


@pytest.mark.parametrize(
    ("name", "complete", "incomplete"),
    [("tico19.en-ar.tmx.gz", 3071, 0), ("focus-ios.xliff", 255, 3), ("debian-handbook.po", 67, 0)],
)
def test_real_files(shared, name, complete, incomplete):
    files = PairFiles(shared / "data/formats" / name, None, EN_AR)
    assert (len(list(files.read_complete())), files.incomplete) == (complete, incomplete)
