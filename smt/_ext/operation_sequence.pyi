from smt.arrays import Hashes, Ids, Offsets

def convert_corpus(
    source: Ids, source_offsets: Offsets, target: Ids, target_offsets: Offsets, links: Ids, link_offsets: Offsets
) -> tuple[Hashes, Offsets]: ...
