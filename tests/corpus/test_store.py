import errno
import json
import shutil

import numpy as np
import pytest

from smt.corpus.store import Component, load_folder, save_folder, stored_in
from smt.errors import SmtError


def parts(shift=0):
    arrays = {"a": np.arange(6, dtype=np.int32) + shift, "b": np.ones(6, np.int32), "none": np.empty((0, 2), np.uint8)}
    return {"part": Component("kind", 1, arrays, {"shift": shift})}


@pytest.fixture
def folder(tmp_path):
    save_folder(tmp_path / "model", "model", parts())
    return tmp_path / "model"


def file_of(folder, key):
    return next(folder.glob(f"part.{key}.*"))


def test_saving_again_replaces_the_folder(folder):
    save_folder(folder, "model", parts(5))
    part = load_folder(folder, "model")["part"]
    assert (part.arrays["a"].tolist(), part.arrays["none"].shape, part.settings) == (
        [5, 6, 7, 8, 9, 10],
        (0, 2),
        {"shift": 5},
    )
    assert len(list(folder.iterdir())) == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda a, b: a.write_bytes(a.read_bytes()[:-9]),
        lambda a, b: a.write_bytes(b"junk" + a.read_bytes()[4:]),
        lambda a, b: shutil.copy(b, a),
        lambda a, b: a.unlink(),
    ],
    ids=["truncated", "overwritten", "swapped", "missing"],
)
def test_a_damaged_array_is_named(folder, damage):
    path = file_of(folder, "a")
    damage(path, file_of(folder, "b"))
    with pytest.raises(SmtError, match=path.name):
        load_folder(folder, "model")


def test_newer_versions_ask_for_an_upgrade(folder):
    with pytest.raises(SmtError, match=r"manifest.json.*Upgrade"):
        load_folder(folder, "model")["part"].expect("kind", 0)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(SmtError, match=r"manifest.json: has format version 99.*Upgrade"):
        load_folder(folder, "model")


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format": 1, "kind": "model"}'])
def test_a_damaged_manifest_is_named(folder, text):
    (folder / "manifest.json").write_text(text)
    with pytest.raises(SmtError, match=r"manifest\.json: damaged"):
        load_folder(folder, "model")


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_earlier_folder(folder, monkeypatch, failure):
    def save(file, array, allow_pickle):
        file.write(b"half")
        raise failure

    monkeypatch.setattr(np, "save", save)
    with pytest.raises((SmtError, KeyboardInterrupt)):
        save_folder(folder, "model", parts(5))
    assert load_folder(folder, "model")["part"].arrays["a"][0] == 0
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("renames", range(4))
def test_a_save_that_is_killed_between_renames_leaves_a_folder_that_opens_and_can_be_replaced(
    folder, monkeypatch, renames
):
    replace, left = type(folder).replace, iter(range(renames))

    def dying(path, target):
        if target.parent == folder and next(left, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(folder), "replace", dying)
        save_folder(folder, "model", parts(5))
    assert load_folder(folder, "model")["part"].arrays["a"][0] == 0
    save_folder(folder, "model", parts(7))
    assert len(list(folder.iterdir())) == 4


def test_a_failure_is_blamed_on_a_file_only_if_that_has_changed(folder):
    def fail():
        with stored_in(folder):
            raise IndexError

    with pytest.raises(IndexError):
        fail()
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["components"]["part"]["settings"]["other"] = 1
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(SmtError, match=r"manifest\.json: damaged"):
        fail()
    data = (path := next(folder.glob("part.a.*"))).read_bytes()
    path.write_bytes(data[:-9] + b"x" + data[-8:])
    with pytest.raises(SmtError, match=f"{path.name}: damaged"):
        fail()
    with pytest.raises(SmtError, match=f"{path.name}: .*damaged"):
        load_folder(folder, "model")


def test_users_own_files_are_never_replaced(folder, tmp_path):
    with pytest.raises(SmtError, match="is not a model"):
        save_folder(tmp_path, "model", parts())
    (folder / "notes.npy").write_text("mine")
    save_folder(folder, "model", parts(1))
    assert (folder / "notes.npy").read_text() == "mine"


def test_saving_again_writes_only_what_changed(tmp_path):
    def inodes(folder):
        return {path.name.split(".")[1]: path.stat().st_ino for path in folder.glob("*.npy")}

    whole = np.arange(12).reshape(3, 4)
    save_folder(tmp_path / "a", "toy", {"toy": Component("toy", 1, dict.fromkeys(["same", "reshaped", "cut"], whole))})
    before, stored = inodes(tmp_path / "a"), load_folder(tmp_path / "a", "toy")["toy"].arrays
    arrays = {"same": stored["same"], "reshaped": stored["reshaped"].reshape(4, 3), "cut": stored["cut"][:2]}
    for name in "b", "a":
        save_folder(tmp_path / name, "toy", {"toy": Component("toy", 1, arrays)})
        again = load_folder(tmp_path / name, "toy")["toy"].arrays
        assert {key: array.tolist() for key, array in again.items()} == {key: a.tolist() for key, a in arrays.items()}
        assert [key for key, inode in inodes(tmp_path / name).items() if before[key] == inode] == ["same"] * (
            name == "a"
        )
