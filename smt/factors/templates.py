"""The features of each stage. atoms.py explains the names; a trained tagger stores the ones that it uses.

A template is left out if the training data lacks its source, or the letters of its affix. So the Arabic ones cost
other languages nothing, and those that read `frequency`, `coarse` or `fine` need raw text.
"""


def _listed(text: str) -> list[str]:
    return [name.strip() for line in text.strip().splitlines() for name in line.split(",")]


_SPELLING = _listed("""
    text, cased, shape, length, text(:1), text(:2), text(:3), text(:4)
    text(-1:), text(-2:), text(-3:), text(-4:), text(-5:), cased(:1), cased(-1:), written(-1:)
    text(:1) text(-1:) length, text(:2) text(-2:), text(:2) text(-1:), text(:1) text(-2:), text(:3) length
    text(1:2) length, text(2:3) length, text(-2:-1) length, text(-3:-2) length, text(3:4) text(:2) length
""")

# A word's relatives give it away: only nouns and adjectives take ال, and only verbs swap ي for ت.
_RELATIVES = _listed("""
    frequency, coarse, fine, frequency coarse(ال+:), frequency frequency(ال+:), frequency frequency(:+ة)
    frequency frequency(ي+:), frequency frequency(:+ت), frequency frequency(:+ها), frequency frequency(ب+:)
    text(:1) coarse(ي+1:), text(:1) coarse(ت+1:), text(-1:) coarse(:-1), text(-2:) coarse(:-2), text(:2) coarse(2:)
    coarse(و+:)
""")

SEGMENTING = [
    *_SPELLING,
    *_listed("""
        splits, tags, splits tags, splits(1:) text(:1), text(1:), text(2:), text(:-1), text(:-2), text(1:-2), text(1:-1)
        tags text(:1), tags(1:) text(:1), tags tags(1:) text(:1), tags(2:) text(:2), tags(1:) tags(2:) text(:2)
        tags(ال+:) text(:1), tags(ال+1:) text(:1), tags(3:) text(:3), tags(ا+1:) text(:2), tags(1:+ة) text(:1)
        tags tags(:-1) text(-1:), tags(:-2) text(-2:), tags(:-3) text(-3:), tags(:-2+ة) text(-2:), tags(:-3+ة) text(-3:)
        tags(1:-1) text(:1) text(-1:), tags(1:-2) text(:1) text(-2:), tags(1:-3+ة) text(:1) text(-3:)
        tags(ال+:-1) text(-1:), tags(:-1+ة) text(-1:)
        text@-1, text@1, tags@-1, tags@1, text@-1 text, text text@1, tags@-1 text(:1), tags@1 text(:1)
        frequency frequency(1:) text(:1), coarse text(:1), coarse(1:) text(:1), coarse coarse(1:) text(:1), fine
        frequency frequency(ال+:) text(:1), frequency frequency(و+:) text(:1), frequency(ال+1:) text(:1)
        frequency(1:) frequency(2:) text(:2), frequency(1:) frequency(ال+1:) text(:2), coarse(2:) text(:2)
        frequency frequency(:-1) text(-1:), frequency frequency(:-2) text(-2:), frequency(:-1+ها) text(-1:)
        frequency(:-2+ة) text(-2:), frequency(:-3+ة) text(-3:), frequency(ال+:) text(-1:), frequency(:-2+ه) text(-2:)
        coarse text(-1:), coarse text(-2:), coarse@-1, coarse@1
    """),
]

TAGGING = [
    *_SPELLING,
    *_RELATIVES,
    *_listed("""
        written, tags, place, place text, place tags, shape text(-2:), shape tags
        tags(:-1) text(-1:), tags(:-2) text(-2:), tags(:-3) text(-3:), tags(2:) text(:2), tags(1:) text(:1)
        tags(ال+:), tags(:+ة), tags(ي+1:) text(:1), tags(:+s), tags(:+ed), tags(:+ly), tags(:-3+e) text(-3:)
        text@-2, text@-1, text@1, text@2, tags@-1, tags@1, tags@2, shape@-1, shape@1, place@1
        text(-2:)@-1, text(-1:)@1, text(-3:)@1, text(:2)@-1, text(:2)@1, fine@-1, fine@1, coarse@1, coarse@2
        text@-1 text, text text@1, text@-1 text@1, text@-2 text@-1, text@1 text@2
        tags tags@1, text tags@1, text@-1 tags, tags text@1, tags@1 tags@2, tags tags@1 tags@2, shape@-1 shape shape@1
        text(:2)@-1 text(:2) text(:2)@1, text(-1:)@-1 text(-1:) text(:2), coarse@-1 coarse, coarse coarse@1
        label@-1, label@-2 label@-1, label@-1 text, label@-1 tags, label@-1 tags@1, label@-1 text(-2:)
        label@-2 text@-1, label@-1 coarse
    """),
]

MORPHOLOGY = _listed("""
    tag, text, tag text, place tag, tag text(:1), tag text(:2), tag text(:3), tag text(-1:), tag text(-2:)
    tag text(-3:), tag text(:2) length, text(:1) text(-2:) length, text(2:3) length, text(4:5) length, text(2:)
    text(-3:-2) length, text(-2:-1) length, fine, coarse text(-1:), frequency frequency(:-1+ات), coarse(ال+:)
    text@-1, text@-2, text@1, tag@-1 tag, tag@-2 tag@-1 tag, tag tag@1 place@1, tag tag@1 tag@2, tag text@-1
    tag text@-2, tag tag@1 text(:2)@1, tag@1 text(-1:)@1, tag@-1 text(-1:)@-1, fine@-1, fine@1
    label@-1, label@-1 tag, label@-2 tag@-1 tag, label@-1 tag text(:2)
""")

LEMMATISING = [
    *_SPELLING,
    *_listed("""
        tag, morph, tag shape, tag text, tag text(-1:), tag text(-2:), tag text(-3:), tag text(-4:), tag text(:2)
        morph text(-2:), morph text(:1) length, morph text(:2) length, text(2:), text(1:), tag tags(:-1), tag tags(:-2)
        tag tags(:-3), tag tags(:-3+e), tag tags(:-4), tag frequency(:-2+ة), tag frequency(:-2), tag frequency(:-1)
        tag frequency(ا+1:), tag frequency(1:), text(:2) frequency(2:)
        text(-2:) frequency(:-2) frequency(:-2+ة), text(-1:) frequency frequency(:-1), tag frequency(ا+1:+ت)
        tag frequency(1:+ت), tag frequency(ا+:), tag coarse(1:), tag coarse(ا+1:), tag coarse(:-2), tag coarse(:-1)
    """),
]
