from smt._ext.phrase_corpus import AlignedCorpus
from smt._ext.phrase_numbering import RunPool

class Tally:
    link_sets: RunPool
    orientation_sets: RunPool
    def __init__(self, corpus: AlignedCorpus, by_source: bool) -> None: ...
