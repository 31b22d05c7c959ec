"""An aligned corpus in parts that each fit in memory."""

from dataclasses import dataclass

import numpy as np

from smt.arrays import Hashes, Ids, Offsets, even_ranges, part_of
from smt.corpus.files import require_same_length
from smt.corpus.links import Links
from smt.errors import SmtError
from smt.phrases.side import Side, require_links_within

_PART_TOKENS = 1 << 20  # of both sides


@dataclass(frozen=True)
class Part:
    """Some sentence pairs. Each side is its tokens' keys and its offsets; tokens count from the part's start.

    Attributes:
        first_line: The number of pairs before the part, and `starts` those of the source and the target tokens.
        marks: As `extract_phrases` takes them.
    """

    source: tuple[Ids, Offsets]
    target: tuple[Ids, Offsets]
    links: Links
    marks: tuple[Hashes, Hashes] | None
    first_line: int
    starts: tuple[int, int]

    def linked_tokens(self) -> tuple[Offsets, Offsets]:
        """The source and the target token of each link, once the links are checked, as the kernels need them to be."""
        source, target, links = self.source[1], self.target[1], self.links
        require_links_within(np.diff(source), np.diff(target), links, "The alignment", self.first_line)
        sizes = np.diff(links.offsets)
        first = np.repeat(source[:-1], sizes) + links.pairs[:, 0]
        second = np.repeat(target[:-1], sizes) + links.pairs[:, 1]
        if np.any((first[1:] < first[:-1]) | ((first[1:] == first[:-1]) & (second[1:] <= second[:-1]))):
            raise SmtError("Each pair's links must be sorted and distinct. Build them with Links.from_lists.")
        return first, second


def parts_of(source: Side, target: Side, links: Links, marks: tuple[Hashes, Hashes] | None = None) -> list[Part]:
    """One or more, which depend on the corpus alone and copy none of it."""
    require_same_length({"the source": source, "the target": target, "the alignment": links})
    if marks is not None and [len(side) for side in marks] != [len(source.keys), len(target.keys)]:
        raise SmtError("The marks do not match the corpus. Give one for each source token and each target token.")

    def part(start: int, end: int) -> Part:
        def marked(values: Hashes, side: Side) -> Hashes:
            return np.ascontiguousarray(part_of(values, side.offsets, start, end)[0], np.uint64)

        return Part(
            part_of(source.keys, source.offsets, start, end),
            part_of(target.keys, target.offsets, start, end),
            links.part(start, end),
            marks and (marked(marks[0], source), marked(marks[1], target)),
            start,
            (int(source.offsets[start]), int(target.offsets[start])),
        )

    return [part(*rows) for rows in even_ranges(source.offsets + target.offsets, _PART_TOKENS, spread=4)]
