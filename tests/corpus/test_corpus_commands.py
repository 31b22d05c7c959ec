import functools
import hashlib
import random
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import smt
from smt.corpus.catalogue import Download, Entry, read_catalogue
from smt.corpus.files import read_lines
from smt.corpus.formats.pairs import Pair
from smt.corpus.formats.writing import write_pairs
from smt.corpus.partition import LEFT_OUT, partition
from smt.errors import SmtError
from smt.experiment.corpora import get_corpus

EN_AR = "en", "ar"


@pytest.fixture(scope="module")
def bilingual(sample, tmp_path_factory):
    """A folder with a little of the sample as train.tmx.gz and dev.tsv, and as line-aligned files."""
    folder = tmp_path_factory.mktemp("bilingual")
    for part, name, size in (("train", "train.tmx.gz", 200), ("dev", "dev.tsv", 10)):
        pairs = [Pair(*pair, f"d{n // 10}") for n, pair in enumerate(zip(*sample[part], strict=True))][:size]
        write_pairs(folder / name, pairs, EN_AR)
        write_pairs(folder / part, pairs, EN_AR)
    return folder


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The address of a loopback server for `tmp_path`, which holds an archive as OPUS packs them, and its SHA-256."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with zipfile.ZipFile(tmp_path / "ar-en.txt.zip", "w") as archive:
        archive.writestr("UN.ar-en.en", "a\nb\n")
        archive.writestr("UN.ar-en.ar", "أ\nب\n")
    with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        digest = hashlib.sha256((tmp_path / "ar-en.txt.zip").read_bytes()).hexdigest()
        yield f"http://127.0.0.1:{server.server_port}/ar-en.txt.zip", digest
        server.shutdown()


def test_one_bilingual_file_stands_in_for_two(smt_cli, bilingual, tmp_path):
    options = "--system", "surface", "-o", tmp_path / "one"
    smt_cli("train", "--dev", "dev.tsv", "train.tmx.gz", *options, cwd=bilingual)
    two = [bilingual / name for name in ("train.en", "train.ar", "dev.en", "dev.ar")]
    smt.train(*two[:2], tmp_path / "two", dev=two[2:], system="surface")
    smt.train(bilingual / "train.tmx.gz", tmp_path / "three", dev=bilingual / "dev.tsv", system="surface")
    assert len({(tmp_path / name / "manifest.json").read_bytes() for name in ("one", "two", "three")}) == 1
    assert "Tuned on 10 pairs" in smt_cli("tune", tmp_path / "one", "dev.tsv", "--iterations", 1, cwd=bilingual).stderr
    with pytest.raises(SmtError, match="Give it alone"):
        smt.train(bilingual / "train.tmx.gz", bilingual / "train.ar")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("a b --dev c d -o m", ("a", "b", ("c", "d"))),
        ("--dev c d a b -o m", ("a", "b", ("c", "d"))),
        ("a b --dev en.tsv ar.tsv -o m", ("a", "b", ("en.tsv", "ar.tsv"))),
        ("a.tmx --dev c -o m", ("a.tmx", None, ("c", None))),
        ("a b -o m --dev=c.po", ("a", "b", ("c.po", None))),
        ("-o m --dev c.XLF.gz a b", ("a", "b", ("c.XLF.gz", None))),
    ],
)
def test_dev_takes_one_file_or_two(monkeypatch, words, expected):
    from smt.cli.main import app

    calls = []
    monkeypatch.setattr(
        "smt.experiment.training.train", lambda a, b, _, dev, **__: calls.append((str(a), b and str(b), dev))
    )
    app(["train", *words.split(), "--quiet"], standalone_mode=False)
    assert calls == [expected]


def test_the_memory_takes_a_bilingual_file_and_can_be_removed(smt_cli, bilingual, sample, tmp_path):
    system = {"base": "surface", "memory": {"exact": True}}
    smt.train(bilingual / "train.tmx.gz", tmp_path / "model", system=system, tune=False)
    assert "Added 10 of 10" in smt_cli("memory", "add", tmp_path / "model", bilingual / "dev.tsv").stderr
    smt_cli("memory", "remove", tmp_path / "model", "-o", tmp_path / "bare")
    source, target = (side[:10] for side in sample["dev"])
    assert smt.load(tmp_path / "model").translate(source) == target
    assert smt.load(tmp_path / "bare").translate(source) != target
    assert not any(target[0].encode() in path.read_bytes() for path in (tmp_path / "bare").iterdir())


def test_convert(smt_cli, bilingual, tmp_path):
    smt_cli("corpus", "convert", "train.en", "train.ar", "-o", tmp_path / "a.tmx", cwd=bilingual)
    smt_cli("corpus", "convert", "a.tmx", "-o", "b.gz", cwd=tmp_path)
    for end in ("en", "ar", "doc"):
        assert read_lines(tmp_path / f"b.{end}.gz") == read_lines(bilingual / f"train.{end}")
    result = smt_cli("corpus", "convert", "-", stdin="ar\ten\nنعم\tyes\n\tno\n")
    assert (result.stdout, "Left out 1 " in result.stderr) == ("yes\tنعم\n", True)


