"""The docs' examples run as written, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest

from smt.experiment.config import SystemConfig
from smt.experiment.config_files import load_system

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))
    assert found
    return found


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=False)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    return run


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_tutorial(run):
    output = run("bash", "-e", "-o", "pipefail", "-c", "".join(blocks("docs/tutorial.md", "sh")))
    for words in "BLEU", '"translation": "اعتمدت اللجنة التقرير."', "الهيئة", "صباح الخير.":
        assert words in output


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_readme(run):
    commands = "".join(blocks("README.md", "sh")).replace("smt serve my-model", "smt serve --help")
    assert run("bash", "-e", "-c", commands).startswith("اعتمدت اللجنة التقرير.\n")


def test_the_python_example(run):
    assert float(run(sys.executable, "-c", blocks("docs/python.md", "python")[0])) > 50


@pytest.mark.parametrize("page", ["docs/configuration.md", "docs/factors.md"])
def test_the_example_settings_are_valid(page):
    for block in blocks(page, "toml"):
        settings = tomllib.loads(block)
        config = load_system(settings)
        config.check([], {})
        assert config != load_system(settings["base"])


def test_every_setting_is_documented():
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("configuration.md", "tuning.md"))
    tables = [SystemConfig(), *filter(is_dataclass, vars(SystemConfig()).values())]
    assert [f.name for table in tables for f in fields(table) if not re.search(rf"[`.\[]{f.name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
