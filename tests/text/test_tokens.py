import random

import pytest

from smt.text import Detokenizer, Tokenizer, normalize
from smt.text.numbers import number_mark

ENGLISH, ARABIC = Tokenizer("en"), Tokenizer("ar")


def always(compound, parts):
    return True


@pytest.mark.parametrize(
    "typed", ["\ufed3\ufef2", "فـــي", "فِي", "في\u061c", "\u200fفي", "ف\u200dي", "\ufeffفي", "فيـ"]
)
def test_spellings_of_one_arabic_word_give_one_token(typed):
    assert ARABIC.tokenize(typed) == ["في"]


@pytest.mark.parametrize("word", ["إلى", "أمة", "آخر", "مسؤول", "على", "علي", "10²", "٣٫٥", "👩\u200d💻"])
def test_normalising_keeps_what_spelling_and_value_depend_on(word):
    assert normalize(word) == word


def test_a_hamza_typed_as_a_separate_mark_is_kept():
    assert normalize("ا\u0654م ا\u0655ن ا\u0653ن \ufef7ن") == "أم إن آن لأن"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("State's", "State’s"),
        ("non-nuclear", "non\u2011nuclear"),
        ('"over"', "“over”"),
        ("'a b'", "‘a b’"),
        ("1-2", "1–2"),
    ],
)
def test_variants_of_a_mark_are_folded(first, second):
    assert ENGLISH.tokenize(first) == ENGLISH.tokenize(second)


UNITS = (
    "٣٫٥ 3.5 1,250 -5 +5 15:00 A/RES/75/1 A/C.3/75/L.1/Rev.1 ES-10/15 COVID-19 دإط-10/15 https://un.org/a_(b)?c=1&d=2"
)
ODD_WORDS = "a@un.org U.S. | a|b ||| <s> </s> <unk> &amp; [1] c++"


@pytest.mark.parametrize("unit", [*UNITS.split(), *ODD_WORDS.split()])
@pytest.mark.parametrize("tokenizer", [ENGLISH, ARABIC, Tokenizer("en", always)])
def test_numbers_symbols_and_odd_words_stay_whole(unit, tokenizer):
    assert tokenizer.tokenize(f"see {unit} ({unit}), {unit}؛") == ["see", unit, "(", unit, ")", ",", unit, "؛"]


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("بـ 390 وبـــ390", "بـ 390 وبـ 390"),
        ("الـ 18 (هـ) (\ufeeb)", "الـ 18 ( هـ ) ( هـ )"),
        ("كانون الأول/ديسمبر2020،وبعده", "كانون الأول / ديسمبر 2020 ، وبعده"),
        ("”تحويل عالمنا“؟", "“ تحويل عالمنا ” ؟"),
    ],
)
def test_arabic_tokens(line, tokens):
    assert ARABIC.tokenize(line) == tokens.split()


def test_english_clitics_and_compounds():
    line = "The Secretary-General's 10-year plan (2015-2024) isn't COVID-19."
    assert " ".join(ENGLISH.tokenize(line)) == "The Secretary-General 's 10-year plan ( 2015-2024 ) is n't COVID-19 ."
    split = "The Secretary ‐ General 's 10 ‐ year plan ( 2015 ‐ 2024 ) is n't COVID-19 ."
    assert " ".join(Tokenizer("en", always).tokenize(line)) == split


@pytest.mark.parametrize("splits_compound", [None, always])
@pytest.mark.parametrize(
    ("lang", "line"),
    [
        ("en", 'COVID-19 isn\'t "over" (yet).'),
        ("en", "The workers' 5% and/or $1,250.50 long-term loan; wait... \"'no'\", [sic]!"),
        ("en", ODD_WORDS),
        ("ar", 'قال: "هل عاد في 5 أيار/مايو؟"، (هـ) بـ 390؛'),
    ],
)
def test_detokenising_undoes_tokenising(lang, line, splits_compound):
    assert Detokenizer(lang).detokenize(Tokenizer(lang, splits_compound).tokenize(line)) == line


def test_straight_quotes_are_paired():
    assert Detokenizer("en").detokenize('he said " no " and " yes " .'.split()) == 'he said "no" and "yes".'  # noqa: SIM905


def learnt_from(lang, line):
    return Detokenizer.learn(lang, [(chunk, Tokenizer(lang).split_chunk(chunk), 1) for chunk in line.split()])


def test_marks_are_typed_as_the_training_text_types_them():
    tokens = ARABIC.tokenize('قال "نعم"، ثم؟')
    assert learnt_from("ar", "البند ”الأول“، و ”الثاني“؟").detokenize(tokens) == "قال ”نعم“، ثم؟"
    assert learnt_from("ar", "البند «الأول» ، لم ؟").detokenize(tokens) == "قال «نعم» ، ثم ؟"
    assert learnt_from("en", "the State’s").detokenize(["it", "'s"]) == "it’s"


def test_no_visible_character_is_lost_or_invented():
    rng = random.Random(0)
    for _ in range(3000):
        line = "".join(rng.choices("aZ9٣بة  .,:/-()[]<>&;|+$%؟@", k=rng.randint(0, 14)))
        tokens = ENGLISH.tokenize(line)
        assert "".join(tokens) == line.replace(" ", "")
        assert all(token.split() == [token] for token in tokens)


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ("3.5", "٣٫٥", True),
        ("3.5", "3,5", True),
        ("1,250", "1250", True),
        ("p-3", "ف-3", True),
        ("2019/20", "2019/2020", True),
        ("3.5", "35", False),
        ("3.5", "5.3", False),
        ("1.250", "1250", False),
        ("a/res/75/1", "75/1", False),
        ("7", "seven", False),
    ],
)
def test_number_marks(first, second, equal):
    assert (number_mark(first) == number_mark(second)) is equal
