import json

import pytest

from smt.align import shards
from smt.factors import Tagger
from smt.lm import counting as ngrams
from smt.lm import index
from smt.phrases import counting, operations, parts


@pytest.fixture(scope="module")
def small_shards():
    """Cuts the sample into several jobs at every stage, as a large corpus would be."""
    with pytest.MonkeyPatch.context() as patch:
        for owner, name, size in [
            (shards, "_SHARD_CELLS", 40_000),
            (shards, "_BAND_ENTRIES", 20_000),
            (parts, "_PART_TOKENS", 8000),
            (counting, "_BAND_WORDS", 100_000),
            (operations, "_PART_TOKENS", 8000),
            (ngrams, "_JOB_IDS", 20_000),
            (index, "_ZONE_SLOTS", 3000),
            (Tagger, "job_tokens", 4000),
        ]:
            patch.setattr(owner, name, size)
        yield


@pytest.fixture(scope="session")
def everything():
    """A system with every kind of job, and a network."""
    return {
        "base": "best",
        "translation": {"main": {"target": ["surface", "pos"]}},
        "lm": {"pos": {"factor": "pos", "order": 3, "prune": [0, 0, 1]}},
        "neural": {"epochs": 1, "least_words": 0, "most_words": 3000, "hidden": 16, "embedding": 8},
        "tune": {"iterations": 1},
    }


@pytest.fixture(scope="session")
def contents():
    """A model's manifest, which has the checksum of every array."""
    return lambda folder: json.loads((folder / "manifest.json").read_bytes())
