"""gettext's PO files: the pairs in one, and the filling of its empty translations.

polib reads the entries. Filling rewrites only the lines of those that it fills, so all others keep their bytes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import polib

from smt.corpus.formats.forms import AUTHOR, review_note, wrong_direction
from smt.corpus.formats.pairs import Languages, Pair, Stream, language_named, one_line, other_languages
from smt.errors import SmtError
from smt.text.placeholders import Marks

_PLURAL_FORMS = {
    "ar": "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;",
    "en": "nplurals=2; plural=n != 1;",
}
_ARABIC_FORMS = 6  # zero, one, two, few, many, other
_STATEMENT = re.compile(r'(?:(?:msgctxt|msgid|msgid_plural|msgstr(?:\[[0-9]\])?)\s+)?"(?:[^"\\]|\\.)*+"|#.*|')
_OTHER_LINE_ENDS = re.compile("[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def _parse(lines: Sequence[str], name: str) -> polib.POFile:
    def malformed(line: object) -> SmtError:
        return SmtError(f"{name}, line {line}: this is not PO syntax. Check its quotation marks, as `msgfmt -c` does.")

    # polib would cut a string that is never closed, and stumbles over comments that gettext accepts.
    bare = [_OTHER_LINE_ENDS.sub(" ", line).strip() for line in lines]
    for number, line in enumerate(bare, 1):
        if not _STATEMENT.fullmatch(line):
            raise malformed(number)
    kept = [f"#, {line[2:]}" if line[:2] == "#," else "" if re.match("#(?!~ )", line) else line for line in bare]
    try:
        return polib.pofile("\n".join([*kept, "", ""]), encoding="utf-8")
    except OSError as error:
        raise malformed(re.findall(r"\d+", f"1 {error}")[-1]) from None


def _entries(file: polib.POFile) -> list[polib.POEntry]:
    return [entry for entry in file if not entry.obsolete and entry.msgid.strip()]


def _singular_form(count: int, language: str) -> int:
    return int(language == "ar" and count == _ARABIC_FORMS)


def read_po(stream: Stream, languages: Languages) -> Iterator[Pair]:
    """A fuzzy translation counts as empty, and an entry with plurals gives two pairs."""
    file = _parse(list(stream.records()), stream.name)
    language = language_named(file.metadata.get("Language")) or languages[1]
    if language not in languages:
        raise other_languages(stream.name, [language], languages)
    for entry in _entries(file):
        texts = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural and (forms := [form for _, form in sorted(entry.msgstr_plural.items())]):
            is_arabic = _singular_form(len(forms), language)
            texts = [(entry.msgid, forms[is_arabic]), (entry.msgid_plural, forms[3 if is_arabic else -1])]
        for source, target in texts:
            pair = Pair(one_line(source), "" if entry.fuzzy else one_line(target))
            yield pair if language == languages[1] else pair.reversed()


class PoForm:
    """A PO file or template whose empty translations are to be filled."""

    def __init__(self, stream: Stream, languages: Languages) -> None:
        self._name, self._lines = stream.name, list(stream.records())
        file = _parse(self._lines, stream.name)
        self._language, self._header = languages[1], file.metadata
        if (language := language_named(file.metadata.get("Language"))) not in ("", "language", self._language):
            raise wrong_direction(stream.name, ("", language), languages)
        self._entries = [e for e in _entries(file) if not e.msgstr and not any(e.msgstr_plural.values())]
        texts = (text for entry in self._entries for text in (entry.msgid, entry.msgid_plural) if text)
        self.blanks = [((marks := Marks()).read(text), marks) for text in texts]
        self._places = [self._locate(entry.linenum or 1) for entry in self._entries]

    def _locate(self, line: int) -> tuple[int, int, int, int]:
        """Where the comments, the keywords and the translation begin of the entry at `line`, and where it ends."""
        lines = self._lines

        def first(start: int, *openings: str) -> int:
            found = next((n for n in range(start, len(lines)) if lines[n].lstrip().startswith(openings)), None)
            if found is None:
                raise SmtError(f"{self._name}, line {line}: this entry has no msgstr. Check that the file is whole.")
            return found

        start = keywords = first(line - 1, "msgctxt", "msgid")
        end = translation = first(keywords, "msgstr")
        while start and (above := lines[start - 1].lstrip()).startswith("#") and not above.startswith("#~"):
            start -= 1
        for number in range(translation, len(lines)):
            if lines[number].lstrip().startswith(('"', "msgstr")):
                end = number + 1
            elif lines[number].strip():
                break
        return start, keywords, translation, end

    def filled(self, drafts: Sequence[tuple[str, int | None]]) -> bytes:
        answers = ((marks.write(text), match) for (_, marks), (text, match) in zip(self.blanks, drafts, strict=True))
        header = self._completed_header()
        declared = re.search(r"nplurals\s*=\s*([1-9])\b", header.get("Plural-Forms", ""))
        lines, done = [], 0
        for entry, (start, keywords, translation, end) in zip(self._entries, self._places, strict=True):
            texts, matches = zip(*islice(answers, 2 if entry.msgid_plural else 1), strict=True)
            lines += [*self._lines[done:start], f"# {AUTHOR}: {review_note(matches)}"]
            lines += [*_fuzzy(self._lines[start:keywords]), *self._lines[keywords:translation]]
            if entry.msgid_plural:
                count = int(declared[1]) if declared else max(2, len(entry.msgstr_plural))
                singular = _singular_form(count, self._language) if count > 1 else -1
                lines += [f'msgstr[{n}] "{polib.escape(texts[n != singular])}"' for n in range(count)]
            else:
                lines.append(f'msgstr "{polib.escape(texts[0])}"')
            done = end
        lines += self._lines[done:]
        return "".join(f"{line}\n" for line in self._with_header(lines, header)).encode()

    def _completed_header(self) -> dict[str, str]:
        """With the output's charset, and with what a template leaves open."""
        header = dict(self._header)
        if not re.search(r"charset=utf-?8\b", header.get("Content-Type", ""), re.I):
            header["Content-Type"] = "text/plain; charset=UTF-8"
        if language_named(header.get("Language")) != self._language:
            header["Language"] = self._language
        needs_forms = "Plural-Forms" in header or any(entry.msgid_plural for entry in self._entries)
        if needs_forms and not re.search("[0-9]", header.get("Plural-Forms", "")) and self._language in _PLURAL_FORMS:
            header["Plural-Forms"] = _PLURAL_FORMS[self._language]
        return header

    def _with_header(self, lines: list[str], header: dict[str, str]) -> list[str]:
        if header == self._header:
            return lines
        fields = ['msgstr ""', *('"' + polib.escape(f"{key}: {value}\n") + '"' for key, value in header.items())]
        bare = [line.strip() for line in lines]
        place = next((n for n in range(1, len(bare)) if bare[n - 1] == 'msgid ""' and bare[n][:7] == "msgstr "), None)
        if place is None:
            return ['msgid ""', *fields, "", *lines]
        end = next((n for n in range(place + 1, len(bare)) if not bare[n].startswith('"')), len(bare))
        return [*lines[:place], *fields, *lines[end:]]


def _fuzzy(comments: list[str]) -> list[str]:
    """An entry's comments with the flag that makes gettext pass over it until someone has reviewed it."""
    flags = [flag.strip() for line in comments if line.startswith("#,") for flag in line[2:].split(",")]
    return [
        *(line for line in comments if not line.startswith(("#,", "#|"))),
        "#, " + ", ".join(dict.fromkeys(filter(None, ["fuzzy", *flags]))),
        *(line for line in comments if line.startswith("#|")),
    ]
