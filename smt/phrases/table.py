"""The one stored form of translation, reordering and generation tables."""

from dataclasses import dataclass, fields

from smt.arrays import Bytes, Floats, Ids, Offsets
from smt.corpus.store import Component


@dataclass(frozen=True)
class PhraseTable:
    """Source phrases in a trie, each with a run of entries. Ids are those of the system's vocabularies.

    Attributes:
        source_keys: (keys, source factors), rows sorted. With several source factors, a word's key in the trie is the
            number of its row here. With one, there are no rows and the key is the word's id.
        node_key: (nodes,) The key that leads to each node. Node 0 is the root, and nodes lie breadth first.
        node_children: (nodes + 1,) Node n's children are nodes `node_children[n]:node_children[n + 1]`, by key.
        node_entries: (nodes + 1,) Its entries are `node_entries[n]:node_entries[n + 1]`.
        target_words: (target factors, words) A pool of words that entries may share.
        target_start: (entries,) Where each entry's target phrase starts in the pool.
        target_length: (entries,) Its length.
        scores: (entries, scores) Natural logarithms, in Moses's order. A table of orientations alone has no column.
        link_set: (entries,) Which set of inner links each entry has.
        link_offsets: (sets + 1,) Set s is `links[link_offsets[s]:link_offsets[s + 1]]`.
        links: (links, 2) Source and target position within the phrase pair.
        orientation_set: (entries,) Each entry's row of `orientations`; empty if the table has none.
        orientations: (rows, orientations) Natural logarithms of the reordering probabilities, in Moses's order.
    """

    source_keys: Ids
    node_key: Ids
    node_children: Offsets
    node_entries: Offsets
    target_words: Ids
    target_start: Offsets
    target_length: Bytes
    scores: Floats
    link_set: Ids
    link_offsets: Offsets
    links: Bytes
    orientation_set: Ids
    orientations: Floats

    def __len__(self) -> int:
        return len(self.target_start)

    def pack(self) -> Component:
        return Component("phrase-table", 1, {field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def unpack(cls, component: Component) -> "PhraseTable":
        return cls(**component.expect("phrase-table", 1).arrays)
