from smt._ext.phrase_finder import Finder
from smt.arrays import Array, Hashes, Ids, Offsets

def count_pairs(keys: Ids, finder: Finder) -> tuple[Array, Hashes, Offsets]: ...
