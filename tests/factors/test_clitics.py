import pytest

from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.factors import split_clitics
from smt.text.clitics import join_clitics, mark_clitics


@pytest.mark.parametrize(
    ("token", "marked"),
    [
        ("وبمكتبتهم", "و+ ب+ مكتبة +هم"),
        ("للدول", "ل+ الدول"),
        ("للجنة", "ل+ اللجنة"),
        ("لالتزاماتها", "ل+ التزامات +ها"),
        ("وله", "و+ ل +ه"),
        ("وهم", "و+ هم"),
        ("عليها", "على +ها"),
        ("مستواه", "مستوى +ه"),
        ("أعضائها", "أعضاء +ها"),
        ("كتبوه", "كتبوا +ه"),
        ("ومما", "و+ من +ما"),
        ("كتاب", "كتاب"),
    ],
)
def test_marking_and_joining(token, marked):
    assert mark_clitics(marked.replace("+", "").split()) == marked.split()
    assert join_clitics(marked.split()) == [token]


def test_other_plus_signs_stay_and_stray_marks_go():
    assert join_clitics(["+ها", "c++", "+5", "+", "و+"]) == ["ها", "c++", "+5", "+", "و"]


def test_the_bundled_splitter():
    text = Text.from_tokenized(["وقدمت الدولة تقريرها للجمعية العامة", "", "“ وزير الخارجية ” A/75/1"])
    assert [" ".join(words) for words in split_clitics(text).sentences()] == [
        "و+ قدمت الدولة تقرير +ها ل+ الجمعية العامة",
        "",
        "“ وزير الخارجية ” A/75/1",
    ]


def test_english_has_no_clitics_to_split():
    with pytest.raises(SmtError, match="Only Arabic"):
        split_clitics(Text.from_tokenized(["a"]), "en")


def test_joining_restores_real_text(shared):
    text = Text.from_tokenized(read_lines(shared / "moses" / "train.ar"))
    joined = Text.from_sentences(map(join_clitics, split_clitics(text).sentences()), text.vocabulary)
    assert (joined.offsets == text.offsets).all()
    assert (joined.ids == text.ids).mean() > 0.998
