"""Where the sentences of running text end. A false end costs more than a missed one, so doubt joins."""

import re

from smt.text.placeholders import MARK_RANGE

_ABBREVIATIONS = re.compile(
    r"mrs?|ms|messrs|mmes?|mlle|dr|prof|rev|hon|sr|jr|st|mt|ft|gen|col|lt|maj|capt|sgt|adm|gov|sen|rep|pres|amb"
    r"|nos?|vols?|pp|paras?|arts?|chaps?|ch|sects?|figs?|eq|eds?|suppl?|corr|add|res|doc|dept|univ|approx|ca|cf|vs|viz"
    r"|al|ibid|inc|ltd|co|corp|bros|jan|feb|apr|aug|sept?|oct|nov|dec"
    r"|(?:[^\W\d_]{1,2}\.)*[^\W\d_]",  # an initial, or U.S. and Ph.D.
    re.I,
)
_LABEL = re.compile(r"\W*(?:[\d.]+|[IVXLC]+|[ivx]+)")
_OPENERS = f"\"'“”‘«(\\[¿¡{MARK_RANGE}"
_END = re.compile(
    rf"(?<!\S)(?P<word>\S*?)(?<![.!?؟۔])(?P<stop>[.!?؟۔]++)[\"'“”’»)\]{MARK_RANGE}]*+[ \t]++"
    rf"(?=(?:\d{{1,3}}[.)]\s+|\(\w{{1,4}}\)\s+)?"  # the next one's label
    rf"[{_OPENERS}]{{0,9}}(?P<next>[^\W\d_]|(?<=[{MARK_RANGE}]) ))"
)
_LEADING_MARKS = re.compile(r"^\W+")


def split_sentences(text: str) -> list[str]:
    """The sentences, each with the spaces after it, so that together they are `text`."""
    sentences, start = [], 0
    for end in _END.finditer(text):
        if end["next"].islower() or end["stop"].startswith(".."):
            continue
        if end["stop"] == "." and (
            _ABBREVIATIONS.fullmatch(_LEADING_MARKS.sub("", end["word"]))
            or _LABEL.fullmatch(text, start, end.end("word"))
        ):
            continue
        sentences.append(text[start : end.end()])
        start = end.end()
    return [*sentences, text[start:]]
