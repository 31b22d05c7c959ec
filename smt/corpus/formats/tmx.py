"""TMX 1.1 to 1.4, a unit at a time."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.metadata import version
from xml.sax.saxutils import escape, quoteattr

from smt.corpus.formats.pairs import Languages, Pair, Stream, language_named, one_line, other_languages
from smt.corpus.formats.safe_xml import XML, Element, legal, parse, plain_text, release

_DOCUMENT_PROPERTY = re.compile(r"(?:x-|txt::|att::)?(?:doc(?:ument)?|file)(?:[-_ .]*(?:id|name|no))?\.?", re.I)
_LANG = f"{XML}lang"


def read_tmx(stream: Stream, languages: Languages) -> Iterator[Pair]:
    """Where a unit has several variants of a language, such as ar-EG and ar-SA, the first with text counts."""
    language_of = lru_cache(1024)(language_named)
    seen: set[str] = set()
    for unit in parse(stream, "tmx", ["tu"]):
        if unit.getparent() is None:
            break
        texts = dict.fromkeys(languages, "")
        for variant in unit.iterchildren("{*}tuv"):
            seen.add(language := language_of(variant.get(_LANG) or variant.get("lang")))
            if texts.get(language) == "":
                for segment in variant.iterchildren("{*}seg"):
                    texts[language] = plain_text(segment, ("hi", "g", "mrk"))
        yield Pair(texts[languages[0]], texts[languages[1]], _document_of(unit))
        release(unit)
    if seen and not seen.issuperset(languages):
        raise other_languages(stream.name, seen, languages)


def _document_of(unit: Element) -> str:
    """A property that names a document or file, or else what an id like `55_100:6` has before its colon."""
    for prop in unit.iterchildren("{*}prop"):
        if _DOCUMENT_PROPERTY.fullmatch(prop.get("type", "")):
            return one_line(prop.text or "")
    return one_line(unit.get("tuid", "").rpartition(":")[0])


def tmx_lines(pairs: Iterable[Pair], languages: Languages) -> Iterator[str]:
    source, target = map(quoteattr, languages)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">'
    yield (
        f'<header creationtool="factored-smt" creationtoolversion="{version("factored-smt")}" segtype="sentence" '
        f'o-tmf="factored-smt" adminlang="en" srclang={source} datatype="plaintext"/>\n<body>'
    )
    for pair in pairs:
        first, second, document = (escape(legal(text)) for text in pair)
        prop = f'<prop type="x-document">{document}</prop>' if document else ""
        yield (
            f"<tu>{prop}<tuv xml:lang={source}><seg>{first}</seg></tuv>"
            f"<tuv xml:lang={target}><seg>{second}</seg></tuv></tu>"
        )
    yield "</body>\n</tmx>"
