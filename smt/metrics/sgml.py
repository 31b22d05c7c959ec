"""mteval's SGML: a set of documents of numbered segments.

It is not XML. Names come in any case, values may lack quotes, `<seg=767>` gives an id, and a segment may hold a bare
`&` or `<`.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias, cast

from smt.corpus.files import require_same_length
from smt.errors import SmtError

Kind: TypeAlias = Literal["srcset", "refset", "tstset"]

_UNNAMED = "unnamed"  # mteval refuses an empty id
_INSIDE = r"""(?:=\s*"[^"\n]*"|=\s*'[^'\n]*'|[^<>])*+"""  # of a tag, after its name
_COMMENT = re.compile(r"<!--.*?-->", re.S)
_TAG = re.compile(rf"{_COMMENT.pattern}|<(/?)(srcset|refset|tstset|doc|seg)(?=[\s=>/])({_INSIDE})>", re.I | re.S)
_SEGMENT_END = re.compile(r"</seg\s*>|<seg(?:\s+id)?\s*=", re.I)
_ATTRIBUTE = re.compile(r"""([\w:.-]*)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*))""")
_OPENING = re.compile(
    rf"(?:\s*<[^<>]*>)*?\s*<(?:(?:src|ref|tst)set\s[^<>]*=|(?:doc|(?:src|ref|tst)set)\b{_INSIDE}>"
    r"(?:\s*<[^<>]*>)*?\s*<seg[\s=>]|seg(?:\s+id)?\s*=)",
    re.I,
)
_PREAMBLE = re.compile(r"(?:\s*<(?:[?!]|(?:mteval|srcset|refset|tstset|doc|p|hl)\b)[^<>]*>)+\s*", re.I)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_REFERENCE = re.compile(rf"&(?:({'|'.join(_ENTITIES)})|#([0-9]{{1,7}})|#[xX]([0-9a-fA-F]{{1,6}}));")
# mteval takes a value of 0 for a missing one, and finds an attribute even inside another's value.
_MISREAD_IN_VALUE = re.compile(r"\A0\Z|[\r\n]|(?<=id|ng|.\s)=", re.I)


class Segment(NamedTuple):
    id: str
    markup: str  # the text as the file spells it, on one line


@dataclass(frozen=True)
class Document:
    id: str
    system: str  # the translator or MT system; empty in a source set
    segments: list[Segment]
    attributes: Mapping[str, str] = field(default_factory=dict)  # the others, such as genre


