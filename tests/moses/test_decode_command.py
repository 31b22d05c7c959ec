"""`smt decode` on a tiny model: Moses's flags, formats and model files."""

import gzip
import math
import subprocess
import sys

import pytest

from smt.errors import SmtError


def features(line):
    """An n-best line's values by feature."""
    values = {}
    for field in line.split(" ||| ")[2].split():
        if field.endswith("="):
            values[field[:-1]] = []
        else:
            values[next(reversed(values))].append(float(field))
    return values


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "le chat noir "),
        ("-dl 0", "le noir chat "),
        ("--distortion-limit=0", "le noir chat "),
        ("-dl -1 -s 0 -b 0 -th all -v 0 -inputtype 0", "le chat noir "),
        ("-search-algorithm screen -s 50", "le chat noir "),
        ("-search-algorithm 1 -cbp 50 -s 50 --threads 2", "le chat noir "),
        ("-weight-overwrite Distortion0= 9", "le noir chat "),
        ("-t", "le |0-0| chat |2-2| noir |1-1| "),
        ("-t false", "le chat noir "),
        ("-print-alignment-info", "le chat noir ||| 0-0 2-1 1-2 "),
        ("-output-factors 1 0", "D|le N|chat A|noir "),
        ("-report-all-factors", "le|D chat|N noir|A "),
        ("-print-id -start-translation-id 7 -output-hypo-score", "0.434106 7 le chat noir "),
    ],
)
def test_flags(toy, flags, expected):
    assert toy.decode("the black cat\n", *flags.split()) == [expected]


def test_n_best_list_has_moses_format(toy):
    flags = "-n-best-list", "-", 2, "distinct", "-include-segmentation-in-n-best", "-print-alignment-info-in-n-best"
    assert toy.decode("\nred wine\n", *flags, "-dl", 0, "-b", 0) == [
        "0 |||  ||| Distortion0= 0 LM= 0 WordPenalty0= 0 PhrasePenalty0= 0 TM= 0 0 ||| 0 ||| ||| ",
        "1 ||| vin rouge  ||| Distortion0= 0 LM= -16.1181 WordPenalty0= -2 PhrasePenalty0= 1 TM= 0 0 ||| -14.8681"
        " ||| 0-1=0-1 ||| 0-1 1-0 ",
        "1 ||| red wine  ||| Distortion0= 0 LM= -16.1181 WordPenalty0= -2 PhrasePenalty0= 2 TM= 0 0 ||| -214.618"
        " ||| 0=0 1=1 ||| 0-0 1-1 ",
    ]


def test_distinct_lists_and_links_go_to_their_files(toy, tmp_path):
    for words, length in (([], 3), (["distinct"], 2)):
        files = "-alignment-output-file", tmp_path / "links", "-n-best-list", tmp_path / "list", 9, *words
        assert toy.decode("the cat\n", "-dl", 0, *files) == ["le chat "]
        assert len((tmp_path / "list").read_text().splitlines()) == length
    assert (tmp_path / "links").read_text() == "0-0 1-1 \n"


def test_untuneable_features_score_but_are_not_listed(toy):
    toy.edit("lazyken=0", "tuneable=false")
    assert toy.decode("", "-show-weights", "-weight-overwrite", "TM= x -2") == [
        "Distortion0= 0.125000",
        "LM UNTUNEABLE",
        "UnknownWordPenalty0 UNTUNEABLE",
        "WordPenalty0= -0.500000",
        "PhrasePenalty0= 0.250000",
        "TM= 0.500000 -2.000000",
    ]
    (line,) = toy.decode("the black cat", "-n-best-list", "-", 1)
    assert "LM" not in features(line)
    assert line.endswith("||| 0.434106")


def test_feature_overwrite_changes_the_table_limit(toy):
    assert len(toy.decode("cat", "-n-best-list", "-", 9)) == 2
    assert len(toy.decode("cat", "-n-best-list", "-", 9, "-feature-overwrite", "TM table-limit=1")) == 1


def test_unknown_words(toy):
    flags = "-dl", 0, "-output-factors", 0, 1
    assert toy.decode("the dog k9 | <s>", *flags) == ["le|D dog|UNK k9|UNK ||UNK <s>|UNK "]
    assert toy.decode("the dog k9", *flags, "-drop-unknown") == ["le|D k9|UNK "]
    assert toy.decode("the dog", "-mark-unknown", "-unknown-word-suffix", "!") == ["le UNKdog! "]
    assert toy.decode("the|DT dog|NN", *flags, "-input-factors", 0, 1) == ["le|D dog|NN "]
    assert toy.decode("DT|the NN|dog", *flags, "-input-factors", 1, 0) == ["le|D dog|NN "]
    with pytest.raises(SmtError, match="input, line 2: 'dog' lacks a factor"):
        toy.decode("the|DT\ndog", "-input-factors", 0, 1)


