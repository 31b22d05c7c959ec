import json
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import smt

PRESETS = ["surface", "pos", "generation", "morphology", "backoff", "classes", "best"]
ODD = ["yes | no", "a|b", "|||", "<s>", "</s>", "<unk>", "&amp;", "[1]", "c++", "+5"]


@pytest.fixture(scope="module", params=["surface", "pos", "generation", "best"])
def model(request, sample_model):
    return smt.load(sample_model(request.param))


@pytest.mark.parametrize("system", PRESETS)
def test_each_preset_translates_the_sample(sample, sample_model, system):
    source, reference = sample["test"]
    model = smt.load(sample_model(system))
    assert smt.score(model.translate(source), reference).bleu > 45
    for translations in model.n_best(source[:10], 20):
        assert [t.score for t in translations] == sorted((t.score for t in translations), reverse=True)
        for t in translations:
            assert t.score == pytest.approx(sum(np.dot(model.weights[k], v) for k, v in t.features.items()), abs=1e-3)


def test_each_line_gets_one_answer(model):
    output = model.translate(["", "   ", "\u200f", "The committee\radopted\u2028the report.", "water"])
    assert output[:3] == ["", "", ""]
    assert output[3] == model.translate("The committee adopted the report.")
    assert model.translate([]) == []
    assert model.translate("water\n\nwater").split("\n") == [output[4], "", output[4]]


@pytest.mark.parametrize("word", ["McKinsey", "٣٫٥", "3.5", "1,250", "A/RES/75/1", "https://un.org/En", *ODD[1:]])
@pytest.mark.parametrize("system", ["surface", "pos", "generation"])
def test_an_unknown_word_is_copied_as_typed(sample_model, system, word):
    model = smt.load(sample_model(system))
    ((best,),) = model.n_best([f"The committee adopted the {word} report."], 1)
    assert word in best.text.removesuffix(".").split()
    assert best.unknown == [word]


def test_an_unknown_compound_stays_whole(model):
    assert "Jean-Pierre" in model.translate("The committee adopted the Jean-Pierre report.")


@pytest.mark.parametrize("system", ["surface", "pos"])
def test_odd_words_in_training_are_ordinary(sample, system):
    source, target = (
        lines + [f"{word} {mark}" for mark in ODD] + ODD
        for lines, word in zip(sample["train"], ["water", "المياه"], strict=True)
    )
    assert smt.train(source, target, system=system, tune=False).translate(ODD) == ODD


def test_typing_variants_translate_alike(model):
    plain = 'The committee\'s long-term "report" was adopted.'
    variants = ["The committee’s long\u2011term “report” was adopted.", f"\ufeff {plain}\u00a0"]
    assert set(model.translate(variants)) == {model.translate(plain)}
    assert model.translate("THE COMMITTEE ADOPTED THE REPORT.") == model.translate("the committee adopted the report.")


def test_output_is_typed_as_the_training_text_is():
    pairs = [
        ('the item "water", then (e)?', "البند ”المياه“، ثم (هـ)؟"),
        ("by 390 for UNICEF;", "بـ 390 من أجل UNICEF؛"),
        ("the 18 members", "الأعضاء الـ 18"),
    ]
    source, target = map(list, zip(*pairs, strict=True))
    model = smt.train(source, target)
    assert model.translate(source) == target
    assert model.translate(["by 390 for Unicef;"]) == ["بـ 390 من أجل Unicef؛"]


def test_a_number_keeps_its_value_although_training_changes_it():
    source, target = ["article 7", "article 8", "7", "article"], ["المادة 9", "المادة 8", "9", "المادة"]
    assert smt.train(source, target, system="surface").translate("article 7") == "المادة 7"
    careless = smt.train(source, target, system={"base": "surface", "numbers": {"protect": False}})
    assert careless.translate("article 7") == "المادة 9"


def test_a_very_long_line_is_translated_whole(model, sample):
    line = " ".join(sample["train"][0])
    assert len(line.split()) > 5000
    ((best,),) = model.with_search(beam=20).n_best([line], 1)
    assert sum(len(phrase.source.split()) for phrase in best.phrases) == len(
        model.pipeline.source_reader.phrases([line]).typed.ids
    )
    assert smt.score([best.text], [" ".join(sample["train"][1])], metrics=["bleu"]).bleu > 70


def test_threads_and_earlier_lines_change_nothing(model, sample):
    lines = sample["test"][0]
    expected = model.translate(lines, threads=1)
    assert model.translate(lines[::-1], threads=2)[::-1] == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.translate, lines)) == expected


def test_a_glossary_forces_its_terms_as_typed(model):
    glossary = {"General Assembly": "الجمعيّة العموميّة", "general": "خطأ", "blue-sky": "BlueSky (٢)"}
    output = model.translate(["The GENERAL assembly adopted the blue\u2011sky report."], glossary=glossary)[0]
    assert "الجمعيّة العموميّة" in output
    assert "BlueSky (٢)" in output
    assert "خطأ" not in output


def test_the_language_model_chooses_among_a_terms_translations(model):
    line = "The committee adopted the report."
    assert model.translate(line, glossary=[("report", "زرافة"), ("report", "التقرير")]) == model.translate(line)


def test_backoff_translates_an_unseen_form_through_its_stem(sample_model):
    ((plain,),), ((backed,),) = (
        smt.load(sample_model(s)).n_best(["committee's adoptions"], 1) for s in ("pos", "backoff")
    )
    assert "adoptions" in plain.unknown
    assert "adoptions" not in backed.unknown
    assert re.search("عتم", backed.text)


def test_arabic_to_english_restores_case(sample):
    model = smt.train(*sample["train"][::-1], src_lang="AR", tgt_lang="en-GB", tune=False)
    assert model.translate("اعتمدت الجمعية العامة التقرير.") == "The General Assembly adopted the report."


def test_a_model_can_be_moved(sample, tmp_path):
    trained = smt.train(*sample["train"], tmp_path / "here", system="morphology", tune=False)
    moved = smt.load(shutil.move(tmp_path / "here", tmp_path / "there"))
    assert moved.n_best(sample["test"][0][:20], 3) == trained.n_best(sample["test"][0][:20], 3)


@pytest.mark.parametrize("seed", range(12))
def test_damage_inside_an_array_crashes_no_kernel(sample, sample_model, tmp_path, seed):
    """Opening checks only each file's ends, so the kernels must survive whatever lies between."""
    folder, rng = shutil.copytree(sample_model("generation"), tmp_path / "model"), random.Random(seed)
    for path in rng.sample(sorted([*folder.glob("table*"), *folder.glob("lm*")]), 6):
        data = bytearray(path.read_bytes())
        for place in rng.sample(range(256, len(data) - 8), max(0, len(data) - 264) // 20):
            data[place] = rng.randrange(256)
        path.write_bytes(data)
    try:
        assert len(smt.load(folder).n_best(sample["test"][0], 5)) == 100
    except smt.SmtError as error:
        assert "damaged" in str(error)


@pytest.mark.parametrize("key", ["factor", "outputs", "inputs", "table", "kind"])
def test_a_manifest_that_contradicts_the_arrays_is_refused(sample_model, tmp_path, key):
    folder = shutil.copytree(sample_model("pos"), tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    feature = next(f for f in manifest["components"]["features"]["settings"]["features"] if key in f)
    feature[key] = [7] if isinstance(feature[key], list) else 7
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(smt.SmtError, match=r"manifest\.json: damaged"):
        smt.load(folder)
