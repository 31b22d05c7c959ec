"""KenLM loads no unigram model, and none above the order that it was built for."""

from itertools import islice

import numpy as np

from smt.lm import LanguageModel
from smt.lm.index import build_index, list_ngrams
from smt.lm.trie import NgramTrie, ScoredNgrams


def with_order(model: LanguageModel, order: int) -> LanguageModel:
    """`model` without its n-grams above `order`, or with empty orders up to it. Its probabilities still sum to 1."""
    if order == model.order:
        return model
    trie = NgramTrie(order)
    listed = [(trie.add(tokens), scores, backoffs) for tokens, scores, backoffs in islice(list_ngrams(model), order)]
    orders = []
    for n, ngrams in enumerate(trie.close(len(model.unigrams))):
        score, backoff = np.zeros((2, len(ngrams)), np.float32)
        for rows, scores, backoffs in listed[n : n + 1]:
            score[rows], backoff[rows] = scores, backoffs
        orders.append(ScoredNgrams(ngrams, score, backoff))
    return build_index(model.tokens, orders)
