"""XLIFF 1.2 and 2: the pairs in a file, and the filling of its empty targets."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby

from lxml import etree

from smt.corpus.formats.forms import AUTHOR, review_note, wrong_direction
from smt.corpus.formats.pairs import Languages, Pair, Stream, fits, language_named, one_line, other_languages
from smt.corpus.formats.safe_xml import Element, name_of, parse, plain_text, release
from smt.corpus.formats.xliff_inline import WRAPPERS, marked, write_content
from smt.text.placeholders import Marks

_UNITS = ("trans-unit", "unit")
_UNTRANSLATED = ("new", "needs-translation")
_OUR_SUBSTATE = "smt:needs-review"


@dataclass(frozen=True)
class _Segment:
    """`holder` is a 1.2 trans-unit or a 2 segment. Where a trans-unit is segmented, both sides are `mrk` elements."""

    unit: Element
    holder: Element
    source: Element
    target: Element | None

    @property
    def state(self) -> str:
        carrier = self.holder.find("{*}target") if self.holder is self.unit else self.holder
        return "" if carrier is None else carrier.get("state", "")

    @property
    def is_finished(self) -> bool:
        if self.holder is self.unit:
            return self.holder.get("approved") == "yes" or not self.state.startswith(("new", "needs-"))
        return self.state in ("reviewed", "final") or self.holder.get("subState") != _OUR_SUBSTATE

    @property
    def is_blank(self) -> bool:
        """Some tools start a target as a copy of its source."""
        source, target = self.texts()
        return bool(source) and (not target or (target == source and self.state in (*_UNTRANSLATED, "initial")))

    def texts(self) -> tuple[str, str]:
        return plain_text(self.source, WRAPPERS), "" if self.target is None else plain_text(self.target, WRAPPERS)


def _segments(unit: Element) -> Iterator[_Segment]:
    wishes = (element.get("translate") for element in (unit, *unit.iterancestors()))
    if next(filter(None, wishes), "yes") == "no":
        return
    for holder in unit.iterchildren("{*}segment") if name_of(unit) == "unit" else [unit]:
        source, target = holder.find("{*}source"), holder.find("{*}target")
        sources, targets = _marked_segments(holder.find("{*}seg-source")), _marked_segments(target)
        if sources and (targets or target is None or not plain_text(target, WRAPPERS)):
            yield from (_Segment(unit, holder, part, targets.get(key)) for key, part in sources.items())
        elif source is not None:
            yield _Segment(unit, holder, source, target)


def _marked_segments(element: Element | None) -> dict[str, Element]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in marks if mark.get("mtype") == "seg"}


def _declarer(unit: Element) -> tuple[Element, Languages]:
    """The element that names a unit's languages, and the attributes in which it does."""
    if name_of(unit) == "unit":
        return unit.getroottree().getroot(), ("srcLang", "trgLang")
    return next(unit.iterancestors("{*}file"), unit), ("source-language", "target-language")


def _languages_of(unit: Element) -> Languages:
    element, (source, target) = _declarer(unit)
    return language_named(element.get(source)), language_named(element.get(target))


def read_xliff(stream: Stream, languages: Languages) -> Iterator[Pair]:
    """A target that still needs translation or review counts as empty. A file of the other direction is turned."""
    seen: set[Languages] = set()
    for unit in parse(stream, "xliff", _UNITS):
        if unit.getparent() is None:
            break
        seen.add(found := _languages_of(unit))
        file = next(unit.iterancestors("{*}file"), unit)
        for segment in _segments(unit) if fits(found, languages) or fits(found[::-1], languages) else ():
            source, target = segment.texts()
            pair = Pair(source, target if segment.is_finished else "", one_line(file.get("original", "")))
            yield pair if fits(found, languages) else pair.reversed()
        release(unit)
    if seen and not any(fits(found, languages) or fits(found[::-1], languages) for found in seen):
        raise other_languages(stream.name, (language for found in seen for language in found), languages)


class XliffForm:
    """An XLIFF file whose empty targets are to be filled."""

    def __init__(self, stream: Stream, languages: Languages) -> None:
        *units, self._root = parse(stream, "xliff", _UNITS)
        ours = [unit for unit in units if fits(_languages_of(unit), languages)]
        if units and not ours:
            raise wrong_direction(stream.name, _languages_of(units[0]), languages)
        self._language = languages[1]
        self._segments = [segment for unit in ours for segment in _segments(unit) if segment.is_blank]
        self.blanks = [(marked(segment.source, marks := Marks()), marks) for segment in self._segments]

    def filled(self, drafts: Sequence[tuple[str, int | None]]) -> bytes:
        rows = zip(self._segments, self.blanks, drafts, strict=True)
        for unit, group in groupby(rows, lambda row: row[0].unit):
            matches = []
            for segment, (_, marks), (text, match) in group:
                write_content(_target_of(segment), text, marks)
                _mark_for_review(segment, match)
                matches.append(match)
            _add_note(unit, review_note(matches))
            element, (_, attribute) = _declarer(unit)
            element.set(attribute, element.get(attribute) or self._language)
        tree = etree.tostring(self._root.getroottree(), encoding="utf-8", xml_declaration=False)
        return b'<?xml version="1.0" encoding="utf-8"?>\n' + tree + b"\n"


def _target_of(segment: _Segment) -> Element:
    """The element to write into, made where the schema wants it if the file has none."""
    if segment.target is not None:
        return segment.target
    is_part = name_of(segment.source) == "mrk"
    whole = next(segment.source.iterancestors("{*}seg-source")) if is_part else segment.source
    if (target := segment.holder.find("{*}target")) is None:
        target = _insert_after(whole, "target")
    if not is_part:
        return target
    if not _marked_segments(target):
        target.text, target[:] = whole.text, [deepcopy(child) for child in whole]
    parts, key = _marked_segments(target), segment.source.get("mid", "")
    return parts[key] if key in parts else etree.SubElement(target, segment.source.tag, segment.source.attrib)


def _mark_for_review(segment: _Segment, match: int | None) -> None:
    if segment.holder is not segment.unit:
        segment.holder.attrib.update({"state": "translated", "subState": _OUR_SUBSTATE})
        return
    qualifier = "exact-match" if match == 100 else "mt-suggestion"
    for target in segment.unit.iterchildren("{*}target"):
        target.attrib.update({"state": "needs-review-translation", "state-qualifier": qualifier})
    if segment.unit.get("approved"):
        segment.unit.set("approved", "no")


def _add_note(unit: Element, text: str) -> None:
    if name_of(unit) != "unit":
        note = _insert_after(next(unit.iterchildren("{*}target")), "note")
        note.set("from", AUTHOR)
    else:
        if (notes := unit.find("{*}notes")) is None:
            first = next(unit.iterchildren("{*}originalData", "{*}segment", "{*}ignorable"))
            first.addprevious(notes := _sibling(first, "notes"))
        note = etree.SubElement(notes, etree.QName(etree.QName(notes).namespace, "note"), category=AUTHOR)
    note.text = text


def _sibling(element: Element, name: str) -> Element:
    """A new element in the same namespace, followed by the indentation that `element` has."""
    new = element.makeelement(etree.QName(etree.QName(element).namespace, name))
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else None
    new.tail = before if before and before.isspace() else None
    return new


def _insert_after(element: Element, name: str) -> Element:
    new = _sibling(element, name)
    element.addnext(new)
    element.tail, new.tail = new.tail, element.tail
    return new
