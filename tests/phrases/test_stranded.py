import random

import pytest

from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.phrases import PhraseSettings, extract_phrases
from smt.phrases.stranded import stranded_links, with_word_pairs


def single_words(source, target, links):
    table = extract_phrases([source], [target], links, PhraseSettings(max_length=3))
    return {entry.source[0][0] for entry in table.entries() if len(entry.source) == 1}


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_linked_words_without_an_entry_get_one(seed):
    rng = random.Random(seed)
    source, target = (Text.from_sentences(rng.choices("abcdefghijkl", k=5) for _ in range(4)) for _ in range(2))
    rows = [[(rng.randrange(5), rng.randrange(5)) for _ in range(rng.randrange(8))] for _ in range(4)]
    links = Links.from_lists(rows)
    linked = {source.ids[5 * pair + i] for pair, row in enumerate(rows) for i, _ in row}
    tokens = stranded_links(source, target, links, 3)
    assert set(source.ids[tokens[0]]) == linked - single_words(source, target, links)
    longer_source, longer_target, longer_links = with_word_pairs({"": source}, {"": target}, links, tokens)
    assert single_words(longer_source[""], longer_target[""], longer_links) == linked
