import numpy as np
import pytest

from smt.lexicon import Embeddings, learn_map


@pytest.fixture(scope="session")
def planted():
    """Clustered vectors, and a noisy rotation of them in a roughly similar order, with the pairs that match."""

    def plant(count=600, dimensions=40, noise=0.2, seed=0):
        random = np.random.default_rng(seed)
        centres = random.standard_normal((25, dimensions))
        vectors = centres[random.zipf(1.5, count) % 25] + random.standard_normal((count, dimensions))
        vectors *= np.linspace(1.5, 0.5, dimensions)
        rotation = np.linalg.qr(random.standard_normal((dimensions, dimensions)))[0]
        rotated = (vectors + noise * random.standard_normal(vectors.shape)) @ rotation
        order = np.argsort(np.log(np.arange(count) + 1) + random.standard_normal(count))
        source = Embeddings.of([f"s{i}" for i in range(count)], vectors)
        target = Embeddings.of([f"t{i}" for i in order], rotated[order])
        return source, target, [(f"s{i}", f"t{i}") for i in random.permutation(count)]

    return plant


@pytest.fixture(scope="session")
def noisy_map(planted):
    """A map that gets some words wrong, and all the right pairs."""
    source, target, pairs = planted(2500, noise=1.2)
    return learn_map(source, target, "supervised", pairs[:500]), pairs
