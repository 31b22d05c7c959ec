"""Large text models are compiled once."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from smt.moses import cache
from smt.moses.configuration import Configuration
from smt.moses.loader import load_model
from smt.moses.parameters import Parameters


@pytest.fixture
def compilations(monkeypatch):
    """Makes every model large, and gains an item whenever one is compiled."""
    calls, compile_files = [], cache.compile_files
    monkeypatch.setattr(cache, "SMALLEST_CACHED", 0)
    monkeypatch.setattr(cache, "compile_files", lambda *arguments: calls.append(1) or compile_files(*arguments))
    return calls


def entries(cache_home):
    return list(cache_home.glob("factored-smt/moses/*"))


def test_small_models_are_not_kept(toy, cache_home):
    assert toy.decode("cat") == ["chat "]
    assert not cache_home.exists()


def test_weights_names_and_search_flags_share_one_private_entry(toy, cache_home, compilations):
    first = toy.decode("the black cat dog", "-n-best-list", "-", 5)
    assert toy.decode("the black cat dog", "-n-best-list", "-", 5) == first
    toy.edit("TM", "Other")
    flags = "-weight-overwrite", "LM= -1", "-feature-overwrite", "Other table-limit=1", "-s", 5
    assert toy.decode("cat", *flags) == ["minou "]
    (entry,) = entries(cache_home)
    assert len(compilations) == 1
    assert stat.S_IMODE(entry.parent.stat().st_mode) == 0o700


def test_a_changed_file_replaces_its_entry(toy, cache_home, compilations):
    toy.decode("cat")
    table = toy.folder / "phrases"
    toy.write("phrases", table.read_text().replace("noir", "gris"))
    os.utime(table, ns=(0, table.stat().st_mtime_ns + 10**9))
    assert toy.decode("black") == ["gris "]
    assert len(entries(cache_home)) == 1


def test_an_entry_whose_files_are_gone_is_removed(toy, cache_home, compilations):
    toy.decode("cat")
    (toy.folder / "phrases").rename(toy.folder / "moved")
    toy.edit("path=phrases", "path=moved")
    toy.decode("cat")
    assert (len(compilations), len(entries(cache_home))) == (2, 1)


def test_another_factor_layout_is_compiled_anew(toy, compilations):
    toy.decode("cat")
    toy.edit("output-factor=0,1", "output-factor=1,0")
    assert toy.decode("cat") == ["N "]


@pytest.mark.parametrize("pattern", ["manifest.json", "*.scores.*"])
def test_a_damaged_entry_is_mended(toy, cache_home, compilations, pattern):
    toy.decode("cat")
    next(entries(cache_home)[0].glob(pattern)).write_bytes(b"{")
    assert toy.decode("cat") == toy.decode("cat") == ["chat "]
    assert len(compilations) == 2


def test_an_unwritable_cache_does_no_harm(toy, cache_home, compilations):
    cache_home.write_text("not a folder")
    assert toy.decode("cat") == ["chat "]


def test_loading_at_the_same_time_does_no_harm(toy, cache_home, compilations):
    configuration = Configuration.of(Parameters.parse(["-f", str(toy.ini)]))
    with ThreadPoolExecutor(4) as pool:
        models = list(pool.map(load_model, [configuration] * 8))
    assert all("minou" in model.target[0] for model in models)
    assert toy.decode("cat") == ["chat "]
    assert len(entries(cache_home)) == 1