@dataclass(frozen=True)
class SgmlSet:
    """A source, reference or test set. Each system has a document once, and each document a segment id once."""

    kind: Kind
    attributes: Mapping[str, str]  # by lower-case name: setid, srclang, trglang
    documents: list[Document]
    name: str = field(default="the SGML set", compare=False)  # what messages call it

    @classmethod
    def from_lines(
        cls,
        kind: Kind,
        lines: Sequence[str],
        documents: Sequence[str] | None = None,
        *,
        set_id: str = "test",
        src_lang: str = "en",
        tgt_lang: str = "ar",
        system: str = "ref",
    ) -> "SgmlSet":
        """A set of plain lines, given the id of each one's document. A source set has no target language or system.

        A document's lines need not be adjacent: a segment's id is its line number, by which `segments` restores order.
        """
        documents = [set_id] * len(lines) if documents is None else documents
        require_same_length({"the text": lines, "the list of document ids": documents})
        grouped: dict[str, list[Segment]] = {}
        for number, (document, line) in enumerate(zip(documents, lines, strict=True), 1):
            grouped.setdefault(document or _UNNAMED, []).append(Segment(str(number), _escape(line)))
        attributes = {"setid": set_id, "srclang": src_lang} | ({} if kind == "srcset" else {"trglang": tgt_lang})
        return cls(
            kind, attributes, [Document(key, "" if kind == "srcset" else system, grouped[key]) for key in grouped]
        )

    def by_system(self) -> dict[str, "SgmlSet"]:
        """One set for each system, such as each reference of a reference set."""
        systems = dict.fromkeys(document.system for document in self.documents)
        return {key: replace(self, documents=[d for d in self.documents if d.system == key]) for key in systems}

    def segments(self, like: "SgmlSet | None" = None, *, raw: bool = False) -> list[str]:
        """The text of each segment, or with `raw` its markup. Given `like`, those with its ids, in its order.

        Segments come in the file's order, unless their ids number the whole set from 1: then in the order of those.
        """
        ours = self._by_id()
        order = ours if like is None else like._by_id()
        if like is not None and ours.keys() != order.keys():
            lacking, having = (self, like) if order.keys() - ours.keys() else (like, self)
            document, segment = next(key for key in order | ours if key not in ours or key not in order)
            raise SmtError(
                f"{lacking._title()} lacks segment {segment} of document {document!r}, which {having._title()} has "
                f"({len(lacking._by_id())} and {len(having._by_id())} segments). Give both the same documents and ids."
            )
        return [ours[key] if raw else _unescape(ours[key]) for key in order]

    def document_ids(self) -> list[str]:
        """The document of each of `segments()`."""
        return [document for document, _ in self._by_id()]

    def translated(
        self, translations: Sequence[str], *, system: str = "smt", src_lang: str = "en", tgt_lang: str = "ar"
    ) -> "SgmlSet":
        """The test set whose segments are `translations`, which answer `segments()`.

        The languages are used only where this set names none, since mteval wants them spelt alike in all files.
        """
        order = self._by_id()
        require_same_length({self.name: order, "the translation": translations})
        markup = dict(zip(order, map(_escape, translations), strict=True))
        documents = [
            replace(d, system=system, segments=[Segment(key, markup[d.id, key]) for key, _ in d.segments])
            for d in self.documents
        ]
        return SgmlSet(
            "tstset", {"setid": _UNNAMED, "srclang": src_lang, "trglang": tgt_lang, **self.attributes}, documents
        )

    def to_lines(self) -> Iterator[str]:
        """The lines of a file that `read_sgml` and mteval read."""
        yield _tag(self.kind, self.attributes)
        for document in self.documents:
            system = {"sysid": document.system} if document.system else {}
            yield _tag("doc", {"docid": document.id, **system, **document.attributes})
            for segment in document.segments:
                yield f"{_tag('seg', {'id': segment.id})}{segment.markup}</seg>"
            yield "</doc>"
        yield f"</{self.kind}>"

    def _by_id(self) -> dict[tuple[str, str], str]:
        """The markup by document and segment id, in the order of `segments`."""
        if len(systems := self.by_system()) > 1:
            raise SmtError(f"{self.name} holds several systems ({', '.join(systems)}). Give a file with one of them.")
        markup = {(document.id, key): text for document in self.documents for key, text in document.segments}
        if {key for _, key in markup} == {str(number + 1) for number in range(len(markup))}:
            return dict(sorted(markup.items(), key=lambda item: int(item[0][1])))
        return markup

    def _title(self) -> str:
        system = self.documents[0].system if self.documents else ""
        return f"{self.name} (system {system!r})" if system else self.name


def is_sgml(lines: Iterable[str]) -> bool:
    """Whether the text opens with nothing but tags, up to a set with attributes or the first segment."""
    head = "\n".join(islice(filter(str.strip, lines), 50))
    return bool(_OPENING.match(_COMMENT.sub("", head)))


def could_be_sgml(lines: Sequence[str]) -> bool:
    """Whether the lines so far hold only tags that may come before a segment, so that later ones must decide."""
    return bool(_PREAMBLE.fullmatch("\n".join(lines)))


def read_sgml(lines: Iterable[str], name: str) -> SgmlSet:
    """The set in the file called `name`. Sets of one kind are joined, and what lies between segments is dropped."""
    return _Reader("\n".join(lines), name).read()