@pytest.mark.parametrize(("backoff", "expected"), [(0, ["félin ", "félin ", "x "]), (1, ["chat ", "félin ", "a b "])])
def test_backoff_path_serves_short_spans_that_have_no_option(toy, backoff, expected):
    toy.write("stems", "cat ||| félin|N ||| 1\na b ||| x|N ||| 1\n")
    toy.add("PhraseDictionaryMemory name=B num-features=1 path=stems input-factor=1 output-factor=0,1", "B= 1")
    toy.edit("0 T 0", f"0 T 0\n1 T 1\n[decoding-graph-backoff]\n0\n{backoff}")
    flags = "-input-factors", 0, 1, "-weight-overwrite", "LM= 0"
    assert toy.decode("cat|cat\ncats|cat\na|a b|b\n", *flags) == expected


def test_last_of_repeated_generation_lines_wins(toy):
    toy.write("genders", "chat M 0.9\nchat F 0.5\nchat M 0.1\n")
    toy.add("Generation name=G num-features=1 path=genders input-factor=0 output-factor=3", "G= 1")
    toy.edit("0 T 0", "0 T 0\n0 G 0")
    lines = toy.decode("cat", "-output-factors", 3, "-n-best-list", "-", 9)
    assert [(line.split()[2], *features(line)["G"]) for line in lines] == [("F", -0.693147), ("M", -2.30259)]


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("fe", "cat ||| chat ||| 0.9 0.1\ncat ||| minou ||| 0.3 0.7\ncat ||| chat ||| 0.5 0.5\n"),
        ("f", "cat ||| 0.9 0.1\ncat ||| 0.5 0.5\n"),
    ],
)
def test_last_of_repeated_reordering_lines_wins(toy, kind, table):
    toy.write("orders", table)
    toy.add(f"LexicalReordering name=R type=monotonicity-{kind} path=orders input-factor=0 output-factor=0", "R= 1 1")
    assert features(toy.decode("cat", "-n-best-list", "-", 1)[0])["R"] == [-0.693147, 0]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("exclusive", "le matou "), ("Inclusive", "le chat "), ("ignore", "le chat "), ("pass-through", "le <n ")],
)
def test_xml_modes(toy, mode, expected):
    assert toy.decode('the <n translation="matou">cat</n>', "-xml-input", mode, "-dl", 0)[0].startswith(expected)


def test_xml_alternatives_share_their_probability_among_the_first_tables_scores(toy):
    line = '<b>the</b><n translation="gros|A tigre||lion" prob="0.25||0.01" span="1-2"/>black cat'
    lines = toy.decode(line, "-xi", "exclusive", "-dl", 0, "-output-factors", 0, 1, "-n-best-list", "-", 9)
    found = {line.split(" ||| ")[1]: features(line)["TM"] for line in lines}
    assert found == {
        "le|D gros|A tigre|UNK ": pytest.approx([math.log(0.5)] * 2, abs=1e-5),
        "le|D lion|UNK ": pytest.approx([math.log(0.1)] * 2, abs=1e-5),
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("the <wall/> cat", "<wall> is not supported"),
        ("<zone> cat </zone>", "<zone> is not supported"),
        ("a < b", "write a plain < as &lt;"),
        ("<n translation=x>cat</n>", "Quote each attribute"),
        ("<n>cat", "never closed"),
        ("<n>cat</m>", "closes no open"),
        ('<n translation="a" prob="1||1">cat</n>', "Give one for each"),
        ('<n translation="a" prob="high">cat</n>', "'high' is not valid"),
        ('<n translation="a" span="5"/> cat', "no word of the line"),
        ('<n translation="a">the <n translation="b">cat</n></n>', "overlap"),
    ],
)
def test_bad_markup_is_refused(toy, line, message):
    with pytest.raises(SmtError, match=f"input, line 2: .*{message}"):
        toy.decode(f"cat\n{line}\n", "-xml-input", "exclusive")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-mbr", "-mbr: this flag is not supported"),
        ("-T details", "-T: this flag is not supported"),
        ("-treads 2", "Did you mean threads?"),
        ("-xml-input constraint", "'constraint' is not supported"),
        ("-search-algorithm 3", "'3' is not supported"),
        ("-inputtype 2", "inputtype 2 is not supported"),
        ("-dl 64", "from -1 to 63"),
        ("-s many", "'many' is not valid"),
        ("-s", "-stack needs a value"),
        ("-s 1 -stack 2", "given twice"),
        ("-n-best-list out", "give a file, a length"),
        ("-n-best-list", "needs a value"),
        ("-output-factors 2", "no table writes factor 2"),
        ("-weight-overwrite LM0= 1", "Did you mean LM?"),
        ("-weight-overwrite LM= nan", "'nan' is not valid"),
    ],
)
def test_bad_flags_are_refused_by_name(toy, capsys, flags, message):
    with pytest.raises(SystemExit, match="2"):
        toy.decode("cat", *flags.split())
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Distortion\n", "OpSequenceModel path=x\n", "line 15: the feature OpSequenceModel is not supported"),
        ("PhraseDictionaryMemory", "PhraseDictionaryCompact", "Give the text table"),
        ("lazyken=0", "oov-feature=1", "oov-feature is not supported"),
        ("lazyken=0", "tuneable-components=0", "argument tuneable-components of KENLM is not supported"),
        ("[distortion-limit]", "[monotone-at-punctuation]", r"line 7: the section \[monotone-at-punctuation\]"),
        ("[distortion-limit]", "[ttable-file]", "old format"),
        ("[input-factors]\n", "", "line 1: this line is in no"),
        ("path=phrases", "path=gone", "TM needs the text file gone"),
        (" path=phrases", "", "TM lacks the argument path"),
        ("TM= 0.5 0.25", "TM= 0.5", "TM has 1 weight"),
        ("LM= 1\n", "", "LM has no weights"),
        ("0 T 0", "0 T 1", "no PhraseDictionaryMemory number 1"),
        ("0 T 0", "", r"has no \[mapping\]"),
        ("LM factor=0", "LM factor=2", "LM reads target factor 2"),
        ("input-factor=0", "input-factor=1", "TM reads source factor 1"),
        ("UnknownWordPenalty\n", "", "must list UnknownWordPenalty"),
    ],
)
def test_bad_inis_are_refused_by_name(toy, old, new, message):
    toy.edit(old, new)
    with pytest.raises(SmtError, match=message):
        toy.decode("cat")


