import json
import shutil
import subprocess

import polib
import pytest
from lxml import etree

import smt
from smt.corpus.formats.pairs import Stream
from smt.corpus.formats.po import PoForm, read_po
from smt.corpus.formats.xliff import XliffForm, read_xliff
from smt.errors import SmtError
from smt.experiment.line_translator import LineTranslator
from smt.experiment.lines import Lines
from smt.experiment.passages import draft_passages, passages_of

EN_AR = "en", "ar"
STORED = {
    "Welcome to %s!": "أهلا بك في %s!",
    "Stop. Look.": "قف وانظر.",
    "It rains.": "إنها تمطر.",
    "We wait.": "ننتظر.",
}
NOTE = "Machine translation, to be reviewed. Memory match: {}%."
XLIFF_1 = """<?xml version="1.0" encoding="utf-8"?>
<!-- kept -->
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
  <file original="a" source-language="en" datatype="plaintext"><body>
    <trans-unit id="done"><source>It rains.</source><target state="final"><![CDATA[مطر ]]></target></trans-unit>
    <trans-unit id="barred" translate="no"><source>It rains.</source></trans-unit>
    <trans-unit id="exact">
      <source>Welcome to %s!</source>
      <note>theirs</note>
    </trans-unit>
    <trans-unit id="copy"><source>We wait.</source><target state="new">We wait.</target></trans-unit>
    <trans-unit id="tags"><source>The committee adopted the <g id="1" ctype="bold">report</g> in
      <x id="2"/> <bpt id="3">&lt;i></bpt>today<ept id="3">&lt;/i></ept>.</source><target/></trans-unit>
    <trans-unit id="parts"><source>It rains. We wait.</source>
      <seg-source><mrk mtype="seg" mid="1">It rains.</mrk> <mrk mtype="seg" mid="2">We wait.</mrk></seg-source>
      <target><mrk mtype="seg" mid="1">مطر</mrk> <mrk mtype="seg" mid="2"/></target></trans-unit>
  </body></file>
</xliff>
"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en-GB"><file id="f">
  <unit id="u"><originalData><data id="d">%s</data></originalData>
    <segment state="final"><source>It rains.</source><target>مطر</target></segment>
    <ignorable><source> </source></ignorable>
    <segment><source>The <pc id="1">committee</pc> adopted <ph id="2" dataRef="d"/>.</source></segment>
  </unit></file></xliff>"""
KEPT_PO = (
    '#. theirs\n#: a.c:1   b.c:2\nmsgid "It "\n   "rains."\nmsgstr "مطر"\n\n#, fuzzy\nmsgid "Old"\nmsgstr "قديم"\n'
)
TEMPLATE = f"""# Title
#, fuzzy
msgid ""
msgstr ""
"Language: \\n"
"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"

{KEPT_PO}
#: a.c:9
#, c-format
msgid "Welcome to %s!"
msgstr ""
#, c-format
msgctxt "list"
msgid "%d \\"report\\" in %s\\n"
msgid_plural "%d schools in %s\\n"
msgstr[0] ""
msgstr[1] ""

#~ msgid "Gone"
#~ msgstr ""
"""


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    source, target = sample["train"]
    system = {"base": "surface", "memory": {"exact": True, "matches": 2}}
    folder = tmp_path_factory.mktemp("forms") / "model"
    smt.train([*source, *STORED], [*target, *STORED.values()], folder, system=system, tune=False)
    return folder


@pytest.fixture(scope="module")
def fill(folder):
    model = smt.load(folder)

    def filled(kind, text):
        form = kind(stream(text), EN_AR)
        return form.filled(draft_passages(model, passages_of(model, form.blanks))).decode()

    return filled


def stream(text):
    return Stream("a", [text.encode()])


def unit(text, key):
    return etree.fromstring(text.encode()).find(f".//*[@id='{key}']")


def names(element):
    return [etree.QName(child).localname for child in element]


def test_xliff_1(fill, folder):
    result = fill(XliffForm, XLIFF_1)
    assert all(XLIFF_1.splitlines()[number] in result for number in (0, 1, 4, 5))
    assert 'target-language="ar"' in result
    _, target, note, theirs = unit(result, "exact")
    assert (target.text, note.text, theirs.text) == ("أهلا بك في %s!", NOTE.format(100), "theirs")
    assert target.attrib == {"state": "needs-review-translation", "state-qualifier": "exact-match"}
    assert unit(result, "copy")[1].text == "ننتظر."
    assert [part.text for part in unit(result, "parts")[2]] == ["مطر", "ننتظر."]

    _, target, note = unit(result, "tags")
    assert sorted(names(target)) == ["bpt", "ept", "g", "x"]
    assert (target.find("{*}g").text, target.find("{*}g").attrib) == ("التقرير", {"id": "1", "ctype": "bold"})
    assert (target.find("{*}bpt").text, target.find("{*}bpt").tail) == ("<i>", "اليوم")
    match = smt.load(folder).n_best(["The committee adopted the report in Xq0x today."], 1)[0][0].match
    assert note.text == NOTE.format(round(100 * match.similarity))


def test_a_segmented_unit_without_a_target_gets_its_segments(fill):
    bare = XLIFF_1.replace('<target><mrk mtype="seg" mid="1">مطر</mrk> <mrk mtype="seg" mid="2"/></target>', "")
    filled = unit(fill(XliffForm, bare), "parts")
    assert names(filled) == ["source", "seg-source", "target", "note"]
    assert [(part.get("mid"), part.text) for part in filled[2]] == [("1", "إنها تمطر."), ("2", "ننتظر.")]