class _Reader:
    """One pass over the tags. The set and document tags may be absent, but one that is opened must be closed."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self.position = 0
        self.kind = ""
        self.attributes: dict[str, str] = {}
        self.system = ""  # the current set's, for documents that name none
        self.documents: dict[tuple[str, str], Document] = {}
        self.document: Document | None = None
        self.segment_ids: set[str] = set()  # of the current document
        self.unclosed: dict[str, re.Match[str]] = {}

    def read(self) -> SgmlSet:
        while tag := _TAG.search(self.text, self.position):
            self.position = tag.end()
            if tag[2]:
                self._take(tag, tag[2].lower())
        for element in reversed(self.unclosed):
            self._require_closed(element)
        documents = [document for document in self.documents.values() if document.segments]
        if not documents:
            raise SmtError(f'{self.name}: this SGML has no segments. Write each as <seg id="1">text</seg>.')
        return SgmlSet(cast(Kind, self.kind or "srcset"), self.attributes, documents, self.name)

    def _take(self, tag: re.Match[str], element: str) -> None:
        if tag[1]:
            if not self.unclosed.pop(element, None):
                raise self._error(tag, f"</{element}> closes nothing. Add its opening tag, or remove it.")
            self.document = None
        elif element == "seg":
            self._add_segment(tag)
        else:
            self._require_closed(element)
            self.unclosed[element] = tag
            if element == "doc":
                self._open_document(tag, _attributes(tag[3]))
            else:
                self._open_set(tag, element)

    def _open_set(self, tag: re.Match[str], kind: str) -> None:
        if self.kind not in ("", kind):
            raise self._error(tag, f"a {kind} follows a {self.kind}. Put each in a file of its own.")
        self.kind, self.attributes = kind, _attributes(tag[3])
        self.system = self.attributes.pop("sysid", "") or self.attributes.pop("refid", "")

    def _open_document(self, tag: re.Match[str], attributes: dict[str, str]) -> Document:
        key, system = attributes.pop("docid", "") or _UNNAMED, attributes.pop("sysid", self.system)
        if (key, system) in self.documents:
            raise self._error(tag, f"document {key!r} occurs twice. Give each its own docid, or its own sysid.")
        self.document = self.documents[key, system] = Document(key, system, [], attributes)
        self.segment_ids = set()
        return self.document

    def _add_segment(self, tag: re.Match[str]) -> None:
        document = self.document or self._open_document(tag, {})
        attributes = _attributes(tag[3].removesuffix("/"))
        key = attributes.get("id") or attributes.get("") or str(len(document.segments) + 1)
        if key in self.segment_ids:
            raise self._error(tag, f"segment {key} occurs twice in document {document.id!r}. Give each its own id.")
        self.segment_ids.add(key)
        document.segments.append(Segment(key, "" if tag[3].endswith("/") else self._segment_markup(tag)))

    def _segment_markup(self, tag: re.Match[str]) -> str:
        end = _SEGMENT_END.search(self.text, tag.end())
        if not end or not end[0].startswith("</"):
            raise self._error(tag, "this segment is never closed. End it with </seg>.")
        self.position = end.end()
        markup = self.text[tag.end() : end.start()]
        return " ".join(markup.split()) if "\n" in markup else markup

    def _require_closed(self, element: str) -> None:
        if tag := self.unclosed.get(element):
            raise self._error(tag, f"<{element}> is never closed. Add </{element}>, and check that the file is whole.")

    def _error(self, tag: re.Match[str], problem: str) -> SmtError:
        line = self.text.count("\n", 0, tag.start()) + 1
        return SmtError(f"{self.name}, line {line}: {problem}")


def _attributes(inside: str) -> dict[str, str]:
    """By lower-case name, which is empty for the id in `<seg=767>`."""
    return {name.lower(): _unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(inside)}


def _tag(element: str, attributes: Mapping[str, str]) -> str:
    def quoted(value: str) -> str:
        return _MISREAD_IN_VALUE.sub(lambda char: f"&#{ord(char[0])};", _escape(value)).replace('"', "&quot;")

    return "<" + " ".join([element, *(f'{name}="{quoted(value)}"' for name, value in attributes.items())]) + ">"


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _unescape(markup: str) -> str:
    def character(reference: re.Match[str]) -> str:
        name, decimal, hexadecimal = reference.groups()
        if name:
            return _ENTITIES[name]
        code = int(decimal) if decimal else int(hexadecimal, 16)
        return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else reference[0]

    return _REFERENCE.sub(character, markup)