def test_no_output_replaces_an_input(toy):
    with pytest.raises(SmtError, match="is an input too"):
        toy.decode("cat", "-n-best-list", toy.folder / "phrases", 1)


def test_files_are_sought_in_the_working_folder_first_and_with_gz(toy, tmp_path, monkeypatch):
    (tmp_path / "phrases.gz").write_bytes(gzip.compress(b"cat ||| ici|N ||| 1 1\n"))
    assert toy.decode("cat") == ["chat "]
    monkeypatch.chdir(tmp_path)
    assert toy.decode("cat") == ["ici "]


def test_bom_and_crlf_change_nothing(toy):
    for name in ("moses.ini", "phrases", "lm.arpa"):
        toy.write(name, "\ufeff" + (toy.folder / name).read_text().replace("\n", "\r\n"))
    assert toy.decode("\ufeffthe black cat\r\n  \r\ncat") == ["le chat noir ", "", "chat "]


def test_smt_decode_passes_on_moses_flags(toy, smt_cli):
    result = smt_cli("decode", "-f", toy.ini, "-th", 2, "-dl", -1, "--verbose", 0, "-t", stdin="cat\n")
    assert (result.stdout, result.stderr) == ("chat |0-0| \n", "")
    assert "-n-best-list" in smt_cli("decode", "--help").stdout
    assert "-f or -config" in smt_cli("decode", status=2).stderr


def test_each_line_is_answered_before_the_next_arrives(toy):
    command = [sys.executable, "-c", "from smt.cli.decode import main; main()", "-f", toy.ini, "-threads", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as decoder:
        for line, answer in ((b"cat\n", b"chat \n"), (b"black\n", b"noir \n")):
            decoder.stdin.write(line)
            assert decoder.stdout.readline() == answer


def test_kenlm_scores_as_our_language_model_does(toy, monkeypatch):
    pytest.importorskip("kenlm")
    arguments = "the black cat\nthe dog cat\n", "-n-best-list", "-", 5
    ours = toy.decode(*arguments)
    monkeypatch.setattr("smt.moses.loader.is_binary", lambda path: True)
    assert toy.decode(*arguments) == ours


@pytest.mark.parametrize("structure", ["probing", "trie"])
def test_kenlm_binary(toy, run_peer, structure):
    pytest.importorskip("kenlm")
    arguments = "the black cat\nthe dog cat\n", "-n-best-list", "-", 5
    ours = toy.decode(*arguments)
    run_peer("build_binary", structure, "lm.arpa", "lm.bin", cwd=toy.folder)
    toy.edit("lm.arpa", "lm.bin")
    assert toy.decode(*arguments) == ours


@pytest.mark.parametrize("is_installed", [True, False])
def test_unreadable_kenlm_binary_has_a_remedy(toy, monkeypatch, is_installed):
    if not is_installed:
        monkeypatch.setitem(sys.modules, "kenlm", None)
    toy.write("lm.arpa", "mmap lm http://kheafield.com/code format version 5\n")
    with pytest.raises(SmtError, match=r"lm\.arpa: .* its ARPA file"):
        toy.decode("cat")


def test_phrases_do_not_share_options(toy):
    """The decoder remembers options by a hash of word ids, which must tell phrases of different lengths apart."""
    words = "abcd"
    phrases = [*words, *(f"{first} {second}" for first in words for second in words)]
    toy.write("phrases", "".join(f"{phrase} ||| {phrase.replace(' ', '+').upper()}|N ||| 1 1\n" for phrase in phrases))
    assert toy.decode("\n".join(phrases), "-th", 1) == [f"{phrase.replace(' ', '+').upper()} " for phrase in phrases]