def test_a_failed_conversion_loses_nothing(smt_cli, bilingual, tmp_path):
    (tmp_path / "a.en").write_text("earlier")
    result = smt_cli("corpus", "convert", "train.en", "dev.ar", "-o", tmp_path / "a", status=1, cwd=bilingual)
    assert "train.en has 200, dev.ar has 10" in result.stderr
    assert (
        "an input too" in smt_cli("corpus", "convert", "dev.en", "dev.ar", "-o", "dev", status=1, cwd=bilingual).stderr
    )
    (tmp_path / "a.doc").write_bytes(b"\xd0\xcf\x11\xe0\0")
    with pytest.raises(SmtError, match="would be lost"):
        write_pairs(tmp_path / "a", [Pair("a", "أ", "d")], EN_AR)
    assert [path.stat().st_size for path in sorted(tmp_path.iterdir())] == [5, 7]


def test_split_writes_whole_documents(smt_cli, bilingual, tmp_path):
    result = smt_cli("corpus", "split", "train.en", "train.ar", "-o", tmp_path, "--test", 25, cwd=bilingual)
    assert "150 train, 20 dev, 30 test" in result.stderr

    def rows(prefix):
        return list(zip(*(read_lines(f"{prefix}.{end}") for end in ("en", "ar", "doc")), strict=True))

    parts = [rows(tmp_path / part) for part in ("train", "dev", "test")]
    assert sorted(row for part in parts for row in part) == sorted(rows(bilingual / "train"))
    assert [len({row[2] for row in part}) for part in parts] == [15, 2, 3]


@pytest.mark.parametrize("seed", range(6))
def test_no_document_or_sentence_is_on_two_sides(seed):
    rng = random.Random(seed)
    numbers = [rng.choice([0, *[rng.randrange(900)] * 9]) for _ in range(400)]
    documents = [f"d{rng.randrange(50)}" * (seed % 2) for _ in numbers]
    spellings = ["Item {}", "ITEM  {}.", "item {}"]
    pairs = [Pair(rng.choice(spellings).format(n), "أ", d) for n, d in zip(numbers, documents, strict=True)]
    result = partition(pairs, 30, 40, seed)
    for keys in (numbers, documents):
        homes = {(key, part) for key, part in zip(keys, result.parts, strict=True) if key != "" and part != LEFT_OUT}
        assert len(homes) == len({key for key, _ in homes})
    assert 30 <= result.sizes[1] < 60
    assert 40 <= result.sizes[2] < 70
    assert bool(result.sizes[LEFT_OUT]) == bool(seed % 2)
    assert not partition(pairs, 30, 40, seed, keep_repeats=True).sizes[LEFT_OUT]
    assert partition(pairs, 30, 40, seed).parts.tolist() == result.parts.tolist()
    assert partition(pairs, 30, 40, seed + 1).parts.tolist() != result.parts.tolist()


def test_one_document_cannot_be_split():
    with pytest.raises(SmtError, match=r"100 pairs in 1 document are too few.*--no-documents"):
        partition([Pair(str(n), "أ", "d") for n in range(100)])


def test_the_catalogue_leads_with_the_papers_corpora(smt_cli):
    assert list(read_catalogue())[:2] == ["un", "ldc2004t18"]
    listed = smt_cli("corpus", "list").stdout
    assert all(entry.licence in listed for entry in read_catalogue().values())
    assert "smt corpus convert" in smt_cli("corpus", "get", "LDC2004T18", status=1).stderr


def test_get_downloads_once(smt_cli, served, tmp_path):
    url, digest = served
    (tmp_path / "mine.toml").write_text(f'[tiny]\ntitle = "T"\nlicence = "CC0"\nfiles = [{{ url = "{url}" }}]\n')
    command = "corpus", "get", "tiny", "--catalogue", "mine.toml", "-o", "data"
    assert digest in smt_cli(*command, cwd=tmp_path).stderr
    (tmp_path / "ar-en.txt.zip").unlink()
    (tmp_path / "data/tiny.ar").unlink()
    assert "Licence: CC0" in smt_cli(*command, cwd=tmp_path).stderr
    assert [read_lines(tmp_path / f"data/tiny.{language}") for language in EN_AR] == [["a", "b"], ["أ", "ب"]]


def test_get_checks_what_it_downloads(served, tmp_path):
    def get(url, sha256=None, pairs=2):
        entry = Entry(title="T", licence="CC0", pairs=pairs, files=[Download(url=url, sha256=sha256)])
        return get_corpus("tiny", entry, tmp_path / "data", lambda message: None)

    url, digest = served
    for arguments, message in [((url, "0" * 64), "SHA-256"), ((f"{url}x",), "HTTP 404")]:
        with pytest.raises(SmtError, match=message):
            get(*arguments)
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]
    with pytest.raises(SmtError, match="holds 2 pairs, where the catalogue expects 3"):
        get(url, pairs=3)
    assert not (tmp_path / "data/tiny.en").exists()
    (tmp_path / "data/downloads/tiny/ar-en.txt.zip").write_text("damaged")
    assert get(url, digest.upper()).complete == 2


@pytest.mark.parametrize("content", ['["../x"]\ntitle = "T"\nlicence = "L"', '[a]\ntitle = "T"', "[a"])
def test_a_bad_catalogue_is_named(tmp_path, content):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(SmtError, match=r"mine\.toml"):
        read_catalogue(tmp_path / "mine.toml")
