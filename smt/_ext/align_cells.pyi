from smt.arrays import Ids, Offsets

def distinct_words(ids: Ids, offsets: Offsets, vocabulary_size: int) -> tuple[Ids, Offsets, Ids]: ...
def index_rows(
    occurrences: Offsets,
    sentences: Ids,
    cell_starts: Offsets,
    target_words: Ids,
    target_starts: Offsets,
    vocabulary_size: int,
    cells: Ids,
) -> tuple[Offsets, Ids, Ids]: ...
