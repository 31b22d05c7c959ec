import os
import shutil
import subprocess
from pathlib import Path

import pytest

INI = """\
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
6

[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=2 path=phrases input-factor=0 output-factor=0,1
Distortion
KENLM name=LM factor=0 path=lm.arpa order=2 lazyken=0

[weight]
UnknownWordPenalty0= 1
WordPenalty0= -0.5
PhrasePenalty0= 0.25
TM= 0.5 0.25
Distortion0= 0.125
LM= 1
"""
PHRASES = """\
cat ||| chat|N ||| 0.5 0.5 ||| 0-0
cat ||| minou|N ||| 0.25 0.5 ||| 0-0
black ||| noir|A ||| 1 1 ||| 0-0
the ||| le|D ||| 1 1 ||| 0-0
the cat ||| le|D chat|N ||| 0.01 0.01 ||| 1-1 0-0
red wine ||| vin|N rouge|A ||| 1 1 ||| 1-0 0-1
"""
ARPA = """\
\\data\\
ngram 1=7
ngram 2=4

\\1-grams:
-3\t<unk>
-99\t<s>\t0
-1\t</s>
-1\tle\t0
-1\tchat\t0
-2\tminou\t0
-1\tnoir\t0

\\2-grams:
-0.1\t<s> le
-0.1\tle chat
-0.1\tchat noir
-0.1\tnoir </s>

\\end\\
"""


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    """No test touches the user's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


class Toy:
    """A tiny Moses model in a folder."""

    def __init__(self, folder, capsys):
        self.folder, self.ini, self._capsys = folder, folder / "moses.ini", capsys
        folder.mkdir()
        for name, text in {"moses.ini": INI, "phrases": PHRASES, "lm.arpa": ARPA}.items():
            self.write(name, text)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def edit(self, old, new):
        assert old in self.ini.read_text()
        self.write("moses.ini", self.ini.read_text().replace(old, new))

    def add(self, feature, weights):
        self.edit("\n[weight]\n", f"{feature}\n\n[weight]\n{weights}\n")

    def decode(self, text, *flags):
        """The lines that `smt decode` writes, run in this process."""
        from smt.cli.decode import run

        self.write("input", text)
        run(["-f", str(self.ini), "-i", str(self.folder / "input"), *map(str, flags)])
        return self._capsys.readouterr().out.splitlines()


@pytest.fixture
def toy(tmp_path, capsys):
    return Toy(tmp_path / "toy", capsys)


@pytest.fixture(scope="session")
def peer():
    """The path of one of Moses's programs or scripts, from the PATH or the folders that $MOSES lists."""

    def find(name):
        homes = [Path(home) for home in os.environ.get("MOSES", "").split(os.pathsep) if home]
        folders = [str(home / inner) for home in homes for inner in (".", "bin", "scripts/training")]
        path = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
        return Path(path).absolute() if path else pytest.skip(f"needs {name} on the PATH or in $MOSES")

    return find


@pytest.fixture(scope="session")
def run_peer(peer):
    def run(name, *arguments, stdin="", cwd=None):
        command = [peer(name), *map(str, arguments)]
        result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=cwd, check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run
