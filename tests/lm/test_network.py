from dataclasses import replace

import numpy as np
import pytest

from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.lm.network import BORDER, HISTORY
from smt.lm.network_training import NetworkSettings, train_network

SETTINGS = NetworkSettings(epochs=25, window=1, embedding=8, hidden=32)


@pytest.fixture(scope="module")
def corpus():
    """Each word's translation depends on whether the next source word is even."""
    sources = np.random.default_rng(0).integers(8, size=(600, 8)).tolist()
    targets = [[f"{a}:{b % 2}" for a, b in zip(words, [*words[1:], 0], strict=True)] for words in sources]
    links = Links.from_lists([[(i, i) for i in range(8)]] * len(sources))
    return Text.from_sentences([list(map(str, words)) for words in sources]), Text.from_sentences(targets), links


@pytest.fixture(scope="module")
def network(corpus):
    return train_network(*corpus, SETTINGS, threads=1)


def test_it_learns_a_rule_of_context_with_scores_that_sum_to_one(corpus, network):
    source, target, _ = corpus
    for word, following in np.ndindex(8, 8):
        window = [BORDER, *network.source_rows[source.vocabulary.lookup([str(word), str(following)])]]
        inputs = np.vstack([network.source_embeddings[window], network.target_embeddings[[BORDER] * HISTORY]])
        hidden = np.maximum(np.einsum("pe,peh->h", inputs, network.hidden) + network.hidden_bias, 0)
        scores = network.output @ hidden + network.output_bias
        assert scores.argmax() == network.target_rows[target.vocabulary.id_of(f"{word}:{following % 2}")]
        assert 0.4 < np.exp(scores).sum() < 2.5


def test_threads_change_no_weight(corpus, network):
    other = train_network(*corpus, SETTINGS, threads=2)
    assert all(np.array_equal(array, vars(other)[name]) for name, array in vars(network).items())


def test_arrays_that_do_not_fit_never_reach_the_decoder(network):
    for change in {"output": network.output[:-1]}, {"target_rows": network.target_rows + 100}:
        with pytest.raises(ValueError, match="do not fit"):
            replace(network, **change)
