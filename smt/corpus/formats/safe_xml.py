"""XML as TMX and XLIFF use it. No entity is expanded, and nothing but the file itself is opened."""

import html
import re
from collections.abc import Container, Iterator, Sequence
from typing import TypeAlias

from lxml import etree

from smt.corpus.formats.pairs import Stream, one_line
from smt.errors import SmtError

Element: TypeAlias = etree._Element
XML = "{http://www.w3.org/XML/1998/namespace}"

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BLANK_START = re.compile(rb"\A(?:\xef\xbb\xbf)?\s+")
_UTF16_DECLARED = re.compile(rb"""(?:\xef\xbb\xbf)?<\?xml[^>]*encoding=["']utf-16""", re.I)
_STANDALONE = ("ph", "x")
_GAP = "\0"
_PARTING_GAP = re.compile(rf"(?<=\w){_GAP}+(?=\w)")
_FEED = 1 << 16


def parse(stream: Stream, root: str, units: Sequence[str] = ()) -> Iterator[Element]:
    """Each of the `units` as it ends, and last the `root`. The caller may clear a unit to keep memory flat."""
    head, stream = stream.peek()
    if stream.encoding.lower() not in ("utf-8", "utf8") or _UTF16_DECLARED.match(head):
        # --encoding overrides the declaration, as does an editor that saves as UTF-8 and leaves "utf-16" standing.
        blocks, encoding = ("".join(f"{line}\n" for line in batch).encode() for batch in stream.batches()), "utf-8"
    else:
        blocks, encoding = (block for block in stream.blocks), None
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in (root, *units)],
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        strip_cdata=False,
    )
    checked = False
    try:
        for number, block in enumerate(blocks):
            block = block if number else _BLANK_START.sub(b"", block)
            for start in range(0, len(block), _FEED):
                parser.feed(block[start : start + _FEED])
                for _, element in parser.read_events():
                    if not checked:
                        checked = _check(element, stream.name, root)
                    if element.getparent() is not None:
                        yield element
        tree = parser.close()
    except etree.XMLSyntaxError as error:
        reason = re.sub(r",? line \d+.*|, see xml.*", "", error.msg or "", flags=re.S).strip()
        remedy = "Save it as UTF-8 or give --encoding" if "ncoding" in reason else "Repair it, or export it again"
        line = max(error.lineno or 1, 1)
        raise SmtError(f"{stream.name}, line {line}: this XML cannot be read ({reason}). {remedy}.") from None
    _check(tree, stream.name, root)
    yield tree


def _check(element: Element, name: str, root: str) -> bool:
    tree = element.getroottree()
    if (dtd := tree.docinfo.internalDTD) is not None and dtd.entities():
        raise SmtError(f"{name}: declares XML entities, which are unsafe to expand. Remove its DOCTYPE and their uses.")
    if (found := name_of(tree.getroot())) != root:
        raise SmtError(f"{name}: begins with <{found}>, not <{root}>. Give it the suffix of its real format.")
    return True


def name_of(element: Element) -> str:
    """The tag without its namespace; nothing for a comment or an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def entity_text(node: Element) -> str:
    """The character of an entity such as &nbsp; that a DTD was to define, or nothing for any other node."""
    return html.unescape(node.text or "") if isinstance(node, etree._Entity) else ""


def plain_text(element: Element, wrappers: Container[str]) -> str:
    """The text on one line, with that inside the `wrappers`. Other elements hold codes or notes, and are left out."""
    if not len(element):
        return one_line(element.text or "")

    def text_of(parent: Element) -> Iterator[str]:
        yield parent.text or ""
        for child in parent:
            if (name := name_of(child)) in wrappers:
                yield from text_of(child)
            else:
                yield _GAP if name in _STANDALONE else entity_text(child)
            yield child.tail or ""

    return one_line(_PARTING_GAP.sub(" ", "".join(text_of(element))).replace(_GAP, ""))


def legal(text: str) -> str:
    """A space for each character that XML cannot hold."""
    return _ILLEGAL.sub(" ", text)


def release(element: Element) -> None:
    """Free a unit that has been read, and whatever came before it."""
    element.clear()
    while (earlier := element.getprevious()) is not None and (parent := element.getparent()) is not None:
        parent.remove(earlier)
