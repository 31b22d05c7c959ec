"""GIZA++'s A3 files. Each pair takes three lines: a heading, the generated words, and the given words with links.

# Sentence pair (1) source length 2 target length 3 alignment score : 0.01
la maison bleue
NULL ({ 1 }) blue ({ 3 }) house ({ 2 })
"""

import re

from smt.align.formats import parse_links
from smt.corpus.files import StrPath, display_name, read_lines, require_same_length
from smt.corpus.links import Links
from smt.corpus.text import split_tokens
from smt.errors import SmtError

_HEADING = re.compile(r"\s*# Sentence pair \(([0-9]{1,18})\)", re.IGNORECASE)
_WORD = re.compile(r"[ \t]*+[^ \t]++[ \t]++\(\{((?:[ \t]++[0-9]{1,9})*+)[ \t]++\}\)[ \t]*+")


def read_directions(forward: StrPath, reverse: StrPath, encoding: str = "utf-8") -> tuple[Links, Links]:
    """Two directions' links, both as source-target, from "i-j" files or A3 files.

    The forward A3 file lists links after the source words, and the reverse one after the target words.
    """
    found, lengths = [], []
    for path, swapped in (forward, False), (reverse, True):
        lines, name = read_lines(path, encoding), display_name(path)
        if _HEADING.match(next((line for line in lines if line.strip()), "")):
            pairs = _parse_a3(lines, name)
            step = -1 if swapped else 1
            found.append(Links.from_lists([(j, i) if swapped else (i, j) for i, j in links] for _, links in pairs))
            lengths.append([sizes[::step] for sizes, _ in pairs])
        else:
            found.append(parse_links(lines, name))
    require_same_length({display_name(forward): found[0], display_name(reverse): found[1]})
    for number, sizes in enumerate(zip(*lengths, strict=True), 1):
        if len(set(sizes)) > 1:
            raise SmtError(
                f"{forward} and {reverse} differ on the lengths of sentence pair {number}. "
                "Give the A3 files of opposite directions on one corpus."
            )
    return found[0], found[1]


def _parse_a3(lines: list[str], name: str) -> list[tuple[tuple[int, int], list[tuple[int, int]]]]:
    """Each pair's lengths and links, given side first. Pairs may come in any order, as MGIZA's joined parts do."""
    pairs = {}
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if not line.strip():
            continue
        heading, (_, generated), (_, given) = _HEADING.match(line), next(numbered, (0, "")), next(numbered, (0, ""))
        if not heading or int(heading[1]) in pairs:
            raise SmtError(f"{name}, line {number}: the heading of a new sentence pair should be here. Mend the file.")
        length = len(split_tokens(generated))
        words = list(_WORD.finditer(given))
        links = [(i, int(j) - 1) for i, word in enumerate(words[1:]) for j in word[1].split()]
        if not words or sum(len(word[0]) for word in words) != len(given) or any(not 0 <= j < length for _, j in links):
            raise SmtError(
                f"{name}, line {number + 2}: should list words with positions in the line before, as in "
                "NULL ({ }) house ({ 1 2 }). Check that the file is whole."
            )
        pairs[int(heading[1])] = (len(words) - 1, length), links
    if missing := [number for number in range(1, len(pairs) + 1) if number not in pairs]:
        raise SmtError(f"{name}: sentence pair {missing[0]} is missing. Join all the parts that MGIZA wrote.")
    return [pairs[number] for number in sorted(pairs)]
