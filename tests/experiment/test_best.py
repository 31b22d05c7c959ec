import json
import re

import pytest

import smt
from smt.corpus.files import read_lines
from smt.experiment.lines import Lines
from smt.experiment.reader import Reader
from smt.factors import load_tagger
from smt.text.clitics import join_clitics
from smt.text.slots import NumberStyle, learn_grouping, regroup

BUDGETS = [
    (
        f"Recalls resolution {70 + n}/{n + 3} of {n + 3} December {2010 + n}, and {n + 2},500 dollars or {n + 11}.5 %",
        f"يشير إلى القرار {70 + n}/{n + 3} المؤرخ {n + 3} كانون الأول {2010 + n}، و {n + 2} 500 دولار أو {n + 11},5 %",
    )
    for n in range(8)
]
SMALL_NETWORK = {"epochs": 2, "least_words": 0, "embedding": 8, "hidden": 16}


def train(pairs, sample, **settings):
    source, target = (
        [*lines[:300], *extra] for lines, extra in zip(sample["train"], zip(*pairs, strict=True), strict=True)
    )
    return smt.train(source, target, system={"base": "best", **settings}, tune=False)


@pytest.fixture
def best(sample_model):
    return smt.load(sample_model("best"))


def test_best_is_the_default_and_beats_surface_on_the_sample(sample, sample_model):
    source, reference = sample["test"]
    default, surface = smt.train(*sample["train"], tune=False), smt.load(sample_model())
    assert default.training["settings"] == smt.train(["a"], ["ب"], system="best").training["settings"]
    assert smt.score(default.translate(source), reference).bleu > smt.score(surface.translate(source), reference).bleu


def test_clitics_join_into_a_word_never_seen_whole():
    pairs = [("the report", "التقرير"), ("for the report", "للتقرير"), ("the committee", "اللجنة")]
    pairs += [("the council", "المجلس"), ("for the council", "للمجلس"), ("the government", "الحكومة")]
    pairs += [("for the government", "للحكومة")]
    assert smt.train(*zip(*pairs, strict=True)).translate("for the committee") == "للجنة"


@pytest.mark.parametrize("name", ["un/test.ar", "news/ntrex.ar"])
def test_splitting_and_rejoining_gives_real_text_back(shared, name):
    reader = Reader("ar", segmenter=load_tagger("builtin", "ar"))
    words = reader.words(Lines(read_lines(shared / "data" / name), name))
    pieces = reader.refine(words).typed
    assert len(pieces.ids) > 1.1 * len(words.typed.ids)
    assert list(map(join_clitics, pieces.sentences())) == list(words.typed.sentences())


def test_slots_carry_new_values_in_the_style_of_training(sample):
    line = "Recalls resolution 99/123 of 4 December 2031, and 1,234,567 dollars or 54.8 %"
    expected = "يشير إلى القرار 99/123 المؤرخ 4 كانون الأول 2031، و 1\u00a0234\u00a0567 دولار أو 54,8 %"
    assert train(BUDGETS, sample).translate(line) == expected
    chosen = train(BUDGETS, sample, numbers={"digits": "arabic", "decimal": "٫", "thousands": "٬"}).translate(line)
    assert re.findall(r"\d\S*\d|\d", chosen) == ["٩٩/١٢٣", "٤", "٢٠٣١", "١٬٢٣٤٬٥٦٧", "٥٤٫٨"]


@pytest.mark.parametrize(
    ("style", "token", "written"),
    [
        (NumberStyle(decimal=",", thousands=" "), "1,250.75", "1 250,75"),
        (NumberStyle(decimal=","), "1,250", "1\u00a0250"),
        (NumberStyle(decimal=".", source_decimal=","), "1,250", "1.250"),
        (NumberStyle(section="-"), "17.3.1", "17-3-1"),
        (NumberStyle(full_years=True), "2019/20", "2019/2020"),
        (NumberStyle(full_years=True), "2019/7", "2019/7"),
        (NumberStyle(digits="٠١٢٣٤٥٦٧٨٩"), "A/RES/75/1", "A/RES/75/1"),
    ],
)
def test_a_value_is_written_without_changing(style, token, written):
    assert style.write(token) == written


def test_thousands_that_are_typed_backwards_are_read_rightly():
    assert learn_grouping(["مبلغ 500 12 دولار"], ["12,500 dollars"]) == "reversed"
    assert regroup("مبلغ 000 500 12 دولار", "reversed") == "مبلغ 12٬500٬000 دولار"


