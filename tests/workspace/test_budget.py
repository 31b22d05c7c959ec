import errno
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import smt
from smt._ext.space_watch import Watch
from smt.workspace import budget, opening
from smt.workspace.budget import allowed_memory, parse_size
from smt.workspace.scratch import Scratch

linux = pytest.mark.skipif(sys.platform != "linux", reason="memory is measured on Linux")


@pytest.fixture
def no_room(monkeypatch):
    """Spills everything, and counts the files."""
    made, new_path = [], Scratch.new_path
    monkeypatch.setattr(budget, "_DATA_SHARE", -1)
    monkeypatch.setattr(budget, "_SURGE_SHARES", (1, 1))
    monkeypatch.setattr(opening, "_LARGE", 20_000)
    monkeypatch.setattr(Scratch, "new_path", lambda self: made.append(None) or new_path(self))
    return made


@pytest.mark.parametrize(
    ("text", "size"), [("2G", 2**31), ("2 gb", 2**31), ("1.5GiB", 3 << 29), ("512m", 2**29), (".5T", 2**39), (99, 99)]
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "G", "-1G", "2X", "2,5G", "inf", "9" * 400])
def test_what_is_no_size(text):
    with pytest.raises(smt.SmtError, match="such as 2G"):
        parse_size(text)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/jobs/one", {"jobs/one/memory.max": "max", "jobs/memory.max": "5000"}),
        ("0::/", {"memory.max": "9000", "memory.high": "5000"}),
        ("4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "5000"}),
    ],
)
def test_a_containers_limit_counts(tmp_path, line, files):
    assert allowed_memory(tmp_path) > 2**28
    for name, text in {"proc/self/cgroup": line, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert allowed_memory(tmp_path) == 5000


def test_spilling_everything_gives_the_same_model(sample, small_shards, everything, contents, tmp_path, request):
    settings = {"dev": [side[:30] for side in sample["dev"]], "system": everything}
    roomy = smt.train(*sample["train"], tmp_path / "roomy", memory="8G", **settings)
    files = request.getfixturevalue("no_room")
    tight = smt.train(*sample["train"], tmp_path / "tight", memory="500M", temp_dir=tmp_path / "temp", **settings)
    assert len(files) > 200
    assert contents(tmp_path / "tight") == contents(tmp_path / "roomy")
    assert not any((tmp_path / "temp").iterdir())
    assert tight.translate(sample["test"][0][:20]) == roomy.translate(sample["test"][0][:20])


def test_arrays_in_files_behave_as_any_other(no_room, tmp_path):
    with smt.open_workspace(temp_dir=tmp_path):
        zeros, grown, shrunk = np.zeros(10_000), np.arange(10_000), np.arange(10_000)
        grown.resize(50_000, refcheck=False)
        shrunk.resize(10, refcheck=False)
        gathered = np.fromiter(range(30_000), np.int64, 30_000)
    assert len(no_room) == 5
    assert not zeros.any()
    assert grown.tolist() == [*range(10_000), *[0] * 40_000]
    assert shrunk.tolist() == gathered[:10].tolist()
    np.zeros(10_000)
    assert len(no_room) == 5


@linux
def test_dropping_pages_loses_nothing_that_was_written(tmp_path):
    watch = Watch()
    values = np.frombuffer(Scratch(tmp_path, None, watch).zeros(1 << 25), np.int64)
    (watcher := threading.Thread(target=watch.run, args=(0,))).start()
    for _ in range(30):
        values += 1
    watch.stopped = True
    watcher.join()
    assert (values == 30).all()


@pytest.mark.parametrize("command", ["train", "align", "extract", "lm train", "run"])
def test_a_budget_that_no_run_fits_is_refused_at_once(smt_cli, sample_files, tmp_path, command):
    inputs = {"extract": ["train.en", "train.ar", "train.en"], "lm train": ["train.ar"], "run": ["un"]}
    arguments = *command.split(), *inputs.get(command, ["train.en", "train.ar"]), "-o", tmp_path / "out"
    assert "Give --memory 200M or more" in smt_cli(*arguments, "--memory", "10M", cwd=sample_files, status=1).stderr
    assert not any(tmp_path.iterdir())


def test_a_misspelt_size_is_bad_usage(smt_cli):
    assert "such as 2G" in smt_cli("lm", "train", "--memory", "lots", status=2).stderr


@linux
def test_a_budget_that_this_run_outgrows_stops_it(smt_cli, sample_files, tmp_path):
    hoard = "import smt\nheld = []\n@smt.factor\ndef heavy(words):\n    held.append(b'x' * 200_000)\n    return words\n"
    (tmp_path / "hoard.py").write_text(hoard)
    (tmp_path / "system.toml").write_text('base = "surface"\n[source]\nalign = "heavy"\n')
    options = "--system", "system.toml", "--extensions", "hoard.py", "--memory", "200M", "-o", "model"
    result = smt_cli("train", sample_files / "train.en", sample_files / "train.ar", *options, cwd=tmp_path, status=1)
    assert "200M is too small for this corpus" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hoard.py", "system.toml"]


@linux
@pytest.mark.parametrize("files_that_fit", [0, 30, 100])
def test_a_disk_that_fills_up_leaves_the_earlier_model(
    sample, no_room, contents, tmp_path, monkeypatch, files_that_fit
):
    smt.train(*sample["dev"], tmp_path / "model", system="surface", tune=False)
    before, claim = contents(tmp_path / "model"), os.posix_fallocate

    def filling(*arguments):
        if len(no_room) > files_that_fit:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        claim(*arguments)

    no_room.clear()
    monkeypatch.setattr(os, "posix_fallocate", filling)
    with pytest.raises(smt.SmtError, match=r"No space left on device.*another --temp-dir"):
        smt.train(*sample["train"], tmp_path / "model", tune=False)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert contents(tmp_path / "model") == before


@linux
def test_a_run_that_cannot_be_written_is_an_error(sample_files, tmp_path):
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
        "from smt.workspace import budget; budget._DATA_SHARE = -1\n"
        "from smt.cli.main import main; main()"
    )
    arguments = "train", sample_files / "train.en", sample_files / "train.ar", "-o", "model", "--temp-dir", "temp", "-q"
    result = subprocess.run(
        [sys.executable, "-P", "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {tmp_path / 'temp'}: cannot hold the temporary files")
    assert [path.name for path in tmp_path.rglob("*")] == ["temp"]


def test_a_temporary_folder_that_cannot_be_made(sample, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(smt.SmtError, match="another --temp-dir"):
        smt.train(*sample["dev"], temp_dir=tmp_path / "file")
