from smt.arrays import Ids, Offsets

def merge(
    forward: Ids, forward_offsets: Offsets, reverse: Ids, reverse_offsets: Offsets, neighbours: int, free_words: int
) -> tuple[Ids, Offsets]: ...
