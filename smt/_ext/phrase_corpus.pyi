from smt.arrays import Floats, Hashes, Ids, Offsets

class AlignedCorpus:
    def __init__(
        self,
        source: tuple[Ids, Offsets, Floats],
        target: tuple[Ids, Offsets, Floats],
        links: Ids,
        link_offsets: Offsets,
        marks: tuple[Hashes, Hashes] | None,
    ) -> None: ...
