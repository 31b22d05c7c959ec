import gzip

import pytest

from smt.corpus.files import read_lines

FILES = ["lex.e2f", "lex.f2e", "phrase-table.gz", "reordering-table.gz"]


@pytest.fixture
def extract(smt_cli, tmp_path):
    """Run the command on three files' contents, and give the result with the lines of what it wrote."""

    def run(*contents, options=(), status=0, out="out"):
        for name, content in zip(("src", "tgt", "links"), contents, strict=True):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = smt_cli("extract", "src", "tgt", "links", "-o", out, *options, status=status, cwd=tmp_path)
        return result, {path.name: read_lines(path) for path in sorted((tmp_path / out).glob("*"))}

    return run


def test_markup_is_escaped_and_entities_are_left_alone(extract):
    words = "| a|b ||| <s> [1] &amp;"
    _, files = extract(words, words, " ".join(f"{n}-{n}" for n in range(6)), options=["--max-length", "1"])
    spelt = ["&#124;", "a&#124;b", "&#124;&#124;&#124;", "&lt;s&gt;", "&#91;1&#93;", "&amp;"]
    assert list(files) == FILES
    assert files["phrase-table.gz"] == sorted(f"{w} ||| {w} ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||" for w in spelt)


def test_file_variants_give_the_same_tables(extract):
    clean = "a b\n\nb\n", "في من\nعن\nمن\n", "0-0 1-1\n\n0-0\n"
    _, expected = extract(*clean)
    odd = "\ufeffa  b\r\n\r\nb", gzip.compress(clean[1].encode()), "1-1 0-0 0-0\r\n\r\n0-0"
    assert extract(*odd, out="odd")[1] == expected
    result, files = extract(
        *(text.encode("cp1256") for text in clean), options=["--encoding", "cp1256", "-q"], out="cp"
    )
    assert (files, result.stderr) == (expected, "")


def test_model_conditioned_on_the_source(extract):
    _, files = extract("a\na\n", "x\ny\n", "0-0\n0-0\n", options=["--reordering", "monotonicity-f"])
    assert files["reordering-table.gz"] == ["a ||| 0.833333 0.166667"]


@pytest.mark.parametrize(
    ("contents", "options", "status", "message"),
    [
        (("a\nb\n", "x\n", "0-0\n"), [], 1, "src has 2, tgt has 1"),
        (("a\n", "x\n", "0-0\n0-0\n"), [], 1, "src has 1, links has 2"),
        (("a\nb\n", "x\ny\n", "0-0\n1-1\n"), [], 1, "links, line 2: link 1-1"),
        (("a\n", "x\n", "\n"), [], 1, "no phrase pair"),
        (("a\n", "في\n".encode("cp1256"), "0-0\n"), [], 1, "--encoding"),
        (("a\n", "x\n", "0-0\n"), ["--reordering", "msd-fe-collapseff"], 2, "collapseff"),
    ],
)
def test_bad_input_writes_nothing(extract, contents, options, status, message):
    result, files = extract(*contents, options=options, status=status)
    assert message in result.stderr
    assert not files