def test_words_keep_their_usual_marks_and_acronyms_their_meaning(sample):
    pairs = [("also", "أيضاً"), ("WHO", "المنظمة"), ("who", "الذين"), ("also WHO", "أيضاً المنظمة"), ("also", "أيضا")]
    model = train([*pairs, ("also who", "أيضاً الذين")] * 9, sample, memory={"exact": False, "matches": 0})
    assert model.translate(["also WHO", "also who"]) == ["أيضاً المنظمة", "أيضاً الذين"]


def test_an_exact_match_comes_back_as_it_was_typed(sample):
    model = train([("Noted.", "أُحيط  علماً .")], sample)
    [[found]] = model.n_best(["Noted."], 1)
    assert model.translate("Noted.") == found.text == "أُحيط  علماً ."
    assert (found.match.exact, found.match.similarity) == (True, 1)


def test_a_correction_wins_at_once_and_guides_lines_like_it(best, sample):
    line = "The Security Council will hold an open meeting on the report tomorrow."
    best.remember([line] * 2, ["قديم", "سيعقد مجلس الأمن جلسة مفتوحة للعموم بشأن التقرير غدا."])
    assert "للعموم" in best.translate(line)
    [[near]] = best.n_best([line.replace("tomorrow", "today")], 1)
    assert "للعموم" in near.text
    assert (near.match.source, near.match.exact) == (line, False)


def test_corrections_are_stored(best, smt_cli, tmp_path):
    best.save(tmp_path / "model")
    (tmp_path / "en").write_text("Good morning\n", "utf-8")
    (tmp_path / "ar").write_text("صباح الخير\n", "utf-8")
    smt_cli("memory", "add", tmp_path / "model", tmp_path / "en", tmp_path / "ar")
    answer = json.loads(smt_cli("translate", tmp_path / "model", tmp_path / "en", "--json").stdout)
    assert (answer["translation"], answer["match"]["similarity"]) == ("صباح الخير", 1)


def test_more_target_text_chooses_between_translations():
    source, target = ["big house", "big house", "big", "house"], ["بيت كبير", "بيت ضخم", "كبير", "بيت"]
    system = {"base": "surface", "weights": {"mono.1": [1]}}
    for word in "كبير", "ضخم":
        model = smt.train(source, target, system=system, mono=[[f"بيت {word}"] * 20 + ["كلمة أخرى"]])
        assert model.translate("big house") == f"بيت {word}"


def test_arabic_to_english_splits_the_source_and_restores_case(sample):
    (english, arabic), (reference, source) = sample["train"], sample["test"]
    model = smt.train(arabic, english, src_lang="ar", tgt_lang="en", tune=False)
    output = model.translate(source)
    assert smt.score(output, reference, lang="en").bleu > 50
    assert all(line[0].isupper() for line in output if line[0].isascii() and line[0].isalpha())
    assert "و+" in model.pipeline.source.vocabularies["surface"]


def test_what_tuning_learnt_outlasts_the_held_out_pairs(sample, tmp_path):
    system = {"base": "best", "neural": SMALL_NETWORK, "sparse": {"main": {}}, "tune": {"iterations": 2}}
    model = smt.train(*sample["train"], tmp_path / "model", system=system)
    assert model.training["tuning"]["bleu"] > model.training["tuning"]["history"][0]
    assert model.features.sparse.model.weights.any()
    words = model.pipeline.source.vocabularies["surface"]
    assert words.spell(model.features.sparse.model.source_words[:2].tolist()) == ["the", "."]
    [network] = (feature.model for feature in model.features.features if feature.name == "neural")
    assert (len(network.source_rows), network.source_rows[words.id_of("the")]) == (len(words), 2)
    assert smt.load(tmp_path / "model").n_best(sample["test"][0][:5], 3) == model.n_best(sample["test"][0][:5], 3)


def test_every_part_can_be_switched_off(sample, sample_model):
    plain = {"segment": False, "acronyms": False}
    system = {
        "base": "best",
        "clean": {"split_long": False},
        "source": plain,
        "target": plain | {"vowels": False, "word_order": 0},
        "numbers": {"slots": False},
        "memory": {"exact": False, "matches": 0},
        "unknown": {"names": False, "stems": False},
        "reordering": {"main": {"model": "msd-bidirectional-fe"}},
        "lm": {"surface": {"order": 5}},
        "operations": {"main": False},
        "neural": {"epochs": 0},
        "weights": smt.load(sample_model()).weights,
        "search": {"beam": 200},
    }
    model, source = smt.train(*sample["train"], system=system, tune=False), sample["test"][0]
    assert model.n_best(source, 2) == smt.load(sample_model()).n_best(source, 2)
