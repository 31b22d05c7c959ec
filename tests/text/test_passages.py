import random
import re

import pytest
from lxml import etree

from smt.text.passage import Passage
from smt.text.placeholders import Marks
from smt.text.sentences import split_sentences

WORDS = {"red": "rouge", "house": "maison", "big": "grande", "click": "cliquez", "save": "enregistrer"}


def backwards(line):
    """A model that reorders as much as it can."""
    return " ".join(WORDS.get(word, word) for word in reversed(line.split()))


def translated(text, model=backwards, whole=(), **kind):
    passage = Passage((marks := Marks(**kind)).read(text), marks, whole)
    return passage.join([model(line) for line in passage.lines])


@pytest.mark.parametrize(
    "text",
    [
        "It rained. |We left!  |“Why?” |(Nobody knows.) |The end",
        "Mr. J. Smith of the U.S. Army met Dr. Ali (see para. 4, e.g. Annex I) at 3.5 p.m. today.",
        "1. Adopts it. |2. Requests more. |(a) Notes it",
        "IV. Findings of 2020. |They are few... And weak. but true",
        "هل عاد؟ |نعم. |قال د. علي ذلك.",
        "",
    ],
)
def test_sentences(text):
    assert split_sentences(text.replace("|", "")) == text.split("|")


@pytest.mark.parametrize(
    "placeholder",
    [
        *("%s", "%@", "%1$s", "%(name)s", "%-5.2f", "%lld", "%1", "50%%", "%dx%d", "%NAME%", "%#@files@"),
        *("{}", "{0}", "{user.name}", "{n:>3}", "{{ the name }}", "${HOME}", "$HOME", "$(AppName)", "&product;"),
        *("{n, plural, one {# file} other {# files}}", "<br-x/>", "<code>rm -rf</code>", "Xq0x", "\U000f0000"),
        '<span translate="no">big house</span>',
    ],
)
def test_a_placeholder_moves_like_a_word(placeholder):
    assert translated(f"red {placeholder} big house") == f"maison grande {placeholder} rouge"


@pytest.mark.parametrize("text", ["5% of a < b & c > d", "US$5 (20%), {see the note}", "100% sure"])
def test_ordinary_text_has_no_marks(text):
    assert Marks().read(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("click <b>save</b> red", "rouge <b>enregistrer</b> cliquez"),
        ('<a href="a>b">big <i>red</i></a> house', 'maison <a href="a>b"><i>rouge</i> grande</a>'),
        ("click <u>s</u>ave", "<u>enregistrer</u> cliquez"),
        ("  <p>red house</p>\n\n<p>big\thouse</p> ", "  <p>maison rouge</p>\n\n<p>grande\tmaison</p> "),
        ("big %d red %s house", "rouge %d grande maison %s"),
        ("big %1$d red %2$s house", "maison %2$s rouge %1$d grande"),
        ("big red </b> red house", "rouge grande </b> maison rouge"),
        ("<script>red house</script><!-- red -->", "<script>red house</script><!-- red -->"),
    ],
)
def test_tags_follow_their_words_and_order_is_kept_where_it_matters(text, expected):
    assert translated(text) == expected


def test_tags_whose_words_cannot_be_found_cut_the_sentence():
    answers = {"a b c": "whole", "a": "first", "b": "second", "c": "third"}
    assert translated("a <b>b</b> c", answers.get) == "first <b>second</b> third"


def test_html_stays_text():
    assert (
        translated("&lt;script&gt;\n  red&nbsp;<b>&amp;</b>", str, is_html=True)
        == "&lt;script&gt; red\u00a0<b>&amp;</b>"
    )


def test_a_stored_text_is_used_only_with_its_own_markup():
    def remembering(stored):
        return translated(text, lambda line: stored if line == text else backwards(line), [text])

    text = "red <b>%s</b> big house"
    assert remembering("<b>%s</b> stored") == "<b>%s</b> stored"
    assert remembering("<b>stored</b>") == "maison grande <b>%s</b> rouge"


@pytest.mark.parametrize("seed", range(3))
def test_markup_survives_a_model_that_drops_repeats_and_invents(seed):
    rng = random.Random(seed)

    def markup(depth):
        tag = rng.choice(["b", "i", "p"])
        parts = [
            *WORDS,
            "End.",
            "%s",
            "%d",
            "{x}",
            "<img/>",
            "\n",
            f"<{tag}>{markup(depth - 1)}</{tag}>" if depth else "",
        ]
        return "".join(
            rng.choices(parts, [1] * 11 + [5])[0] + rng.choice(["", " ", " "]) for _ in range(rng.randrange(6))
        )

    def careless(line):
        words = [*line.split(), "%s", "</b>", "Xq7x"]
        return " ".join(rng.choices(words, k=len(words)))

    def tags(text):
        return sorted(element.tag for element in etree.fromstring(f"<a>{text}</a>").iter())

    for text in (markup(3) for _ in range(200)):
        result = translated(text, rng.choice([careless, backwards]))
        assert tags(result) == tags(text)
        assert re.findall("%[sd]", result) == re.findall("%[sd]", text)
        assert (result.count("{x}"), result.count("\n"), "Xq" in result) == (text.count("{x}"), text.count("\n"), False)
