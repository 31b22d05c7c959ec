import bz2
import gzip
import lzma
import os

import pytest

from smt.corpus import files
from smt.corpus.files import open_output, read_lines, write_lines, write_together
from smt.errors import SmtError

LINES = ["first", "", "في الأمم المتحدة", "last"]
CLEAN = "".join(f"{line}\n" for line in LINES)


@pytest.fixture(autouse=True, params=[1, 1 << 20], ids=["bytewise", "whole"])
def block_size(request, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", request.param)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bom", CLEAN.encode("utf-8-sig")),
        ("crlf", CLEAN.replace("\n", "\r\n").encode()),
        ("unended", CLEAN[:-1].encode()),
        ("a.gz", gzip.compress(CLEAN.encode("utf-8-sig"))),
        ("a.xz", lzma.compress(CLEAN.encode())),
        ("a.bz2", bz2.compress(CLEAN.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_lines(tmp_path / name) == LINES


def test_only_a_line_feed_ends_a_line(tmp_path):
    (tmp_path / "a").write_bytes("a\rb\u2028c\x85d\n".encode())
    assert read_lines(tmp_path / "a") == ["a\rb\u2028c\x85d"]


@pytest.mark.parametrize(("encoding", "line"), [("windows-1256", 3), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding, line):
    (tmp_path / "text").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(SmtError, match=f"text, line {line}: .*--encoding"):
        read_lines(tmp_path / "text")
    assert read_lines(tmp_path / "text", encoding) == LINES


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(CLEAN.encode())[:-12])
    for path in (tmp_path / "cut.gz", tmp_path / "absent", tmp_path):
        with pytest.raises(SmtError, match=f"{path.name}: cannot be read"):
            read_lines(path)
    with pytest.raises(SmtError, match="not an encoding"):
        read_lines(tmp_path / "cut.gz", "klingon")


@pytest.mark.parametrize(
    ("suffix", "unpack"), [("", bytes), (".gz", gzip.decompress), (".xz", lzma.decompress), (".bz2", bz2.decompress)]
)
def test_output_is_compressed_as_its_name_says(tmp_path, suffix, unpack):
    write_lines(tmp_path / f"new/out{suffix}", LINES)
    assert unpack((tmp_path / f"new/out{suffix}").read_bytes()) == CLEAN.encode()


def test_a_failed_write_leaves_the_earlier_files(tmp_path):
    def failing():
        yield "half"
        raise KeyboardInterrupt

    paths = tmp_path / "a", tmp_path / "b"
    write_together(dict.fromkeys(paths, ("earlier",)))
    with pytest.raises(KeyboardInterrupt):
        write_together({paths[0]: ["new"], paths[1]: failing()})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "earlier\n", "b": "earlier\n"}


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_replacing_a_file_keeps_its_link_and_its_permissions(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with open_output(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "private").read_text(), (tmp_path / "private").stat().st_mode & 0o777) == ("new", 0o600)
