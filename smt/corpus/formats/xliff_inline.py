"""XLIFF's inline elements as marks in a text, and back."""

import re
from copy import deepcopy

from lxml import etree

from smt.corpus.formats.safe_xml import XML, Element, entity_text, legal, name_of
from smt.text.placeholders import Mark, Marks, Role

WRAPPERS = ("g", "mrk", "pc")
_ROLES = dict.fromkeys(("bx", "bpt", "sc", "sm"), Role.OPEN) | dict.fromkeys(("ex", "ept", "ec", "em"), Role.CLOSE)
_LAYOUT = re.compile(r"[ \t]*\n\s*")


def marked(source: Element, marks: Marks) -> str:
    """The content of `source`, with a character for each end of an element and for each placeholder in its text."""
    spaces = (element.get(f"{XML}space") for element in (source, *source.iterancestors()))
    preserved = next(filter(None, spaces), "") == "preserve"

    def read(text: str | None) -> str:
        return marks.read((text or "") if preserved else _LAYOUT.sub(" ", text or ""))

    def content(parent: Element) -> str:
        return read(parent.text) + "".join(inline(child) + read(child.tail) for child in parent)

    def inline(element: Element) -> str:
        if not (name := name_of(element)):
            return read(entity_text(element))
        if name in WRAPPERS and not _is_protected(element) and (len(element) or element.text):
            opening = marks.add(Mark(Role.OPEN, element=element))
            return opening + content(element) + marks.add(Mark(Role.CLOSE, element=element))
        is_break = name == "it" or element.get("ctype") == "lb" or element.get("subType") == "xlf:lb"
        pairing = element.get("startRef") or element.get("rid") or element.get("id", "")
        return marks.add(Mark(Role.BREAK if is_break else _ROLES.get(name, Role.VALUE), "", f"#{pairing}", element))

    return content(source)


def _is_protected(element: Element) -> bool:
    return element.get("mtype") == "protected" or element.get("translate") == "no"


def write_content(target: Element, text: str, marks: Marks) -> None:
    """Make `text` the content of `target`, with a copy of its element for each mark that has one."""
    target.text, target[:] = None, []
    parents = [target]
    for part in marks.parts(text):
        parent = parents[-1]
        if isinstance(part, str) or part.element is None:
            addition = legal(part if isinstance(part, str) else part.spelling)
            if len(parent):
                parent[-1].tail = (parent[-1].tail or "") + addition
            else:
                parent.text = (parent.text or "") + addition
        elif part.name:
            parent.append(deepcopy(part.element))
            parent[-1].tail = None
        elif part.role == Role.OPEN:
            parents.append(etree.SubElement(parent, part.element.tag, part.element.attrib))
        else:
            parents.pop()
