"""A feed-forward network that predicts a target word from those before it and the source words around its link."""

from dataclasses import dataclass

from smt.arrays import Floats, Ids
from smt.corpus.store import Component

HISTORY = 4  # target words; feature_neural.pyx packs their rows into 64 bits
MAX_ROWS = 1 << 16
RARE, BORDER = 0, 1  # the rows of a word that has none of its own, and of what lies beyond a sentence
_KIND, _VERSION = "network", 1


@dataclass(frozen=True, eq=False)
class Network:
    """The joint model of Devlin et al. (2014), with one rectified hidden layer. Its scores need no normalising.

    Attributes:
        source_rows, target_rows: Each word id's row in its side's embeddings.
        hidden: (source window + HISTORY, embedding size, hidden size) The target words come last, the latest last.
        output: (target rows, hidden size)
    """

    source_rows: Ids
    target_rows: Ids
    source_embeddings: Floats
    target_embeddings: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def __post_init__(self) -> None:
        """The decoder indexes these arrays unchecked."""
        (places, width, size), rows = self.hidden.shape, len(self.output)
        sides = (self.source_rows, self.source_embeddings), (self.target_rows, self.target_embeddings)
        if not (
            places > HISTORY
            and min(width, size) > 0 == size % 16
            and self.hidden_bias.shape == (size,)
            and (self.output.shape, self.output_bias.shape) == ((rows, size), (rows,))
            and len(self.target_embeddings) == rows <= MAX_ROWS
            and all(table.shape[1:] == (width,) for _, table in sides)
            and all(ids.min(initial=0) >= 0 and ids.max(initial=BORDER) < len(table) for ids, table in sides)
        ):
            raise ValueError("the arrays of a network do not fit each other")

    def pack(self) -> Component:
        return Component(_KIND, _VERSION, vars(self))

    @classmethod
    def unpack(cls, component: Component) -> "Network":
        return cls(**component.expect(_KIND, _VERSION).arrays)
