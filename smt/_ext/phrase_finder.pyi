from smt._ext.phrase_corpus import AlignedCorpus

class Finder:
    def __init__(self, corpus: AlignedCorpus, max_length: int, reordering: str | None) -> None: ...
