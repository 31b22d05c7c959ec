from collections.abc import Sequence

from smt.arrays import Array, Bytes, Offsets

def merge_runs(
    runs: Sequence[Array], part_starts: Sequence[int], max_length: int, by_source: bool, bucket_count: int
) -> tuple[Bytes, Bytes, tuple[Bytes, Offsets], tuple[Bytes, Offsets], tuple[Bytes, Offsets], Offsets]: ...