def test_xliff_2(fill):
    result = fill(XliffForm, XLIFF_2)
    assert XLIFF_2.splitlines()[2] in result
    assert 'trgLang="ar"' in result
    assert names(filled := unit(result, "u")) == ["notes", "originalData", "segment", "ignorable", "segment"]
    assert "Memory match" in filled[0][0].text
    assert filled[4].attrib == {"state": "translated", "subState": "smt:needs-review"}
    assert (filled[4][1].find("{*}pc").text, filled[4][1].find("{*}ph").get("dataRef")) == ("اللجنة", "d")


def test_a_po_template(fill, tmp_path):
    result = fill(PoForm, TEMPLATE)
    assert KEPT_PO in result
    assert result.startswith("# Title\n")
    assert result.endswith('\n\n#~ msgid "Gone"\n#~ msgstr ""\n')
    file = polib.pofile(result)
    assert (file.metadata["Language"], file.encoding) == ("ar", "UTF-8")
    exact, plural = file[2:4]
    assert (exact.msgstr, exact.flags, exact.occurrences) == ("أهلا بك في %s!", ["fuzzy", "c-format"], [("a.c", "9")])
    assert exact.tcomment.endswith(NOTE.format(100))
    assert ["المدارس" in form or "مدارس" in form for form in plural.msgstr_plural.values()] == [1, 0, 1, 1, 1, 1]
    if shutil.which("msgfmt"):
        (tmp_path / "a.po").write_text(result, "utf-8")
        subprocess.run(["msgfmt", "--check", "--use-fuzzy", "a.po"], cwd=tmp_path, check=True)


def test_a_po_file_without_a_header_gets_one(fill):
    file = polib.pofile(fill(PoForm, 'msgid "We wait."\nmsgstr ""'))
    assert (file.encoding, file[0].msgstr, file[0].fuzzy) == ("UTF-8", "ننتظر.", True)


@pytest.mark.parametrize(
    ("kind", "read", "text"),
    [(XliffForm, read_xliff, XLIFF_1), (XliffForm, read_xliff, XLIFF_2), (PoForm, read_po, TEMPLATE)],
    ids=["xliff-1", "xliff-2", "po"],
)
def test_machine_output_is_neither_filled_again_nor_learnt_from(fill, kind, read, text):
    result = fill(kind, text)
    assert fill(kind, result) == result
    assert {pair.target for pair in read(stream(result), EN_AR)} == {"", "مطر"}


def test_a_file_for_another_language_is_refused(fill):
    with pytest.raises(SmtError, match="from en into fr, but the model translates en into ar"):
        fill(XliffForm, XLIFF_2.replace("srcLang", 'trgLang="fr" srcLang'))
    with pytest.raises(SmtError, match="into fr"):
        fill(PoForm, TEMPLATE.replace("Language: ", "Language: fr"))


def test_the_command_knows_a_form_by_its_name_or_its_opening(smt_cli, fill, folder, tmp_path):
    (tmp_path / "a.POT").write_bytes(("\ufeff" + TEMPLATE.replace("\n", "\r\n")).encode())
    assert smt_cli("translate", folder, tmp_path / "a.POT").stdout == fill(PoForm, TEMPLATE)
    assert smt_cli("translate", folder, stdin=XLIFF_2).stdout == fill(XliffForm, XLIFF_2)
    assert "plain `smt translate`" in smt_cli("translate", folder, "--json", stdin=XLIFF_2, status=1).stderr


def test_running_text_is_split_unless_the_memory_holds_it_whole(smt_cli, folder):
    text, expected = "It rains. We wait.\n\nStop. Look.\n", ["إنها تمطر. ننتظر.", "", "قف وانظر."]
    assert smt_cli("translate", folder, stdin=text).stdout.splitlines() == expected
    records = map(json.loads, smt_cli("translate", folder, "--json", stdin=text).stdout.splitlines())
    assert [record["translation"] for record in records] == expected
    model, lines = smt.load(folder), Lines(text.splitlines(), "a")
    assert LineTranslator(model, split=False).translate(lines) == model.translate(lines)


def test_the_n_best_list_of_running_text_combines_its_sentences(folder):
    model, sentences = smt.load(folder), ["The committee adopted the report.", "The minister visited a school."]
    first, second = model.n_best(sentences, 4)
    expected = sorted(((a.score + b.score, f"{a.text} {b.text}") for a in first for b in second), reverse=True)[:4]
    found = LineTranslator(model).n_best(Lines([" ".join(sentences)], "a"), 4)[0]
    assert [(translation.score, translation.text) for translation in found] == expected
    assert {phrase.start for phrase in found[0].phrases} == {p.start for p in first[0].phrases} | {
        6 + p.start for p in second[0].phrases
    }


def test_markup_in_plain_lines(folder):
    lines = Lines(["The committee adopted the <b>report</b> {name}"], "a")
    assert LineTranslator(smt.load(folder), markup=True).translate(lines)[0].endswith("<b>التقرير</b> {name}")


def test_real_files_keep_their_translations_and_placeholders(shared, fill):
    text = (shared / "data/formats/focus-ios.xliff").read_text("utf-8")
    added = [line for line in fill(XliffForm, text).splitlines() if line not in text]
    assert [line.count("%@") for line in added] == [1, 0] * 3
    text = (shared / "data/formats/debian-handbook.po").read_text("utf-8")
    assert fill(PoForm, text) == text
    emptied = polib.pofile(text)
    for entry in emptied:
        entry.msgstr = ""
    for entry in polib.pofile(fill(PoForm, str(emptied))):
        source, target = (etree.fromstring(f"<a>{side}</a>") for side in (entry.msgid, entry.msgstr))
        assert sorted(names(source.iter())) == sorted(names(target.iter()))
