"""Merging the links of two directions, as Moses's symal does."""

from smt._ext.align_symmetrize import merge
from smt.align.settings import HEURISTICS, Heuristic, require_choice
from smt.corpus.files import require_same_length
from smt.corpus.links import Links

# The neighbours that the intersection grows through, and how many free words a link needs to be added after that.
_STEPS = {
    "intersect": (0, 3),
    "union": (0, 0),
    "grow": (4, 3),
    "grow-diag": (8, 3),
    "grow-diag-final": (8, 1),
    "grow-diag-final-and": (8, 2),
}


def symmetrize(forward: Links, reverse: Links, method: Heuristic = "grow-diag-final-and") -> Links:
    """Merge `forward`, which gives each target word at most one link, and `reverse`. Both are source-target."""
    require_choice(method, HEURISTICS)
    require_same_length({"the forward alignment": forward, "the reverse alignment": reverse})
    return Links(*merge(forward.pairs, forward.offsets, reverse.pairs, reverse.offsets, *_STEPS[method]))
