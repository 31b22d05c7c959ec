import numpy as np
import pytest

from smt.corpus.files import read_lines


@pytest.fixture(scope="session")
def toy():
    """400 pairs of lines with their links: word for word, except that an adjective follows its noun in the target."""
    random = np.random.default_rng(0)
    sources, targets, links = [], [], []
    for _ in range(400):
        source, target, pairs = [], [], []
        for noun in random.choice(40, random.integers(1, 6), replace=False):
            at, adjective = len(source), random.integers(25)
            source += [f"adj{adjective}", f"noun{noun}"] if adjective < 10 else [f"noun{noun}"]
            target += [f"اسم{noun}", f"صفة{adjective}"] if adjective < 10 else [f"اسم{noun}"]
            pairs += [(at, at + 1), (at + 1, at)] if adjective < 10 else [(at, at)]
        sources.append(" ".join(source))
        targets.append(" ".join(target))
        links.append(pairs)
    return sources, targets, links


@pytest.fixture(scope="session")
def un_lines(shared):
    return [read_lines(shared / "moses" / f"train.{language}") for language in ("en", "ar")]
